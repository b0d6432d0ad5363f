"""What the `verify` command does, as functions.

`check` gives a verdict and raises nothing. The functions that write raise `Refusal`, with its
findings, when they cannot start; otherwise they give the check of what they wrote.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace as _replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from verify.core import codes
from verify.core.findings import Finding, Refusal, Verdict
from verify.core.numbers import Number
from verify.core.plan import Json, Plan
from verify.core.rows import Level
from verify.core.verified import Checked
from verify.host.checking import Checker
from verify.host.opening import Foreign, open_path

if TYPE_CHECKING:
    from verify.measure import Measure

__all__ = [
    "Checked",
    "Checker",
    "Finding",
    "Level",
    "Number",
    "Refusal",
    "Verdict",
    "check",
    "import_files",
    "restate",
    "run",
    "run_lab",
    "seal",
]

StrPath = str | PathLike[str]


def check(path: StrPath, *, checker: Checker | None = None) -> Checked:
    """Checks a report's folder or zip, or another tool's files."""
    return (checker or Checker()).check(Path(path))


def run(measure: StrPath, *, replace: bool = False, checker: Checker | None = None) -> Checked:
    """Runs a measure's plan, and writes its report under data/."""
    from verify.campaign.running import run_plan
    from verify.campaign.stating import cited_contents
    from verify.core.report import CITED
    from verify.host.files import DiskFiles

    def work(loaded: "Measure") -> Checked:
        out, sources = loaded.report_folder, DiskFiles(loaded.files)
        contents = {name: sources.read(name) for name in sources.sizes}
        contents |= cited_contents(loaded.claims, [out / CITED, out.parent])
        return run_plan(
            loaded.plan,
            loaded.claims,
            contents,
            out,
            checker or Checker(),
            replace=replace,
            own_sources=True,
        )

    return _on_measure(measure, work)


def restate(measure: StrPath, *, checker: Checker | None = None) -> Checked:
    """States a measure's changed claims on its existing evidence."""
    from verify.campaign import restating

    return _on_measure(measure, lambda loaded: restating.restate(loaded, checker or Checker()))


def _on_measure(path: StrPath, work: Callable[["Measure"], Checked]) -> Checked:
    """Findings about claims are placed in measure.yml, where they can be mended."""
    from verify.measure import load_measure, locate

    measure = load_measure(Path(path))
    try:
        checked = work(measure)
    except Refusal as refusal:
        raise Refusal(*(locate(measure, finding) for finding in refusal.findings)) from None
    return _replace(checked, findings=tuple(locate(measure, f) for f in checked.findings))


def run_lab(
    lab: str,
    agent: str,
    *,
    episodes: int,
    out: StrPath,
    first_seed: int = 0,
    lab_options: Mapping[str, Json] | None = None,
    agent_options: Mapping[str, Json] | None = None,
    replace: bool = False,
    checker: Checker | None = None,
) -> Checked:
    """Runs one agent on consecutive seeds, with the lab's usual claims."""
    from verify.campaign.adhoc import one_arm_study
    from verify.campaign.running import run_plan

    rules, study = one_arm_study(
        lab, agent, dict(agent_options or {}), dict(lab_options or {}), first_seed, episodes
    )
    claims = rules.claims(study)
    return run_plan(Plan((study,)), claims, {}, Path(out), checker or Checker(), replace=replace)


def import_files(
    path: StrPath, *, out: StrPath, replace: bool = False, checker: Checker | None = None
) -> Checked:
    """Keeps another tool's files, as they are, in a report."""
    from verify.campaign.running import WOULD_OVERWRITE, run_plan

    if Path(path).resolve().is_relative_to(Path(out).resolve()):
        raise WOULD_OVERWRITE.refusal(str(out), "The files are in this folder. Choose another.")
    foreign = open_path(Path(path))
    if not isinstance(foreign, Foreign):
        raise codes.NOT_RECOGNISED.refusal(str(path), "This is already a report. Copy it instead.")
    checked = run_plan(
        foreign.plan,
        foreign.claims,
        foreign.contents,
        Path(out),
        checker or Checker(),
        replace=replace,
    )
    return _replace(checked, findings=(*checked.findings, *foreign.notices))


def seal(folder: StrPath) -> str:
    """Rewrites a report's hashes and gives its identity. It checks nothing."""
    from verify.campaign import sealing

    return sealing.seal(Path(folder))
