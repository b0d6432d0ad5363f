"""The compiled engine and baselines, held to the readable ones."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import Built, Counter, checker
from tests.conftest import ROOT
from verify.core.episodes import replay
from verify.core.episodes.play import play_sequence
from verify.core.episodes.play import replay as replay_readably
from verify.core.findings import Refusal
from verify.core.format import jsonl
from verify.core.format.plan import Arm, LabStudy, SeedRange
from verify.core.ports import Trial
from verify.labs import compiling
from verify.labs.dragon import LAB, fast
from verify.labs.dragon.agents import AGENTS
from verify.labs.dragon.agents.fast import play
from verify.labs.dragon.fast import batch

pytestmark = pytest.mark.xdist_group("numba")

OPTIONS = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["knight", "ghost"]),
        "budget": st.sampled_from([1, 35, 100, 1000]) | st.integers(1, 200),
        "maze": st.sampled_from(["same", "new"]),
        "memory": st.booleans(),
    }
)
TRIALS = st.lists(
    st.tuples(st.integers(0, 2**64 - 1), st.integers(0, 2**32), st.integers(1, 4)),
    min_size=1,
    max_size=2,
).map(lambda found: [Trial("", s, r, game) for s, r, games in found for game in range(games)])


def readable(agent, options, trials):
    return list(play_sequence(LAB, agent, Arm("arm", agent.id), options, trials))


def spelled(results):
    """As JSON, where 1 is not true."""
    return [result and json.dumps(result.outcome, sort_keys=True) for result in results]


def assert_agree(agent, options, trials):
    slow, quick = readable(agent, options, trials), play(agent.name, options, trials)
    assert [(p.status, p.actions) for p in quick] == [(p.status, p.actions) for p in slow]
    replayed = batch.replay(options, trials, [played.actions for played in slow])
    expected = spelled(played.result for played in slow)
    assert spelled(played.result for played in quick) == spelled(replayed) == expected


@settings(max_examples=200)
@given(st.sampled_from(AGENTS), OPTIONS, TRIALS)
def test_every_baseline_plays_alike_under_any_options(agent, options, trials):
    assert_agree(agent, options, trials)


@pytest.mark.parametrize("maze", ["same", "new"])
@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)
def test_long_memories_agree(agent, maze):
    """Only these shut a seeker in with another maze's walls."""
    trials = [Trial("", seed, 0, game) for seed in range(10) for game in range(6)]
    assert_agree(agent, LAB.settle({"maze": maze, "memory": True}), trials)


def test_the_frozen_vectors_hold():
    cases = json.loads((ROOT / "tests/vectors/dragon.json").read_bytes())["sequences"]
    assert cases
    for case in cases:
        games = range(len(case["games"]))
        trials = [Trial("", int(case["seed"]), case["repetition"], game) for game in games]
        played = play(case["agent"].removesuffix(".v1"), case["options"], trials)
        assert [{"actions": p.actions, "outcome": p.result.outcome} for p in played] == case[
            "games"
        ]


@settings(max_examples=200)
@given(OPTIONS, TRIALS, st.data())
def test_a_replay_gives_nothing_unless_the_game_ends_cleanly(options, trials, data):
    actions = [played.actions for played in play("random", options, trials)]
    at = data.draw(st.integers(0, len(actions) - 1))
    cut, text = data.draw(st.integers(0, len(actions[at]))), actions[at]
    edits = st.text("NESWR n\0é", max_size=2).flatmap(
        lambda new: st.sampled_from([text[:cut] + new + text[cut + 1 :], text + new, text[:cut]])
    )
    actions[at] = data.draw(edits | st.sampled_from([None, 7, list(text)]))
    expected, world = [], None
    for trial, packed in zip(trials, actions, strict=True):
        clean = not trial.game or expected[-1] is not None
        world = LAB.world(options, trial, world if trial.game else None)
        try:
            replay_readably(LAB, world, packed)
        except Refusal:
            clean = False
        expected.append(world.result(failed=False) if clean and world.done else None)
    assert spelled(batch.replay(options, trials, actions)) == spelled(expected)


