"""A report's protocol as a whole: registration, attestations, correction and pointers."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from msgspec import Struct

from verify.core import codes, strictjson
from verify.core.claims.stated import show
from verify.core.claims.syntax import Stated
from verify.core.findings import Code, Finding, Refusal, Verdict, suggest
from verify.core.numbers import Record
from verify.core.ports import Files, Notary
from verify.core.protocol.registration import departures, lateness, read_registration
from verify.core.protocol.stages import has_run
from verify.core.protocol.standing import Standing
from verify.core.protocol.syntax import CORRECTED, REGISTRATION, Gate, Registration
from verify.core.report import MANIFEST, FileEntry, Report

BAD_CORRECTION = Code(
    "bad-correction",
    Verdict.REFUTED,
    "A correction misnames, predates or unregisters its original.",
)
GATE_CLOSED = Code("gate-closed", Verdict.VERIFIED, "A run stopped at a registered gate.")
_PLACE = f"{MANIFEST}#protocol"


class _EarlierClaim(Struct):
    op: str
    name: str
    stated: dict[str, Stated] = {}


class _Earlier(Struct):
    """What a correction needs of the old report, which may no longer verify."""

    date: str | None
    claims: list[_EarlierClaim]
    files: dict[str, FileEntry]


def review(
    report: Report,
    evidence: Files,
    records: Sequence[Record],
    sealed: dict[str, bool],
    notary: Notary,
    findings: list[Finding],
) -> Standing:
    complete = len({record.claim.name for record in records}) == len(report.claims)
    attested = notary.examine(evidence)
    findings += attested.findings
    registration = earlier = stopped = None
    try:
        if REGISTRATION in report.files:
            registration = read_registration(evidence.read(REGISTRATION))
            findings += departures(report, registration, records, complete)
            if stopped := next(
                (g for g in registration.gates if not has_run(g, report.plan)), None
            ):
                findings.append(_stopped_at(stopped, report, registration))
        stamped = attested.timestamp.time.date() if attested.timestamp else None
        findings += lateness(report, registration, stamped)
        earlier = _corrected(report, evidence)
    except Refusal as refusal:
        findings += refusal.findings
    if complete:
        findings += _loose_pointers(report, records)
    frozen = {claim.name for claim in (registration or report).claims}
    old_claims = earlier.claims if earlier else []
    return Standing(
        registration,
        tuple(claim.name for claim in report.claims if claim.name not in frozen),
        attested,
        sealed,
        {c.name: {key: show(value) for key, value in c.stated.items()} for c in old_claims},
        tuple(claim.name for claim in old_claims if claim.op.startswith("decision.")),
        stopped,
    )


def _stopped_at(gate: Gate, report: Report, registration: Registration) -> Finding:
    given = {claim.name for claim in report.claims}
    absent = ", ".join(
        [claim.name for claim in registration.claims if claim.name not in given][:20]
    )
    return GATE_CLOSED.at(
        REGISTRATION,
        f"The run stopped at the gate before stage {gate.stage} of {gate.study}."
        + (f" These claims are left out: {absent}." if absent else ""),
    )


def _corrected(report: Report, evidence: Files) -> _Earlier | None:
    if (correction := report.protocol.corrects) is None:
        return None
    data = evidence.read(CORRECTED)
    if sha256(data).hexdigest() != correction.report:
        raise BAD_CORRECTION.refusal(CORRECTED, f"This is not report {correction.report}.")
    earlier = strictjson.shaped(strictjson.load(data, CORRECTED), _Earlier, CORRECTED)
    if (earlier.date or "") > str(report.date or ""):
        raise BAD_CORRECTION.refusal(_PLACE, "It is dated before the report that it corrects.")
    if earlier.files.get(REGISTRATION) != report.files.get(REGISTRATION):
        raise BAD_CORRECTION.refusal(
            _PLACE, "A correction keeps its original's registration, and cannot add one."
        )
    return earlier


def _loose_pointers(report: Report, records: Sequence[Record]) -> Iterator[Finding]:
    names = {claim.name for claim in report.claims}
    for name in (name for pair in report.protocol.sensitivity.items() for name in pair):
        if name not in names:
            yield codes.INVALID_CLAIM.at(
                _PLACE, f"There is no claim {name}. {suggest(name, names)}"
            )
    truths = {n.name for record in records for n in record.numbers.values() if n.kind == "truth"}
    for name in report.protocol.checklist.values():
        if name not in truths:
            yield codes.INVALID_CLAIM.at(
                _PLACE, f"{name} is not a true-or-false number. {suggest(name, truths)}"
            )
