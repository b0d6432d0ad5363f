"""Writes fixtures/inspect/ with Inspect itself and its mock model. No real model plays a part.

Run it in an environment that has inspect_ai. Each log records the version that wrote it.
"""

import os
import random
import shutil
import tempfile
from pathlib import Path

from inspect_ai import Epochs, Task, eval
from inspect_ai import scorer as scoring
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, accuracy, match, mean, metric, scorer, stderr
from inspect_ai.solver import solver

OUT = Path(__file__).resolve().parent / "fixtures" / "inspect"


def chance(state, purpose):
    return random.Random(f"{purpose} {state.model} {state.sample_id} {state.epoch}")


@solver
def scripted(failing=()):
    async def solve(state, generate):
        if [state.sample_id, state.epoch] in failing:
            raise RuntimeError("a scripted failure")
        right = chance(state, "answer").random() < 0.6
        state.output = ModelOutput.from_content("mockllm", state.target.text if right else "no")
        return state

    return solve


def drawing(name, values, metrics):
    @scorer(metrics=metrics, name=name)
    def drawn():
        async def score(state, target):
            return Score(value=values(chance(state, name)))

        return score

    return drawn()


def one_of(*values):
    return lambda draw: draw.choice(values)


@metric
def longest():
    def compute(scores: list[scoring.SampleScore]) -> float:
        return max(score.score.as_float() for score in scores)

    return compute


@metric(name="var")
def own_var():
    def compute(scores: list[scoring.SampleScore]) -> float:
        return 7.0

    return compute


def write(name, scorers, items=6, model="alpha", failing=(), epochs=None, **options):
    dataset = [
        Sample(f"{n} + {n}?", target=str(2 * n), id=n, metadata={"topic": "abc"[n % 5 % 3]})
        for n in range(1, items + 1)
    ]
    task = Task(dataset, solver=scripted(failing), scorer=scorers, epochs=epochs, name="sums")
    (done,) = eval(task, model=f"mockllm/{model}", display="none", **options)
    log = read_eval_log(done.location)
    # Transcripts and tracebacks hold paths of the machine, and no score.
    log.eval.revision = None
    for part in (log, *(log.samples or ())):
        if part.error:
            part.error.traceback = part.error.traceback_ansi = ""
    for sample in log.samples or ():
        sample.events = []
    (OUT / name).parent.mkdir(parents=True, exist_ok=True)
    write_eval_log(log, str(OUT / name))


def main():
    usual = [accuracy(), stderr()]
    write("pair/alpha.eval", match(), items=12)
    write("pair/beta.eval", match(), items=12, model="beta")
    write("plain.json", match())
    reducers = ["mean", "median", "mode", "majority", "max", "min"]
    reducers += ["at_least_2", "pass_at_2", "pass_k_2"]
    partial = drawing("graded", one_of("C", "C", "P", "I", "N"), usual)
    write("reducers.eval", [match(), partial], epochs=Epochs(4, reducers))
    write("unreduced.eval", match(), epochs=Epochs(2, []))
    write("errors.eval", match(), items=10, failing=[[3, 1], [7, 1]], fail_on_error=False)
    write(
        "errors-in-epochs.eval",
        match(),
        epochs=Epochs(3, ["mean", "pass_at_3"]),
        failing=[[2, 1], [2, 2], [2, 3], [4, 2]],
        fail_on_error=False,
    )
    write("failed.eval", match(), failing=[[3, 1]], max_samples=1)
    write("no-samples.eval", match(), log_samples=False)
    spread = [mean(), scoring.std(), scoring.var(), stderr(), stderr(cluster="topic")]
    bounds = [scoring.ci(), scoring.ci_wilson(level=0.9), scoring.ci(cluster="topic")]
    write(
        "metrics.eval",
        [
            drawing("real", lambda draw: draw.random(), spread + bounds),
            drawing("constant", one_of(0.1), spread[:4]),
            drawing("words", one_of("yes", "No", "TRUE", "0.25", True, 0), usual),
            drawing("unsure", one_of("C", "I", float("nan")), usual),
            drawing("parts", lambda d: {"a": d.random() < 0.5, "b": d.random()}, {"*": usual}),
            drawing("topics", one_of("C", "I"), [scoring.grouped(accuracy(), "topic")]),
            drawing("macro", one_of(0, 1), [scoring.grouped(mean(), "topic", all="groups")]),
            drawing("kinds", one_of("red", "blue"), [scoring.frequency()]),
        ],
        items=9,
        epochs=2,
    )
    strict = accuracy(to_float=scoring.value_to_float(correct="P", partial="C"))
    write(
        "custom.eval",
        [
            drawing("length", one_of(1, 2, 5), [mean(), longest(), own_var()]),
            drawing("sampled", one_of("C", "I"), [scoring.bootstrap_stderr()]),
            drawing("mapped", one_of("C", "P"), [strict]),
        ],
    )
    halves = drawing("halves", one_of("C", "P", "I"), usual)
    write("threshold.eval", halves, epochs=Epochs(3, scoring.at_least(2, value=0.5)))


if __name__ == "__main__":
    shutil.rmtree(OUT, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
