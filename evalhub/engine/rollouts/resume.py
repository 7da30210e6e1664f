"""Carries an interrupted conversation on from its stored events.

The agent loop runs from the start again, and is given the stored replies, with their latencies, until they run out.
That brings a deterministic environment to the same state. Each event that comes of it is checked against the stored
one, which is kept, so the result has the tokens, cost and latency of an unbroken conversation.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from evalhub.engine.core.bodies import Body, ErrorBody, ModelCallBody, ToolCallBody
from evalhub.engine.core.errors import ContextOverflowError, EvalHubError, GaveUpError
from evalhub.engine.core.events import Event, Kind, is_model_call, is_tool_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import UNKNOWN_COST
from evalhub.engine.providers.provider import Reply
from evalhub.engine.rollouts.recorder import OUTSIDE, OVERFLOW, PAUSED, STATE, Recorder

T = TypeVar("T")
_REPLAYED = ("sent", "served_by", "logprobs", "cached", "refusal", "tier")
RETRY = "evalhub resume RUN --retry-errors"
RESULTS_REUSED = "Its earlier tool calls were not made again: the model was given their stored results."
CALLS_REPEATED = "Its earlier tool calls were made a second time, to rebuild the state of the tools."
CALL_REPEATED = "A tool call that was cut off was made again, so it may have taken effect twice."
AGENT_REPEATED = "The agent was started again from the beginning, so what it had done may have been done twice."
AGENT_RESTARTED = "The agent was started again from the beginning, in a new sandbox."
STARTED_OVER = (
    "It started over, and its earlier model calls were paid for again, "
    "because its environment did not give the same results for the same calls."
)


class NeedsConsentError(EvalHubError):
    """Resuming would run the user's own code a second time, which only an explicit retry does."""


class DivergedError(EvalHubError):
    """A replay did not lead to the stored events."""

    def __init__(self, seq: int) -> None:
        super().__init__(f"The replay took another course at event {seq}: its environment is not deterministic.")


class Log(Protocol):
    """Where a conversation's new events are stored."""

    def add(self, event: Event) -> None: ...

    def hurry(self) -> None:
        """Start storing the added events now."""

    async def wait(self) -> None:
        """Return once the events that `hurry` started on are stored."""

    def note(self, text: str) -> None:
        """Add a note to the run about how an interruption was handled."""

    def revise(self, event: Event) -> None:
        """Store an added event's new actor and body."""

    def warn(self, text: str) -> None:
        """Add a warning to the run."""

    def start_over(self) -> None:
        """Set the stored events aside, so that the conversation can start again."""


@dataclass(slots=True)
class Past:
    """The stored events of an interrupted conversation, and how it may be resumed."""

    events: Sequence[Event] = ()
    is_retry: bool = False
    """The user has asked to retry it after an error, which allows their own code to be run again."""
    may_start_over: bool = True


def error_body(error: Exception, text: str) -> ErrorBody:
    """The body of the event with which `error` ends a rollout."""
    return {"text": text, "resumable": True} if isinstance(error, GaveUpError | NeedsConsentError) else {"text": text}


def replies_in(events: Sequence[Event]) -> list[Reply | ContextOverflowError]:
    """The outcome of each model call in these events. An agent and its helpers take turns, so one list serves all."""
    return [
        stored_reply(event) if is_model_call(event) else ContextOverflowError(event.text)
        for event in events
        if event.kind == Kind.MODEL_CALL or (event.kind, event.name) == (Kind.ERROR, OVERFLOW)
    ]


def stored_reply(event: Event[ModelCallBody]) -> Reply:
    body, message = event.body, Message.from_dict(event.body["message"])
    kept: dict[str, Any] = {name: value for name, value in body.items() if name in _REPLAYED}
    cost = event.cost or UNKNOWN_COST
    return Reply(
        message, body["stop_reason"], event.usage, latency=event.duration, cost=cost, replayed=event.name, **kept
    )


def _replay_key(event: Event) -> tuple[str, str, str]:
    """What must be the same in a replay: the kind of step, who took it, and what a model is told of it."""
    message = None if event.kind == Kind.MODEL_CALL else event.message
    return event.kind, event.actor, dumps(message and message.to_dict())


