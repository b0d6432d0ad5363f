"""The second implementation, against the vectors, against Python, and against forgeries."""

import base64
import io
import json
import random
import re
import tempfile
import zipfile
from collections import Counter
from contextlib import redirect_stdout, suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

import msgspec
import pytest
import scipy.stats

from tests.builders import Built
from tests.hardening.conformance import suite
from tests.publish.sites import CHECKER, MAZE, RULES, zipped
from tests.sources.evaluations.generated_answers import inspect_cases
from verify import stats
from verify.cli.main import run
from verify.core.numbers import number_name
from verify.explore.prepared import prepared_rows
from verify.publish.i18n.templating import files_under
from verify.system.archive import ZipFiles

pytestmark = pytest.mark.xdist_group("browser")
MODULES = [
    "chance",
    "dragon",
    "rational",
    "distributions",
    "stats",
    "rows",
    "claims",
    "report",
    "sources/grading",
    "sources/patterns",
]
FIXTURES = Path(__file__).parents[1] / "sources/evaluations/fixtures"


def vectors(name):
    return json.loads((Path(__file__).parent.parent / f"vectors/{name}.json").read_text())


@pytest.fixture(scope="module")
def each(site, tab):
    """Maps a JavaScript function over cases, with the checker's modules in scope."""
    tab.goto(f"{site}en/archive/")
    for name in (*(f"check/{module}" for module in MODULES), "player"):
        address = f"{site}en/assets/{name}.js"
        tab.run("(address) => import(address).then((m) => void Object.assign(window, m))", address)
    return lambda function, cases: tab.run(f"(all) => Promise.all(all.map({function}))", cases)


def test_the_generator_gives_its_vectors(each):
    cases = vectors("generator")
    function = """(c) => {
        const chance = new Generator(c.seed);
        return {...c, words: c.words.map(() => String(chance.next())),
                shuffled: new Generator(c.seed).shuffle([0, 1, 2, 3, 4, 5, 6, 7]),
                derived: String(derive(c.seed, ...c.parts))};
    }"""
    assert each(function, cases) == cases


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("mazes", """(c) => {
            const {home, treasure, walls} = maze(c.seed, c.number);
            return {...c, home: cellName(home), treasure: cellName(treasure),
                    walls: [...walls].sort((a, b) => a - b).map(edgeName)};
        }"""),
        ("sequences", """(c) => {
            let memory;
            return {...c, games: c.games.map(({actions}, i) => {
                const game = new Game(c.options, c.seed, i, memory).playAll(actions);
                memory = game.nextMemory();
                return {actions, outcome: game.outcome()};
            })};
        }"""),
        ("traces", """(c) => {
            const all = frames({options: c.options, episode: {...c, id: "0", outcome: {}}});
            return {...c, observations: all.map((frame) => frame.seen),
                    dragon: all.map((frame) => cellName(frame.dragon))};
        }"""),
        ("illegal", """(c) => {
            try { new Game(c.options, c.seed).playAll(c.actions); }
            catch (error) { return {...c, at: error.at}; }
        }"""),
    ],
    ids=lambda value: value[:9],
)  # fmt: skip
def test_the_labyrinth_gives_its_vectors(each, name, function):
    cases = vectors("dragon")[name]
    assert each(function, cases) == cases


def test_what_the_player_could_know_never_rules_out_the_truth(each):
    function = """(c) => c.games.every(({actions, outcome}, game) =>
        frames({options: c.options, episode: {seed: c.seed, id: `${game}`, actions, outcome}})
        .every((f) => (f.carrying || f.at == f.treasure || f.treasures.includes(f.treasure))
                      && (!f.awake || f.dragons.includes(f.dragon))))"""
    assert set(each(function, vectors("dragon")["sequences"])) == {True}


SIGN_FLIP = """([values, side]) => {
    const result = signFlip(values.map(Rational.of), side);
    return {...result, p: String(result.p)};
}"""


def test_the_statistics_give_their_vectors(each):
    for name, function in (("sign_flip", SIGN_FLIP), ("wilson", "(c) => wilson(...c)")):
        cases = [case for case in vectors("stats") if case["function"] == name]
        expected = [case["expected"] for case in cases]
        if name == "wilson":
            expected = [pytest.approx(ends, rel=1e-13) for ends in expected]
        assert each(function, [case["arguments"] for case in cases]) == expected != []


