"""What a page shows of its protocol: registration, decisions, corrections and signatures."""

import datetime
from collections.abc import Iterator
from typing import Any, get_args

from babel.dates import format_date
from markupsafe import Markup

from verify.core.claims import syntax
from verify.core.claims.evaluate import stated_key
from verify.core.claims.stated import show, state
from verify.core.numbers import Record
from verify.core.protocol.syntax import Criterion
from verify.measure import show_expression
from verify.publish.formatting import Style
from verify.publish.gate import Entry
from verify.publish.history import Status
from verify.publish.pages import Page
from verify.publish.scope import Block, Scope
from verify.publish.templating import Language

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
_MOST_ROWS = 60
_HEADLINES = ("", "rate", "mean", "value", "difference", "p")


def dated(day: datetime.date, language: Language) -> Markup:
    long = format_date(day, "long", language.locale)
    return Markup('<time datetime="{}">{}</time>').format(day.isoformat(), long)


def status_view(status: Status | None, language: Language) -> dict[str, Any] | None:
    if status is None:
        return None
    claims = status.registration.claims if status.registration else ()
    return {
        "kind": status.kind,
        "date": dated(status.date, language),
        "reason": status.reason,
        "successor": status.successor,
        "question": status.registration.question if status.registration else "",
        "predictions": [
            (claim.name, show_expression(claim.of), claim.forecast, claim.rule)
            for claim in claims
            if isinstance(claim, syntax.Prediction)
        ],
    }


def plan_date(entry: Entry, language: Language) -> Markup:
    """What the plan's date rests on, in a sentence or two."""
    registration, stamp = entry.verified.standing.registration, entry.attested.timestamp
    words = language.strings["protocol"]
    if registration is None:
        return Markup.escape(language.strings["author_chose"])
    if stamp and stamp.trusted:
        authority = Markup("<code>{}</code>").format(stamp.authority)
        basis = Markup.escape(words["by_token"]).format(
            date=dated(stamp.time.date(), language), authority=authority
        )
    elif entry.committed:
        basis = Markup.escape(words["by_git"]).format(date=dated(entry.committed, language))
    else:
        basis = Markup.escape(words["by_word"]).format(date=dated(registration.date, language))
    return Markup("{} {}").format(basis, words["words_unchecked"])


def checklist(entry: Entry, scope: Scope) -> list[Markup | None]:
    """An answer for each criterion, or None where the measure did not test it."""
    answers = []
    for criterion in CRITERIA:
        name = entry.verified.report.protocol.checklist.get(criterion)
        leaf = scope.root.find(tuple(name.split("."))) if name else None
        answers.append(
            scope.show(leaf.number, leaf.record, Style()) if leaf and leaf.number else None
        )
    return answers


def _cells(scope: Scope, record: Record) -> dict[str, Markup]:
    return {field: scope.show(n, record, Style()) for field, n in record.numbers.items()}


def _changes(entry: Entry, scope: Scope) -> Iterator[tuple[str, str | None, Markup | None]]:
    """Each number that a correction changes or drops, then those that it adds."""
    past = entry.verified.standing.before
    earlier = {name: dict(values) for name, values in past.stated.items()}
    added = []
    for record in entry.verified.records if earlier else ():
        for field, number in record.numbers.items():
            before = earlier.get(record.claim.name, {}).pop(stated_key(record, number), None)
            if before is None:
                if field in _HEADLINES or number.kind == "truth":
                    added.append((number.name, None, scope.show(number, record, Style())))
            # A bound or a rounded value may hold of two quite different numbers.
            elif before != state(number) and not (
                past.only_adds and number.stated is not None and before == show(number.stated)
            ):
                yield number.name, before, scope.show(number, record, Style())
    for name, values in earlier.items():
        yield from ((f"{name}.{key}".rstrip("."), value, None) for key, value in values.items())
    yield from added


def _variants(entry: Entry, scope: Scope) -> Iterator[tuple[str, Markup, str, Markup]]:
    """Each sensitivity analysis beside its primary one, headline by headline."""
    for variant, primary in entry.verified.report.protocol.sensitivity.items():
        for record in (r for r in entry.verified.records if r.claim.name == variant):
            for number in (n for field, n in record.numbers.items() if field in _HEADLINES):
                below = number.path[len(variant.split(".")) :]
                if (twin := scope.root.find((*primary.split("."), *below))) and twin.number:
                    first = scope.show(twin.number, twin.record, Style())
                    yield twin.name, first, number.name, scope.show(number, record, Style())


def protocol_section(entry: Entry, page: Page) -> Block | None:
    scope, standing, report = page.scope, entry.verified.standing, entry.verified.report
    records = entry.verified.records
    changes = list(_changes(entry, scope))
    view = {
        "question": standing.registration and standing.registration.question,
        "exploratory": standing.exploratory,
        "stopped": (gate := standing.stopped) and (gate, show_expression(gate.when)),
        "sealed": list(standing.sealed.items()),
        "decisions": [
            (
                r.claim.name,
                [(s.name, show_expression(s.of)) for s in r.claim.steps],
                _cells(scope, r),
            )
            for r in records
            if isinstance(r.claim, syntax.Decision)
        ],
        "predictions": [
            (
                r.claim.name,
                show_expression(r.claim.of),
                r.claim.forecast,
                r.claim.rule,
                _cells(scope, r),
            )
            for r in records
            if isinstance(r.claim, syntax.Prediction)
        ],
        "corrects": report.protocol.corrects,
        "changes": changes[:_MOST_ROWS],
        "standing": list(standing.before.decisions.items()),
        "variants": list(_variants(entry, scope))[:_MOST_ROWS],
        "checklist": report.protocol.checklist
        and list(zip(CRITERIA, checklist(entry, scope), strict=True)),
        "warnings": [(w.where.rpartition("/")[2], w.code) for w in entry.warnings],
    }
    if not any(view.values()):
        return None
    body = scope.render(
        "parts/protocol.html", original=entry.original, more=len(changes) > _MOST_ROWS, **view
    )
    title = Markup.escape(scope.language.strings["protocol"]["title"])
    return Block(Markup(f"## {title} {{#registration}}\n\n{body}"))
