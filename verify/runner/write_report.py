"""Writing report.json: its date, its provenance and its stated values."""

import datetime
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from verify.core.claims.stated import spell, stated_key
from verify.core.claims.syntax import Stated
from verify.core.format.evidence import sums_for
from verify.core.format.plan import Json
from verify.core.format.report import MANIFEST, SUMS, Report
from verify.core.numbers import ClaimResult
from verify.system import clock
from verify.system.atomic import write_file
from verify.system.encode import write_manifest
from verify.system.git import git


def today() -> datetime.date:
    return clock.now().date()


def provenance(folder: Path) -> dict[str, Json]:
    """What made a report. It is the author's word, and no number rests on it."""
    facts: dict[str, Json] = {
        "verified-measures": version("verified-measures"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    if commit := git(folder, "rev-parse", "--verify", "HEAD"):
        changes = git(folder, "status", "--porcelain", "--untracked-files=no")
        facts |= {"commit": commit, "uncommitted_changes": bool(changes)}
    return facts


def with_every_value(report: Report, results: Iterable[ClaimResult]) -> Report:
    """The report with every value stated. The author's own stay as written, right or wrong."""
    values: dict[str, dict[str, Stated]] = {}
    for result in results:
        values.setdefault(result.claim.name, {}).update(
            (stated_key(result, number), spell(number.value)) for number in result.numbers.values()
        )
    claims = (replace(c, stated=values.get(c.name, {}) | c.stated) for c in report.claims)
    return replace(report, claims=tuple(claims))


def write_report(folder: Path, report: Report) -> None:
    manifest = write_manifest(report)
    write_file(folder / SUMS, sums_for(report.files, manifest))
    write_file(folder / MANIFEST, manifest)
