"""Seeds from a round of a drand chain: whose round it is, when it came out, and what it gives."""

import datetime
from collections.abc import Collection, Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from verify.core import codes
from verify.core.findings import Code, Finding, Verdict, brief, repeated
from verify.core.format import strictjson
from verify.core.format.manifest import study_place
from verify.core.format.plan import LabStudy, Plan, Study, stored_seed
from verify.core.ports import Files, Notary, Timestamp
from verify.core.protocol.syntax import (
    REGISTRATION,
    ROUND,
    Beacon,
    Chain,
    Registration,
    RegistrationV3,
    Round,
)

BAD_BEACON = Code(
    "bad-beacon", Verdict.REFUTED, "A beacon's chain, round or signature is not what it claims."
)
WRONG_SEEDS = Code("wrong-seeds", Verdict.REFUTED, "A study's seeds are not the beacon's.")

QUICKNET = Chain(
    hash="52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
    public_key="83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c"
    "8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb"
    "5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
    genesis=1692803367,
    period=3,
    group_hash="f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e",
    id="quicknet",
)
# A first seed of 48 bits is too many to prepare for, and leaves every seed an exact JSON number.
FIRST_SEED_BYTES = 6
MARGIN = datetime.timedelta(minutes=1)  # an authority's clock and the beacon's may disagree
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_LAST_SECOND = 253402300799  # of the year 9999, where `datetime` ends

Basis = Literal["token_before", "token_late", "git_before", "git_late", "word_before", "word_late"]


class Draw(Struct, frozen=True):
    """A registered round whose signature holds."""

    beacon: Beacon
    signature: str

    @property
    def first_seed(self) -> int:
        """The seed at position 0. Nothing that an author writes enters it, so none can be tried."""
        return int.from_bytes(sha256(bytes.fromhex(self.signature)).digest()[:FIRST_SEED_BYTES])

    def split(self, plan: Plan) -> tuple[list[str], list[str]]:
        """The lab studies that have its seeds, and those that have the author's."""
        labs = [study.name for study in plan.studies if isinstance(study, LabStudy)]
        drawn = [name for name in labs if name in self.beacon.studies]
        return drawn, [name for name in labs if name not in drawn]


class Dating(NamedTuple):
    """What dates a registration, and whether that puts it before its round."""

    basis: Basis
    time: datetime.datetime | None = None
    authority: str = ""


def beacon_of(registration: Registration | None) -> Beacon | None:
    return registration.beacon if isinstance(registration, RegistrationV3) else None


def chain_hash(chain: Chain) -> str:
    """drand's own. It binds the key to the times, so a past round cannot pass for a later one."""
    times = chain.period.to_bytes(4) + chain.genesis.to_bytes(8)
    name = b"" if chain.id == "default" else chain.id.encode()
    return sha256(times + bytes.fromhex(chain.public_key + chain.group_hash) + name).hexdigest()


def time_of(beacon: Beacon) -> datetime.datetime:
    seconds = beacon.chain.genesis + (beacon.round - 1) * beacon.chain.period
    return _EPOCH + datetime.timedelta(seconds=min(seconds, _LAST_SECOND))


def round_from(chain: Chain, time: datetime.datetime) -> int:
    """The first round that comes out at this time or later."""
    since = time - _EPOCH - datetime.timedelta(seconds=chain.genesis)
    return max(1, 1 - (-since // datetime.timedelta(seconds=chain.period)))


def precedes(time: datetime.datetime, beacon: Beacon) -> bool:
    return time_of(beacon) - time >= MARGIN


def dating(
    registration: Registration,
    beacon: Beacon,
    stamp: Timestamp | None,
    committed: datetime.datetime | None = None,
) -> Dating:
    """By the best witness. Only `token_before` does not rest on the author."""
    if stamp and stamp.trusted:
        early = precedes(stamp.time, beacon)
        return Dating("token_before" if early else "token_late", stamp.time, stamp.authority)
    if committed:
        return Dating("git_before" if precedes(committed, beacon) else "git_late", committed)
    return Dating("word_before" if registration.date <= time_of(beacon).date() else "word_late")


def beacon_flaws(beacon: Beacon, plan: Plan) -> Iterator[Finding]:
    """What is wrong with a registered beacon, whatever its round gives."""
    if chain_hash(beacon.chain) != beacon.chain.hash:
        message = f"Its beacon's key and times are not those of the chain {beacon.chain.hash}."
        yield BAD_BEACON.at(REGISTRATION, message)
    labs = {study.name: study for study in plan.studies if isinstance(study, LabStudy)}
    for name in (*repeated(beacon.studies), *sorted(set(beacon.studies) - labs.keys())):
        message = f"Its beacon lists {brief(name)}. List each study once, and only those of a lab."
        yield codes.INVALID_PLAN.at(REGISTRATION, message)
    taken = 0
    for study in (study for name, study in labs.items() if name in beacon.studies):
        position = min(int(study.seeds[0].first), taken)
        for seeds in study.seeds:
            if int(seeds.first) != position:
                yield WRONG_SEEDS.at(
                    study_place(study.name),
                    "With a beacon, seeds are positions in its list, and none may be skipped. "
                    f"Count from {position}, not from {seeds.first}, or leave this study out of "
                    "the beacon's `studies`.",
                )
                return
            position += seeds.count
        taken = max(taken, position)


def with_seeds(plan: Plan, studies: Collection[str], first_seed: int) -> Plan:
    """The plan, with seeds in place of these studies' positions."""

    def seeded(study: Study) -> Study:
        if not isinstance(study, LabStudy) or study.name not in studies:
            return study
        seeds = (replace(s, first=stored_seed(first_seed + int(s.first))) for s in study.seeds)
        return replace(study, seeds=tuple(seeds))

    return Plan(tuple(map(seeded, plan.studies)))


def draw_from(beacon: Beacon, given: Round, notary: Notary, where: str) -> Draw:
    """Raises `Refusal` unless this is the registered round, signed by the registered chain."""
    if given.round != beacon.round:
        message = f"This is round {given.round}, and round {beacon.round} was registered."
        raise BAD_BEACON.refusal(where, message)
    key, signature = bytes.fromhex(beacon.chain.public_key), bytes.fromhex(given.signature)
    if not notary.is_bls_signature(key, sha256(beacon.round.to_bytes(8)).digest(), signature):
        message = f"This is not the registered chain's signature of round {beacon.round}."
        raise BAD_BEACON.refusal(where, message)
    return Draw(beacon, given.signature)


def read_draw(beacon: Beacon, report: Files, notary: Notary) -> Draw:
    if ROUND not in report.sizes:
        raise codes.FILE_MISSING.refusal(
            ROUND,
            f"The seeds are said to come from round {beacon.round} of a beacon, and its signature "
            "is absent. Get the report again.",
        )
    given = strictjson.shaped(strictjson.load(report.read(ROUND), ROUND), Round, ROUND)
    return draw_from(beacon, given, notary, ROUND)
