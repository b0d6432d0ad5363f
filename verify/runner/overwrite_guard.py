"""What a new report may take the place of, and what is kept of the old one."""

import glob
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from verify.checker.secrets import sealed_studies
from verify.checker.trust import TOKEN
from verify.core.episodes.shards import adapters
from verify.core.findings import Code, Finding, Refusal, Verdict
from verify.core.format.evidence import entry_for
from verify.core.format.manifest import read_manifest
from verify.core.format.plan import LabStudy, Study
from verify.core.format.report import (
    ATTACHMENTS,
    ATTESTATIONS,
    CITED,
    MANIFEST,
    SUMS,
    Report,
    is_litter,
    outside_identity,
)
from verify.core.ports import Registry
from verify.core.protocol.sealed import sealed_options
from verify.core.protocol.syntax import ROUND, SEALED_SOURCE
from verify.measure.loading import SUBMITTED
from verify.runner.rehash import listing
from verify.system.atomic import beside, write_file
from verify.system.files import is_vacant, report_folder, system_errors

WOULD_OVERWRITE = Code(
    "would-overwrite", Verdict.UNREADABLE, "Writing there would lose something that is there."
)
OLD_FILES_KEPT = Code("old-files-kept", Verdict.VERIFIED, "Replaced files were kept in a folder.")

_FOLDERS = ("episodes/", "costs/", "sources/", "protocol/", CITED, ATTACHMENTS)


def published(out: Path) -> Refusal:
    return WOULD_OVERWRITE.refusal(
        str(out),
        "The ledger lists this report as published, so it is never overwritten. Make a new "
        "measure whose protocol `corrects` it.",
    )


def report_at(out: Path) -> Report | None:
    try:
        return read_manifest(report_folder(out).read(MANIFEST))
    except Refusal:
        return None


def is_same_report(out: Path, report: Report) -> bool:
    """Whether the one at `out` is whole, and differs only in when and where it was made."""
    if (earlier := report_at(out)) is None:
        return False
    undated = replace(earlier, date=report.date, provenance=report.provenance)
    return undated == report and listing(report_folder(out)) == report.files


def irreplaceable(out: Path, registry: Registry, own_sources: bool) -> str | None:
    """The identity of the report at `out`, if running again would not give back all of it.

    With `own_sources`, its source files are known to be older copies of the user's. Refuses a
    folder that holds anything but a report.
    """
    if is_vacant(out):
        return None
    if not (out / MANIFEST).is_file():
        message = "Something that is not a report is here. Choose a new or empty folder."
        raise WOULD_OVERWRITE.refusal(str(out), message)

    def can_make_again(study: Study) -> bool:
        if not isinstance(study, LabStudy):
            if study.source != SEALED_SOURCE:
                return own_sources
            study = sealed_options(study).study
        return all(adapters(study, arm, registry)[1].scripted for arm in study.arms)

    files, earlier = report_folder(out), report_at(out)
    for name in files.sizes:
        is_ours = name in earlier.files if earlier else name.startswith(_FOLDERS)
        if not (is_ours or outside_identity(name) or is_litter(name)):
            message = "This is no part of the report that would be replaced. Move it out first."
            raise WOULD_OVERWRITE.refusal(str(out / name), message)
    names = (n for n in files.sizes if not (own_sources and n.startswith(ATTACHMENTS + SUBMITTED)))
    added = any(
        n.startswith((ATTESTATIONS, ATTACHMENTS)) and n not in (TOKEN, ROUND) for n in names
    )
    with suppress(Refusal):
        if earlier and not added and all(map(can_make_again, earlier.plan.studies)):
            return None
    return sha256(files.read(MANIFEST)).hexdigest()


def only_copies(out: Path, known: Iterable[bytes]) -> list[str]:
    """The files at `out` that no run gives back, and whose bytes are not among the `known`."""
    if not (out / MANIFEST).is_file():
        return []
    files, earlier = report_folder(out), report_at(out)
    sealed = sealed_studies(earlier.plan.studies if earlier else ())
    made = ("episodes/", MANIFEST, SUMS, *(study.folder for study in sealed))
    names = [name for name in files.sizes if not name.startswith(made) and not is_litter(name)]
    entries = set(map(entry_for, known)) if names else set()
    return [name for name in names if entry_for(files.read(name)) not in entries]


def require_originals(out: Path, dropped: Iterable[str], measure_folder: Path) -> None:
    """Refuses to drop a source file from a report, once the user has deleted its original."""
    for name in dropped:
        alike = measure_folder.rglob(glob.escape(name.rpartition("/")[2]))
        if name.startswith("sources/") and not any(alike):
            raise WOULD_OVERWRITE.refusal(
                str(out / name),
                "The new report would not hold this file, and the measure's folder does not. Copy "
                "it back beside the others, or pass --replace to go on without it.",
            )


def keep_copies(folder: Path, names: Iterable[str], out: Path) -> list[Finding]:
    """Copies files that are about to be replaced into a new folder beside `out`."""
    if not (names := list(names)):
        return []
    store = beside(out, "replaced")
    with system_errors(store):
        write_file(store / ".gitignore", b"*\n")  # they may hold what the gate would remove
        kept = next(store / str(n) for n in count(1) if not (store / str(n)).exists())
        for name in names:
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, kept / name)
    message = "What was replaced is kept here. Delete this folder when you no longer need it."
    return [OLD_FILES_KEPT.at(os.path.relpath(kept), message)]
