"""Registrations, beacons, corrections and secrets, as they are stored."""

import datetime
from typing import Annotated, Literal

from msgspec import Meta

from verify.core.claims.operators import Claim
from verify.core.claims.syntax import ClaimName, Expr
from verify.core.format.plan import LabStudy, Name, Node, Options, Plan, Positive, Seed, Sha256

REGISTRATION = "protocol/registration.json"
CORRECTED = "protocol/corrected.json"
EARLIER = "protocol/earlier/"  # the manifests before the corrected one
SEALED_SOURCE = "sealed.v1"
SCORES = "scores.jsonl"
SECRET = "secret.json"
REVEALS = "attestations/reveals/"
# A round has one valid signature, so the registration fixes it without its being in the identity.
ROUND = "attestations/beacon.json"

Criterion = Literal["beats_chance", "beats_simple_method", "memory_transfers", "several_seeds"]


def earlier_file(identity: str) -> str:
    return f"{EARLIER}{identity}.json"


class Gate(Node, frozen=True):
    """A stage of a study, and those after it, run if and only if a condition holds."""

    study: Name
    when: Expr
    stage: Positive = 1


class Registration(Node, frozen=True, tag="registration.v1", tag_field="format"):
    """protocol/registration.json: what was frozen before the run."""

    date: datetime.date
    question: str
    plan: Plan
    study_hashes: dict[str, Sha256]  # over each study's RFC 8785 form
    claims: Annotated[tuple[Claim, ...], Meta(max_length=1000)]
    gates: Annotated[tuple[Gate, ...], Meta(max_length=100)] = ()


class RegistrationV2(Registration, frozen=True, tag="registration.v2"):
    """Also keeps the rules of multiplicity.py: its tests, looks and intervals share one alpha."""


class Chain(Node, frozen=True):
    """A drand chain. Its hash is over all the rest."""

    hash: Sha256
    public_key: Annotated[str, Meta(pattern=r"^[0-9a-f]{192}$", max_length=192)]
    genesis: Annotated[int, Meta(ge=0, lt=2**36)]  # the Unix time of round 1
    period: Annotated[int, Meta(ge=1, lt=2**32)]  # in seconds
    group_hash: Sha256
    id: Name


class Beacon(Node, frozen=True):
    """The round that gives these studies their seeds. Their plans hold positions in its list."""

    chain: Chain
    round: Positive
    studies: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=1000)]


class Round(Node, frozen=True):
    """attestations/beacon.json: the registered round, as its chain signed it."""

    round: Positive
    signature: Annotated[str, Meta(pattern=r"^[0-9a-f]{96}$", max_length=96)]


class RegistrationV3(RegistrationV2, frozen=True, kw_only=True, tag="registration.v3"):
    """Also names a beacon. A design that has none is stored as the second version."""

    beacon: Beacon


REGISTRATIONS = (Registration, RegistrationV2, RegistrationV3)


class Correction(Node, frozen=True):
    report: Sha256  # whose report.json is kept as protocol/corrected.json
    reason: Annotated[str, Meta(pattern=r"\S")]


class Protocol(Node, frozen=True):
    corrects: Correction | None = None
    sensitivity: dict[ClaimName, ClaimName] = {}  # from a variant to its primary claim
    checklist: dict[Criterion, ClaimName] = {}  # the true-or-false number that answers each


class Sealed(Node, frozen=True):
    """The options of a sealed study. In `study`, positions from 0 stand for the secret seeds."""

    commitment: Sha256  # of the bytes of secret.json
    study: LabStudy
    scores: Annotated[tuple[str, ...], Meta(min_length=1, max_length=100)]


class Secret(Node, frozen=True):
    salt: Sha256
    seeds: tuple[Seed, ...]
    options: Options = {}  # laid over the study's, such as sealed worlds
