"""What a check says about a report's plan, signatures and history."""

from collections.abc import Iterator

from msgspec import to_builtins

from verify.core.plan import Json
from verify.core.verified import Checked


def sentences(checked: Checked) -> Iterator[str]:
    standing = checked.standing
    stamp = standing.attested.timestamp
    if standing.registration is None:
        yield "The author chose the plan, and nothing independent dates it."
    elif stamp and stamp.trusted:
        yield f"The plan existed by {stamp.time:%Y-%m-%d %H:%M} UTC, says {stamp.authority}."
        yield "That the run came after it is the author's word."
    else:
        yield f"The author chose the plan, and dates it to {standing.registration.date}."
        if stamp:
            yield "Its time-stamp is from no authority that you trust: see --authorities."
    if standing.exploratory:
        yield f"Exploratory, outside the registration: {', '.join(standing.exploratory)}."
    for study, opened in standing.sealed.items():
        yield f"Sealed study {study}: " + (
            "checked in full against its secret." if opened else "scores only, without its secret."
        )
    if checked.report and (corrects := checked.report.protocol.corrects):
        yield f"Corrects {corrects.report}: {corrects.reason}"
    for signature in standing.attested.signatures:
        if signature.signer is None:
            yield f"Signed by an unknown key, {signature.fingerprint}: see --allowed-signers."
        else:
            yield f"Signed by {signature.signer}, with the expected key {signature.fingerprint}."
    if not standing.attested.signatures:
        yield "Unsigned."


def as_json(checked: Checked) -> dict[str, Json]:
    standing = checked.standing
    facts = {
        "registered": standing.registration and standing.registration.date,
        "timestamp": standing.attested.timestamp,
        "exploratory": standing.exploratory,
        "sealed": {
            study: "opened" if seen else "closed" for study, seen in standing.sealed.items()
        },
        "corrects": checked.report and checked.report.protocol.corrects,
        "signatures": standing.attested.signatures,
    }
    return {key: to_builtins(value) for key, value in facts.items()}
