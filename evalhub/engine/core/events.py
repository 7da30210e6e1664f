"""The steps of a rollout, and the conversation that they spell out.

Each message is held once. A model call names its input as ranges of sequence numbers, so storage grows linearly.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.usage import NO_USAGE, Cost, Usage

AGENT = "agent"
SUB_AGENT = "agent:"
"""With its name, the actor of every step of a sub-agent."""
JUDGE = "judge:"
"""With its name, the actor of the steps that another tool's scorer took."""
SIMULATED_USER = "user:"
"""With its name, the actor of the calls that play the user. Like a judge's, they are no part of the agent's totals."""
OBSERVATION = "Observation: "
NOT_CAPTURED = "not_captured"
"""The key, in an event's body, of the reason why an imported trace lacks the agent's reply."""


class Kind(StrEnum):
    MESSAGE = "message"
    MODEL_CALL = "model_call"
    TOOL_CALL = "tool_call"
    WORLD = "world"
    NOTIFICATION = "notification"
    ERROR = "error"
    SPAN = "span"


SPOKEN = (Kind.MESSAGE, Kind.MODEL_CALL)


@dataclass(slots=True)
class Event:
    seq: int
    kind: str
    actor: str
    body: dict[str, Any]
    name: str = ""
    parent: int | None = None
    started_at: float | None = None
    """Seconds since the epoch."""
    duration: float | None = None
    sim_time: float | None = None
    is_error: bool = False
    usage: Usage = NO_USAGE
    cost: Cost | None = None
    sim_duration: float | None = None

    @property
    def message(self) -> Message | None:
        """What this step added to the conversation."""
        if self.kind in SPOKEN:
            return Message.from_dict(self.body["message"])
        if self.kind == Kind.NOTIFICATION:
            return Message("user", self.body["text"])
        if self.kind == Kind.TOOL_CALL and self.body["result"] is not None:
            if self.body.get("in_text"):
                return Message("user", OBSERVATION + self.body["result"])
            result = Message("tool", self.body["result"], tool_call_id=self.body["id"], is_error=self.is_error)
            result.images = self.body.get("images", [])
            return result
        return None

    @property
    def is_aside(self) -> bool:
        """It belongs to another conversation than the agent's own."""
        return self.actor.startswith((SUB_AGENT, JUDGE, SIMULATED_USER))

    @property
    def text(self) -> str:
        """What to show of this step in a list."""
        if self.kind in SPOKEN:
            message = self.body["message"]
            if message["content"]:
                return str(message["content"])
            calls = (call["function"] for call in message.get("tool_calls", ()))
            return " ".join(f"{call['name']}({call['arguments']})" for call in calls)
        if self.kind == Kind.TOOL_CALL:
            return str(self.body["result"] or self.body["arguments"])
        return str(self.body.get("text", ""))


@dataclass(slots=True)
class Transcript:
    events: list[Event]

    @property
    def messages(self) -> list[Message]:
        return [message for event in self.events if not event.is_aside and (message := event.message)]

    @property
    def last_said(self) -> Event | None:
        """The agent's last model call, or an answer that it handed in after that."""
        return next((event for event in reversed(self.events) if event.actor == AGENT and event.kind in SPOKEN), None)

    @property
    def last_reply(self) -> Message | None:
        return said.message if (said := self.last_said) else None

    @property
    def output(self) -> str:
        """The last reply's text, without reasoning that an import or an outside agent left in it."""
        if not (reply := self.last_reply):
            return ""
        return reply.content if reply.reasoning else split_thinking(reply.content)[1]

    @property
    def question(self) -> str:
        """The last thing that the user said."""
        asked = (event for event in reversed(self.events) if event.kind == Kind.MESSAGE and event.actor == "user")
        return next((str(event.body["message"]["content"] or "") for event in asked), "")

    @property
    def not_captured(self) -> str:
        """Why the agent's last reply is unknown, or "" if it is known. An empty reply is known."""
        for event in reversed(self.events):
            if NOT_CAPTURED in event.body or (event.actor == AGENT and event.kind in SPOKEN):
                return str(event.body.get(NOT_CAPTURED, ""))
        return "" if self.events else "The source has no transcript, so there is no reply to grade."

    @property
    def final_calls(self) -> list[ToolCall]:
        """Those of the last reply, or else those that were not run because they are the answer."""
        if (reply := self.last_reply) and reply.tool_calls:
            return reply.tool_calls
        last = [event for event in self.events[-1:] if event.kind == Kind.TOOL_CALL and event.body["result"] is None]
        return [ToolCall(event.body["id"], event.name, event.body["arguments"]) for event in last]

    def input_of(self, call: Event) -> list[Message]:
        """The messages that a model call was given."""
        by_seq = {event.seq: event for event in self.events}
        wanted = (seq for first, last in call.body["input"] for seq in range(first, last + 1))
        return [message for seq in wanted if (message := by_seq[seq].message)]


def as_ranges(seqs: Iterable[int]) -> list[list[int]]:
    """1, 2, 3, 7 -> [[1, 3], [7, 7]]."""
    ranges: list[list[int]] = []
    for seq in seqs:
        if ranges and ranges[-1][1] == seq - 1:
            ranges[-1][1] = seq
        else:
            ranges.append([seq, seq])
    return ranges
