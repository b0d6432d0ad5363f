"""What the templates show, made from checked content. Rendering needs nothing else.

A site may override any template, so the names of these fields are public.
"""

import datetime
from dataclasses import dataclass, replace
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from babel.dates import format_date
from markupsafe import Markup
from msgspec import structs

from verify.core.claims import operators
from verify.core.findings import Finding
from verify.core.format.report import MANIFEST
from verify.core.ports import Signature
from verify.core.protocol.beacon import beacon_of
from verify.core.rows import Level
from verify.explore.prepared import prepared_files
from verify.measure import show_expression
from verify.measure.protocol import REGISTRATION_FILE
from verify.publish.codes import DEAD_LINK
from verify.publish.content.collect import Content, Entry, Notice
from verify.publish.content.history import Status
from verify.publish.content.pages import Page
from verify.publish.content.sections import SECTIONS, declaration, what_was_counted
from verify.publish.content.settings import Settings
from verify.publish.i18n.templating import Language, Tree, subtree
from verify.publish.markup.typed_numbers import figures_in
from verify.publish.page_check.standing import WITHDRAWN, Standing
from verify.publish.widgets import number_cards, protocol, record
from verify.publish.widgets.beacon import awaited
from verify.publish.widgets.context import Block, Notes, Scope
from verify.publish.widgets.spreadsheet import NUMBERS_CSV, numbers_csv
from verify.system.archive import zip_bytes

_LEVELS = (*(level.value for level in Level), "plan")


class Forecast(NamedTuple):
    name: str
    outcome: str
    forecast: str
    rule: str


class StatusView(NamedTuple):
    kind: str
    date: Markup
    reason: str
    successor: str
    question: str
    predictions: list[Forecast]
    originals: list[str]  # of its reason or its question, if the page translates it
    beacon: Markup  # the round that a pending measure waits for


@dataclass(frozen=True)
class Listing:
    """A measure as the archive and the feed list it. One without a result has only this."""

    id: str
    title: str
    date: str
    long_date: str
    updated: str  # as a feed gives a time
    url: str
    status: StatusView | None
    files: Tree  # published beside its page
    sha256: str
    page: Page | None
    is_correction: bool


@dataclass(frozen=True)
class MeasureView(Listing):
    page: Page
    plan_date: Markup
    signatures: tuple[Signature, ...]
    levels: list[str]
    credits: list[Markup]
    original_credits: list[str]
    sections: list[Block]
    cards: list[number_cards.Card]
    checklist: list[Markup | None]
    later: str  # the latest edition of its board, if that is another


@dataclass(frozen=True)
class Edition:
    """The site in one language."""

    language: Language
    name: str
    url: str
    author: str
    install: str
    draft: bool
    measures: list[MeasureView]  # the latest first
    notices: list[Listing]
    written: dict[str, Page]
    broken: list[str]
    faults: list[Finding]
    files: Tree  # assets, and other files that are copied


class SiteView(NamedTuple):
    editions: list[Edition]
    shared: Tree


def site_view(settings: Settings, content: Content, draft: bool = False) -> SiteView:
    if content.faults and not draft:
        raise ValueError("Content with faults can only be shown as a draft.")
    editions = [edition_view(settings, content, each, draft) for each in settings.languages]
    return SiteView(editions, _shared(content, draft))


def edition_view(settings: Settings, content: Content, language: Language, draft: bool) -> Edition:
    name, url = settings.names[language.code], settings.url_of(language)
    assets = settings.templates.files("assets") | subtree(content.sources, "assets")
    own = subtree(content.sources, language.code)
    for board, id in content.boards.items():
        stable = settings.templates.render("latest.html", language, address=quote(id))
        own[f"{board}/index.html"] = stable.encode()
    return Edition(
        language,
        name,
        url,
        str(settings.mkdocs.get("site_author") or name),
        settings.install,
        draft,
        [_measure(entry, language, url) for entry in content.entries],
        [_notice(notice, language, url) for notice in content.notices],
        {name: pages[language.code] for name, pages in content.written.items()},
        content.broken,
        content.faults + [f for f in content.findings if f.code == DEAD_LINK.name],
        {f"assets/{name}": data for name, data in assets.items()}
        | {name: data for name, data in own.items() if not name.endswith(".md")},
    )


