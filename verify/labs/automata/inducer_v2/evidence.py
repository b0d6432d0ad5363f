"""What was read of one world, as the bits that each state would cost on each neighbourhood."""

from typing import NamedTuple

import numpy as np

from verify.labs.automata.inducer.space import Array, Space
from verify.labs.automata.sight import BLANK, CERTAIN, Sight

BIT = 8  # lengths are counted in eighths of a bit
NEVER = 1 << 16  # the cost of contradicting an exact reading


def log2(value: int) -> int:
    """In eighths, rounded down, and with no float."""
    return max((value**BIT).bit_length() - 1, 0)


class Observations(NamedTuple):
    places: Array  # the neighbourhoods that were read
    costs: Array  # for each of them and each state
    prior: Array  # the cost of each state in a table's entry


class Evidence:
    def __init__(self, space: Space, sight: Sight) -> None:
        self._k = space.k
        self.costs = np.zeros((space.size, space.k), np.int64)
        self.is_read = np.zeros(space.size, bool)
        self.readings = 0
        # What a reading is worth: the odds that it is right, against one wrong state.
        right = (CERTAIN - sight.noise) * (space.k - 1)
        self.weight = log2(right) - log2(sight.noise) if sight.noise else NEVER
        # For each symbol, the states that it may stand for.
        symbols = np.array([sight.symbol(state, space.k) for state in range(space.k)])
        self.shown_as = {symbol: symbols == symbol for symbol in symbols.tolist()}
        self.shown_as[BLANK] = np.ones(space.k, bool)

    def note(self, place: int, states: Array, weight: int) -> None:
        """A reading says that the neighbourhood gives one of these states."""
        self.costs[place] += weight * ~states
        self.is_read[place] = True
        self.readings += 1

    def know(self, place: int, state: int) -> None:
        self.note(place, np.arange(self._k) == state, NEVER)

    def observations(self) -> Observations:
        """Only the differences between states matter, so the likeliest costs nothing."""
        places = np.flatnonzero(self.is_read)
        costs = self.costs[places]
        costs = np.minimum(costs - costs.min(axis=1, keepdims=True), NEVER)
        counts = (costs == 0).sum(axis=0).tolist()
        prior = [log2(2 * len(places) + self._k) - log2(2 * count + 1) for count in counts]
        # Were an entry free, a constant law would save nothing on a world that is constant.
        return Observations(places, costs, np.maximum(prior, BIT // 2))
