// Holds each number of the page to the recomputed one, by its text and by its `data-value`.
import { pathOf } from "./check/paths.js";
import { Rational } from "./check/rational.js";
import { language } from "./elements.js";

const of = Rational.of;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const FIGURE = /^(?:p [=≈] |≈ )?([−+]?)[<>]? ?(\d[\d.,'’ ]*?)(?:\/(\d+)| × 10(⁻?)([⁰¹²³⁴-⁹]+))?( ?%| \p{L}[\p{L} ]*)?$/u;
const DECIMAL = (1.5).toLocaleString(language, { numberingSystem: "latn" })[1];

// What a text says: a value, and how far rounding may have moved it.
function read(text, isHundredths) {
  const [, sign, digits, denominator, below, power = "⁰", suffix] = FIGURE.exec(text.replace(/\s+/g, " ").trim()) ?? [];
  const parts = digits?.split(DECIMAL);
  if (!parts || parts.length > 2 || !/^(\d+|\d{1,3}(\D\d{2,3})*\D\d{3})$/.test(parts[0]) || /\D/.test(parts[1] ?? "")) return null;
  const exponent = Number([...power].map((digit) => SUPERSCRIPTS.indexOf(digit)).join("")) * (below ? -1 : 1);
  const shift = isHundredths || suffix?.endsWith("%") ? 2 : 0;
  if (Math.abs(exponent) > 19000 || /^0+$/.test(denominator)) return null;
  const { value, unit } = Rational.written(`${sign === "−" ? "-" : ""}${parts[0].replace(/\D/g, "")}.${parts[1] ?? ""}e${exponent - shift}`);
  return denominator ? { value: value.over(of(denominator)), room: of(0) } : { value, room: unit.over(of(2)) };
}

// Undefined where this script cannot tell.
function holds(link, recomputed, slack, truths) {
  const [form, , sign] = (link.dataset.format ?? "").split(":");
  const value = sign === "never" ? recomputed.abs() : recomputed;
  const near = Math.max(-1e300, Math.min(recomputed.toNumber(), 1e300));
  if (!(Math.abs(link.dataset.value - near) <= slack + 1e-11 * Math.abs(near) + 1e-300)) return false;
  if (truths.includes(link.textContent)) return truths.indexOf(link.textContent) === near;
  const said = read(link.textContent, form === "points");
  if (!said) return undefined;
  return value.minus(said.value).abs().compare(said.room.plus(of(slack)).plus(value.abs().times(of("1e-18")))) <= 0;
}

// The recomputed value, on the scale and with the decimal mark of the text that it contradicts.
function like(link, value) {
  const unit = link.dataset.format?.startsWith("points") ? "" : /\s?%$/.exec(link.textContent)?.[0];
  return (unit === undefined ? value : value.times(of(100))).approximately().replace(".", DECIMAL) + (unit ?? "");
}

// Marks each number where it stands. Settings and quoted figures are no results, and are not counted.
export function compare(numbers, marks) {
  const [known, verdicts, faults] = [new Map(numbers), new Map(), new Map()];
  const truths = JSON.parse(document.querySelector(".vm-browser").dataset.truths ?? "[]");
  for (const link of document.querySelectorAll("a[data-number]:not(dialog *)")) {
    const { number: name, level, format = "" } = link.dataset;
    const number = format.startsWith("stated") ? undefined : known.get(pathOf(name).join("\0"));
    const agrees = number && holds(link, of(number.value), number.slack, truths);
    if (agrees !== false && (level === "plan" || level === "quoted")) continue;
    const said = agrees ? "agrees" : agrees === false ? "disagrees" : "not_checked";
    link.dataset.checked = said;
    link.title = marks[said];
    verdicts.set(name, agrees !== undefined && verdicts.get(name) !== false);
    if (agrees === false) faults.set(name, { code: "page", where: name, link, detail: `${link.textContent} ≠ ${like(link, of(number.value))}` });
  }
  return { shown: verdicts.size, recomputed: [...verdicts.values()].filter(Boolean).length, faults: [...faults.values()] };
}