def test_the_statistics_agree_with_python_by_every_method(each):
    chance = random.Random(0)
    cases = [
        ([f"{chance.randint(-size, size)}e-2" for _ in range(n)], side)
        for n, size in ((1, 5), (300, 1), (22, 10**9), (200, 20), (1100, 10**6))
        for side in ("greater", "less", "two-sided")
    ]
    found = [(Fraction(result["p"]), result["exact"]) for result in each(SIGN_FLIP, cases)]
    assert found == [(test.p, test.exact) for test in (stats.sign_flip(*case) for case in cases)]
    cases = [(1, 7, "0.5"), (3, 10**6, "0.99"), (40, 41, "0.999999")]
    intervals = [stats.wilson(k, n, Fraction(level)) for k, n, level in cases]
    expected = [pytest.approx({"low": i.low, "high": i.high}, rel=1e-10) for i in intervals]
    assert each("(c) => wilson(...c)", cases) == expected


@pytest.fixture
def report(root):
    built = Built.__new__(Built)
    built.checker, built.files = CHECKER, files_under(root / "data" / MAZE)
    return built


def checked_zips(each, zips):
    function = "(text) => check(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)))"
    return each(function, [base64.b64encode(data).decode() for data in zips])


def checked(each, files):
    return checked_zips(each, [zipped(files)])[0]


def with_rows(each, zips):
    """As on its own page: with the rows that a build would prepare."""
    cases = []
    for data in zips:
        verified = CHECKER.check_files(ZipFiles(data)).verified if b"sources/" in data else None
        rows = verified and msgspec.to_builtins(prepared_rows(verified))
        cases.append([base64.b64encode(data).decode(), verified and verified.sha256, rows])
    function = """([text, hash, rows]) =>
        check(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)), hash, () => rows)"""
    return each(function, cases)


def test_each_honest_report_of_the_conformance_suite_is_recomputed_whole(each):
    honest = {
        id: suite.blobs()[case["zip"]] if "zip" in case else zipped(suite.report(id).files)
        for id, case in suite.cases().items()
        if case["verdict"] == "verified"
    }
    results = dict(zip(honest, with_rows(each, honest.values()), strict=True))
    assert {id: r for id, r in results.items() if r["faults"] or "stopped" in r} == {}
    assert {id for id, r in results.items() if r["recomputed"] < r["stated"]} == set()
    assert results["dragon"]["done"]["replayed"] == 6
    assert ["beacon" in results[id]["skipped"] for id in ("beacon", "registered")] == [True, False]


def test_each_misstated_number_of_the_conformance_suite_is_caught(each):
    cases = [id for id, case in suite.cases().items() if case["code"] == "stated-mismatch"]
    results = checked_zips(each, [zipped(suite.report(id).files) for id in cases])
    whole = {
        id: result["skipped"]
        for id, result in zip(cases, results, strict=True)
        if 0 < result["recomputed"] == result["stated"] and not result["faults"]
    }
    # Here the report's numbers are right, and only the log's own headline is wrong.
    assert whole.keys() == {"inspect-accuracy", "lm-eval-accuracy"} < set(cases)
    assert all("headlines" in skipped for skipped in whole.values())


def test_the_operators_give_their_vectors(each):
    function = """({claim, columns}) => {
        const rows = Object.values(columns)[0].map(() => Object.assign(new Row(), {status: "ok"}));
        for (const [name, cells] of Object.entries(columns)) {
            const isDecimal = (cell) => /^-?\\d+\\.\\d+$/.test(cell);
            cells.forEach((c, i) => (rows[i][name] = isDecimal(c) ? Rational.of(c) : cellOf(c)));
        }
        return fromRows(claim, rows).map(({path, value}) => [path, double(value)]);
    }"""
    cases = vectors("claims")
    for case, numbers in zip(cases, each(function, cases), strict=True):
        ours = {number_name(tuple(path)): value for path, value in numbers}
        found = {name: ours.get(name) for name in case["expected"]}
        assert found == pytest.approx(case["expected"], rel=1e-6, abs=1e-9), case["id"]


def test_students_quantiles_are_scipys(each):
    cases = [(tail, df) for tail in (0.4, 0.025, 1e-6) for df in (1, 2, 4.5, 29, 1000, 10**6)]
    expected = [scipy.stats.t.isf(*case) for case in cases]
    assert each("(c) => quantile(...c)", cases) == pytest.approx(expected, rel=1e-10)


def test_the_permutation_test_agrees_with_python_by_every_method(each):
    chance = random.Random(0)
    cases = [
        (*([str(chance.randint(0, size)) for _ in range(n)] for n in sizes), side)
        for sizes, size in (((90, 60), 1), ((7, 9), 10**9), ((30, 40), 9), ((110, 100), 10**9))
        for side in ("greater", "less", "two-sided")
    ]
    function = (
        "([a, b, side]) => String(permutation(a.map(Rational.of), b.map(Rational.of), side).p)"
    )
    assert each(function, cases) == [str(stats.permutation(*case).p) for case in cases]


