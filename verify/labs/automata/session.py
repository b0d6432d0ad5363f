"""One episode: its budgets, its log and its scores."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256

import msgspec
from msgspec.structs import asdict

from verify.core.findings import brief
from verify.core.format.plan import Json
from verify.core.ports import Obligation, Result, World
from verify.labs.automata import calls
from verify.labs.automata.calls import Refused
from verify.labs.automata.judge import Judge, Reply
from verify.labs.automata.options import AutomataOptions
from verify.labs.automata.suites import LAWFUL, HiddenWorld
from verify.labs.automata.task import MAX_CALLS, describe
from verify.labs.cellular.stepping import digits

_V1 = ("conservation_found", "structures_found", "mechanisms_found")
_BOUNDED = (*_V1, "laws_found")
_V2 = (*_BOUNDED, "structures_beyond_bounds", "laws_beyond_bounds")
_BY_FAMILY = {family: f"laws_{family}" for family in LAWFUL}
EARNED = frozenset({*_V2, *_BY_FAMILY.values(), "score_v1", "score_v2", "bounded_found"})


def _reply_hash(reply: Reply) -> str:
    """A hash of the reply without its message, whose wording is no part of the rules."""
    answer = {key: value for key, value in reply.items() if key != "message"}
    return sha256(msgspec.json.encode(answer, order="sorted")).hexdigest()[:16]


def _scores(judge: Judge) -> Counter[str]:
    counts = Counter(judge.counts())
    if column := _BY_FAMILY.get(judge.hidden.family):
        counts[column] = counts["laws_found"]
    for name, parts in (("score_v1", _V1), ("score_v2", _V2), ("bounded_found", _BOUNDED)):
        counts[name] = sum(counts[part] for part in parts)
    return counts


class Session(World):
    """It takes any call. One that it cannot serve is logged as refused, and play goes on."""

    def __init__(
        self,
        options: AutomataOptions,
        worlds: Sequence[HiddenWorld],
        notebook: Sequence[Reply] = (),
    ) -> None:
        self._options = options
        given = options.rules == "given"
        self._judges = {f"w{n}": Judge(hidden, given) for n, hidden in enumerate(worlds, 1)}
        self._notebook = list(notebook)
        self._budgets = {"proposals": options.proposals, "cell_updates": options.cell_updates}
        self._left = dict(self._budgets)
        self._log: list[dict[str, Json]] = []
        self._reply: Reply | None = None
        self._obligations: list[Obligation] = []
        self._finished = False
        self.discoveries: list[Reply] = []

    @property
    def done(self) -> bool:
        return self._finished or len(self._log) == MAX_CALLS

    def observe(self) -> dict[str, Json]:
        seen = {"reply": self._reply, "left": self._remaining(), "legal": list(calls.VERBS)}
        return seen if self._log else {"task": describe(asdict(self._options)), **seen}

    def _remaining(self) -> dict[str, int]:
        return {**self._left, "calls": MAX_CALLS - len(self._log)}

    def step(self, action: Json) -> None:
        before = dict(self._left)
        try:
            reply = self._serve(calls.read(action), action)
        except Refused as refused:
            reply = {"status": "refused", "message": str(refused)}
        paid = {name: before[name] - now for name, now in self._left.items() if now != before[name]}
        self._log.append({"status": reply["status"], **paid, "reply": _reply_hash(reply)})
        self._reply = reply

    def _serve(self, call: calls.Call, action: Json) -> Reply:
        match call:
            case calls.Worlds():
                return {"status": "ok", "worlds": self._listing, "notebook": self._notebook}
            case calls.Status():
                return {"status": "ok", "left": self._remaining(), "found": self._found()}
            case calls.Finish():
                self._finished = True
                return {"status": "ok", "found": self._found()}
        if (judge := self._judges.get(call.world)) is None:
            raise Refused(f"No world is named {brief(call.world)}. Use w1 to w{len(self._judges)}.")
        match call:
            case calls.Experiment(_, cells, steps):
                ring = calls.states("cells", cells, judge.rule.k, 1, calls.MAX_RING)
                self._require("cell_updates", len(ring) * steps)
                return {**self._pay(len(ring) * steps), "rows": judge.run(ring, steps)}
            case calls.Check(_, background, _, tmax):
                block = judge.block(call)
                width = calls.check_width(len(block), judge.rule.s, tmax)
                # The full cost: a refusal that depended on the block's fate would reveal it.
                self._require("cell_updates", width * tmax)
                steps, fate = judge.check(background, block, tmax)
                return {**self._pay(width * steps), **fate}
        self._require("proposals", 1)
        before = _scores(judge)
        reply, certificate = judge.decide(call)
        self._left["proposals"] -= 1
        if certificate:
            place = f"action {len(self._log) + 1}, world {call.world}"
            self._obligations.append(Obligation(place, certificate, tuple(_scores(judge) - before)))
            claim = {key: value for key, value in calls.stored(action).items() if key != "do"}
            self.discoveries.append({**claim, "k": judge.rule.k, "s": judge.rule.s})
        return reply

    def _require(self, budget: str, cost: int) -> None:
        if cost > self._left[budget]:
            raise Refused(
                f"Over budget: this call needs {cost} of your {budget.replace('_', ' ')}, and "
                f"{self._left[budget]} remain. Ask for less, or end with {calls.example('finish')}."
            )

    def _pay(self, cell_updates: int) -> Reply:
        self._left["cell_updates"] -= cell_updates
        return {"status": "ok", "cost": cell_updates}

    @cached_property
    def _listing(self) -> list[Reply]:
        return [self._listed(name, judge) for name, judge in self._judges.items()]

    def _listed(self, name: str, judge: Judge) -> Reply:
        listed: Reply = {"world": name, "k": judge.rule.k, "s": judge.rule.s}
        if self._options.rules == "given":
            listed["table"] = digits(judge.rule.table)
        if self._options.answers == "shown":
            listed["answers"] = judge.answers()
        return listed

    def _found(self) -> dict[str, dict[str, int]]:
        """Certified proposals by world and kind. Nothing here tells how much remains hidden."""
        found: dict[str, dict[str, int]] = {}
        for discovery in self.discoveries:
            kinds = found.setdefault(discovery["world"], {})
            kinds[discovery["kind"]] = kinds.get(discovery["kind"], 0) + 1
        return found

    def result(self, failed: bool) -> Result:
        counts: Counter[str] = Counter()
        for judge in self._judges.values():
            counts.update(_scores(judge))
        hidden = sum(counts[part.replace("_found", "_hidden")] for part in _BOUNDED)
        outcome: dict[str, Json] = {
            name: 0 if failed and name in EARNED else count for name, count in counts.items()
        }
        statuses = Counter(entry["status"] for entry in self._log)
        outcome |= {
            "bounded_hidden": hidden,
            "score_bounded": outcome["bounded_found"] / hidden if hidden else 0,
            **{name: self._budgets[name] - left for name, left in self._left.items()},
            **{status: statuses[status] for status in ("refuted", "trivial", "repeat", "refused")},
            "calls": len(self._log),
            "log": list(self._log),
        }
        return Result(outcome, () if failed else tuple(self._obligations))
