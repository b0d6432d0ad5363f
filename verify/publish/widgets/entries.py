"""What was established for each arm of a ranking, and who signed its files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from verify.checker.caveats import GRADINGS
from verify.checker.signatures import NO_SSH
from verify.checker.trust import Trust
from verify.core.claims.ranking import Ranking
from verify.core.claims.selection import column_names
from verify.core.findings import Refusal
from verify.core.format.evidence import Subfolder
from verify.core.format.manifest import read_manifest
from verify.core.format.plan import SourceStudy
from verify.core.format.report import ATTACHMENTS, MANIFEST, Report
from verify.core.numbers import ClaimResult
from verify.core.ports import Signature
from verify.core.rows import Level
from verify.core.verified import VerifiedReport
from verify.measure.loading import SUBMITTED
from verify.publish.widgets.context import Scope

_MOST_SIGNED = 1000
Signed = list[tuple[set[str], Signature]]  # each signature, with the hashes of a study's files


class Established(NamedTuple):
    level: Level
    gradings: list[str]
    files: set[str]


def main_ranking(claims: Sequence[Ranking]) -> Ranking:
    return min(claims, key=lambda claim: len(claim.by))


def established(results: Sequence[ClaimResult]) -> Established:
    """From one arm's own rows, whatever the other arms' are."""
    assurances = {
        block.column_assurances.get(column, block.assurance)
        for result in results
        if result.rows is not None and isinstance(result.claim, Ranking)
        for block, _ in result.rows.parts
        for column in column_names(result.claim.of)
    }
    kinds = [
        {c.kind for c in a.caveats if c.kind in GRADINGS}
        or {"as_given" if a.level in (Level.RECOMPUTED, Level.QUOTED) else "played"}
        for a in assurances
    ]
    return Established(
        max((a.level for a in assurances or [results[0].assurance]), key=list(Level).index),
        sorted(set[str]().union(*kinds)),
        {place.file for result in results for place in result.places},
    )


def signed_files(verified: VerifiedReport, trust: Trust) -> Signed:
    """The signatures that hold, of the submitted reports whose files this report has."""
    files, found = verified.files, Signed()
    here = {e.sha256 for name, e in verified.report.files.items() if name.startswith("sources/")}
    names = (name for name in files.sizes if name.startswith(ATTACHMENTS + SUBMITTED))
    for name in sorted(name for name in names if name.endswith(f"/{MANIFEST}"))[:_MOST_SIGNED]:
        attested = trust.examine(Subfolder(files, name.removesuffix(MANIFEST)))
        if unexamined := [f for f in attested.findings if f.code == NO_SSH.name]:
            raise Refusal(*unexamined)
        try:
            studies = list(_hashes(read_manifest(files.read(name))))
        except Refusal:
            continue  # it vouches for nothing
        found += ((own, by) for own in studies if own <= here for by in attested.signatures)
    return found


def _hashes(report: Report) -> Iterator[set[str]]:
    for study in report.plan.studies:
        if isinstance(study, SourceStudy):
            yield {e.sha256 for name, e in report.files.items() if name.startswith(study.folder)}


def entries(
    scope: Scope, claims: Collection[str], signed: Signed, names: Mapping[str, str | None]
) -> Markup:
    """The table for these rankings. `names` are those that the site gives to keys."""
    assert scope.verified
    arms: dict[str, list[ClaimResult]] = {}
    for result in scope.verified.results:
        if result.standing and result.claim.name in claims:
            arms.setdefault(result.path[-1], []).append(result)
    lines: dict[object, list[str]] = {}  # arms of which the same is true share a line
    for arm, results in arms.items():
        said = established(results)
        used = {scope.verified.report.files[file].sha256 for file in said.files}
        keys = sorted({by.fingerprint for hashes, by in signed if used and used <= hashes})
        line = said.level.value, tuple(said.gradings), tuple(keys)
        lines.setdefault(line, []).append(scope.label(arm))
    return scope.render(
        "compared/entries.html", lines=lines.items(), names=names, claims=sorted(claims)
    )
