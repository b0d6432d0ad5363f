// A number is a link to its card. With scripts, the card opens in place.
import { ours } from "./elements.js";

const LONG_NAME = 20;
const dialog = document.getElementById("vm-dialog");
const pages = new Map();

async function load(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function open(link) {
  const [address, id] = link.href.split("#");
  if (!pages.has(address)) pages.set(address, load(address));
  const card = (await pages.get(address)).getElementById(id).cloneNode(true);
  for (const a of card.querySelectorAll("a")) a.href = new URL(a.getAttribute("href"), address);
  const rows = [...card.querySelectorAll("[data-name]")];
  const asked = rows.find((row) => row.dataset.name === (link.dataset.number ?? link.dataset.group));
  if (asked) {
    asked.classList.add("vm-asked");
    asked.parentNode.prepend(asked);
  }
  const title = card.querySelector("h2").textContent;
  // A model's name, repeated on every row, would fill a phone.
  for (const { firstElementChild: head } of title.length > LONG_NAME ? rows : []) {
    if (head.textContent.startsWith(`${title}.`)) head.textContent = `…${head.textContent.slice(title.length + 1)}`;
  }
  dialog.setAttribute("aria-label", title);
  dialog.lastElementChild.replaceChildren(card);
  if (!dialog.open) dialog.showModal();
  dialog.lastElementChild.scrollTop = 0;
  dialog.dispatchEvent(new CustomEvent("vm-card", { bubbles: true, detail: { card, link } }));
}

ours().addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  const link = event.target.closest("a.vm-n");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation(); // or Material's instant navigation would follow the link
  open(link).catch(() => location.assign(link.href));
});

// Where a row has several names, each stays in view beside the one before it.
const sides = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const table = target.closest("table");
    const [first, second] = [...table.querySelectorAll(".vm-side")].map((head) => head.getBoundingClientRect().width);
    table.style.setProperty("--left-1", `${first}px`);
    table.style.setProperty("--left-2", `${first + second}px`);
  }
});
for (const head of document.querySelectorAll(".vm-side:has(+ .vm-side)")) sides.observe(head);

// A site with no `site_url` does not know its address. What a shell would read is escaped.
const escaped = location.pathname.replace(/[^\w/.%~+-]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
for (const place of document.querySelectorAll(".vm-address")) place.textContent = location.origin + escaped;
