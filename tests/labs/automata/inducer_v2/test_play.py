from hashlib import sha256

import pytest

from tests.labs.automata.inducer.test_inducer import world
from verify.core.episodes.play import chance, play
from verify.core.format.strictjson import canonical
from verify.core.ports import Trial
from verify.labs.automata.inducer_v2 import AGENTS
from verify.labs.automata.second import LAB

(INDUCER,) = AGENTS
ENTRIES = (0, 3, 1, 2, 2, 0, 1, 3, 0, 2, 1, 1, 3, 0, 2, 2, 0, 1, 3)
TABLES = ((0, 2, 1, 1), (3, 0, 0, 1), (1, 3, 0, 2), (2, 2, 0, 3), (0, 1, 3, 1))
REMAINDERS = world(lambda a, b, c, d, e: ((a + 2 * b) % 3 + (c + d * e) % 5) % 4)


def played(**options):
    trial = Trial("", 0)
    lab = play(LAB, LAB.world(LAB.settle(options), trial, None), INDUCER.player({}, chance(trial)))
    assert (lab.status, lab.result.outcome["refused"]) == ("ok", 0)
    return lab


def laws(**options):
    outcome = played(**options).result.outcome
    return outcome["laws_found"] + outcome["laws_beyond_bounds"]


@pytest.mark.parametrize(
    ("options", "found", "fingerprint"),
    [
        ({"suite": "open", "cell_updates": 2000}, 9, "d911cf256adc"),
        (
            {"suite": "open", "noise": "0.02", "blank_cells": "0.1", "masked_states": 2},
            4,
            "eac2de4a2a6a",
        ),
        ({"suite": "frontier"}, 20, "c7a564212985"),
    ],
)
def test_its_play_never_changes(options, found, fingerprint):
    """Published reports play it again, so a new fingerprint needs a new version."""
    lab = played(**options)
    digest = sha256(canonical(lab.actions)).hexdigest()[:12]
    assert (lab.result.outcome["laws_found"], digest) == (found, fingerprint)


@pytest.mark.parametrize("suite", ["compressible", "novel"])
def test_it_keeps_the_first_inducers_results(suite):
    assert laws(suite=suite) == 12


def test_it_composes_laws_that_no_form_covers():
    worlds = [
        REMAINDERS,
        world(lambda a, b, c, d, e: ENTRIES[(a + 3 * b + 4 * c + 9 * d + 5 * e) % 11]),
        world(lambda *cells: ENTRIES[sum(t[x] for t, x in zip(TABLES, cells, strict=True))]),
        world(lambda a, b, c, d, e: ENTRIES[a * b + d * e]),
        world(lambda a, b, c, d, e: ((a < b) + (b < c) + (c < d) + (d < e)) % 4),
        world(lambda a, b, c, d: (a * b + c) % 7 % 5 * (d > 1), k=5, s=3),
    ]
    assert laws(worlds=worlds, cell_updates=1500) == len(worlds)


@pytest.mark.parametrize("sight", [{"noise": "0.15"}, {"blank_cells": "0.6"}, {"masked_states": 2}])
def test_it_sees_through_noise_blanks_and_masks(sight):
    assert laws(worlds=[REMAINDERS], cell_updates=600, **sight) == 1


@pytest.mark.parametrize("law", ["(c0 + c2 + c4) % 4", "(c0 + c1 + c2 + c3 + c4) % 4"])
def test_it_unmasks_a_sum_whose_shortest_rings_show_only_masks(law):
    assert laws(worlds=[{"k": 4, "s": 4, "law": law}], masked_states=2, cell_updates=800) == 1


def test_a_given_table_costs_no_experiment_and_no_refutation():
    outcome = played(worlds=[REMAINDERS], rules="given").result.outcome
    assert (outcome["score_v2"], outcome["cell_updates"], outcome["proposals"]) == (1, 0, 1)


def test_a_table_with_no_short_law_is_proposed_as_a_mechanism():
    outcome = played(worlds=[{"k": 2, "s": 2, "table": "00011101"}]).result.outcome
    assert (outcome["mechanisms_found"], outcome["score_v2"]) == (1, 1)


def test_a_constant_world_is_not_read_whole():
    outcome = played(worlds=[world(lambda *cells: 2)]).result.outcome
    assert outcome["laws_beyond_bounds"] == 1
    assert outcome["cell_updates"] < 100


@pytest.mark.parametrize(
    "options",
    [
        {"cell_updates": 0},
        {"cell_updates": 4},
        {"proposals": 0},
        {"cell_updates": 300, "masked_states": 3, "noise": "0.5"},
        {"cell_updates": 7, "blank_cells": "0.9"},
    ],
)
def test_it_ends_cleanly_when_it_can_do_little(options):
    assert laws(worlds=[REMAINDERS], **options) == 0
