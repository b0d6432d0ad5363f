"""Whether a report is still the one that its measure describes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import file_digest

from msgspec.structs import replace

from verify.checker.find_report import file_hash
from verify.core.claims import stated
from verify.core.claims.operators import Claim
from verify.core.findings import Code, Finding, Refusal, Verdict, brief
from verify.core.format.manifest import claim_place, differing_fields, study_place
from verify.core.format.plan import LabStudy, Plan, SourceStudy, Study
from verify.core.format.report import MANIFEST, Report
from verify.core.protocol import stages
from verify.core.protocol.beacon import beacon_of, with_seeds
from verify.core.protocol.registration import read_registration
from verify.core.protocol.syntax import CORRECTED, REGISTRATION, Registration
from verify.measure.beacon import beacon_changes
from verify.measure.loading import Measure
from verify.privacy.gate import is_cleaned_copy
from verify.privacy.leaks import removed_from
from verify.system.encode import write_manifest
from verify.system.files import DiskFiles, system_errors

STALE_MEASURE = Code(
    "stale-measure", Verdict.REFUTED, "A measure's plan, files or claims are not its report's."
)

Difference = tuple[str, str]  # a place in report.json, and what differs there


def as_run(measure: Measure, report: Report) -> tuple[Plan, tuple[Claim, ...]]:
    """The measure's plan and claims, less what lies behind a gate that stayed closed."""
    closed = stages.closed_gates(measure.design.gates, report.plan)
    if not closed or REGISTRATION not in report.files:
        return measure.plan, measure.claims
    plan = stages.plan_without(measure.plan, closed)
    return plan, stages.claims_within(measure.claims, plan)


def _registration(measure: Measure) -> Registration | None:
    with suppress(Refusal):  # one that is damaged is not the report's, which is said
        if REGISTRATION in measure.files:
            return read_registration(DiskFiles(measure.files).read(REGISTRATION))
    return None


def _as_drawn(plan: Plan, registration: Registration | None, report: Report) -> Plan:
    """With the report's seeds for a beacon's positions. Its check holds them to the round."""
    if registration and (beacon := beacon_of(registration)):
        positions, seeds = (
            {s.name: int(s.seeds[0].first) for s in each.studies if isinstance(s, LabStudy)}
            for each in (registration.plan, report.plan)
        )
        for name in (name for name in beacon.studies if name in positions and name in seeds):
            return with_seeds(plan, beacon.studies, seeds[name] - positions[name])
    return plan


def staleness(measure: Measure, report: Report) -> list[Finding]:
    (plan, due), registration = as_run(measure, report), _registration(measure)
    plan = _as_drawn(plan, registration, report)
    evidence = [
        *_changes(
            "study",
            [_as_shown(_as_guessed(s, report), report) for s in plan.studies],
            report.plan.studies,
        )
    ]
    evidence += _changed_files(measure, report)
    claims = [*_changes("claim", due, report.claims), *_restated(measure, report)]
    if measure.design.stored != report.protocol:
        claims.append((f"{MANIFEST}#protocol", "The report has another protocol."))
    if (REGISTRATION in measure.files) != (REGISTRATION in report.files):
        evidence.append(("", "Only one of the measure and its report has a registration."))
    command = "run" if evidence else "restate"
    stale = [
        STALE_MEASURE.at(
            measure.places.get(place, measure.where),
            f"{difference} `verify {command} {measure.id}` brings the report up to date.",
        )
        for place, difference in evidence + claims
    ]
    asked, corrects = measure.design.beacon, measure.design.stored.corrects
    return [*stale, *beacon_changes(asked, beacon_of(registration), bool(corrects), measure.where)]


def _as_guessed(study: Study, report: Report) -> Study:
    """With the report's guesses for the options that the measure leaves out."""
    for ran in report.plan.studies:
        if isinstance(ran, SourceStudy) and ran.name == study.name and "guessed" in study.options:
            guessed = ran.options.get("guessed")
            said = guessed if isinstance(guessed, list | tuple) else ()
            keys = [k for k in study.options if study.options[k] is None and k in said]
            own = {key: ran.options.get(key) for key in keys} | {"guessed": guessed}
            return replace(study, options=study.options | own)
    return study


def _as_shown(study: Study, report: Report) -> Study:
    """The report's study, if it is this one with something private removed from its options."""
    for shown in report.plan.studies:  # a measure cannot say in which order its files were imported
        if (
            isinstance(shown, SourceStudy)
            and replace(shown, files=(*sorted(shown.files),)) == study
        ):
            return shown
    for shown in report.plan.studies if removed_from(report.provenance) else ():
        if is_cleaned_copy(write_manifest(study), write_manifest(shown)):
            return shown
    return study


def _changes(
    what: str, ours: Sequence[Study | Claim], theirs: Sequence[Study | Claim]
) -> Iterator[Difference]:
    place = study_place if what == "study" else claim_place
    here, there = ({node.name: node for node in nodes} for nodes in (ours, theirs))
    for name, node in here.items():
        if name not in there:
            yield place(name), f"The report has no {what} {name}."
        elif keys := differing_fields(node, there[name]):
            yield place(name), f"The {what} {name} differs from the report's in: {', '.join(keys)}."
    for name in there:
        if name not in here:
            yield "", f"The report has a {what} {name}, and the measure has not."
    if here.keys() == there.keys() and list(here) != [node.name for node in theirs]:
        yield "", f"The report has each {what} in another order."


def _restated(measure: Measure, report: Report) -> Iterator[Difference]:
    """Values that the measure states, and the report states otherwise."""
    reported = {claim.name: claim.stated for claim in report.claims}
    for claim in measure.claims:
        for key, value in claim.stated.items():
            if claim.name in reported and (theirs := reported[claim.name].get(key)) != value:
                shown = "nothing" if theirs is None else stated.show(theirs)
                number = f"{claim.name}.{key}".replace(".[", "[").rstrip(".")
                yield (
                    claim_place(claim.name),
                    f"The measure states {stated.show(value)} for {number}; the report, {shown}.",
                )


def _changed_files(measure: Measure, report: Report) -> Iterator[Difference]:
    for name, path in measure.files.items():
        if name in report.files and path.is_file():
            with system_errors(path), path.open("rb") as file:
                digest = file_digest(file, "sha256").hexdigest()
            if digest != report.files[name].sha256 and not _was_cleaned(measure, report, name):
                study, _, own_name = name.removeprefix("sources/").partition("/")
                yield study_place(study), f"{brief(own_name)} is not the file in the report."


def _was_cleaned(measure: Measure, report: Report, name: str) -> bool:
    """Whether the report's file is the user's, less what is private."""
    corrected = [measure.files[CORRECTED].parent] if CORRECTED in measure.files else []
    for folder in (measure.report_folder, *corrected) if removed_from(report.provenance) else ():
        if file_hash(folder / name) == report.files[name].sha256:
            both = DiskFiles({"original": measure.files[name], "copy": folder / name})
            return is_cleaned_copy(both.read("original"), both.read("copy"))
    return False