class ResumingRecorder(Recorder):
    """Replays `past`, writes what is new to `log`, and holds the loop back until each reply is stored."""

    def __init__(self, log: Log, past: Past) -> None:
        super().__init__()
        self._log, self._past = log, past
        self._has_unsaved_reply = False
        self._begin(past.events)

    def _begin(self, stored: Sequence[Event]) -> None:
        self._stored, self._replies = stored, deque(replies_in(stored))
        self.first_began_at = stored[0].started_at if stored else None
        self._tools_have_state = any(call.body.get("effects") == STATE for call in filter(is_tool_call, stored))

    @property
    def is_replaying(self) -> bool:
        return len(self.events) < len(self._stored)

    async def run(self, conversation: Callable[[], Awaitable[T]]) -> T:
        try:
            try:
                result = await conversation()
                self._require_caught_up()
            except DivergedError as error:
                if not self._stored:
                    raise
                if not self._past.may_start_over or any("effects" in event.body for event in self._stored):
                    raise EvalHubError(f"It was interrupted. {error} To start it over: {RETRY}") from None
                self._start_over(STARTED_OVER)
                result = await conversation()
        except BaseException:
            self.events += self._stored[len(self.events) :]
            self._hurry()
            raise
        return result

    def fail(self, error: Exception, text: str) -> None:
        """End the rollout with an error, after `run` has raised it."""
        self._log.add(Recorder.add(self, Kind.ERROR, "system", error_body(error, text), is_error=True))

    def add(self, kind: Kind, actor: str, body: Body, **fields: Any) -> Event:
        if self.is_replaying:
            stored = self._stored[len(self.events)]
            if _replay_key(Event(stored.seq, kind, actor, body, **fields)) != _replay_key(stored):
                raise DivergedError(stored.seq)
            self.events.append(stored)
            return stored
        event = super().add(kind, actor, body, **fields)
        self._log.add(event)
        self._has_unsaved_reply |= kind == Kind.MODEL_CALL or "effects" in body
        return event

    async def before_model_call(self) -> Reply | None:
        if not self._replies:
            self._require_caught_up()
            await self._save()
            return None
        await asyncio.sleep(0)  # many long replays must not keep the worker from renewing its leases
        if isinstance(reply := self._replies.popleft(), ContextOverflowError):
            raise reply
        return reply

    async def before_tool_call(self, name: str, has_effects: bool) -> Event[ToolCallBody] | None:
        if has_effects and self.is_replaying:
            stored = self._stored[len(self.events)]
            if is_tool_call(stored) and stored.body.get("effects") == OUTSIDE and not self._tools_have_state:
                self._log.note(RESULTS_REUSED)
                self.events.append(stored)
                return stored
            self._repeat(
                CALLS_REPEATED,
                "It was interrupted, and the state that its tools kept in memory is gone. "
                f"To make its tool calls a second time and go on, with no model call repeated: {RETRY}",
            )
        elif has_effects and self._stored and len(self.events) == len(self._stored):
            self._repeat(
                CALL_REPEATED,
                f'It was interrupted at a call of the tool "{name}", which may or may not have taken effect. '
                f"To make that call again and go on from there: {RETRY}",
            )
        if has_effects:
            self._log.hurry()
        await self._save()
        return None

    def upcoming(self, later: int = 0) -> Event | None:
        place = len(self.events) + later
        return self._stored[place] if place < len(self._stored) else None

    def before_outside_agent(self, is_contained: bool = False) -> Sequence[Event]:
        if stored := self._stored:
            is_harmless = is_contained and self._past.may_start_over
            note = AGENT_RESTARTED if is_contained else AGENT_REPEATED
            if not is_harmless and not any((event.kind, event.name) == (Kind.SPAN, PAUSED) for event in stored):
                why = "It was interrupted, and your own agent cannot be replayed."
                self._repeat(note, f"{why} To run it again from the start: {RETRY}")
            self._start_over(note)
        return stored

    def revise(self, event: Event) -> None:
        self._log.revise(event)

    def warn(self, text: str) -> None:
        self._log.warn(text)

    async def save(self) -> None:
        self._log.hurry()
        await self._save()

    def note_replay(self, text: str) -> None:
        if any(map(is_tool_call, self._stored)):
            self._log.note(text)

    def _repeat(self, note: str, refusal: str) -> None:
        if not self._past.is_retry:
            raise NeedsConsentError(refusal)
        self._log.note(note)

    def _start_over(self, note: str) -> None:
        self._log.start_over()
        self._log.note(note)
        self.events.clear()
        self._begin(())

    def _require_caught_up(self) -> None:
        if self.is_replaying:
            raise DivergedError(len(self.events) + 1)

    def _hurry(self) -> None:
        if self._has_unsaved_reply:
            self._has_unsaved_reply = False
            self._log.hurry()

    async def _save(self) -> None:
        self._hurry()
        await self._log.wait()