def _shared(content: Content, draft: bool) -> Tree:
    """The files of the site's root: the reports, their readable evidence, and Plotly."""
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    tree = {name: data for name, data in content.sources.items() if "/" not in name}
    tree["assets/plotly.min.js"] = Path(str(plotly)).read_bytes()
    withdrawn = {
        name: Standing(status.kind, str(status.date), status.reason, status.successor)
        for name, status in (
            *((entry.measure.id, entry.status) for entry in content.entries),
            *((notice.id, notice.status) for notice in content.notices),
        )
        if status and status.kind != "pending"
    }
    tree[f"reports/{WITHDRAWN}"] = msgspec.json.encode(withdrawn, order="sorted")
    for entry in content.entries:
        name, files = entry.measure.id, entry.verified.files
        if not draft:
            tree[f"reports/{name}.zip"] = zip_bytes(files, name)
            prepared = prepared_files(entry.verified, content.registry)
            tree |= {f"reports/{name}/{file}": data for file, data in prepared}
            sheet = numbers_csv(entry.verified.results)
            # The second is its address on sites of the first release, which others may link to.
            tree |= {f"reports/{name}/{file}": sheet for file in (f"{name}.csv", NUMBERS_CSV)}
        used = {place.file for result in entry.verified.results for place in result.places}
        for file in sorted({MANIFEST} | (used & files.sizes.keys())):
            if copy := number_cards.copy_of(file):
                tree[f"reports/{name}/{copy}"] = files.read(file)
    return tree


def _notice(notice: Notice, language: Language, url: str) -> Listing:
    page = notice.pages[language.code]
    return Listing(
        id=notice.id,
        title=page.title if page.title and not any(figures_in(page.title, language)) else notice.id,
        date=notice.date.isoformat(),
        long_date=format_date(notice.date, "long", language.locale),
        updated=_updated(notice.date, notice.status),
        url=f"{url}{quote(notice.id)}/",
        status=_status(notice.status, page.scope),
        files={REGISTRATION_FILE: notice.status.file} if notice.status.file else {},
        sha256=notice.sha256,
        page=None,
        is_correction=False,
    )


def _measure(entry: Entry, language: Language, url: str) -> MeasureView:
    page, measure, report = entry.pages[language.code], entry.measure, entry.verified.report
    notes, sections = Notes(), []
    notes.add(page.notes)
    for make in SECTIONS:
        scope = page.scope.at(page.file)
        if block := make(entry, replace(page, scope=scope)):
            sections.append(block)
            notes.add(scope.notes)
    notes.cited |= entry.cited_by_host
    sections.insert(0, what_was_counted(page.scope.at(page.file), notes))
    marked = tuple(sorted({*page.wording.marked, *notes.marked}))
    return MeasureView(
        id=measure.id,
        title=page.title or measure.id,
        date=measure.date.isoformat(),
        long_date=format_date(measure.date, "long", language.locale),
        updated=_updated(measure.date, entry.status),
        url=f"{url}{quote(measure.id)}/",
        status=_status(entry.status, page.scope) if entry.status else None,
        files=entry.images,
        sha256=entry.verified.sha256,
        page=page,
        later=entry.later,
        is_correction=report.protocol.corrects is not None,
        plan_date=_plan_date(entry, language),
        signatures=entry.verified.protocol_status.attested.signatures,
        levels=[level for level in _LEVELS if level in notes.levels],
        credits=[record.credit(text, page.scope) for text in record.credits_of(report)],
        original_credits=page.scope.originals(*record.credits_of(report)),
        sections=[*sections, declaration(entry, structs.replace(page.wording, marked=marked))],
        cards=number_cards.cards(page.scope, notes.cited),
        checklist=list(protocol.checklist(page.scope.at(page.file), report).values()),
    )


def _updated(day: datetime.date, status: Status | None) -> str:
    """Only days are known, so the seconds order the changes of one day."""
    if status is None or status.kind == "pending":
        return f"{day}T00:00:00Z"
    return f"{max(day, status.date)}T00:00:0{1 if status.kind == 'superseded' else 2}Z"


def _status(status: Status, scope: Scope) -> StatusView:
    registration = status.registration
    question = registration.question if registration else ""
    beacon = beacon_of(registration)
    return StatusView(
        status.kind,
        record.dated(status.date, scope.language),
        scope.translated(status.reason),
        status.successor,
        scope.translated(question),
        [
            Forecast(c.name, show_expression(c.of), protocol.forecast(scope, c), c.rule)
            for c in (registration.claims if registration else ())
            if isinstance(c, operators.Prediction)
        ],
        scope.originals(status.reason, question),
        awaited(beacon, scope.language) if beacon else Markup(),
    )


def _plan_date(entry: Entry, language: Language) -> Markup:
    status = entry.verified.protocol_status
    if status.registration is None:
        return record.plan_date(language, "author_chose", Markup())
    if (stamp := status.attested.timestamp) and stamp.trusted:
        day = record.dated(stamp.time.date(), language)
        return record.plan_date(language, "by_token", day, stamp.authority)
    day = record.dated(
        entry.committed.date() if entry.committed else status.registration.date, language
    )
    return record.plan_date(language, "by_git" if entry.committed else "by_word", day)
