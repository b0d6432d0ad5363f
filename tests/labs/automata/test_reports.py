"""Plans that must be refused, and logs that were edited and resealed. The kernel is real."""

import copy
import json

import pytest

from tests.builders import Built, assert_finding, checker, over
from tests.commands import verify
from verify.core.claims import operators
from verify.core.episodes import shards
from verify.core.findings import Refusal
from verify.core.format.plan import Arm, LabStudy, SeedRange
from verify.core.ports import Agent, Player
from verify.labs.automata import LAB
from verify.labs.cellular.expressions import parse, tabulate
from verify.labs.cellular.stepping import digits

SUM = "(c0 + c2) % 3"
TABLE = digits(tabulate(parse(SUM), 3, 2))
TRAFFIC = {"k": 2, "s": 2, "table": "00011101"}
CALLS = [
    {"do": "experiment", "world": "w1", "cells": "01101", "steps": 2},
    {"do": "experimnet"},
    {"do": "propose", "world": "w1", "kind": "conservation", "w": 1, "f": [0, 1]},
    {"do": "propose", "world": "w1", "kind": "mechanism", "table": TRAFFIC["table"]},
    {"do": "propose", "world": "w1", "kind": "structure", "background": 0, "block": "1"}
    | {"t": 1, "d": 0},
    {"do": "propose", "world": "w2", "kind": "law", "law": SUM},
    {"do": "finish"},
]


class Guest(Agent, Player):
    """An outside agent: it is replayed and never run again, so only the log can convict it."""

    id, scripted = "guest.v1", False

    def settle(self, options):
        return options

    def player(self, options, chance):
        self.calls = iter(CALLS)
        return self

    def act(self, observation):
        return next(self.calls)


def study(*arms, seeds=(10, 1), games=1, **options):
    arms = arms or (Arm("guest", "guest.v1"),)
    return LabStudy("main", LAB.id, arms, (SeedRange(*seeds),), LAB.settle(options), games=games)


@pytest.fixture(scope="module")
def honest():
    worlds = [TRAFFIC, {"k": 3, "s": 2, "table": TABLE, "law": SUM}]
    claims = [over(operators.Sum, name, name) for name in ("score_v2", "cell_updates")]
    return Built(
        [study(worlds=worlds, cell_updates=15)], claims, using=checker(Guest()), stated=False
    )


def forged(honest, change):
    report = copy.copy(honest)
    report.files = dict(honest.files)
    return report.edit_episode(change).check()


def test_all_four_kinds_are_proved_and_costs_are_replayed(honest):
    checked = honest.check()
    assert checked.verdict == "verified", checked.findings
    numbers = [number for record in checked.results for number in record.numbers.values()]
    assert [(n.value, n.level) for n in numbers] == [(5, "proved"), (10, "replayed")]


def test_an_unpaid_experiment_is_refuted(honest):
    def unpaid(episode):
        del episode["outcome"]["log"][0]["cell_updates"]
        episode["outcome"]["cell_updates"] = 0

    reason = "'cell_updates' the episode records 0; its replay gives 10"
    assert_finding(forged(honest, unpaid), "refuted", "replay-mismatch", "0000.jsonl:1", reason)


def test_an_experiment_answered_beyond_the_budget_is_refuted(honest):
    def twice(episode):
        outcome = episode["outcome"]
        episode["actions"].insert(0, CALLS[0])
        outcome["log"].insert(0, outcome["log"][0])
        outcome.update(calls=outcome["calls"] + 1, cell_updates=20)

    reason = "records 20; its replay gives 10"
    assert_finding(forged(honest, twice), "refuted", "replay-mismatch", "0000.jsonl:1", reason)


def test_an_experiment_other_than_the_one_answered_is_refuted(honest):
    checked = forged(honest, lambda episode: episode["actions"][0].update(cells="00001"))
    assert_finding(checked, "refuted", "replay-mismatch", reason="For entry 1 of 'log'")


def test_a_table_passed_off_as_a_law_is_refuted(honest):
    table = f"[{','.join(TABLE)}][9*c0 + 3*c1 + c2]"
    assert tabulate(parse(table), 3, 2) == tabulate(parse(SUM), 3, 2)
    checked = forged(honest, lambda episode: episode["actions"][5].update(law=table))
    reason = "'laws_found' the episode records 1; its replay gives 0"
    assert_finding(checked, "refuted", "replay-mismatch", "0000.jsonl:1", reason)


def test_an_inflated_score_is_refuted(honest):
    checked = forged(honest, lambda episode: episode["outcome"].update(score_v2=6))
    reason = "'score_v2' the episode records 6; its replay gives 5"
    assert_finding(checked, "refuted", "replay-mismatch", "0000.jsonl:1", reason)


def flaws(study):
    return [(f.code, f.message) for f in shards.review_study(study, checker(Guest()).registry)]


def taught(**lessons):
    return Arm("guest", "guest.v1", {"lessons": lessons})


