"""The nine baselines: a random player, and a seeker with any of the layers S, B and R.

docs/spec/labyrinth.md specifies them, and they never change.
"""

import sys
from collections.abc import Sequence
from functools import lru_cache

from verify.core.format.plan import Arm, Json, Options
from verify.core.ports import Agent, Played, Player, Trial
from verify.labs.dragon import BASELINES
from verify.labs.dragon.agents.layers import Belief, Risk, Sight, Spatial, recall
from verify.labs.dragon.board import ALL_BUT, MOVES, REST, Search, halo, members
from verify.labs.dragon.fast import SEEKING_ACTION, SIMPLE_ACTION, is_faster
from verify.stats.generator import Generator

DETOUR_COST = 6

_MOVES = [[(way, to, 1 << to, 1 << edge) for way, (to, edge) in moves.items()] for moves in MOVES]


class Baseline(Agent):
    def __init__(self, name: str) -> None:
        self.id = f"{name}.v1"
        self.name = name

    def player(self, options: Options, chance: int) -> Player:
        return RandomPlayer(chance) if self.name == "random" else Seeker(self.name, chance)

    def play_batch(
        self, arm: Arm, options: Options, trials: Sequence[Trial]
    ) -> Sequence[Played] | None:
        cost = SIMPLE_ACTION if self.name == "random" else SEEKING_ACTION
        if not is_faster(options, trials, cost):
            return None
        from verify.labs.dragon.agents.fast import play

        return play(self.name, options, trials)


class RandomPlayer(Player):
    def __init__(self, chance: int) -> None:
        self.draws = Generator(chance)

    def act(self, observation: dict[str, Json]) -> Json:
        legal = observation["legal"]
        return legal[self.draws.below(len(legal))]


class Seeker(Player):
    """With no layer it keeps only a goal, the last wall it hit and the last edge it crossed."""

    def __init__(self, layers: str, chance: int) -> None:
        self.layers = layers
        self.draws = Generator(chance)
        self.spatial: Spatial | None = None
        self.belief: Belief | None = None
        self.risk: Risk | None = None
        self._search = lru_cache(Search)  # most steps go on with the search of the step before
        self.goal: int | None = None
        self.tried = self.last_wall = self.last_crossed = 0  # masks of one edge, or empty

    def see(self, observation: dict[str, Json]) -> Sight:
        if observation["last_action"] is None:
            memory = recall(observation)
            self.spatial = Spatial(memory.walls) if "S" in self.layers else None
            self.belief = Belief(memory.pickups) if "B" in self.layers else None
            self.risk = Risk(memory.deaths) if "R" in self.layers else None
        sight = Sight(observation)
        self._learn(sight)
        return sight

    def act(self, observation: dict[str, Json]) -> Json:
        sight = self.see(observation)
        self.goal = goal = self._goal(sight)
        if self.risk and self.risk.lures(sight, goal):
            self.tried = 0
            return REST
        return self._move(sight, self._route(sight, goal))

    def _learn(self, sight: Sight) -> None:
        if "bump" in sight.events:
            self.last_wall = self.tried
        elif self.tried:
            self.last_crossed = self.tried
        if self.spatial:
            self.spatial.update(sight, self.last_wall, self.last_crossed)
        if self.belief:
            self.belief.update(sight)
        if self.risk:
            self.risk.update(sight)

    def _goal(self, sight: Sight) -> int:
        if sight.carrying:
            return sight.home
        cells = self.belief.likeliest if self.belief else sight.treasure_band
        cells &= self.spatial.unvisited if self.spatial else ALL_BUT[sight.position]
        if self.goal is not None and cells >> self.goal & 1:
            return self.goal
        return list(members(cells))[self.draws.below(cells.bit_count())]

    def _route(self, sight: Sight, goal: int) -> int:
        """The cells to step to, on the most cautious way that there is to the goal."""
        here, walls = sight.position, self.spatial.walls if self.spatial else self.last_wall
        cells = 0
        if self.risk and sight.awake:
            cells = self._search(goal, walls, halo(self.risk.cells)).next_cells(here)
            cells = cells or self._search(goal, walls, self.risk.cells).next_cells(here)
        if cells := cells or self._search(goal, walls, 0).next_cells(here):
            return cells
        # Every cell of a maze can be reached, so the remembered walls are another maze's.
        assert self.spatial
        self.spatial.drop_remembered()
        return self._search(goal, self.spatial.walls, 0).next_cells(here)

    def _move(self, sight: Sight, route: int) -> str:
        """The move of least cost, the first on a tie."""
        spatial = self.spatial
        risk = self.risk if self.risk and self.risk.matters(sight) else None
        walls = spatial.walls if spatial else self.last_wall
        crossed = spatial.crossed if spatial else self.last_crossed
        noise = self.draws.below(8**4)  # an octal digit for each move
        best, least = REST, sys.maxsize
        for action, cell, cell_mask, edge_mask in _MOVES[sight.position]:
            cost = noise % 8 + (0 if route & cell_mask else DETOUR_COST)
            noise //= 8
            if cost >= least or walls & edge_mask:  # the layers only add to a cost
                continue
            if spatial:
                cost += spatial.cost(cell)
            if risk and cost < least:
                cost += risk.cost(sight, cell, not sight.ghost and not crossed & edge_mask)
            if cost < least:
                best, least, self.tried = action, cost, edge_mask
        return best


AGENTS = tuple(Baseline(name) for name in BASELINES)
