"""The sections that follow the prose of a measure's page."""

from collections.abc import Callable

import msgspec
from markupsafe import Markup

from verify.core.protocol.beacon import dating
from verify.publish.content.collect import Entry
from verify.publish.content.pages import Page
from verify.publish.i18n.templating import as_text
from verify.publish.markup.versions import USUAL, WITH_BEACON
from verify.publish.markup.wording import Wording
from verify.publish.widgets import player
from verify.publish.widgets.beacon import beacon_html
from verify.publish.widgets.changes import changes
from verify.publish.widgets.context import Block, Notes, Scope
from verify.publish.widgets.counted import counted
from verify.publish.widgets.entries import entries
from verify.publish.widgets.protocol import protocol_html


def _amendments(entry: Entry, page: Page) -> Block | None:
    language = page.scope.language
    if not (amendments := entry.amendments[language.code]):
        return None
    heading = f"## {as_text(language.strings['amendments']['title'])} {{#amendments}}"
    body = page.scope.render("parts/amendments.html", amendments=amendments)
    return Block(Markup(f"{heading}\n\n{body}"))


def _changes(entry: Entry, page: Page) -> Block | None:
    if not (follows := entry.measure.follows):
        return None
    lines = changes(page.scope, entry.earlier) if entry.earlier else None
    body = page.scope.render("parts/changes.html", follows=follows, lines=lines)
    title = as_text(page.scope.language.strings["editions"]["title"])
    return Block(Markup(f"## {title} {{#changes}}\n\n{body}"))


def _entries(entry: Entry, page: Page) -> Block | None:
    cited = (citation.result for citation in page.notes.cited.values())
    if not (claims := {result.claim.name for result in cited if result and result.standing}):
        return None
    names = {by.fingerprint: by.signer for _, by in entry.signed}
    body = entries(page.scope, claims, entry.signed, names)
    title = as_text(page.scope.language.strings["entries"]["title"])
    return Block(Markup(f"## {title} {{#entries}}\n\n{body}"))


def _protocol(entry: Entry, page: Page) -> Block | None:
    body = protocol_html(page.scope, "parts/protocol.html", entry.warnings, entry.original)
    if any(map(page.scope.is_uncorrected, (*page.notes.cited, *page.scope.notes.cited))):
        body += page.scope.render("parts/uncorrected.html")
    title = Markup.escape(page.scope.language.strings["protocol"]["title"])
    return Block(Markup(f"## {title} {{#registration}}\n\n{body}")) if body else None


def _beacon(entry: Entry, page: Page) -> Block | None:
    status = entry.verified.protocol_status
    if not (status.registration and status.draw):
        return None
    stamp, beacon = status.attested.timestamp, status.draw.beacon
    body = beacon_html(page.scope, dating(status.registration, beacon, stamp, entry.committed))
    title = as_text(page.scope.language.strings["beacon"]["title"])
    return Block(Markup(f"## {title} {{#beacon}}\n\n{body}"))


def _an_episode(entry: Entry, page: Page) -> Block | None:
    scope, place = page.scope, player.usual_episode(entry.verified)
    if not place or any(player.SCRIPT in block.scripts for block in page.blocks):
        return None
    block = player.episode(scope, place)
    heading = f"## {as_text(scope.language.strings['player']['title'])} {{#episode}}"
    return block._replace(html=Markup(f"{heading}\n\n{block.html}"))


def _check_in_the_browser(entry: Entry, page: Page) -> Block:
    return Block(page.scope.render("parts/browser.html"), ("check.js",))


SECTIONS: list[Callable[[Entry, Page], Block | None]] = [
    _changes,
    _entries,
    _amendments,
    _protocol,
    _beacon,
    _an_episode,
    _check_in_the_browser,
]


def what_was_counted(scope: Scope, notes: Notes) -> Block:
    """The first section. It is made last, from the notes of all that the page shows."""
    block = counted(scope, {c.result.claim.name for c in notes.cited.values() if c.result})
    title = as_text(scope.language.strings["counted"]["title"])
    return Block(Markup(f"## {title} {{#counted}}\n\n{block}"))


def declaration(entry: Entry, wording: Wording) -> Block:
    """The last section, which is hidden: it tells the check of the page how the page is written."""
    text = as_text(msgspec.json.encode(wording).decode())
    version = WITH_BEACON if entry.verified.protocol_status.draw else USUAL
    return Block(Markup(f'<div hidden data-wording="{text}" data-markup="{version}"></div>'))
