"""Running a plan, stage by stage, and writing its report."""

import dataclasses
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from verify.checker.checking import Checker
from verify.checker.remembering import remembering
from verify.checker.secrets import by_commitment, sealed_studies
from verify.core.claims.operators import Claim
from verify.core.episodes.shards import adapters, plan_shards, review_study
from verify.core.findings import Finding, Refusal, Verdict
from verify.core.format.manifest import read_manifest
from verify.core.format.plan import LabStudy, Plan, SourceStudy, Study
from verify.core.format.report import Report
from verify.core.ports import Registry
from verify.core.protocol import stages
from verify.core.protocol.beacon import Draw
from verify.core.protocol.registration import departures, lateness, read_registration
from verify.core.protocol.sealed import sealed_options
from verify.core.protocol.syntax import REGISTRATION, ROUND, SCORES, Gate, Protocol
from verify.core.verified import Checked
from verify.measure.loading import MEASURE_FILE
from verify.privacy import leaks
from verify.privacy.gate import Gate as PrivacyGate
from verify.privacy.leaks import FLAG, Leak
from verify.runner import cleaning, overwrite_guard
from verify.runner.overwrite_guard import WOULD_OVERWRITE
from verify.runner.rehash import listing
from verify.runner.run_sealed import run_sealed, unsealed
from verify.runner.scripted_episodes import play_shards
from verify.runner.write_report import provenance, today, with_every_value, write_report
from verify.system.atomic import beside, locked, swap_in, write_file
from verify.system.encode import write_manifest
from verify.system.files import report_folder, system_errors

_AT_END = "No report was written. What was played is kept, and the same command goes on from there."
_OURS = re.compile(r"report$|sealed$|(episodes|costs|journal)-")  # in a work folder


@dataclass(frozen=True)
class RunRequest:
    """A report to be made."""

    plan: Plan
    claims: Sequence[Claim]
    contents: Mapping[str, bytes] = field(default_factory=dict)  # by their names in the report
    protocol: Protocol = field(default_factory=Protocol)
    # With a measure, an earlier report's source files are older copies of the user's.
    measure_folder: Path | None = None
    published: bool = False  # an earlier report may be confirmed, never replaced
    disclosed: Sequence[str] = ()
    removed: Sequence[Leak] = ()  # from the contents, before they were given
    draw: Draw | None = None  # the round that the plan has its seeds from


def run_plan(request: RunRequest, out: Path, checker: Checker, *, replace: bool = False) -> Checked:
    """Writes the report whatever its claims come to, so that no evidence is lost, and checks it."""
    checker, registry = remembering(checker), checker.registry
    planned, gates = _reviewed(request, checker)
    privacy = PrivacyGate(request.disclosed)
    plan_file = MEASURE_FILE if request.measure_folder else FLAG
    whole, cleaned = cleaning.before_play(privacy, planned, request.contents, registry, plan_file)
    with locked(out), system_errors(out):
        replaced, lost = _replaceable(request, cleaned.contents, out, registry, replace)
        work, notices = _work_folder(out, (whole.plan, planned.plan), replace)
        facts = provenance(work.parent) | ({"replaces": replaced} if replaced else {})
        whole = msgspec.structs.replace(whole, provenance=facts)
        attempt = partial(_draft, planned.plan, whole, cleaned.contents, work, checker)
        report, checked = attempt(gates)
        while gates and _opens(gates[0], checked):
            report, checked = attempt(gates := gates[1:])
        if checked.verdict is Verdict.UNREADABLE and not _played(whole.plan) and out.exists():
            shutil.rmtree(work)  # only copies of the user's files, so the earlier report stays
            raise Refusal(*checked.findings)
        draft, earlier = work / "report", overwrite_guard.report_at(out)
        removed = [*request.removed, *cleaned.removed]
        removed += [*cleaning.removed_in_play(draft), *cleaning.still_removed(earlier, report)]
        report = cleaning.saying(with_every_value(report, checked.results), removed)
        if replaced or not overwrite_guard.is_same_report(out, report):
            if request.published:
                shutil.rmtree(work)
                raise overwrite_guard.published(out)
            write_report(draft, report)
            try:
                cleaning.require_clean(
                    privacy, draft, registry, _AT_END, plan_file, cleaned.contents
                )
            except Refusal:
                shutil.rmtree(draft)  # what was played stays in `work`
                raise
            notices += overwrite_guard.keep_copies(out, lost, out)
            swap_in(draft, out)
        elif request.draw:  # no hash lists it, so the same report may have lost it
            write_file(out / ROUND, request.contents[ROUND])
        shutil.rmtree(work)
    checked = checker.check(out)
    return dataclasses.replace(
        checked, findings=(*checked.findings, *leaks.notices(removed), *notices)
    )


