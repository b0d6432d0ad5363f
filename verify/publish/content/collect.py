"""Reads and checks all that a site publishes: every report, measure and page."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from msgspec import structs

from verify.checker.checking import Checker
from verify.core import codes as core_codes
from verify.core.claims.operators import Quote
from verify.core.findings import Finding, Refusal, Verdict
from verify.core.format.plan import SourceStudy
from verify.core.ports import Registry
from verify.core.verified import VerifiedReport
from verify.measure import Measure, ids, staleness
from verify.measure.protocol import REGISTRATION_FILE
from verify.publish import codes
from verify.publish.content import leaks
from verify.publish.content.amendments import AmendmentView, amendment_views
from verify.publish.content.editions import boards_among, latest
from verify.publish.content.folder import CONFIG, SOURCES
from verify.publish.content.history import SHOWN_AS_NOTICE, History, Status, read_history
from verify.publish.content.pages import (
    Page,
    declare_wording,
    disagreements,
    read_measure_page,
    read_page,
    unused_translations,
)
from verify.publish.content.policy import breaches
from verify.publish.content.requirements import unlisted
from verify.publish.content.settings import Settings
from verify.publish.i18n.templating import Language, Tree
from verify.publish.i18n.typography import typeset
from verify.publish.markup.wording import text_key
from verify.publish.widgets.context import Citation, Scope
from verify.publish.widgets.entries import Signed, signed_files
from verify.publish.widgets.protocol import DesignWarning, design_warnings

_GENERATED = ("archive", "assets", "rules")
_UNCHECKED = (".html", ".htm", ".markdown", ".mdown", ".mkdn", ".mkd")


@dataclass
class Entry:
    """A measure whose report is verified, with its page in each language."""

    measure: Measure
    verified: VerifiedReport
    pages: dict[str, Page]
    images: Tree
    committed: datetime.datetime | None  # when git shows the registration, before the report
    warnings: Sequence[DesignWarning]
    original: str  # the measure that it corrects
    status: Status | None
    amendments: dict[str, list[AmendmentView]]  # by language
    signed: Signed  # the files of a board's entries
    earlier: VerifiedReport | None = None  # of the edition that it follows, unless withdrawn
    later: str = ""  # the latest edition of its board, if that is another
    cited_by_host: dict[str, Citation] = field(default_factory=dict)


@dataclass
class Notice:
    """A measure that keeps its address, with no number on it."""

    id: str
    date: datetime.date
    status: Status
    pages: dict[str, Page]  # only their titles and their translations are used
    sha256: str  # of the report that it had, if any: its feed entry keeps that id


@dataclass
class Content:
    registry: Registry
    entries: list[Entry] = field(default_factory=list)  # the latest first
    notices: list[Notice] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)  # measures without a verified report
    written: dict[str, dict[str, Page]] = field(default_factory=dict)  # by name, then language
    sources: Tree = field(default_factory=dict)  # all of site_src/
    findings: list[Finding] = field(default_factory=list)
    boards: dict[str, str] = field(default_factory=dict)  # where each stable address leads

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is not Verdict.VERIFIED]


def examine(settings: Settings, checker: Checker) -> Content:
    """Collects the content. It goes on after a fault, so that one build reports them all."""
    folder, content = settings.folder, Content(checker.registry)
    checker, measures = replace(checker, trust=folder.trust()), folder.measures()
    history = read_history(folder, measures)
    content.findings += history.findings
    names = sorted(measures.keys() | history.statuses.keys())
    for name in names:
        place, status, entry = f"measures/{name}", history.statuses.get(name), None
        findings: list[Finding] = []
        # A banner gives the correction's reason, in the words of the correction's own pages.
        successor = status.successor if status else ""
        inherited = _headers(successor, measures.get(successor), settings) if successor else {}
        try:
            if isinstance(measure := measures.get(name), Refusal):
                raise measure
            if measure and (status is None or status.kind != "retracted"):
                content.findings += leaks.in_measure(measure, settings)
            if measure and (status is None or status.kind == "superseded"):
                entry = _entry(measure, settings, checker, history, findings, inherited)
        except Refusal as refusal:
            findings += refusal.placed(place)
        if status and entry is None:
            # A withdrawn measure does not stop the build, even if its report fails.
            pages = _headers(name, measure, settings, inherited)
            sha256 = history.reports.get(name, "")
            content.notices.insert(0, Notice(name, ids.date_of(name), status, pages, sha256))
            for page in pages.values():
                content.findings += unused_translations(page, _texts(name, measure, history))
            message = f"It is {status.kind}, and its page shows no number."
            content.findings.append(SHOWN_AS_NOTICE.at(place, message))
        else:
            content.findings += findings
            if entry:
                content.entries.append(entry)
            elif name not in _GENERATED:
                content.broken.append(name)
    content.entries.sort(key=lambda entry: (entry.measure.date, entry.measure.id), reverse=True)
    for name in folder.reports():
        if name not in names:
            message = f"No measure publishes this. Write measures/{name}/, or move it out."
            content.findings.append(codes.MEASURE_MISSING.at(f"data/{name}", message))
    if not names and settings.section:
        message = "There is no measure yet. `verify new NAME --from FILE` drafts one."
        content.findings.append(codes.NO_MEASURE_YET.at("measures", message))
    elif not names:
        message = "There is no measure to publish. Build from the folder that holds measures/."
        content.findings.append(core_codes.NOTHING_TO_CHECK.at("measures", message))
    _read_written(settings, content, {*_GENERATED, *measures})
    _link_editions(content, boards_among(measures), history)
    content.findings += leaks.in_site(settings, content.sources)
    content.findings += unlisted(folder, (entry.measure.plan for entry in content.entries))
    placed = (structs.replace(f, where=folder.relative(f.where)) for f in content.findings)
    content.findings = list(dict.fromkeys(placed))
    return content


def _entry(
    measure: Measure,
    settings: Settings,
    checker: Checker,
    history: History,
    findings: list[Finding],
    inherited: Mapping[str, Page],
) -> Entry | None:
    folder, place, report = settings.folder, f"measures/{measure.id}", f"data/{measure.id}"
    if not measure.report_folder.exists():
        raise codes.REPORT_MISSING.refusal("", f"It has no report. Run `verify run {place}`.")
    checked = checker.check(measure.report_folder)
    findings += (
        structs.replace(f, where=f"{report}/{f.where}".rstrip("/")) for f in checked.findings
    )
    if checked.report:
        findings += staleness(measure, checked.report)
    if (verified := checked.verified) is None:
        return None
    if private := leaks.in_report(measure, verified.files, checker.registry):
        raise Refusal(*private)
    pages, about = {}, Scope(settings.languages[0], settings.templates).about(verified, measure.id)
    for language in settings.languages:
        code = language.code
        scope = replace(about, language=language, translations=_given(measure, inherited, language))
        pages[code] = read_measure_page(folder, f"{place}/{code}.md", scope, settings.to_html)
        declare_wording(pages[code], settings.vocabularies[code])
        registration = verified.protocol_status.registration  # a correction inherits one
        texts = (
            *_texts(measure.id, measure, history),
            registration.question if registration else "",
        )
        findings += unused_translations(pages[code], texts)
    findings += _findings_of(pages)
    findings += (breach for page in pages.values() if not page.failed for breach in breaches(page))
    corrects, committed = verified.report.protocol.corrects, None
    if verified.protocol_status.registration and not corrects:
        committed = folder.committed_before(f"{place}/{REGISTRATION_FILE}", report)
    amended = history.amendments.get(measure.id, [])
    return Entry(
        measure,
        verified,
        pages,
        folder.images(measure.id),
        committed,
        design_warnings(verified, checked.findings),
        history.identities.get(corrects.report, "") if corrects else "",
        history.statuses.get(measure.id),
        {code: amendment_views(amended, p.scope, settings.to_html) for code, p in pages.items()},
        signed_files(verified, checker.trust),
    )


def _link_editions(content: Content, boards: dict[str, list[str]], history: History) -> None:
    standing = {entry.measure.id: entry for entry in content.entries if not entry.status}
    published = {*(e.measure.id for e in content.entries), *(n.id for n in content.notices)}
    for entry in content.entries:
        if (follows := entry.measure.follows) and follows not in {*published, *content.broken}:
            message = f"It follows {follows}, which is no measure here. Mend `follows`."
            content.findings.append(codes.MEASURE_MISSING.at(entry.measure.where, message))
        earlier = standing.get(latest([follows], history.statuses))
        entry.earlier = earlier.verified if earlier else None
    own = (name.removesuffix(".md").removesuffix("/index") for name in content.written)
    taken = {*_GENERATED, *published, *own}
    for name, editions in boards.items():
        last = latest(editions, history.statuses)
        for id in standing.keys() & set(editions) - {last}:
            standing[id].later = last
        if name not in taken:
            content.boards[name] = last or editions[-1]


def _headers(
    name: str,
    measure: Measure | Refusal | None,
    settings: Settings,
    inherited: Mapping[str, Page] | None = None,
) -> dict[str, Page]:
    """Pages read without their report. They may be unfinished, so their faults are ignored."""
    pages = {}
    for language in settings.languages:
        given = _given(measure, inherited or {}, language)
        scope = Scope(language, settings.templates, translations=given)
        file = f"measures/{name}/{language.code}.md"
        pages[language.code] = read_page(settings.folder, file, scope, settings.to_html)
    return pages


def _given(
    measure: Measure | Refusal | None, inherited: Mapping[str, Page], language: Language
) -> dict[str, str]:
    """The translations that a page has before its own: its correction's, then measure.yml's."""
    found = dict(inherited[language.code].scope.translations) if inherited else {}
    given = measure.translations if isinstance(measure, Measure) else {}
    for code in (language.locale.language, language.code):
        texts = given.get(code, {})
        found |= {text_key(whole): typeset(text, language) for whole, text in texts.items()}
    return found


def _texts(name: str, measure: Measure | Refusal | None, history: History) -> Iterator[str]:
    """What a measure's pages may translate."""
    yield from (amendment.reason for amendment in history.amendments.get(name, []))
    if status := history.statuses.get(name):
        yield status.reason
    if isinstance(measure, Measure):
        corrects = measure.design.stored.corrects
        yield from (measure.design.question, corrects.reason if corrects else "")
        yield from (
            study.credit for study in measure.plan.studies if isinstance(study, SourceStudy)
        )
        yield from (claim.source for claim in measure.claims if isinstance(claim, Quote))


