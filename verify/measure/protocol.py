"""The `protocol` section of measure.yml, and the files that it adds to a report."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from verify.checker.find_report import file_hash, find_report
from verify.core import codes
from verify.core.format.plan import Study
from verify.core.format.report import MANIFEST
from verify.core.protocol import syntax
from verify.core.protocol.registration import PLAN_CHANGED
from verify.core.protocol.syntax import CORRECTED, REGISTRATION, Gate, Protocol, earlier_file
from verify.measure.beacon import AskedBeacon, read_beacon
from verify.measure.claims import read_expression, read_identity
from verify.measure.items import Item

REGISTRATION_FILE = "registration.json"
TOKEN_FILE = "registration.tsr"
_POINTERS = ("sensitivity", "checklist")


class Design(NamedTuple):
    stored: Protocol = Protocol()  # the part that report.json holds
    question: str = ""
    gates: tuple[Gate, ...] = ()
    beacon: AskedBeacon | None = None


def read_design(item: Item, studies: Mapping[str, Study | None], data: Path) -> Design:
    given = item.fields(("question", "gates", "beacon", "corrects", "reason", *_POINTERS))
    stored: dict[str, object] = {}
    if "corrects" in given or "reason" in given:
        identity = read_identity(item.required("corrects"), data)
        stored["corrects"] = syntax.Correction(identity, item.required("reason").words())
    item.optional("checklist").fields(get_args(syntax.Criterion))
    for key in _POINTERS:
        stored[key] = {name: entry.text() for name, entry in item.optional(key).mapping().items()}
    gates = []
    for entry in given["gates"].each() if "gates" in given else ():
        fields = entry.fields(("study", "stage", "when"))
        stage = fields["stage"].integer() if "stage" in fields else 1
        study = entry.required("study").choice(list(studies))
        gates.append(Gate(study, read_expression(entry.required("when")), stage))
    question = given["question"].words() if "question" in given else ""
    beacon = read_beacon(given["beacon"], studies) if "beacon" in given else None
    return Design(item.conforming(stored, Protocol), question, tuple(gates), beacon)


def protocol_files(design: Design, folder: Path, report: Path, where: str) -> dict[str, Path]:
    """The registration, and for a correction the report.json of each report before it."""
    registration = folder / REGISTRATION_FILE
    files = {}
    if corrects := design.stored.corrects:
        if registration.exists():
            message = "A registered measure cannot become a correction. Make a new measure for it."
            raise PLAN_CHANGED.refusal(where, message)
        if holder := find_report(corrects.report, [report.parent]):
            files[CORRECTED] = holder / MANIFEST
            if identity := file_hash(holder / CORRECTED):
                files[earlier_file(identity)] = holder / CORRECTED
        elif ((holder := report) / CORRECTED).is_file():
            files[CORRECTED] = holder / CORRECTED
        else:
            message = f"No report under data/ has the SHA-256 {corrects.report}. Put it there."
            raise codes.NOT_READABLE.refusal(where, message)
        files |= {earlier_file(p.stem): p for p in (holder / syntax.EARLIER).glob("*.json")}
        registration = holder / REGISTRATION
    return files | ({REGISTRATION: registration} if registration.is_file() else {})
