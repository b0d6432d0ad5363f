"""The options of the lab, and the user's own worlds among them."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from verify.core.format import strictjson
from verify.core.format.plan import Json, Options
from verify.labs.automata import calls
from verify.labs.automata.suites import SUITES, HiddenWorld
from verify.labs.cellular.certificates import Rule
from verify.labs.cellular.expressions import parse
from verify.labs.cellular.stepping import cells_of, digits
from verify.labs.cellular.symmetry import canonical_form
from verify.system.options import OptionSet, Parser, bad_option, one_of, require_known, whole

OWN = "own"
MAX_PROPOSALS = 2000
MAX_CELL_UPDATES = 1_000_000
MAX_WORLDS = 64
MAX_TABLE = 1024

integer = partial(whole, spelling=r"[0-9]{1,20}(\.0)?")

_USUAL_UPDATES = {
    "compressible": 4000,
    "novel": 4000,
    "frontier": 3000,
    "open": 4000,
    "unseen": 1500,
}
_HALVES = ("held-out", "seen", "both", "in-turn")
_WORLDS = (
    f"a list of 1 to {MAX_WORLDS} worlds, each with k, s and table. A plan holds no path: give a "
    'file as --lab-option "worlds=$(cat FILE.json)"'
)


def _settled_worlds(given: Json) -> list[Options] | None:
    # From a command line, they arrive as the text of a JSON file.
    if isinstance(given, str) and "{" in given:
        text = given.removeprefix("\ufeff").encode(errors="replace")
        given = strictjson.load(text, "The option worlds")
    if not isinstance(given, list) or len(given) > MAX_WORLDS:
        return None
    worlds = [_settled_world(f"World {n}", world) for n, world in enumerate(given, 1)]
    first: dict[object, int] = {}
    for n, hidden in enumerate(map(own_world, worlds), 1):
        if (twin := first.setdefault(canonical_form(hidden.rule), n)) != n:
            raise bad_option(
                f"Worlds {twin} and {n} are one rule, up to renaming states and mirroring, so "
                "each discovery would count twice. Remove one."
            )
    return worlds


def _is_complete(world: Options) -> bool:
    return {"k", "s"} <= world.keys() and ("table" in world or bool(world.get("law")))


def _settled_world(name: str, world: Json) -> Options:
    if not isinstance(world, dict) or not _is_complete(world):
        raise bad_option(
            f"{name} needs k, s and table, such as k: 2, s: 2, table: '00011101'. "
            "A law may stand for the table."
        )
    # Slean's lists name their worlds. A player must not see those names, so they are dropped.
    require_known(name, world, ("k", "s", "table", "law", "alias", "source"))
    k = integer(2, 6).read(f"{name}'s k", world["k"])
    s = integer(1, 4).read(f"{name}'s s", world["s"])
    if (size := k ** (s + 1)) > MAX_TABLE:
        raise bad_option(f"{name} has {size} neighbourhoods; at most {MAX_TABLE}. Lower k or s.")
    table, law = world.get("table", "0" * size), world.get("law", "")
    if isinstance(table, list):
        subject = f"An entry of {name.lower()}'s table"
        table = tuple(integer(0, k - 1).read(subject, entry) for entry in table)
    if not isinstance(table, str | tuple) or not isinstance(law, str):
        raise bad_option(f"{name}'s table is a string of digits or a list, and its law is text.")
    try:
        rule = Rule(k, s, calls.states("table", table, k, size, size))
        if "table" not in world:
            rule = Rule(k, s, calls.compact(law, rule)[1])
            if strays := set(rule.table).difference(range(k)):
                raise calls.Refused(f"Its law gives {min(strays)}, no state. End it with % {k}.")
        elif law and calls.compact(law, rule)[1] != rule.table:
            raise calls.Refused("Its law does not give its table. Correct one of them.")
    except calls.Refused as refused:
        raise bad_option(f"{name}: {refused}") from None
    return {"k": k, "s": s, "table": digits(rule.table), "law": law}


class AutomataOptions(OptionSet, frozen=True, kw_only=True):
    suite: Annotated[str, one_of(*SUITES, OWN)]
    half: Annotated[str, one_of(*_HALVES)]
    rules: Annotated[str, one_of("hidden", "given")] = "hidden"
    answers: Annotated[str, one_of("hidden", "shown")] = "hidden"
    proposals: Annotated[int, integer(0, MAX_PROPOSALS)] = 200
    cell_updates: Annotated[int, integer(0, MAX_CELL_UPDATES)]
    worlds: Annotated[list[Options], Parser(_WORLDS, _settled_worlds)] = []


def suite_defaults(given: Options, suites: Sequence[str]) -> Options:
    """The defaults that depend on the suite. Refuses options that do not go with it."""
    own = given.get("worlds", []) != []
    named = given.get("suite", OWN if own else suites[0])
    suite = one_of(*suites, OWN).read("The option suite", named)
    if own != (suite == OWN):
        raise bad_option(f"The option worlds goes with the suite {OWN}, and no other. Give both.")
    halves = _HALVES if suite == "hidden" else ("both",)
    half = one_of(*halves).read("The option half", given.get("half", halves[0]))
    return {"suite": suite, "half": half, "cell_updates": _USUAL_UPDATES.get(suite, 200_000)}


def own_world(world: Options) -> HiddenWorld:
    rule = Rule(world["k"], world["s"], cells_of(world["table"]))
    return HiddenWorld(OWN, rule, parse(world["law"]) if world["law"] else None)
