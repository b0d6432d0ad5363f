"""The `beacon` of measure.yml, and how it stands to the one that was registered."""

import datetime
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from verify.core.findings import Finding, brief
from verify.core.format.plan import LabStudy, Sha256, Study
from verify.core.protocol.beacon import QUICKNET, round_from
from verify.core.protocol.registration import PLAN_CHANGED
from verify.core.protocol.syntax import Beacon, Chain
from verify.measure.items import Item

ROUND_FILE = "beacon.json"
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400}
_DELAY = re.compile(r"(?:in )?([0-9]{1,6}) ?([a-z]+)")


class AskedBeacon(NamedTuple):
    when: int | datetime.datetime | datetime.timedelta  # a round, a time, or a delay
    chain: str  # its hash
    studies: tuple[str, ...]  # empty for every lab study
    where: str

    def round_on(self, chain: Chain, now: datetime.datetime) -> int:
        if isinstance(self.when, int):
            return self.when
        time = now + self.when if isinstance(self.when, datetime.timedelta) else self.when
        return round_from(chain, time)

    def allows(self, beacon: Beacon) -> bool:
        """Whether registering it may have given this one. A delay may have given any round."""
        when = self.when
        if isinstance(when, datetime.datetime):
            when = round_from(beacon.chain, when)
        return (
            self.chain == beacon.chain.hash
            and (isinstance(when, datetime.timedelta) or when == beacon.round)
            and (not self.studies or set(self.studies) == set(beacon.studies))
        )


def read_beacon(item: Item, studies: Mapping[str, Study | None]) -> AskedBeacon:
    if not isinstance(item.value, dict):
        item = Item({"when": item}, item.where, key_where=item.key_where)
    given = item.fields(("when", "studies", "chain"))
    labs = [name for name, study in studies.items() if study is None or isinstance(study, LabStudy)]
    if not labs:
        raise item.key_refusal("A beacon gives seeds to a lab's study that is not sealed. Add one.")
    chain = QUICKNET.hash
    if "chain" in given and given["chain"].text() != QUICKNET.id:
        advice = "Give the chain's hash, in 64 hexadecimal digits, or leave it out for quicknet."
        chain = given["chain"].conforming(given["chain"].text().lower(), Sha256, advice)
    listed = [each.choice(labs) for each in given["studies"].each()] if "studies" in given else []
    return AskedBeacon(_when(item.required("when")), chain, tuple(listed), item.key_where)


def _when(item: Item) -> int | datetime.datetime | datetime.timedelta:
    text = item.text()
    if re.fullmatch("[0-9_]+", text):
        return item.integer()
    if delay := _DELAY.fullmatch(text):
        for unit, seconds in _UNITS.items():
            if unit.startswith(delay[2]):
                return datetime.timedelta(seconds=int(delay[1]) * seconds)
    with suppress(ValueError):
        time = datetime.datetime.fromisoformat(re.sub(" ?UTC$", "Z", text))
        if time.tzinfo:
            return time
    raise item.refusal(
        f"{brief(text)} names no round. Give a delay such as `2 hours`, a time with its zone such "
        "as `2030-01-31 09:00 UTC`, or a round's number."
    )


def beacon_changes(
    asked: AskedBeacon | None, registered: Beacon | None, is_correction: bool, where: str
) -> Iterator[Finding]:
    """How measure.yml departs from its registration. A correction need not repeat the beacon."""
    if registered is None:
        if asked:
            message = "No beacon was registered. Remove it, or register a new measure."
            yield PLAN_CHANGED.at(asked.where, message)
    elif not (asked.allows(registered) if asked else is_correction):
        yield PLAN_CHANGED.at(
            asked.where if asked else where,
            f"The registered beacon is round {registered.round} of the chain "
            f"{registered.chain.hash}, for {', '.join(registered.studies)}. Put it back.",
        )
