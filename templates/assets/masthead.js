// The theme switch, and the search. The index is fetched only when somebody searches.
import { html } from "./elements.js";

const MOST_RESULTS = 12;
const [theme, find, dialog] = ["theme", "find", "search"].map((name) => document.getElementById(`vm-${name}`));
const [input, results] = [dialog.querySelector("input"), dialog.lastElementChild];
const home = new URL("../", import.meta.url);
const page = document.body.dataset;
let index;

const nameTheme = () => (theme.title = theme.ariaLabel = theme.dataset[page.mdColorScheme]);
theme.onclick = () => {
  page.mdColorScheme = page.mdColorScheme === "slate" ? "default" : "slate";
  nameTheme();
  try {
    localStorage.vmScheme = page.mdColorScheme;
  } catch {} // storage may be forbidden
};

// Without case or accents, and of the same length.
const fold = (text) => text.replace(/[^\0-\x7f]/g, (c) => (c === "’" ? "'" : c.normalize("NFD")[0])).toLowerCase();
const plain = (markup) => new DOMParser().parseFromString(markup, "text/html").body.textContent.replace(/\s+/g, " ");

async function load() {
  let response = await fetch(new URL("search/search_index.json", home));
  if (!response.ok) response = await fetch(new URL("search.json", home)); // Zensical's
  const { docs, items } = await response.json();
  const pages = new Map();
  const own = (docs ?? items).filter(({ location }) => !["", "archive/"].includes(location)); // those repeat summaries
  return own.map(({ location, title, text }) => {
    const [heading, body, [path]] = [plain(title), plain(text), location.split("#")];
    if (!pages.has(path)) pages.set(path, heading);
    const name = [...new Set([pages.get(path), heading])].join(" › ");
    return { location, name, body, inHeading: fold(name), inBody: fold(body) };
  });
}

function matches(sections, query) {
  const terms = fold(query).split(/\s+/).filter(Boolean).map((term) => term.replace(/(?<=...)s$/, ""));
  const score = (section) => terms.filter((term) => section.inHeading.includes(term)).length;
  return sections
    .filter((section) => terms.every((term) => section.inHeading.includes(term) || section.inBody.includes(term)))
    .sort((a, b) => score(b) - score(a))
    .slice(0, MOST_RESULTS)
    .flatMap(({ location, name, body, inBody }) => {
      const start = body.lastIndexOf(" ", inBody.indexOf(terms[0]) - 50) + 1;
      const excerpt = (start > 1 ? "…" : "") + body.slice(start).replace(/(.{160}\S*) .*/, "$1…");
      return [html("a", { href: new URL(location, home) }, name), html("p", {}, excerpt)];
    });
}

input.oninput = async () => {
  try {
    const sections = await (index ??= load());
    const found = matches(sections, input.value);
    results.replaceChildren(...(!input.value.trim() ? [] : found.length ? found : [html("p", {}, dialog.dataset.none)]));
  } catch {
    index = undefined;
    results.replaceChildren(html("p", {}, dialog.dataset.failed));
  }
};
input.addEventListener("keydown", (event) => event.key === "Enter" && results.querySelector("a")?.click());
find.onclick = () => dialog.showModal();
dialog.addEventListener("click", (event) => (event.target === dialog || event.target.closest("a")) && dialog.close());
nameTheme();
theme.hidden = find.hidden = false;
