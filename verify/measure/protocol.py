"""The `protocol` section of measure.yml, and sealed studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from msgspec import to_builtins

from verify.core import codes
from verify.core.plan import LabStudy, SourceStudy, Study
from verify.core.protocol.syntax import (
    CORRECTED,
    REGISTRATION,
    SCORES,
    SEALED_SOURCE,
    Correction,
    Criterion,
    Gate,
    Protocol,
    Sealed,
)
from verify.core.report import MANIFEST
from verify.host.shelf import find_report
from verify.measure.claims import read_expression, read_identity
from verify.measure.items import Item

REGISTRATION_FILE = "registration.json"
TOKEN_FILE = "registration.tsr"
_KEYS = ("question", "gates", "corrects", "reason", "sensitivity", "checklist")


@dataclass(frozen=True)
class Design:
    stored: Protocol = field(default_factory=Protocol)  # the part that report.json holds
    question: str = ""
    gates: tuple[Gate, ...] = ()


def read_design(item: Item, studies: Mapping[str, Study | None], data: Path) -> Design:
    given = item.fields(_KEYS)

    def pointers(key: str) -> dict[str, Item]:
        return given[key].mapping() if key in given else {}

    corrects = None
    if "corrects" in given or "reason" in given:
        identity = read_identity(item.required("corrects"), data)
        corrects = Correction(identity, item.required("reason").text())
    if "checklist" in given:
        given["checklist"].fields(get_args(Criterion))
    stored = {
        "corrects": to_builtins(corrects),
        **{key: {k: v.text() for k, v in pointers(key).items()} for key in _KEYS[-2:]},
    }
    gates = []
    for entry in given["gates"].each() if "gates" in given else ():
        fields = entry.fields(("study", "stage", "when"))
        stage = fields["stage"].integer() if "stage" in fields else 1
        study = entry.required("study").choice(list(studies))
        gates.append(Gate(study, read_expression(entry.required("when")), stage))
    question = given["question"].text() if "question" in given else ""
    return Design(item.conforming(stored, Protocol), question, tuple(gates))


def protocol_files(
    design: Design, folder: Path, report_folder: Path, where: str
) -> dict[str, Path]:
    """A correction carries its original's report.json, and its registration rather than its own."""
    registration = folder / REGISTRATION_FILE
    files = {}
    if corrects := design.stored.corrects:
        if original := find_report(corrects.report, [report_folder.parent]):
            files[CORRECTED], registration = original / MANIFEST, original / REGISTRATION
        elif (report_folder / CORRECTED).is_file():
            files[CORRECTED], registration = report_folder / CORRECTED, report_folder / REGISTRATION
        else:
            raise codes.NOT_READABLE.refusal(
                where, f"No report under data/ has the SHA-256 {corrects.report}. Put it there."
            )
    return files | ({REGISTRATION: registration} if registration.is_file() else {})


def seal_study(study: LabStudy, item: Item) -> SourceStudy:
    """`study` is what is public: its seeds are positions in the secret's list."""
    item.fields(("commitment", "scores"))
    sealed = Sealed(item.required("commitment").text(), study, item.required("scores").texts())
    options = to_builtins(item.conforming(sealed, Sealed))
    return SourceStudy(study.name, SEALED_SOURCE, (SCORES,), options)
