"""The search for a short law: a table of a few terms, which are joined one step at a time.

It starts from the table of all the cells. A step replaces some terms by one that is made of them.
The table shrinks, observations that were apart fall under one entry, and each that agrees with
its entry saves bits. So a part of a law is seen to be right before the rest is known.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from verify.labs.automata.inducer.space import Array, Space
from verify.labs.automata.inducer_v2 import counting
from verify.labs.automata.inducer_v2.evidence import BIT, Observations, log2
from verify.labs.automata.inducer_v2.terms import Term, forms, joint, lines_of, table_text
from verify.labs.compiling import run

BEAM = 2  # descriptions that are followed at each step
DEPTH = 9
SLACK = 12 * BIT  # how much longer than the best a description may be, and still be followed
MOST_ROWS = 64  # values that the terms of one step take together
MOST_ENTRIES = 4096  # of a table, which grows when a term stays
_LOG2 = np.array([log2(value) for value in range(MOST_ROWS**2)])


class Description(NamedTuple):
    """A table of terms, and the length of the observations under it."""

    length: int
    bits: int  # the part of that which writes the terms
    terms: tuple[Term, ...]


class _Step(NamedTuple):
    length: int
    bits: int
    rest: Sequence[Term]
    term: Callable[[], Term]  # built only for the steps that are taken


@cache
def _cells(space: Space) -> tuple[Term, ...]:
    return tuple(
        Term(f"c{cell}", (*range(space.k),), ranks) for cell, ranks in enumerate(space.cells)
    )


def whole_table(space: Space, seen: Observations) -> Description:
    return measured(Description(0, 0, _cells(space)), seen)


def measured(description: Description, seen: Observations) -> Description:
    length = run(counting.table_length, joint(description.terms)[seen.places], *seen[1:])
    return description._replace(length=description.bits + length)


def shortest(start: Description, seen: Observations) -> Description:
    """A beam search from a description that was `measured` on these observations."""
    best, beam = start, [start]
    met: set[frozenset[bytes]] = set()
    for _ in range(DEPTH):
        steps = [step for description in beam for step in _steps(description, seen)]
        beam = []
        for step in sorted(steps, key=lambda step: step.length):
            if len(beam) == BEAM or step.length > best.length + SLACK:
                break
            term = step.term()
            terms = (*step.rest, term) if len(term.values) > 1 or not step.rest else (*step.rest,)
            identity = frozenset(term.ranks.tobytes() for term in terms)
            if identity not in met and prod(len(term.values) for term in terms) <= MOST_ENTRIES:
                met.add(identity)
                beam.append(Description(step.length, step.bits, terms))
        best = min((best, *beam), key=lambda description: description.length)
    return best


class _Split(NamedTuple):
    """A table read as rows, which are the values of one or two terms, and columns."""

    chosen: tuple[int, ...]
    rows: int
    columns: int
    # A chosen term may also stay as it is, to serve again. With each choice, its rank by row.
    staying: Sequence[tuple[tuple[int, ...], Array]]


@lru_cache(maxsize=4096)
def _splits(sizes: tuple[int, ...]) -> tuple[list[_Split], Array]:
    """For terms with so many values. Also, the weights that turn ranks into a row and a column."""
    splits, weights = [], []
    every = range(len(sizes))
    for chosen in (*combinations(every, 1), *combinations(every, 2)):
        if (rows := prod(shape := [sizes[at] for at in chosen])) > MOST_ROWS:
            continue
        staying: list[tuple[tuple[int, ...], Array]] = [((), np.zeros(rows, np.int64))]
        if len(chosen) == 2:
            staying += zip([chosen[:1], chosen[1:]], np.indices(shape).reshape(2, -1), strict=True)
        splits.append(_Split(chosen, rows, prod(sizes) // rows, staying))
        for part in (chosen, [at for at in every if at not in chosen]):
            weights.append([prod(sizes[b] for b in part if b > a) * (a in part) for a in every])
    return splits, np.array(weights, np.int64).reshape(-1, 2, len(sizes))


def _steps(description: Description, seen: Observations) -> Iterator[_Step]:
    """For each split, the best lookup of its terms, and their best arithmetic."""
    terms, costs, prior = description.terms, seen.costs, seen.prior
    splits, weights = _splits(tuple(len(term.values) for term in terms))
    ranks = np.array([term.ranks[seen.places] for term in terms])
    for split, (row, column) in zip(splits, weights @ ranks, strict=True):
        operands = [terms[at] for at in split.chosen]
        rest = [term for at, term in enumerate(terms) if at not in split.chosen]
        named = description.bits + len(operands) * (log2(len(terms)) - BIT) + 2 * BIT
        merged = run(counting.merge_rows, row, column, split.rows, costs, prior, _LOG2)
        savings, classes, saved, bits = merged
        if saved:
            length = description.length - description.bits - saved + named + bits
            yield _Step(length, named + bits, rest, partial(_looked_up, operands, classes))
        if (lines := lines_of(operands)) is None:
            continue
        tried = forms(len(operands))
        for stay, apart in split.staying:
            form = run(counting.best_form, savings, apart, lines, tried.values, tried.bits)
            if form >= 0:
                values = tried.values[lines, form].astype(np.int64)
                classes = (values - values.min()) * (apart[-1] + 1) + apart
                key = classes[row] * split.columns + column
                bits = named + int(tried.bits[form]) + 2 * BIT * len(stay)
                length = bits + run(counting.table_length, key, costs, prior)
                made = partial(_computed, operands, tried.texts[form], values)
                yield _Step(length, bits, [*rest, *(terms[at] for at in stay)], made)


def _looked_up(operands: Sequence[Term], classes: Array) -> Term:
    entries, index = np.unique(classes, return_inverse=True)[1], joint(operands)
    return Term.of(table_text(entries, operands), entries, index)


def _computed(operands: Sequence[Term], text: str, values: Array) -> Term:
    spelt = text.format(*(f"({term.text})" for term in operands))
    text = spelt or table_text(values, operands)
    return Term.of(text, values, joint(operands))
