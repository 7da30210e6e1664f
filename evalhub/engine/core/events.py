"""Events, which are the steps of a rollout, and the transcript that they make up.

Each message is held once. A model call names its input as ranges of sequence numbers, so storage grows linearly.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice
from typing import Generic, TypeGuard

from typing_extensions import TypeVar

from evalhub.engine.core.bodies import Body, MessageBody, ModelCallBody, TextBody, ToolCallBody
from evalhub.engine.core.likelihoods import NO_REPLY, OptionScore, option_scores, summary_line
from evalhub.engine.core.messages import Message, ToolCall, parts_of
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.repeats import with_repeats
from evalhub.engine.core.usage import NO_USAGE, Cost, Usage

B = TypeVar("B", bound=Body, default=Body, covariant=True)
AGENT = "agent"
SUB_AGENT = "agent:"
"""Followed by a sub-agent's name, the actor of all its events."""
SCAFFOLD = "scaffold"
"""The actor of the messages that an outside agent's program wrote to its model. The scenario said none of them."""
JUDGE = "judge:"
"""Followed by the name of another tool's scorer, the actor of its events."""
SIMULATED_USER = "user:"
"""Followed by a name, the actor of the calls that play the user. Like a judge's, they are not in the agent's totals."""
OBSERVATION = "Observation: "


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
class Event(Generic[B]):
    """One step of a rollout. `is_tool_call` and its kin tell a type checker which body it has."""

    seq: int
    kind: str
    actor: str
    body: B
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
        """The message that this event added to the conversation, if any."""
        if is_spoken(self):
            return None if "likelihoods" in self.body else Message.from_dict(self.body["message"])
        if is_tool_call(self):
            if (result := self.body["result"]) is None:
                return None
            if self.body.get("in_text"):
                return Message("user", OBSERVATION + result)
            parts = parts_of(result, self.body)
            return Message("tool", parts=parts, tool_call_id=self.body["id"], is_error=self.is_error)
        return Message("user", self.body["text"]) if is_text(self) and self.kind == Kind.NOTIFICATION else None

    @property
    def is_aside(self) -> bool:
        """Whether this event is a sub-agent's, a judge's or a simulated user's, and not in the agent's conversation."""
        return self.actor.startswith((SUB_AGENT, JUDGE, SIMULATED_USER))

    @property
    def is_inner_working(self) -> bool:
        """Whether an outside agent's program wrote this message, or it is off the agent's own conversation."""
        return self.actor == SCAFFOLD or self.actor.startswith(SUB_AGENT)

    @property
    def stop_reason(self) -> str:
        """Why a model call's reply ended, or "" if that is unknown or this is another kind of event."""
        return self.body.get("stop_reason", "") if is_model_call(self) else ""

    @property
    def notes(self) -> list[str]:
        """Each way in which a model call differed from what was asked."""
        return self.body.get("notes", []) if is_model_call(self) else []

    @property
    def text(self) -> str:
        """The text to show for this event in a list."""
        if is_spoken(self):
            message = self.body["message"]
            if message["content"]:
                return str(message["content"])
            if scores := option_scores(self.body):
                return summary_line(scores)
            calls = (call["function"] for call in message.get("tool_calls", ()))
            return " ".join(f"{call['name']}({call['arguments']})" for call in calls)
        if is_tool_call(self):
            return str(self.body["result"] or self.body["arguments"])
        return str(self.body.get("text", ""))


def is_spoken(event: Event) -> TypeGuard[Event[MessageBody]]:
    """Whether an event is a message or a model call, both of which hold a message."""
    return event.kind in SPOKEN


def is_model_call(event: Event) -> TypeGuard[Event[ModelCallBody]]:
    return event.kind == "model_call"


def is_tool_call(event: Event) -> TypeGuard[Event[ToolCallBody]]:
    return event.kind == "tool_call"


def is_text(event: Event) -> TypeGuard[Event[TextBody]]:
    return event.kind in ("world", "notification", "span", "error")


def _is_final_call(event: Event) -> bool:
    return is_tool_call(event) and not event.is_aside and event.body["result"] is None


