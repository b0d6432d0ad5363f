"""Goes through a page: generated parts are compared, and all other text is searched for figures."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import msgspec

from verify.checker.trust import Trust
from verify.core import codes as core_codes
from verify.core.findings import Code, Finding, Refusal, brief
from verify.core.verified import VerifiedReport
from verify.publish import codes
from verify.publish.i18n.templating import printable
from verify.publish.markup import tags
from verify.publish.markup.document import Element, tidy
from verify.publish.markup.reading import WORD, Reading
from verify.publish.markup.tricks import folded, foreign, out_of_sight, splices
from verify.publish.markup.typed_numbers import FIRST_SLOT, REORDERING, figures_in
from verify.publish.markup.versions import UNDECLARED, VERSIONS
from verify.publish.markup.wording import Vocabulary, Wording, figure_added
from verify.publish.page_check import beacon, boards, record
from verify.publish.page_check.generated import Generated, edited
from verify.publish.widgets.context import Scope
from verify.publish.widgets.entries import signed_files
from verify.publish.widgets.grid import grouped_by
from verify.publish.widgets.protocol import DesignWarning, design_warnings
from verify.publish.widgets.record import typed_in_report

FRAME = "verified-frame"  # the <meta> that lists what a host puts round our part of a page
_CAPTIONS = ("th", "caption", "figcaption")
# The parts in which a build writes code of its own.
_OWN_CODE = (*tags.COMPARED, *tags.DRAWN, ".vm-check", ".vm-details")
_IN_VIEW = (".vm-counted", ".vm-section", ".vm-signature", "[data-dated]", beacon.MARK)
_MOST_LISTED = 50


def check_page(
    page: Element, verified: VerifiedReport, notices: Sequence[Finding], measure: str
) -> list[Finding]:
    """`notices` are those of the report's own check, some of which the page repeats."""
    return _PageCheck(
        page, verified, design_warnings(verified, notices), measure, _frame(page)
    ).run()


def survey_frame(
    page: Element, verified: VerifiedReport, warnings: Sequence[DesignWarning], measure: str
) -> tuple[list[str], list[Finding]]:
    """For a build: the figures and tags of a host's frame, and what is found besides."""
    check = _PageCheck(page, verified, warnings, measure, None)
    findings = check.run()
    return list(check.framed.elements()), findings


def _frame(page: Element) -> Counter[str]:
    declared = [meta.get("content") for meta in page.find("meta") if meta.get("name") == FRAME]
    try:
        return Counter(msgspec.json.decode(declared[0], type=list[str]) if declared else ())
    except msgspec.DecodeError:
        raise edited(
            "The page's list of what is round it is not one that a build writes."
        ) from None


def _declaration(page: Element) -> tuple[str, Wording]:
    """The version of the page's markup, and its wording."""
    declarations = list(page.find("[data-wording]")) or [Element("div", {"data-wording": "{}"})]
    version = declarations[0].attributes.get("data-markup", UNDECLARED)
    if version not in VERSIONS:
        raise core_codes.UNKNOWN_ID.refusal(
            f"page:{declarations[0].line}",
            f"The page's markup {brief(version)} is unknown here. Upgrade verified-measures.",
        )
    try:
        (only,) = declarations
        return version, msgspec.json.decode(only.get("data-wording"), type=Wording)
    except (ValueError, msgspec.DecodeError):
        raise edited(
            "The page's declaration of its labels is not one that a build writes."
        ) from None


