"""A report's attestations, against the keys and authorities that the reader trusts."""

import os
from dataclasses import dataclass
from pathlib import Path

from verify.core import codes
from verify.core.findings import Code, Finding, Refusal, Verdict
from verify.core.format.report import ATTESTATIONS, MANIFEST
from verify.core.ports import Attested, Files
from verify.core.protocol.syntax import REGISTRATION, REVEALS, ROUND

SIGNATURES = f"{ATTESTATIONS}signatures/"
TOKEN = f"{ATTESTATIONS}registration.tsr"
_MOST_SIGNATURES = 100

UNKNOWN_ATTESTATION = Code(
    "attestation-unknown", Verdict.VERIFIED, "An attestation of an unknown kind was passed over."
)


@dataclass(frozen=True)
class Trust:
    """The keys and authorities that the reader trusts. A report cannot vouch for itself."""

    allowed_signers: Path | None = None
    authorities: Path | None = None

    @classmethod
    def of_site(cls, root: Path) -> "Trust":
        paths = (root / "trust" / "allowed_signers", root / "trust" / "authorities.pem")
        return cls(*(path if os.path.lexists(path) else None for path in paths))

    def examine(self, report: Files) -> Attested:
        names = [name for name in sorted(report.sizes) if name.startswith(ATTESTATIONS)]
        if sum(name.startswith(SIGNATURES) for name in names) > _MOST_SIGNATURES:
            limit = codes.LIMIT_EXCEEDED.at(SIGNATURES, f"There are over {_MOST_SIGNATURES}.")
            return Attested(findings=(limit,))
        signatures, timestamp = [], None
        findings: list[Finding] = []
        for name in names:
            try:
                if name.startswith(SIGNATURES):
                    from verify.checker.signatures import examine_signature

                    signed = report.read(MANIFEST), report.read(name)
                    signatures.append(examine_signature(*signed, self.allowed_signers))
                elif name == TOKEN:
                    from verify.checker.timestamps import examine_token

                    stamped = report.read(REGISTRATION), report.read(name)
                    timestamp = examine_token(*stamped, self.authorities)
                elif name != ROUND and not name.startswith(REVEALS):
                    findings.append(UNKNOWN_ATTESTATION.at(name, "This file was not checked."))
            except Refusal as refusal:
                findings += refusal.placed(name)
        return Attested(tuple(dict.fromkeys(signatures)), timestamp, tuple(findings))

    def is_bls_signature(self, key: bytes, message: bytes, signature: bytes) -> bool:
        from verify.checker.bls import is_signature

        return is_signature(key, message, signature)
