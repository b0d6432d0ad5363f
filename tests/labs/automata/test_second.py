"""automata.v2: its suites, and what noise and partial sight let a player read."""

import copy
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest
from scipy.stats import binomtest, chisquare

from tests.builders import Built, assert_finding, checker, over
from tests.commands import verify
from tests.labs.automata.test_reports import CALLS, Guest
from tests.labs.automata.test_session import CAR, CARS, LAW, TABLE, WORLDS, ask, claim
from verify.checker.registry import REGISTRY
from verify.core.claims import operators
from verify.core.episodes.play import chance, play
from verify.core.findings import Refusal
from verify.core.format.plan import Arm, LabStudy, SeedRange
from verify.core.ports import Trial
from verify.labs import automata
from verify.labs.automata import unseen
from verify.labs.automata.grammar import SIZES
from verify.labs.automata.second import LAB
from verify.labs.automata.suites import generate
from verify.labs.cellular.certificates import CompactLaw, defect, expression_size
from verify.labs.cellular.expressions import tabulate
from verify.labs.cellular.symmetry import canonical_form, cells_read

RING = "0123301" * 500
OBSCURED = [{"noise": "0.1"}, {"blank_cells": "0.1"}, {"masked_states": 2}]


def fresh(trial=None, **options):
    return LAB.world(LAB.settle({"worlds": WORLDS, **options}), trial or Trial("", 0), None)


def read(lab, steps=1):
    return ask(lab, "experiment", "w2", cells=RING, steps=steps)["rows"][-1]


@pytest.mark.parametrize(
    ("suite", "each", "cells", "fingerprint"),
    [("unseen", 2, 4, "f23cad37112d"), ("open", 5, 5, "a8d35361547a")],
)
def test_a_suites_laws_are_rich_and_distinct_and_never_change(suite, each, cells, fingerprint):
    worlds = generate(suite, 0)
    assert set(Counter(world.family for world in worlds).values()) == {each}
    assert len({canonical_form(world.rule) for world in worlds}) == len(worlds)
    for family, rule, law in worlds:
        assert (defect(CompactLaw(rule, law)), tabulate(law, 4, 4)) == (None, rule.table)
        assert expression_size(law) in SIZES.get(family, range(257))
        assert len(cells_read(rule)) >= cells
        assert max(Counter(rule.table).values()) <= 768
    tables = b"".join(bytes(world.rule.table) for world in worlds)
    assert sha256(tables).hexdigest()[:12] == fingerprint


def test_the_unseen_families_are_as_they_were_sealed():
    sealed = sha256(Path(unseen.__file__).read_bytes().replace(b"\r", b"")).hexdigest()
    assert sealed == "66abf3a8fd7258b5ae382a7300d01a9e6e48b7d07107016a80252b56c2aecd52"


def test_a_law_may_stand_for_a_worlds_table():
    alone = {name: value for name, value in WORLDS[1].items() if name != "table"}
    assert LAB.settle({"worlds": [alone]}) == LAB.settle({"worlds": WORLDS[1:]})


def test_with_the_first_versions_options_it_is_the_first_version():
    trial, plays = Trial("", 3), []
    for lab in (automata.LAB, LAB):
        world = lab.world(lab.settle({"suite": "compressible"}), trial, None)
        task = world.observe()
        agent = REGISTRY.agent(lab.id, "textbook.v1")
        plays.append((task, play(lab, world, agent.player({}, chance(trial)))))
    assert plays[0] == plays[1]
    assert plays[0][1].result.outcome["laws_found"] > 0


def test_readings_are_wrong_at_the_stated_rate_and_errors_do_not_enter_the_world():
    true, noisy = read(fresh(), steps=3), read(fresh(noise="0.1"), steps=3)
    errors = Counter((int(a) - int(b)) % 4 for a, b in zip(noisy, true, strict=True) if a != b)
    assert binomtest(errors.total(), len(RING), 0.1).pvalue > 0.01
    assert chisquare([errors[1], errors[2], errors[3]]).pvalue > 0.01


def test_a_repeated_reading_is_drawn_anew_and_paid_for():
    lab = fresh(noise="0.1", cell_updates=2 * len(RING))
    assert read(lab) != read(lab)
    assert "Over budget" in ask(lab, "experiment", "w2", cells="0")["message"]


def test_noise_follows_the_trial_and_the_world_alone():
    busy = fresh(noise="0.1")
    ask(busy, "experiment", "w1", cells="0101")
    first = read(fresh(noise="0.1"))
    assert read(busy) == first
    assert first not in [read(fresh(t, noise="0.1")) for t in (Trial("", 1), Trial("", 0, 1))]


def test_blank_cells_and_masked_states():
    true, blank = read(fresh()), read(fresh(blank_cells="0.3"))
    assert all(symbol in (state, ".") for symbol, state in zip(blank, true, strict=True))
    assert binomtest(blank.count("."), len(RING), 0.3).pvalue > 0.01
    assert {"2", "3"} <= set(true)
    assert read(fresh(masked_states=2)) == true.replace("2", "?").replace("3", "?")


