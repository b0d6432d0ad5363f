"""The compiled counts against plain sums, and each term's text against its values."""

import math
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from verify.labs.automata.inducer.space import Space
from verify.labs.automata.inducer_v2 import counting, search
from verify.labs.automata.inducer_v2.evidence import BIT, Evidence, log2
from verify.labs.automata.inducer_v2.terms import OPERANDS, forms
from verify.labs.automata.sight import Sight
from verify.labs.automata.suites import generate
from verify.labs.cellular.expressions import parse, tabulate
from verify.labs.compiling import run


def length(key, costs, prior):
    under = defaultdict(list)
    for entry, cost in zip(key, costs, strict=True):
        under[entry].append(cost)
    return sum(min(prior + sum(rows)) for rows in under.values())


def test_lengths_are_logarithms_in_eighths_of_a_bit():
    assert [log2(n) for n in range(1, 3000)] == [int(8 * math.log2(n)) for n in range(1, 3000)]
    # Right nine times in ten, against one time in thirty for each other state.
    weight = Evidence(Space(4, 5), Sight.of({"noise": "0.1"})).weight
    assert weight == pytest.approx(BIT * math.log2(27), abs=1)


@pytest.mark.parametrize("seed", range(5))
def test_merging_rows_saves_what_it_says(seed):
    draws = np.random.default_rng(seed)
    row, column = draws.integers(9, size=150), draws.integers(12, size=150)
    states = np.where(draws.random(150) < 0.1, draws.integers(4, size=150), (row % 3 + column) % 4)
    costs, prior = 38 * (states[:, None] != np.arange(4)), draws.integers(12, 20, size=4)
    apart = length(row * 12 + column, costs, prior)
    assert run(counting.table_length, row * 12 + column, costs, prior) == apart
    bits = np.array([log2(n) for n in range(81)])
    savings, classes, saved, _ = run(counting.merge_rows, row, column, 9, costs, prior, bits)
    for first in range(9):
        for second in range(first):
            merged = np.where(row == first, second, row) * 12 + column
            assert savings[first, second] == apart - length(merged, costs, prior)
    assert saved == apart - length(classes[row] * 12 + column, costs, prior) > 0
    assert (classes % 3 == np.arange(9) % 3).all()


@pytest.mark.parametrize("arity", [1, 2])
def test_each_form_computes_what_its_text_says(arity):
    operands = [f"(c{cell} - 2)" for cell in range(arity)]
    lines = [
        np.ravel_multi_index([OPERANDS.index(x) for x in values], (len(OPERANDS),) * arity)
        for values in product(range(-2, 4), repeat=arity)
    ]
    tried = forms(arity)
    for text, values in zip(tried.texts, tried.values[lines].T, strict=True):
        if text:
            assert tabulate(parse(text.format(*operands)), 6, arity - 1) == tuple(values), text


def test_what_the_search_finds_is_spelt_as_it_was_measured():
    space = Space(4, 5)
    for hidden in generate("open", 0):
        evidence = Evidence(space, Sight(0, 0, 0))
        for place in range(0, space.size, 3):
            evidence.know(place, hidden.rule.table[place])
        seen = evidence.observations()
        found = search.shortest(search.whole_table(space, seen), seen)
        assert search.measured(found, seen).length == found.length
        for term in found.terms:
            assert tabulate(parse(term.rank_text), 4, 4) == tuple(term.ranks)
