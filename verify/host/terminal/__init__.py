"""A person at a terminal. docs/play.md is its manual."""

from verify.core.plan import Json, Options
from verify.host import settings
from verify.host.outside import OutsideAgent, OutsidePlayer

_OPTIONS: dict[str, tuple[Json, settings.Reader]] = {
    "pseudonym": (None, settings.matching(r"\w[\w-]{1,31}", "2 to 32 letters, digits or hyphens")),
}


class Human(OutsideAgent):
    """A check only settles options, so everything that needs a terminal is imported late."""

    id = "human.v1"

    def settle(self, options: Options) -> Options:
        return settings.settle(self.id, _OPTIONS, options)

    def prepare(self, options: Options) -> None:
        from verify.host.terminal import consent

        consent.require(options["pseudonym"])

    def player(self, options: Options, chance: int) -> OutsidePlayer:
        from verify.host.terminal import consent
        from verify.host.terminal.player import Person

        return Person(consent.require(options["pseudonym"]))


HUMAN = Human()
AGENTS = (HUMAN,)
