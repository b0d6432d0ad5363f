"""Finds the measures that are pending, corrected or retracted. Each keeps its address."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from verify.core.findings import Code, Finding, Refusal, Verdict
from verify.core.format.report import Report
from verify.core.protocol.beacon import beacon_of
from verify.core.protocol.registration import departures, read_registration
from verify.core.protocol.syntax import Registration
from verify.measure import Measure, locate
from verify.measure.beacon import beacon_changes
from verify.measure.headlines import Amendment, PublishedPages, replay
from verify.measure.protocol import REGISTRATION_FILE
from verify.measure.withdrawn import Withdrawals
from verify.publish.content.folder import SiteFolder

SHOWN_AS_NOTICE = Code("shown-as-notice", Verdict.VERIFIED, "A measure has a page, and no result.")


@dataclass(frozen=True)
class Status:
    """Why a measure is not, or no longer, a result."""

    kind: Literal["pending", "superseded", "retracted"]
    date: datetime.date
    reason: str = ""
    successor: str = ""  # the measure that corrects it
    registration: Registration | None = None
    file: bytes = b""  # the registration, as it is stored


@dataclass
class History:
    statuses: dict[str, Status] = field(default_factory=dict)  # by measure
    identities: dict[str, str] = field(default_factory=dict)  # measures, by their reports' hashes
    reports: dict[str, str] = field(default_factory=dict)  # each measure's last report's hash
    amendments: dict[str, list[Amendment]] = field(default_factory=dict)  # by measure
    findings: list[Finding] = field(default_factory=list)


def read_history(folder: SiteFolder, measures: Mapping[str, Measure | Refusal]) -> History:
    history = History()
    try:
        ledger = folder.ledger()
        history.findings += ledger.broken_promises()
        history.findings += (*PublishedPages(ledger).rewritten(), *Withdrawals(ledger).breaches())
    except Refusal as refusal:
        return History(findings=list(refusal.findings))
    history.identities = {found: name for name in measures if (found := folder.report_hash(name))}
    history.identities |= {e.sha256: e.measure for e in ledger.entries if e.event != "registered"}
    registered = {e.sha256 for e in ledger.entries if e.event == "registered"}
    history.reports = {name: id for id, name in history.identities.items() if id not in registered}
    history.amendments = {name: replay(ledger, name)[1] for name in ledger.standing()}
    corrections = {}
    for name, measure in measures.items():
        if isinstance(measure, Refusal) or ledger.find(name, "retracted"):
            continue
        if corrects := measure.design.stored.corrects:
            status = Status("superseded", measure.date, corrects.reason, measure.id)
            corrections[corrects.report] = status
        if not measure.report_folder.exists():
            _note_pending(folder, measure, history)
    for entry in ledger.entries:
        if entry.corrects:
            corrections[entry.corrects] = Status(
                "superseded", entry.date, entry.reason, entry.measure
            )
    for identity, status in corrections.items():
        if identity in history.identities:
            history.statuses[history.identities[identity]] = status
    for entry in ledger.entries:
        if entry.event == "retracted":
            history.statuses[entry.measure] = Status("retracted", entry.date, entry.reason)
    return history


def _note_pending(folder: SiteFolder, measure: Measure, history: History) -> None:
    place = f"measures/{measure.id}/{REGISTRATION_FILE}"
    try:
        if (file := folder.read(place)) is None:
            return
        registration = read_registration(file)
        planned = Report(None, measure.plan, measure.claims, {}, {})
        changes = list(departures(planned, registration, (), complete=False))
        changes += beacon_changes(
            measure.design.beacon, beacon_of(registration), False, measure.where
        )
    except Refusal as refusal:
        history.findings += (Finding(f.code, place, f.message, f.verdict) for f in refusal.findings)
        return
    history.findings += (locate(measure, change) for change in changes)
    history.statuses[measure.id] = Status(
        "pending", registration.date, registration=registration, file=file
    )