@dataclass(slots=True)
class Transcript:
    events: list[Event]

    @property
    def messages(self) -> list[Message]:
        return [message for event in self.events if not event.is_aside and (message := event.message)]

    @property
    def calls(self) -> list[Event[ToolCallBody]]:
        """The agent's own tool calls."""
        return [event for event in self.events if is_tool_call(event) and not event.is_aside]

    @property
    def last_said(self) -> Event[MessageBody] | None:
        """The agent's last model call, or an answer that it handed in after that."""
        return next((event for event in reversed(self.events) if event.actor == AGENT and is_spoken(event)), None)

    @property
    def turn_replies(self) -> list[Event]:
        """The agent's last reply in each turn of the user's that it answered. A call that is not run is a reply."""
        replies: list[Event] = []
        is_open = True
        for event in self.events:
            if event.kind == Kind.MESSAGE and event.actor == "user":
                is_open = True
            elif (event.actor == AGENT and is_spoken(event)) or (is_open and _is_final_call(event)):
                if not is_open:
                    replies.pop()
                replies.append(event)
                is_open = False
        return replies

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
    def likelihoods(self) -> list[OptionScore]:
        """The options that were scored in the place of a reply, if any were."""
        return option_scores(said.body) if (said := self.last_said) else []

    @property
    def question(self) -> str:
        """The last thing that the user said."""
        asked = (event for event in reversed(self.events) if event.kind == Kind.MESSAGE and event.actor == "user")
        return next((str(event.body["message"]["content"] or "") for event in filter(is_spoken, asked)), "")

    @property
    def not_captured(self) -> str:
        """Why the agent's last reply is unknown, or "" if it is known. An empty reply is known."""
        for event in reversed(self.events):
            if "not_captured" in event.body or (event.actor == AGENT and event.kind in SPOKEN):
                return NO_REPLY if "likelihoods" in event.body else str(event.body.get("not_captured", ""))
        return "" if self.events else "The source has no transcript, so there is no reply to grade."

    @property
    def final_calls(self) -> list[ToolCall]:
        """The tool calls that are the answer: the last reply's, or else a final call that was not run."""
        if (reply := self.last_reply) and reply.tool_calls:
            return reply.tool_calls
        last = [event for event in self.events[-1:] if is_tool_call(event) and event.body["result"] is None]
        return [ToolCall(event.body["id"], event.name, event.body["arguments"]) for event in last]

    def input_of(self, call: Event[ModelCallBody]) -> list[Message]:
        """The messages that a model call was given."""
        by_seq = {event.seq: event for event in self.events}
        return [message for seq in _input_seqs(call, by_seq) if (message := _whole_message(by_seq[seq], by_seq))]


def _whole_message(event: Event, by_seq: dict[int, Event]) -> Message | None:
    """An event's message, with whatever it repeats of earlier ones."""
    message, later = event.message, []
    while is_spoken(event) and (repeat := event.body.get("repeats")):
        if not (base := by_seq.get(repeat["event"])) or base.seq >= event.seq:
            break
        later.append((event.text, repeat))
        event = base
    if message and later:
        text = event.text
        for marked, repeat in reversed(later):
            text = with_repeats(marked, repeat, text)
        message.content = text
    return message


def _input_seqs(call: Event[ModelCallBody], by_seq: dict[int, Event]) -> Iterable[int]:
    differences = []
    while (base := by_seq.get(call.body.get("input_base", 0))) and base.seq < call.seq and is_model_call(base):
        differences.append(call.body.get("input_parts", []))
        call = base
    seqs: Iterable[int] = (seq for first, last in call.body["input"] for seq in range(first, last + 1))
    for parts in reversed(differences):
        earlier = list(islice(seqs, len(by_seq)))
        seqs = chain(*[range(part[0], part[1] + 1) if part[0] else earlier[part[1] : part[2]] for part in parts])
    return seqs


def as_ranges(seqs: Iterable[int]) -> list[list[int]]:
    """Sequence numbers as inclusive ranges: 1, 2, 3, 7 -> [[1, 3], [7, 7]]."""
    ranges: list[list[int]] = []
    for seq in seqs:
        if ranges and ranges[-1][1] == seq - 1:
            ranges[-1][1] = seq
        else:
            ranges.append([seq, seq])
    return ranges
