"""The worlds of a seed. No two are one rule, even with states renamed or in a mirror."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from verify.labs.automata import grammar, lawful, particles, unseen
from verify.labs.cellular.certificates import Expression, Rule
from verify.labs.cellular.expressions import parse, tabulate
from verify.labs.cellular.symmetry import canonical_form, cells_read, transformed
from verify.stats.generator import Generator, derive

SUITES = ("hidden", *lawful.SUITES)
SUITES_V2 = (*SUITES, "open", "unseen")
# The families, and the bands of size, whose laws an outcome counts apart.
LAWFUL = (*(f.__name__ for f in chain(*lawful.SUITES.values(), unseen.FAMILIES)), *grammar.SIZES)
HALF = 16  # worlds in each half of `hidden`

_STREAM = 2  # stream 1 of a seed is the scripted players'


class HiddenWorld(NamedTuple):
    """One world, as only the lab knows it."""

    family: str
    rule: Rule
    law: Expression | None = None


def _random(k: int, s: int, draws: Generator) -> HiddenWorld:
    return HiddenWorld("random", Rule(k, s, tuple(draws.below(k) for _ in range(k ** (s + 1)))))


def _particles(family: str, mirrored: bool, draws: Generator) -> HiddenWorld | None:
    rule = particles.FAMILIES[family](draws)
    if len(cells_read(rule)) < 3:
        return None
    return HiddenWorld(family, transformed(rule, lawful.shuffled(draws, rule.k), mirrored))


def _lawful(family: lawful.Family, draws: Generator) -> HiddenWorld | None:
    law = parse(family(draws))
    if draws.below(2):
        law = lawful.relabelled(law, lawful.shuffled(draws, lawful.K))
    rule = Rule(lawful.K, lawful.S, tabulate(law, lawful.K, lawful.S))
    return HiddenWorld(family.__name__, rule, law) if len(cells_read(rule)) > 1 else None


def _rich(family: str, law: Expression | None, cells: int) -> HiddenWorld | None:
    """Its world, unless that reads fewer cells or is one state nearly everywhere."""
    if law is None:
        return None
    rule = Rule(lawful.K, lawful.S, tabulate(law, lawful.K, lawful.S))
    is_varied = 4 * max(Counter(rule.table).values()) <= 3 * len(rule.table)
    return HiddenWorld(family, rule, law) if is_varied and len(cells_read(rule)) >= cells else None


def _open(band: str, draws: Generator) -> HiddenWorld | None:
    return _rich(band, grammar.draw_law(draws, grammar.SIZES[band]), lawful.S + 1)


def _unseen(family: lawful.Family, draws: Generator) -> HiddenWorld | None:
    return _rich(family.__name__, parse(family(draws)), lawful.S)


Recipe = Callable[[Generator], HiddenWorld | None]  # None for a draw that is too plain


def _groups(suite: str) -> list[list[Recipe]]:
    """Worlds are shuffled within a group, so that a name says nothing of a family."""
    if suite == "hidden":
        half: list[Recipe] = [
            *(partial(_particles, name, m) for name in particles.FAMILIES for m in (False, True)),
            *(partial(_random, k, 2) for k in (3, 3, 4, 4)),
        ]
        return [half, half]
    if suite == "open":
        return [[partial(_open, band) for band in [*grammar.SIZES] * 5]]
    if suite == "unseen":
        return [[partial(_unseen, family) for family in unseen.FAMILIES * 2]]
    copies = 5 if suite == "frontier" else 3
    planted = [partial(_lawful, family) for family in lawful.SUITES[suite]]
    return [[*planted * copies, *[partial(_random, lawful.K, lawful.S)] * 4]]


@lru_cache(maxsize=64)
def generate(suite: str, seed: int) -> tuple[HiddenWorld, ...]:
    """For `hidden`, the seen half and then the held-out half."""
    draws = Generator(derive(seed, _STREAM, SUITES_V2.index(suite)))
    forms: set[object] = set()

    def fresh(recipe: Recipe) -> HiddenWorld:
        while True:
            hidden = recipe(draws)
            if hidden and (key := canonical_form(hidden.rule)) not in forms:
                forms.add(key)
                return hidden

    worlds: list[HiddenWorld] = []
    for recipes in _groups(suite):
        group = [fresh(recipe) for recipe in recipes]
        draws.shuffle(group)
        worlds += group
    return tuple(worlds)
