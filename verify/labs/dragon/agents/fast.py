"""The baselines again, compiled. The readable ones, in this package, are the specification.

Of a game's record, a seeker reads only what its observation would show.
"""

from collections.abc import Sequence

import numpy as np

from verify.core.format.plan import Options
from verify.core.ports import Played, Trial
from verify.labs.compiling import jitable, run
from verify.labs.dragon.agents import DETOUR_COST
from verify.labs.dragon.agents.layers import DANGER_COST, DEATH_COST, OSCILLATION_COST
from verify.labs.dragon.fast import bits
from verify.labs.dragon.fast.batch import new_games, results
from verify.labs.dragon.fast.bits import ALL, NONE, Array, Edges, Mask, Record, bit, has, size, word
from verify.labs.dragon.fast.engine import BUMP, CONTACT, FLIGHT, SCRATCH, WAKE, done, start, step
from verify.labs.dragon.maze import WALLS
from verify.labs.dragon.world import DragonOptions

_MASKS = (
    "chance hit_east hit_south crossed_east crossed_south recalled_east recalled_south "
    "once twice thrice treasure_cells dragon_cells"
)
_PLAYER = np.dtype(
    [(name, "u8") for name in _MASKS.split()]
    + [(name, "i8") for name in ("goal", "tried", "last", "one_back", "two_back")]
    + [(name, "?") for name in ("random", "S", "B", "R")],
    align=True,
)
_SPACE = ord(" ")


@jitable
def _begin(player: Record, game: Record) -> None:
    player.chance = bits.derive(game.seed, (1, game.repetition, game.number))
    player.goal = player.tried = player.last = player.one_back = player.two_back = -1
    player.treasure_cells = player.dragon_cells = ALL
    if player.S:
        player.recalled_east, player.recalled_south = game.memory_east, game.memory_south


@jitable
def _walls(player: Record) -> Edges:
    return player.hit_east | player.recalled_east, player.hit_south | player.recalled_south


@jitable
def _learn_edge(player: Record, game: Record) -> None:
    east, south = bits.edge_set(player.tried)
    kept = ALL if player.S else NONE
    if game.events & BUMP:
        player.hit_east = player.hit_east & kept | east
        player.hit_south = player.hit_south & kept | south
    else:
        player.crossed_east = player.crossed_east & kept | east
        player.crossed_south = player.crossed_south & kept | south


@jitable
def _learn_spatial(player: Record, game: Record) -> None:
    here = game.position
    if game.events & CONTACT:
        player.last = player.one_back = player.two_back = -1
    if player.last != here:
        player.two_back, player.one_back, player.last = player.one_back, player.last, here
        player.thrice |= player.twice & bit(here)
        player.twice |= player.once & bit(here)
        player.once |= bit(here)
    east, south = _walls(player)
    if size(east) + size(south) > WALLS:
        player.recalled_east = player.recalled_south = NONE


@jitable
def _learn_risk(player: Record, game: Record) -> None:
    here, cells = game.position, player.dragon_cells
    if game.events & CONTACT:
        cells = bit(game.wounded_at)
    if game.events & WAKE:
        cells &= bits.WITHIN_3[here]
    if game.events & (FLIGHT | CONTACT) == FLIGHT:
        before, cells = cells, NONE
        for cell in range(64):
            if has(before, cell):
                cells |= bit(np.int64(bits.FLIGHTS[cell, here]))  # type: ignore[arg-type]
    cells &= bits.band_of(here, game.dragon) if game.awake else bits.BANDS[here, 2]
    player.dragon_cells = cells if here == game.home else cells & ~bit(here)


@jitable
def _choose_goal(player: Record, game: Record) -> None:
    if game.carrying:
        player.goal = game.home
        return
    cells = bits.band_of(game.position, game.treasure) & ~bit(game.position)
    if player.B:
        player.treasure_cells &= cells
        cells = player.treasure_cells & game.memory_pickups or player.treasure_cells
    cells &= ~player.once
    if player.goal < 0 or not has(cells, player.goal):
        player.goal = bits.pick(player, cells)


