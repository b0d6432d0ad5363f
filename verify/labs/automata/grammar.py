"""Laws drawn from the whole grammar of compact laws, with no list of families."""

import operator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from verify.labs.automata.lawful import K, S, shuffled
from verify.labs.cellular import certificates as c
from verify.labs.cellular.certificates import MAX_VALUE, Expression
from verify.labs.cellular.expressions import Values, neighbourhoods
from verify.stats.generator import Generator

# The bands of size. A band's name is stored in outcomes, so it never changes.
SIZES = {
    "size_16": range(10, 17),
    "size_32": range(17, 33),
    "size_64": range(33, 65),
    "size_128": range(65, 129),
}

_FEWEST_NODES = 10  # five cells, four operators, and one node to give a state
_TRIES = 8
_MODULI = range(2, 12)
_CONSTANTS = range(1, 4)
_OPERATORS = ((c.Add, operator.add), (c.Subtract, operator.sub), (c.Multiply, operator.mul))


class _Drawn(NamedTuple):
    expression: Expression
    values: Values


class _Unfit(Exception):
    """A part of the law does nothing, or is too large."""


def draw_law(draws: Generator, sizes: range) -> Expression | None:
    """A law whose size is in the band, or None for a draw that is not one."""
    nodes = _FEWEST_NODES + draws.below(sizes[-1] - _FEWEST_NODES + 1)
    grower = _Grower(draws, sizes[-1])
    try:
        inner = grower.grow(nodes - 1)
        law = grower.lookup(inner) if draws.below(2) else _remainder(inner, K)
    except _Unfit:
        return None
    return law.expression if c.expression_size(law.expression) in sizes else None


class _Grower:
    def __init__(self, draws: Generator, most_entries: int) -> None:
        self._draws, self._most_entries = draws, most_entries
        self._deck: list[int] = []

    def grow(self, nodes: int) -> _Drawn:
        if nodes == 1:
            return self._leaf()
        # A part that does nothing is drawn again, so that large laws are not rare.
        for _ in range(_TRIES):
            with suppress(_Unfit):
                return self._branch(nodes)
        raise _Unfit

    def _leaf(self) -> _Drawn:
        """Dealt from a deck of the cells and one constant, so that small laws can read them all."""
        self._deck = self._deck or shuffled(self._draws, S + 2)
        cells = neighbourhoods(K, S)
        if (leaf := self._deck.pop()) <= S:
            return _Drawn(c.CellAt(leaf), cells[leaf])
        value = _CONSTANTS[self._draws.below(len(_CONSTANTS))]
        return _Drawn(c.Literal(value), np.full_like(cells[0], value))

    def _branch(self, nodes: int) -> _Drawn:
        """Each production that has room is as likely as another."""
        production = self._draws.below(2 + len(_OPERATORS) * (nodes > 2))
        if production == 0:
            return _remainder(self.grow(nodes - 1), _MODULI[self._draws.below(len(_MODULI))])
        if production == 1:
            return self.lookup(self.grow(nodes - 1))
        node, compute = _OPERATORS[production - 2]
        on_left = 1 + self._draws.below(nodes - 2)
        left, right = self.grow(on_left), self.grow(nodes - 1 - on_left)
        values = compute(left.values, right.values)
        return _useful(node(left.expression, right.expression), values, left, right)

    def lookup(self, of: _Drawn) -> _Drawn:
        """Its entries are states. An index that can be negative is shifted up first."""
        shift = max(-int(of.values.min()), 0)
        if (length := int(of.values.max()) + shift + 1) > self._most_entries:
            raise _Unfit
        entries = tuple(self._draws.below(K) for _ in range(length))
        index = c.Add(of.expression, c.Literal(shift)) if shift else of.expression
        return _useful(c.Lookup(index, entries), np.array(entries)[of.values + shift], of)


def _remainder(of: _Drawn, modulus: int) -> _Drawn:
    return _useful(c.Remainder(of.expression, modulus), of.values % modulus, of)


def _useful(expression: Expression, values: Values, *operands: _Drawn) -> _Drawn:
    least, most = values.min(), values.max()
    is_copy = any((values == operand.values).all() for operand in operands)
    if is_copy or least == most or max(-least, most) > MAX_VALUE:
        raise _Unfit
    return _Drawn(expression, values)
