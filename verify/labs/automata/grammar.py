"""Laws drawn from the whole grammar of compact laws, with no list of families."""

import operator
from typing import NamedTuple

import numpy as np

from verify.labs.automata.lawful import K, S
from verify.labs.cellular import certificates as c
from verify.labs.cellular.certificates import MAX_VALUE, Expression
from verify.labs.cellular.expressions import Values, neighbourhoods
from verify.stats.generator import Generator

# The bands of size. A band's name is stored in outcomes, so it never changes.
SIZES = {
    "size_12": range(8, 13),
    "size_20": range(13, 21),
    "size_32": range(21, 33),
    "size_48": range(33, 49),
}

_FEWEST_NODES = 8  # four cells, three operators, and one node to give a state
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
    try:
        inner = _grow(draws, nodes - 1, sizes)
        law = _lookup(draws, inner, sizes) if draws.below(2) else _remainder(inner, K)
    except _Unfit:
        return None
    return law.expression if c.expression_size(law.expression) in sizes else None


def _grow(draws: Generator, nodes: int, sizes: range) -> _Drawn:
    """Each production that has room is as likely as another."""
    if nodes == 1:
        cells = neighbourhoods(K, S)
        if (leaf := draws.below(S + 2)) <= S:
            return _Drawn(c.CellAt(leaf), cells[leaf])
        value = _CONSTANTS[draws.below(len(_CONSTANTS))]
        return _Drawn(c.Literal(value), np.full_like(cells[0], value))
    # A part that does nothing is drawn again, a few times, so that large laws are not rare.
    for _ in range(8):
        try:
            return _branch(draws, nodes, sizes)
        except _Unfit:
            continue
    raise _Unfit


def _branch(draws: Generator, nodes: int, sizes: range) -> _Drawn:
    production = draws.below(2 + len(_OPERATORS) * (nodes > 2))
    if production < 2:
        inner = _grow(draws, nodes - 1, sizes)
        if production:
            return _lookup(draws, inner, sizes)
        return _remainder(inner, _MODULI[draws.below(len(_MODULI))])
    node, compute = _OPERATORS[production - 2]
    on_left = 1 + draws.below(nodes - 2)
    left, right = _grow(draws, on_left, sizes), _grow(draws, nodes - 1 - on_left, sizes)
    values = compute(left.values, right.values)
    return _useful(node(left.expression, right.expression), values, left, right)


def _remainder(of: _Drawn, modulus: int) -> _Drawn:
    return _useful(c.Remainder(of.expression, modulus), of.values % modulus, of)


def _lookup(draws: Generator, of: _Drawn, sizes: range) -> _Drawn:
    """Its entries are states. An index that can be negative is shifted up first."""
    shift = max(-int(of.values.min()), 0)
    if (length := int(of.values.max()) + shift + 1) >= sizes[-1]:
        raise _Unfit
    entries = tuple(draws.below(K) for _ in range(length))
    index = c.Add(of.expression, c.Literal(shift)) if shift else of.expression
    return _useful(c.Lookup(index, entries), np.array(entries)[of.values + shift], of)


def _useful(expression: Expression, values: Values, *operands: _Drawn) -> _Drawn:
    least, most = values.min(), values.max()
    is_copy = any((values == operand.values).all() for operand in operands)
    if is_copy or least == most or max(-least, most) > MAX_VALUE:
        raise _Unfit
    return _Drawn(expression, values)
