"""What a check gives. A `VerifiedReport` comes from the six steps and from nowhere else."""

from dataclasses import InitVar, dataclass, field

from verify.core.findings import Finding, Verdict
from verify.core.numbers import Number, Record
from verify.core.ports import Files, Obligation
from verify.core.protocol.standing import Standing
from verify.core.report import Report

# Guards against a mistake, not an attacker: Python has no private constructors.
_ALL_STEPS_PASSED = object()


@dataclass(frozen=True)
class VerifiedReport:
    sha256: str
    report: Report
    records: tuple[Record, ...]  # in the order of the claims, then of the groups
    proved: tuple[Obligation, ...]
    files: Files  # the whole report; reading refuses evidence that changed since the check
    standing: Standing
    token: InitVar[object]

    def __post_init__(self, token: object) -> None:
        if token is not _ALL_STEPS_PASSED:
            raise TypeError("A verified report can only come from checking one.")


@dataclass(frozen=True)
class Checked:
    """The end of a check, whatever its verdict."""

    verdict: Verdict
    findings: tuple[Finding, ...]
    sha256: str | None = None
    report: Report | None = None
    records: tuple[Record, ...] = ()
    verified: VerifiedReport | None = None
    standing: Standing = field(default_factory=Standing)

    @property
    def numbers(self) -> dict[str, Number]:
        return {n.name: n for record in self.records for n in record.numbers.values()}
