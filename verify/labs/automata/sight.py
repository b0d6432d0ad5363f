"""Noise and partial sight: what a player reads of a world, where that is not the plain truth."""

from decimal import Decimal
from typing import NamedTuple

from verify.core.format.plan import Options
from verify.labs.automata import calls
from verify.labs.automata.calls import Refused
from verify.labs.automata.judge import Decision, Judge, Reply
from verify.labs.automata.suites import HiddenWorld
from verify.labs.cellular.stepping import Cells
from verify.stats.generator import Generator

BLANK, MASKED = ".", "?"
CERTAIN = 10**9  # rates are counted in billionths, so that no draw needs a float


class Sight(NamedTuple):
    noise: int  # how often a reading is another state
    blank_cells: int  # how often a cell is not seen at all
    masked_states: int  # how many of the highest states look alike

    @classmethod
    def of(cls, options: Options) -> "Sight":
        """From a lab's options or a world's listing. Where they say nothing, sight is exact."""
        noise, blanks = (Decimal(options.get(name, 0)) for name in ("noise", "blank_cells"))
        return cls(int(noise * CERTAIN), int(blanks * CERTAIN), options.get("masked_states", 0))

    def symbol(self, state: int, k: int) -> str:
        return MASKED if state >= k - self.masked_states else str(state)

    def read(self, state: int, k: int, draws: Generator) -> str:
        if draws.below(CERTAIN) < self.noise:
            state = (state + 1 + draws.below(k - 1)) % k
        return BLANK if draws.below(CERTAIN) < self.blank_cells else self.symbol(state, k)


def obscuring(options: Options) -> Options:
    """The options of noise and sight that are in force."""
    return {name: options[name] for name in Sight._fields if options.get(name, 0) not in (0, "0")}


class ObscuredJudge(Judge):
    """Judges against the true rule, but shows it only through readings."""

    def __init__(self, hidden: HiddenWorld, sight: Sight, draws: Generator) -> None:
        super().__init__(hidden, rule_given=False)
        self._sight, self._draws = sight, draws

    def run(self, ring: Cells, steps: int) -> list[str]:
        return [
            "".join(self._sight.read(int(state), self.rule.k, self._draws) for state in row)
            for row in super().run(ring, steps)
        ]

    def check(self, background: int, block: Cells, tmax: int) -> tuple[int, Reply]:
        raise Refused(
            "With noise or partial sight there is no `check`, since its answer is exact. "
            f"Use {calls.example('experiment')}."
        )

    def decide(self, proposal: calls.Proposal) -> Decision:
        """Only the status. A counterexample, or a structure's shape, would be an exact reading."""
        reply, certificate = super().decide(proposal)
        return Decision({"status": reply["status"]}, certificate)
