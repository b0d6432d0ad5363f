"""The metered automata lab. docs/automata.md gives its rules, which never change."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from verify.core import codes
from verify.core.claims.operators import Claim, Mean, Sum
from verify.core.claims.syntax import Ref
from verify.core.findings import Code, Finding, Verdict
from verify.core.format.plan import Json, LabStudy, Options
from verify.core.format.strictjson import canonical
from verify.core.ports import Lab, Trial, World
from verify.labs.automata import calls, lessons
from verify.labs.automata.options import OWN, AutomataOptions, own_world, suite_defaults
from verify.labs.automata.session import EARNED, Session
from verify.labs.automata.suites import HALF, SUITES, HiddenWorld, generate

ANSWERS_SHOWN = Code(
    "answers-shown", Verdict.REFUTED, "An arm other than the oracle was shown the hidden answers."
)

ORACLE = "oracle.v1"
_SCIENTISTS = (
    "random", "exact-fit", "library", "experimenter", "de-bruijn", "brute-force", "textbook",
    "learner", "inducer",
)  # fmt: skip
_KINDS = ("conservation", "structures", "mechanisms", "laws")
_SUMS = (
    *(f"{kind}_{side}" for kind in _KINDS for side in ("found", "hidden")),
    *("score_v1", "score_v2", "proposals", "cell_updates"),
)


def worlds_of(options: AutomataOptions, trial: Trial) -> Sequence[HiddenWorld]:
    if options.suite == OWN:
        return [own_world(world) for world in options.worlds]
    worlds, half = generate(options.suite, trial.seed), options.half
    if half == "in-turn":
        half = "held-out" if trial.game else "seen"
    return {"seen": worlds[:HALF], "held-out": worlds[HALF:], "both": worlds}[half]


class Automata(Lab):
    id = "automata.v1"
    reserved = frozenset({ORACLE, *(f"{name}.v1" for name in _SCIENTISTS)})
    proved = EARNED
    options = AutomataOptions
    suites: Sequence[str] = SUITES

    def settle(self, options: Options) -> Options:
        return self.options.settle(self.id, suite_defaults(options, self.suites) | options)

    def world(self, options: Options, trial: Trial, previous: World | None) -> Session:
        notebook = previous.discoveries if isinstance(previous, Session) else []
        chosen = self.options.of(options)
        return Session(chosen, worlds_of(chosen, trial), notebook)

    def pack(self, actions: list[Json]) -> Json:
        return [calls.stored(action) for action in actions]

    def experiment(self, options: Options) -> str:
        chosen = self.options.of(options)
        worlds = f"suite {chosen.suite}"
        if chosen.suite == OWN:
            worlds = f"own worlds {sha256(canonical(chosen.worlds)).hexdigest()[:12]}"
        elif chosen.suite == "hidden":
            worlds += f" ({chosen.half})"
        ceiling = ", answers shown" if chosen.answers == "shown" else ""
        return f"{worlds}, rules {chosen.rules}{ceiling}"

    def budget(self, options: Options) -> str:
        chosen = self.options.of(options)
        return f"{chosen.proposals} proposals, {chosen.cell_updates} cell updates"

    def review(self, study: LabStudy) -> Iterator[Finding]:
        for arm in study.arms:
            options = self.options.of(study.world_options(arm))
            if options.answers == "shown" and arm.agent != ORACLE:
                yield ANSWERS_SHOWN.at(
                    "",
                    f"The arm {arm.name} is shown the answers, and is played by {arm.agent}. "
                    f"Only {ORACLE} may see them: remove the option answers.",
                )
            if options.answers != "shown" and arm.agent == ORACLE:
                yield codes.INVALID_PLAN.at(
                    "", f"{ORACLE} needs the lab's option `answers: shown`. Give it to {arm.name}."
                )
            # A further game would be played on worlds whose answers are in the notebook.
            if study.games != (2 if options.half == "in-turn" else 1):
                message = "Give `games: 2` with `half: in-turn`, and `games: 1` otherwise."
                yield codes.INVALID_PLAN.at("", message)
            yield from lessons.leaks(study, arm, options.suite, self.suites)

    def claims(self, study: LabStudy) -> Sequence[Claim]:
        studies, by = (study.name,), ("arm", "game") if study.games > 1 else ("arm",)
        return [
            *(Sum(name=name, studies=studies, by=by, of=Ref((name,))) for name in _SUMS),
            Mean(name="score_bounded", studies=studies, by=by, of=Ref(("score_bounded",))),
        ]


LAB = Automata()
