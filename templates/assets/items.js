// The rows under a number, in its card: filtered, and a few at a time.
import { colon, filled, html, language } from "./elements.js";

const AT_A_TIME = 20;
const TEXTS = ["question", "answer", "target", "place"];
const OF_AN_EPISODE = { question: "episode", answer: "actions" };

function article(item, words, label) {
  const score = item.score?.toLocaleString(language, { maximumSignificantDigits: 6 });
  const facts = [item.arm === "null" ? "" : label(item.arm), score && words.score + colon + score, item.status === "ok" ? "" : item.status];
  return html("article", {}, html("strong", {}, item.item), ...facts.filter(Boolean).map((fact) => ` · ${fact}`),
    html("dl", {}, ...TEXTS.filter((field) => item[field]).flatMap((field) =>
      [html("dt", {}, words[(item.isEpisode && OF_AN_EPISODE[field]) || field]), html("dd", item[field].length > 200 ? { tabindex: 0 } : {}, item[field])])));
}

// `labels` are the page's own names for its arms, and for "arm" itself.
export function showItems(place, items, words, labels = {}) {
  const label = (name, otherwise = name) => (Object.hasOwn(labels, name) ? labels[name] : otherwise);
  const arms = [...new Set(items.map(({ arm }) => arm))];
  const isShare = items.some(({ score }) => score !== null) && items.every(({ score }) => score === null || (score >= 0 && score <= 1));
  const filters = {
    all: () => true,
    ...(isShare && { failures: ({ score }) => score !== 1 }),
    errors: ({ isError }) => isError,
    ...(arms.length > 1 && { disagree: ({ differs }) => differs }),
  };
  const choice = (label, options) => html("select", { "aria-label": label }, ...options.map(([value, text]) => html("option", { value }, text)));
  const kind = choice(words.filter, Object.keys(filters).map((name) => [name, words[name]]));
  const arm = choice(label("arm", words.arm), [["", label("arm", words.arm) + colon + words.all], ...arms.map((name) => [name, label(name)])]);
  const search = html("input", { type: "search", "aria-label": words.search, placeholder: words.search });
  const [previous, next] = [words.previous, words.next].map((text) => html("button", { type: "button" }, text));
  const [range, body] = [html("span", { role: "status" }), html("section")];
  let [matching, first] = [items, 0];

  function turnTo(start) {
    const shown = matching.slice((first = start), start + AT_A_TIME);
    body.replaceChildren(...shown.map((item) => article(item, words, label)));
    range.textContent = shown.length ? filled(words.range, { first: first + 1, last: first + shown.length, total: matching.length }) : words.empty;
    [previous.disabled, next.disabled] = [!first, first + AT_A_TIME >= matching.length];
  }

  kind.oninput = arm.oninput = search.oninput = () => {
    const sought = search.value.trim().toLowerCase();
    const has = (item) => (item.sought ??= [item.item, item.question, item.answer, item.target].join("\n").toLowerCase()).includes(sought);
    matching = items.filter((item) => filters[kind.value](item) && (!arm.value || item.arm === arm.value) && (!sought || has(item)));
    turnTo(0);
  };
  previous.onclick = next.onclick = ({ target }) => {
    turnTo(first + (target === next ? AT_A_TIME : -AT_A_TIME));
    place.scrollIntoView();
  };
  place.replaceChildren(html("div", {}, kind, arms.length > 1 ? arm : "", search), html("div", { class: "vm-pager" }, previous, next, range), body);
  turnTo(0);
  kind.focus({ preventScroll: true });
  place.scrollIntoView();
}
