"""The work on one world: what to ask there next, and when to propose."""

import numpy as np

from verify.labs.automata.agents.script import LabClient, Reply, Script
from verify.labs.automata.calls import MAX_RING
from verify.labs.automata.inducer.space import UNSEEN, Array, Space, ring_through
from verify.labs.automata.inducer_v2.evidence import BIT, Evidence
from verify.labs.automata.inducer_v2.leads import Lead, Leads
from verify.labs.automata.inducer_v2.unmasking import unmasked
from verify.labs.automata.sight import BLANK, Sight
from verify.labs.cellular.certificates import CompactLaw, Rule, defect
from verify.labs.cellular.expressions import parse, tabulate
from verify.labs.cellular.stepping import Cells, cells_of, digits, unrolled, windows

FIRST_SURVEY, SHORTEST_SURVEY = 32, 16  # cells
LONGEST_RING = 32  # when pursuing a lead, which the next result may overturn
PATIENCE = 32  # refutations in one world
MOST_UPDATES = 8192  # in one world
STUCK = 16  # second steps in a row that unmask nothing, after which rings are padded
LAST_DOUBTS = 2  # cases that may be guessed, once no experiment can be paid for
CAUTION = 3  # bits by which an entry must be surer than its table calls for. A refutation adds one.
DEDUCED = 12 * BIT  # what a state is worth that was deduced from a lead, and not read


class Inquiry:
    def __init__(self, lab: LabClient, world: Reply) -> None:
        self._lab, self._world = lab, world
        self._space = Space(world["k"], world["s"] + 1)
        self._sight = Sight.of(world)
        self._evidence = Evidence(self._space, self._sight)
        self._leads = Leads(self._space, self._sight, self._evidence)
        self._lead: Lead | None = None  # while it is worth pursuing
        self._refuted: set[Cells] = set()
        self._spent = 0
        self._barren = 0  # fruitless second steps in a row. Past `STUCK`, it is never reset.
        self.price = 0  # a guess at the cell updates that a discovery here would still take
        self.closed = False

    def advance(self) -> Script[None]:
        if "table" in self._world:
            yield from self._explain(cells_of(self._world["table"]))
        elif not (self._lead and (yield from self._pursue(self._lead))):
            cells = max(self._spent // 3, SHORTEST_SURVEY) if self._spent else FIRST_SURVEY
            self.closed = not (yield from self._survey(cells))
        self.closed |= self._spent >= MOST_UPDATES or len(self._refuted) == PATIENCE
        if not self.closed and self._evidence.readings:
            self._reconsider()

    def _reconsider(self) -> None:
        """Settling a lead is weighed against a survey, reckoned to cost what was spent so far."""
        lead = self._leads.best(BIT * (CAUTION + len(self._refuted)))
        to_settle = 3 * lead.doubts // 2
        self._lead = lead if to_settle <= self._spent else None
        self.price = (self._spent + min(to_settle, self._spent)) // 2 + 8 * len(self._refuted)

    def _pursue(self, lead: Lead) -> Script[bool]:
        """Tries the lead's doubtful cases, or else proposes it. False when it can do neither."""
        if (yield from self._experiment(lead.cases, lead.settled, LONGEST_RING, lead.possible)):
            return True
        if lead.doubts > LAST_DOUBTS:
            return False
        table, is_compact = self._tabulated(law := lead.law())
        if table in self._refuted:
            return False
        if is_compact:
            reply = yield from self._lab.propose(self._world, "law", law=law)
        else:  # too long for a law, but it may still be the table
            reply = yield from self._lab.propose(self._world, "mechanism", table=digits(table))
        if reply["status"] == "refuted":
            self._refuted.add(table)
            if shown := reply.get("counterexample"):
                self._evidence.know(int(shown["neighbourhood"], self._space.k), shown["actual"])
                # Counterexamples all come from the table's start, and can keep a bad lead alive.
                yield from self._survey(4 * len(self._refuted))
        elif is_compact:
            self.closed = True
        else:
            yield from self._explain(table)
        return True

    def _explain(self, table: Cells) -> Script[None]:
        """Proposes a law for a table that is known, if a short one is found."""
        self.closed = True
        evidence = Evidence(self._space, exact := Sight(0, 0, 0))
        for place, state in enumerate(table):
            evidence.know(place, state)
        law = Leads(self._space, exact, evidence).best(BIT).law()
        if self._tabulated(law)[1]:
            yield from self._lab.propose(self._world, "law", law=law)

    def _tabulated(self, law: str) -> tuple[Cells, bool]:
        """Its table, and whether it is short enough for a law."""
        k, s = self._world["k"], self._world["s"]
        table = tabulate(expression := parse(law), k, s)
        return table, not defect(CompactLaw(Rule(k, s, table), expression))

    def _survey(self, cells: int) -> Script[bool]:
        read = self._evidence.is_read
        settled = np.where(read & ~read.all(), 0, UNSEEN)  # noise may call for another pass
        return (yield from self._experiment(np.arange(len(read))[None], settled, cells))

    def _experiment(
        self, cases: Array, settled: Array, most: int, possible: Array | None = None
    ) -> Script[bool]:
        """False when no case is left in doubt, or nothing is left to pay with."""
        lab, evidence, (k, width) = self._lab, self._evidence, self._space
        steps = 2 if self._sight.masked_states and possible is not None else 1
        most = min(most, lab.cell_updates // steps, MAX_RING)
        if not (ring := ring_through(self._space, cases, settled, most, lab.draws)):
            return False
        if steps == 2 and self._barren >= STUCK:
            # A short ring of doubts may give only masked cells, which tell nothing of each other.
            ring += lab.random_cells(k, min(2 * width, most - len(ring)))
        first, *later = yield from lab.rows(self._world, ring, steps)
        self._spent += len(ring) * steps
        places = windows(unrolled(ring, width - 1), k, width)
        for place, symbol in zip(places, first, strict=True):
            if symbol != BLANK:
                evidence.note(place, evidence.shown_as[symbol], evidence.weight)
        if possible is not None and later:
            second = [evidence.shown_as[symbol] for symbol in later[0]]
            deduced = list(unmasked(self._space, possible, places, second))
            self._barren = 0 if deduced and self._barren < STUCK else self._barren + 1
            for place, states in deduced:
                evidence.note(place, states, min(evidence.weight, DEDUCED))
        return True
