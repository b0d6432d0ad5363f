// The rows under a number, as `verify show` lists them.
import { withDefaults } from "./claims.js";
import { pathOf } from "./paths.js";
import { Beyond, Rational, mean } from "./rational.js";
import { Result, labRows, studiesOf } from "./report.js";
import { PLACE, TEXTS, grouped, kept, onRows } from "./rows.js";
import { preparedRows } from "./sources/prepared.js";

const overlap = (a, b) => a.every((part, i) => i >= b.length || part === b[i]);
const refsOf = (node) => (node?.is === "ref" ? [node.path] : node && typeof node === "object" ? Object.values(node).flatMap(refsOf) : []);

// The claims on rows that a name rests on, each with what follows its own name.
function claimsUnder(path, claims, seen = new Set()) {
  if (seen.size === seen.add(JSON.stringify(path)).size) return [];
  return claims.filter(({ name }) => overlap(pathOf(name), path)).flatMap((claim) => {
    const rest = path.slice(pathOf(claim.name).length);
    if (claim.studies) return [[withDefaults(claim), rest]];
    const inputs = claim.op === "cite.v1" ? [] : refsOf(claim);
    const own = inputs.filter((input) => claim.op === "holm.v1" && overlap(input, rest.slice(0, -1)));
    return (own.length ? [rest.slice(0, -1)] : inputs).flatMap((input) => claimsUnder(input, claims, seen));
  });
}

// A comparison keeps both its sides, and a ranking all its arms.
function rowsOf(claim, rest, rows) {
  const sides = [...claim.plus, ...claim.minus];
  return kept(claim, claim.studies.flatMap((name) => rows.get(name) ?? [])).filter((row) =>
    claim.by.every((column, i) => i >= rest.length || String(row[column]) === rest[i]) && (!sides.length || sides.includes(String(row[claim.between]))));
}

const isNumeric = (value) => value !== null && typeof value !== "string";

// `scores` maps the rows of one item to their values.
function armsDiffer(scores) {
  const arms = [...grouped(scores.keys(), ["arm"]).values()].map((rows) => rows.map((row) => scores.get(row)).filter(isNumeric));
  return new Set(arms.map((own) => (own.length ? String(mean(own.map(Rational.of))) : ""))).size > 1;
}

function itemOf(row, value, isEpisode) {
  const [question = "", answer = "", target = ""] = row[TEXTS] ?? [];
  return {
    item: String(row.unit), arm: String(row.arm), status: row.status, place: row[PLACE], isEpisode, question, target,
    answer: typeof answer === "string" ? answer : JSON.stringify(answer),
    score: isNumeric(value) ? Rational.of(value).toNumber() : value,
  };
}

// `load` has a function for each of the site's files: `manifest`, `zip`, `rows` and `texts`.
export async function itemsUnder(name, load) {
  const report = await load.manifest();
  const [claims, studies] = [claimsUnder(pathOf(name), report.claims), studiesOf(report)];
  const kinds = new Set(studies.filter((study) => claims.some(([claim]) => claim.studies.includes(study.name))).map(({ kind }) => kind));
  const rows = new Map([
    ...kinds.has("lab.v1") ? await labRows(report, await load.zip(), new Result()) : [],
    ...kinds.has("source.v1") ? preparedRows(studies, await load.rows(), await load.texts()) : [],
  ]);
  const labs = new Set(studies.filter(({ kind }) => kind === "lab.v1").map((study) => study.name));
  const [items, seen] = [[], new Map()];
  for (const [claim, rest] of claims) {
    const [score, key] = [claim.of ? onRows(claim.of) : () => null, JSON.stringify(claim.of)];
    const listed = seen.get(key) ?? seen.set(key, new Set()).get(key);
    const fresh = rowsOf(claim, rest, rows).filter((row) => listed.size < listed.add(row).size);
    for (const unit of grouped(fresh, ["unit"]).values()) {
      const scores = new Map(unit.map((row) => [row, score(row)]));
      const differs = armsDiffer(scores);
      for (const [row, value] of scores) {
        items.push({ ...itemOf(row, value, labs.has(row.study)), isError: row.status !== "ok" || (Boolean(claim.of) && value === null), differs });
      }
    }
  }
  if (!items.length) throw new Beyond("no rows");
  return items;
}
