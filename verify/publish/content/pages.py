"""Reads a page: its front matter, its prose, and whether its languages agree."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import permutations
from posixpath import dirname

import yaml
from markupsafe import Markup

from verify.core.findings import Finding, Refusal, brief, passes, suggest
from verify.measure.headlines import FRONT_MATTER
from verify.publish import codes
from verify.publish.content.folder import SiteFolder
from verify.publish.i18n.typography import typeset
from verify.publish.markup.document import parse
from verify.publish.markup.wording import Vocabulary, Wording, figure_added, text_key
from verify.publish.prose.references import Prose, ToHtml, read_prose
from verify.publish.widgets.charts import default_chart
from verify.publish.widgets.context import Block, Citation, Notes, Scope, misuse
from verify.publish.widgets.record import typed_in_report
from verify.system.text import decode, marked_encoding

RESULTS = ("descriptive", "positive", "negative", "mixed")
_KEYS = ("title", "summary", "result", "labels", "translations")
_LIMITS = ("limits", "limites")
_MOST_DIFFERENCES = 5  # for each line


@dataclass
class Page:
    """What an author wrote. Only this module changes it."""

    file: str
    scope: Scope
    title: str = ""
    summary: Markup = field(default_factory=Markup)
    result: str = RESULTS[0]
    prose: Prose = field(default_factory=Prose)
    head: Block | None = None
    figures: list[Citation] = field(default_factory=list)  # in the summary and in sentences
    notes: Notes = field(default_factory=Notes)
    wording: Wording = field(default_factory=Wording)
    translated: dict[str, str] = field(default_factory=dict)  # where each translation was written

    @property
    def blocks(self) -> list[Block]:
        return self.prose.blocks + ([self.head] if self.head else [])

    @property
    def plain_summary(self) -> str:
        return parse(self.summary).text

    @property
    def failed(self) -> bool:
        return not passes(self.notes.findings)


def read_page(folder: SiteFolder, file: str, scope: Scope, to_html: ToHtml) -> Page:
    """Raises nothing: faults go to the page's notes."""
    page = Page(file, scope)
    try:
        source = _decoded(folder.read(file), file)
        front = FRONT_MATTER.match(source)
        if front is None:
            raise misuse("A page begins with front matter: `---`, `title: …`, `---`.")
        _read_front_matter(front[1] or "", page, to_html)
    except Refusal as refusal:
        page.notes.findings += refusal.placed(f"{file}:1")
        return page
    page.prose = _read_prose(source[front.end() :], front[0].count("\n") + 1, page, to_html)
    for heading in page.prose.headings:
        if heading.tag == "h1":
            message = f"The title is the only # heading. Make {brief(heading.text)} a ## heading."
            title = re.compile(r"^# |^.+\n=+ *$|<h1", re.MULTILINE).search(source, front.end())
            line = source.count("\n", 0, title.start() if title else 0) + 1
            page.notes.findings.append(codes.INVALID_PAGE.at(f"{file}:{line}", message))
    return page


def read_measure_page(folder: SiteFolder, file: str, scope: Scope, to_html: ToHtml) -> Page:
    page = read_page(folder, file, scope, to_html)
    word = scope.language.strings["limits"]
    has_limits = any(
        heading.get("id") in _LIMITS
        or heading.text.casefold().strip("¶# ") in _LIMITS
        or heading.text.casefold().startswith(word.casefold())
        for heading in page.prose.headings
    )
    if not has_limits and (page.prose.text.strip() or not page.failed):
        message = f"Say what this does not show, under `## {word}` or a heading with {{#limits}}."
        page.notes.findings.append(codes.LIMITS_MISSING.at(file, message))
    own = page.scope.at(f"{file}:1")
    page.head = page.prose.take_head_chart() or default_chart(own)
    page.notes.add(own.notes)
    return page


def declare_wording(page: Page, vocabulary: Vocabulary) -> None:
    """Settles what a measure's page declares, and notes the words that its check would refute."""
    language, parts = page.scope.language, page.scope.root.parts()
    wording = Wording(page.scope.labels, tuple(page.notes.marked))
    # The check lets a label repeat its key's figure only if the report has that key.
    labels = (wording.labels[key] for key in wording.figures_in_labels(parts, language))
    words = vocabulary.differences(language, parts)
    if not (page.scope.verified and page.scope.verified.protocol_status.draw):
        words = {name: word for name, word in words.items() if not name.startswith("beacon.")}
    folded = tuple(sorted(page.prose.folded))
    marked = (*wording.marked, *labels)
    page.wording = Wording(wording.labels, marked, folded, words, page.scope.translations)
    notices = (codes.MARKED_FIGURE.at(dirname(page.file), m) for m in typed_in_report(page.scope))
    page.notes.findings += notices
    for name in vocabulary.disguises(words):
        message = (
            f"{brief(words[name])} for {brief(name)} holds a figure or passes for another word, so "
            "`verify PAGE` will refute the pages that use it. Reword it."
        )
        where = f"templates/strings/{language.code}.yml"
        page.notes.findings.append(codes.MISLEADING_WORD.at(where, message))


def _decoded(data: bytes | None, file: str) -> str:
    if data is None:
        advice = "Write it, or change `languages` in mkdocs.yml."
        raise codes.PAGE_MISSING.refusal(file, f"This page is absent. {advice}")
    try:
        return re.sub(r"\r\n?", "\n", decode(data, file, marked_encoding(data)))
    except Refusal as refusal:
        (fault,) = refusal.findings
        raise codes.INVALID_PAGE.refusal(fault.where, fault.message) from None