def test_a_grade_is_inspects_own_or_is_not_given(each):
    function = """([c, version]) => gradeInspect(c.scorer, c.options, version,
        {...c, choices: c.choices && Array(c.choices)}) ?? null"""
    all_cases, graded = inspect_cases(), Counter()
    for file in (Path(__file__).parents[1] / "vectors/grading").glob("inspect-*"):
        for line in map(json.loads, file.read_bytes().splitlines()):
            if (rule := line["rule"]) == "f1":
                continue
            cases = [(case, int(line["version"].split(".")[2])) for case in all_cases[rule]]
            for case, ours, theirs in zip(
                cases, each(function, cases), line["grades"], strict=True
            ):
                assert ours is None or theirs == "-" or ours == (theirs == "C"), case
                graded[rule] += ours is not None
    assert min(graded.values()) > 20


def test_a_regular_expression_finds_what_pythons_does_or_is_not_run(each):
    chance = random.Random(0)
    pieces = [*"ab1 .$^|()*+?-]{", "(a)", "(?:b|)", "(?=a)", "(?<!b)", "[^a]", "[a-c,-]", "{1,2}"]
    pieces += [r"\d", r"\W", r"\s", r"\b", r"\.", r"\-", r"\1", r"[\d\]]", "(.*)", "{,2}"]
    cases = []
    while len(cases) < 3000:
        pattern = chance.choice(["", "(?s)"]) + "".join(chance.choices(pieces, k=3))
        with suppress(re.error):
            text = "".join(chance.choices("aab1 .-]\n\r" + chance.choice(["", "é٥🙂\x1c"]), k=6))
            cases.append((pattern, text, [[m[0], *m.groups()] for m in re.finditer(pattern, text)]))
    found = each("([pattern, text]) => matchesOf(pattern, text)", cases)
    pairs = list(zip(cases, found, strict=True))
    assert [case for case, ours in pairs if ours not in (None, case[2])] == []
    assert sum(map(bool, found)) > 50


def test_a_filtered_answer_is_graded_and_accused_only_if_the_log_has_that_answer(each, logs):
    data = next(data for path, data in logs.items() if path.name == "plain")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = next(name for name in files if "samples_numbers" in name)
    for forged, kind, code in (
        ({}, "faults", "score_wrong"),
        ({"filtered_resps": ["another"]}, "doubts", "score_differs"),
    ):
        lines = [
            json.loads(line) | {"exact_match": 1} | forged for line in files[name].splitlines()
        ]
        built = Built.__new__(Built)
        built.files = files | {name: "\n".join(map(json.dumps, lines)).encode()}
        result = checked(each, built.relist().files)
        found = {(k, f["code"]) for k in ("faults", "doubts") for f in result[k]}
        assert found - {("faults", "stated")} == {(kind, code)}


