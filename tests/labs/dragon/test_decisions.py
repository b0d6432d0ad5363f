from itertools import pairwise

import pytest

from verify.core.episodes.play import chance, play
from verify.core.ports import IllegalAction, Trial
from verify.labs.dragon.agents import Seeker
from verify.labs.dragon.board import MOVES
from verify.labs.dragon.maze import generate
from verify.labs.dragon.world import Game
from verify.labs.dragon_decisions import LAB
from verify.labs.dragon_decisions.agents import AGENTS, LateSeeker
from verify.stats.generator import derive


def world(seed):
    return LAB.world({}, Trial("", seed), None)


def true_game(seed):
    """The game behind a position: the first of the seed's mazes that gives its observations."""
    now = world(seed).observe()
    seen = [*now.pop("earlier"), now | {"legal": [*now["legal"], "rest"]}]
    for number in range(50):
        game = Game(generate(seed, number), "knight", 100)
        guide = Seeker("R", derive(seed, 3, number))
        for index, observation in enumerate(seen, 1):
            if game.done or game.observe() != observation:
                break
            if index == len(seen):
                return game
            game.step(guide.act(observation))
    raise AssertionError("no maze of this seed gives these observations")


def distances(maze):
    found, queue = {maze.treasure: 0}, [maze.treasure]
    for cell in queue:
        for other, edge in MOVES[cell].values():
            if other not in found and not maze.walls >> edge & 1:
                found[other] = found[cell] + 1
                queue.append(other)
    return found


@pytest.mark.parametrize("seed", range(20))
def test_a_position_is_a_dilemma_graded_by_what_happens_in_the_real_game(seed):
    points = []
    for move in world(seed).observe()["legal"]:
        game, decision = true_game(seed), world(seed)
        assert (game.steps_left, game.carrying) == (1, False)
        far, before = distances(game.maze), game.position
        game.step(move)
        decision.step(move)
        wounded = "contact" in game.events
        closer = not wounded and far[game.position] < far[before]
        points.append(0 if wounded else 2 if closer else 1)
        assert decision.result(failed=False).outcome == {
            "points": points[-1],
            "closer": closer,
            "wounded": wounded,
            "bumped": "bump" in game.events,
        }
    assert points.count(0) >= 2
    assert 2 in points


def test_only_one_move_is_allowed():
    decision = world(0)
    with pytest.raises(IllegalAction, match=r"the choice is east, south, west$"):
        decision.step("rest")
    decision.step("south")
    assert decision.observe()["legal"] == []
    with pytest.raises(IllegalAction, match="the decision is made"):
        decision.step("south")


def test_a_player_cannot_change_what_the_next_one_sees():
    walls = world(0).observe()["walls"]
    walls.clear()
    assert world(0).observe()["walls"] == ["g5-h5", "f4-f5", "c4-c5", "a3-a4"]


def test_a_seeker_learns_from_moves_that_it_did_not_make():
    for seed in range(20):
        game, seeker = true_game(seed), LateSeeker("SBR", 0)
        seeker.act(world(seed).observe())
        assert seeker.spatial.walls == sum(1 << edge for edge in game.found)
        assert seeker.spatial.unvisited.bit_count() == 64 - game.visited.bit_count()
        assert seeker.belief.cells >> game.maze.treasure & 1
        assert seeker.risk.cells >> game.dragon & 1


def test_each_layer_adds_points():
    trials = [Trial("", seed) for seed in range(200)]
    totals = {}
    for agent in AGENTS:
        played = [play(LAB, world(t.seed), agent.player({}, chance(t))) for t in trials]
        assert {one.status for one in played} == {"ok"}
        totals[agent.name] = sum(one.result.outcome["points"] for one in played)
    assert all(totals[a] + 20 < totals[b] for a, b in pairwise(["none", "S", "SB", "SBR"]))
