"""What a check says about seeds that come from a beacon."""

from collections.abc import Iterator

from msgspec import to_builtins

from verify.core.findings import Verdict
from verify.core.format.plan import Json
from verify.core.protocol.beacon import QUICKNET, Dating, Draw, beacon_of, dating, time_of
from verify.core.verified import Checked
from verify.system import clock

_NOT_SHOWN = "This does not show that nobody could pick them"
_SHOWN = {
    "token_before": "Nobody could pick the beacon's seeds: the plan was time-stamped before the "
    "round. Other plans may have been registered, and an outside player tuned or tried again.",
    "token_late": f"{_NOT_SHOWN}: the plan's time-stamp is too late to place it before the round.",
    "word_before": f"{_NOT_SHOWN}: that the plan came before the round is the author's word.",
    "word_late": f"{_NOT_SHOWN}: by its own date, the plan was registered after the round.",
}
_UNTRUSTED = (
    "That chain is not drand's quicknet. Whoever holds its key, perhaps the author, knows every "
    "round in advance, so it shows nothing unless you trust it."
)


def _facts(checked: Checked) -> tuple[Draw, Dating, list[str], list[str]] | None:
    """The round, what dates the plan, the studies with its seeds, and those with the author's."""
    status = checked.protocol_status
    if not (checked.report and status.registration and status.draw):
        return None
    if checked.verdict is Verdict.REFUTED:  # the episodes may be from other seeds than the plan's
        return None
    dated = dating(status.registration, status.draw.beacon, status.attested.timestamp)
    return status.draw, dated, *status.draw.split(checked.report.plan)


def sentences(checked: Checked) -> Iterator[str]:
    if (facts := _facts(checked)) is None:
        return
    draw, dated, drawn, chosen = facts
    beacon, is_quicknet = draw.beacon, draw.beacon.chain == QUICKNET
    chain = "drand's quicknet" if is_quicknet else f"the chain {beacon.chain.hash}"
    source = f"round {beacon.round} of {chain}, due at {clock.written(time_of(beacon))}"
    if drawn:
        yield f"The seeds of {', '.join(drawn)} come from {source}. Its signature holds."
        yield _SHOWN[dated.basis] if is_quicknet else _UNTRUSTED
    else:
        yield f"The run stopped before any study used the seeds of {source}."
    if chosen:
        yield f"The author chose the seeds of {', '.join(chosen)}."


def as_json(checked: Checked) -> dict[str, Json]:
    """Nothing, unless a beacon was registered."""
    if (facts := _facts(checked)) is None:
        return {"beacon": None} if beacon_of(checked.protocol_status.registration) else {}
    draw, dated, drawn, _ = facts
    is_quicknet = draw.beacon.chain == QUICKNET
    is_shown = checked.verified and drawn and is_quicknet and dated.basis == "token_before"
    said = {
        "chain": draw.beacon.chain.hash,
        "quicknet": is_quicknet,
        "round": draw.beacon.round,
        "time": to_builtins(time_of(draw.beacon)),
        "signature": draw.signature,
        "first_seed": draw.first_seed,
        "studies": drawn,
        "dated": dated.basis,
        "unpicked": bool(is_shown),
    }
    return {"beacon": said}
