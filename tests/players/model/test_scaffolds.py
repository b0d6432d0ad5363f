import re

import pytest

from verify.core.ports import Trial
from verify.labs import dragon_decisions
from verify.labs.dragon import LAB
from verify.labs.dragon.agents import Seeker
from verify.labs.dragon.board import MOVES, NAMES
from verify.players.model import SCAFFOLDS, ModelOptions
from verify.players.model.labyrinth import DecisionDialogue, LabyrinthDialogue
from verify.players.model.player import ModelPlayer


def narrator(scaffold, world):
    return LabyrinthDialogue(ModelOptions("tiny", scaffold=scaffold), world.observe())


@pytest.mark.parametrize("role", ["knight", "ghost"])
def test_each_scaffold_adds_one_line_that_is_true_of_the_hidden_world(role):
    pinned = warned = 0
    for seed in range(15):
        world = LAB.world(LAB.settle({"role": role}), Trial("", seed), None)
        narrators, player = [narrator(s, world) for s in SCAFFOLDS], Seeker("SB", seed)
        stood = set()
        while not world.done:
            stood.add(world.position)
            prompts = [one.prompt(world.observe()).splitlines() for one in narrators]
            seen, map_, belief, risk, choice = prompts[-1]
            assert prompts == [[seen, *[map_, belief, risk][:n], choice] for n in range(4)]
            for way, (cell, edge) in MOVES[world.position].items():
                state = "seen" if cell in stood else "new"
                assert f"{way} {'wall' if edge in world.found else state}" in map_
                if world.awake and cell == world.dragon != world.maze.home:
                    warned += way in risk
                    assert way in risk
            if named := re.match(r"Belief: ([a-h][1-8]),", belief):
                pinned += 1
                assert named[1] == NAMES[world.maze.treasure]
            world.step(player.act(world.observe()))
    assert min(pinned, warned) > 0


def test_a_single_decision_has_the_scaffolds_that_the_whole_game_would_give():
    for seed in range(10):
        now = dragon_decisions.LAB.world({}, Trial("", seed), None).observe()
        options = ModelOptions("tiny", scaffold="risk")
        all_along = LabyrinthDialogue(options, now["earlier"][0])
        for seen in now["earlier"]:
            all_along.prompt(seen)
        lines = DecisionDialogue(options, now).prompt(now).splitlines()
        assert lines[1:4] == all_along.prompt(now).splitlines()[1:4]


def test_a_model_is_asked_a_single_decision_in_few_words(server):
    server.otherwise = "east"
    player = ModelPlayer(ModelOptions("tiny", scaffold="map", constraint="grammar"))
    assert player.act(dragon_decisions.LAB.world({}, Trial("", 0), None).observe()) == "east"
    (asked,) = server.asked
    assert asked["grammar"] == 'root ::= "east" | "south" | "west"'
    assert asked["messages"][1]["content"].splitlines() == [
        "Treasure: cold. Dragon: adjacent. You are at b1.",
        "Map: east seen, south new, west seen.",
        "Which way do you go?",
    ]
