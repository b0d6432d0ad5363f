from random import Random

import pytest

from tests.hardening import mutations
from tests.hardening.conformance import suite
from tests.hardening.second_opinion import objection


def needs_no_new_proof(mutation):
    """Each start of Lean takes a second. The conformance suite holds false certificates."""
    is_lean = "lean" in suite.cases()[mutation.kind]["needs"]
    return not (is_lean and {"actions", "claim", "table"} & set(mutation.path))


@pytest.mark.parametrize("kind", mutations.KINDS)
def test_a_slice_of_the_campaign(kind):
    assert objection(suite.report(kind)) is None
    every = list(filter(needs_no_new_proof, mutations.mutations(kind)))
    for mutation in Random(0).sample(every, 15):
        assert mutations.judge(mutation)[2] is None, mutation.id


@pytest.mark.parametrize(
    "id",
    [
        "episode-dropped", "episode-doubled", "seed-cut", "other-seed", "outsider-as-baseline",
        "outcome-flipped", "number-for-boolean", "crashed-as-finished", "baseline-edited",
        "false-flux", "false-counterexample", "false-structure", "float-ties", "trailing-zero",
        "cell-resealed", "false-condition", "promoted-anyway", "cited-forged", "forecast-moved",
        "stopped-early", "sealed-score-forged", "corrects-another", "inspect-sample",
        *(id for id in suite.cases() if id.endswith("-misstated")),
    ],
)  # fmt: skip
def test_the_second_opinion_sees_a_forgery(id):
    assert objection(suite.report(id)).startswith(("AssertionError", "KeyError"))
