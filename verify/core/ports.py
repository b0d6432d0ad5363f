"""What the core needs from outside, and what labs, agents and sources must offer."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from verify.core import codes
from verify.core.claims.operators import Claim
from verify.core.findings import Finding, brief
from verify.core.format.plan import Arm, Json, LabStudy, Options, SourceStudy
from verify.core.format.report import Episode, Status
from verify.core.lean import Certificate
from verify.core.rows import Rows

Task = TypeVar("Task")
Done = TypeVar("Done")


class Files(Protocol):
    """Named bytes. Names use `/`. Reading raises `Refusal`, never an error of the system."""

    @property
    def sizes(self) -> Mapping[str, int]: ...

    def read(self, name: str) -> bytes: ...


class Obligation(Struct, frozen=True):
    """A certificate that the kernel must accept. A lab's `where` is within the episode."""

    where: str
    certificate: Certificate
    counts_in: tuple[str, ...] = ()  # the columns that it adds to, whose numbers may show it


class Trial(Struct, frozen=True, gc=False):
    """One planned episode. Repetitions and games count from 0."""

    id: str
    seed: int
    repetition: int = 0
    game: int = 0
    stage: int = 1


class Result(Struct, frozen=True, gc=False):
    """How an episode ended. The outcome's numbers, booleans and texts become its row."""

    outcome: dict[str, Json]
    obligations: Sequence[Obligation] = ()


class Played(Struct, frozen=True, gc=False):
    status: Status
    actions: Json  # packed
    result: Result


class IllegalAction(Exception):
    """The rules do not allow this action here. The world is left as it was."""


class Forfeit(Exception):
    """An outside player could not go on. The episode stays in the results, with this status."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason


class World(ABC):
    """One episode in progress."""

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @abstractmethod
    def observe(self) -> dict[str, Json]:
        """All that a player may know, as JSON, with the `legal` actions."""

    @abstractmethod
    def step(self, action: Json) -> None:
        """Raises `IllegalAction` for anything but a legal action, whatever its type."""

    @abstractmethod
    def result(self, failed: bool) -> Result:
        """`failed` means a status other than `ok`: the episode must then earn nothing."""

    def with_trace(self, actions: Json) -> Json:
        """An outside player's packed actions, with whatever else helps to replay them."""
        return actions

    def excuse_mismatch(self, episode: Episode) -> Finding | None:
        """After a replay that disagrees: an honest cause that the episode does not record.

        The verdict is then `incomplete`.
        """
        return None


class Adapter(ABC):
    """Something with a versioned id, whose meaning never changes."""

    id: str

    def settle(self, options: Options) -> Options:
        """The options with every default filled in. Raises `Refusal` on a bad one.

        Scalars from measure.yml arrive as text. Settling settled options changes nothing.
        """
        if options:
            message = f"{self.id} takes no option. Remove {brief(next(iter(options)))}."
            raise codes.INVALID_PLAN.refusal("", message)
        return {}


class Lab(Adapter):
    """Rules that give the same episode from the same seed and actions."""

    reserved: frozenset[str] = frozenset()  # ids of its built-in agents, frozen with the lab
    proved: frozenset[str] = frozenset()  # outcome fields that count only obligations

    @abstractmethod
    def world(self, options: Options, trial: Trial, previous: World | None) -> World:
        """A fresh world. `previous` is the game before it in its sequence, for memory."""

    @abstractmethod
    def claims(self, study: LabStudy) -> Sequence[Claim]:
        """What a report says when no measure file does."""

    def pack(self, actions: list[Json]) -> Json:
        return actions

    def unpack(self, packed: Json) -> Sequence[Json]:
        if not isinstance(packed, list):
            raise IllegalAction("the actions must be a list")
        return packed

    def experiment(self, options: Options) -> str:
        """Names the experiment. No claim may pool rows from two."""
        return ""

    def budget(self, options: Options) -> str:
        """Names what a player may spend. No test may compare rows that differ in it."""
        return ""

    def review(self, study: LabStudy) -> Iterable[Finding]:
        """What is wrong with a study as a whole, such as a seed that names no world."""
        return ()

    def replay_batch(
        self, options: Options, trials: Sequence[Trial], actions: Sequence[Json]
    ) -> Sequence[Result | None] | None:
        """A faster replay of whole sequences, or None. An entry is None unless it ends cleanly."""
        return None


class Player(ABC):
    """One agent in one episode. It sees observations only."""

    @abstractmethod
    def act(self, observation: dict[str, Json]) -> Json: ...


