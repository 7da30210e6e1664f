"""Turns messages into events: each message is held once, and each tool call is paired with its result."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any, Self, TypeVar, cast

from evalhub.engine.core.bodies import Body, CallDetails, ModelCallBody, TextBody, ToolCallBody
from evalhub.engine.core.events import AGENT, Event, Kind, as_ranges, is_tool_call
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, Part, Tool, ToolCall
from evalhub.engine.core.model_input import InputIndex
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import shorten

B = TypeVar("B", bound=Body)


class Conversation:
    """One agent's part of a rollout. `fields` are those of `Event`, wherever a method takes them."""

    def __init__(self, model: str = "", actor: str = "", parent: int | None = None, outer: Self | None = None) -> None:
        self.model = model
        self.events: list[Event] = outer.events if outer else []
        self._actor, self._parent, self._outer = actor, parent, outer
        self._context: list[list[int]] = []
        self._inputs: InputIndex = outer._inputs if outer else InputIndex(self.events)
        self._said: dict[Hashable, list[Event]] = defaultdict(list)
        self._waiting: list[list[Event[ToolCallBody]]] = []
        """The unanswered calls of each turn that has some."""

    def aside(self, actor: str, parent: Event | None, model: str = "") -> Self:
        """The conversation of a sub-agent or a judge, nested under `parent`."""
        return type(self)(model, shorten(actor, 100), parent.seq if parent else None, self)

    def add(self, kind: Kind, actor: str, body: Body, **fields: Any) -> Event:
        return self._add(kind, actor, body, fields)

    def _add(self, kind: Kind, actor: str, body: B, fields: dict[str, Any]) -> Event[B]:
        fields.setdefault("parent", self._parent)
        self.events.append(event := Event(len(self.events) + 1, kind, self._actor or actor, body, **fields))
        return event

    def note(self, name: str, attributes: dict[str, Any], text: str = "", **fields: Any) -> Event:
        """A step that says nothing in the conversation."""
        body: TextBody = {"text": text, "attributes": attributes} if attributes else {"text": text}
        return self.add(Kind.SPAN, "system", body, name=name, **fields)

    def fail(self, text: str, **fields: Any) -> Event:
        return self.add(Kind.ERROR, "system", {"text": text}, is_error=True, **fields)

    def follow(self, messages: Iterable[Message]) -> None:
        """Add a conversation in which every message from the assistant was a model call."""
        for message in messages:
            self.reply(message) if message.role == "assistant" else self.tell(message)

    def tell(self, message: Message, **fields: Any) -> Event:
        """Add a message that no model call made. A tool's result joins its call."""
        return self._tell(_with_reasoning_apart(message), fields)

    def _tell(self, message: Message, fields: dict[str, Any]) -> Event:
        event: Event
        if message.role == "tool" and (call := self._take_waiting(message.tool_call_id)):
            fill_result(call, message)
            event = call
        else:
            event = self._add(Kind.MESSAGE, message.role, {"message": message.to_dict()}, fields)
            _keep_error(event, message)
            self._said[_fingerprint(message)].append(event)
        self._extend_context(event)
        return event

    def reply(
        self,
        message: Message,
        body: CallDetails | None = None,
        expand: bool = True,
        sent: Sequence[Message] = (),
        **fields: Any,
    ) -> Event:
        """Add a model call, given all that has been said, and with `expand` the tool calls that it made.

        `sent` is the call's whole input, where the source recorded that. Without it, the input is shown as rebuilt.
        """
        message = _with_reasoning_apart(message)
        given: ModelCallBody = {"message": message.to_dict(), "input": list(map(list, self._context))}
        if sent:
            given = {**given, **self._inputs.fields_for(sent, self._context)}
        if body:
            given = {**given, **cast(CallDetails, {name: value for name, value in body.items() if value})}
        fields["name"] = fields.get("name") or self.model
        event = self._add(Kind.MODEL_CALL, AGENT, given, fields)
        self._said[_fingerprint(message)].append(event)
        self._extend_context(event)
        if expand:
            self.call(message.tool_calls, parent=event.seq)
        return event

    def call(self, calls: list[ToolCall], **fields: Any) -> list[Event[ToolCallBody]]:
        """Add one turn's tool calls, which wait for their results."""
        events = []
        for call in calls:
            body: ToolCallBody = {"id": call.id, "arguments": call.arguments, "result": None}
            events.append(self._add(Kind.TOOL_CALL, "tools", body, {"name": call.name, **fields}))
            self._said["tool", call.id].append(events[-1])
        self._waiting += [list(events)] if events else []
        return events

    def waiting(self, call_id: str) -> Event[ToolCallBody] | None:
        """The call that a result answers. Ids are not unique, so the latest turn wins. Without an id, order decides."""
        for turn in reversed(self._waiting if call_id else self._waiting[-1:]):
            for event in turn:
                if not call_id or event.body["id"] in (call_id, ""):
                    return event
        return None

    def see(self, messages: Iterable[Message], **fields: Any) -> None:
        """Make these messages the input of the next model call, adding those that are new."""
        seen: dict[Hashable, int] = defaultdict(int)
        seqs = []
        for message in map(_with_reasoning_apart, messages):
            key = _fingerprint(message)
            known = self._known(key)
            event = known[seen[key]] if seen[key] < len(known) else self._tell(message, dict(fields))
            if message.role == "tool" and is_tool_call(event) and event.body["result"] is None:
                self._take_waiting(message.tool_call_id)
                fill_result(event, message)
            elif message.is_error and message.tool_call_id and not event.is_error:
                _keep_error(event, message)
            seen[key] += 1
            seqs.append(event.seq)
        self._context = as_ranges(seqs)

    def answer(self, text: str, is_patch: bool = False) -> None:
        """Add what the agent handed in, unless that is its last reply. Tags in a patch are code, and stay in it."""
        message = Message("assistant", text) if is_patch else _with_reasoning_apart(Message("assistant", text))
        last = next((event for event in reversed(self.events) if event.actor == AGENT), None)
        if text.strip() and not (last and last.message and last.message.content.strip() == message.content.strip()):
            self.add(Kind.MESSAGE, AGENT, {"message": message.to_dict()}, name="answer")

    def _known(self, key: Hashable) -> list[Event]:
        return self._said.get(key) or (self._outer._known(key) if self._outer else [])

    def _take_waiting(self, call_id: str) -> Event[ToolCallBody] | None:
        if event := self.waiting(call_id):
            self._waiting = [kept for turn in self._waiting if (kept := [one for one in turn if one is not event])]
        return event

    def _extend_context(self, event: Event) -> None:
        if self._context and self._context[-1][1] == event.seq - 1:
            self._context[-1][1] = event.seq
        else:
            self._context.append([event.seq, event.seq])


