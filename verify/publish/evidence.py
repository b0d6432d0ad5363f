"""What a number opens to: one card for each claim or group that a page cites."""

from dataclasses import dataclass
from itertools import islice

import msgspec
from markupsafe import Markup

from verify.core.claims import syntax
from verify.core.numbers import Number, NumberPath, Record, number_name
from verify.publish.catalogue import DIFFERENCES
from verify.publish.formatting import Style, spell
from verify.publish.functions import lean_statements
from verify.publish.scope import Scope, anchor, level_of

_COUNTS = ("k", "n", "n_plus", "n_minus", "rows", "errored", "draws")
_PLACES_SHOWN = 12
_STATEMENTS_SHOWN = 2
_READABLE = (".jsonl", ".json", ".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Card:
    anchor: str
    name: str
    level: str
    method: str
    definition: list[tuple[str, str]]
    basis: tuple[str, ...]
    numbers: list[tuple[str, str, str]]  # name, as shown, exact
    places: list[tuple[str, str | None, int, int, int]]  # file, its copy, lines, rows
    more_places: int
    statements: Markup
    exploratory: bool = False


def copy_of(file: str) -> str | None:
    """Evidence is served as .txt, so that a browser shows it and never runs it."""
    return f"{file}.txt" if file.endswith(_READABLE) else None


def cards(scope: Scope) -> list[Card]:
    records: dict[NumberPath, Record] = {}
    settings = []
    for _, number, record in scope.cited.values():
        if record:
            records[record.path] = record
        elif number:
            settings.append(number)
    found = [_card(scope, record) for record in records.values()]
    if settings:
        method, rows = scope.language.strings["methods"]["plan"], _rows(scope, settings)
        found.append(Card("plan", "plan", "plan", method, [], (), rows, [], 0, Markup()))
    return found


def _rows(scope: Scope, numbers: list[Number]) -> list[tuple[str, str, str]]:
    return [
        (n.name, spell(n, Style(), scope.language), spell(n, Style("exact"), scope.language))
        for n in numbers
    ]


def _card(scope: Scope, record: Record) -> Card:
    numbers = [n for f, n in record.numbers.items() if n.name in scope.cited or f in _COUNTS]
    numbers += [
        cited.number
        for unit in record.differences
        if (cited := scope.cited.get(number_name((*record.path, DIFFERENCES, *unit))))
        and cited.number
    ]
    first = next(iter(record.numbers.values()))
    operator = str(record.claim.__struct_config__.tag)
    proved = scope.certificates.under(record) if scope.certificates else iter(())
    owed = list(islice(proved, _STATEMENTS_SHOWN if level_of(first) == "proved" else 0))
    return Card(
        anchor(record.path),
        number_name(record.path),
        level_of(first),
        scope.language.strings["methods"].get(operator.partition(".")[0], operator),
        _definition(record.claim),
        first.ground.basis,
        _rows(scope, numbers),
        [(p.file, copy_of(p.file), p.first, p.last, p.rows) for p in record.places[:_PLACES_SHOWN]],
        max(0, len(record.places) - _PLACES_SHOWN),
        lean_statements(scope, owed) if owed else Markup(),
        scope.is_exploratory(record),
    )


def _definition(claim: syntax.Claim) -> list[tuple[str, str]]:
    from verify.measure import show_expression

    def shown(value: object) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(shown, value))
        return show_expression(value) if isinstance(value, syntax.Expr) else str(value)

    settings = msgspec.structs.asdict(claim)
    if settings.get("unit") == ():
        settings["unit"] = "row"
    return [(k, shown(v)) for k, v in settings.items() if v and k not in ("name", "stated")]
