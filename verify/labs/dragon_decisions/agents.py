"""The labyrinth's baselines, which watch the game so far and then take over."""

from itertools import pairwise

from verify.core.format.plan import Json, Options
from verify.core.ports import Agent, Player
from verify.labs.dragon import BASELINES
from verify.labs.dragon.agents import RandomPlayer, Seeker
from verify.labs.dragon.board import MOVES


class LateSeeker(Seeker):
    def act(self, observation: dict[str, Json]) -> Json:
        for seen, after in pairwise([*observation["earlier"], observation]):
            move = MOVES[self.see(seen).position].get(after["last_action"])
            self.tried = 1 << move[1] if move else 0
        return super().act(observation)


class LateBaseline(Agent):
    def __init__(self, name: str) -> None:
        self.id = f"{name}.v1"
        self.name = name

    def player(self, options: Options, chance: int) -> Player:
        return RandomPlayer(chance) if self.name == "random" else LateSeeker(self.name, chance)


AGENTS = tuple(LateBaseline(name) for name in BASELINES)
