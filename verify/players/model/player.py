"""One episode of a model: its prompts, its replies, and what they cost."""

import json
import sys
from decimal import Decimal
from hashlib import sha256
from itertools import pairwise
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from verify.core.findings import Code, Finding, Verdict, brief
from verify.core.format.plan import Json
from verify.core.format.report import Status
from verify.core.ports import Forfeit
from verify.players.model import ModelOptions
from verify.players.model.dialogue import AutomataDialogue, Dialogue, constraint, find_action
from verify.players.model.endpoint import ContextFull, Endpoint, Filtered, Unavailable
from verify.players.model.labyrinth import DecisionDialogue, LabyrinthDialogue
from verify.players.outside import OutsidePlayer, PlayerSummary

MODEL_UNAVAILABLE = Code(
    "model-unavailable", Verdict.INCOMPLETE, "A model's server gave no usable reply."
)

_CONSTRAIN = "To hold it to legal actions, set the option `constraint` to schema or grammar."
_ADVICE = {"malformed": _CONSTRAIN, "illegal": _CONSTRAIN, "oversized": "Raise max_tokens."}
_FILTER = "the provider's content filter refused"
_DROPPED = (
    "{!r} seems to have lost the start of its conversation at request {}: the prompt stopped "
    "growing. Give the server a longer context; for Ollama, set OLLAMA_CONTEXT_LENGTH."
)
_PROBE_RETRIES = 2
_KEPT_CHARACTERS = 1 << 20  # of an episode's prompts and replies: a line of costs has a limit

_Count = Annotated[int, Meta(ge=0, lt=2**32)]


class _Part(Struct):
    type: str = "text"
    text: str | None = None


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Details(Struct):
    cached_tokens: _Count | None = None


