// The commonest scorers, from docs/spec/grading.md. Each gives true or false, or undefined where
// Python's idea of text, or the tool's version, could matter.
import { compiledFor, isAscii, matchesOf } from "./patterns.js";

const PUNCTUATION = "!-/:-@\\[-`{-~";
const EDGES = new RegExp(`^[\\t-\\r ${PUNCTUATION}]+|(?<![\\t-\\r ${PUNCTUATION}])[\\t-\\r ${PUNCTUATION}]+$`, "g");
const BRACKETS = /^[!?:;()[\]{}'"`]+|(?<![!?:;()[\]{}'"`])[!?:;()[\]{}'"`]+$/g;
const NUMERAL = /^(?!-[0.]+$)[-+]?(\d{1,5}|\d{1,3}\.\d{1,2})$/; // `%.5g` rounds none of these, but tells −0 from 0
// It has no other space than ASCII's, and nothing that folds into ASCII.
const isPlain = (text) => !/[^\P{Z} ]|[\x1c-\x1f\x85\ufeffßẞİıŉſǰ\u1e96-\u1e9a\u212a\ufb00-\ufb06]/u.test(text);
const folded = (text, { ignore_case = true }) => (ignore_case ? text.toLowerCase() : text);

function numerically(reply, target, { location = "end" }, version) {
  const bare = (text) => text.replace(/[$,*_]/g, "").replace(/\.(?!\d)/g, "");
  if (version < 261 || !isAscii(reply) || reply.includes("\\") || !NUMERAL.test(bare(target)) || location === "exact") return;
  const words = bare(reply).split(/\s+/).map((word) => word.replace(BRACKETS, "")).filter((word) => /\d/.test(word));
  const read = { begin: words.slice(0, 1), end: words.slice(-1), any: words }[location];
  if (read?.every((word) => NUMERAL.test(word))) return read.some((word) => Number(word) === Number(bare(target)));
}

function match(reply, target, options, version) {
  if (options.numeric) return numerically(reply.trim(), target.trim(), options, version);
  const [said, right] = [reply, target].map((text) => folded(text, options).replace(EDGES, ""));
  return { begin: said.startsWith(right), end: said.endsWith(right), any: said.includes(right), exact: said === right }[options.location ?? "end"];
}

function exact(reply, target) {
  if (![reply, target].every((text) => /^[a-z][a-z .,!?']*$/i.test(text) && !/nan|inf/i.test(text))) return;
  const [said, right] = [reply, target].map((text) =>
    text.toLowerCase().replace(/[.,!?']/g, "").split(" ").filter((word) => word && !["a", "an", "the"].includes(word)));
  if (!right.length) return;
  if (said.join(" ") === right.join(" ")) return true;
  if (said.some((word) => !right.includes(word)) || right.some((word) => !said.includes(word))) return false;
}

// The one letter after the one mark, which is on a line of its own.
function letter(reply, target, sample) {
  const marks = reply.match(/answer\s*:/gi) ?? [];
  const [, marked] = /(?:^|\n)ANSWER: ?([A-Z])$/.exec(reply) ?? [];
  if (!/^[A-Z]$/.test(target)) return;
  if (!marks.length) return false;
  if (marks.length === 1 && marked && (!sample || marked.charCodeAt(0) - 65 < sample.choices.length)) return marked === target;
}

function byPattern(reply, target, options, version) {
  const expression = compiledFor(options.pattern, reply, options.ignore_case ?? true);
  if (!expression || !target || options.match_all) return;
  const [whole, ...groups] = expression.exec(reply) ?? [];
  const said = groups.length ? groups : version < 262 ? [] : [whole];
  return said.some((text) => text !== undefined && folded(text, options) === folded(target, options));
}

const INSPECT = new Map(Object.entries({
  includes: [["ignore_case"], (reply, target, options) => folded(reply, options).includes(folded(target, options))],
  match: [["location", "ignore_case", "numeric"], match],
  exact: [[], exact],
  pattern: [["pattern", "ignore_case", "match_all"], byPattern],
  answer: [["pattern"], (reply, target, options) => (options.pattern === "letter" ? letter(reply, target) : undefined)],
  choice: [[], (reply, target, options, version, sample) => (sample.choices && sample.targets.length === 1 ? letter(reply, target, sample) : undefined)],
}));

// `sample` has a `reply`, `targets` and perhaps `choices`.
export function gradeInspect(scorer, options, version, sample) {
  const [known, rule] = INSPECT.get(scorer) ?? [];
  if (!rule || Object.keys(options).some((key) => !known.includes(key)) || !isPlain(sample.reply)) return;
  const grades = sample.targets.map((target) => (isAscii(target) ? rule(sample.reply, target, options, version, sample) : undefined));
  if (grades.length && !grades.includes(undefined)) return grades.includes(true);
}

const LENGTHS = new Map(Object.entries({
  acc: () => 1, acc_norm: (choice) => [...choice].length, acc_bytes: (choice) => new TextEncoder().encode(choice).length,
}));

// Each grade that some way of reading a line of multiple choice gives.
function byLikelihood(metric, config, line) {
  const requests = Object.values(line.arguments ?? {}).map((request) => Object.values(request));
  const likelihoods = line.resps.map(([[logged]]) => (logged === null || logged === "" ? NaN : Number(logged)));
  const [source, target] = [config.doc_to_target, String(line.target)];
  if (new Set(requests.map(([prompt]) => prompt)).size !== 1 || requests.length !== likelihoods.length) return [];
  if (!likelihoods.every(Number.isFinite) || /^[[-]|^(True|False|None)$/.test(target) || Array.isArray(line.target)) return [];
  const isKey = typeof source === "string" && Object.hasOwn(line.doc ?? {}, source);
  const isDigits = /^\d+$/.test(target);
  const isIndex = isDigits && (isKey ? String(line.doc[source]) === target && typeof line.doc[source] === "number" : Number.isInteger(source));
  return [config.target_delimiter ?? " ", ""].flatMap((delimiter) => {
    const choices = requests.map(([, choice]) => (choice.startsWith(delimiter) ? choice.slice(delimiter.length) : choice));
    const scores = likelihoods.map((likelihood, i) => likelihood / LENGTHS.get(metric)(choices[i]));
    const golds = [...(isDigits ? [Number(target)] : []), ...(isIndex ? [] : [choices.indexOf(target)])];
    return scores.every(Number.isFinite) ? golds.map((gold) => gold === scores.indexOf(Math.max(...scores))) : [true, false];
  });
}

function extracted(reply, { function: name, regex_pattern = "#### (\\-?[0-9\\.\\,]+)", group_select = 0, fallback = "[invalid]", ...others }) {
  const matches = name === "regex" && !Object.keys(others).length && Number.isInteger(group_select) ? matchesOf(regex_pattern, reply) : undefined;
  if (matches?.length === 0) return fallback;
  const [whole, ...groups] = matches?.at(group_select) ?? [];
  const found = groups.length ? groups.find(Boolean) : whole;
  return found && isAscii(found) ? found.trim() : undefined;
}

// The reply as the line's filter leaves it, if that is `take_first`, perhaps after one `regex`.
export function filtered({ filter_list: filters }, line) {
  const [[reply]] = line.resps;
  if (typeof reply !== "string" || reply === "None") return;
  if (!filters) return reply;
  const named = filters.filter(({ name }) => name === line.filter || (line.filter === undefined && filters.length === 1));
  const steps = named.length === 1 && Array.isArray(named[0].filter) ? named[0].filter : [];
  if (steps.length > 2 || JSON.stringify(steps.at(-1)) !== '{"function":"take_first"}') return;
  return steps.length === 1 ? reply : extracted(reply, steps[0]);
}

const without = (text, pattern) => (typeof text === "string" && matchesOf(pattern, text) ? text.replace(compiledFor(pattern, text), "") : undefined);

// If the task's `first` target is a list, the harness reads every target as one.
function byText(settings, config, line, first) {
  const known = ["metric", "aggregation", "higher_is_better", "ignore_case", "ignore_punctuation", "regexes_to_ignore"];
  const ignored = settings.regexes_to_ignore ?? [];
  if (config.doc_to_choice || !Array.isArray(ignored) || Object.keys(settings).some((key) => !known.includes(key))) return [];
  if ([line, first].some(({ target }) => typeof target !== "string" || target.startsWith("["))) return [];
  const texts = [filtered(config, line), line.target].map((text) => ignored.reduce(without, text));
  if (!texts.every((text) => typeof text === "string" && isAscii(text))) return [];
  const [said, right] = texts.map((text) =>
    folded(text, { ignore_case: Boolean(settings.ignore_case) }).replace(new RegExp(`[${PUNCTUATION}]`, "g"), settings.ignore_punctuation ? "" : "$&"));
  return [said === right];
}

function gradesOf(metric, config, line, first) {
  if (!config) return LENGTHS.has(metric) && line.resps?.length > 1 ? byLikelihood(metric, {}, line) : [];
  const settings = config.metric_list?.find((entry) => entry.metric === metric);
  const isMutual = config.metric_list?.some((entry) => entry.metric === "acc_mutual_info");
  if (!settings || isMutual || config.process_results || config.doc_to_target == null) return [];
  if (config.output_type === "multiple_choice" && !config.filter_list && LENGTHS.has(metric)) return byLikelihood(metric, config, line);
  return config.output_type === "generate_until" && metric === "exact_match" ? byText(settings, config, line, first) : [];
}

// With no `config`, a line of several results is taken for multiple choice.
export function gradeLmEval(metric, config, line, first) {
  const grades = gradesOf(metric, config, line, first);
  if (new Set(grades).size === 1) return grades[0];
}
