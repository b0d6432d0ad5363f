"""Trials into records, records into results, and the replay of recorded actions."""

from collections.abc import Sequence

import numpy as np

from verify.core.format.plan import Json, Options
from verify.core.ports import Result, Trial
from verify.labs.compiling import run
from verify.labs.dragon.fast.bits import LETTERS, MOVES, REST, Array
from verify.labs.dragon.fast.engine import GAME, SCRATCH, done, start, step
from verify.labs.dragon.world import DragonOptions, Memory

_ACTIONS = np.full(256, -1)
_ACTIONS[LETTERS] = range(len(LETTERS))


def new_games(options: DragonOptions, trials: Sequence[Trial]) -> Array:
    games = np.zeros(len(trials), GAME)
    games["seed"] = np.array([trial.seed for trial in trials], np.uint64)
    games["repetition"] = [trial.repetition for trial in trials]
    games["number"] = [trial.game for trial in trials]
    games["budget"], games["remembers"] = options.budget, options.memory
    games["ghost"], games["new_maze"] = options.role == "ghost", options.maze == "new"
    return games


def _columns(games: Array, names: str) -> "zip[tuple[Json, ...]]":
    return zip(*(games[name].tolist() for name in names.split()), strict=True)


def results(options: DragonOptions, games: Array) -> list[Result]:
    """The results of games that were played to their end."""
    names = "actions bumps contacts died oscillations carrying revisits turn walls_found won"
    outcomes: list[dict[str, Json]] = [
        {
            "actions": actions, "bumps": bumps, "contacts": contacts, "died": died,
            "oscillations": swings, "picked_up": carrying, "revisits": revisits,
            "timed_out": not (won or died), "turns": turn, "walls_found": found, "won": won,
        }
        for actions, bumps, contacts, died, swings, carrying, revisits, turn, found, won
        in _columns(games, names)
    ]  # fmt: skip
    if options.memory:
        memories = _columns(games, "memory_east memory_south memory_deaths memory_pickups")
        for outcome, (east, south, deaths, pickups) in zip(outcomes, memories, strict=True):
            outcome["memory"] = Memory(east | south << 64, deaths, pickups).shown()
    return list(map(Result, outcomes))


def _replay(games: Array, letters: Array, lengths: Array, clean: Array, scratch: Array) -> None:
    offset = 0
    for index in range(len(games)):
        game = start(games, index, scratch)
        for letter in letters[offset : offset + lengths[index]]:
            action = _ACTIONS[letter]
            if done(game) or action < 0 or (action != REST and MOVES[game.position, action, 0] < 0):
                break
            step(game, action)
        offset += lengths[index]
        follows = index == 0 or game.number == 0 or clean[index - 1]
        clean[index] = follows and done(game) and game.actions == lengths[index]


def replay(
    settled: Options, trials: Sequence[Trial], actions: Sequence[Json]
) -> list[Result | None]:
    options = DragonOptions.of(settled)
    # No game ends without an action, so an empty string stands for whatever cannot be played.
    texts = [a if isinstance(a, str) and len(a) <= options.budget else "" for a in actions]
    letters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    lengths = np.array([len(text) for text, _ in zip(texts, trials, strict=True)], np.int64)
    games, clean = new_games(options, trials), np.zeros(len(trials), np.bool_)
    run(_replay, games, letters, lengths, clean, np.empty(SCRATCH, np.uint8))
    pairs = zip(results(options, games), clean.tolist(), strict=True)
    return [result if is_clean else None for result, is_clean in pairs]
