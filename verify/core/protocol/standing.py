"""What a check found out about a report, beyond its numbers."""

import datetime

from msgspec import Struct

from verify.core.findings import Finding
from verify.core.protocol.syntax import Gate, Registration


class Signature(Struct, frozen=True):
    """A valid signature. `signer` is None unless the reader's own list vouches for the key."""

    fingerprint: str
    signer: str | None


class Timestamp(Struct, frozen=True):
    """An RFC 3161 token over the registration. Unless `trusted`, anyone could have made it."""

    time: datetime.datetime
    trusted: bool
    authority: str = ""


class Attested(Struct, frozen=True):
    signatures: tuple[Signature, ...] = ()
    timestamp: Timestamp | None = None
    findings: tuple[Finding, ...] = ()


class Standing(Struct, frozen=True):
    registration: Registration | None = None
    exploratory: tuple[str, ...] = ()  # claims outside the registration, where there is one
    attested: Attested = Attested()
    sealed: dict[str, bool] = {}  # each sealed study, and whether its secret was checked
    # What the corrected report stated, by claim, then as in `stated`. Not checked again.
    earlier: dict[str, dict[str, str]] = {}
    earlier_decisions: tuple[str, ...] = ()
    stopped: Gate | None = None  # the first gate that the run did not pass