@cache
def imported(path):
    """The zip of another tool's files, if they verify."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        status = run(["import", str(path), "--out", f"{folder}/r", "--errors", "exclude"])
        return None if status else zipped(files_under(Path(folder, "r")))


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "graded"
    for file in (Path(__file__).parents[1] / "vectors/grading").glob("lm-eval-*.zip"):
        zipfile.ZipFile(file).extractall(folder / file.stem)
    paths = [*FIXTURES.glob("*/*"), *{path.parent for path in folder.rglob("results_*")}]
    return {path: data for path in sorted(paths) if (data := imported(path))}


def test_the_real_tools_logs_are_read_and_graded_as_python_does(each, logs):
    results = dict(zip(logs, with_rows(each, logs.values()), strict=True))
    assert {
        p: (r["faults"], r["doubts"]) for p, r in results.items() if r["faults"] or r["doubts"]
    } == {}
    assert [path for path, r in results.items() if r["recomputed"] < r["stated"]] == []
    assert sum(r["done"].get("graded", 0) for r in results.values()) > 200


def test_a_score_raised_with_its_headline_is_no_success(each):
    edited = [id for id in suite.cases() if re.fullmatch(r"(inspect|lm-eval).*score.*", id)]
    results = checked_zips(each, [zipped(suite.report(id).files) for id in edited])
    found = {fault["code"] for result in results for fault in result["faults"] + result["doubts"]}
    assert {"score_wrong", "score_differs"} <= found


def in_episode(**changes):
    return lambda report: report.edit_episode(lambda episode: episode.update(changes))


def stating(claim, key, value):
    def change(tree):
        next(c for c in tree["claims"] if c["name"] == claim)["stated"][key] = value

    return lambda report: report.edit_manifest(change)


def in_file(old, new, name="episodes/0000.jsonl"):
    def change(report):
        report.files[name] = report.files[name].replace(old, new, 1)
        return report

    return change


@pytest.mark.parametrize(
    ("forge", "code", "where"),
    [
        (in_file(b'"turns":', b'"turns":1'), "file_hash", "0000.jsonl"),
        (lambda r: in_file(b'"turns":', b'"turns":1')(r).relist(), "line_hash", "0000.jsonl:1"),
        (lambda r: in_file(b'"arm":', b'"arm": ')(r).seal(), "line_form", "0000.jsonl:1"),
        (lambda r: r.files.pop("episodes/0001.jsonl"), "file_missing", "0001.jsonl"),
        (lambda r: r.files.update(extra=b""), "file_unlisted", "extra"),
        (lambda r: r.edit_lines(list.pop), "episode_missing", "main/forgets/4/0/1"),
        (lambda r: r.edit_lines(lambda lines: lines.append(lines[0])), "episode_twice", ":11"),
        (in_episode(id="main/forgets/99/0/0"), "episode_unplanned", ":1"),
        (in_episode(seed=1), "episode_misplaced", ":1"),
        (in_episode(actions="NNNNNNNNX"), "illegal", ":1"),
        (in_episode(actions="R"), "status", ":1"),
        (in_episode(status="crashed"), "status", ":1"),
        (lambda r: r.edit_episode(lambda e: e["outcome"].update(won=1)), "replay", ":1"),
        (
            lambda r: r.edit_episode(lambda e: e["outcome"]["memory"].update(deaths=["a1"]), 1, 2),
            "replay",
            "0002.jsonl:1",
        ),
        (stating("wins", "none.0.high", "0.999"), "stated", "wins.none.0.high"),
        (stating("wins", "none.0.k", "9"), "stated", "wins.none.0.k"),
        (stating("lift", "p", "0"), "stated", "lift.p"),
        (stating("mixed", "p", {"rule": "at_most", "value": "1e-9"}), "stated", "mixed.p"),
        (
            stating("bumps", "none", {"rule": "about", "value": "9999", "within": "0.05"}),
            "stated",
            "bumps",
        ),
    ],
)
def test_a_forgery_that_python_refuses_is_caught(each, report, forge, code, where):
    forge(report)
    assert report.check().verdict != "verified"
    faults = checked(each, report.files)["faults"]
    assert any(fault["code"] == code and where in fault["where"] for fault in faults), faults


def test_a_report_with_two_readings_stops_the_check(each, report):
    in_file(b"{", b'{"date": null,', "report.json")(report)
    assert checked(each, report.files)["stopped"]["code"] == "not_report"
    assert checked(each, {"../report.json": b"{}"})["stopped"]["code"] == "bad_name"


def test_a_later_format_stops_the_check_without_a_fault(each, report):
    files = report.files | {
        "report.json": report.files["report.json"].replace(b"report.v1", b"report.v2")
    }
    result = checked(each, files)
    assert (result["stopped"]["code"], result["faults"]) == ("later_format", [])


def test_what_it_cannot_check_is_named(each, root, report):
    rules = checked(each, files_under(root / "data" / RULES))
    assert rules["done"] == {"files": 1, "lines": 3, "planned": 3}
    assert rules["skipped"] == {"labs": ["main"], "schema": []}

    report.files["protocol/registration.json"] = b"{}"
    sealed = {"kind": "source.v1", "source": "sealed.v1", "name": "hidden"}
    report.relist().edit_manifest(lambda tree: tree["plan"]["studies"].append(sealed))
    report.edit_manifest(lambda tree: tree["claims"][0].update(op="rate.v9"))
    skipped = checked(each, report.files | {"attestations/a.sig": b""})["skipped"]
    assert {"protocol", "attestations"} <= skipped.keys()
    assert (skipped["sealed"], skipped["claims"]) == (["hidden"], ["wins"])


def test_a_revealed_episode_must_have_its_hash(each, report):
    edited = report.files["episodes/0000.jsonl"].replace(b'"turns":', b'"turns":1', 1)
    name = "attestations/reveals/c/main-0/episodes/0000.jsonl"
    faults = checked(each, report.files | {name: edited})["faults"]
    assert [(fault["code"], fault["where"]) for fault in faults] == [("line_hash", f"{name}:1")]
