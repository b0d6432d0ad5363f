"""A maze from a seed."""

from typing import NamedTuple

from verify.labs.dragon.board import BANDS, CELLS, EDGES, members
from verify.stats.generator import Generator, derive

WALLS = 20
STREAM = 2  # players draw from stream 1


class Maze(NamedTuple):
    walls: int
    home: int
    treasure: int


def generate(seed: int, number: int = 0) -> Maze:
    """`number` tells apart the mazes of one sequence."""
    draws = Generator(derive(seed, STREAM, number))
    home = draws.below(64)
    far = list(members(BANDS[home][2]))
    treasure = far[draws.below(len(far))]
    edges = sorted(EDGES)
    draws.shuffle(edges)
    return Maze(sum(1 << edge for edge in _spare(edges)[:WALLS]), home, treasure)


def _spare(edges: list[int]) -> list[int]:
    """The edges left out of Kruskal's spanning tree. Closing them cuts off no cell."""
    parents = list(CELLS)

    def root(cell: int) -> int:
        while parents[cell] != cell:
            cell = parents[cell]
        return cell

    spare = []
    for edge in edges:
        a, b = map(root, EDGES[edge])
        if a == b:
            spare.append(edge)
        parents[a] = b
    return spare
