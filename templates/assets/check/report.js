// What a browser can check of a report, in the order of docs/spec/format.md. All else is named as skipped.
import { Numbers } from "./claims.js";
import { checkStudy, isReplayed, plannedIn, readCosts, readEpisodes } from "./episodes.js";
import { Beyond, Rational } from "./rational.js";
import { Unreadable, isLitter, sha256, strictJson, text, unzip } from "./reading.js";
import { readInspect } from "./sources/inspect.js";
import { readLmEval } from "./sources/lm-eval.js";
import { preparedRows } from "./sources/prepared.js";
import { readTable } from "./sources/table.js";

const MOST_EPISODES = 1e6;
const MOST_FAULTS = 20;
const KEYS = ["format", "date", "plan", "claims", "provenance", "files", "protocol"];
const STUDY_DEFAULTS = { repetitions: 1, games: 1, shard_size: 1000, errors: "refuse", options: {} };
const REVEALED = /^attestations\/reveals\/[^/]+\/[^/]+\/episodes\/\d+\.jsonl$/;
const READERS = new Map(Object.entries({
  "table.v1": readTable, "table.v2": readTable, "inspect.v1": readInspect, "inspect.v2": readInspect,
  "lm-eval.v1": readLmEval, "lm-eval.v2": readLmEval,
}));

export class Result {
  sha256 = "";
  done = {};
  faults = [];
  faultCount = 0;
  doubts = [];
  skipped = {};
  stated = 0;
  recomputed = 0;

  did(step) {
    this.done[step] = (this.done[step] ?? 0) + 1;
  }

  fault(code, where, detail = "") {
    if (this.faultCount++ < MOST_FAULTS) this.faults.push({ code, where, detail });
  }

  // What `verify` would call incomplete: no accusation, and no success.
  doubt(code, where, detail = "") {
    if (this.doubts.length < MOST_FAULTS) this.doubts.push({ code, where, detail });
  }

  skip(code, what) {
    this.skipped[code] ??= new Set();
    if (what) this.skipped[code].add(what);
  }
}

async function checkFiles(report, files, result) {
  for (const [name, listed] of Object.entries(report.files)) {
    const bytes = files.get(name);
    if (!bytes) result.fault("file_missing", name);
    else if (bytes.length !== listed.size || (await sha256(bytes)) !== listed.sha256) result.fault("file_hash", name);
    else result.did("files");
    if (name === "protocol/registration.json") result.skip("protocol");
    if (name === "protocol/corrected.json") result.skip("correction");
    if (name.startsWith("costs/")) result.skip("costs");
  }
  for (const name of files.keys()) {
    if (REVEALED.test(name)) await readEpisodes([name], files, result);
    if (name === "attestations/beacon.json") result.skip("beacon");
    if (name.startsWith("attestations/")) result.skip("attestations");
    else if (!Object.hasOwn(report.files, name) && !["report.json", "SHA256SUMS"].includes(name) && !isLitter(name)) {
      result.fault("file_unlisted", name);
    }
  }
}

export const studiesOf = (report) => report.plan.studies.map((study) => ({ ...STUDY_DEFAULTS, ...study }));

// The rows of each lab study whose episodes all hold.
export async function labRows(report, files, result) {
  const listed = (folder) => Object.keys(report.files).filter((name) => name.startsWith(folder) && files.has(name));
  const labs = studiesOf(report).filter((study) => study.kind === "lab.v1");
  if (labs.reduce((total, study) => total + plannedIn(study), 0) > MOST_EPISODES) throw new Unreadable("too_large");
  const played = { episodes: await readEpisodes(listed("episodes/"), files, result), costs: readCosts(listed("costs/"), files) };
  const [rows, shards] = [new Map(), { count: 0 }];
  for (const study of labs) {
    const own = checkStudy(study, played, shards, result);
    if (own.length === plannedIn(study)) rows.set(study.name, own);
    if (isReplayed(study)) result.skip("agents");
    else result.skip("labs", study.name);
  }
  for (const [id, { where }] of played.episodes) result.fault("episode_unplanned", where, id);
  return rows;
}

