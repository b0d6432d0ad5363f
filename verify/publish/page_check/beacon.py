"""Holds what a page says of a beacon to the report.

What dates the registration may rest on what the site trusts. A sentence is then yielded.
"""

import datetime
from collections.abc import Iterator

from msgspec.structs import replace

from verify.core.findings import brief
from verify.core.protocol.beacon import dating
from verify.publish.markup.document import Element, parse
from verify.publish.markup.versions import WITH_BEACON
from verify.publish.page_check.generated import edited, outline_of, same_statements
from verify.publish.widgets.beacon import beacon_html
from verify.publish.widgets.context import Scope

MARK = "[data-beacon]"


def seeds(page: Element, scope: Scope) -> Iterator[str]:
    assert scope.verified
    status, blocks = scope.verified.protocol_status, list(page.find(MARK))
    if status.draw is None or status.registration is None:
        if blocks:
            raise edited("The page speaks of a beacon, and its report has none.")
        return
    if not blocks or scope.markup < int(WITH_BEACON):
        raise edited("The page does not say where the seeds come from, and what that shows.")
    real, witness = status.attested.timestamp, blocks[0].get("data-beacon").partition("_")[0]
    authority = next((code.text for p in blocks for code in p.find("[data-authority]")), "")
    stamp = real and replace(real, trusted=witness == "token", authority=authority)
    committed = _commit_time(blocks) if witness == "git" else None
    dated = dating(status.registration, status.draw.beacon, stamp, committed)
    due = parse(beacon_html(scope, dated)).elements
    texts = ([block.text for block in side] for side in (blocks, due))
    same_statements("Of the beacon, a text", *texts)
    if list(map(outline_of, blocks)) != list(map(outline_of, due)):
        raise edited("What the page says of the beacon is not laid out as a build writes it.")
    if committed:
        yield "When the plan was committed, beside the beacon's round, is the site's word."
    elif stamp and stamp.trusted and stamp != real:
        yield (
            f"What it says of the seeds rests on a time-stamp that the site ascribes to "
            f"{brief(authority)}: see --authorities."
        )


def _commit_time(blocks: list[Element]) -> datetime.datetime:
    stored = [time.get("datetime") for block in blocks for time in block.find("time")] or [""]
    try:
        return datetime.datetime.fromisoformat(stored[-1]).astimezone(datetime.UTC)
    except (ValueError, OverflowError):
        raise edited(f"{brief(stored[-1])} is no time.") from None
