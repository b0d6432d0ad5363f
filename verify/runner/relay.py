"""Asking a drand relay for a chain or a round. Nothing that it says is taken on trust."""

import os
from typing import TypeVar

import msgspec

from verify.checker.trust import Trust
from verify.core.findings import Code, Refusal, Verdict, brief
from verify.core.protocol.beacon import QUICKNET, Draw, chain_hash, draw_from
from verify.core.protocol.syntax import Beacon, Chain, Round
from verify.system import http

T = TypeVar("T")

NO_BEACON = Code(
    "no-beacon", Verdict.INCOMPLETE, "A beacon's round is not out, or no relay gave it."
)

_VARIABLE, _USUAL = "VERIFY_BEACON_URL", "https://api.drand.sh"
_BOUNDS = http.Bounds(size=1 << 16, seconds=30)
_ADVICE = f"Nothing was changed. Try again, or name another relay in {_VARIABLE}."
_NOT_YET = (404, 425)


class _Reply(msgspec.Struct):
    round: int
    signature: str


class _Info(msgspec.Struct, rename={"group_hash": "groupHash", "scheme": "schemeID"}):
    public_key: str
    genesis_time: int
    period: int
    group_hash: str
    scheme: str
    metadata: dict[str, object] = {}


def _address(path: str) -> str:
    return f"{(os.environ.get(_VARIABLE) or _USUAL).rstrip('/')}/{path}"


def _failed(address: str, why: str) -> Refusal:
    return NO_BEACON.refusal(address, f"{why} {_ADVICE}")


def _get(address: str, absent: str) -> bytes:
    try:
        if not address.startswith(("https://", "http://")):
            raise ValueError("its address must start with https:// or http://")
        status, _, data = http.request(address, _BOUNDS, None, {})
    except (OSError, ValueError, http.TooLarge) as error:
        raise _failed(address, f"The relay gave nothing ({error}).") from None
    if status != 200:
        raise _failed(address, absent if status in _NOT_YET else f"The relay answers {status}.")
    return data


def _decoded(data: bytes, loose: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=loose)
    except (UnicodeError, RecursionError) as error:
        raise msgspec.DecodeError(type(error).__name__) from None


def fetch_chain(identity: str) -> Chain:
    if identity == QUICKNET.hash:
        return QUICKNET
    from verify.checker.bls import SCHEME

    address = _address(f"{identity}/info")
    try:
        info = _decoded(_get(address, "The relay does not have this chain."), _Info)
        if info.scheme != SCHEME:
            message = f"This chain signs by {brief(info.scheme)}. Name one that signs by {SCHEME}."
            raise NO_BEACON.refusal(address, message)
        name = str(info.metadata.get("beaconID") or "default")
        chain = Chain(
            identity, info.public_key, info.genesis_time, info.period, info.group_hash, name
        )
        chain = msgspec.convert(msgspec.to_builtins(chain), Chain)
    except msgspec.DecodeError as error:
        raise _failed(address, f"This is no chain's description ({error}).") from None
    if chain_hash(chain) != identity:
        raise _failed(address, "The relay describes a chain that has another hash.")
    return chain


def draw_in(reply: bytes, beacon: Beacon) -> Draw:
    """The round in a relay's reply. Raises `ValueError`, which says why it is not this one."""
    try:
        given = msgspec.convert(msgspec.to_builtins(_decoded(reply, _Reply)), Round)
        return draw_from(beacon, given, Trust(), "")
    except msgspec.DecodeError as error:
        raise ValueError(f"This is no round of a beacon ({error}).") from None
    except Refusal as refusal:
        raise ValueError(refusal.findings[0].message) from None


def fetch_round(beacon: Beacon) -> Draw:
    address = _address(f"{beacon.chain.hash}/public/{beacon.round}")
    reply = _get(address, f"The relay does not have round {beacon.round} yet, or lacks its chain.")
    try:
        return draw_in(reply, beacon)
    except ValueError as error:
        raise _failed(address, str(error)) from None
