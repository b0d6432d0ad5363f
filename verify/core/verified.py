"""What a check gives. A `VerifiedReport` comes from `steps.check` and from nowhere else."""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field

from msgspec import Struct

from verify.core.findings import Finding, Verdict
from verify.core.format.report import Report
from verify.core.numbers import ClaimResult, Number
from verify.core.ports import Attested, Files, Obligation
from verify.core.protocol.beacon import Draw
from verify.core.protocol.syntax import Gate, Registration

# Guards against a mistake, not an attacker: Python has no private constructors.
_ALL_STEPS_PASSED = object()


class CorrectedReport(Struct, frozen=True):
    """What the reports before a correction stated. It is not checked again."""

    stated: dict[str, dict[str, str]] = {}  # by the corrected one: by claim, then as in `stated`
    decisions: dict[str, bool | None] = {}  # whether each promoted, where it was first taken
    only_adds: bool = False  # the correction keeps the plan, the evidence and the claims


class ProtocolStatus(Struct, frozen=True):
    registration: Registration | None = None
    exploratory: tuple[str, ...] = ()  # claims outside the registration, where there is one
    attested: Attested = Attested()
    sealed: dict[str, bool] = {}  # each sealed study, and whether its secret was checked
    before: CorrectedReport = CorrectedReport()
    stopped: Gate | None = None  # the first gate that the run did not pass
    uncorrected: frozenset[str] = frozenset()  # numbers whose test is not corrected for the others
    draw: Draw | None = None  # a beacon's round, once the plan is known to have its seeds


@dataclass(frozen=True)
class VerifiedReport:
    sha256: str
    report: Report
    results: tuple[ClaimResult, ...]  # in the order of the claims, then of the groups
    proved: tuple[Obligation, ...]
    files: Files  # the whole report; reading refuses evidence that changed since the check
    protocol_status: ProtocolStatus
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
    results: tuple[ClaimResult, ...] = ()
    verified: VerifiedReport | None = None
    protocol_status: ProtocolStatus = field(default_factory=ProtocolStatus)
    files: Files | None = field(default=None, compare=False, repr=False)
    cited: Mapping[str, "Checked"] = field(default_factory=dict, compare=False, repr=False)

    @property
    def numbers(self) -> dict[str, Number]:
        return {n.name: n for result in self.results for n in result.numbers.values()}
