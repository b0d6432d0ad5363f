"""A measure's beacon: naming a round when it is registered, and getting that round for its run."""

import datetime
from pathlib import Path

from verify.core import codes
from verify.core.findings import Code, Finding, Verdict
from verify.core.format.plan import LabStudy, Plan
from verify.core.ports import Timestamp
from verify.core.protocol.beacon import MARGIN, QUICKNET, Draw, precedes, time_of
from verify.core.protocol.registration import LATE_REGISTRATION
from verify.core.protocol.syntax import CORRECTED, REGISTRATION, ROUND, Beacon, Round
from verify.measure import Measure
from verify.measure.beacon import ROUND_FILE, AskedBeacon
from verify.runner import relay
from verify.system import clock
from verify.system.atomic import write_file
from verify.system.encode import write_manifest
from verify.system.files import DiskFiles

BEACON_NAMED = Code("beacon-named", Verdict.VERIFIED, "A registration names a beacon's round.")

# A registration cannot be changed, so a mistyped round must not leave it pending for ever.
_FURTHEST = datetime.timedelta(days=366)


def name_round(asked: AskedBeacon, plan: Plan) -> Beacon:
    """Refuses a round that is already out."""
    chain, now = relay.fetch_chain(asked.chain), clock.now()
    labs = tuple(study.name for study in plan.studies if isinstance(study, LabStudy))
    beacon = Beacon(chain, asked.round_on(chain, now), asked.studies or labs)
    time, advice = time_of(beacon), "Give a delay, such as `beacon: 1 hour`."
    if time <= now:
        raise LATE_REGISTRATION.refusal(
            asked.where,
            f"Round {beacon.round} came out at {clock.written(time)}, so its seeds are known. "
            + advice,
        )
    if time - now > _FURTHEST:
        message = f"Round {beacon.round} is over a year away. {advice}"
        raise codes.INVALID_PLAN.refusal(asked.where, message)
    return beacon


def require_in_time(stamp: Timestamp, beacon: Beacon, where: str) -> None:
    if not precedes(stamp.time, beacon):
        raise LATE_REGISTRATION.refusal(
            where,
            f"The authority's time is {clock.written(stamp.time)}, and the round's is "
            f"{clock.written(time_of(beacon))}. The token was not kept: it shows nothing unless "
            f"it is {MARGIN.seconds} seconds earlier. Register a later round, or use no authority.",
        )


def announcement(beacon: Beacon, is_stamped: bool) -> Finding:
    time = clock.written(time_of(beacon))
    message = f"The seeds come from round {beacon.round}, at {time}. Run the measure after that."
    if beacon.chain != QUICKNET:
        message += " Its chain is not drand's quicknet, and shows nothing unless readers trust it."
    if not is_stamped and precedes(clock.now(), beacon):
        message += " To show that the plan came first, register again with --authority before then."
    return BEACON_NAMED.at("", message)


def obtain_round(measure: Measure, beacon: Beacon) -> Draw:
    """A fetched round is kept in the measure's folder, so that a later run needs no relay."""
    held = [measure.folder / ROUND_FILE]
    if CORRECTED in measure.files:  # beside the registration that it inherits
        held.append(measure.files[REGISTRATION].parents[1] / ROUND)
    if path := next(filter(Path.is_file, held), None):
        try:
            return relay.draw_in(DiskFiles({ROUND: path}).read(ROUND), beacon)
        except ValueError as error:
            message = f"{error} Remove this file, and run again to fetch the round."
            raise codes.NOT_READABLE.refusal(str(path), message) from None
    if (wait := time_of(beacon) - clock.now()) > datetime.timedelta():
        left = datetime.timedelta(seconds=int(wait.total_seconds()) + 1)
        raise relay.NO_BEACON.refusal(
            measure.where,
            f"Its seeds come from round {beacon.round}, which is not out until "
            f"{clock.written(time_of(beacon))}, in {left}. Run it again then.",
        )
    draw = relay.fetch_round(beacon)
    write_file(measure.folder / ROUND_FILE, stored_round(draw))
    return draw


def stored_round(draw: Draw) -> bytes:
    return write_manifest(Round(draw.beacon.round, draw.signature))
