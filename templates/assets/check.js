// The button and the drop zone of the check in the browser. The check itself is in check/.
import { colon, filled, html, language } from "./elements.js";

const MOST_NAMES = 40;
const MOST_FAULTS = 20;
const panel = document.querySelector(".vm-browser");
const published = document.querySelector("meta[name=verified-report]"); // a draft has none
const words = JSON.parse(panel.dataset.words);
const [button, input, status] = ["button", "input", "[role=status]"].map((part) => panel.querySelector(part));
let running;

const list = (items) => html("ul", {}, ...items.map((parts) => html("li", {}, ...parts)));
const code = (text) => (text ? [" ", html("code", {}, text)] : []);

// A wrong number may be far up the page, or folded under a chart.
function leadTo(link, name) {
  const way = html("button", { type: "button", class: "vm-find" }, html("code", {}, name));
  way.onclick = () => {
    link.closest("details")?.setAttribute("open", "");
    link.focus({ preventScroll: true });
    link.scrollIntoView({ block: "center" });
  };
  return [" ", way];
}

function ask(question) {
  const worker = new Worker(new URL("check/worker.js", import.meta.url), { type: "module" });
  const answer = new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({ stopped: { code: "unavailable" } });
  }).finally(() => worker.terminate());
  worker.postMessage({ ...question, address: new URL(published.content, location).href, expected: published.dataset.sha256 });
  return { worker, answer };
}

// `page` is how the page compares. Another report, `name`, is held only to what it states itself.
function show(result, page, name) {
  const { stopped, done = {}, skipped = {} } = result;
  // The build replayed the outcomes of the page's own report. Nothing here vouches for another's.
  const doubts = [...result.doubts ?? [], ...(result.foreign && skipped.labs ? [{ code: "not_replayed" }] : [])];
  const { shown, recomputed } = page ?? { shown: result.stated ?? 0, recomputed: result.recomputed ?? 0 };
  const faults = [...page?.faults ?? [], ...result.faults ?? []];
  if (result.foreign && !name) faults.unshift({ code: "other_report" });
  const said = faults.length ? "disagrees" : stopped || doubts.length || !recomputed ? "not_checked" : "agrees";
  const problems = [...faults.slice(0, MOST_FAULTS), ...doubts, ...(stopped ? [stopped] : [])].map((fault) => [
    words.faults[fault.code], ...(fault.link ? leadTo(fault.link, fault.where) : code(fault.where)), ...code(fault.detail),
  ]);
  if (Math.max(result.faultCount, faults.length) > MOST_FAULTS) problems.push([words.more]);
  const steps = Object.entries(done).map(([step, count]) =>
    html("tr", { "data-step": step }, html("th", { scope: "row" }, words.done[step]),
      html("td", {}, count.toLocaleString(language))));
  const left = Object.entries({ ...(page && recomputed < shown && { numbers: [] }), ...skipped }).map(([what, names]) => [
    words.skipped[what], ...(names.length ? [colon, html("code", {}, names.slice(0, MOST_NAMES).join(", "))] : []),
    names.length > MOST_NAMES ? ` ${words.more}` : "",
  ]);
  const column = (title, body) => html("div", {}, html("h3", {}, title), body);
  const share = stopped ? "" : shown ? filled(words.share, { recomputed, shown }) : words.nothing;
  const marks = Object.entries(words.marks).filter(([mark]) => document.querySelector(`a[data-checked=${mark}]`));
  status.replaceChildren(
    result.foreign && name ? html("p", { class: "vm-foreign" }, filled(words.foreign, { name })) : "",
    html("p", { class: "vm-said", "data-sign": said }, words[said], " ", html("span", {}, share)),
    problems.length ? list(problems) : "",
    marks.length ? html("p", { class: "vm-key" }, words.key, ...marks.map(([mark, text]) => html("span", { "data-sign": mark }, text))) : "",
    result.sha256 ? html("p", { class: "vm-hash" }, words.identity + colon, html("code", {}, result.sha256)) : "",
    stopped ? "" : html("div", { class: "vm-steps" },
      steps.length ? column(words.did, html("table", { class: "vm-data" }, html("tbody", {}, ...steps))) : "",
      column(words.did_not, list(left))),
    html("p", { class: "vm-note" }, words.advice),
  );
  Object.assign(panel.dataset, { said, shown, recomputed });
}

async function run(files = []) {
  running?.worker.terminate();
  running = null;
  for (const link of document.querySelectorAll("[data-checked]")) ["data-checked", "title"].forEach((mark) => link.removeAttribute(mark));
  if (!crypto.subtle || files.length > 1) return show({ stopped: { code: crypto.subtle ? "several" : "insecure" } });
  panel.dataset.said = "working";
  status.replaceChildren(html("p", { class: "vm-said" }, words.working));
  const own = (running = ask({ file: files[0] }));
  const [result, comparing] = await Promise.all([own.answer, import("./compare.js").catch(() => null)]);
  if (running !== own) return;
  if (!comparing) return show({ stopped: { code: "unavailable" } });
  show(result, result.stopped || result.foreign ? null : comparing.compare(result.numbers, words.marks), files[0]?.name);
}

function offerItems({ detail: { card, link } }) {
  const number = link.dataset.number ?? link.dataset.group;
  if (!number || ["plan", "quoted"].includes(link.dataset.level)) return;
  const opener = html("button", { type: "button" }, words.items.open);
  const place = html("div", { class: "vm-items" }, opener);
  card.querySelector(".vm-table").after(place);
  opener.onclick = async () => {
    opener.textContent = words.items.loading;
    opener.disabled = true;
    const [{ items }, listing] = await Promise.all([ask({ number }).answer, import("./items.js").catch(() => null)]);
    if (items?.length && listing) listing.showItems(place, items, words.items, JSON.parse(document.querySelector("[data-wording]")?.dataset.wording ?? "{}").labels);
    else place.replaceChildren(items && listing ? words.items.none : words.faults.unavailable);
  };
}

if (published) {
  document.querySelector(".vm-check")?.append(panel);
  document.addEventListener("vm-card", offerItems);
  panel.hidden = false;
  button.onclick = () => run();
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // the same file may be chosen again, once mended
    if (files.length) run(files);
  };
  panel.ondragover = (event) => event.preventDefault();
  panel.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) run([...event.dataTransfer.files]);
  };
}
