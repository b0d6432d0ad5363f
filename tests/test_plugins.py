"""The worked examples as separate packages, and the contract on sound and broken labs."""

import json
import os
import runpy
import subprocess
import sys
from itertools import count

import pytest

from tests.conftest import ROOT
from verify.checker.registry import REGISTRY
from verify.plugin import IllegalAction, Played, Result, mean
from verify.testing import ContractError, check_lab

EXAMPLE = ROOT / "examples" / "nim"
MARKS = ROOT / "examples" / "marks"
_NIM = runpy.run_path(str(EXAMPLE / "verify_nim.py"))
Game, Nim, Perfect = (_NIM[name] for name in ("Game", "Nim", "Perfect"))


def python(*arguments, path="", cwd):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(path), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    target = tmp_path_factory.mktemp("packages")
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")
    done = python("-m", "pip", "install", *offline, "--target", target, EXAMPLE, MARKS, cwd=target)
    assert done.returncode == 0, done.stderr
    return target


@pytest.mark.xdist_group("plugin")
def test_the_example_is_installed_run_and_checked(installed, tmp_path):
    def verify(*arguments, path=installed):
        done = python("-m", "verify", *arguments, "--json", path=path, cwd=tmp_path)
        return json.loads(done.stdout)["reports"][0]

    # From 13 stones the first player cannot be stopped.
    study = ("nim", "--agent", "perfect", "--lab-option", "stones=13", "--episodes", 40)
    assert verify("run", *study, "--out", "report")["verdict"] == "verified"
    wins = verify("report")["numbers"]["wins.perfect.k"]
    assert (wins["value"], wins["level"]) == (40, "rerun")
    without = verify("report", path="")
    assert (without["verdict"], without["findings"][0]["code"]) == ("incomplete", "unknown-id")