def _findings_of(pages: dict[str, Page]) -> list[Finding]:
    own = [finding for page in pages.values() for finding in page.notes.findings]
    return [*own, *disagreements(list(pages.values()))]


def _read_written(settings: Settings, content: Content, taken: set[str]) -> None:
    """Reads the pages under site_src/, and the site's name and description."""
    content.sources, names = settings.folder.sources(), set()
    for path in map(PurePosixPath, content.sources):
        top, *below = path.parts
        if path.suffix == ".md" and top in settings.names:
            names.add("/".join(below))
        elif path.suffix == ".md" and not below:
            message = f"A page goes in its language's folder, such as {SOURCES}/en/."
            content.findings.append(codes.INVALID_PAGE.at(f"{SOURCES}/{path}", message))
        elif path.suffix.lower() in _UNCHECKED or (path.suffix == ".md" and top == "assets"):
            message = "This page would go out unchecked. Make it a .md in a language's folder."
            content.findings.append(codes.INVALID_PAGE.at(f"{SOURCES}/{path}", message))
        elif path.suffix == ".md":
            message = "Its pages are not published: it is none of the `languages` in mkdocs.yml."
            content.findings.append(codes.PAGES_LEFT_OUT.at(f"{SOURCES}/{top}", message))
    for name in sorted(names):
        pages = content.written[name] = {}
        for language in settings.languages:
            file, scope = f"{SOURCES}/{language.code}/{name}", Scope(language, settings.templates)
            if name.removesuffix(".md").partition("/")[0] in taken:
                message = "The build makes a page of this name. Rename this one."
                content.findings.append(codes.INVALID_PAGE.at(file, message))
            pages[language.code] = read_page(settings.folder, file, scope, settings.to_html)
        content.findings += _findings_of(pages)
    for language in settings.languages:
        scope = Scope(language, settings.templates, where=CONFIG)
        scope.words(settings.names[language.code])
        scope.words(str(settings.mkdocs.get("site_description", "")))
        content.findings += scope.notes.findings
