"""The first inducer of docs/inducers.md: it samples each world, and tests any likely law."""

import numpy as np

from verify.labs.automata.agents.script import LabClient, Reply, Scientist, Script
from verify.labs.automata.inducer import keys
from verify.labs.automata.inducer.branches import Branches
from verify.labs.automata.inducer.polynomials import DEGREES, Polynomials
from verify.labs.automata.inducer.space import UNSEEN, Array, Guess, Search, Space, ring_through
from verify.labs.automata.inducer.trees import Trees
from verify.labs.cellular.certificates import CompactLaw, Rule, defect
from verify.labs.cellular.expressions import parse, tabulate
from verify.labs.cellular.stepping import cells_of, digits, step_ring, unrolled, windows

# The observations that a world without a lead has after each round. After the last, it is left.
ROUNDS = (24, 36, 48, 64, 96, 128, 160)
LONGEST_RING = 32  # when pursuing a lead, which the next result may overturn
PATIENCE = 16  # refutations in one world
MOST_STATES = 4
MARGIN = 6  # the bits that a law must save to be worth pursuing


def induce(lab: LabClient) -> Script[None]:
    cases = [_Case(lab, world) for world in lab.worlds if world["k"] <= MOST_STATES]
    for observations in ROUNDS:
        for case in cases:
            if lab.proposals and not case.closed:
                yield from case.advance(observations)


def searches(space: Space) -> list[Search]:
    """One for each form of law. They need exact readings, and at most `MOST_STATES` states."""
    orders = space.orders(modular=True)
    return [
        keys.Tables(space, keys.sums_and_cells(space)),
        keys.Tables(space, keys.remainders(space)),
        Branches(space),
        *(Polynomials(space, order, degree) for degree in DEGREES for order in orders),
        Trees(space),
    ]


class _Case:
    """What is known of one world, and the searches for a law that fits it."""

    def __init__(self, lab: LabClient, world: Reply) -> None:
        self._lab, self._world = lab, world
        self._space = space = Space(world["k"], world["s"] + 1)
        self._given = cells_of(world.get("table", ""))
        self._seen = np.full(space.size, UNSEEN, np.int64)
        self._new: list[int] = []  # neighbourhoods seen since the searches last ran
        self._observed = self._refutations = 0
        self.closed = False
        self._searches = searches(space)

    def advance(self, observations: int) -> Script[None]:
        if (missing := observations - self._observed) > 0:
            yield from self._survey(missing)
        while not self.closed and self._lab.proposals and (guess := self._lead()):
            if not (yield from self._experiment(guess.cases(), LONGEST_RING)):
                yield from self._propose(guess)

    def _note(self, neighbourhood: int, state: int) -> None:
        if self._seen[neighbourhood] == UNSEEN:
            self._seen[neighbourhood] = state
            self._new.append(neighbourhood)
            self._observed += 1

    def _lead(self) -> Guess | None:
        """The shortest law that fits, if it is shorter than the observations themselves."""
        if not self._new:  # there was no lead, or it would have shown a new entry
            return None
        new, self._new = np.array(self._new, np.int64), []
        guesses = [search.best(self._seen, new) for search in self._searches]
        best = min(filter(None, guesses), key=lambda guess: guess.bits, default=None)
        listing = self._observed * self._space.state_bits
        return best if best and best.bits + MARGIN <= listing else None

    def _survey(self, cells: int) -> Script[None]:
        everything = np.arange(self._space.size)[None]
        yield from self._experiment(everything, max(cells, self._space.width))

    def _experiment(self, cases: Array, most: int) -> Script[bool]:
        """False when no case is left untried, or nothing is left to pay with."""
        lab, (k, width) = self._lab, self._space
        most = most if self._given else min(most, lab.cell_updates)
        ring = ring_through(self._space, cases, self._seen, most, lab.draws)
        if not ring:
            return False
        if self._given:
            after = step_ring(Rule(k, width - 1, self._given), ring)
        else:
            (after,) = yield from lab.experiment(self._world, ring)
        for place, state in zip(windows(unrolled(ring, width - 1), k, width), after, strict=True):
            self._note(place, state)
        return True

    def _propose(self, guess: Guess) -> Script[None]:
        k, width = self._space
        law = guess.law()
        expression = parse(law)
        table = tabulate(expression, k, width - 1)
        if self._given and table != self._given:
            place = next(i for i, state in enumerate(table) if state != self._given[i])
            self._note(place, self._given[place])
            return
        if not defect(CompactLaw(Rule(k, width - 1, table), expression)):
            reply = yield from self._lab.propose(self._world, "law", law=law)
        elif self._given:
            reply = {"status": "trivial"}
        else:  # too long for a law, but it may still be the table
            reply = yield from self._lab.propose(self._world, "mechanism", table=digits(table))
        if shown := reply.get("counterexample"):  # a noisy lab gives none
            self._note(int(shown["neighbourhood"], k), shown["actual"])
            self._refutations += 1
        self.closed = not shown or self._refutations == PATIENCE
        if not self.closed and self._refutations > 1:
            # Counterexamples all come from the start of the table, and can keep a bad lead alive.
            yield from self._survey(LONGEST_RING)


AGENTS = (Scientist("inducer.v1", induce),)
