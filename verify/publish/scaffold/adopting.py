"""A measure drafted round a report that exists. The report is copied byte for byte."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from verify.checker.checking import Checker
from verify.checker.find_report import find_report
from verify.checker.trust import TOKEN
from verify.core import codes
from verify.core.claims.operators import Claim
from verify.core.claims.stated import spell, stated_key
from verify.core.claims.syntax import Stated
from verify.core.findings import Refusal
from verify.core.format.plan import SourceStudy, Study
from verify.core.ports import Files
from verify.core.protocol.beacon import QUICKNET
from verify.core.protocol.syntax import REGISTRATION, ROUND, SEALED_SOURCE
from verify.core.verified import Checked, VerifiedReport
from verify.measure import load_measure, show_expression, staleness
from verify.measure.beacon import ROUND_FILE
from verify.measure.protocol import REGISTRATION_FILE, TOKEN_FILE
from verify.privacy.gate import Gate
from verify.privacy.leaks import FLAG, require_none
from verify.privacy.reports import leaks_in
from verify.publish.i18n.templating import Language
from verify.publish.scaffold import prose, writing
from verify.publish.scaffold.measure_file import folder_of, measure_file
from verify.publish.scaffold.spelling import flow, is_citable
from verify.publish.scaffold.writing import ALREADY_THERE, TO_FINISH, Started
from verify.system.atomic import replacing, write_file

_OPENING = """\
# A draft round a report that was made before it. After changing the claims, run
# `verify restate {slug}`. The plan says what that report holds, so leave it as it is."""
_UNCHANGED = "A report is adopted unchanged. Make it again, or draft from its sources/ folder."


def adopt(
    folder: Path,
    slug: str,
    path: Path,
    files: Files,
    languages: Sequence[Language],
    disclose: Sequence[str],
    checker: Checker,
) -> Started:
    """Writes the measure's folder, and its report from `files`, or else neither."""
    checked = checker.check_files(files)
    if (verified := checked.verified) is None:
        raise Refusal(*checked.findings, TO_FINISH.at(str(path), "Nothing was written."))
    out = folder.parent.with_name("data") / folder.name
    _require_unused(verified, out, path)
    files = verified.files
    require_none(leaks_in(Gate(disclose), files, checker.registry, files.sizes), _UNCHANGED, FLAG)
    drafted = dict(_measure_files(slug, verified, languages, disclose))
    written = []
    try:
        if not out.exists():  # otherwise it was recorded there
            with replacing(out) as draft:
                for name in files.sizes:
                    write_file(draft / name, files.read(name))
            written.append(out)
        writing.write_measure(folder, drafted)
        written.append(folder)
        _require_match(folder, checked, path)
    except BaseException:
        for own in written:
            shutil.rmtree(own)
        raise
    return Started(folder, checked, tuple(writing.to_translate(folder, languages)))


def _require_unused(verified: VerifiedReport, out: Path, path: Path) -> None:
    held = find_report(verified.sha256, [out.parent])
    if held and (out.parent.with_name("measures") / held.name).exists():
        message = f"This is the report of the measure {held.name}. Edit that, or `cite` it."
        raise ALREADY_THERE.refusal(str(path), message)


def _require_match(folder: Path, checked: Checked, path: Path) -> None:
    assert checked.report
    try:
        faults = staleness(load_measure(folder), checked.report)
    except Refusal as refusal:
        faults = list(refusal.findings)
    if faults:
        message = (
            f"No measure.yml could be drafted to match this report ({faults[0].message}) "
            "Nothing was written. Write a measure that cites it."
        )
        raise codes.INVALID_PLAN.refusal(str(path), message)


def _measure_files(
    slug: str, verified: VerifiedReport, languages: Sequence[Language], disclose: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    yield "measure.yml", _described(slug, verified, disclose).encode()
    report, studies = verified.report, _studies(verified)
    results = [result for result in verified.results if is_citable(result.path[0])]
    pages, _ = prose.pages(slug, languages, report.plan.studies, results)  # its claims are fixed
    yield from ((name, text.encode()) for name, text in pages.items())
    for study in report.plan.studies:
        if isinstance(study, SourceStudy) and study.source != SEALED_SOURCE:
            for name in study.files:
                yield folder_of(study, studies) + name, verified.files.read(study.folder + name)
    carried = {TOKEN: TOKEN_FILE, REGISTRATION: REGISTRATION_FILE, ROUND: ROUND_FILE}
    if report.protocol.corrects:  # its registration is that of the report that it corrects
        del carried[REGISTRATION]
    for name in carried.keys() & verified.files.sizes:
        yield carried[name], verified.files.read(name)


def _described(slug: str, verified: VerifiedReport, disclose: Sequence[str]) -> str:
    """The measure.yml that gives the report's plan, claims and protocol."""
    status, protocol = verified.protocol_status, verified.report.protocol
    claims = [_with_own_figures(claim, verified) for claim in verified.report.claims]
    written: dict[str, object] = {
        "sensitivity": protocol.sensitivity,
        "checklist": protocol.checklist,
    }
    if correction := protocol.corrects:
        written |= {"corrects": correction.report, "reason": correction.reason}
    if registration := status.registration:
        gates = [to_builtins(g) | {"when": show_expression(g.when)} for g in registration.gates]
        written |= {"question": registration.question, "gates": gates}
    if status.draw:
        beacon = status.draw.beacon
        chain = {} if beacon.chain == QUICKNET else {"chain": beacon.chain.hash}
        written["beacon"] = {"when": beacon.round, "studies": beacon.studies} | chain
    text = measure_file(slug, _studies(verified), claims, disclose, _OPENING)
    lines = [f"  {key}: {flow(value)}\n" for key, value in written.items() if value]
    return "".join([text, "\nprotocol:\n", *lines]) if lines else text


def _studies(verified: VerifiedReport) -> Sequence[Study]:
    """With the stages that a gate stopped, and a beacon's positions, as they were registered."""
    status = verified.protocol_status
    whole = status.registration if status.registration and status.stopped else verified.report
    if not (status.registration and status.draw):
        return whole.plan.studies
    drawn = status.draw.beacon.studies
    positions = {s.name: s for s in status.registration.plan.studies if s.name in drawn}
    return [positions.get(study.name, study) for study in whole.plan.studies]


def _with_own_figures(claim: Claim, verified: VerifiedReport) -> Claim:
    """Keeps what its author stated, and not what a run filled in."""
    own: dict[str, Stated] = {}
    for result in (result for result in verified.results if result.claim.name == claim.name):
        for number in result.numbers.values():
            stated = claim.stated.get(key := stated_key(result, number))
            if stated is not None and stated != spell(number.value):
                own[key] = stated
    return replace(claim, stated=own)
