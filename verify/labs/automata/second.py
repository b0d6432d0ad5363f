"""automata.v2: the first lab, with open worlds, unseen families, noise and partial sight."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec.structs import asdict

from verify.core import codes
from verify.core.findings import Finding
from verify.core.format.plan import Json, LabStudy, Options
from verify.core.ports import Trial, World
from verify.labs.automata import Automata, lawful, worlds_of
from verify.labs.automata.judge import Judge, Reply
from verify.labs.automata.options import OWN, AutomataOptions
from verify.labs.automata.session import Session
from verify.labs.automata.sight import ObscuredJudge, Sight, obscuring
from verify.labs.automata.suites import SUITES_V2, HiddenWorld
from verify.stats.generator import Generator, derive
from verify.system.options import Parser, bad_option, decimal, one_of, whole

_STREAM = 3  # of a seed: 1 is the scripted players', and 2 the worlds'
# Scripted scientists that cannot go on without a counterexample, or without a whole row.
_NEED_COUNTEREXAMPLES = frozenset({"exact-fit.v1", "library.v1", "experimenter.v1"})
_READ_PARTIAL_ROWS = frozenset({"inducer.v2", "oracle.v1", "random.v1"})

_MASKED = Parser(
    "0, or 2 to 5. A state that was masked alone would be known by its mask",
    lambda value: None if (count := whole(0, 5).parse(value)) == 1 else count,
)


class AutomataOptionsV2(AutomataOptions, frozen=True, kw_only=True):
    suite: Annotated[str, one_of(*SUITES_V2, OWN)]
    noise: Annotated[str, decimal("0", "0.5")] = "0"
    blank_cells: Annotated[str, decimal("0", "0.9")] = "0"
    masked_states: Annotated[int, _MASKED] = 0


class ObscuredSession(Session):
    def __init__(
        self,
        options: AutomataOptions,
        worlds: Sequence[HiddenWorld],
        notebook: Sequence[Reply],
        trial: Trial,
    ) -> None:
        super().__init__(options, worlds, notebook)
        sight = Sight.of(asdict(options))
        # A stream for each world, so that what is read in one does not depend on the others.
        for number, (name, hidden) in enumerate(zip(self._judges, worlds, strict=True), 1):
            draws = Generator(derive(trial.seed, _STREAM, trial.repetition, trial.game, number))
            self._judges[name] = ObscuredJudge(hidden, sight, draws)

    def observe(self) -> dict[str, Json]:
        seen = super().observe()
        return seen | {"legal": [verb for verb in seen["legal"] if verb != "check"]}

    def _listed(self, name: str, judge: Judge) -> Reply:
        return super()._listed(name, judge) | obscuring(asdict(self._options))


class AutomataV2(Automata):
    id = "automata.v2"
    reserved = Automata.reserved | {"inducer.v2"}
    options = AutomataOptionsV2
    suites = SUITES_V2

    def settle(self, options: Options) -> Options:
        settled = super().settle(options)
        if settled["rules"] == "given" and (names := list(obscuring(settled))):
            raise bad_option(f"With `rules: given` there is nothing to read. Remove {names[0]}.")
        states = max((world["k"] for world in settled["worlds"]), default=lawful.K)
        if settled["masked_states"] >= states:
            raise bad_option(f"That masks all {states} states. Give fewer as masked_states.")
        return settled

    def world(self, options: Options, trial: Trial, previous: World | None) -> Session:
        if not obscuring(options):
            return super().world(options, trial, previous)
        notebook = previous.discoveries if isinstance(previous, Session) else []
        chosen = self.options.of(options)
        return ObscuredSession(chosen, worlds_of(chosen, trial), notebook, trial)

    def experiment(self, options: Options) -> str:
        obscured = (f"{name} {value}" for name, value in obscuring(options).items())
        return ", ".join((super().experiment(options), *obscured))

    def review(self, study: LabStudy) -> Iterator[Finding]:
        yield from super().review(study)
        for arm in study.arms:
            names = obscuring(study.world_options(arm))
            if name := next((name for name in names if arm.agent in self._unable(name)), None):
                yield codes.INVALID_PLAN.at(
                    "",
                    f"{arm.agent} cannot work with the option {name}. "
                    f"Remove it from the arm {arm.name}, or use inducer.v2.",
                )

    def _unable(self, option: str) -> frozenset[str]:
        return _NEED_COUNTEREXAMPLES if option == "noise" else self.reserved - _READ_PARTIAL_ROWS


LAB = AutomataV2()
