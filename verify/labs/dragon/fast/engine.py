"""The compiled twin of maze.py and world.py, function for function. A game is one record."""

import numpy as np

from verify.labs.compiling import jitable
from verify.labs.dragon import board
from verify.labs.dragon.fast import bits
from verify.labs.dragon.fast.bits import Array, Record, bit, edge_set, has, has_edge
from verify.labs.dragon.maze import STREAM, WALLS
from verify.labs.dragon.world import STEPS_BY_WOUNDS, STEPS_CARRYING

_FIELDS = {
    "u8": "seed chance walls_east walls_south found_east found_south visited "
    "memory_east memory_south memory_deaths memory_pickups",
    "i8": "repetition number budget home treasure position dragon steps_left turn actions bumps "
    "walls_found revisits oscillations contacts wounded_at events one_back two_back",
    "?": "ghost new_maze remembers awake carrying won died",
}
GAME = np.dtype([(n, kind) for kind, names in _FIELDS.items() for n in names.split()], align=True)
BUMP, WAKE, FLIGHT, CONTACT = 1, 2, 4, 8  # the events that a baseline reads

_EDGES = np.array(sorted(board.EDGES), np.uint8)
_ENDS = np.array([board.EDGES.get(edge, (0, 0)) for edge in range(128)], np.uint8)
SCRATCH = 64 + len(_EDGES)  # bytes: each cell's component, then the shuffled edges


@jitable
def _generate(game: Record, scratch: Array) -> None:
    game.chance = bits.derive(game.seed, (STREAM, game.number * game.new_maze))
    game.home = bits.below(game, 64)
    game.treasure = bits.pick(game, bits.BANDS[game.home, 2])
    components, edges = scratch[:64], scratch[64:]
    for cell in range(64):
        components[cell] = cell
    for index in range(len(_EDGES)):
        edges[index] = _EDGES[index]
    for last in range(len(_EDGES) - 1, 0, -1):
        other = bits.below(game, last + 1)
        edges[last], edges[other] = edges[other], edges[last]
    # No branch depends on an edge, since none could be predicted. Spare ones move to the front.
    spare = index = 0
    while spare < WALLS:
        edge = edges[spare] = edges[index]
        a, b = components[_ENDS[edge, 0]], components[_ENDS[edge, 1]]
        spare += a == b
        index += 1
        for cell in range(64):
            components[cell] = b if components[cell] == a else components[cell]
    for index in range(WALLS):
        east, south = edge_set(np.int64(edges[index]))  # type: ignore[arg-type]
        game.walls_east |= east
        game.walls_south |= south


@jitable
def start(games: Array, index: int, scratch: Array) -> Record:
    """Sets up a game whose record holds only its trial and options."""
    game = games[index]
    _generate(game, scratch)
    game.position, game.dragon, game.visited = game.home, game.treasure, bit(game.home)
    game.steps_left, game.turn = STEPS_BY_WOUNDS[0], 1
    game.one_back = game.two_back = -1  # the trail, behind the position
    if game.remembers and game.number and index:
        last = games[index - 1]
        game.memory_east = last.memory_east | last.found_east
        game.memory_south = last.memory_south | last.found_south
        game.memory_deaths, game.memory_pickups = last.memory_deaths, last.memory_pickups
        if last.died:
            game.memory_deaths |= bit(last.position)
        if last.carrying:
            game.memory_pickups |= bit(last.treasure)
    return game


@jitable
def done(game: Record) -> bool:
    return game.won or game.died or game.actions == game.budget  # type: ignore[no-any-return]


@jitable
def step(game: Record, action: int) -> None:
    """The action must be legal."""
    game.actions += 1
    game.events = 0
    cell, edge = bits.MOVES[game.position, action, 0], bits.MOVES[game.position, action, 1]
    if action == bits.REST:
        _end_turn(game)
    elif not game.ghost and has_edge(game.walls_east, game.walls_south, edge):
        _bump(game, edge)
    else:
        _enter(game, cell)


@jitable
def _bump(game: Record, edge: int) -> None:
    game.events |= BUMP
    game.bumps += 1
    game.walls_found += not has_edge(game.found_east, game.found_south, edge)
    east, south = edge_set(edge)
    game.found_east |= east
    game.found_south |= south
    _end_turn(game)


@jitable
def _enter(game: Record, cell: int) -> None:
    game.revisits += has(game.visited, cell)
    game.oscillations += (game.two_back == game.position) & (game.one_back == cell)
    game.visited |= bit(cell)
    game.two_back, game.one_back, game.position = game.one_back, game.position, cell
    game.steps_left -= 1
    if not game.awake and has(bits.WITHIN_3[cell], game.dragon):
        game.events |= WAKE
        game.awake = True
    if cell == game.home:
        game.won = game.carrying
    elif cell == game.dragon:
        _contact(game)
        _next_turn(game)
        return
    elif cell == game.treasure and not game.carrying:
        game.carrying = True
        game.steps_left = min(game.steps_left, STEPS_CARRYING)
    if not game.steps_left and not game.won:
        _end_turn(game)


@jitable
def _end_turn(game: Record) -> None:
    if game.awake and game.position != game.home:
        game.events |= FLIGHT
        game.dragon = bits.FLIGHTS[game.dragon, game.position]
        if game.dragon == game.position:
            _contact(game)
    _next_turn(game)


@jitable
def _contact(game: Record) -> None:
    game.events |= CONTACT
    game.contacts += 1
    game.wounded_at = game.position
    game.died = game.carrying or game.contacts == len(STEPS_BY_WOUNDS)
    if not game.died:
        game.position = game.home
        game.one_back = game.two_back = -1


@jitable
def _next_turn(game: Record) -> None:
    if not game.died:
        game.turn += 1
        game.steps_left = STEPS_CARRYING if game.carrying else STEPS_BY_WOUNDS[game.contacts]
