"""A scientist written as a generator: it yields a call, and is sent the lab's reply."""

from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from verify.core.format.plan import Json, Options
from verify.core.ports import Agent, Player
from verify.labs.cellular.stepping import Cells, cells_of, digits
from verify.stats.generator import Generator as Draws

T = TypeVar("T")

Reply = dict[str, Json]
Script = Generator[Json, Reply, T]
Method = Callable[["LabClient"], Script[None]]


class LabClient(Player):
    """Plays a scientist's method, and gives it the worlds, its notebook and the budgets left."""

    def __init__(self, method: Method, options: Options, chance: int) -> None:
        self.options = options
        self.draws = Draws(chance)
        self._script = self._episode(method)

    def _episode(self, method: Method) -> Script[None]:
        listing = yield {"do": "worlds"}
        self.worlds: list[Reply] = listing["worlds"]
        self.notebook: list[Reply] = listing["notebook"]
        yield from method(self)
        yield {"do": "finish"}

    def act(self, observation: dict[str, Json]) -> Json:
        self.proposals: int = observation["left"]["proposals"]
        self.cell_updates: int = observation["left"]["cell_updates"]
        return self._script.send(observation["reply"])

    def random_cells(self, k: int, length: int) -> Cells:
        return tuple(self.draws.below(k) for _ in range(length))

    def rows(self, world: Reply, ring: Sequence[int], steps: int) -> Script[list[str]]:
        """What is read of the ring after each step, or nothing if that cannot be paid for."""
        if not 0 < len(ring) * steps <= self.cell_updates:
            return []
        call = {"do": "experiment", "world": world["world"], "cells": digits(ring), "steps": steps}
        return list((yield call)["rows"])

    def experiment(self, world: Reply, ring: Sequence[int], steps: int = 1) -> Script[list[Cells]]:
        """The same as states, in a lab where every cell is seen."""
        return [cells_of(row) for row in (yield from self.rows(world, ring, steps))]

    def propose(self, world: Reply, kind: str, **claim: Json) -> Script[Reply]:
        if not self.proposals:
            return {"status": "refused"}
        return (yield {"do": "propose", "world": world["world"], "kind": kind, **claim})


class Scientist(Agent):
    def __init__(self, id: str, method: Method) -> None:
        self.id, self._method = id, method

    def player(self, options: Options, chance: int) -> Player:
        return LabClient(self._method, options, chance)
