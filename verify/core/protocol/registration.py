"""A report against its registration."""

import datetime
from collections.abc import Iterator, Sequence
from hashlib import sha256

from msgspec.structs import replace

from verify.core import codes
from verify.core.claims import operators
from verify.core.claims.claim import RowClaim
from verify.core.claims.expressions import refs
from verify.core.claims.graph import needs, upstream
from verify.core.findings import Code, Finding, Refusal, Verdict, brief, repeated, suggest
from verify.core.format import strictjson
from verify.core.format.manifest import claim_place, differing_fields, in_its_format, study_place
from verify.core.format.plan import Json, LabStudy, Study
from verify.core.format.report import Report
from verify.core.numbers import ClaimResult, NumberPath, is_under, number_name
from verify.core.protocol import multiplicity, stages
from verify.core.protocol.beacon import WRONG_SEEDS, Draw, beacon_flaws, beacon_of, with_seeds
from verify.core.protocol.spending import Spending
from verify.core.protocol.syntax import (
    REGISTRATION,
    REGISTRATIONS,
    Gate,
    Registration,
    RegistrationV2,
)

_REFUTED = Verdict.REFUTED
PLAN_CHANGED = Code("plan-changed", _REFUTED, "A study is not the one that was registered.")
CLAIM_CHANGED = Code("claim-changed", _REFUTED, "A registered claim was changed or dropped.")
EXTRA_STAGE = Code("extra-stage", _REFUTED, "A stage ran that the registered rule does not allow.")
STAGE_MISSING = Code("stage-missing", _REFUTED, "A stage that the rule calls for did not run.")
OUTSIDE_FAMILY = Code("test-outside-family", _REFUTED, "A test is left out of its Holm family.")
LATE_REGISTRATION = Code("late-registration", _REFUTED, "The registration is later than the run.")
LATE_PREDICTION = Code("late-prediction", _REFUTED, "A prediction was not made before its data.")


def study_hash(study: Study | Json) -> str:
    return sha256(strictjson.canonical(study)).hexdigest()


def read_registration(data: bytes) -> Registration:
    tree = strictjson.load(data, REGISTRATION)
    registration = in_its_format(tree, REGISTRATIONS, REGISTRATION)
    try:
        hashes = {study["name"]: study_hash(study) for study in tree["plan"]["studies"]}
    except ValueError as error:
        raise codes.MALFORMED.refusal(REGISTRATION, f"It has no RFC 8785 form: {error}.") from None
    if hashes != registration.study_hashes:
        raise PLAN_CHANGED.refusal(REGISTRATION, "Its studies do not have their own hashes.")
    return registration


def flaws(registration: Registration) -> list[Finding]:
    """What is wrong with a design, whatever its results."""
    claims, gates = registration.claims, registration.gates
    if not isinstance(registration, RegistrationV2):
        read = [ref for claim in claims for ref in claim.inputs()] + refs(*(g.when for g in gates))
        return list(_flaws(registration, [ref.path for ref in read]))
    spending = Spending(claims, registration.plan, gates)
    found = list(_flaws(registration, spending.read))
    if beacon := beacon_of(registration):
        found += beacon_flaws(beacon, registration.plan)
    return found or list(multiplicity.breaches(registration, spending))


def _flaws(registration: Registration, read: Sequence[NumberPath]) -> Iterator[Finding]:
    """The rules of every version. `read` has the numbers that the design reads."""
    claims = registration.claims
    studies = [study.name for study in registration.plan.studies]
    for name in (*repeated(studies), *repeated([claim.name for claim in claims])):
        yield codes.INVALID_PLAN.at(REGISTRATION, f"{brief(name)} is registered twice.")
    for claim in claims:
        named = claim.studies if isinstance(claim, RowClaim) else ()
        for name in sorted(set(named).difference(studies)):
            yield codes.INVALID_CLAIM.at(
                claim_place(claim.name),
                f"As registered, it reads {brief(name)}, which is no study.",
            )
    used = needs(claims)
    yield from _outside_families(claims, used, read)
    yield from _unknown_steps(claims, claims)
    for index, claim in enumerate(claims):
        if isinstance(claim, operators.Prediction):
            sources = [claims[n] for n in upstream(used, index)]
            if not any(isinstance(source, RowClaim) for source in sources):
                message = "Its outcome comes from no study that was yet to run."
                yield LATE_PREDICTION.at(claim_place(claim.name), message)
    for position, gate in enumerate(registration.gates):
        yield from _gate_flaws(registration, gate, registration.gates[position:])