def _replaceable(
    request: RunRequest, cleaned: Mapping[str, bytes], out: Path, registry: Registry, replace: bool
) -> tuple[str | None, Iterable[str]]:
    """The identity of a report that needs `replace`, and the files at `out` that would be lost."""
    folder = request.measure_folder
    replaced = overwrite_guard.irreplaceable(out, registry, own_sources=folder is not None)
    labs = (
        sealed_options(s).study if isinstance(s, SourceStudy) else s for s in _played(request.plan)
    )
    agents = (adapters(study, arm, registry)[1] for study in labs for arm in study.arms)
    # Outside episodes would be played only to be thrown away.
    if request.published and (replaced or not all(agent.scripted for agent in agents)):
        raise overwrite_guard.published(out)
    if replaced and not replace:
        raise WOULD_OVERWRITE.refusal(
            str(out),
            "The report here holds files that running again would not give back. Write "
            "elsewhere, use `verify restate` if only claims changed, or pass --replace.",
        )
    if replaced:
        return replaced, report_folder(out).sizes
    lost = overwrite_guard.only_copies(out, {*request.contents.values(), *cleaned.values()})
    if folder and not replace and not request.published:
        overwrite_guard.require_originals(out, sorted(lost - cleaned.keys()), folder)
    return None, lost


def _reviewed(request: RunRequest, checker: Checker) -> tuple[Report, tuple[Gate, ...]]:
    """The planned report and its gates. Refuses a faulty plan before anything is played."""
    planned = Report(today(), request.plan, tuple(request.claims), {}, {}, request.protocol)
    report = read_manifest(write_manifest(planned))
    plan_shards(report.plan)
    labs = [study for study in report.plan.studies if isinstance(study, LabStudy)]
    flaws = [flaw for study in labs for flaw in review_study(study, checker.registry)]
    for study in sealed_studies(report.plan.studies):
        unsealed(study, by_commitment(checker.secrets), checker.registry)
    registration = None
    if REGISTRATION in request.contents:
        registration = read_registration(request.contents[REGISTRATION])
        flaws += departures(report, registration, (), complete=False, draw=request.draw)
    if flaws := [*flaws, *lateness(report, registration, None)]:
        raise Refusal(*flaws)
    return report, registration.gates if registration else ()


def _opens(gate: Gate, checked: Checked) -> bool:
    try:
        return stages.is_open(gate, checked.results)
    except Refusal:
        return False  # the report is written as far as it got, and its check says why


def _draft(
    played: Plan,
    whole: Report,
    given: Mapping[str, bytes],
    work: Path,
    checker: Checker,
    closed: Sequence[Gate],
) -> tuple[Report, Checked]:
    """Writes under `work`, and checks, the report without the stages behind `closed` gates.

    `played` is the report's plan, with what is private still in its options.
    """
    draft = work / "report"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    plan = stages.plan_without(whole.plan, closed)
    play_shards(plan_shards(stages.plan_without(played, closed)), work, draft, checker)
    for study in sealed_studies(plan.studies):
        scores = run_sealed(study, by_commitment(checker.secrets), work, checker)
        write_file(draft / study.folder / SCORES, scores)
    skipped = tuple(f"sources/{s.name}/" for s in whole.plan.studies if s not in plan.studies)
    for name, data in given.items():
        if not name.startswith(skipped):
            write_file(draft / name, data)
    claims = stages.claims_within(whole.claims, plan) if closed else whole.claims
    listed = listing(report_folder(draft))
    report = msgspec.structs.replace(whole, date=today(), plan=plan, claims=claims, files=listed)
    write_report(draft, report)
    return report, checker.check(draft)


def _played(plan: Plan) -> list[Study]:
    return [*(s for s in plan.studies if isinstance(s, LabStudy)), *sealed_studies(plan.studies)]


def _work_folder(out: Path, plans: Sequence[Plan], replace: bool) -> tuple[Path, list[Finding]]:
    """Where the run is written, and where one that was cut short takes up again.

    `plans` are the cleaned plan and the whole one, which an earlier release noted.
    """
    work, notices = beside(out, "run"), []
    planned = [msgspec.json.encode(_played(plan), order="sorted") for plan in plans]
    note = work / "studies.json"
    if note.exists() and note.read_bytes() not in planned:
        if journals := [path.name for path in work.glob("journal-*") if path.stat().st_size]:
            if not replace:
                raise WOULD_OVERWRITE.refusal(
                    str(work),
                    "An unfinished run of another plan is here. Run that plan again to finish it, "
                    "or pass --replace to leave its episodes out.",
                )
            notices = overwrite_guard.keep_copies(work, [note.name, *journals], out)
        shutil.rmtree(work)
    elif not note.exists() and any(not _OURS.match(path.name) for path in work.glob("[!.]*")):
        raise WOULD_OVERWRITE.refusal(str(work), "A run needs this name. Move this folder away.")
    write_file(work / ".gitignore", b"*\n")  # a sealed study's episodes would give its seeds away
    write_file(note, planned[0])
    return work, notices