def _read_prose(source: str, first_line: int, page: Page, to_html: ToHtml) -> Prose:
    prose = read_prose(source, page.file, first_line, page.scope, to_html)
    page.notes.add(prose.notes)
    page.figures += prose.figures
    return prose


@contextmanager
def _on_line(page: Page, line: int) -> Iterator[Scope]:
    """A scope for one line of the front matter. Its notes and its refusals get that place."""
    scope = page.scope.at(f"{page.file}:{line}")
    try:
        yield scope
    except Refusal as refusal:
        raise Refusal(*refusal.placed(scope.where)) from None
    finally:
        page.notes.add(scope.notes)


def _entries(node: yaml.Node | None, page: Page) -> Iterator[tuple[str, yaml.Node, int]]:
    """The name, the value and the line of each entry of a mapping."""
    if not isinstance(node, yaml.MappingNode):
        raise misuse("Write one `name: text` on each line here.")
    seen = set()
    for key, value in node.value:
        with _on_line(page, line := key.start_mark.line + 2):
            if (name := _scalar(key)) in seen:
                raise misuse(f"{brief(name)} is given twice. Keep one.")
        seen.add(name)
        yield name, value, line


def _scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise misuse("This must be text. Put it in quotes if it begins with `{{` or `[`.")
    return str(node.value).strip()


def _read_front_matter(text: str, page: Page, to_html: ToHtml) -> None:
    try:
        tree = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a character is not allowed"
        raise codes.INVALID_PAGE.refusal(
            f"{page.file}:{mark.line + 2 if mark else 1}",
            f"This is not YAML: {problem}. Put text that holds `: ` in quotes.",
        ) from None
    summary, summary_line, labels = "", 1, {}
    for key, node, line in _entries(tree, page):
        with _on_line(page, line) as scope:
            if key == "title":
                if re.search(r"\{\{(?!\s*plain\()", _scalar(node)):
                    raise misuse("A title holds no reference. Cite the number in the summary.")
                page.title = scope.words(_scalar(node).replace("\n", " "))
            elif key == "summary":
                summary, summary_line = _scalar(node).replace("\n", " "), line
            elif key == "result":
                if _scalar(node) not in RESULTS:
                    raise misuse(f"That is no result. {suggest(_scalar(node), RESULTS)}")
                page.result = _scalar(node)
            elif key == "labels":
                for name, label, label_line in _entries(node, page):
                    with _on_line(page, label_line) as own:
                        labels[name] = own.words(_scalar(label), name)
            elif key == "translations":
                _read_translations(node, page)
            else:
                raise misuse(f"Front matter has no {brief(key)}. {suggest(key, _KEYS)}")
    page.scope = replace(page.scope, labels=labels)
    if not page.title:
        raise misuse("The front matter needs a `title`.")
    with _on_line(page, summary_line):
        prose = _read_prose(summary, summary_line, page, to_html)
        if prose.blocks:
            raise misuse("A summary holds no table or chart. Move it to the body.")
    page.summary = prose.filled(to_html(prose.text).removeprefix("<p>").removesuffix("</p>"))


def _read_translations(node: yaml.Node, page: Page) -> None:
    translations = dict(page.scope.translations)
    for original, entry, line in _entries(node, page):
        with _on_line(page, line) as scope:
            page.translated[text_key(original)] = scope.where
            if not (text := text_key(_scalar(entry))):
                raise misuse("This translation is empty. Write it after the colon.")
            if figure := figure_added(original, text):
                message = f"The original lacks {brief(figure)}. Keep its figures as they are."
                scope.notes.findings.append(codes.TYPED_FIGURE.at(scope.where, message))
            else:
                translations[text_key(original)] = typeset(text, scope.language)
    page.scope = replace(page.scope, translations=translations)


def unused_translations(page: Page, texts: Iterable[str]) -> Iterator[Finding]:
    """`texts` are those that the measure's pages can show."""
    known = list(filter(None, map(text_key, texts)))
    for original, where in page.translated.items():
        if original not in known:
            nearest = get_close_matches(original, known, 1, 0)
            advice = "".join(f" The nearest is {brief(text, 1000)}." for text in nearest)
            message = f"No question, reason, credit or source reads exactly so.{advice}"
            yield codes.UNUSED_TRANSLATION.at(where, message)
        elif original not in page.scope.translations and page.scope.verified is None:
            yield codes.UNUSED_TRANSLATION.at(where, "It adds a figure, so the original is shown.")


def disagreements(pages: Sequence[Page]) -> Iterator[Finding]:
    """What one language cites and another does not, unless the other could not be read whole."""
    unread = {codes.INVALID_PAGE.name, codes.PAGE_MISSING.name, codes.UNKNOWN_NUMBER.name}
    for page, other in permutations(pages, 2):
        if not page.title or any(finding.code in unread for finding in other.notes.findings):
            continue
        by_line: dict[str, list[str]] = {}
        for name, citation in page.notes.cited.items():
            if name not in other.notes.cited:
                by_line.setdefault(citation.where, []).append(name)
        for where, names in by_line.items():
            more = len(names) - _MOST_DIFFERENCES
            some = ", ".join(names[:_MOST_DIFFERENCES]) + (f" and {more} more" if more > 0 else "")
            message = f"{some}: cited here, but not in {other.file}. Cite the same in both."
            yield codes.LANGUAGES_DIFFER.at(where, message)
        if page is pages[0] and page.result != other.result:
            message = f"The result is {other.result} here, and {page.result} in {page.file}."
            yield codes.LANGUAGES_DIFFER.at(other.file, message)
