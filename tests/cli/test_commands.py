import json
import shutil
import subprocess
import sys

import pytest

from tests.commands import verify

MEASURE = """\
plan:
  lab: dragon.v1
  arms: {none: {agent: none}, SBR: {agent: SBR}}
  seeds: {from: 0, count: 8}
claims:
  wins: {rate: won, arm: SBR}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("cli") / "report"
    assert verify("run", "dragon", "--agent", "S", "--episodes", 6, "--out", out).status == 0
    return out


@pytest.fixture
def measure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "measures" / "2026-01-02-small" / "measure.yml"
    path.parent.mkdir(parents=True)
    path.write_text(MEASURE)
    assert verify("run", "small").status == 0
    return path


def test_the_json_of_the_contract(report):
    ran = subprocess.run([sys.executable, "-m", "verify", report, "--json"], capture_output=True)
    printed = json.loads(ran.stdout)
    (only,) = printed["reports"]
    assert (ran.returncode, printed["version"], only["verdict"]) == (0, 1, "verified")
    assert only["sha256"] in (report / "SHA256SUMS").read_text()
    games, bound = only["numbers"]["wins.S.n"], only["numbers"]["wins.S.high"]
    assert (games["value"], games["exact"], games["level"]) == (6, "6", "rerun")
    assert {"dragon.v1", "S.v1"} <= set(games["basis"])
    assert 0 < bound["value"] <= 1


def test_the_summary_says_what_was_not_established(report):
    ran = verify(report)
    assert ran.out.startswith("verified")
    assert "The author chose the plan" in ran.out


def test_among_several_reports_the_worst_status_wins(report, tmp_path):
    refuted = shutil.copytree(report, tmp_path / "refuted")
    (refuted / "stray\u202e.txt").touch()
    newer = shutil.copytree(report, tmp_path / "newer")
    (newer / "report.json").write_text('{"format": "report.v7"}')
    paths = [report, newer, tmp_path / "absent", refuted]
    assert [verify(*paths[:n]).status for n in (1, 2, 3, 4)] == [0, 3, 2, 1]
    verdicts = [r["verdict"] for r in json.loads(verify("--json", *paths).out)["reports"]]
    assert verdicts == ["verified", "incomplete", "unreadable", "refuted"]
    assert "stray\\u202e.txt" in verify(refuted).out


@pytest.mark.parametrize(
    ("line", "code", "reason"),
    [
        ("check", "usage", "Missing argument"),
        ("--skip-lean x", "usage", "--skip-lean"),
        ("run dragon", "usage", "--episodes"),
        ("run dragon --agent S --episodes 0 --out x", "usage", "--episodes"),
        ("run dragn --agent S --episodes 1 --out x", "invalid-plan", "dragon.v1"),
        ("run dragon --agent SRB --episodes 1 --out x", "invalid-plan", "no agent 'SRB'"),
        ("run dragon --agent S --episodes 1 --out x --lab-option role", "usage", "KEY=VALUE"),
        ("run nothing", "not-readable", "measure.yml"),
        ("import nothing --out x", "not-readable", "Check the path"),
    ],
)
def test_bad_usage_is_unreadable_and_still_json(line, code, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain, as_json = verify(*line.split()), verify(*line.split(), "--json")
    assert (plain.status, as_json.status) == (2, 2)
    assert reason in plain.text
    assert as_json.has(code)
    assert not list(tmp_path.iterdir())


def test_help_is_success_only_when_asked_for():
    assert (verify().status, verify("--help").status, verify("--version").status) == (2, 0, 0)
    assert "restate" in verify("--help").out


def test_restate_keeps_the_evidence_and_refuses_what_is_false(measure, tmp_path):
    data = tmp_path / "data" / "2026-01-02-small"
    episodes = (data / "episodes" / "0001.jsonl").read_bytes()
    measure.write_text(MEASURE + "  lift: {sign_flip: won, arms: [SBR, none]}\n")
    assert verify("restate", measure, "--json").report["numbers"]["lift.n"]["value"] == 8
    assert (data / "episodes" / "0001.jsonl").read_bytes() == episodes

    stated = (data / "report.json").read_bytes()
    measure.write_text(MEASURE + '  odd: {holds: "wins.n > 8"}\n')
    assert verify("restate", measure, "--json").has("claim-false", "measure.yml:7")
    measure.write_text(MEASURE.replace("count: 8", "count: 9"))
    assert verify("restate", measure, "--json").has("stale-measure")
    measure.write_text(MEASURE)
    (data / "episodes" / "0001.jsonl").write_bytes(b"".join(reversed(episodes.splitlines(True))))
    assert verify("restate", measure, "--json").has("hash-mismatch")
    assert (data / "report.json").read_bytes() == stated


def test_a_measure_cites_another_and_carries_it(measure, tmp_path):
    first = verify(tmp_path / "data" / "2026-01-02-small", "--json").report
    second = tmp_path / "measures" / "2026-01-03-later" / "measure.yml"
    second.parent.mkdir()
    second.write_text(MEASURE + f"  before: {{cite: '{first['sha256']}', number: wins.k}}\n")
    assert verify("run", second).status == 0
    shutil.rmtree(tmp_path / "data" / "2026-01-02-small")
    numbers = verify("restate", second, "--json").report["numbers"]
    assert numbers["before"]["value"] == first["numbers"]["wins.k"]["value"]


def test_import_keeps_the_original_bytes(tmp_path):
    table = tmp_path / "scores.csv"
    table.write_bytes(b"item,score\r\na,1\r\nb,0\r\nc,1\r\n")
    direct = verify(table, "--json").report
    kept = verify("import", table, "--out", tmp_path / "kept", "--json").report
    assert (kept["verdict"], kept["numbers"]) == ("verified", direct["numbers"])
    assert next((tmp_path / "kept").rglob("scores.csv")).read_bytes() == table.read_bytes()
    assert verify("import", table, "--out", tmp_path / "kept", "--json").has("would-overwrite")
    assert verify("import", table, "--out", tmp_path, "--replace", "--json").has("would-overwrite")


def test_findings_are_annotations_in_github_actions(measure, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    measure.write_text(MEASURE + '  odd: {rate: "`100%`"}\n')
    (line,) = [x for x in verify("restate", "small").err.splitlines() if x.startswith("::")]
    assert line.startswith(
        "::error title=invalid-claim,file=measures/2026-01-02-small/measure.yml,line=7,"
    )
    assert "100%25" in line