class Agent(Adapter):
    scripted: bool = True  # deterministic, so always run again; otherwise never started by a check

    @abstractmethod
    def player(self, options: Options, chance: int) -> Player:
        """`chance` seeds a scripted player's own draws. An outside player gets 0."""

    def play_batch(
        self, arm: Arm, options: Options, trials: Sequence[Trial]
    ) -> Sequence[Played] | None:
        """A faster way to play whole sequences under the lab's `options`, or None."""
        return None


class Reading(Struct, frozen=True):
    rows: Sequence[Rows]
    obligations: Sequence[Obligation] = ()
    findings: Sequence[Finding] = ()  # among them, the files' own figures that do not reproduce


class Item(Struct, frozen=True):
    """The texts behind one row, for people to read. No number rests on them."""

    arm: str
    unit: str
    repetition: str
    question: str = ""
    answer: str = ""
    target: str = ""


class Draft(Struct, frozen=True):
    """The studies and claims that some files suggest. Names of files are as they were offered."""

    studies: Sequence[SourceStudy]
    claims: Sequence[Claim]
    notices: Sequence[Finding] = ()


class Source(Adapter):
    """A reader of another tool's files."""

    fallback: bool = False  # asked to recognise files only when no other source does

    def recognise(self, files: Files, chosen: str | None) -> Draft | None:
        """Drafts a report, if the files' content is this tool's. `chosen` limits it to one."""
        return None

    def is_item_text(self, file: str, keys: Sequence[str]) -> bool:
        """Whether a benchmark's own questions or answers are here, where a key may be made up.

        `keys` are an archive's member or a sheet, then JSON keys or a table's column.
        """
        return False

    def draft(self, files: Files, chosen: str | None, options: Options) -> Draft | None:
        """The same, with those of the user's options that this source has.

        A source whose options decide how files are recognised overrides this instead.
        """
        if (draft := self.recognise(files, chosen)) is None or not options:
            return draft
        studies = [
            replace(s, options=self.settle({k: options.get(k, v) for k, v in s.options.items()}))
            for s in draft.studies
        ]
        return replace(draft, studies=studies)

    def completed(self, study: SourceStudy, files: Files, used: Collection[str]) -> Options:
        """A measure's options, with guesses for some that are None, for its report to record.

        The option `guessed` then lists them. `used` has the columns that the claims read.
        """
        return study.options

    @abstractmethod
    def read(self, study: SourceStudy, files: Files) -> Reading:
        """Reads a study's files into rows. The core adds the study's folder to each place."""

    def items(self, study: SourceStudy, files: Files) -> Iterable[Item]:
        """The texts of the rows that have some. A check never asks, so it need not hold them."""
        return ()

    def settings(self, study: SourceStudy, files: Files) -> dict[str, Json]:
        """How the files say that they were made, such as the model, for `verify diff`."""
        return {}


class Registry(Protocol):
    """Installed adapters, by exact id."""

    def lab(self, id: str) -> Lab | None: ...

    def agent(self, lab: str, id: str) -> Agent | None: ...

    def source(self, id: str) -> Source | None: ...


class Prover(Protocol):
    def prove(self, obligations: Sequence[Obligation]) -> Sequence[Finding | None]:
        """For each obligation, None on positive evidence that the kernel accepted it.

        Raises `Refusal` when there is no kernel to ask.
        """


class Signature(Struct, frozen=True):
    """A valid signature. `signer` is None unless the reader's own list vouches for the key."""

    fingerprint: str
    signer: str | None


class Timestamp(Struct, frozen=True):
    """An RFC 3161 token over the registration. Unless `trusted`, anyone could have made it."""

    time: datetime.datetime
    trusted: bool
    authority: str = ""


class Attested(Struct, frozen=True):
    signatures: tuple[Signature, ...] = ()
    timestamp: Timestamp | None = None
    findings: tuple[Finding, ...] = ()


class Notary(Protocol):
    def examine(self, report: Files) -> Attested:
        """The signatures and the timestamp under `attestations/`, and what is wrong with them."""

    def is_bls_signature(self, key: bytes, message: bytes, signature: bytes) -> bool:
        """Whether these bytes are the one signature of a message, in drand quicknet's scheme."""


class Executor(Protocol):
    def map(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
        """Results in the order of the tasks, which are taken only a few ahead."""


# What is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class Services(Struct, frozen=True):
    """What a check needs from its caller.

    All but `progress` are trusted: the core takes their word for a replay, a proof or a signature.
    """

    registry: Registry
    prover: Prover
    executor: Executor
    progress: Progress
    notary: Notary