@pytest.mark.parametrize(
    ("flawed", "code", "reason"),
    [
        (study(answers="shown"), "answers-shown", "played by guest.v1"),
        (study(Arm("a", "de-bruijn.v1", {}, {"answers": "shown"})), "answers-shown", "Only oracle"),
        (study(Arm("oracle", "oracle.v1")), "invalid-plan", "needs the lab's option"),
        (study(Arm("inducer", "guest.v1")), "reserved-name", "inducer.v1"),
        (study(games=2), "invalid-plan", "`games: 1` otherwise"),
        (study(half="in-turn"), "invalid-plan", "`games: 2`"),
        (study(taught(seeds=[3, 14]), seeds=(10, 5)), "lessons-from-evaluated-seed", "seed 14"),
        (study(taught(seeds="10")), "lessons-from-evaluated-seed", "seed 10"),
        (
            study(taught(seeds={"from": 0, "count": 2**60})),
            "lessons-from-evaluated-seed",
            "seed 10",
        ),
        (study(taught(seeds=[1]), worlds=[TRAFFIC]), "lessons-from-evaluated-seed", "own worlds"),
        (study(taught(text="Try sums.")), "invalid-plan", "name their training labs"),
        (study(taught(seeds=["1e1"])), "invalid-plan", "A training seed cannot be '1e1'"),
    ],
)
def test_an_unfair_plan_is_refused(flawed, code, reason):
    ((found, message),) = flaws(flawed)
    assert found == code
    assert reason in message


def test_lessons_from_other_seeds_are_fair():
    assert not flaws(study(taught(seeds=[{"from": 0, "count": 10}, 15]), seeds=(10, 5)))
    assert not flaws(study(taught(seeds=[10], suite="novel"), worlds=[TRAFFIC]))


def test_budgets_and_experiments_are_named():
    usual = LAB.settle({})
    for change in ({"proposals": 1}, {"cell_updates": 1}):
        assert LAB.budget(LAB.settle(change)) != LAB.budget(usual)
    changes = [{}, {"rules": "given"}, {"answers": "shown"}, {"half": "seen"}, {"suite": "novel"}]
    changes += [{"worlds": [TRAFFIC | {"table": table}]} for table in ("00011101", "01101110")]
    assert len({LAB.experiment(LAB.settle(change)) for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"suit": "novel"}, "Did you mean 'suite'"),
        ({"suite": ["novel"]}, "suite cannot be"),
        ({"suite": "novel", "half": "seen"}, "half cannot be"),
        ({"proposals": True}, "whole number from 0 to 2000"),
        ({"cell_updates": "4,000"}, "whole number"),
        ({"suite": "own"}, "Give both"),
        ({"suite": "novel", "worlds": [TRAFFIC]}, "Give both"),
        ({"worlds": "worlds.json"}, "A plan holds no path"),
        ({"worlds": "[{"}, "not JSON"),
        ({"worlds": "// mine\n[{}]"}, "not JSON"),
        ({"worlds": [TRAFFIC | {"k": 2.5}]}, "World 1's k cannot be 2.5"),
        ({"worlds": [{"k": 2}]}, "World 1 needs k, s and table"),
        ({"worlds": [TRAFFIC | {"k": 6, "s": 4}]}, "7776 neighbourhoods"),
        ({"worlds": [TRAFFIC | {"table": "0001"}]}, "World 1: `table` has 4 states"),
        ({"worlds": [TRAFFIC | {"table": [None] * 8}]}, "An entry of world 1's table"),
        ({"worlds": [TRAFFIC | {"law": "c1"}]}, "does not give its table"),
        ({"worlds": [TRAFFIC, TRAFFIC | {"table": "01000111"}]}, "Worlds 1 and 2 are one rule"),
    ],
)
def test_a_bad_option_is_refused(options, reason):
    with pytest.raises(Refusal, match=reason):
        LAB.settle(options)


def test_worlds_from_a_file_become_data_in_the_plan(tmp_path):
    text = json.dumps([{"alias": "w0", "k": 2, "s": 2, "table": [0, 0, 0, 1, 1, 1, 0, 1]}])
    ran = verify(
        *("run", "automata", "--agent", "de-bruijn", "--episodes", 1, "--out", tmp_path / "r"),
        *("--lab-option", f"worlds=\ufeff{text}", "--json"),
    )
    assert ran.status == 0, ran.text
    assert ran.report["numbers"]['score_v1["de-bruijn"]']["value"] == 4
    (planned,) = json.loads((tmp_path / "r/report.json").read_text())["plan"]["studies"]
    assert planned["options"]["worlds"] == [TRAFFIC | {"law": ""}]


def test_the_twin_worlds_of_a_real_lab_are_noticed(real):
    text = (real / "slean/lab-bb2-agent-11/hidden-worlds.json").read_text()
    with pytest.raises(Refusal, match="are one rule"):
        LAB.settle({"worlds": text})
