"""An arm's `lessons`: the seeds that it was trained on, which it must not be tested on."""

from collections.abc import Iterator, Sequence

from verify.core.findings import Code, Finding, Verdict
from verify.core.format.plan import Arm, Json, LabStudy
from verify.labs.automata.options import OWN, integer
from verify.system.options import bad_option

LESSONS_LEAK = Code(
    "lessons-from-evaluated-seed", Verdict.REFUTED, "An arm was trained on worlds it is tested on."
)

_LAST_SEED = 2**64 - 1


def training_seeds(lessons: Json) -> list[range]:
    """From `seeds`: a seed, a range {from, count}, or a list of these. Raises `Refusal`."""
    seeds = lessons.get("seeds") if isinstance(lessons, dict) else None
    if seeds is None or seeds == []:
        raise bad_option("Lessons must name their training labs: lessons: {seeds: [1, 2, 3]}.")
    spans = []
    for item in seeds if isinstance(seeds, list) else [seeds]:
        is_range = isinstance(item, dict) and item.keys() == {"from", "count"}
        span = item if is_range else {"from": item, "count": 1}
        first = integer(0, _LAST_SEED).read("A training seed", span["from"])
        count = integer(1, _LAST_SEED - first + 1).read("A count of seeds", span["count"])
        spans.append(range(first, first + count))
    return spans


def leaks(study: LabStudy, arm: Arm, suite: str, built_in: Sequence[str]) -> Iterator[Finding]:
    """Finds a training seed that is also evaluated. The list of seeds is taken on trust."""
    if not (lessons := arm.options.get("lessons")):
        return
    trained = sorted(training_seeds(lessons), key=lambda span: span.start)
    if suite == OWN:
        if lessons.get("suite") not in built_in:
            yield LESSONS_LEAK.at(
                "",
                f"The arm {arm.name} has lessons, and your own worlds are the same on every seed. "
                "Train on a built-in suite, and name it as the lessons' `suite`.",
            )
        return
    tested = sorted((int(seeds.first), int(seeds.first) + seeds.count) for seeds in study.seeds)
    at = 0
    for span in trained:
        while at < len(tested) and tested[at][1] <= span.start:
            at += 1
        if at < len(tested) and (seed := max(span.start, tested[at][0])) < span.stop:
            yield LESSONS_LEAK.at(
                "",
                f"The arm {arm.name} has lessons from seed {seed}, on which it is also evaluated. "
                "Train and evaluate on different seeds.",
            )
            return