def fill_result(call: Event[ToolCallBody], result: Message) -> None:
    call.body["result"] = result.content
    call.body.update(result.image_fields())
    _keep_error(call, result)


def _keep_error(event: Event, message: Message) -> None:
    event.is_error = event.is_error or message.is_error
    if message.error:
        event.body["error"] = message.error


def _with_reasoning_apart(message: Message) -> Message:
    """An assistant's message with its inline reasoning moved to `reasoning`. The original may be a scenario's."""
    if message.role != "assistant":
        return message
    thought, said = split_thinking(message.content)
    if said == message.content:
        return message
    reasoning = "\n\n".join(dict.fromkeys(filter(None, (message.reasoning.strip(), thought))))
    return message.with_text(said, reasoning=reasoning)


def _fingerprint(message: Message) -> Hashable:
    # Tools rewrite arguments and drop reasoning between a reply and the next input, so neither is a part of it.
    if message.role == "tool":
        return "tool", message.tool_call_id
    calls = tuple([(call.id, call.name) for call in message.tool_calls]) if message.tool_calls else ()
    return message.role, message.content, calls, *message.images


def opening(messages: Iterable[Message]) -> list[Message]:
    """What was said before the first reply."""
    return list(takewhile(lambda message: message.role in ("system", "user"), messages))


def scenario_of(messages: Iterable[Message], target: Any = None, tools: Iterable[Tool] = ()) -> Scenario:
    """The scenario of these messages, as it can be stored and run again."""
    return Scenario([sendable(each) if each.images else each for each in messages], target, list(tools))


def sendable(message: Message) -> Message:
    """A message with each image in its normal form. One that cannot be sent leaves a mark, which runs refuse."""

    def checked(image: Image) -> Part:
        with suppress(ValueError):
            if message.role != "system":
                return replace(Image.of(image.data), number=image.number)
        return f"\n{image!r}"

    return replace(message, parts=[checked(part) if isinstance(part, Image) else part for part in message.parts])