@pytest.mark.parametrize("options", OBSCURED)
def test_nothing_but_an_experiment_reads_the_rule(options):
    lab = fresh(**options)
    assert "check" not in lab.observe()["legal"]
    assert "no `check`" in ask(lab, "check", "w1", background=0, block="1")["message"]
    false = [
        claim("conservation", "w2", w=1, f=[0, 1, 2, 3]),
        claim("structure", background=0, block="1", t=1, d=1),
        claim("mechanism", table="00000000"),
        claim("law", "w2", law="c0"),
    ]
    assert [ask(lab, **one) for one in false] == [{"status": "refuted"}] * 4
    assert [ask(lab, **one) for one in (CARS, CAR, TABLE, LAW)] == [{"status": "certified"}] * 4
    result = lab.result(failed=False)
    assert (result.outcome["proposals"], result.outcome["cell_updates"]) == (8, 0)
    assert tabulate(result.obligations[-1].certificate.expression, 4, 4)[1] == 1


def test_the_player_is_told_what_is_obscured():
    lab = fresh(noise="0.050", masked_states=2)
    task = lab.observe()["task"]
    assert "With probability 0.05, a cell is read as another" in task
    assert "The 2 highest states all show as `?`" in task
    assert "is not seen" not in task
    assert '"check"' not in task
    assert "with a\ncounterexample" not in task
    listed = {"world": "w1", "k": 2, "s": 2, "noise": "0.05", "masked_states": 2}
    assert ask(lab, "worlds")["worlds"][0] == listed


def test_rows_that_differ_in_sight_are_different_experiments():
    names = {LAB.experiment(LAB.settle(options)) for options in ({}, *OBSCURED)}
    assert len(names) == 4


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"worlds": [{"k": 4, "s": 4, "law": "c0 - c1"}]}, "gives -3, no state. End it with % 4"),
        ({"worlds": [{"k": 4, "s": 4, "law": "c0 +"}]}, "World 1: .* at character 5"),
        ({"worlds": [{"k": 4, "s": 4, "law": ""}]}, "needs k, s and table"),
        ({"noise": "5%"}, "a number from 0 to 0.5"),
        ({"noise": "0.6"}, "a number from 0 to 0.5"),
        ({"blank_cells": "1"}, "a number from 0 to 0.9"),
        ({"masked_states": "4"}, "masks all 4 states"),
        ({"masked_states": "1"}, "known by its mask"),
        ({"noise": "0.1", "rules": "given"}, "nothing to read. Remove noise"),
    ],
)
def test_bad_options_are_refused(options, reason):
    with pytest.raises(Refusal, match=reason):
        LAB.settle(options)


@pytest.mark.parametrize(
    ("agent", "option"), [("exact-fit", "noise=0.1"), ("inducer.v1", "masked_states=2")]
)
def test_a_scientist_that_needs_exact_replies_is_refused(agent, option, tmp_path):
    out = tmp_path / "report"
    ran = verify(
        "run", "automata", "--agent", agent, "--lab-option", option, "--episodes", 1, "--out", out
    )
    assert ran.status != 0
    assert f"cannot work with the option {option.partition('=')[0]}" in ran.text


@pytest.mark.parametrize(
    "agent", sorted(LAB.reserved - {"exact-fit.v1", "library.v1", "experimenter.v1", "oracle.v1"})
)
def test_the_other_scientists_end_cleanly_under_noise(agent):
    scientist = REGISTRY.agent(LAB.id, agent)
    lab = fresh(noise="0.01", cell_updates=1100, proposals=9)
    played = play(LAB, lab, scientist.player(scientist.settle({}), 0))
    assert (played.status, played.result.outcome["refused"]) == ("ok", 0)


def guest_report(**options):
    worlds = [WORLDS[0], {"k": 3, "s": 2, "table": "012012012120120120201201201"}]
    settled = LAB.settle({"worlds": worlds, **options})
    study = LabStudy("main", LAB.id, (Arm("guest", "guest.v1"),), (SeedRange(10, 1),), settled)
    claims = [over(operators.Sum, "score_v2", "score_v2")]
    return Built([study], claims, using=checker(Guest()), stated=False)


def test_a_forged_noisy_reading_is_refuted():
    """The forger keeps the noisy plan, and logs the reading that the true rule gives."""
    honest = guest_report(noise="0.3")
    assert honest.check().verdict == "verified"
    exact = fresh()
    exact.step(CALLS[0])
    (clean,) = exact.result(failed=False).outcome["log"]
    forged = copy.copy(honest)
    forged.files = dict(honest.files)
    checked = forged.edit_episode(
        lambda episode: episode["outcome"]["log"][0].update(clean)
    ).check()
    assert_finding(checked, "refuted", "replay-mismatch", "0000.jsonl:1", "For entry 1 of 'log'")
