"""Terms, which are parts of a law, and the productions of the grammar that join them."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, product
from math import gcd
from typing import NamedTuple

import numpy as np

from verify.labs.automata.inducer.space import Array
from verify.labs.automata.inducer_v2.evidence import BIT, log2
from verify.labs.cellular.expressions import lookup

OPERANDS = range(-8, 24)  # a term with other values is joined only by a lookup
_MODULI = range(2, 14)
_SMALL = range(-3, 4)


class Term(NamedTuple):
    text: str
    values: tuple[int, ...]  # that it takes, in order
    ranks: Array  # on each neighbourhood, the place of its value among those

    @classmethod
    def of(cls, text: str, entries: Array, index: Array) -> "Term":
        """The term whose value on each neighbourhood is the entry at its index."""
        values = sorted(set(entries[np.bincount(index, minlength=len(entries)) > 0].tolist()))
        return cls(text, tuple(values), np.searchsorted(values, entries)[index])

    @property
    def rank_text(self) -> str:
        least, span = self.values[0], self.values[-1] - self.values[0] + 1
        shifted = _plus(self.text, -least)
        if span == len(self.values):
            return shifted
        return lookup(np.searchsorted(self.values, least + np.arange(span)), shifted)


def joint(terms: Sequence[Term]) -> Array:
    """On each neighbourhood, the terms' ranks as the digits of one number."""
    key = terms[0].ranks
    for term in terms[1:]:
        key = key * len(term.values) + term.ranks
    return key


def table_text(entries: Array, terms: Sequence[Term]) -> str:
    """A lookup by `joint`."""
    index = terms[0].rank_text
    for term in terms[1:]:
        index = f"({index})*{len(term.values)} + {term.rank_text}"
    return lookup(entries, index)


def _plus(text: str, constant: int) -> str:
    return f"{text} {'+' if constant > 0 else '-'} {abs(constant)}" if constant else text


def _times(factor: int, text: str) -> str:
    return text if factor == 1 else f"{factor}*{text}"


class Forms(NamedTuple):
    """The arithmetic on one operand, or on two, that the search tries. The shortest come first."""

    texts: Sequence[str]  # with {0} and {1} for the operands
    bits: Array
    values: Array  # a line for each choice of operands among `OPERANDS`, and a column for each form


def lines_of(operands: Sequence[Term]) -> Array | None:
    """For each value of their `joint`, its line in `Forms.values`, if all of them have one."""
    return _lines(*(term.values for term in operands))


@lru_cache(maxsize=4096)
def _lines(*values: tuple[int, ...]) -> Array | None:
    if not all(value in OPERANDS for value in chain(*values)):
        return None
    chosen = np.array(list(product(*values))).T - OPERANDS[0]
    return np.asarray(np.ravel_multi_index(tuple(chosen), (len(OPERANDS),) * len(values)))


def _binary(a: Array, b: Array) -> Iterator[tuple[str, int, Array]]:
    """Each production, with what its constants cost. One with no text is spelt as a lookup."""
    for compared in (a == b, a > b, a < b, np.maximum(a, b), np.minimum(a, b), abs(a - b)):
        yield "", 3 * BIT, compared
    for m in _MODULI[1:3]:
        for shift in range(1, m):
            yield "", 5 * BIT, (a - b) % m == shift
    for m in (0, *_MODULI):
        wrap, bits = (f"({{}}) % {m}", BIT + log2(m) - (m == 4) * BIT) if m else ("{}", 0)
        weights = product(range(1, m), repeat=2) if m else product(range(1, 5), range(-4, 5))
        for x, y in weights:
            # One of the weightings that tell the same operands apart is enough.
            if gcd(x, y) == 1 and y and (not m or x == 1 or (y == 1 and gcd(x, m) > 1)):
                text = f"{_times(x, '{0}')} {'+-'[y < 0]} {_times(abs(y), '{1}')}"
                least = min(abs(y), m - y) if m else abs(y)
                yield wrap.format(text), bits + 2 * log2(x * least), _mod(x * a + y * b, m)
        for x, y in product(_SMALL, repeat=2):
            text = f"({_plus('{0}', x)})*({_plus('{1}', y)})"
            shifts = sum(2 * BIT + log2(abs(shift)) for shift in (x, y) if shift)
            yield wrap.format(text), bits + shifts, _mod((a + x) * (b + y), m)


def _mod(values: Array, modulus: int) -> Array:
    return values % modulus if modulus else values


@cache
def forms(arity: int) -> Forms:
    grid = np.indices((len(OPERANDS),) * arity).reshape(arity, -1) + OPERANDS[0]
    if arity == 1:
        found = [(f"{{0}} % {m}", log2(m), grid[0] % m) for m in (1, *_MODULI)]
    else:
        found = [(text, bits + 2 * BIT, values) for text, bits, values in _binary(*grid)]
    texts, bits, values = zip(*sorted(found, key=lambda form: form[1]), strict=True)
    return Forms(texts, np.array(bits), np.ascontiguousarray(np.array(values, np.int16).T))
