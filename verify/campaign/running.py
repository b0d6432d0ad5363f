"""Running a plan, and writing its report."""

import datetime
import shutil
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

from verify.campaign.provenance import provenance
from verify.campaign.recording import record
from verify.campaign.sealing import listing
from verify.campaign.stating import with_every_value, write_report
from verify.core import schedule
from verify.core.claims.syntax import Claim
from verify.core.findings import Code, Refusal, Verdict
from verify.core.manifest import read_manifest, write_manifest
from verify.core.plan import LabStudy, Plan
from verify.core.ports import Registry
from verify.core.report import ATTACHMENTS, ATTESTATIONS, CITED, MANIFEST, Report, is_litter
from verify.core.verified import Checked
from verify.host.atomic import beside, locked, swap_in, write_file
from verify.host.checking import Checker
from verify.host.files import report_folder, system_errors

WOULD_OVERWRITE = Code(
    "would-overwrite", Verdict.UNREADABLE, "Writing there would lose something that is there."
)


def run_plan(
    plan: Plan,
    claims: Sequence[Claim],
    contents: Mapping[str, bytes],
    out: Path,
    checker: Checker,
    *,
    replace: bool = False,
    own_sources: bool = False,
) -> Checked:
    """Writes the report whatever its claims come to, so that no evidence is lost, and checks it.

    `contents` are the files that it keeps as given. With `own_sources`, those in an earlier
    report at `out` are known to be older copies of them.
    """
    # Through the same reader as any report, before any time is spent on it.
    report = read_manifest(write_manifest(Report("report.v1", None, plan, tuple(claims), {}, {})))
    labs = [study for study in report.plan.studies if isinstance(study, LabStudy)]
    schedule.shards(report.plan)
    if flaws := [flaw for study in labs for flaw in schedule.review(study, checker.registry)]:
        raise Refusal(*flaws)

    with locked(out), system_errors(out):
        replaced = _make_way(out, checker.registry, replace, own_sources)
        work = _work_folder(out, labs, replace)
        draft = work / "report"
        record(report.plan, work, draft, checker)
        for kept in ("sources", CITED):
            shutil.rmtree(draft / kept, ignore_errors=True)
        for name, data in contents.items():
            write_file(draft / name, data, work / "draft")
        report = msgspec.structs.replace(
            report,
            date=datetime.datetime.now(datetime.UTC).date(),
            provenance=provenance(work.parent) | ({"replaces": replaced} if replaced else {}),
            files=listing(report_folder(draft)),
        )
        write_report(draft, report, work / "draft")
        write_report(draft, with_every_value(report, checker.check(draft).records), work / "draft")
        swap_in(draft, out)
        shutil.rmtree(work)
    return checker.check(out)


def _work_folder(out: Path, labs: Sequence[LabStudy], replace: bool) -> Path:
    """Where the run is written, and where one that was cut short takes up again."""
    work, planned = beside(out, "run"), msgspec.json.encode(labs, order="sorted")
    note = work / "studies.json"
    if note.exists() and note.read_bytes() != planned:
        if any(path.stat().st_size for path in work.glob("journal-*")) and not replace:
            raise WOULD_OVERWRITE.refusal(
                str(work),
                "An unfinished run of another plan is here. Run that plan again to finish it, "
                "or pass --replace to discard its episodes.",
            )
        shutil.rmtree(work)
    (work / "report").mkdir(parents=True, exist_ok=True)
    write_file(note, planned)
    return work


def _make_way(out: Path, registry: Registry, replace: bool, own_sources: bool) -> str | None:
    """The identity of a report at `out` that cannot be made again, and may go all the same."""
    if not out.exists() or (out.is_dir() and all(is_litter(p.name) for p in out.iterdir())):
        return None
    if not (out / MANIFEST).is_file():
        raise WOULD_OVERWRITE.refusal(
            str(out), "Something that is not a report is here. Choose a new or empty folder."
        )
    files = report_folder(out)
    manifest = files.read(MANIFEST)
    try:
        earlier = read_manifest(manifest)
        remakable = (
            all(
                all(schedule.adapters(study, arm, registry)[1].scripted for arm in study.arms)
                if isinstance(study, LabStudy)
                else own_sources
                for study in earlier.plan.studies
            )
            and listing(files).keys() <= earlier.files.keys()
        )
    except Refusal:
        remakable = False
    if remakable and not any(name.startswith((ATTESTATIONS, ATTACHMENTS)) for name in files.sizes):
        return None
    if not replace:
        raise WOULD_OVERWRITE.refusal(
            str(out),
            "The report here holds files that running again would not give back. Write elsewhere, "
            "use `verify restate` if only the claims changed, or pass --replace.",
        )
    return sha256(manifest).hexdigest()
