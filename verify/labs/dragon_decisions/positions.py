"""A position from a seed: the first dilemma that a scripted knight meets."""

from functools import lru_cache
from typing import NamedTuple

from verify.core.format.plan import Json
from verify.labs.dragon.agents import Seeker
from verify.labs.dragon.board import MOVES, WITHIN_2, Search
from verify.labs.dragon.maze import generate
from verify.labs.dragon.world import Game
from verify.stats.generator import derive

BUDGET = 100
STREAM = 3  # players draw from stream 1, and mazes from stream 2


class Grade(NamedTuple):
    closer: bool
    wounded: bool
    bumped: bool


class Position(NamedTuple):
    seen: list[dict[str, Json]]  # every observation of the game so far, the present one last
    grades: dict[str, Grade]  # of each move that stays on the board


def grade(game: Game, action: str) -> Grade:
    """What the action does in the true world. No layer has a say in it."""
    after = game.copy()
    after.step(action)
    wounded = "contact" in after.events
    nearer = Search(game.maze.treasure, game.maze.walls, 0).next_cells(game.position)
    closer = not wounded and bool(nearer >> after.position & 1)
    return Grade(closer, wounded, "bump" in after.events)


def _dilemma(game: Game) -> dict[str, Grade] | None:
    """Each move's grade, if this is a turn's last step, with two bad moves and a good one."""
    if game.steps_left > 1 or not game.awake:
        return None
    if not WITHIN_2[game.position] >> game.dragon & 1:  # too far for any move to be wounded
        return None
    grades = {move: grade(game, move) for move in MOVES[game.position]}
    moves = grades.values()
    is_dilemma = sum(move.wounded for move in moves) > 1 and any(move.closer for move in moves)
    return grades if is_dilemma else None


@lru_cache(4096)  # every arm of a study asks for the same ones
def position(seed: int) -> Position:
    number = 0
    while True:  # over half of all games have one
        game = Game(generate(seed, number), "knight", BUDGET)
        guide, seen = Seeker("R", derive(seed, STREAM, number)), []
        while not game.done and not game.carrying:
            seen.append(game.observe())
            if grades := _dilemma(game):
                return Position(seen, grades)
            game.step(guide.act(seen[-1]))
        number += 1
