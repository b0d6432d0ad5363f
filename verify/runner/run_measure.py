"""Running a measure: gathering what its report must carry."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import structs

from verify.checker.checking import Checker
from verify.checker.find_report import find_report
from verify.checker.trust import TOKEN
from verify.core import codes
from verify.core.claims.claim import RowClaim
from verify.core.claims.operators import Cite, Claim
from verify.core.findings import Refusal
from verify.core.format.evidence import Subfolder
from verify.core.format.manifest import claim_place
from verify.core.format.plan import Plan, SourceStudy, Study
from verify.core.format.report import CITED, MANIFEST, Report, is_litter
from verify.core.protocol.beacon import Draw, beacon_of, with_seeds
from verify.core.protocol.registration import PLAN_CHANGED, departures, read_registration
from verify.core.protocol.syntax import CORRECTED, REGISTRATION, ROUND, Registration
from verify.core.verified import Checked
from verify.measure import Measure
from verify.measure.beacon import beacon_changes
from verify.measure.ledger import Ledger
from verify.measure.protocol import TOKEN_FILE
from verify.privacy.hits import What
from verify.privacy.leaks import NAME, Leak
from verify.runner.beacon import obtain_round, stored_round
from verify.runner.cleaning import require_public
from verify.runner.run_plan import RunRequest, run_plan
from verify.system.encode import write_manifest
from verify.system.files import DiskFiles, MemoryFiles, report_folder


def run_measure(
    measure: Measure, checker: Checker, replace: bool, removed: Sequence[Leak] = ()
) -> Checked:
    """`removed` is what the measure's own copies of its files were already cleaned of."""
    require_public(measure, MANIFEST, write_manifest({"claims": measure.claims}))
    out, design, token = measure.report_folder, measure.design, measure.folder / TOKEN_FILE
    files = DiskFiles({**measure.files, TOKEN: token} if token.is_file() else measure.files)
    contents = {name: files.read(name) for name in files.sizes}
    contents |= cited_contents(measure.claims, [out / CITED, out.parent])
    plan, draw = measure.plan, None
    if REGISTRATION in contents:
        registration = read_registration(contents[REGISTRATION])
        if registration.gates != design.gates:
            raise PLAN_CHANGED.refusal(measure.where, "Its gates are not those registered.")
        if draw := _draw(measure, registration):
            plan = with_seeds(plan, draw.beacon.studies, draw.first_seed)
            contents = _inherited_token(measure) | contents | {ROUND: stored_round(draw)}
    elif design.gates or design.beacon:
        what = "gate" if design.gates else "beacon"
        message = f"A {what} binds only once it is frozen. Use `verify register` first."
        raise codes.INVALID_PLAN.refusal(measure.where, message)
    published = Ledger(measure.root).find(measure.id, "published") is not None
    renamed = (
        Leak(name, What.HOME_FOLDER, NAME)
        for name, path in measure.files.items()
        if name.startswith("sources/") and not path.as_posix().endswith(name.split("/", 2)[2])
    )
    request = RunRequest(
        plan if REGISTRATION in contents else _with_guesses(measure, contents, checker),
        measure.claims,
        contents,
        design.stored,
        measure.folder,
        published,
        measure.disclosed,
        [*removed, *renamed],
        draw,
    )
    return run_plan(request, out, checker, replace=replace)


def _draw(measure: Measure, registration: Registration) -> Draw | None:
    """The registered round, if there is one. No relay is asked for a plan that could not run."""
    beacon, corrects = beacon_of(registration), measure.design.stored.corrects
    changes = list(beacon_changes(measure.design.beacon, beacon, bool(corrects), measure.where))
    if beacon:
        planned = Report(None, measure.plan, measure.claims, {}, {})
        changes += departures(planned, registration, (), complete=False)
    if changes:
        raise Refusal(*changes)
    return obtain_round(measure, beacon) if beacon else None


def _inherited_token(measure: Measure) -> dict[str, bytes]:
    """A correction's seeds show no more than the date of its original's registration does."""
    token = measure.files[REGISTRATION].parents[1] / TOKEN
    is_there = CORRECTED in measure.files and token.is_file()
    return {TOKEN: DiskFiles({TOKEN: token}).read(TOKEN)} if is_there else {}


def _with_guesses(measure: Measure, contents: Mapping[str, bytes], checker: Checker) -> Plan:
    """The plan, with what its sources guess for the options that it leaves out."""
    claims = [claim for claim in measure.claims if isinstance(claim, RowClaim)]

    def completed(study: Study) -> Study:
        if not isinstance(study, SourceStudy) or not (
            source := checker.registry.source(study.source)
        ):
            return study
        used = {name for c in claims if study.name in c.studies for name in c.columns()}
        files = Subfolder(MemoryFiles(contents), study.folder)
        return structs.replace(study, options=source.completed(study, files, used))

    return Plan(tuple(map(completed, measure.plan.studies)))


def cited_contents(claims: Sequence[Claim], parents: Sequence[Path]) -> dict[str, bytes]:
    """The files of each cited report, found by its hash under one of these folders."""
    contents: dict[str, bytes] = {}
    for identity, name in {c.report: c.name for c in claims if isinstance(c, Cite)}.items():
        if (folder := find_report(identity, parents)) is None:
            message = f"No report under data/ is {identity}. Put it there."
            raise codes.INVALID_CLAIM.refusal(claim_place(name), message)
        files = report_folder(folder)
        names = (name for name in files.sizes if not is_litter(name))
        contents |= {f"{CITED}{identity}/{name}": files.read(name) for name in names}
    return contents
