"""Step 4: a shard's episodes, played again from their seeds."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from verify.core import codes
from verify.core.episodes.completeness import Located, match_episodes
from verify.core.episodes.play import episode_of, play_scripted, replay
from verify.core.episodes.shards import Shard, ShardTask, adapters
from verify.core.episodes.to_rows import cost_columns, to_rows
from verify.core.findings import Finding, Refusal, Verdict, brief, verdict_of
from verify.core.format import jsonl
from verify.core.format.plan import Json
from verify.core.format.report import Episode
from verify.core.format.strictjson import same
from verify.core.limits import LIMITS
from verify.core.ports import Agent, Files, Lab, Played, Reading, Result, Services, Trial, World


def check_shards(
    shards: Sequence[Shard], files: Files, services: Services
) -> Iterator[tuple[Shard, Reading]]:
    """One reading for each shard. One without rows always has a finding that says why."""
    sent: list[Shard] = []
    unread: list[tuple[Shard, Reading]] = []

    def tasks() -> Iterator[ShardTask]:
        for shard in shards:
            try:
                episodes = files.read(shard.file)
                costs = files.read(shard.costs_file) if shard.costs_file in files.sizes else None
            except Refusal as refusal:
                unread.append((shard, Reading((), findings=refusal.findings)))
                continue
            sent.append(shard)
            yield ShardTask(shard, episodes, costs, services.registry)

    answered, done, total = 0, 0, sum(shard.size for shard in shards)
    for answered, reading in enumerate(services.executor.map(check_shard, tasks()), 1):
        done += sent[answered - 1].size
        services.progress("Replaying episodes", done, total)
        yield sent[answered - 1], reading
    yield from unread
    if answered + len(unread) != len(shards):
        raise RuntimeError("the executor lost a shard")


def check_shard(task: ShardTask) -> Reading:
    shard = task.shard
    findings: list[Finding] = []
    try:
        lab, agent = adapters(shard.study, shard.arm, task.registry)
        trials = shard.trials()
        if written := _as_written(agent, shard, trials, task.episodes):
            located, results = written
        else:
            located, findings = match_episodes(shard, trials, task.episodes)
            results = []
            # Step 3 has failed a file that is mostly absent. Stop before replaying: otherwise a
            # tiny file could make us run a huge plan.
            if 2 * sum(map(bool, located)) >= len(trials):
                results, of_replay = _results(lab, agent, shard, trials, located)
                findings += of_replay
        costs = cost_columns(shard, trials, task.costs)
    except Refusal as refusal:
        return Reading((), findings=findings[: LIMITS.findings] + refusal.placed(shard.file))
    obligations = [
        replace(obligation, where=f"{shard.file}:{entry[0]} {obligation.where}".strip())
        for entry, result in zip(located, results, strict=False)
        if entry and result
        for obligation in result.obligations
    ]
    if findings:
        findings.sort(key=lambda finding: finding.verdict.exit_code)
        return Reading((), obligations, findings[: LIMITS.findings + 1])
    checked = [(e, r) for e, r in zip(located, results, strict=True) if e and r]
    return Reading([to_rows(lab, agent, shard, trials, checked, costs)], obligations)


def _as_written(
    agent: Agent, shard: Shard, trials: Sequence[Trial], data: bytes
) -> tuple[Sequence[Located | None], Sequence[Result | None]] | None:
    """Steps 3 and 4 at once, for a file that running the plan again gives byte for byte."""
    if not agent.scripted or data.count(b"\n") != len(trials):
        return None
    if not any(match_episodes(shard, trials[:1], data[: data.find(b"\n") + 1])[0]):
        return None
    if not (reruns := agent.play_batch(shard.arm, shard.study.world_options(shard.arm), trials)):
        return None
    episodes = [episode_of(shard.arm, *pair) for pair in zip(trials, reruns, strict=True)]
    if jsonl.plain_lines(episodes) != data:
        return None
    return list(enumerate(episodes, 1)), [rerun.result for rerun in reruns]


def _results(
    lab: Lab, agent: Agent, shard: Shard, trials: Sequence[Trial], located: Sequence[Located | None]
) -> tuple[Sequence[Result | None], list[Finding]]:
    """What each episode really gave. Only a disagreement needs the step-by-step replay."""
    options = shard.study.world_options(shard.arm)
    quick: Sequence[Result | None] | None = None
    diverged: list[Finding] = []
    if agent.scripted:
        reruns = play_scripted(lab, agent, shard.arm, options, trials)
        diverged = [
            _diverged(agent, entry[1], rerun, f"{shard.file}:{entry[0]}")
            for entry, rerun in zip(located, reruns, strict=True)
            if entry
            and not (entry[1].status == rerun.status and same(entry[1].actions, rerun.actions))
        ]
        quick = None if diverged else [rerun.result for rerun in reruns]
    elif all(entry and entry[1].status == "ok" for entry in located):
        quick = lab.replay_batch(options, trials, [entry[1].actions for entry in located if entry])
    if quick is not None and all(
        entry and result and same(entry[1].outcome, result.outcome)
        for entry, result in zip(located, quick, strict=True)
    ):
        return quick, []
    replayed = list(_replay_each(lab, shard, trials, located))
    return [result for result, _ in replayed], [*diverged, *(f for _, fs in replayed for f in fs)]


def _replay_each(
    lab: Lab, shard: Shard, trials: Sequence[Trial], located: Sequence[Located | None]
) -> Iterator[tuple[Result | None, list[Finding]]]:
    options = shard.study.world_options(shard.arm)
    world = None
    for trial, entry in zip(trials, located, strict=True):
        # After a broken game, the rest of its sequence has no memory to start from.
        if entry is None or (trial.game and world is None):
            world = None
            yield None, []
            continue
        where, episode = f"{shard.file}:{entry[0]}", entry[1]
        previous, world = world if trial.game else None, None
        try:
            world = lab.world(options, trial, previous)
            replay(lab, world, episode.actions)
            result = world.result(failed=episode.status != "ok")
        except Refusal as refusal:
            yield None, _unless_excused(world, episode, where, refusal.placed(where))
            world = None
            continue
        findings = []
        # Only an audit can fail an episode that was played to its end.
        if world.done != (episode.status == "ok") and episode.status != "disqualified":
            ending = "end the episode" if world.done else "stop before its end"
            message = f"The status is {episode.status}, but the actions {ending}."
            findings.append(codes.STATUS_MISMATCH.at(where, message))
        if not same(episode.outcome, result.outcome):
            message = _differences(episode.outcome, result.outcome)
            findings.append(codes.REPLAY_MISMATCH.at(where, message))
        yield result, _unless_excused(world, episode, where, findings)


def _unless_excused(
    world: World | None, episode: Episode, where: str, findings: list[Finding]
) -> list[Finding]:
    if (
        world
        and verdict_of(findings) is Verdict.REFUTED
        and (cause := world.excuse_mismatch(episode))
    ):
        return [replace(cause, where=where, verdict=Verdict.INCOMPLETE)]
    return findings


def _differences(recorded: dict[str, Json], replayed: dict[str, Json]) -> str:
    def difference(key: str) -> str:
        subject, sides = brief(key), [outcome.get(key) for outcome in (recorded, replayed)]
        shown = [brief(o[key]) if key in o else "nothing" for o in (recorded, replayed)]
        if isinstance(sides[0], list) and isinstance(sides[1], list):
            at, shown = _first_difference(sides[0], sides[1])
            subject = f"entry {at + 1} of {subject}"
        return f"For {subject} the episode records {shown[0]}; its replay gives {shown[1]}."

    keys = [
        key
        for key in sorted(recorded.keys() | replayed.keys())
        if key not in recorded or key not in replayed or not same(recorded[key], replayed[key])
    ]
    return " ".join(map(difference, keys[:3]))


def _first_difference(one: Sequence[Json], other: Sequence[Json]) -> tuple[int, list[str]]:
    """Its place, and what each has there."""
    shared = min(len(one), len(other))
    at = next((i for i in range(shared) if not same(one[i], other[i])), shared)
    return at, [brief(each[at], 100) if at < len(each) else "nothing" for each in (one, other)]


def _diverged(agent: Agent, episode: Episode, rerun: Played, where: str) -> Finding:
    recorded, again = episode.actions, rerun.actions
    if same(recorded, again):
        detail = f"ends as {rerun.status}, not {episode.status}"
    elif isinstance(recorded, str | list) and isinstance(again, str | list):
        at, (ours, theirs) = _first_difference(again, recorded)
        detail = f"plays {ours} as action {at + 1}, where the episode has {theirs}"
    else:
        detail = "plays other actions"
    return codes.RERUN_MISMATCH.at(where, f"Run again, {agent.id} {detail}.")
