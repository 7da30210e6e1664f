"""Putting a question to a judge's model until its reply can be read, and remembering the answer."""

import asyncio
import copy
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from evalhub.engine.core.errors import ContextOverflowError, ProviderError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.core.quoted_images import MARK, with_images
from evalhub.engine.core.text import digest, dumps, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.grading.judge_prompt import RETRY
from evalhub.engine.grading.replies import is_one_object
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.failures import RejectedError
from evalhub.engine.providers.provider import Reply, Request, TopLogprobs
from evalhub.engine.providers.spec import Params

T = TypeVar("T")
ATTEMPTS = 3
NOT_SHOWN = "[an image, which you are not shown]"
TOP_LOGPROBS = 5


@dataclass(slots=True)
class Answer:
    """A judge's answer and its cost. With no `value` it is a grading error, and `reason` says why."""

    value: float | None = None
    reason: str = ""
    events: list[int] = field(default_factory=list)
    confidence: float | None = None
    """The probability of the verdict, where the judge's can be read."""
    notes: list[str] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    reused: bool = False
    """Another grading paid for it."""
    seconds: float = 0.0
    """Time spent in the model, without waits. It is not stored."""
    label: str = ""
    """The word that the judge chose, where the value does not tell it."""
    is_unread: bool = False
    """It has no value because the judge's replies gave none, and not because a call failed."""

    def charge(self, reply: Reply) -> None:
        self.absorb([Answer(usages=[reply.usage], cost=reply.cost, seconds=reply.latency or 0.0, notes=reply.notes)])

    def absorb(self, others: Iterable["Answer"]) -> None:
        """Add what was spent on other answers on the way to this one."""
        for other in others:
            self.usages += other.usages
            self.cost += other.cost
            self.seconds += other.seconds
            self.notes = list(dict.fromkeys([*self.notes, *other.notes]))

    def to_text(self) -> str:
        said = {name: getattr(self, name) for name in ("value", "reason", "events", "confidence", "notes")}
        said |= {"label": self.label} if self.label else {}
        return dumps({"said": said, "usages": self.usages, "cost": [self.cost.known, self.cost.complete]})

    @classmethod
    def from_text(cls, text: str, reused: bool) -> "Answer":
        data = json.loads(text)
        if reused:
            return cls(**data["said"], reused=True)
        return cls(**data["said"], usages=[Usage(*usage) for usage in data["usages"]], cost=Cost(*data["cost"]))


@dataclass(slots=True)
class Memory:
    """One rollout's answers, by a hash of the judge and of all that it was asked."""

    known: dict[str, Answer] = field(default_factory=dict)
    learned: list[tuple[str, Answer]] = field(default_factory=list)
    """The new answers, for the caller to store."""

    def keep(self, key: str, answer: Answer) -> Answer:
        if answer.value is not None:
            self.known[key] = answer
            self.learned.append((key, answer))
        return answer


async def all_of(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Gather calls. Unlike a plain gather, it sees the others through when one fails, so that their cost is kept."""
    results = []
    for outcome in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results


class Asker:
    def __init__(
        self, client: ModelClient, params: Params, max_characters: int | None = None, without_images: bool = False
    ) -> None:
        self.without_images = without_images
        self.client, self.params, self.max_characters = client, params, max_characters
        self.is_bounded = client.provider.in_process
        self._refuses_logprobs = False
        spec, answering = client.spec, {"extra_body", "dtype", "revision"}
        # A token limit decides whether there is an answer, and not what it is.
        settings = params.model_dump(exclude_defaults=True, exclude={"max_tokens"})
        settings |= spec.options.model_dump(include={"image_detail"}, exclude_defaults=True)
        settings |= {"without_images": True} if without_images else {}
        routing = spec.options.model_dump(include={"headers"}, exclude_defaults=True)  # a gateway may choose by them
        self._who = [spec.label, spec.base_url, spec.options.model_dump(include=answering) | routing, settings]

    def message(self, text: str, images: Iterable[Image]) -> Message:
        """The user's turn for a text that quotes a transcript, with the transcript's images in their places."""
        if self.without_images:
            return Message("user", MARK.sub(NOT_SHOWN, text))
        return Message("user", parts=with_images(text, images))

    def key(self, *asked: Any) -> str:
        return digest([self._who, *asked])[:40]

    def repeating(self, number: int) -> "Asker":
        """A copy whose answers are remembered apart, so that it asks again what has been answered."""
        again = copy.copy(self)
        again._who = [*self._who, f"repeat {number}"]
        return again

    def limit_on(self, text: str) -> int | None:
        """The limit that a text exceeds, if any. Keys include it, as an earlier answer may be of a cut text."""
        return self.max_characters if self.max_characters and len(text) > self.max_characters else None

    def check_length(self, text: str) -> None:
        if self.limit_on(text):
            raise ContextOverflowError(f"It has {len(text):,} characters, over the limit of {self.max_characters:,}.")

    async def ask(
        self,
        prompt: tuple[str, str, str],
        schema: dict[str, Any],
        read: Callable[[str], T | None],
        shared: bool = False,
        weigh: Callable[[T, TopLogprobs], T] | None = None,
        images: Sequence[Image] = (),
    ) -> tuple[T | None, Answer]:
        """Ask until `read` can read the reply. `prompt` is the instructions, the evidence and the question.

        `images` are those of the evidence (`Evidence.images`).
        `shared` says that other calls have this evidence. The answer has the cost, and if nothing was read, the
        reason. An overflow is raised, for the caller to handle. `weigh` refines what was read by the likeliest tokens
        of the reply, which are empty if the judge's server gives none.
        """
        system, evidence, question = prompt
        params, spent = self.params.model_copy(update={"json_schema": schema}), Answer()
        for attempt in range(1, ATTEMPTS + 1):
            asked = self.message(evidence, images)
            length = len(asked.content)
            asked.content += f"\n\n{question}"
            messages = [Message("system", system), asked]
            request = Request(messages, params, sample=attempt, schema_optional=True, shared=length * shared)
            try:
                reply = await (self._with_logprobs(request) if weigh else self.client.complete(request))
            except ProviderError as error:
                if isinstance(error, ContextOverflowError) and attempt == 1:
                    raise
                spent.reason = str(error)
                return None, spent
            spent.charge(reply)
            if reply.stop_reason == "refusal":
                spent.reason = f"The judge refused. {reply.refusal or shorten(reply.message.content)}".strip()
                spent.is_unread = True
                return None, spent
            # A reply that is cut off may have been about to take its verdict back.
            is_whole = reply.stop_reason != "length" or is_one_object(reply.message.content)
            if is_whole and (found := read(reply.message.content)):
                return weigh(found, reply.top_logprobs) if weigh else found, spent
            if reply.stop_reason == "length":
                spent.reason = "The judge hit its token limit before it gave a verdict. Raise --judge-max-tokens."
            else:
                spent.reason = f'The judge\'s reply is not a verdict: "{shorten(reply.message.content)}".'
            question = f"{RETRY}\n\n{prompt[2]}"
        spent.reason += f" Tried {ATTEMPTS} times."
        spent.is_unread = True
        return None, spent

    async def _with_logprobs(self, request: Request) -> Reply:
        """Ask for the likeliest tokens too, until a request is rejected with them and answered without."""
        if not self._refuses_logprobs:
            with suppress(RejectedError):
                return await self.client.complete(replace(request, top_logprobs=TOP_LOGPROBS))
        reply = await self.client.complete(request)
        self._refuses_logprobs = True
        return reply
