"""Step 7: a report against its registration, its attestations and the report that it corrects."""

from collections.abc import Iterator, Mapping, Sequence

from verify.core import codes
from verify.core.claims.graph import needs, upstream
from verify.core.claims.operators import Cite, Claim
from verify.core.findings import Code, Finding, Refusal, Verdict, passes, suggest
from verify.core.format.report import Report
from verify.core.numbers import ClaimResult
from verify.core.ports import Files, Notary
from verify.core.protocol.beacon import beacon_of, read_draw
from verify.core.protocol.corrections import PLACE, read_corrected
from verify.core.protocol.multiplicity import uncorrected
from verify.core.protocol.registration import departures, lateness, read_registration
from verify.core.protocol.stages import closed_gates
from verify.core.protocol.syntax import REGISTRATION, ROUND, Gate, Registration
from verify.core.verified import Checked, CorrectedReport, ProtocolStatus

GATE_CLOSED = Code("gate-closed", Verdict.VERIFIED, "A run stopped at a registered gate.")
BEACON_UNUSED = Code(
    "beacon-unused",
    Verdict.VERIFIED,
    "A beacon's round that no registration names was passed over.",
)


def review(
    report: Report,
    evidence: Files,
    results: Sequence[ClaimResult],
    cited: Mapping[str, Checked],
    sealed: dict[str, bool],
    notary: Notary,
) -> tuple[ProtocolStatus, list[Finding]]:
    complete = len({result.claim.name for result in results}) == len(report.claims)
    attested = notary.examine(evidence)
    findings = list(attested.findings)
    registration = stopped = draw = None
    earlier = CorrectedReport()
    exploratory: tuple[str, ...] = ()
    marked: frozenset[str] = frozenset()
    try:
        if REGISTRATION in report.files:
            registration = read_registration(evidence.read(REGISTRATION))
            beacon = beacon_of(registration)
            signed = read_draw(beacon, evidence, notary) if beacon else None
            broken = list(departures(report, registration, results, complete, signed))
            findings += broken
            draw = signed if passes(broken) else None
            exploratory = _exploratory(report.claims, registration, cited)
            if closed := closed_gates(registration.gates, report.plan):
                stopped = closed[0]
                findings.append(_stopped_at(stopped, report, registration))
            marked = uncorrected(registration, closed, results, cited)
        if ROUND in evidence.sizes and not beacon_of(registration):
            findings.append(BEACON_UNUSED.at(ROUND, "No registration names it. It shows nothing."))
        stamped = attested.timestamp.time.date() if attested.timestamp else None
        findings += lateness(report, registration, stamped)
        earlier = read_corrected(report, evidence)
    except Refusal as refusal:
        findings += refusal.findings
    if complete:
        findings += _unknown_names(report, results)
    status = ProtocolStatus(
        registration, exploratory, attested, sealed, earlier, stopped, marked, draw
    )
    return status, findings


def _exploratory(
    claims: Sequence[Claim], registration: Registration, cited: Mapping[str, Checked]
) -> tuple[str, ...]:
    """The claims that are not registered, or that rest on such a claim of a cited report."""

    def borrows(claim: Claim) -> bool:
        if not isinstance(claim, Cite) or claim.report not in cited:
            return False
        asked, theirs = claim.number.path, cited[claim.report].protocol_status.exploratory
        paths = (tuple(name.split(".")) for name in theirs)
        return any(path[: len(asked)] == asked[: len(path)] for path in paths)

    frozen, used = {claim.name for claim in registration.claims}, needs(claims)
    borrowed = {index for index, claim in enumerate(claims) if borrows(claim)}
    return tuple(
        claim.name
        for index, claim in enumerate(claims)
        if claim.name not in frozen or (borrowed and borrowed & {index, *upstream(used, index)})
    )


def _stopped_at(gate: Gate, report: Report, registration: Registration) -> Finding:
    given = {claim.name for claim in report.claims}
    absent = [claim.name for claim in registration.claims if claim.name not in given][:20]
    message = f"The run stopped at the gate before stage {gate.stage} of {gate.study}."
    message += f" These claims are left out: {', '.join(absent)}." if absent else ""
    return GATE_CLOSED.at(REGISTRATION, message)


def _unknown_names(report: Report, results: Sequence[ClaimResult]) -> Iterator[Finding]:
    """Sensitivity analyses and checklist answers that name no claim or number of the report."""
    names = {claim.name for claim in report.claims}
    for name in (name for pair in report.protocol.sensitivity.items() for name in pair):
        if name not in names:
            yield codes.INVALID_CLAIM.at(PLACE, f"There is no claim {name}. {suggest(name, names)}")
    truths = {n.name for result in results for n in result.numbers.values() if n.kind == "truth"}
    for name in report.protocol.checklist.values():
        if name not in truths:
            message = f"{name} is not a true-or-false number. {suggest(name, truths)}"
            yield codes.INVALID_CLAIM.at(PLACE, message)
