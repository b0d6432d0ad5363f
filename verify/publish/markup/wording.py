"""The words that a page declares as its own, so that its check can tell them from edits.

No report holds them. The check lists them, and refutes those that pass for other words.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import chain
from typing import Annotated, Any
from unicodedata import category, normalize

import msgspec
from msgspec import Meta

from verify.publish.i18n.templating import Language, Templates, merged, shipped
from verify.publish.markup.typed_numbers import REORDERING, SIGN, figures_in, figures_of_key
from verify.publish.markup.versions import frozen_templates

Words = dict[str, str]  # by dotted name, such as "levels.proved.name"

# Names that a page may declare although its markup lacks them, as a new operator's fields.
_OPEN = re.compile(r"(fields|stated|protocol\.rules)\.[^.]+|levels\.[^.]+\.name")
_FIGURE = re.compile(rf"((?<!\w){SIGN})?([.,]?\d+(?:[.,]\d+|\s\d{{3}}(?!\d))*)\s*([%‰]?)")
# Each group gives the prefixes of names whose words can stand in the same place on a page.
_RIVALS = (
    ("true", "false", "levels.", "stated."),
    ("true", "false", "protocol.not_tested"),
    ("true", "false", "protocol.not_reached"),
    ("true", "false", "protocol.absent"),
    ("protocol.all_registered", "protocol.exploratory"),
    ("protocol.sealed", "protocol.revealed"),
    ("protocol.promoted", "protocol.not_promoted", "protocol.absent"),
    ("protocol.rest_unchanged", "protocol.more_changes"),
    ("protocol.before", "protocol.now"),
    ("protocol.primary", "protocol.variant"),
    ("protocol.forecast", "fields.observed"),
    ("protocol.criteria.",),
    ("protocol.rules.",),
    ("protocol.warnings.",),
    ("author_chose", "protocol.by_"),
    ("protocol.unsigned", "protocol.signed_"),
    ("aside.",),
    ("beacon.",),
    ("beats.",),
    ("entries.",),
    ("counted.",),
)


class Wording(msgspec.Struct, frozen=True, omit_defaults=True):
    """The JSON in a page's `data-wording`."""

    labels: dict[str, str] = {}
    marked: tuple[str, ...] = ()  # titles, labels and captions that hold a `plain` figure
    folded: tuple[str, ...] = ()  # numbers that the author put in a closed <details>
    # Those that differ from the vocabulary of the page's markup.
    words: Annotated[Words, Meta(max_length=2000)] = {}
    translations: dict[str, str] = {}  # of questions, reasons, credits and sources, by `text_key`

    def figures_in_labels(self, keys: Container[str], language: Language) -> dict[str, str]:
        """By key, a figure in its label that is neither marked nor part of one of `keys`."""
        return {
            key: typed.text
            for key, label in self.labels.items()
            if label not in self.marked
            for typed in figures_in(label, language, figures_of_key(key) if key in keys else ())
        }


def text_key(original: str) -> str:
    """A text, however its lines were wrapped and its accents typed."""
    return " ".join(normalize("NFC", original).split())


def figure_added(original: str, translation: str) -> str | None:
    """A figure of a translation that its original lacks. Only the separators may differ."""
    known = _figures(original)
    added = (text for key, text in _figures(translation).items() if key not in known)
    return next(chain(added, REORDERING.findall(translation)), None)


def _figures(text: str) -> dict[str, str]:
    text = "".join(c for c in text if category(c) != "Cf")
    figures = {c: c for c in text if category(c) in ("Nl", "No")}
    for found in _FIGURE.finditer(text):
        sign = (found[1] or "") if found[1] in (None, "+", "±") else "-"
        figures[sign + re.sub(r"\D", ".", found[2]) + found[3]] = found[0].strip()
    return figures


class Vocabulary:
    """The frozen words of one version of the markup, in one language."""

    def __init__(self, version: str, code: str) -> None:
        self.templates = frozen_templates(version)
        self._language = self.templates.language(code)
        self._words = _flat(self._language.strings)

    def _covered(self, words: Words) -> Words:
        return {k: word for k, word in words.items() if k in self._words or _OPEN.fullmatch(k)}

    def differences(self, language: Language, fields: Container[str]) -> Words:
        """What a page in `language` declares. `fields` are those that its report gives."""
        words = self._covered(_flat(language.strings))
        unused = {f"fields.{field}" for field in language.strings["fields"] if field not in fields}
        unused -= self._words.keys()
        return {
            k: word for k, word in words.items() if word != self._words.get(k) and k not in unused
        }

    def reworded(self, words: Words) -> Language:
        """The language of a page that declares these words."""
        strings = self._language.strings
        for name, word in self._covered(words).items():
            nested: Any = word
            for part in reversed(name.split(".")):
                nested = {part: nested}
            strings = merged(strings, nested)
        return Language(self._language.code, self._language.locale, strings)

    def disguises(self, words: Words) -> Iterator[str]:
        """The names of declared words that hold a figure, or that pass for a rival.

        A word passes for a rival when it is the rival's, and not its own, in the frozen vocabulary,
        in the shipped one, or among the page's other words.
        """
        if not words:
            return
        known = [
            _meanings(*(self._covered(_flat(each.language(code).strings)) for code in ("en", "fr")))
            for each in (self.templates, Templates(shipped()))
        ]
        on_page = _meanings(self._words | self._covered(words))
        for name, word in words.items():
            rivals = tuple(start for group in _RIVALS if name.startswith(group) for start in group)
            owners = [meanings[_folded(word)] for meanings in known]
            others = [names for names in owners if name not in names]
            others.append(on_page[_folded(word)])
            passes = rivals and any(k != name and k.startswith(rivals) for k in chain(*others))
            # The protocol's sentences are searched for figures where the page shows them.
            if passes or (not name.startswith("protocol.") and any(c.isnumeric() for c in word)):
                yield name


def _folded(word: str) -> str:
    return " ".join(word.casefold().split())


def _meanings(*vocabularies: Words) -> dict[str, set[str]]:
    """The names that have each word, whatever its case and spacing."""
    meanings = defaultdict(set)
    for words in vocabularies:
        for name, word in words.items():
            meanings[_folded(word)].add(name)
    return meanings


def _flat(strings: Mapping[str, object], prefix: str = "") -> Words:
    words: Words = {}
    for name, entry in strings.items():
        if isinstance(entry, dict):
            words |= _flat(entry, f"{prefix}{name}.")
        elif isinstance(entry, str):
            words[prefix + name] = entry
    return words
