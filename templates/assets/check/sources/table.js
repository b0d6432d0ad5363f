// CSV and JSON Lines tables, from docs/tables.md. A cell that could be read in two ways is left undefined.
import { parseCsv } from "../libraries.js";
import { Beyond, Rational } from "../rational.js";
import { lines, toolsJson } from "../reading.js";
import { Row, keyOf } from "../rows.js";

const DELIMITERS = { comma: ",", semicolon: ";", tab: "\t", bar: "|" };
const LABELS = ["arm", "unit", "repetition"];
const READ = [...LABELS, "text", "missing", "ok", "encoding", "delimiter", "decimal", "header", "guessed",
  "step", "long", "wide", "separator", "votes", "first_wins", "second_wins", "tie"];
const SEPARATORS = { underscore: "_", space: " ", dot: ".", slash: "/", hyphen: "-", dash: " - " };
const ADDED = ["study", "status", "file", "unit.shared"];
const NO_VALUE = /^(|-|na|nan|null|none|inf|#div\/0!)$/i;
const isSet = (option) => option != null && option !== "auto" && option !== "" && option.length !== 0;
const tidy = (cell) => (typeof cell === "string" ? cell.trim().normalize("NFC") : cell);

function delimited(source, options) {
  const first = source.slice(0, source.indexOf("\n"));
  const marks = isSet(options.delimiter) ? [DELIMITERS[options.delimiter]] : Object.values(DELIMITERS).filter((mark) => first.includes(mark));
  const start = isSet(options.header) ? options.header - 1 : 0;
  if (marks.length > 1 || start < 0) throw new Beyond("no plain table");
  const { data, errors } = parseCsv(source.replace(/\r\n?/g, "\n").split("\n").slice(start).join("\n"), { delimiter: marks[0] ?? ",", newline: "\n" });
  const [header, ...rest] = data.map((cells) => cells.map(tidy)).filter((cells) => cells.some(Boolean));
  if (errors.length || rest.some((cells) => cells.length !== header.length)) throw new Beyond("no plain table");
  const body = rest.filter((cells) => cells.some((cell, i) => cell !== header[i]));
  return named(header.map((name, i) => [name || `column_${i + 1}`, body.map((cells) => cells[i])]));
}

const flattened = (record, prefix = "") => Object.entries(record).flatMap(([key, value]) =>
  (Array.isArray(value) ? [] : value && typeof value === "object" ? flattened(value, `${prefix}${key}.`) : [[prefix + key, value]]));

function records(source, options) {
  if (isSet(options.header)) throw new Beyond("no plain table");
  const all = lines(source).map(([line]) => new Map(flattened(toolsJson(line))));
  const names = new Set(all.flatMap((record) => [...record.keys()]));
  return named([...names].map((name) => [name, all.map((record) => tidy(record.get(name) ?? null))]));
}

function named(columns) {
  if (new Set(columns.map(([name]) => name.toLowerCase())).size < columns.length) throw new Beyond("a column twice");
  return new Map(columns);
}

const find = (table, name) => [...table.keys()].find((own) => own.toLowerCase() === name.toLowerCase());
const heightOf = (table) => table.values().next().value.length;

function column(table, name) {
  if (find(table, name) === undefined) throw new Beyond("no such column");
  return table.get(find(table, name));
}

// Puts the `wide` columns one under another.
function stacked(table, { wide, separator }) {
  const cut = (name) => name.lastIndexOf(SEPARATORS[separator]);
  const parts = wide.map((name) => (separator ? [name.slice(0, cut(name)), name.slice(cut(name) + SEPARATORS[separator].length)] : [name, "value"]));
  const [heads, scores] = [0, 1].map((side) => [...new Set(parts.map((part) => part[side]))]);
  const stack = (head, score) => column(table, wide[parts.findIndex((part) => part[0] === head && part[1] === score)] ?? "\0");
  const moved = wide.map((name) => find(table, name));
  return named([
    ...[...table].filter(([name]) => !moved.includes(name)).map(([name, cells]) => [name, heads.flatMap(() => cells)]),
    ["column", heads.flatMap((head) => Array(heightOf(table)).fill(head))],
    ...scores.map((score) => [score, heads.flatMap((head) => stack(head, score))]),
  ]);
}

// Gives each metric of a `long` table its own column.
function spread(table, options) {
  const [metrics, values] = options.long.map((name) => column(table, name));
  const others = [...table].filter(([, cells]) => cells !== metrics && cells !== values);
  const labels = [...LABELS, "step"].flatMap((role) => options[role] ?? []).map((name) => find(table, name));
  if (others.some(([name]) => !labels.includes(name))) throw new Beyond("a side column in a long table");
  const rows = new Map();
  metrics.forEach((metric, i) => {
    const key = keyOf(others.map(([, cells]) => cells[i]));
    const { scores } = rows.get(key) ?? rows.set(key, { first: i, scores: new Map() }).get(key);
    if (scores.size === scores.set(metric, values[i]).size) throw new Beyond("a row twice");
  });
  return named([
    ...others.map(([name, cells]) => [name, Array.from(rows.values(), ({ first }) => cells[first])]),
    ...[...new Set(metrics)].map((metric) => [labelOf(metric), Array.from(rows.values(), ({ scores }) => scores.get(metric) ?? null)]),
  ]);
}

function labelOf(cell) {
  if (cell === null || cell === "" || !(typeof cell === "string" || Number.isSafeInteger(cell))) throw new Beyond("no label");
  return String(cell);
}

function valueOf(cell, options, isFirst) {
  if (typeof cell !== "string") return typeof cell === "number" ? (Math.abs(cell) < 2 ** 53 ? Rational.of(cell) : undefined) : cell;
  if (options.missing?.includes(cell) || !cell) return null;
  if (NO_VALUE.test(cell)) return isFirst ? undefined : null;
  if (/^(true|vrai|false|faux)$/i.test(cell)) return /^[tv]/i.test(cell);
  const [, digits, percent] = (options.decimal === "comma" ? /^([-+]?\d+(?:,\d+)?)( ?%)?$/ : /^([-+]?\d*\.?\d+(?:e[-+]?\d{1,3})?)( ?%)?$/i).exec(cell) ?? [];
  if (!digits) return /\p{L}{2}|^\p{L}$/u.test(cell) ? cell : undefined;
  return Rational.of(digits.replace(",", ".")).over(Rational.of(percent ? 100 : 1));
}

// A column's cells, unless it mixes words with numbers.
function typed(cells, options, isFirst) {
  const distinct = [...new Set(cells)];
  const showsComma = () => distinct.some((cell) => /^[-+]?\d+,(\d\d?|\d{4,})$/.test(cell));
  const decimal = isSet(options.decimal) ? options.decimal : showsComma() ? "comma" : "point";
  const settings = { ...options, decimal };
  const known = new Map(distinct.map((cell) => [cell, valueOf(cell, settings, isFirst)]));
  const kinds = new Set([...known.values()].filter((value) => value !== null).map((value) => typeof value));
  if (kinds.has("undefined") || (kinds.has("string") && kinds.size > 1)) return [];
  return cells.map((cell) => (kinds.has("string") ? (known.get(cell) ?? undefined) : known.get(cell)));
}

function labelColumns(table, options, height) {
  const labels = new Map();
  for (const role of LABELS) {
    const names = isSet(options[role]) ? options[role] : find(table, role) ? [role] : [];
    const seen = new Map();
    const occurrences = () => labels.get("unit").map((unit, i) => {
      const key = keyOf([labels.get("arm")[i], unit]);
      return seen.set(key, (seen.get(key) ?? -1) + 1).get(key);
    });
    const parts = names.map((name) => (name === "occurrence" && !find(table, name) ? occurrences() : column(table, name)).map(labelOf));
    const alone = (i) => (role === "unit" ? String(i + 1) : role === "arm" ? "" : "0");
    labels.set(role, parts.length === 1 ? parts[0] : Array.from({ length: height }, (_, i) => (parts.length ? parts.map((part) => part[i]).join("/") : alone(i))));
  }
  if (isSet(options.step) && !isSet(options.unit) && !find(table, "unit")) labels.set("unit", labels.get("repetition"));
  return labels;
}

// Labels are texts, unless all are whole numbers.
function asLabels(cells, options) {
  if (cells.every((cell) => /^(0|[1-9]\d*)$/.test(cell))) return typed(cells, options);
  return cells.map((cell) => (cell === null || NO_VALUE.test(cell) ? undefined : String(cell)));
}

// Whether each row has its run's last step. With no gap in a column, that is its last value too.
function curveColumns(table, options, columns) {
  const steps = typed(column(table, options.step), options);
  const hasGap = (cells) => !cells.length || cells.includes(null) || cells.includes("");
  if (isSet(options.wide) || [steps, ...columns.values(), ...table.values()].some(hasGap)) throw new Beyond("a curve with gaps");
  const [runs, last] = [steps.map((_, i) => keyOf(LABELS.map((role) => columns.get(role)[i]))), new Map()];
  runs.forEach((run, i) => (!last.has(run) || steps[i].compare(steps[last.get(run)]) > 0) && last.set(run, i));
  const isLast = runs.map((run, i) => last.get(run) === i);
  return [["step", steps], ...["step", ...columns.keys()].map((name) => [`last.${name}`, isLast])];
}

function voteColumns(table, options) {
  if (options.votes.length !== 3) throw new Beyond("votes without a verdict");
  const [first, second, verdicts] = options.votes.map((name) => column(table, name).map(labelOf));
  const outcome = verdicts.map((verdict, i) => {
    const points = [[options.second_wins, second[i]], [options.tie], [options.first_wins, first[i]]]
      .map(([words, name]) => Boolean(words?.includes(verdict)) || name === verdict);
    return points.filter(Boolean).length === 1 ? new Rational(points.indexOf(true), 2) : undefined;
  });
  return Object.entries({ first, second, outcome });
}

function sharedUnits(arms, units) {
  const [count, armsOf] = [new Set(arms).size, new Map()];
  units.forEach((unit, i) => (armsOf.get(unit) ?? armsOf.set(unit, new Set()).get(unit)).add(arms[i]));
  return units.map((unit) => armsOf.get(unit).size === count);
}

export async function readTable(study, files, { wanted }) {
  const [{ options }, [[file, bytes]], isFirst] = [study, files, study.source === "table.v1"];
  const kind = /\.(csv|tsv|jsonl|ndjson)(\.gz)?$/i.exec(file);
  if (files.size > 1 || !kind || Object.entries(options).some(([key, value]) => isSet(value) && !READ.includes(key))) throw new Beyond("no plain table");
  const whole = kind[2] ? await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer() : bytes;
  const source = new TextDecoder(isSet(options.encoding) ? options.encoding.replace(/-(le|be)$/, "$1") : "utf-8", { fatal: true }).decode(whole);
  if (source.startsWith("#")) throw new Beyond("a monitor's file");
  let table = (/sv$/i.test(kind[1]) ? delimited : records)(source, options);
  if (isSet(options.wide)) table = stacked(table, options);
  if (isSet(options.long)) table = spread(table, options);
  const height = heightOf(table);
  const columns = labelColumns(table, options, height);
  const texts = [...LABELS, "text"].flatMap((role) => options[role] ?? []).map((name) => find(table, name));
  for (const [name, cells] of table) {
    if (!wanted.has(name) || [...LABELS, ...ADDED].includes(name)) continue;
    columns.set(name, texts.includes(name) ? asLabels(cells, options) : typed(cells, options, isFirst));
  }
  const isOk = (status) => status === "ok" || options.ok?.includes(status);
  if (find(table, "status") && !column(table, "status").every(isOk)) throw new Beyond("rows that errored");
  if (isSet(options.votes)) for (const [name, cells] of voteColumns(table, options)) columns.set(name, cells);
  if (isSet(options.step)) for (const [name, cells] of curveColumns(table, options, columns)) columns.set(name, cells);
  if (wanted.has("unit.shared")) columns.set("unit.shared", sharedUnits(columns.get("arm"), columns.get("unit")));
  const hasArms = isSet(options.arm) || find(table, "arm");
  const kept = [...columns].filter(([name]) => hasArms || name !== "arm");
  return Array.from({ length: height }, (_, i) => {
    const row = new Row(study.errors);
    [row.study, row.status] = [study.name, "ok"];
    for (const [name, cells] of kept) row[name] = cells[i];
    return row;
  });
}
