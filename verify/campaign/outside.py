"""Episodes of outside players, which cannot be had again and so are journalled one by one.

An episode's start is on disk before its player sees anything. One that started and never ended
is recorded as `interrupted` when the run resumes: it is not played a second time.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from verify.core import lines, schedule
from verify.core.findings import Finding, Refusal, brief
from verify.core.plan import Json
from verify.core.play import episode_of, play, replay
from verify.core.ports import Forfeit, Lab, Played, Player, Registry, Trial, World
from verify.core.report import Account, Episode
from verify.core.schedule import Shard
from verify.host.files import system_errors
from verify.host.outside import OutsideAgent, OutsidePlayer, Receipt


class _Entry(msgspec.Struct):
    id: str
    ending: tuple[Episode, Account] | None = None


class _Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        with system_errors(path):
            path.touch()
            whole = path.read_bytes().rpartition(b"\n")
            os.truncate(path, len(whole[0] + whole[1]))  # a kill may have cut the last line
        entries = (msgspec.json.decode(line, type=_Entry) for line in whole[0].splitlines())
        self.endings = {entry.id: entry.ending for entry in entries}

    def add(self, entry: _Entry) -> None:
        with system_errors(self._path), self._path.open("ab") as file:
            file.write(msgspec.json.encode(entry) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self.endings[entry.id] = entry.ending


class _Witness(Player):
    """Keeps why a player forfeited, and its last action, which the episode does not hold."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.reason = ""

    def act(self, observation: dict[str, Json]) -> Json:
        try:
            action = self._player.act(observation)
        except Forfeit as forfeit:
            self.reason = forfeit.reason
            raise
        self.reason = f"{brief(action)} is not a legal action"
        return action


def _play(
    lab: Lab, world: World, player: OutsidePlayer, trial: Trial
) -> tuple[Played, Account, Finding | None]:
    started, witness, played = time.monotonic(), _Witness(player), None
    try:
        played = play(lab, world, witness)
    finally:
        receipt: Receipt = player.finish(
            world.observe(), played.status if played else "interrupted"
        )
    notes = receipt.notes if played.status == "ok" else {"reason": witness.reason} | receipt.notes
    if receipt.disqualified:
        played = Played("disqualified", played.actions, world.result(failed=True))
    costs = {"seconds": round(time.monotonic() - started, 3)} | receipt.costs
    return played, Account(trial.id, costs, notes), receipt.stop


def record_outside(
    shard: Shard, registry: Registry, journal_file: Path, advance: Callable[[int], None]
) -> tuple[bytes, bytes]:
    """The shard's episodes file, and its costs file."""
    lab, agent = schedule.adapters(shard.study, shard.arm, registry)
    if not isinstance(agent, OutsideAgent):
        raise TypeError(f"{agent.id} is not scripted, so it must be an OutsideAgent")
    agent.prepare(shard.arm.options)
    options = shard.study.world_options(shard.arm)
    journal = _Journal(journal_file)
    world, episodes, accounts = None, [], []
    for trial in shard.trials():
        world = lab.world(options, trial, world if trial.game else None)
        if ending := journal.endings.get(trial.id):
            replay(lab, world, ending[0].actions)  # for the memory of the next game
        else:
            stop = None
            if trial.id in journal.endings:
                played = Played("interrupted", lab.pack([]), world.result(failed=True))
                account = Account(trial.id, {}, {"reason": "the run stopped during this episode"})
            else:
                journal.add(_Entry(trial.id))
                player = agent.player(shard.arm.options, 0)
                played, account, stop = _play(lab, world, player, trial)
            ending = episode_of(shard.arm, trial, played), account
            journal.add(_Entry(trial.id, ending))
            if stop:
                raise Refusal(stop)
        episodes.append(lines.write_line(ending[0]))
        accounts.append(msgspec.json.encode(ending[1], order="sorted") + b"\n")
        advance(1)
    return b"".join(episodes), b"".join(accounts)
