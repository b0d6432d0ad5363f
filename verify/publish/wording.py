"""The words that a page declares as its own, so that an audit can tell them from edits.

No report holds them. The audit lists them, and refuses those that pass for other words.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from verify.publish.scope import Scope
from verify.publish.templating import DEFAULTS, Language, Templates, merged

# The build's strings that spell a number or a generated label, or that exempt a figure.
_SPELLING = ("true", "false", "point", "points", "no_group", "as_stated", "colon", "data_credit")
_EXEMPTING = ("label_words", "versioned_words")


class Wording(msgspec.Struct, frozen=True, omit_defaults=True):
    labels: dict[str, str] = {}
    marked: tuple[str, ...] = ()  # titles, labels and captions that hold a `plain` figure
    words: dict[str, str] = {}  # where the site's strings differ from the shipped ones

    def over(self, language: Language) -> Language:
        strings, known = language.strings, words_of(language)
        for name in self.words.keys() & known.keys():
            nested: Any = self.words[name]
            for part in reversed(name.split(".")):
                nested = {part: nested}
            strings = merged(strings, nested)
        return Language(language.code, language.locale, strings)

    def disguises(self, templates: Templates) -> Iterator[str]:
        """Declared words that hold a figure, or that elsewhere name another level or answer."""
        shipped = [words_of(templates.language(code)) for code in ("en", "fr")]
        for name, word in self.words.items():
            owners = {k for words in shipped for k, v in words.items() if v == word.strip().lower()}
            decisive = name.startswith(("levels.", "stated.")) or name in ("true", "false")
            if any(c.isnumeric() for c in word) or (decisive and owners and name not in owners):
                yield name


def shipped_templates() -> Templates:
    return Templates(DEFAULTS.parent)


def words_of(language: Language) -> dict[str, str]:
    strings = language.strings
    words = {name: strings[name] for name in (*_SPELLING, *_EXEMPTING)}
    words |= {f"levels.{name}.name": level["name"] for name, level in strings["levels"].items()}
    for family in ("stated", "fields"):
        words |= {f"{family}.{name}": word for name, word in strings[family].items()}
    return words


def declared(scope: Scope) -> str:
    usual = words_of(shipped_templates().language(scope.language.code))
    own = {name: word for name, word in words_of(scope.language).items() if word != usual.get(name)}
    return msgspec.json.encode(Wording(scope.labels, tuple(sorted(scope.marked)), own)).decode()
