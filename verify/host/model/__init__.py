"""A language model behind an OpenAI-compatible endpoint. docs/models.md is its manual."""

from verify.core.plan import Options
from verify.host.model.options import ID, settle
from verify.host.outside import OutsideAgent, OutsidePlayer


class Model(OutsideAgent):
    """A check only settles options, so everything that talks is imported late."""

    id = ID

    def settle(self, options: Options) -> Options:
        return settle(options)

    def prepare(self, options: Options) -> None:
        from verify.host.model.player import probe

        probe(options)

    def player(self, options: Options, chance: int) -> OutsidePlayer:
        from verify.host.model.player import ModelPlayer

        return ModelPlayer(options)


AGENTS = (Model(),)
