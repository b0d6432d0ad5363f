"""What a check says about a report's plan, signatures and history."""

from collections.abc import Iterator

from msgspec import to_builtins

from verify.cli import beacon
from verify.core.format.plan import Json
from verify.core.verified import Checked

_MOST_NAMES = 12


def sentences(checked: Checked) -> Iterator[str]:
    status = checked.protocol_status
    stamp = status.attested.timestamp
    if status.registration is None:
        yield "The author chose the plan, and nothing independent dates it."
    elif stamp and stamp.trusted:
        yield f"The plan existed by {stamp.time:%Y-%m-%d %H:%M} UTC, says {stamp.authority}."
        yield "That the run came after it is the author's word."
    else:
        yield f"The author chose the plan, and dates it to {status.registration.date}."
        if stamp:
            yield "Its time-stamp is from no authority that you trust: see --authorities."
    yield from beacon.sentences(checked)
    if status.exploratory:
        yield f"Exploratory, outside the registration: {', '.join(status.exploratory)}."
    if names := sorted(status.uncorrected):
        listed = ", ".join(names[:_MOST_NAMES]) + ", and more" * (len(names) > _MOST_NAMES)
        yield f"Exploratory, as not corrected for the other tests: {listed}."
    for study, opened in status.sealed.items():
        yield f"Sealed study {study}: " + (
            "checked in full against its secret." if opened else "scores only, without its secret."
        )
    if checked.report and (corrects := checked.report.protocol.corrects):
        yield f"Corrects {corrects.report}: {corrects.reason}"
    for signature in status.attested.signatures:
        if signature.signer is None:
            yield f"Signed by an unknown key, {signature.fingerprint}: see --allowed-signers."
        else:
            yield f"Signed by {signature.signer}, with the expected key {signature.fingerprint}."
    if not status.attested.signatures:
        yield "Unsigned."


def as_json(checked: Checked) -> dict[str, Json]:
    status = checked.protocol_status
    facts = {
        "registered": status.registration and status.registration.date,
        "timestamp": status.attested.timestamp,
        "exploratory": status.exploratory,
        "uncorrected": sorted(status.uncorrected),
        "sealed": {study: "opened" if seen else "closed" for study, seen in status.sealed.items()},
        "corrects": checked.report and checked.report.protocol.corrects,
        "signatures": status.attested.signatures,
    }
    return {key: to_builtins(value) for key, value in facts.items()} | beacon.as_json(checked)
