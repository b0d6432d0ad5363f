"""Telling masked states apart. They look alike, but what they lead to one step later differs."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from verify.labs.automata.inducer.space import Array, Space
from verify.labs.cellular.stepping import unrolled, windows

MOST_DOUBTFUL = 3  # cells of one neighbourhood


def unmasked(
    space: Space, possible: Array, places: Sequence[int], later: Sequence[Array]
) -> Iterator[tuple[int, Array]]:
    """Neighbourhoods of a ring, with the states that its second step leaves them.

    `possible` holds the states that a law allows for each neighbourhood, `places` are those of the
    ring, and `later` holds the states that each cell may have had after two steps.
    """
    k, width = space
    around = unrolled(places, width - 1)
    for cell, reading in enumerate(later):
        window = around[cell : cell + width]
        choices = [np.flatnonzero(possible[place]).tolist() for place in window]
        doubtful = [at for at, states in enumerate(choices) if len(states) > 1]
        if not 0 < len(doubtful) <= MOST_DOUBTFUL:
            continue
        fitting = [
            cells
            for cells in product(*choices)
            if (possible[windows(cells, k, width)[0]] & reading).any()
        ]
        for at in doubtful:
            if len(states := {cells[at] for cells in fitting}) == 1:
                yield window[at], np.arange(k) == states.pop()
