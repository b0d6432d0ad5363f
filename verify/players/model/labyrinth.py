"""The labyrinth in words. Scaffolds are worked out from observations, by the baselines' layers."""

from verify.core.format.plan import Json
from verify.labs.dragon.agents.layers import Belief, Risk, Sight, Spatial, recall
from verify.labs.dragon.board import ACTIONS, MOVES, NAMES, members
from verify.players.model import SCAFFOLDS, ModelOptions
from verify.players.model.dialogue import AS_JSON, Dialogue

_RULES = """\
You play a {role} in an 8x8 maze. Columns a to h run west to east. Rows 1 to 8 run north to south.
Find the hidden treasure, step on it, and bring it home before your actions run out.
{walls} A turn ends when you rest or have no step left.
A dragon sleeps on the treasure and wakes when you come near. After each turn it flies one cell \
towards you, unless you are at home. If you meet it, you are wounded and sent home. The third \
wound kills, and so does any wound while you carry the treasure.
Treasure: hot is 1 cell away, warm 2 or 3, cold more. Dragon: adjacent, near and far, likewise."""
_WALLS = {
    "knight": "Walls are invisible. Bumping into one ends your turn.",
    "ghost": "You pass through walls.",
}
_AS_WORD = "Answer with one word: your action."
_ONE_MOVE = "This is the last step of your turn. You must move, and stay on the board."
_LEGENDS = (
    "Map says what each move leads to: a wall, a new cell, or a cell already seen.",
    "Belief says where your goal can be.",
    "Risk lists the moves that may bring you to the dragon.",
)


def _listed(label: str, names: list[str]) -> str:
    return f"{label}: {', '.join(names)}. " if names else ""


def _direction(here: int, cells: list[int]) -> str:
    """Where most of the cells lie."""
    south = sum((cell // 8 > here // 8) - (cell // 8 < here // 8) for cell in cells)
    east = sum((cell % 8 > here % 8) - (cell % 8 < here % 8) for cell in cells)
    leanings = {"north": -south, "east": east, "south": south, "west": -east}
    return " and ".join(way for way, lean in leanings.items() if lean > 0) or "all around"


class LabyrinthDialogue(Dialogue):
    """One game. Each prompt stands alone, with what seldom changes first, for servers' caches."""

    keeps_history = False  # only a scaffold recalls earlier turns
    words = ACTIONS

    def __init__(self, options: ModelOptions, first: dict[str, Json]) -> None:
        self._depth = SCAFFOLDS.index(options.scaffold)
        self.form = AS_JSON if options.constraint == "schema" else _AS_WORD
        rules = _RULES.format(role=first["role"], walls=_WALLS[first["role"]])
        self.rules = "\n".join((rules, *_LEGENDS[: self._depth]))
        memory = recall(first)
        self._spatial = Spatial(memory.walls)
        self._belief = Belief(memory.pickups)
        self._risk = Risk(memory.deaths)
        self._before = Sight(first).position

    def _learn(self, observation: dict[str, Json]) -> Sight:
        sight = Sight(observation)
        move = MOVES[self._before].get(observation["last_action"])
        edge, bumped = 1 << move[1] if move else 0, "bump" in sight.events
        self._spatial.update(sight, edge if bumped else 0, 0 if bumped else edge)
        self._belief.update(sight)
        self._risk.update(sight)
        self._before = sight.position
        return sight

    def prompt(self, observation: dict[str, Json]) -> str:
        sight = self._learn(observation)
        helps = (self._map(sight), self._beliefs(sight), self._risks(sight))
        lines = self._observed(observation), *helps[: self._depth], self._question(observation)
        return "\n".join(lines)

    @staticmethod
    def _question(seen: dict[str, Json]) -> str:
        return f"Choose: {', '.join(seen['legal'])}."

    @staticmethod
    def _observed(seen: dict[str, Json]) -> str:
        remembered = seen.get("memory", {})
        last = [seen["last_action"], *seen["events"]] if seen["last_action"] else []
        return (
            "".join(_listed(f"Earlier games' {kind}", names) for kind, names in remembered.items())
            + f"Home: {seen['home']}. "
            + _listed("Wounded at", seen["wounded_at"])
            + _listed("Walls", seen["walls"])
            + f"Treasure: {seen['treasure_hint']}. Dragon: {seen['dragon_hint']}. "
            + f"Turn {seen['turn']}. You are at {seen['position']}. "
            + _listed("Last", last)
            + f"{seen['steps_left']} steps and {seen['actions_left']} actions left."
        )

    def _map(self, sight: Sight) -> str:
        walls, visits = self._spatial.walls, self._spatial.visits
        ways = (
            f"{way} {'wall' if walls >> edge & 1 else 'seen' if visits[cell] else 'new'}"
            for way, (cell, edge) in MOVES[sight.position].items()
        )
        return f"Map: {', '.join(ways)}."

    def _beliefs(self, sight: Sight) -> str:
        if sight.carrying:
            return f"Belief: home is {_direction(sight.position, [sight.home])}."
        cells = list(members(self._belief.likeliest))
        if len(cells) == 1:
            return f"Belief: {NAMES[cells[0]]}, {_direction(sight.position, cells)}."
        return f"Belief: {len(cells)} cells, mostly {_direction(sight.position, cells)}."

    def _risks(self, sight: Sight) -> str:
        crossed = self._spatial.crossed
        risky = [
            way
            for way, (cell, edge) in MOVES[sight.position].items()
            if self._risk.cost(sight, cell, not sight.ghost and not crossed >> edge & 1)
        ]
        return f"Risk: {', '.join(risky) or 'none'}."


class DecisionDialogue(LabyrinthDialogue):
    """A single decision, in few words. All that it tells of the game so far is in the scaffolds."""

    def __init__(self, options: ModelOptions, first: dict[str, Json]) -> None:
        super().__init__(options, first)
        self.rules += f"\n{_ONE_MOVE}"
        for seen in first["earlier"]:
            self._learn(seen)

    @staticmethod
    def _observed(seen: dict[str, Json]) -> str:
        hints = f"Treasure: {seen['treasure_hint']}. Dragon: {seen['dragon_hint']}."
        return f"{hints} You are at {seen['position']}."

    @staticmethod
    def _question(seen: dict[str, Json]) -> str:
        # Given a list of the moves, a small model mostly answers with the first.
        return "Which way do you go?"
