"""One game: its options, the turn order, what the player sees, and what is recorded."""

from copy import copy
from typing import Annotated, NamedTuple, Self

from verify.core.format.plan import Json
from verify.core.ports import IllegalAction, Result, World
from verify.labs.dragon import board
from verify.labs.dragon.board import EDGE_NAMES, LEGAL, MOVES, NAMES, REST, WITHIN_3, band, members
from verify.labs.dragon.maze import Maze
from verify.system.options import OptionSet, flag, one_of, whole

MAX_BUDGET = 1000
STEPS_BY_WOUNDS = (8, 6, 4)  # one more wound kills
STEPS_CARRYING = 4


class DragonOptions(OptionSet, frozen=True):
    role: Annotated[str, one_of("knight", "ghost", any_case=True)] = "knight"
    budget: Annotated[int, whole(1, MAX_BUDGET, "[1-9][0-9]{0,3}")] = 100
    maze: Annotated[str, one_of("same", "new", any_case=True)] = "same"
    memory: Annotated[bool, flag(on=True, off=False)] = False


class Memory(NamedTuple):
    """What earlier games of a sequence showed, as masks."""

    walls: int = 0
    deaths: int = 0
    pickups: int = 0

    def shown(self) -> dict[str, Json]:
        return {
            "walls": [EDGE_NAMES[edge] for edge in members(self.walls)],
            "deaths": [NAMES[cell] for cell in members(self.deaths)],
            "pickups": [NAMES[cell] for cell in members(self.pickups)],
        }


class Game(World):
    def __init__(self, maze: Maze, role: str, budget: int, memory: Memory | None = None) -> None:
        self.maze, self.role, self.budget, self.memory = maze, role, budget, memory
        self.position = maze.home
        self.dragon = maze.treasure
        self.awake = self.carrying = self.won = self.died = False
        self.steps_left = STEPS_BY_WOUNDS[0]
        self.turn = 1
        self.actions = self.bumps = self.revisits = self.oscillations = 0
        self.visited = 1 << maze.home
        self.one_back = self.two_back = -1  # the trail behind the position, since any contact
        self.found: dict[int, str] = {}  # the walls bumped into, with their names
        self.wounded_at: list[str] = []
        self.last_action: str | None = None
        self.events: list[str] = []

    @property
    def done(self) -> bool:
        return self.won or self.died or self.actions == self.budget

    def observe(self) -> dict[str, Json]:
        here = self.position
        observation: dict[str, Json] = {
            "role": self.role,
            "position": NAMES[here],
            "home": NAMES[self.maze.home],
            "carrying": self.carrying,
            "wounded_at": self.wounded_at.copy(),
            "turn": self.turn,
            "steps_left": self.steps_left,
            "actions_left": self.budget - self.actions,
            "last_action": self.last_action,
            "events": self.events.copy(),
            "treasure_hint": (
                "carried" if self.carrying else board.TREASURE_HINTS[band(here, self.maze.treasure)]
            ),
            "dragon_hint": board.DRAGON_HINTS[band(here, self.dragon)] if self.awake else "asleep",
            "walls": [*self.found.values()],
            "legal": [] if self.done else LEGAL[here].copy(),
        }
        if self.memory is not None:
            observation["memory"] = self.memory.shown()
        return observation

    def step(self, action: Json) -> None:
        if self.done:
            raise IllegalAction("the game is over")
        if action not in (legal := LEGAL[self.position]):
            raise IllegalAction(f"at {NAMES[self.position]} the choice is {', '.join(legal)}")
        self.actions += 1
        self.last_action, self.events = action, []
        if action == REST:
            self._end_turn()
            return
        cell, edge = MOVES[self.position][action]
        if self.role == "knight" and self.maze.walls >> edge & 1:
            self._bump(edge)
        else:
            self._enter(cell)

    def _bump(self, edge: int) -> None:
        self.events.append("bump")
        self.bumps += 1
        self.found[edge] = EDGE_NAMES[edge]
        self._end_turn()

    def _enter(self, cell: int) -> None:
        self.revisits += self.visited >> cell & 1
        self.oscillations += self.two_back == self.position and self.one_back == cell
        self.visited |= 1 << cell
        self.two_back, self.one_back, self.position = self.one_back, self.position, cell
        self.steps_left -= 1
        if not self.awake and WITHIN_3[cell] >> self.dragon & 1:
            self.events.append("wake")
            self.awake = True
        if cell == self.maze.home:
            self.won = self.carrying
        elif cell == self.dragon:
            self._contact()
            self._next_turn()
            return
        elif cell == self.maze.treasure and not self.carrying:
            self.events.append("pickup")
            self.carrying = True
            self.steps_left = min(self.steps_left, STEPS_CARRYING)
        if not self.steps_left and not self.won:
            self._end_turn()

    def _end_turn(self) -> None:
        if self.awake and self.position != self.maze.home:
            self.events.append("flight")
            self.dragon = board.flight(self.dragon, self.position)
            if self.dragon == self.position:
                self._contact()
        self._next_turn()

    def _contact(self) -> None:
        self.events.append("contact")
        self.wounded_at.append(NAMES[self.position])
        self.died = self.carrying or len(self.wounded_at) == len(STEPS_BY_WOUNDS)
        if not self.died:
            self.position = self.maze.home
            self.one_back = self.two_back = -1

    def _next_turn(self) -> None:
        if self.died:
            self.steps_left = 0
            return
        self.turn += 1
        self.steps_left = STEPS_CARRYING if self.carrying else STEPS_BY_WOUNDS[len(self.wounded_at)]

    def copy(self) -> Self:
        """A game that can go on without changing this one."""
        other = copy(self)
        other.found, other.wounded_at = self.found.copy(), self.wounded_at.copy()
        return other

    def remembered(self) -> Memory:
        """The memory that the next game starts with."""
        before = self.memory or Memory()
        return Memory(
            before.walls | sum(1 << edge for edge in self.found),
            before.deaths | self.died << self.position,
            before.pickups | self.carrying << self.maze.treasure,
        )

    def result(self, failed: bool) -> Result:
        outcome: dict[str, Json] = {
            "won": self.won and not failed,
            "died": self.died,
            "timed_out": self.done and not self.won and not self.died,
            "picked_up": self.carrying and not failed,
            "contacts": len(self.wounded_at),
            "bumps": self.bumps,
            "walls_found": len(self.found),
            "revisits": self.revisits,
            "oscillations": self.oscillations,
            "actions": self.actions,
            "turns": self.turn,
        }
        if self.memory is not None:
            outcome["memory"] = self.memory.shown()
        return Result(outcome)
