"""Runs a rollout again up to one of its events, changes that event, and lets it go on from there.

The environment is deterministic, so giving it the recorded replies, with their recorded latencies, brings it to the
same state. No model is called until they run out.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.events import Event, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.options import Options
from evalhub.engine.core.usage import NO_USAGE, UNKNOWN_COST, Cost
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.rollouts.agent import Model
from evalhub.engine.rollouts.recorder import Recorder

EDITED = "edited"


class Fork(Options):
    rollout: int
    event: int
    sample: int = 1
    text: str | None = None


def is_editable(event: Event) -> bool:
    """Only what a model sees is."""
    return event.message is not None and (event.kind, event.name) != (Kind.MESSAGE, "answer")


class ForkRecorder(Recorder):
    """`earlier` are the first rollout's events, up to and with the fork's."""

    def __init__(self, fork: Fork, earlier: Sequence[Event]) -> None:
        super().__init__()
        self._earlier = earlier
        # A fork of a fork keeps the first one's change.
        self._edits = {event.seq: event.body[EDITED] for event in earlier[:-1] if EDITED in event.body}
        if (last := earlier[-1]).kind != Kind.MODEL_CALL and EDITED in last.body:
            self._edits[last.seq] = last.body[EDITED]
        self.replies = deque(_reply(event) for event in earlier[:-1] if event.kind == Kind.MODEL_CALL)
        if fork.text is not None:
            self._edits[last.seq] = fork.text
            if last.kind == Kind.MODEL_CALL:
                written = Message("assistant", fork.text)
                self.replies.append(
                    Reply(written, "stop", NO_USAGE, latency=last.duration, cost=Cost(), replayed=EDITED)
                )

    def add(self, kind: Kind, actor: str, body: dict[str, Any], **fields: Any) -> Event:
        seq = len(self.events) + 1
        is_replay = seq in self._edits or (self.replies and seq <= len(self._earlier))
        if is_replay and (self._earlier[seq - 1].kind, self._earlier[seq - 1].actor) != (kind, actor):
            raise EvalHubError(f"The replay took another course at event {seq}: its environment is not deterministic.")
        if (text := self._edits.get(seq)) is not None:
            body = body | {EDITED: text}
            if kind == Kind.TOOL_CALL:
                body["result"], fields["is_error"] = text, False
            elif kind == Kind.NOTIFICATION:
                body["text"] = text
            elif kind == Kind.MESSAGE:
                body["message"] = body["message"] | {"content": text}
        return super().add(kind, actor, body, **fields)


def _reply(event: Event) -> Reply:
    body, message = event.body, Message.from_dict(event.body["message"])
    kept = {name: body[name] for name in ("sent", "served_by", "logprobs", "cached", "refusal", "tier") if name in body}
    cost = event.cost or UNKNOWN_COST
    return Reply(
        message, body["stop_reason"], event.usage, latency=event.duration, cost=cost, replayed=event.name, **kept
    )


class Replaying:
    """The agent and its helpers take turns, so they can share one queue of replies."""

    def __init__(self, model: Model, recorder: ForkRecorder) -> None:
        self.spec, self._model, self._replies = model.spec, model, recorder.replies

    async def complete(self, request: Request) -> Reply:
        return self._replies.popleft() if self._replies else await self._model.complete(request)
