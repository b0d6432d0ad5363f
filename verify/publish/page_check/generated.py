"""Makes each generated part of a page again from the report, and compares the two."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from verify.core.findings import Refusal, brief
from verify.core.numbers import ClaimResult, Number, number_name
from verify.core.rows import CONSTANT_BASIS
from verify.publish import codes
from verify.publish.i18n.formatting import Style, unit_of
from verify.publish.i18n.templating import as_text, printable
from verify.publish.markup.document import Element, parse, tidy
from verify.publish.widgets.boards import beats
from verify.publish.widgets.context import Scope, misfit
from verify.publish.widgets.counted import counted
from verify.publish.widgets.number_tree import difference
from verify.publish.widgets.player import replay_at
from verify.publish.widgets.protocol import DesignWarning, protocol_html
from verify.publish.widgets.sheet import ENDS, JOINT
from verify.publish.widgets.spacetime import Drawable, diagram
from verify.publish.widgets.statements import statement_of
from verify.publish.widgets.tables import listed_groups

_KEY = "[data-key]"
_FORMS = ("auto", "number", "percent", "points", "exact", "stated")
_SCALED = ("percent", "points")
_PROTOCOL = (".vm-section", ".vm-own")
_STATEMENTS = ("p", "li", "caption", "th", "td")
_CONTEXT = 25
_DIAGRAM = "compared/diagram.html"
_DRAWING = ("viewbox", "d", "stroke-width", "stroke-linecap", "transform")


class Shown(NamedTuple):
    number: Number
    style: Style


def edited(message: str) -> Refusal:
    return codes.PAGE_EDITED.refusal("", message)


def require_same(what: str, shown: object, due: object) -> None:
    if shown != due:
        raise edited(f"{what} is {brief(shown)} on the page, and {brief(due)} from the report.")


def _traits(link: Element) -> dict[str, str]:
    names = ("data-number", "data-group", "data-value", "data-level")
    card = link.get("href").rpartition("/numbers/")[2].removeprefix("index.html")
    return {"text": link.text, **{n[5:]: link.get(n) for n in names}, "link": card}


class Generated:
    """Each method raises a `Refusal` unless the element is what the report gives."""

    def __init__(self, scope: Scope, warnings: Sequence[DesignWarning]) -> None:
        self.scope, self.warnings = scope, warnings
        self.branches = {printable(branch.name): branch for branch in scope.root.descendants()}
        self.shown: dict[Element, Shown] = {}
        self._numbers: dict[str, tuple[Number, ClaimResult | None]] = {
            printable(number.name): (number, result)
            for result in scope.root.results()
            for number in (difference(result, unit) for unit in result.differences)
        }
        self._numbers |= {n: (b.number, b.result) for n, b in self.branches.items() if b.number}
        self.parts = scope.root.parts()
        self._parts = {printable(part): part for part in self.parts}  # as a page holds them
        self.misleading: dict[Element, str] = {}  # as markup 1 had it, and no build does now

    def number(self, link: Element) -> None:
        name, code = link.get("data-number"), link.get("data-format")
        if name not in self._numbers:
            raise edited(f"The page shows {brief(link.text)} as {brief(name)}: no such number.")
        number, result = self._numbers[name]
        try:
            style = Style.parse(code)
        except ValueError:
            style = Style("")
        if style.form not in _FORMS or not 0 <= (style.digits or 0) <= 15 or link.elements:
            raise edited(f"{name} is not written as a build writes a number.")
        due = _traits(parse(self.scope.bare(number, result, style)).elements[0])
        if reason := misfit(number, result, style):
            self.misleading[link] = reason
        level = link.get("data-level")
        if self.scope.markup < 2 and CONSTANT_BASIS in number.assurance.basis and level != "quoted":
            self.misleading[link] = (
                f"{name} is a figure typed into its claim, so it is only quoted."
            )
            due["level"] = level
            self.scope.notes.levels.add(level)
        for trait, value in _traits(link).items():
            require_same(f"The {trait} of {name}", value, due[trait])
        is_exploratory = result is not None and self.scope.is_exploratory(result)
        is_exploratory |= self.scope.markup > 1 and self.scope.is_uncorrected(number.name)
        if is_exploratory and name in self.branches and not link.has("[data-exploratory]"):
            raise edited(f"{name} is outside the registration, and has lost the mark that says so.")
        self.shown[link] = Shown(number, style)

    def asides(self, page: Element) -> None:
        """Each side and confidence must follow its number. An interval has one for both ends."""
        due: dict[Element, str] = {}
        for parent in page.descendants():
            for link, following in zip_longest(parent.elements, parent.elements[1:]):
                if link not in self.shown:
                    continue
                number, result = self._numbers[link.get("data-number")]
                after = self.shown.get(following)
                is_low_end = after and after.number.path == (*number.path[:-1], "high")
                if (aside := self.scope.aside(number, result)) and not is_low_end:
                    if not (following and following.has(".vm-aside")):
                        raise edited(f"{number.name} has lost the words {brief(str(aside))}.")
                    due[following] = parse(aside).text
        for shown in page.find(".vm-aside"):
            require_same("A word beside a number", shown.text, due.get(shown))

    def counted(self, page: Element) -> None:
        blocks = list(page.find(".vm-counted"))
        if len(blocks) != 1:
            raise edited("The page has lost its block on what was counted.")
        claims = set(blocks[0].get("data-claims").split())
        for name, citation in self.scope.notes.cited.items():
            if citation.result and citation.result.claim.name not in claims:
                raise edited(f"What was counted is not said for {name}.")
        due = parse(counted(self.scope, claims)).elements[0]
        texts = ([line.text for line in block.elements] for block in (blocks[0], due))
        same_statements("In what was counted, a line", *texts)
        if outline_of(blocks[0]) != outline_of(due):
            raise edited("What was counted is not laid out as a build writes it.")

    def groups(self, span: Element) -> None:
        name = span.get("data-groups")
        if name not in self.branches:
            raise edited(f"The page lists the groups of {brief(name)}: no such claim.")
        field, keep = span.get("data-field") or None, span.get("data-nonzero")
        made = listed_groups(self.scope, self.branches[name], field, keep)
        due = parse(made).elements[0]
        require_same(f"The list of {name}", span.text, due.text)
        if [_traits(a) for a in span.elements] != [_traits(a) for a in due.elements]:
            raise edited(f"A group in the list of {name} has another number or level.")

    def beats(self, figure: Element) -> None:
        name = figure.get("data-beats")
        if self.scope.markup < 2 or name not in self.branches:
            raise edited(f"The page compares the arms of {brief(name)}: no such claim.")
        due = parse(beats(self.scope, self.branches[name]).html).elements[0]
        if outline_of(figure) != outline_of(due):
            raise edited(f"Who beats whom is not as {name} has it.")

    def level(self, badge: Element, levels: Iterable[str]) -> None:
        level = badge.get("data-level")
        if level not in levels:
            raise edited(f"The page shows the level {brief(level)}, which none of its numbers has.")
        require_same(
            "A level", badge.text, tidy(self.scope.language.strings["levels"][level]["name"])
        )

    def statement(self, figure: Element) -> None:
        place = figure.get("data-certificate")
        due = [[tidy(statement_of(o).text)] for o in self.scope.certificates_at(place)[1]]
        if [pre.text for pre in figure.find("pre")] not in due:
            raise edited(f"The statement shown for {brief(place)} is not the one that was proved.")

    def diagram(self, figure: Element) -> None:
        def drawing(within: Element) -> list[object]:
            return [
                [part.tag, part.text, *map(part.get, _DRAWING)]
                for drawn in within.find("svg", "code", "pre")
                for part in (drawn, *drawn.elements)
            ]

        place, shown = figure.get("data-diagram"), drawing(figure)
        made = (
            self.scope.render(_DIAGRAM, diagram=diagram(o.certificate), statement=statement_of(o))
            for o in self.scope.certificates_at(place)[1]
            if isinstance(o.certificate, Drawable)
        )
        if not any(drawing(parse(html)) == shown for html in made):
            raise edited(f"The diagram shown for {brief(place)} is not its certificate's.")

    def episode(self, figure: Element) -> None:
        place = figure.get("data-episode")
        due, shown = replay_at(self.scope, place), [code.text for code in figure.find("code")]
        data = figure.get("data-replay"), figure.get("data-offered")
        if data != (due.replay, due.offered) or shown != [
            due.episode["id"],
            due.episode["actions"],
        ]:
            raise edited(f"The episode shown for {brief(place)} is not the recorded one.")

    def table(self, table: Element) -> None:
        """Each number must stand in the row and the column that name it. Call `number` first."""
        head = [row.elements for part in table.find("thead") for row in part.elements]
        heads = head.pop() if head else []
        tops = [top for row in head for top in row for _ in range(_span(top))]
        for row in (row for part in table.elements if part.tag != "thead" for row in part.elements):
            sides = [cell for cell in row.elements if cell.tag == "th"]
            if len(row.elements) != len(heads) or not sides or (tops and len(tops) != len(heads)):
                raise edited("A row of a generated table has gained or lost a cell.")
            keys = [key for side in sides for key in self._keys(side)]
            for column, cell in list(enumerate(row.elements))[len(sides) :]:
                above = [th for th in (heads[column], *tops[column : column + 1]) if th.has(_KEY)]
                for shown in filter(None, map(self.shown.get, cell.find("[data-number]"))):
                    for names in (keys, *map(self._keys, above)):
                        _require_under(shown.number, names)
                    self._heading(heads[column], shown.number)
                self._cell(cell, heads[column].get("data-field") in ENDS)

    def protocol(self, page: Element) -> None:
        """Compares the whole section, since a missing statement misleads like a changed one."""
        due = parse(protocol_html(self.scope.at(""), "compared/protocol.html", self.warnings))
        shown_texts, due_texts = (
            [e.text for section in within.find(".vm-section") for e in section.find(*_STATEMENTS)]
            for within in (page, due)
        )
        if due_texts and not shown_texts:
            raise edited("The page has lost its protocol section.")
        same_statements("In the protocol section, a text", shown_texts, due_texts)
        if list(map(outline_of, page.find(*_PROTOCOL))) != list(
            map(outline_of, due.find(*_PROTOCOL))
        ):
            raise edited("The protocol section is not laid out as a build writes it.")

    def _keys(self, head: Element) -> list[str]:
        if not head.has(_KEY):
            raise edited(f"The row {brief(head.text)} does not say which group it is.")
        key = head.get("data-key")
        keys = [self._parts.get(k, k) for k in ([key] if key in self._parts else key.split(JOINT))]
        label = parse(as_text(JOINT.join(map(self.scope.label, keys)))).text
        require_same(f"The label of {brief(JOINT.join(keys))}", head.text, label)
        return [key for key in keys if key]

    def _cell(self, cell: Element, is_range: bool) -> None:
        """A cell holds a number, an interval or a dash. A word would pass for a result."""
        numbers = [link.text for link in cell.find("[data-number]")]
        due = f" {self.scope.language.strings['to']} ".join(numbers) or "—"
        due = " ".join([due, *(aside.text for aside in cell.find(".vm-aside"))])
        require_same("A cell of a generated table", cell.text, tidy(due))
        shown = [
            self.shown[link].number for link in cell.find("[data-number]") if link in self.shown
        ]
        if len(shown) == 1 and is_range:
            *path, end = shown[0].path
            other = self._numbers.get(printable(number_name((*path, "rank_high"))))
            if end != "rank_low" or not other or other[0].value != shown[0].value:
                raise edited(f"{shown[0].name} has lost the other end of its range.")

    def _heading(self, head: Element, number: Number) -> None:
        """Compares a heading that the build wrote. An author's own heading is not checked."""
        if not (field := head.get("data-field")):
            return
        last = {**ENDS, "value": number.path}.get(field, (field,))
        if number.path[-1] not in last:
            raise edited(f"{number.name} stands in the column of {brief(field)}.")
        words, name = self.scope.language.strings, tidy(self.scope.heading(field))
        if head.text not in (f"{name} ({words['points']})", f"{name} ({words['as_stated']})"):
            require_same(f"The heading over {number.name}", head.text, name)

    def chart(self, figure: Element) -> None:
        """Compares the units of the axes. The rest of a chart is drawn from its table."""
        stars = [marked.tag for marked in figure.find("[data-exploratory]")]
        if self.scope.markup > 1 and "a" in stars and "span" not in stars:
            raise edited("A chart outside the registration has lost the mark that says so.")
        rows = [row.elements for row in figure.find("tr")]
        for column, head in enumerate(rows[0] if rows else ()):
            cells = (cell for row in rows[1:] for cell in row[column : column + 1])
            links = (link for cell in cells for link in cell.find("[data-number]"))
            first = next(filter(None, map(self.shown.get, links)), None)
            if first and (axis := head.get("data-role")) in ("x", "y"):
                units = figure.get(f"data-unit-{axis}"), unit_of(*first)
                require_same(f"The unit of a chart's {axis}", *(u * (u in _SCALED) for u in units))


