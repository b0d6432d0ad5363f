"""The generator and the board on machine words. A set of edges is two masks: east, then south."""

from typing import Any

import numpy as np

from verify.labs.compiling import jitable
from verify.labs.dragon import board
from verify.stats.generator import GAMMA

# Numba makes a float of a signed and an unsigned word, so masks meet only masks.
Mask = Any
Edges = tuple[Mask, Mask]
Record = Any  # one row of a structured array
Array = Any
word = np.uint64
NONE, ONE, ALL = word(0), word(1), word(board.EVERYWHERE)
_NOT_WEST, _NOT_EAST = word(0xFEFEFEFEFEFEFEFE), word(0x7F7F7F7F7F7F7F7F)
_GAMMA, _FIRST, _SECOND = word(GAMMA), word(0xBF58476D1CE4E5B9), word(0x94D049BB133111EB)

REST = board.ACTIONS.index(board.REST)
WITHIN_1, WITHIN_2, WITHIN_3, BANDS = (
    np.array(masks, word) for masks in (board.WITHIN_1, board.WITHIN_2, board.WITHIN_3, board.BANDS)
)
# By cell and action: the cell reached and the edge crossed, or -1 twice.
MOVES = np.array([[moves.get(a, (-1, -1)) for a in board.ACTIONS] for moves in board.MOVES])
# By cell: its legal actions, then as many rests as fill the row.
LEGAL = np.array([[*map(board.ACTIONS.index, legal), REST, REST][:5] for legal in board.LEGAL])
LEGAL_COUNT = np.array([len(legal) for legal in board.LEGAL])
FLIGHTS = np.array([[board.flight(a, b) for b in board.CELLS] for a in board.CELLS], np.int8)
LETTERS = np.array([ord(action[0].upper()) for action in board.ACTIONS], np.uint8)


@jitable
def first_draw(seed: Mask) -> Mask:
    z = seed + _GAMMA
    z = (z ^ z >> word(30)) * _FIRST
    z = (z ^ z >> word(27)) * _SECOND
    return z ^ z >> word(31)


@jitable
def draw(owner: Record) -> Mask:
    """From the generator whose state is the record's `chance`."""
    state = owner.chance
    owner.chance = state + _GAMMA
    return first_draw(state)


@jitable
def below(owner: Record, bound: int) -> Any:
    return np.int64(draw(owner) % word(bound))


@jitable
def derive(seed: Mask, parts: tuple[int, ...]) -> Mask:
    for part in parts:
        seed = first_draw(seed) ^ word(part)
    return first_draw(seed)


@jitable
def bit(cell: int) -> Mask:
    return ONE << word(cell)


@jitable
def has(cells: Mask, cell: int) -> Any:
    return cells >> word(cell) & ONE != NONE


@jitable
def size(cells: Mask) -> int:
    count = 0
    while cells:
        cells &= cells - ONE
        count += 1
    return count


@jitable
def pick(owner: Record, cells: Mask) -> int:
    """Entry `below(n)` of the n cells, in increasing order."""
    for _ in range(below(owner, size(cells))):
        cells &= cells - ONE
    return size(~cells & (cells - ONE))


@jitable
def edge_set(edge: int) -> Edges:
    mask = bit(edge & 63)
    return (mask, NONE) if edge < 64 else (NONE, mask)


@jitable
def has_edge(east: Mask, south: Mask, edge: int) -> Any:
    return has(east if edge < 64 else south, edge & 63)


@jitable
def halo(cells: Mask) -> Mask:
    cells |= (cells & _NOT_EAST) << ONE | (cells & _NOT_WEST) >> ONE
    return cells | cells << word(8) | cells >> word(8)


@jitable
def one_step_from(cells: Mask, walls: Edges) -> Mask:
    row = word(8)
    east, south = _NOT_EAST & ~walls[0], ALL >> row & ~walls[1]
    sideways = (cells & east) << ONE | cells >> ONE & east
    return sideways | (cells & south) << row | cells >> row & south


@jitable
def band_of(cell: int, other: int) -> Mask:
    """The cells that a hint about `other` allows, seen from `cell`."""
    return BANDS[cell, 2 - has(WITHIN_3[cell], other) - has(WITHIN_1[cell], other)]
