"""Labs, agents and sources by id, loaded on first use: the built-in ones, then plug-ins."""

from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name
from typing import TypeVar

from msgspec.structs import asdict

from verify.core import codes
from verify.core.claims.operators import OPERATORS, Claim
from verify.core.format.versions import newest
from verify.core.ports import Adapter, Agent, Lab, Source

A = TypeVar("A", bound=Adapter)

LABS, AGENTS, SOURCES = "verify.labs", "verify.agents", "verify.sources"
_EVERY_LAB = "any"
# A lab that only adds to an earlier one is played by that one's agents too, plug-ins' included.
_EXTENDS = {"automata.v2": ("automata.v1",)}

# In the form of a plug-in's entry points. Agents are named after the lab that they play, with any
# suffix that keeps the names apart.
BUILT_IN = {
    LABS: {
        "automata.v1": "verify.labs.automata:LAB",
        "automata.v2": "verify.labs.automata.second:LAB",
        "dragon.v1": "verify.labs.dragon:LAB",
        "dragon-decisions.v1": "verify.labs.dragon_decisions:LAB",
        "elementary.v1": "verify.labs.elementary:LAB",
        "gymnasium.v1": "verify.labs.gym:LAB",
    },
    AGENTS: {
        "automata.v1": "verify.labs.automata.agents:AGENTS",
        "automata.v1.inducer": "verify.labs.automata.inducer:AGENTS",
        "automata.v1.command": "verify.players.workbench:AGENTS",
        "automata.v2": "verify.labs.automata.inducer_v2:AGENTS",
        "dragon.v1": "verify.labs.dragon.agents:AGENTS",
        "dragon.v1.human": "verify.players.terminal:AGENTS",
        "dragon-decisions.v1": "verify.labs.dragon_decisions.agents:AGENTS",
        "elementary.v1": "verify.labs.elementary:AGENTS",
        "gymnasium.v1": "verify.labs.gym:AGENTS",
        "any.command": "verify.players.bridge:AGENTS",
        "any.model": "verify.players.model:AGENTS",
    },
    SOURCES: {
        "deepeval.v1": "verify.sources.benchmarks.deepeval:SOURCE",
        "evalplus.v1": "verify.sources.benchmarks.evalplus:SOURCE",
        "harbor.v1": "verify.sources.benchmarks.harbor:SOURCE",
        "inspect.v1": "verify.sources.inspect:SOURCE",
        "inspect.v2": "verify.sources.inspect.second:SOURCE",
        "lean-proof.v1": "verify.sources.lean_proof:SOURCE",
        "lm-eval.v1": "verify.sources.lm_eval:SOURCE",
        "lm-eval.v2": "verify.sources.lm_eval.second:SOURCE",
        "promptfoo.v1": "verify.sources.benchmarks.promptfoo:SOURCE",
        "slean.v1": "verify.sources.slean:SOURCE",
        "slean.v2": "verify.sources.slean:SOURCE_V2",
        "stable-baselines3.v1": "verify.sources.benchmarks.stable_baselines:SOURCE",
        "swe-bench.v1": "verify.sources.benchmarks.swe_bench:SOURCE",
        "table.v1": "verify.sources.table:SOURCE",
        "table.v2": "verify.sources.table_v2:SOURCE",
        "tau.v1": "verify.sources.benchmarks.tau:SOURCE",
        "tau2.v1": "verify.sources.benchmarks.tau2:SOURCE",
        "terminal-bench.v1": "verify.sources.benchmarks.terminal_bench:SOURCE",
    },
}


@cache
def _plugins(group: str) -> list[tuple[str, str]]:
    """Names and objects. This reads every installed package, so built-in ids never come here."""
    from importlib.metadata import entry_points

    return sorted({(point.name, point.value) for point in entry_points(group=group)})


def _load(name: str, target: str) -> object:
    try:
        return resolve_name(target)
    except Exception as error:
        raise codes.INTERNAL_ERROR.refusal(
            "",
            f"{name} is installed, but {target} does not load "
            f"({type(error).__name__}: {error}). Install its package again.",
        ) from error


def _adapter(group: str, id: str, kind: type[A]) -> A | None:
    own = BUILT_IN[group].get(id)
    targets = [own] if own else [target for name, target in _plugins(group) if name == id]
    if not targets:
        return None
    if len(targets) > 1:
        rivals = " and ".join(targets)
        raise codes.INTERNAL_ERROR.refusal("", f"{rivals} both claim to be {id}. Uninstall one.")
    adapter = _load(id, targets[0])
    if not isinstance(adapter, kind) or adapter.id != id:
        message = f"{targets[0]} must be an instance of {kind.__name__} whose id is {id!r}."
        raise codes.INTERNAL_ERROR.refusal("", message)
    return adapter


def _entries(group: str) -> Iterator[tuple[str, str]]:
    """Built-in ones first, so that no plug-in can take the place of one."""
    yield from BUILT_IN[group].items()
    yield from _plugins(group)


def _agents(lab: str) -> Iterator[Agent]:
    """The lab's own agents, then those that play any lab."""
    entries = (
        (name, target)
        for owner in (lab, *_EXTENDS.get(lab, ()), _EVERY_LAB)
        for name, target in _entries(AGENTS)
        if f"{name}.".startswith(f"{owner}.")
    )
    for name, target in entries:
        loaded = _load(name, target)
        if not isinstance(loaded, list | tuple) or not all(isinstance(a, Agent) for a in loaded):
            raise codes.INTERNAL_ERROR.refusal("", f"{target} must be a list of agents.")
        yield from loaded


class InstalledAdapters:
    def lab(self, id: str) -> Lab | None:
        return _adapter(LABS, id, Lab)  # type: ignore[type-abstract]

    def source(self, id: str) -> Source | None:
        return _adapter(SOURCES, id, Source)  # type: ignore[type-abstract]

    def agent(self, lab: str, id: str) -> Agent | None:
        return next((agent for agent in _agents(lab) if agent.id == id), None)

    def lab_ids(self) -> list[str]:
        return sorted(dict(_entries(LABS)))

    def source_ids(self) -> list[str]:
        return sorted(dict(_entries(SOURCES)))

    def agent_ids(self, lab: str) -> list[str]:
        return list(dict.fromkeys(agent.id for agent in _agents(lab)))


REGISTRY = InstalledAdapters()


def in_newest_version(claim: Claim) -> Claim:
    """For the claims that a lab or a source suggests, which no report has stored yet."""
    return OPERATORS[newest(claim.operator, OPERATORS) or claim.id](**asdict(claim))