def same_statements(what: str, shown: Iterable[str], due: Iterable[str]) -> None:
    for text, due_text in zip_longest(shown, due, fillvalue=""):
        _same_statement(what, text, due_text)


def _same_statement(what: str, shown: str, due: str) -> None:
    """Compares two texts, quoting from near their first difference, as messages are short."""
    parting = next((i for i, (a, b) in enumerate(zip_longest(shown, due)) if a != b), 0)
    start = max(0, parting - _CONTEXT)
    require_same(what, shown[start:], due[start:])


def outline_of(element: Element) -> list[object]:
    """An element's text, tags and attributes, but not links, or what `number` compares."""
    outline: list[object] = ["".join(element.text.split())]
    for inner in (element, *element.descendants()):
        kept = {k: v for k, v in inner.attributes.items() if k not in ("href", "data-exploratory")}
        if kept or inner.tag != "a":
            outline.append((inner.tag, kept))
    return outline


def _require_under(number: Number, keys: list[str]) -> None:
    rest = map(printable, number.path)
    if not all(printable(key) in rest for key in keys):
        raise edited(f"{number.name} stands under the label of {brief(JOINT.join(keys))}.")


def _span(cell: Element) -> int:
    span = cell.get("colspan")
    return int(span) if span.isdecimal() and len(span) < 3 else 1
