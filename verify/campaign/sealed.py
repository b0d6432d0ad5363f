"""Running a sealed study: episodes go beside the secret, and only scores into the report."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from verify.campaign.recording import record
from verify.core import codes, lines, schedule
from verify.core.findings import Refusal, brief, suggest
from verify.core.manifest import study_place
from verify.core.plan import LabStudy, Plan, SourceStudy
from verify.core.ports import Registry
from verify.core.protocol.sealed import Score, episodes_folder, opened, sealed_options
from verify.core.protocol.syntax import SECRET
from verify.host.atomic import write_file
from verify.host.checking import Checker
from verify.host.files import report_folder
from verify.host.vault import WRONG_SECRET


def unsealed(study: SourceStudy, held: Mapping[str, Path], registry: Registry) -> LabStudy:
    """Refuses, before anything is played, what could not be run or scored."""
    sealed, place = sealed_options(study), study_place(study.name)
    if (folder := held.get(sealed.commitment)) is None:
        wrong = f"The secret given is not {sealed.commitment}." if held else "This study is sealed."
        raise WRONG_SECRET.refusal(place, f"{wrong} Give its own folder with --secret.")
    real = opened(sealed, (folder / SECRET).read_bytes(), str(folder / SECRET))
    if flaws := list(schedule.review(real, registry)):
        raise Refusal(*flaws)
    shard = schedule.shards(Plan((real,)))[0]
    lab, _ = schedule.adapters(real, shard.arm, registry)
    outcome = lab.world(real.world_options(shard.arm), shard.trials()[0], None).result(True).outcome
    scalars = [name for name, value in outcome.items() if isinstance(value, int | float)]
    for name in set(sealed.scores).difference(scalars):
        raise codes.INVALID_PLAN.refusal(
            place, f"No score is {brief(name)}. {suggest(name, scalars)}"
        )
    return real


def run_sealed(study: SourceStudy, held: Mapping[str, Path], work: Path, checker: Checker) -> bytes:
    """The study's scores.jsonl."""
    sealed = sealed_options(study)
    shards = schedule.shards(Plan((unsealed(study, held, checker.registry),)))
    played = work / "sealed"
    shutil.rmtree(played, ignore_errors=True)
    record(shards, work, played, checker)
    files, scores = report_folder(played), b""
    for shard, public in zip(shards, schedule.shards(Plan((sealed.study,))), strict=True):
        for line, trial in zip(files.read(shard.file).splitlines(), public.trials(), strict=True):
            episode, _ = lines.read_line(line, shard.file)
            told = Score(trial.id, episode.status, {n: episode.outcome[n] for n in sealed.scores})
            scores += msgspec.json.encode(told) + b"\n"
    for name in files.sizes:
        write_file(
            held[sealed.commitment] / episodes_folder(study, scores) / name, files.read(name)
        )
    return scores
