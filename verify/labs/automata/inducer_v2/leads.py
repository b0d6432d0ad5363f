"""The lead of one world: the shortest law that fits what was read there."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from verify.labs.automata import inducer
from verify.labs.automata.inducer.space import UNSEEN, Array, Guess, Space, untried
from verify.labs.automata.inducer_v2 import search
from verify.labs.automata.inducer_v2.evidence import BIT, Evidence, Observations, log2
from verify.labs.automata.inducer_v2.search import Description
from verify.labs.automata.inducer_v2.terms import joint, table_text
from verify.labs.automata.sight import Sight

MARGIN = 6 * BIT  # that a law must save, or else the lead is the whole table
_PLAIN = 32 * BIT  # a law this short is not worth the whole forms' time, which is longest there
_FIRST_PART = 64


class Lead(NamedTuple):
    law: Callable[[], str]
    cases: Array  # rows that label the neighbourhoods; each label should be tried
    settled: Array  # `UNSEEN`, except where a reading leaves its case beyond doubt
    possible: Array | None = None  # by neighbourhood, the states that are not ruled out

    @property
    def doubts(self) -> int:
        """How many cases are still to be tried."""
        rows = zip(self.cases, untried(self.cases, self.settled), strict=True)
        return max(int(np.count_nonzero(np.bincount(row[wanted]))) for row, wanted in rows)


class Leads:
    def __init__(self, space: Space, sight: Sight, evidence: Evidence) -> None:
        self._space, self._evidence = space, evidence
        self._held: Description | None = None
        self._searched_at = 0  # readings
        # Where every cell serves twice, no one step shrinks the table. The first inducer's whole
        # forms find some such laws, from exact readings.
        is_exact = not sight.noise and not sight.masked_states
        self._forms = inducer.searches(space) if is_exact and space.k <= inducer.MOST_STATES else []
        self._states = np.full(space.size, UNSEEN)
        self._guess: Guess | None = None

    def best(self, caution: int) -> Lead:
        """`caution` adds to the bits by which an entry's state must beat the others."""
        seen = self._evidence.observations()
        whole = search.whole_table(self._space, seen)
        composed = self._composed(whole, seen)
        guess = self._best_form() if self._forms and composed.length > _PLAIN else None
        if guess and BIT * guess.bits < min(composed.length, whole.length - MARGIN):
            return Lead(guess.law, guess.cases(), self._states)
        is_lead = composed.length <= whole.length - MARGIN
        return self._table(composed if is_lead else whole, seen.prior, caution)

    def _composed(self, whole: Description, seen: Observations) -> Description:
        """Searches again when the last result has failed, or there is a quarter more to go on."""
        held = search.measured(self._held or whole, seen)
        if held.length > whole.length or 5 * self._searched_at <= 4 * self._evidence.readings:
            self._searched_at = self._evidence.readings
            starts = [whole, held] if held.length < whole.length else [whole]
            found = [search.shortest(start, seen) for start in starts]
            held = min(found, key=lambda description: description.length)
        self._held = held
        return held

    def _best_form(self) -> Guess | None:
        new = np.flatnonzero(self._evidence.is_read & (self._states == UNSEEN))
        # A scattered few come first. They rule out most forms, before the rest take memory.
        is_first = np.arange(len(new)) % (1 + len(new) // _FIRST_PART) == 0
        for places in filter(len, (new[is_first], new[~is_first])):
            self._states[places] = self._evidence.costs[places].argmin(axis=1)
            guesses = filter(None, [form.best(self._states, places) for form in self._forms])
            self._guess = min(guesses, key=lambda guess: guess.bits, default=None)
        return self._guess

    def _table(self, description: Description, prior: Array, caution: int) -> Lead:
        key, read = joint(description.terms), self._evidence.is_read
        costs = np.zeros((key.max() + 1, self._space.k), np.int64)
        np.add.at(costs, key[read], self._evidence.costs[read])
        # Every entry must be right, so the more there are, the surer each must be.
        margin = log2(len(costs)) + caution
        possible = (costs - costs.min(axis=1, keepdims=True) < margin)[key]
        settled = np.where(read & (possible.sum(axis=1) == 1), 0, UNSEEN)
        entries = (costs + prior).argmin(axis=1)
        return Lead(lambda: table_text(entries, description.terms), key[None], settled, possible)