def report(agent="SBR.v1"):
    guest = Counter("guest.v1", 0, scripted=False)
    guest.act = lambda observation: observation["legal"][observation["actions_left"] % 3]
    options = LAB.settle({"memory": True, "budget": 30})
    study = LabStudy("main", LAB.id, (Arm("arm", agent),), (SeedRange(0, 3),), options, games=2)
    return Built([study], LAB.claims(study), using=checker(guest))


def outcome(**changes):
    return lambda built: built.edit_episode(lambda e: e["outcome"].update(changes), line=4)


def field(**changes):
    return lambda built: built.edit_episode(lambda e: e.update(changes), line=4)


def bytes_of(old, new):
    def edit(built):
        name = "episodes/0000.jsonl"
        built.files[name] = new.join(built.files[name].rsplit(old, 1))
        return built.relist()

    return edit


@pytest.mark.parametrize("agent", ["SBR.v1", "guest.v1"])
@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (lambda built: built, None),
        (lambda built: built.edit_lines(list.reverse), None),
        (lambda built: built.edit_lines(list.pop), "episode-missing"),
        (lambda built: built.edit_lines(lambda a: a.append(a[-1])), "episode-duplicate"),
        (outcome(bumps=99), "replay-mismatch"),
        (outcome(died=0, won=0), "replay-mismatch"),
        (outcome(memory={"deaths": [], "pickups": ["a1"], "walls": []}), "replay-mismatch"),
        (field(seed=2), "seed-mismatch"),
        (field(status="late"), "status-mismatch"),
        (field(actions="X"), "illegal-action"),
        (bytes_of(b'"sha256":"', b'"sha256":"0'), "hash-mismatch"),
        (bytes_of(b'"arm":', b'"arm": '), "not-canonical"),
    ],
)
def test_a_check_finds_the_same_with_and_without_it(agent, edit, code, monkeypatch):
    monkeypatch.setattr(fast, "LOADING", float("inf"))
    built = edit(report(agent))
    slow = built.check()
    monkeypatch.setattr(fast, "LOADING", 0)
    quick = built.check()
    assert (quick.findings, quick.results) == (slow.findings, slow.results)
    assert code in {finding.code for finding in quick.findings} if code else quick.verified


def test_a_right_file_is_neither_parsed_nor_replayed_step_by_step(monkeypatch):
    scripted, outside, read = report(), report("guest.v1"), []
    reader = jsonl.read_plain_line
    monkeypatch.setattr(fast, "LOADING", 0)
    monkeypatch.setattr(replay, "replay", None)
    monkeypatch.setattr(jsonl, "read_plain_line", lambda line: read.append(line) or reader(line))
    assert scripted.check().verified
    assert len(read) == 1
    assert outside.check().verified


def test_a_small_report_loads_nothing_heavy(tmp_path):
    study = LabStudy("main", LAB.id, (Arm("S", "S.v1"),), (SeedRange(0, 100),), LAB.settle({}))
    Built([study], LAB.claims(study)).write(tmp_path)
    program = (
        "import sys; from verify.cli.main import run; assert run(sys.argv[1:]) == 0; "
        "print({'numba', 'numpy', 'scipy', 'pydantic', 'verify.host.memo'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert printed.splitlines()[-1] == "set()"


def double(n):
    return 2 * n


def test_compiled_code_is_kept_in_the_cache_and_only_while_it_is_whole(tmp_path, monkeypatch):
    def loaded_from_cache():
        monkeypatch.setattr(compiling, "_ready", {})
        assert compiling.run(double, 21) == 42
        return bool(compiling._ready[double].stats.cache_hits)

    monkeypatch.setenv("VERIFY_CACHE", str(tmp_path))
    assert [loaded_from_cache(), loaded_from_cache()] == [False, True]
    (code,) = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:-9] + b"different")
    assert [loaded_from_cache(), loaded_from_cache()] == [False, True]
    monkeypatch.setenv("VERIFY_CACHE", str(code / "not a folder"))
    assert not loaded_from_cache()
    assert not [path for top in ("verify", "tests") for path in (ROOT / top).rglob("*.nb[ic]")]