@pytest.mark.xdist_group("plugin")
def test_the_example_passes_its_own_test_until_it_uses_hash(installed, tmp_path):
    own_test = "import test_nim; test_nim.test_the_lab_keeps_the_contract()"
    (tmp_path / "test_nim.py").write_text((EXAMPLE / "test_nim.py").read_text())
    done = python("-c", own_test, path=installed, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    source = (EXAMPLE / "verify_nim.py").read_text()
    (tmp_path / "verify_nim.py").write_text(source.replace("(seed)", "(hash(str(seed)))"))
    done = python("-c", own_test, path=installed, cwd=tmp_path)
    assert "ContractError: another process:" in done.stderr


def test_the_manual_shows_the_example_as_it_is():
    assert (EXAMPLE / "verify_nim.py").read_text() in (ROOT / "docs" / "plugins.md").read_text()


@pytest.mark.xdist_group("plugin")
def test_the_example_source_is_installed_and_reads_its_files(installed, tmp_path):
    def verify(*arguments, path=installed):
        done = python("-m", "verify", *arguments, "--json", path=path, cwd=tmp_path)
        return json.loads(done.stdout)["reports"]

    (tmp_path / "typo.txt").write_text("# marks\nold q1 pass\nold q2 pas\n")
    (tmp_path / "empty.txt").write_text("# marks\n")
    (tmp_path / "latin.txt").write_bytes(b"# marks\n\xe9 q1 pass\n")
    (tmp_path / "other.csv").write_text("arm,score\na,1\na,3\n")
    verify("import", MARKS / "results.txt", "--out", "report")
    kept, table, *bad = verify("report", "other.csv", "typo.txt", "empty.txt", "latin.txt")
    assert (kept["verdict"], table["verdict"]) == ("verified", "verified")
    rates = [kept["numbers"][f"passes.{arm}.rate"] for arm in ("old", "new")]
    assert [(r["exact"], r["level"]) for r in rates] == [
        ("1/3", "recomputed"),
        ("2/3", "recomputed"),
    ]
    assert [(f["code"], f["where"]) for report in bad for f in report["findings"]] == [
        ("malformed", where) for where in ("typo.txt:3", "empty.txt", "latin.txt")
    ]
    (without,) = verify("report", path="")
    assert (without["verdict"], without["findings"][0]["code"]) == ("incomplete", "unknown-id")


@pytest.mark.parametrize("name", ["verify_marks.py", "results.txt"])
def test_the_manual_shows_the_example_source_as_it_is(name):
    assert (MARKS / name).read_text() in (ROOT / "docs" / "sources.md").read_text()


BUILT_IN = {
    "automata.v1": {
        "agents": ["exact-fit.v1"],
        "earned": ["score_bounded"],
        "seeds": range(1),
        "games": 1,
        "takes_any_action": True,
    },
    "automata.v2": {
        "agents": ["brute-force.v1"],
        "earned": ["score_bounded"],
        "options": {"noise": "0.01"},
        "seeds": range(1),
        "games": 1,
        "takes_any_action": True,
    },
    "dragon.v1": {
        "agents": ["random.v1", "SBR.v1"],
        "earned": ["won"],
        "options": {"memory": True},
    },
    "dragon-decisions.v1": {"agents": ["random.v1", "SBR.v1"], "earned": ["points", "closer"]},
    "elementary.v1": {"agents": ["solver.v1"], "earned": ["laws"], "seeds": range(182, 186)},
    "gymnasium.v1": {"agents": [], "earned": ["reward"], "options": {"env": "CartPole-v1"}},
}


@pytest.mark.parametrize("id", REGISTRY.lab_ids())
def test_built_in_labs_keep_the_contract(id):
    agents = [REGISTRY.agent(id, agent) for agent in BUILT_IN[id]["agents"]]
    check_lab(REGISTRY.lab(id), **BUILT_IN[id] | {"agents": agents})


def broken(game=None, **lab):
    kind = type("BrokenGame", (Game,), game or {})
    world = {"world": lambda self, options, trial, previous: kind(options["stones"], trial.seed)}
    return type("BrokenNim", (Nim,), world | lab)()


def outcome(**fields):
    def result(self, failed):
        more = {name: value(self) for name, value in fields.items()}
        return Result(Game.result(self, failed).outcome | more)

    return {"result": result}


def observing_draws(self):
    self.chance.next()
    return Game.observe(self)


def counts_refused_turns(self, action):
    try:
        Game.step(self, action)
    except IllegalAction:
        self.turns += 1
        raise


def compares_anything(self, action):
    Game.step(self, action if action > 0 else None)


def takes_anything(self, action):
    Game.step(self, action if type(action) is int and 0 < action < 4 else 1)


def unfinished_batch(self, options, trials, actions):
    return [Game(1, 0).result(failed=False) for _ in trials]


def trusting_batch(self, options, trials, actions):
    worlds = [self.world(options, trial, None) for trial in trials]
    for world in worlds:
        while not world.done:
            world.step(Perfect().act(world.observe()))
    return [world.result(failed=False) for world in worlds]


ticks = count()
BROKEN = {
    "determinism: seed 0, game 0 differs": broken(outcome(tick=lambda game: next(ticks))),
    "replay: ": broken({"observe": observing_draws}),
    "replay: .*Action 1, '1', cannot be played": broken(pack=lambda self, a: list(map(str, a))),
    "JSON: .*nan": broken(outcome(score=lambda game: float("nan"))),
    "JSON: .*changes when it is stored": broken(outcome(seen=lambda game: {1, 2})),
    "JSON: the outcome has seed": broken(outcome(seed=lambda game: 1)),
    "play: an observation has no `legal`": broken({"observe": lambda self: {"stones": 1}}),
    "failure: .*still earns won": broken(outcome(won=lambda game: game.won)),
    "failure: no episode earned": broken(outcome(won=lambda game: False)),
    r"illegal actions: step\(None\): TypeError": broken({"step": compares_anything}),
    "illegal actions: None was taken": broken({"step": takes_anything}),
    "illegal actions: refused actions changed": broken({"step": counts_refused_turns}),
    r"illegal actions: unpack\(None\): TypeError": broken(unpack=lambda self, packed: [*packed]),
    "settle: nim.v1 takes an unknown option": broken(settle=lambda self, o: {"stones": 12}),
    "settle: as text": broken(settle=lambda self, options: {"stones": 12} | options),
    "settle: settling twice": broken(settle=lambda self, o: {"stones": o.get("stones", 11) + 1}),
    "settle: ValidationError": broken(id="nim"),
    "fast paths: replay_batch differs": broken(replay_batch=unfinished_batch),
    "fast paths: replay_batch takes actions that are nonsense": broken(replay_batch=trusting_batch),
    "claims: .*no column 'score'": broken(claims=lambda self, study: [mean(study, "s", "score")]),
    "claims: there is none": broken(claims=lambda self, study: []),
}


@pytest.mark.parametrize("reason", BROKEN)
def test_a_broken_lab_fails_with_the_reason(reason):
    with pytest.raises(ContractError, match=f"^{reason}"):
        check_lab(BROKEN[reason], earned=["won"], agents=[Perfect()], installed=False)


def test_an_agent_must_play_as_its_fast_path_does():
    class Hasty(Perfect):
        def play_batch(self, arm, options, trials):
            return [Played("ok", [1], Result({"won": True, "turns": 1}))] * len(trials)

    check_lab(broken(), earned=["won"], agents=[Perfect()], installed=False)
    with pytest.raises(ContractError, match=r"^fast paths: play_batch differs"):
        check_lab(broken(), earned=["won"], agents=[Hasty()], installed=False)


def test_a_lab_must_have_its_entry_point():
    with pytest.raises(ContractError, match=r"nim\.v1 is not in the entry points"):
        check_lab(Nim(), earned=["won"])