const within = (files, folder) =>
  new Map([...files].filter(([name]) => name.startsWith(folder)).map(([name, bytes]) => [name.slice(folder.length), bytes]));

// Every text of the claims, among which are the columns that they read.
const wordsOf = (node) => (node && typeof node === "object" ? Object.values(node).flatMap(wordsOf) : [node]);

async function sourceRows(report, files, result) {
  const [rows, wanted] = [new Map(), new Set(wordsOf(report.claims.map(({ stated, ...claim }) => claim)))];
  for (const study of studiesOf(report).filter(({ source }) => READERS.has(source))) {
    const own = within(files, `sources/${study.name}/`);
    const listed = new Map(study.files.map((name) => [name, own.get(name)]));
    try {
      rows.set(study.name, await READERS.get(study.source)(study, listed, { wanted, result }));
      if (!study.source.startsWith("table.")) result.skip("headlines");
    } catch (error) { // a file that this script cannot read is left to `verify`, whatever the reason
      if (error instanceof Unreadable && error.code === "too_large") result.skip("too_dear", study.name);
      else if (!(error instanceof Beyond)) console.debug(error);
    }
  }
  return rows;
}

function manifest(files) {
  if (!files.has("report.json")) throw new Unreadable("not_report");
  const report = strictJson(text(files.get("report.json")));
  if (report.format !== "report.v1") throw new Unreadable(/^report\.v\d+$/.test(report.format) ? "later_format" : "not_report");
  return report;
}

// `prepared` fetches the rows that the site made for this report, if it has any.
async function checkReport(files, result, prepared) {
  const report = manifest(files);
  for (const [key, value] of Object.entries(report)) if (!KEYS.includes(key) && value !== null) result.skip("unknown", key);
  await checkFiles(report, files, result);
  const rows = new Map([...await labRows(report, files, result), ...await sourceRows(report, files, result)]);
  const others = studiesOf(report).filter((study) => study.kind !== "lab.v1");
  const readings = [{ rows, used() {} }];
  if (others.length) {
    const made = preparedRows(others, await prepared?.());
    readings.push({ rows: new Map([...rows, ...made]), used: (name) => made.has(name) && result.skip("prepared", name) });
    for (const { name, source } of others) {
      if (source === "sealed.v1") result.skip("sealed", name);
      else if (!rows.has(name) && !made.has(name)) result.skip("sources", name);
    }
  }
  const cited = new Map();
  for (const hash of new Set(report.claims.filter(({ op }) => op === "cite.v1").map((claim) => claim.report))) {
    const [theirs, counts] = [within(files, `cited/${hash}/`), { stated: result.stated, recomputed: result.recomputed }];
    if (!theirs.has("report.json") || (await sha256(theirs.get("report.json"))) !== hash) result.fault("file_hash", `cited/${hash}/report.json`);
    else cited.set(hash, await checkReport(theirs, result));
    Object.assign(result, counts);
  }
  return new Numbers(report.claims, readings, cited, result);
}

// `expected` is the identity of the page's own report, for which alone there may be `prepared` rows.
export async function check(zip, expected, prepared) {
  const result = new Result();
  let numbers = [];
  try {
    const files = await unzip(zip);
    if (files.has("report.json")) result.sha256 = await sha256(files.get("report.json"));
    numbers = [...(await checkReport(files, result, result.sha256 === expected ? prepared : null)).all];
  } catch (error) {
    result.stopped = error instanceof Unreadable ? { code: error.code, where: error.where } : { code: "not_report" };
  }
  if (result.sha256 && expected && result.sha256 !== expected) result.foreign = true;
  result.skip("schema");
  return {
    ...result,
    skipped: Object.fromEntries(Object.entries(result.skipped).map(([code, names]) => [code, [...names]])),
    numbers: numbers.map(([key, { value, slack }]) => [key, { value: Rational.of(value).decimal(20), slack }]),
  };
}