def _outside_families(
    claims: Sequence[operators.Claim], used: dict[int, set[int]], read: Sequence[NumberPath]
) -> Iterator[Finding]:
    """Holm's rule: where there are several tests, each is in a `holm` claim."""
    families = {i: claim for i, claim in enumerate(claims) if isinstance(claim, operators.Holm)}
    corrected = {index for family in families for index in used[family]}
    members = {ref.path for family in families.values() for ref in family.family}
    tests = {}
    for index, claim in enumerate(claims):
        if isinstance(claim, RowClaim) and claim.is_test and not claim.is_family:
            fields = {path[-1] for path in read if path[: len(claim.path)] == claim.path}
            # One that is read only for its mean is an estimate, and its p is marked.
            if index in corrected or not fields or "p" in fields:
                tests[index] = claim
    for index, test in tests.items():
        if test.by and not is_under(test.path, members):
            advice = f"It is a test for each group. Put {test.name}, whole, in a `holm` claim."
            yield OUTSIDE_FAMILY.at(claim_place(test.name), advice)
        elif len(tests) > 1 and index not in corrected:
            advice = f"{len(tests)} tests are registered, and no `holm` claim has this one. Add it."
            yield OUTSIDE_FAMILY.at(claim_place(test.name), advice)


def _unknown_steps(
    claims: Sequence[operators.Claim], known: Sequence[operators.Claim]
) -> Iterator[Finding]:
    """Decision steps that name no claim. Otherwise one would pass for a skipped stage."""
    paths = {claim.path for claim in known}
    for claim in claims:
        for ref in claim.inputs() if isinstance(claim, operators.Decision) else ():
            if not is_under(ref.path, paths):
                advice = suggest(ref.path[0], [each.name for each in known][:200])
                message = f"No claim gives {number_name(ref.path)}. {advice}"
                yield codes.INVALID_CLAIM.at(claim_place(claim.name), message)


def _gate_flaws(registration: Registration, gate: Gate, later: Sequence[Gate]) -> Iterator[Finding]:
    place = study_place(gate.study)
    if not stages.has_run(gate, registration.plan):
        yield codes.INVALID_PLAN.at(place, f"A gate names its stage {gate.stage}; there is none.")
    claims = [*registration.claims, operators.Holds(name="", of=gate.when)]
    known = {claim.path[0] for claim in registration.claims}
    for name in sorted({ref.path[0] for ref in refs(gate.when)} - known):
        yield codes.INVALID_PLAN.at(place, f"A gate reads {brief(name)}. {suggest(name, known)}")
    sources = (claims[n] for n in sorted(upstream(needs(claims), len(claims) - 1)))
    before = stages.plan_without(registration.plan, later)
    for claim in stages.reading_beyond(sources, registration.plan, before):
        yield codes.INVALID_PLAN.at(
            place,
            f"A gate reads {claim.name}, which would use rows from behind the gate. Filter "
            "that claim, as with `where: {stage: 1}`.",
        )


