"""Freezing a measure before its run."""

from hashlib import sha256

from msgspec.structs import replace

from verify.checker.registry import REGISTRY
from verify.core import codes
from verify.core.claims import operators
from verify.core.episodes.shards import plan_shards, review_study
from verify.core.findings import Finding, Refusal
from verify.core.format.manifest import claim_place
from verify.core.format.plan import LabStudy, Plan
from verify.core.format.report import MANIFEST
from verify.core.protocol.beacon import FIRST_SEED_BYTES, beacon_of, with_seeds
from verify.core.protocol.registration import (
    LATE_PREDICTION,
    LATE_REGISTRATION,
    flaws,
    read_registration,
    study_hash,
)
from verify.core.protocol.syntax import Beacon, Registration, RegistrationV2, RegistrationV3
from verify.measure import Measure
from verify.measure.beacon import beacon_changes
from verify.measure.ledger import REWRITTEN, Entry, Ledger
from verify.measure.protocol import REGISTRATION_FILE, TOKEN_FILE
from verify.runner.beacon import announcement, name_round, require_in_time
from verify.runner.cleaning import require_public
from verify.runner.overwrite_guard import WOULD_OVERWRITE
from verify.runner.write_report import today
from verify.system.atomic import beside, write_file
from verify.system.encode import write_manifest

_DIFFERENT = "A different design is registered. Retract it, and register a new measure."


def register(measure: Measure, authority: str | None) -> tuple[str, list[Finding]]:
    """The registration's hash, and warnings about the design. Asked twice, it changes nothing."""
    design, path, out = measure.design, measure.folder / REGISTRATION_FILE, measure.report_folder
    if (out / MANIFEST).exists() or beside(out, "run").exists() or design.stored.corrects:
        message = "It has been run already. Register a new measure, on fresh seeds."
        raise LATE_REGISTRATION.refusal(measure.where, message)
    if not design.question.strip():
        raise codes.INVALID_PLAN.refusal(measure.where, "Add its `question`, under `protocol`.")
    frozen = path.read_bytes() if path.exists() else None
    earlier = None if frozen is None else read_registration(frozen)
    registration = _drafted(measure, earlier)
    beacon = beacon_of(registration)
    data = write_manifest(registration)
    require_public(measure, REGISTRATION_FILE, data)
    plan_shards(measure.plan)
    problems = _unplayable(measure.plan, beacon)
    problems += flaws(read_registration(data))
    if any(file.exists() for name, file in measure.files.items() if name.startswith("sources/")):
        problems += (
            LATE_PREDICTION.at(
                claim_place(claim.name),
                "The measure's data is already there. Remove this prediction, or make it about "
                "files that do not exist yet.",
            )
            for claim in measure.claims
            if isinstance(claim, operators.Prediction)
        )
    if problems:
        raise Refusal(*problems)
    if earlier and frozen:
        if write_manifest(replace(registration, date=earlier.date)) != write_manifest(earlier):
            raise WOULD_OVERWRITE.refusal(str(path), _DIFFERENT)
        data = frozen
    identity, ledger = sha256(data).hexdigest(), Ledger(measure.root)
    if (entry := ledger.find(measure.id, "registered")) and entry.sha256 != identity:
        raise REWRITTEN.refusal(str(path), f"It was registered as {entry.sha256}. Put that back.")
    if authority and not (measure.folder / TOKEN_FILE).exists():
        from verify.checker.timestamps import examine_token, request_token

        token = request_token(data, authority)
        if beacon:
            require_in_time(examine_token(data, token, None), beacon, authority)
        write_file(measure.folder / TOKEN_FILE, token)
    write_file(path, data)
    if entry is None:
        ledger.add(Entry(today(), "registered", measure.id, identity))
    named = [announcement(beacon, (measure.folder / TOKEN_FILE).exists())] if beacon else []
    return identity, [*named, *_hopeless_tests(measure)]


def _drafted(measure: Measure, earlier: Registration | None) -> Registration:
    """In the format of an earlier one, and with its round, so that the two can be compared."""
    asked, beacon = measure.design.beacon, beacon_of(earlier)
    frozen = (
        today(),
        measure.design.question,
        measure.plan,
        {study.name: study_hash(study) for study in measure.plan.studies},
        tuple(replace(claim, stated={}) for claim in measure.claims),
        measure.design.gates,
    )
    if earlier and any(beacon_changes(asked, beacon, False, "")):
        raise WOULD_OVERWRITE.refusal(str(measure.folder / REGISTRATION_FILE), _DIFFERENT)
    if asked:
        return RegistrationV3(*frozen, beacon=beacon or name_round(asked, measure.plan))
    return (type(earlier) if earlier else RegistrationV2)(*frozen)


def _unplayable(plan: Plan, beacon: Beacon | None) -> list[Finding]:
    """A beacon's studies are tried on its largest seeds, since a lab may take only a few."""
    drawn = beacon.studies if beacon else ()
    found = []
    for study in with_seeds(plan, drawn, 256**FIRST_SEED_BYTES - 1).studies:
        for flaw in review_study(study, REGISTRY) if isinstance(study, LabStudy) else ():
            why = " That is with seeds such as a beacon gives." * (study.name in drawn)
            found.append(replace(flaw, message=flaw.message + why))
    return found


def _hopeless_tests(measure: Measure) -> list[Finding]:
    """Paired tests by seed that have too few seeds to reach p <= 0.05."""
    seeds = {
        study.name: sum(span.count for span in study.seeds)
        for study in measure.plan.studies
        if isinstance(study, LabStudy)
    }
    return [
        codes.TOO_SMALL.at(claim_place(claim.name), "No result on so few seeds gives p <= 0.05.")
        for claim in measure.claims
        if isinstance(claim, operators.SignFlip)
        and claim.unit == ("unit",)
        and seeds.keys() >= set(claim.studies)
        and sum(seeds[name] for name in claim.studies) < 5 + (claim.alternative == "two-sided")
    ]
