"""The exact input of an imported model call, where its source recorded that.

A source often sends a model something other than what the steps spell out: a tool's result is cut short, reasoning is
dropped, or a demonstration is added. Such a message is stored once, with the first call that was sent it.
"""

from collections.abc import Hashable, Sequence

from evalhub.engine.core.bodies import CallDetails, InputRef, ModelCallBody
from evalhub.engine.core.events import Event, Kind, Transcript, is_model_call, is_spoken
from evalhub.engine.core.messages import Message, MessageDict


class InputIndex:
    """Finds the event that holds each message of a recorded input. `events` may grow between calls."""

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._refs: dict[Hashable, InputRef] = {}
        self._keys: dict[int, Hashable] = {}
        self._unanswered: list[Event] = []
        self._indexed = 0

    def fields_for(self, sent: Sequence[Message], ranges: list[list[int]]) -> CallDetails:
        """What to add to the body of the next event, a model call that has these `ranges` as its "input"."""
        self._catch_up()
        keys = list(map(_key, sent))
        if keys == [self._keys.get(seq) for first, last in ranges for seq in range(first, last + 1)]:
            return {"input_recorded": True}
        new: list[MessageDict] = []
        for key, message in zip(keys, sent, strict=True):
            if key not in self._refs:
                self._refs[key] = [len(self._events) + 1, len(new)]
                new.append(message.to_dict())
        fields: CallDetails = {"input_recorded": True, "input_refs": [self._refs[key] for key in keys]}
        return {**fields, "input_messages": new} if new else fields

    def _catch_up(self) -> None:
        waiting, self._unanswered = [*self._unanswered, *self._events[self._indexed :]], []
        self._indexed = len(self._events)
        for event in waiting:
            if key := _key_of(event):
                self._keys[event.seq] = key
                self._refs.setdefault(key, event.seq)
            elif event.kind == Kind.TOOL_CALL:
                self._unanswered.append(event)


def _key(message: Message) -> Hashable:
    calls = tuple([(call.id, call.name, call.arguments) for call in message.tool_calls]) if message.tool_calls else ()
    return message.role, message.reasoning, message.tool_call_id, calls, *message.parts


def _key_of(event: Event) -> Hashable:
    """The key of an event's message, or None if it has none."""
    if is_spoken(event) and len(plain := event.body["message"]) == 2 and plain["content"]:  # only a text, as most are
        return plain["role"], "", "", (), plain["content"]
    return _key(message) if (message := event.message) else None


def seqs_in_input(call: Event[ModelCallBody]) -> list[int]:
    """Sequence numbers that span every event which `sent_to` needs."""
    if "input_refs" in call.body:
        return [ref if isinstance(ref, int) else ref[0] for ref in call.body["input_refs"]]
    is_proxied = "request" in call.body  # its input, and each message of that, may refer to any earlier one
    return (
        [1, call.seq]
        if is_proxied or "input_base" in call.body
        else [seq for pair in call.body["input"] for seq in pair]
    )


def parts_from(base: Sequence[int], seqs: Sequence[int]) -> list[list[int]]:
    """An input's events as `input_parts`: slices of an earlier call's input, and ranges of the others."""
    places, parts = {seq: place for place, seq in enumerate(base)}, list[list[int]]()
    for seq in seqs:
        last, place = parts[-1] if parts else [0, 0, -1], places.get(seq)
        if place is not None and not last[0] and last[2] == place:
            last[2] += 1
        elif place is not None:
            parts.append([0, place, place + 1])
        elif last[0] and last[1] == seq - 1:
            last[1] = seq
        else:
            parts.append([seq, seq])
    return parts


def sent_to(call: Event[ModelCallBody], transcript: Transcript) -> list[Message]:
    """The messages that a model call was given: as its source recorded them, or else as the steps spell them out."""
    if "input_refs" not in call.body:
        return transcript.input_of(call)
    by_seq = {event.seq: event for event in transcript.events}
    own = {call.seq: call.body.get("input_messages", []) for call in filter(is_model_call, transcript.events)}
    found = (
        by_seq[ref].message if isinstance(ref, int) else Message.from_dict(own[ref[0]][ref[1]])
        for ref in call.body["input_refs"]
    )
    return [message for message in found if message]