class _PageCheck:
    def __init__(
        self,
        page: Element,
        verified: VerifiedReport,
        warnings: Sequence[DesignWarning],
        measure: str,
        frame: Counter[str] | None,
    ) -> None:
        self.page, self.verified = page, verified
        sections = list(page.find(tags.SECTION))
        self.ours = {e for section in sections for e in (section, *section.descendants())}
        self.frame, self.framed = frame, Counter[str]()  # as declared, and as met
        self.version, self.wording = _declaration(page)
        # A minifier drops a `lang` that only repeats the page's.
        code = next(filter(None, (e.get("lang") for e in (*sections, *page.find("html")))), "")
        try:
            self.vocabulary = Vocabulary(self.version, code)
        except Refusal:
            raise core_codes.MALFORMED.refusal("", f"{brief(code)} is no language.") from None
        language, labels = self.vocabulary.reworded(self.wording.words), self.wording.labels
        scope = Scope(language, self.vocabulary.templates, labels=labels, markup=int(self.version))
        translations = self.wording.translations if scope.markup > 1 else {}
        self.scope = replace(scope, translations=translations).about(verified, measure)
        self.generated = Generated(self.scope, warnings)
        self.findings: list[Finding] = []
        self.settled: set[Element] = set()  # their text was compared, and is not searched

    def _note(self, code: Code, element: Element, message: str) -> None:
        self.findings.append(code.at(f"page:{element.line}" if element.line else "", message))

    def _added(self, element: Element, what: str, message: str) -> None:
        """A figure or a tag of no report. Only a host's frame may have one, which it declares."""
        is_declared = self.frame is None or self.framed[what] < self.frame[what]
        if self.ours and element not in self.ours and is_declared:
            self.framed[what] += 1
        else:
            self._note(codes.FIGURE_ADDED, element, message)

    def _each(self, compare: Callable[[Element], None], *marks: str) -> list[Element]:
        elements = [e for e in self.page.find(*marks) if e not in self.settled]
        for element in elements:
            self._hold(compare, element)
        return elements

    def _hold(self, compare: Callable[[Element], None], element: Element) -> None:
        try:
            compare(element)
        except Refusal as refusal:
            self._note(codes.PAGE_EDITED, element, refusal.findings[0].message)

    def run(self) -> list[Finding]:
        generated = self.generated
        for span in self._each(generated.groups, "[data-groups]"):
            self.settled.update((span, *span.elements))
        self.settled.update(self._each(generated.beats, "[data-beats]"))
        self.settled.update(self._each(generated.number, *tags.NUMBERS))
        cited = {c.number.name for c in self.scope.notes.cited.values() if c.number}
        for link, reason in generated.misleading.items():
            self._note(codes.PAGE_MISLEADS, link, f"{reason} The page should be built again.")
        self._hold(generated.asides, self.page)
        if self.scope.markup > 1:
            self._hold(generated.counted, self.page)
            self.settled.update(self.page.find(".vm-aside", ".vm-counted"))
        levels = {"quoted", *self.scope.notes.levels}
        self._each(partial(generated.level, levels=levels), ".vm-level")
        self._each(self._level_of_quotation, "[data-level]")
        for table in self._each(generated.table, ".vm-data"):
            self.settled.update(table.find("[data-key]"))
        self._hold(generated.protocol, self.page)
        self._each(generated.chart, "[data-chart]")
        self._each(generated.statement, "[data-certificate]")
        self._each(generated.diagram, "[data-diagram]")
        self._each(generated.episode, "[data-episode]")
        self._each(self._identity, ".vm-check")
        self._record()
        self._board()
        self._folded()
        self._own_words()
        self._markup()
        self._search()
        if self.framed:
            message = (
                f"The site round the measure holds, unchecked: {', '.join(self.framed)[:500]}."
            )
            self._note(codes.PAGE_UNCHECKED, self.page, message)
        if not cited:
            self._note(core_codes.NOTHING_TO_CHECK, self.page, "The page shows no number.")
        self._note(
            codes.PAGE_UNCHECKED,
            self.page,
            f"{len(cited)} numbers of this page were compared with the report. Its wording is not "
            "checked, nor are its code, images, styles and scripts, or any other page.",
        )
        return list(dict.fromkeys(self.findings))

    def _level_of_quotation(self, element: Element) -> None:
        if element.get("data-level") != "quoted" and not element.has(".vm-level"):
            raise edited(f"{brief(element.text)} is given a level, but is no number of the report.")

    def _identity(self, box: Element) -> None:
        for shown in (code.text for line in box.find(".vm-hash") for code in line.find("code")):
            if shown != self.verified.sha256:
                raise edited(f"The page gives {brief(shown, 70)} as its report's SHA-256.")

    def _record(self) -> None:
        def hold(compare: Callable[[Element, Scope], Iterable[str]], element: Element) -> None:
            for message in compare(element, self.scope):
                self._note(codes.PAGE_UNCHECKED, element, message)

        for compare, mark in (
            (record.dateline, ".vm-dateline"),
            (record.plan_date, "[data-dated]"),
            (record.signature, ".vm-signature"),
        ):
            if not self._each(partial(hold, compare), mark):
                message = f"It has no {mark}, so what it says of that was not compared."
                self._note(codes.PAGE_UNCHECKED, self.page, message)
        self._hold(partial(hold, beacon.seeds), self.page)
        self.settled.update(self.page.find(beacon.MARK))
        self.settled.update(self._each(partial(record.credit, scope=self.scope), ".vm-credit"))
        self._hold(partial(record.original_credits, scope=self.scope), self.page)
        for message in typed_in_report(self.scope):
            self._note(codes.MARKED_FIGURE, self.page, message)

    def _board(self) -> None:
        def hold(compare: Callable[[Element, Generated], Iterable[str]], table: Element) -> None:
            for message in compare(table, self.generated):
                self._note(codes.PAGE_UNCHECKED, table, message)

        if self.scope.markup < 2:
            return
        established = partial(boards.established, signed=signed_files(self.verified, Trust()))
        self.settled.update(self._each(partial(hold, established), "[data-entries]"))
        for table in self._each(partial(hold, boards.changes), "[data-changes]"):
            rows = (row.elements for body in table.find("tbody") for row in body.elements)
            self.settled.update(cell for row in rows for cell in row[::2])  # as it has listed them

    def _folded(self) -> None:
        names = []
        for part in (e for e in folded(self.page) if e.has(*tags.COMPARED)):
            name = part.get("data-number") or part.get("data-group")
            if self.scope.markup < 2 or name in map(printable, self.wording.folded):
                names += [name] if name else []
            elif name or part.has(*_IN_VIEW):
                message = (
                    f"{brief(name or part.text)} is folded away, and its author left it in view."
                )
                self._note(codes.PAGE_MISLEADS, part, message)
        if names:
            listed = ", ".join(dict.fromkeys(names))[:500]
            self._note(codes.PAGE_UNCHECKED, self.page, f"These are folded away: {listed}.")

    def _own_words(self) -> None:
        wording, language = self.wording, self.scope.language
        for name in self.vocabulary.disguises(wording.words):
            message = f"The page writes {brief(wording.words[name])} for {brief(name)}."
            self._note(codes.PAGE_EDITED, self.page, message)
        for text in wording.marked:
            self._note(codes.MARKED_FIGURE, self.page, f"{brief(text)} is marked as plain text.")
        for key, figure in wording.figures_in_labels(self.generated.parts, language).items():
            message = f"The label of {brief(key)} holds the figure {brief(figure)}."
            self._note(codes.PAGE_EDITED, self.page, message)
        for original, text in wording.translations.items():
            message = f"It translates {brief(original, 300)} as {brief(text, 300)}"
            if added := figure_added(original, text):
                self._note(codes.PAGE_EDITED, self.page, f"{message}, which adds {brief(added)}.")
            else:
                self._note(codes.PAGE_UNCHECKED, self.page, f"{message}.")
        pairs = [f"{k} as {brief(v)}" for k, v in (*wording.labels.items(), *wording.words.items())]
        if pairs:
            listed = "; ".join(pairs[:_MOST_LISTED]) + "; and more" * (len(pairs) > _MOST_LISTED)
            self._note(codes.PAGE_UNCHECKED, self.page, f"In its own words, it writes {listed}.")

    def _markup(self) -> None:
        for element, what in foreign(self.page):
            message = f"No build writes {brief(what)} here, and it can change the figures shown."
            self._added(element, what, message)
        for element, why in out_of_sight(self.page):
            name = brief(element.get("data-number") or element.text)
            self._note(codes.PAGE_EDITED, element, f"{name} {why}.")
        for number, splice in splices(self.page):
            figure = brief(splice)
            message = f"What touches {brief(number.text)} makes another figure of it: {figure}."
            self._note(codes.FIGURE_ADDED, number, message)

    def _search(self) -> None:
        """Searches the text that was not compared for figures."""
        stand_ins = {e: FIRST_SLOT if e in self.generated.shown else WORD for e in self.settled}
        reading = Reading(self.page, stand_ins)
        for element in reading.marked:
            if figures := [found.text for found in figures_in(element.text, self.scope.language)]:
                how = "as quoted or plain" if element.has("[data-mark]") else "as code"
                listed = ", ".join(dict.fromkeys(figures))[:500]
                self._note(codes.MARKED_FIGURE, element, f"Marked {how}, and unchecked: {listed}.")
        ours = {e for part in self.page.find(*_OWN_CODE) for e in part.descendants()}
        for element, text in (passage for passage in reading.code if passage.element not in ours):
            if figures := [found.text for found in figures_in(text, self.scope.language)]:
                listed = ", ".join(dict.fromkeys(figures))[:500]
                self._note(
                    codes.MARKED_FIGURE, element, f"Written as code, and unchecked: {listed}."
                )
        claims = self.verified.report.claims
        names = {*self.generated.branches, *self.wording.labels.values()}
        names |= {column for claim in claims for column in grouped_by(claim)}
        repeatable = {e.text.rstrip("¶") for e in self.page.find(*tags.HEADINGS, ".vm-lead")}
        for element, text in reading.blocks:
            allowed = names if element.tag in _CAPTIONS else set()
            self._search_in(element, tidy(text), allowed)
        for element, text in reading.echoes:
            self._search_in(element, tidy(text), repeatable | names)

    def _search_in(self, element: Element, text: str, allowed: set[str]) -> None:
        if REORDERING.search(text):
            self._note(codes.FIGURE_ADDED, element, "A control character can reverse a figure.")
        if not any(figures_in(text, self.scope.language)):
            return
        for known in sorted({*allowed, *self.wording.marked}, key=len, reverse=True):
            if known in text and any(c.isnumeric() for c in known):
                text = re.sub(rf"(?<![\d.,]){re.escape(known)}(?![.,]?\d|\s?%)", WORD, text)
        for typed in figures_in(text, self.scope.language):
            figure, context = (brief(part.replace(FIRST_SLOT, "…"), 70) for part in typed[:2])
            message = f"The figure {figure}, in {context}, does not come from the report."
            self._added(element, typed.text, message)
