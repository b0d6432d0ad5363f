"""Single decisions in the labyrinth. docs/spec/labyrinth.md gives the rules, which never change."""

from collections.abc import Sequence

import msgspec

from verify.core.claims.operators import Claim, Mean
from verify.core.claims.syntax import Ref
from verify.core.format.plan import Json, LabStudy, Options
from verify.core.ports import IllegalAction, Lab, Result, Trial, World
from verify.labs import dragon
from verify.labs.dragon_decisions.positions import Grade, Position, position


class Decision(World):
    def __init__(self, position: Position) -> None:
        self._position = position
        self._grade: Grade | None = None

    @property
    def done(self) -> bool:
        return self._grade is not None

    def observe(self) -> dict[str, Json]:
        *earlier, now = self._position.seen
        legal = [] if self.done else [*self._position.grades]
        observation = now | {"earlier": earlier, "legal": legal}
        # A copy, since every arm shares the position.
        return msgspec.json.decode(msgspec.json.encode(observation), type=Options)

    def step(self, action: Json) -> None:
        if self.done:
            raise IllegalAction("the decision is made")
        if action not in (legal := [*self._position.grades]):
            raise IllegalAction(f"the choice is {', '.join(legal)}")
        self._grade = self._position.grades[action]

    def result(self, failed: bool) -> Result:
        # A forfeit scores as a wound does, so that failing to answer never pays.
        made = None if failed else self._grade
        points = made.closer + (not made.wounded) if made else 0
        grade = made or Grade(closer=False, wounded=False, bumped=False)
        return Result({"points": points, **grade._asdict()})


class DragonDecisions(Lab):
    id = "dragon-decisions.v1"
    reserved = dragon.LAB.reserved

    def world(self, options: Options, trial: Trial, previous: World | None) -> Decision:
        return Decision(position(trial.seed))

    def claims(self, study: LabStudy) -> Sequence[Claim]:
        return [Mean(name="points", studies=(study.name,), by=("arm",), of=Ref(("points",)))]


LAB = DragonDecisions()