def departures(
    report: Report,
    registration: Registration,
    results: Sequence[ClaimResult],
    complete: bool,
    draw: Draw | None = None,
) -> Iterator[Finding]:
    """How a report breaks its registration. Gates are read only if its claims are `complete`.

    Until there is a `draw`, a plan has positions where a beacon is to give seeds.
    """
    yield from flaws(registration)
    yield from _unknown_steps(report.claims, [*report.claims, *registration.claims])
    closed = stages.closed_gates(registration.gates, report.plan)
    expected = stages.plan_without(registration.plan, closed)
    if draw:
        expected = with_seeds(expected, draw.beacon.studies, draw.first_seed)
    yield from _changed_studies(report, registration, expected.studies, draw)
    due = stages.claims_within(registration.claims, expected) if closed else registration.claims
    # A claim behind a closed gate may be absent, but no other claim may take its name.
    wanted = {claim.name for claim in (*due, *report.claims)}
    yield from _changed_claims(report, [c for c in registration.claims if c.name in wanted])

    # Gates and registered claims read registered claims only, or the rule could be written later.
    names = {claim.name for claim in registration.claims}
    for index, used in needs(report.claims).items():
        claim = report.claims[index]
        if claim.name in names and (late := {report.claims[n].name for n in used} - names):
            message = f"It is made from {min(late)}, which was not registered."
            yield CLAIM_CHANGED.at(claim_place(claim.name), message)
    registered = [result for result in results if result.claim.name in names]
    stopped = False
    for gate in registration.gates if complete else ():
        place = study_place(gate.study)
        try:
            stopped = stopped or not stages.is_open(gate, registered)
        except Refusal as refusal:
            yield from refusal.placed(place)
            return
        if stopped and gate not in closed:
            yield EXTRA_STAGE.at(place, f"Stage {gate.stage} ran, though the rule said to stop.")
        elif not stopped and gate in closed:
            yield STAGE_MISSING.at(place, f"The rule calls for stage {gate.stage}. Run it.")
            return


def _changed_studies(
    report: Report, registration: Registration, expected: Sequence[Study], draw: Draw | None
) -> Iterator[Finding]:
    ran = {study.name: study for study in report.plan.studies}
    gated = {study.name for study in registration.plan.studies} - {s.name for s in expected}
    for name in sorted(gated & ran.keys()):
        yield PLAN_CHANGED.at(study_place(name), "As registered, it is all behind a closed gate.")
    for study in expected:
        place = study_place(study.name)
        if (found := ran.get(study.name)) is None:
            yield PLAN_CHANGED.at(place, "This study was registered, and is not in the report.")
            continue
        if isinstance(study, LabStudy) and isinstance(found, LabStudy):
            last = max(seeds.stage for seeds in study.seeds)
            if extra := [seeds for seeds in found.seeds if seeds.stage > last]:
                yield EXTRA_STAGE.at(place, f"Stage {extra[0].stage} was not registered.")
                found = replace(found, seeds=tuple(s for s in found.seeds if s not in extra))
            if draw and study.name in draw.beacon.studies and found.seeds != study.seeds:
                yield WRONG_SEEDS.at(
                    place,
                    f"Round {draw.beacon.round} gives it {sum(s.count for s in study.seeds)} seeds "
                    f"from {study.seeds[0].first}, in the registered stages. Run it on those.",
                )
                found = replace(found, seeds=study.seeds)
        if keys := ", ".join(differing_fields(study, found)):
            yield PLAN_CHANGED.at(
                place,
                f"It differs from the study registered on {registration.date} in: {keys}. Run "
                "the registered one, and add this one under another name, as exploratory.",
            )


def _changed_claims(report: Report, due: Sequence[operators.Claim]) -> Iterator[Finding]:
    made = {claim.name: claim for claim in report.claims}
    for claim in due:
        place = claim_place(claim.name)
        if claim.name not in made:
            yield CLAIM_CHANGED.at(place, "This claim was registered, and is not in the report.")
        elif keys := ", ".join(differing_fields(claim, made[claim.name])):
            yield (OUTSIDE_FAMILY if keys == "family" else CLAIM_CHANGED).at(
                place,
                f"It differs from the registered claim in: {keys}. Keep the registered one, and "
                "add this one under another name, as exploratory.",
            )


def lateness(
    report: Report, registration: Registration | None, stamped: datetime.date | None
) -> Iterator[Finding]:
    when = max(registration.date, stamped or registration.date) if registration else None
    is_late = when is not None and (report.date is None or when > report.date)
    if is_late:
        yield LATE_REGISTRATION.at(REGISTRATION, f"It dates from {when}; the run, {report.date}.")
    early = {claim.name for claim in registration.claims} if registration and not is_late else ()
    for claim in report.claims:
        if isinstance(claim, operators.Prediction) and claim.name not in early:
            yield LATE_PREDICTION.at(
                claim_place(claim.name),
                "A prediction counts only if `verify register` froze it before the run.",
            )
