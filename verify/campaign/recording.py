"""Playing a plan's episodes into files. Finished shards are kept, so a run can resume."""

from pathlib import Path

from verify.campaign.outside import record_outside
from verify.core import lines, schedule
from verify.core.plan import Plan
from verify.core.play import episode_of, play_scripted
from verify.core.ports import Registry
from verify.core.schedule import Shard
from verify.host.atomic import write_file
from verify.host.checking import Checker


def _play_shard(task: tuple[Shard, Registry]) -> bytes:
    shard, registry = task
    lab, agent = schedule.adapters(shard.study, shard.arm, registry)
    trials = shard.trials()
    plays = play_scripted(lab, agent, shard.arm, shard.study.world_options(shard.arm), trials)
    return b"".join(
        lines.write_line(episode_of(shard.arm, trial, played))
        for trial, played in zip(trials, plays, strict=True)
    )


def record(plan: Plan, work: Path, report: Path, checker: Checker) -> None:
    """Writes the episodes under `report`; `work` holds what is not part of it."""
    shards = schedule.shards(plan)
    total = sum(shard.size for shard in shards)
    scripted: list[Shard] = []
    outside: list[Shard] = []
    done = 0
    for shard in shards:
        if (report / shard.file).exists():
            done += shard.size
        else:
            _, agent = schedule.adapters(shard.study, shard.arm, checker.registry)
            (scripted if agent.scripted else outside).append(shard)

    def advance(episodes: int) -> None:
        nonlocal done
        done += episodes
        checker.progress("Playing episodes", done, total)

    tasks = ((shard, checker.registry) for shard in scripted)
    for shard, data in zip(scripted, checker.executor.map(_play_shard, tasks), strict=True):
        write_file(report / shard.file, data, work / "draft")
        advance(shard.size)
    for shard in outside:
        episodes, costs = record_outside(shard, checker.registry, work, advance)
        write_file(report / shard.costs_file, costs, work / "draft")
        write_file(report / shard.file, episodes, work / "draft")
