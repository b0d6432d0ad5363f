"""Reports whose seeds come from a real round of drand's quicknet, and forgeries of them."""

import os
from unittest import mock

from tests.hardening.conformance.honest import ran
from tests.hardening.conformance.spoiling import STUDY, edit, family
from tests.hardening.conformance.suite import add
from tests.hardening.forge import REGISTRATION, REMOVE, dump
from tests.protocol import beacons
from tests.protocol.beacons import FIRST_SEED, ROUND, SIGNATURE, OwnChain, hashed
from verify.system import clock

FILE = "attestations/beacon.json"
IDENTITY = "c0" + "00" * 47
PLAN = """\
plan: {lab: dragon.v1, arms: [SBR], options: {budget: 12}, seeds: {from: %d, count: 2}}
claims:
  played: {count: rows}
"""


def _drawn(chain="quicknet"):
    protocol = f"protocol: {{question: Why, beacon: {{when: {ROUND}, chain: {chain}}}}}\n"
    with (
        beacons.served(beacons.World()) as address,
        mock.patch.dict(os.environ, VERIFY_BEACON_URL=address),
        mock.patch.object(clock, "now", return_value=beacons.BEFORE) as now,
    ):
        waited = lambda: now.configure_mock(return_value=beacons.AFTER)  # noqa: E731
        return ran(PLAN % 0 + protocol, registered=True, meanwhile=waited)


def _played_from(seed):
    """An honest run of other seeds, under the same registration and round."""

    def change(made):
        other = ran(PLAN % seed).put(FILE, made.files[FILE])
        return other.put(REGISTRATION, made.files[REGISTRATION]).seal()

    return change


def _signed(signature, round=ROUND):
    return lambda made: made.put(FILE, dump(FILE, {"round": round, "signature": signature}))


def _on_chain(chain, signature):
    return lambda made: _signed(signature)(made.edit("beacon/chain", chain, REGISTRATION))


def add_cases():
    numbers = {"played": {"level": "rerun", "exact": "2"}}
    add(
        "beacon",
        f"Round {ROUND} of quicknet gives seeds from {FIRST_SEED}.",
        _drawn,
        numbers=numbers,
    )
    own = OwnChain()
    add(
        "beacon-own-chain",
        "Another chain verifies, though it shows nothing and only borrows quicknet's name.",
        lambda: _drawn(own.hash),
        numbers=numbers,
    )
    case = family("refuted", "wrong-seeds", "beacon")
    case(
        "beacon-other-seeds", "The episodes replay, from other seeds.", _played_from(FIRST_SEED + 1)
    )
    case("beacon-positions-played", "Positions are no seeds.", _played_from(0))
    case(
        "beacon-position-skipped",
        "The registration leaves out a seed that went badly.",
        lambda made: _played_from(FIRST_SEED + 1)(
            made.edit(f"{STUDY}/seeds/0/from", 1, REGISTRATION)
        ),
    )
    family("refuted", "file-missing", "beacon")(
        "beacon-signature-dropped", "No hash lists it.", lambda made: made.put(FILE, REMOVE)
    )
    case = family("refuted", "bad-beacon", "beacon")
    case(
        "beacon-other-round",
        "Another round is given.",
        edit("beacon/round", ROUND + 1, REGISTRATION),
    )
    case(
        "beacon-round-renamed",
        "One round's signature passes for another's.",
        lambda made: _signed(SIGNATURE, ROUND + 1)(
            made.edit("beacon/round", ROUND + 1, REGISTRATION)
        ),
    )
    case("beacon-other-signer", "Another key signed the round.", _signed(own.sign(ROUND)))
    case(
        "beacon-false-quicknet",
        "The author's key stands under quicknet's hash.",
        _on_chain(own.stored | {"hash": beacons.QUICKNET}, own.sign(ROUND)),
    )
    case(
        "beacon-postdated",
        "A later genesis would make a past round look like a future one.",
        edit("beacon/chain/genesis", 1792803367, REGISTRATION),
    )
    case(
        "beacon-identity",
        "The identity key and signature pass the pairing for every round.",
        _on_chain(hashed(own.stored | {"public_key": IDENTITY + "00" * 48}), IDENTITY),
    )
    case(
        "beacon-outside-subgroup",
        "The real signature plus a point of order 3 passes the pairing, and gives other seeds.",
        _signed(beacons.outside_subgroup()),
    )
