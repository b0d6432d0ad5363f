// lm-evaluation-harness's folders, from docs/spec/evaluation-logs.md and docs/evaluations.md.
import { Beyond, Rational } from "../rational.js";
import { lines, text, toolsJson } from "../reading.js";
import { Row, cellOf, keyOf } from "../rows.js";
import { filtered, gradeLmEval } from "./grading.js";

const LATEST = [0, 4, 13]; // the files of a later version do not fix the rule
const PAIRS = { f1: ["gold", "predicted"], mcc: ["gold", "predicted"] };
const decoded = (bytes) => text(bytes).replace(/^\ufeff/, "");
const isScalar = (value) => ["number", "boolean"].includes(typeof value);

// A metric's columns, as suffixes and cells.
function partsOf(metric, value) {
  if (metric === "perplexity" && isScalar(value)) return [[".log_likelihood", value]];
  if (isScalar(value)) return [["", +value]];
  if (!Array.isArray(value) || !value.every(isScalar)) return [];
  if (value.every((part) => typeof part === "boolean")) return [[".sum", value.filter(Boolean).length], [".count", value.length]];
  const names = Object.hasOwn(PAIRS, metric) ? PAIRS[metric] : /_perplexity$|^bits_per_byte$/.test(metric) ? ["log_likelihood", "length"] : [];
  return value.length === 2 ? names.map((name, i) => [`.${name}`, +value[i]]) : [];
}

function outermost(name, groups, seen = []) {
  const parents = Object.keys(groups).filter((group) => groups[group]?.includes(name));
  if (parents.length > 1 || seen.includes(name)) throw new Beyond("a task in several groups");
  return parents.length ? outermost(parents[0], groups, [...seen, name]) : name;
}

function isFixed({ lm_eval_version }) {
  const parts = (lm_eval_version ?? "0").split(".").slice(0, 3).map(Number);
  const at = parts.findIndex((part, i) => part !== LATEST[i]);
  return at < 0 || parts[at] < LATEST[at];
}

function taskRows(study, run, task, file, source, result) {
  const stated = Object.keys(run.results[task]).map((key) => /^([^,]+),(.+)$/.exec(key)).filter((key) => key && !key[1].endsWith("_stderr"));
  const filters = [...new Set(stated.map(([, , filter]) => filter))];
  const all = source.trimStart().startsWith("[") ? toolsJson(source).map((line, i) => [line, i + 1]) : lines(source).map(([line, at]) => [toolsJson(line), at]);
  const [rows, seen, group] = [new Map(), new Map(), outermost(task, run.group_subtasks ?? {})];
  const config = run.configs?.[task];
  // An accusation never rests on this script's reading of a regular expression alone.
  const isSure = (line) => config && isFixed(run) && (!config.filter_list || filtered(config, line) === line.filtered_resps?.[0]);
  for (const [line, at] of all) {
    const item = String(line.doc_id);
    const row = rows.get(item) ?? rows.set(item, Object.assign(new Row(study.errors), {
      study: study.name, arm: run.model_name, model: run.model_name, task, group, item, unit: `${task}/${item}`, repetition: cellOf(1), status: "ok",
    })).get(item);
    const own = seen.get(item) ?? seen.set(item, []).get(item);
    const filter = line.filter ?? filters[own.length];
    own.push(filter);
    for (const [key, metric] of stated.filter((key) => key[2] === filter)) {
      for (const [suffix, value] of partsOf(metric, line[metric])) {
        row[key + suffix] = cellOf(value);
        if (filters.length === 1 || filter === "none") row[metric + suffix] = cellOf(value);
      }
      if (study.source === "lm-eval.v1") continue;
      const isOpen = !isScalar(line[metric]) || study.options.unchecked?.some((name) => [metric, key].includes(name));
      const ours = isOpen ? undefined : gradeLmEval(metric, config, line, all[0][0]);
      if (ours === undefined) result.skip("grades");
      else if (!Rational.of(line[metric]).compare(Rational.of(ours))) result.did("graded");
      else if (isSure(line)) result.fault("score_wrong", `${file}:${at}`, metric);
      else result.doubt("score_differs", `${file}:${at}`, metric);
    }
  }
  const isWhole = [...seen.values()].every((own) => own.length === filters.length && filters.every((filter) => own.includes(filter)));
  if (!isWhole || rows.size !== run["n-samples"][task].effective) throw new Beyond("not whole");
  return [...rows.values()];
}

export function readLmEval(study, files, { result }) {
  const runs = new Set();
  return [...files].flatMap(([name, bytes]) => {
    const [, folder, stamp] = /^(.*\/|)results(_[^/]*|)\.json$/.exec(name) ?? [];
    if (folder === undefined) return [];
    const run = toolsJson(decoded(bytes));
    return Object.keys(run["n-samples"]).flatMap((task) => {
      const file = ["jsonl", "json"].map((ending) => `${folder}samples_${task}${stamp}.${ending}`).find((own) => files.has(own));
      if (!file || runs.size === runs.add(keyOf([run.model_name, task])).size) throw new Beyond("no samples, or two runs of a model");
      return taskRows(study, run, task, file, decoded(files.get(file)), result);
    });
  });
}