class _Usage(Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _Details | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    model: str | None = None
    system_fingerprint: str | None = None
    usage: _Usage | None = None

    @property
    def message(self) -> _Message:
        return self.choices[0].message or _Message()

    @property
    def prompt_tokens(self) -> int:
        return (self.usage and self.usage.prompt_tokens) or 0

    @property
    def text(self) -> str:
        if not isinstance(content := self.message.content or "", list):
            return content
        return "".join(part.text or "" for part in content if part.type == "text")


def _sampling(options: ModelOptions) -> dict[str, Json]:
    usual = {"temperature": float(options.temperature), "max_tokens": options.max_tokens}
    fields = usual | json.loads(options.extra)
    return {name: value for name, value in fields.items() if value is not None}


def _ask(endpoint: Endpoint, messages: list[Json], words: list[str]) -> tuple[_Completion, float]:
    options = endpoint.options
    body = {"model": options.model, "messages": messages} | _sampling(options)
    reply, seconds = endpoint.complete(body | constraint(options.constraint, words))
    try:
        return msgspec.convert(reply, _Completion), seconds
    except msgspec.ValidationError as error:
        raise Unavailable(
            f"The server's reply is not a chat completion ({error}). Check {endpoint.variable}."
        ) from None


def _base_name(name: str) -> str:
    """Some servers name a model by its file's path."""
    is_path = PurePosixPath(name).is_absolute() or PureWindowsPath(name).is_absolute()
    return PureWindowsPath(name).name if is_path else name


class ModelPlayer(OutsidePlayer):
    @classmethod
    def prepare(cls, options: ModelOptions) -> None:
        """Tests the server with one small request, which has the run's settings and no episode."""
        constrained = options.constraint != "none"
        question = "Give your action, in JSON." if constrained else "Say yes."
        options = msgspec.structs.replace(options, retries=min(options.retries, _PROBE_RETRIES))
        try:
            answer, _ = _ask(Endpoint(options), [{"role": "user", "content": question}], ["west"])
            if constrained and find_action(answer.text, ["west"]) != "west":
                raise Unavailable(
                    f"The server does not keep to the constraint `{options.constraint}`. Choose "
                    "another, or raise max_tokens."
                )
        except Unavailable as problem:
            raise MODEL_UNAVAILABLE.refusal("", f"{problem} Then run the same command.") from None

    def __init__(self, options: ModelOptions) -> None:
        self._options = options
        self._endpoint = Endpoint(options)
        self._weights = self._endpoint.weights(options.model)
        self._dialogue = Dialogue()
        self._ended: dict[str, Json] = {}
        self._messages: list[dict[str, str]] = []
        self._answers: list[tuple[str, _Completion, float]] = []
        self._stop: Finding | None = None

    def _begin(self, first: dict[str, Json]) -> None:
        options = self._options
        if "dragon_hint" in first:
            kind = DecisionDialogue if "earlier" in first else LabyrinthDialogue
            self._dialogue = kind(options, first)
        elif "task" in first and "left" in first:
            self._dialogue = AutomataDialogue(first)
        guidance = (options.instruction, options.lessons.get("text"), *options.corrections)
        parts = (self._dialogue.rules, *guidance, self._dialogue.form)
        self._messages = [{"role": "system", "content": "\n".join(filter(None, parts))}]

    def act(self, observation: dict[str, Json]) -> Json:
        if not self._messages:
            self._begin(observation)
        dialogue = self._dialogue
        if not dialogue.keeps_history:
            del self._messages[1:]
        prompt = dialogue.prompt(observation)
        if dialogue.is_stuck:
            return self._end("its calls had stopped spending any budget")
        self._messages.append({"role": "user", "content": prompt})
        words = observation["legal"] if dialogue.words else []
        try:
            answer, seconds = _ask(self._endpoint, self._messages, words)
        except Filtered:
            return self._refused("interrupted", _FILTER)
        except Unavailable as problem:
            if isinstance(problem, ContextFull) and dialogue.closing and self._answers:
                return self._end("the model's context was full")
            self._stop = MODEL_UNAVAILABLE.at(
                "", f"{problem} One episode is kept as interrupted. Run the same command to go on."
            )
            # The server's own words may name an account or a host, so they stay on screen.
            raise Forfeit("interrupted", "the model's server gave no usable reply") from None
        self._answers.append((prompt, answer, seconds))
        self._messages.append({"role": "assistant", "content": answer.text})
        ending = answer.choices[0].finish_reason or ""
        if answer.message.refusal or ending == "refusal":
            said = brief(answer.message.refusal or answer.text, 200)
            return self._refused("abandoned", f"the model refused: {said}")
        if ending.startswith("content_filter"):
            return self._refused("interrupted", _FILTER)
        cut_short = ending in ("length", "model_length")
        if (action := dialogue.action(answer.text, cut_short)) is not None:
            return action
        if cut_short:
            raise Forfeit("oversized", "the reply reached max_tokens before it gave an action")
        raise Forfeit("malformed", f"the reply {brief(answer.text, 200)} does not give one action")

    def _refused(self, status: Status, why: str) -> Json:
        self._ended["refusal"] = why
        if self._dialogue.closing:
            return self._end(why)
        raise Forfeit(status, why)

    def _end(self, why: str) -> Json:
        """Closes the lab in the model's place, so that it keeps what it has found."""
        self._ended["ended_because"] = why
        return self._dialogue.closing

    def finish(self, observation: dict[str, Json], status: Status) -> PlayerSummary:
        advice = [_ADVICE[status]] if status in _ADVICE else []
        notes = self._notes() | self._ended
        if dropped := self._first_shortened():
            notes["context_dropped_at"] = dropped
            print(_DROPPED.format(self._options.model, dropped), file=sys.stderr)
        return PlayerSummary(self._costs(), notes, stop=self._stop, advice=advice)

    def _first_shortened(self) -> int:
        """The first request of a growing conversation that the server counted as no longer."""
        counts = [answer.prompt_tokens for _, answer, _ in self._answers]
        stalls = (n for n, (a, b) in enumerate(pairwise(counts), 2) if 0 < b <= a)
        return next(stalls, 0) if self._dialogue.keeps_history else 0

    def _costs(self) -> dict[str, int | float]:
        costs: dict[str, int | float] = {
            "requests": len(self._answers),
            "retries": self._endpoint.retries,
            "latency": round(sum(seconds for _, _, seconds in self._answers), 3),
            "human_corrections": len(self._options.corrections),
            "refusals": int("refusal" in self._ended),
        }
        read = written = cached = 0
        for _, answer, _ in self._answers:
            usage = answer.usage
            if not usage or usage.prompt_tokens is None or usage.completion_tokens is None:
                return costs  # what the server did not count is unknown, not zero
            read, written = read + usage.prompt_tokens, written + usage.completion_tokens
            cached += (usage.prompt_tokens_details or _Details()).cached_tokens or 0
        prices = Decimal(self._options.input_price), Decimal(self._options.output_price)
        price = float((read * prices[0] + written * prices[1]) / 1_000_000)
        tokens = {"input_tokens": read, "output_tokens": written, "cached_tokens": cached}
        return costs | tokens | {"price": price}

    def _notes(self) -> dict[str, Json]:
        if not self._answers:
            return {}
        answers = [answer for _, answer, _ in self._answers]
        names = sorted({_base_name(answer.model or "")[:200] for answer in answers})
        answered = {"models": names, "weights": self._weights}
        exchanges, room = [], _KEPT_CHARACTERS
        for prompt, answer, seconds in self._answers:
            if (room := room - len(prompt) - len(answer.text)) < 0:
                break
            exchanges.append([prompt, answer.text, round(seconds * 1000)])
        return answered | {
            "profile": sha256(msgspec.json.encode(answered, order="sorted")).hexdigest()[:16],
            "fingerprints": sorted({(a.system_fingerprint or "")[:200] for a in answers} - {""}),
            "sampling": json.dumps(_sampling(self._options), sort_keys=True),
            "system": self._messages[0]["content"],
            "exchanges": exchanges,
        }