@jitable
def _next_cells(player: Record, here: int, shunned: Mask) -> Mask:
    walls = _walls(player)
    beside = bits.one_step_from(bit(here), walls)
    reached = frontier = bit(player.goal)
    while frontier and not frontier & beside:
        frontier = bits.one_step_from(frontier, walls) & ~(reached | shunned)
        reached |= frontier
    return frontier & beside


@jitable
def _route(player: Record, game: Record) -> Mask:
    here, dragon, cells = game.position, player.dragon_cells, NONE
    if player.R and game.awake:
        cells = _next_cells(player, here, bits.halo(dragon)) or _next_cells(player, here, dragon)
    cells = cells or _next_cells(player, here, NONE)
    if not cells:
        player.recalled_east = player.recalled_south = NONE
    return cells or _next_cells(player, here, NONE)


@jitable
def _risk_cost(player: Record, game: Record, cell: int, edge: int) -> int:
    dragon, danger = player.dragon_cells, 0
    if cell != game.home:
        danger += 4 * has(dragon, cell)
        if game.steps_left == 1:
            danger += 4 * size(dragon & bits.WITHIN_1[cell])
    may_bump = not game.ghost and not bits.has_edge(player.crossed_east, player.crossed_south, edge)
    if may_bump and game.position != game.home:
        danger += size(dragon & bits.WITHIN_1[game.position])
    died_there: int = has(game.memory_deaths, cell)
    return DANGER_COST * danger // size(dragon) + DEATH_COST * died_there


@jitable
def _move(player: Record, game: Record, route: Mask) -> int:
    here, noise = game.position, bits.draw(player)
    east, south = _walls(player)
    best, least = -1, 0
    for index in range(bits.LEGAL_COUNT[here] - 1):
        action = bits.LEGAL[here, index]
        cell, edge = bits.MOVES[here, action, 0], bits.MOVES[here, action, 1]
        if bits.has_edge(east, south, edge):
            continue
        cost = np.int64(noise >> word(3 * index) & word(7)) + DETOUR_COST * (not has(route, cell))
        if player.S:
            for visited in (player.once, player.twice, player.thrice):
                cost += has(visited, cell)
            cost += OSCILLATION_COST * (player.two_back == here and player.one_back == cell)
        if player.R and game.awake:
            cost += _risk_cost(player, game, cell, edge)
        if best < 0 or cost < least:
            best, least, player.tried = action, cost, edge  # type: ignore[assignment]
    return best


@jitable
def _seek(player: Record, game: Record) -> int:
    if player.tried >= 0:
        _learn_edge(player, game)
    if player.S:
        _learn_spatial(player, game)
    if player.R:
        _learn_risk(player, game)
    _choose_goal(player, game)
    here, dragon = game.position, player.dragon_cells
    exposed = player.R and game.awake and not game.carrying and here != game.home
    if exposed and has(dragon, player.goal) and not dragon & bits.WITHIN_2[here]:
        player.tried = -1
        return bits.REST
    return _move(player, game, _route(player, game))


def _play(games: Array, players: Array, letters: Array, scratch: Array) -> int:
    """Writes each game's actions and a space into `letters`, and gives the length used."""
    used = 0
    for index in range(len(games)):
        game, player = start(games, index, scratch), players[index]
        _begin(player, game)
        while not done(game):
            if player.random:
                here = game.position
                action = bits.LEGAL[here, bits.below(player, bits.LEGAL_COUNT[here])]
            else:
                action = _seek(player, game)
            step(game, action)
            letters[used] = bits.LETTERS[action]
            used += 1
        letters[used] = _SPACE
        used += 1
    return used


def play(name: str, settled: Options, trials: Sequence[Trial]) -> list[Played]:
    options = DragonOptions.of(settled)
    games, players = new_games(options, trials), np.zeros(len(trials), _PLAYER)
    players["random"] = name == "random"
    for layer in "SBR":
        players[layer] = layer in name
    letters = np.empty(len(trials) * (options.budget + 1), np.uint8)
    used = run(_play, games, players, letters, np.empty(SCRATCH, np.uint8))
    actions = letters[:used].tobytes().decode().split()
    return [Played("ok", *pair) for pair in zip(actions, results(options, games), strict=True)]
