"""Any program as a player, over JSON Lines. docs/bridge.md is its manual."""

from verify.core.plan import Json, Options
from verify.host import settings
from verify.host.outside import OutsideAgent, OutsidePlayer

_OPTIONS: dict[str, tuple[Json, settings.Reader]] = {
    "command": (None, settings.matching(r"\s*[^\s\0][^\0]*", "a program and its arguments")),
    "timeout": ("10", settings.decimal("0.01", "86400")),
}


class Command(OutsideAgent):
    """A check only settles options, so everything that starts a process is imported late."""

    id = "command.v1"

    def settle(self, options: Options) -> Options:
        return settings.settle(self.id, _OPTIONS, options)

    def prepare(self, options: Options) -> None:
        from verify.host.bridge.process import arguments

        arguments(options["command"])

    def player(self, options: Options, chance: int) -> OutsidePlayer:
        from verify.host.bridge.player import CommandPlayer

        return CommandPlayer(options["command"], float(options["timeout"]))


AGENTS = (Command(),)
