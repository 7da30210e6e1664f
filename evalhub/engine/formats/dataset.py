"""What a writer of training data must do, and conversations in TRL's shape."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, ClassVar, Protocol

from evalhub.engine.core.bodies import ModelCallBody
from evalhub.engine.core.events import AGENT, Event, Kind, Transcript, is_model_call, is_spoken, is_tool_call
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.scenario import Row

Line = dict[str, Any]
_CONVERSATIONS = ("messages", "prompt", "chosen", "rejected", "completions")


@dataclass(slots=True)
class Example:
    """A scored rollout."""

    id: int
    transcript: Transcript
    reward: float
    passed: bool
    tools: list[Tool] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.transcript = Transcript(list(_with_every_call(self.transcript.events)))

    @property
    def _proxied_calls(self) -> list[Event[ModelCallBody]]:
        """An outside agent's main calls, whose input is the agent's own and not the scenario's."""
        calls = filter(is_model_call, self.transcript.events)
        return [call for call in calls if call.actor == AGENT and "request" in call.body]

    @property
    def prompt(self) -> list[Line]:
        if calls := self._proxied_calls:
            return trl_messages(self.transcript.input_of(calls[0]))
        return trl_messages(Transcript(list(takewhile(lambda e: e.actor != AGENT, self.transcript.events))).messages)

    @property
    def messages(self) -> list[Line]:
        """The conversation up to the model's last turn. An answer that was only handed in is none of its turns."""
        if calls := self._proxied_calls:
            return trl_messages([*self.transcript.input_of(calls[-1]), Message.from_dict(calls[-1].body["message"])])
        events = self.transcript.events
        if any(event.kind == Kind.MODEL_CALL and event.actor == AGENT for event in events):
            events = [e for e in events if not (e.kind == Kind.MESSAGE and e.actor == AGENT and e.name == "answer")]
        last = max(n for n, event in enumerate(events) if event.actor == AGENT and event.message)
        return trl_messages(Transcript(events[: last + 1]).messages)


def _with_every_call(events: list[Event]) -> Iterator[Event]:
    """The events, with a reply added before each tool result whose log lacks the reply that called it."""
    called: set[str] = set()
    for event in events:
        if is_spoken(event):
            called |= {call.get("id", "") for call in event.body["message"].get("tool_calls", ())}
        if is_tool_call(event) and not (event.is_aside or event.body.get("in_text") or event.body["id"] in called):
            said = Message("assistant", tool_calls=[ToolCall(event.body["id"], event.name, event.body["arguments"])])
            yield Event(event.seq, Kind.MESSAGE, AGENT, {"message": said.to_dict()})
        yield event


@dataclass
class Choosing:
    most: int | None = None
    """The most rollouts to take from each scenario."""
    by_score: bool = False
    """The user has chosen rollouts by their score."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many rollouts were left out, by the reason."""

    def keep(self, examples: Sequence[Example], kept: Sequence[Example], reason: str) -> list[Example]:
        self.left_out[reason] += len(examples) - len(kept)
        return list(kept)

    def first(self, examples: Sequence[Example]) -> list[Example]:
        return self.keep(examples, examples[: self.most], "beyond the number for a scenario")


class Dataset(Protocol):
    """A format of training data. Its docstring's first line describes it to users."""

    first_tries: ClassVar[bool] = False
    """Under a strategy it is given each rollout's first attempt, and not its answer."""
    whole_groups: ClassVar[bool] = False
    """Equal replies are all wanted, even when duplicates are to go."""

    def lines(self, row: Row, group: list[Example], choosing: Choosing) -> Iterator[Line]:
        """The lines made from one scenario's rollouts. Count those that are passed over in `choosing`."""


datasets: Registry[type[Dataset]] = Registry("data set format", "evalhub.datasets")


def trl_messages(messages: Sequence[Message]) -> list[Line]:
    """Messages in TRL's shape, in which a call's arguments are an object, and a result names its tool."""
    names, lines = {}, []
    for message in messages:
        line: Line = {"role": message.role, "content": _trl_parts(message) if message.images else message.content}
        if message.reasoning:
            line["reasoning_content"] = message.reasoning
        for call in message.tool_calls:
            names[call.id], function = call.name, dict[str, Any](name=call.name, arguments=call.arguments)
            with suppress(ValueError):
                function["arguments"] = call.parse_arguments()
            line.setdefault("tool_calls", []).append({"type": "function", "function": function})
        if message.role == "tool":
            line["name"] = names.get(message.tool_call_id, "")
        lines.append(line)
    return lines


def _trl_parts(message: Message) -> list[Line]:
    return [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": part.url}
        for part in message.parts
    ]


def with_image_column(line: Line) -> Line:
    """A line as TRL's vision data sets have it: its prompt's images in `images`, and every content a list of parts."""
    name = "messages" if "messages" in line else "prompt"
    messages = line[name] if isinstance(line.get(name), list) else []
    parts = [part for each in messages if isinstance(each.get("content"), list) for part in each["content"]]
    if not (images := [part["image"] for part in parts if "image" in part]):
        return line

    def as_parts(value: Any, is_prompt: bool) -> Any:
        if isinstance(value, list):
            return [as_parts(each, is_prompt) for each in value]
        if not isinstance(value, dict):
            return value
        content = [{"type": "text", "text": text}] if isinstance(text := value["content"], str) else text
        return value | {"content": [{"type": "image"} if is_prompt and "image" in part else part for part in content]}

    return line | {key: as_parts(line[key], key == name) for key in _CONVERSATIONS if key in line} | {"images": images}
