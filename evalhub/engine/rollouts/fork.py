"""Runs a rollout again up to one of its events, changes that event, and lets it go on from there.

The environment is deterministic, so giving it the recorded replies, with their recorded latencies, brings it to the
same state. No model is called until they run out.
"""

from collections.abc import Sequence
from typing import Any

from evalhub.engine.core.bodies import Body, ToolCallBody
from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.events import Event, Kind, is_spoken, is_text, is_tool_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.options import Options
from evalhub.engine.core.usage import NO_USAGE, Cost
from evalhub.engine.providers.provider import Reply
from evalhub.engine.rollouts.resume import DivergedError, Log, Past, ResumingRecorder, replies_in

EDITED = "edited"


class Fork(Options):
    rollout: int
    event: int
    sample: int = 1
    text: str | None = None


def is_editable(event: Event) -> bool:
    """Whether a fork can change this event's text, which it can only if a model sees it."""
    return event.message is not None and (event.kind, event.name) != (Kind.MESSAGE, "answer")


class ForkRecorder(ResumingRecorder):
    """Records a fork. `earlier` are the original's events, through the forked one. `past` is the fork's own."""

    def __init__(self, fork: Fork, earlier: Sequence[Event], log: Log, past: Past) -> None:
        self._earlier = earlier
        # A fork of a fork keeps the first one's change.
        self._edits = {event.seq: event.body["edited"] for event in earlier[:-1] if "edited" in event.body}
        if (last := earlier[-1]).kind != Kind.MODEL_CALL and "edited" in last.body:
            self._edits[last.seq] = last.body["edited"]
        self._inherited = replies_in(earlier[:-1])
        if fork.text is not None:
            self._edits[last.seq] = fork.text
            if last.kind == Kind.MODEL_CALL:
                written = Message("assistant", fork.text)
                self._inherited.append(
                    Reply(written, "stop", NO_USAGE, latency=last.duration, cost=Cost(), replayed=EDITED)
                )
        super().__init__(log, past)

    def _begin(self, stored: Sequence[Event]) -> None:
        super()._begin(stored)
        self._replies.extend(self._inherited[len(self._replies) :])

    async def before_tool_call(self, name: str, has_effects: bool) -> Event[ToolCallBody] | None:
        if has_effects and len(self.events) < len(self._earlier):
            raise EvalHubError(f'It cannot be forked here: a replay would repeat the effects of the tool "{name}".')
        return await super().before_tool_call(name, has_effects)

    def add(self, kind: Kind, actor: str, body: Body, **fields: Any) -> Event:
        seq = len(self.events) + 1
        is_replay = seq in self._edits or (self._replies and not self.is_replaying and seq <= len(self._earlier))
        if is_replay and (self._earlier[seq - 1].kind, self._earlier[seq - 1].actor) != (kind, actor):
            raise DivergedError(seq)
        if (text := self._edits.get(seq)) is not None:
            edited = Event(seq, kind, actor, body := body.copy())
            body["edited"] = text
            if is_tool_call(edited):
                edited.body["result"], fields["is_error"] = text, False
            elif is_text(edited) and kind == Kind.NOTIFICATION:
                edited.body["text"] = text
            elif is_spoken(edited) and kind == Kind.MESSAGE:
                edited.body["message"] = {**edited.body["message"], "content": text}
        return super().add(kind, actor, body, **fields)
