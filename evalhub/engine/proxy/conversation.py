"""Turns an agent's requests, each of which repeats its history, into events that hold each message once."""

from array import array
from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.bodies import CallDetails, MessageBody, ModelCallBody, ToolCallBody
from evalhub.engine.core.commands import command_of
from evalhub.engine.core.events import SCAFFOLD, Event, Kind, as_ranges, is_model_call
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.model_input import parts_from
from evalhub.engine.core.repeats import MIN_CHARACTERS, without_repeats
from evalhub.engine.core.text import digest, maybe_json
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.call import Call
from evalhub.engine.proxy.message_index import Key, MessageIndex, gist_of
from evalhub.engine.proxy.threads import MAIN, SIDE, Label, Step, find_compaction, grown_from, labels_of, opening_of
from evalhub.engine.rollouts.episode import Episode

MAX_RANGES = 8
"""An input of more ranges than this is stored as its difference from an earlier one."""
MAX_VERSIONS = 8
"""How many of the latest long messages a new one is compared with. Each conversation under way needs one."""
_REPLY_DETAILS = ("served_by", "logprobs", "notes", "waited", "retries", "cached", "refusal", "tier")


@dataclass(slots=True)
class Asked:
    """A request whose messages are recorded."""

    step: Step
    messages: list[Message]
    """What the model is to be sent. An earlier reply has its reasoning again, which wire formats cannot carry."""
    tools: list[dict[str, Any]]
    tools_digest: str
    digest: str


class Conversation:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._index, self._indexed = episode, MessageIndex(), 0
        self._steps: list[Step] = []
        self._turn_began = 0
        self._by_seq: dict[int, Step] = {}
        """The call that each reply is of, also where the agent has rewritten the reply."""
        self._by_gist: dict[Hashable, Step] = {}
        self._unsent: dict[tuple[Key, Hashable], list[int]] = defaultdict(list)
        """The replies that no request has ended its history with, by their key and their call's signature."""
        self._main: Step | None = None
        self._open_calls: dict[Step, list[ToolCall]] = defaultdict(list)
        """The tool calls whose results have not been seen."""
        self._owned: list[tuple[Event, Step]] = []
        """This turn's events, each with the call whose label it shares."""
        self._tools_at: dict[str, int] = {}
        self._prompts: set[int] = set()
        self._long: deque[tuple[int, Key]] = deque(maxlen=MAX_VERSIONS)

    def ask(self, call: Call) -> Asked:
        """Record what is new in a request."""
        self._index_other_events()
        read = [self._index.read(message) for message in call.messages]
        step = self._new_step(call, read[0][0] if read else b"")
        last = max((n for n, (_, message) in enumerate(read) if message.role == "assistant"), default=None)
        unsent = [] if last is None else self._unsent[read[last][0], step.signature]
        seqs, taken, keys = [0], set(unsent[-1:]), {key for key, _ in read}
        for number, (key, message) in enumerate(read):
            # Of equal replies, the last in a request is one that was not sent back before, wherever its history starts.
            if number == last and unsent:
                following = self._index.find(key, seqs[-1], taken - {unsent[-1]})
                seq = unsent.pop(unsent.index(following) if following in unsent else -1)
            else:
                seq = self._event_for(key, message, step, seqs[-1], taken, keys)
            seqs.append(seq)
            taken.add(seq)
            step.parent = self._by_seq.get(seq, step.parent)
        del seqs[0]
        step.inputs, step.has_prompt = array("I", seqs), not self._prompts.isdisjoint(seqs)
        self._indexed = len(self._episode.recorder.events)
        tools = [tool.to_dict() for tool in call.tools]
        tools_digest = digest(tools)
        settings = digest([tools_digest, call.params.model_dump(), call.tool_use, call.json_mode])
        messages = [self._index.messages[seq] for seq in seqs]
        return Asked(step, messages, tools, tools_digest, self._index.digest_of(seqs, settings))

    def answered(self, asked: Asked, reply: Reply, details: CallDetails, **fields: Any) -> None:
        """Record a request's reply."""
        self._index_other_events()
        step, message = asked.step, reply.message
        body: ModelCallBody = {
            "message": message.to_dict(),
            "input": as_ranges(step.inputs),
            "stop_reason": reply.stop_reason,
            "sent": reply.sent,
            "request": asked.digest,
            **details,
        }
        body |= {name: value for name in _REPLY_DETAILS if (value := getattr(reply, name))}  # type: ignore[typeddict-item]
        if len(body["input"]) > MAX_RANGES and (base := step.parent or self._main):
            body["input"], body["input_base"], body["input_parts"] = [], base.seq, parts_from(base.inputs, step.inputs)
        if asked.tools_digest in self._tools_at:
            body["tools_from"] = self._tools_at[asked.tools_digest]
        elif asked.tools:
            body["tools"], self._tools_at[asked.tools_digest] = asked.tools, self._indexed + 1
        if step.label.thread:
            body["thread"] = step.label.thread
        event = self._episode.add(Kind.MODEL_CALL, step.label.actor, body, usage=reply.usage, cost=reply.cost, **fields)
        self._indexed = step.seq = event.seq
        step.said, step.calls_tools = message.content.strip(), bool(message.tool_calls)
        self._index.add(event.seq, message, step.inputs[-1] if step.inputs else 0)
        self._unsent[self._index.read(message)[0], step.signature].append(event.seq)
        self._by_seq[event.seq] = self._by_gist[gist_of(message)] = step
        if message.tool_calls:
            self._open_calls[step] = list(message.tool_calls)
        self._owned.append((event, step))
        self._main = step if step.label == MAIN else self._main
        find_compaction(step, self._steps)
        self._steps.append(step)
        if (count := len(self._steps) - self._turn_began) & (count - 1) == 0:  # for those who watch, ever less often
            self._relabel("")

    def claim(self, name: str, arguments: dict[str, Any]) -> tuple[str, int] | None:
        """The id and the model call of the open tool call that the agent is passing on to one of EvalHub's tools.

        An agent may rename a tool, as in mcp__evalhub__NAME, or change its arguments.
        """
        best, found = 0, None
        for step, calls in self._open_calls.items():
            for call in calls:
                given = maybe_json(call.arguments or "{}")
                is_given = given == arguments or (
                    isinstance(given, dict) and [*given.values()] == [*arguments.values()]
                )
                is_named = call.name.endswith(name)
                score = 2 * is_named + (is_given and (is_named or bool(arguments)))
                if score > best or (score == best and found and found[0] is not step):
                    best, found = score, (step, call)
        if not found:
            return None
        self._open_calls[found[0]].remove(found[1])
        return found[1].id, found[0].seq

    def end_turn(self, answer: str) -> None:
        """Record the tool calls that got no result, and settle which calls were the main conversation's."""
        self._index_other_events()
        for step, calls in self._open_calls.items():
            for call in calls:
                self._add_result(step, call, None)
        self._open_calls.clear()
        self._relabel(answer)
        self._turn_began, self._owned = len(self._steps), []

    def _index_other_events(self) -> None:
        """Index what the scenario said, and what EvalHub's own tools gave."""
        events = self._episode.recorder.events
        for event in events[self._indexed :]:
            if not event.is_aside and (message := event.message):
                self._index.add(event.seq, message, event.parent or 0)
                self._prompts |= {event.seq} if event.actor == "user" else set()
        self._indexed = len(events)

    def _new_step(self, call: Call, first: Key) -> Step:
        """A request's step, with the label that it seems to have so far."""
        text = call.messages[0].content if call.messages else ""
        grown = None if call.tools else grown_from(text, self._steps[-MAX_VERSIONS:])
        signature = grown.signature if grown else frozenset(tool.name for tool in call.tools) or first
        last_reply = next((message for message in reversed(call.messages) if message.role == "assistant"), None)
        if earlier := last_reply and self._by_gist.get(gist_of(last_reply)):
            label = earlier.label
        else:
            label = MAIN if not self._main or self._main.signature == signature else SIDE
        ends_with_result = [each.role for each in call.messages if each.role != "system"][-1:] == ["tool"]
        return Step(signature, None, label, self._indexed, bool(call.tools), ends_with_result, opening_of(text))

    def _event_for(self, key: Key, message: Message, step: Step, after: int, taken: set[int], keys: set[Key]) -> int:
        """The number of the event that holds a message of a request. It is added if there is none."""
        calls = self._open_calls.get(step.parent, []) if step.parent and message.role == "tool" else []
        if step.parent and (call := next((each for each in calls if each.id == message.tool_call_id), None)):
            calls.remove(call)
            seq = self._add_result(step.parent, call, message)
        elif found := self._index.find(key, after, taken):
            return found
        else:
            original = self._by_gist.get(gist_of(message)) if message.role == "assistant" else None
            if original and self._index.messages[original.seq].native and original.seq not in taken:
                return original.seq  # its provider takes it back only as it was
            event = self._episode.add(Kind.MESSAGE, _actor(step.label, Kind.MESSAGE), self._body_for(message, keys))
            self._owned.append((event, step))
            seq = event.seq
            self._long += [(seq, key)] * (len(message.content) >= MIN_CHARACTERS)
            self._by_seq |= {seq: original} if original else {}
            step.new_texts += [message.content] * (message.role != "tool")
        self._index.add(seq, message, after)
        return seq

    def _body_for(self, message: Message, keys: set[Key]) -> MessageBody:
        """A new message as it is stored: less what it repeats of one that is not among its request's `keys`."""
        stored = message.to_dict()
        if len(stored["content"]) >= MIN_CHARACTERS and not message.images:
            dropped = {seq: self._index.messages[seq].content for seq, key in self._long if key not in keys}
            if found := without_repeats(stored["content"], dropped):
                return {"message": {**stored, "content": found[0]}, "repeats": found[1]}
        return {"message": stored}

    def _add_result(self, step: Step, call: ToolCall, result: Message | None) -> int:
        body: ToolCallBody = {"id": call.id, "arguments": call.arguments, "result": result.content if result else None}
        body |= result.image_fields() if result else {}
        if command := command_of(call.name, body):
            body["terminal"] = {"command": command.line, "status": command.status}
        actor, is_error = _actor(step.label, Kind.TOOL_CALL), bool(result and result.is_error)
        event = self._episode.add(Kind.TOOL_CALL, actor, body, name=call.name, parent=step.seq, is_error=is_error)
        self._owned.append((event, step))
        return event.seq

    def _relabel(self, answer: str) -> None:
        labels, in_main = labels_of(self._steps, self._turn_began, answer), set[int]()
        for step, label in labels.items():
            step.label = label
            if label == MAIN:
                self._main = step
                in_main.update(step.inputs)
        for event, step in self._owned:
            label = step.label if step.seq else (step.parent or step).label
            label = MAIN if event.seq in in_main and event.kind == Kind.MESSAGE else label
            if (actor := _actor(label, event.kind)) != event.actor:
                event.actor = actor
                if is_model_call(event):  # a new dict, since another thread may be storing the old one
                    kept: Any = {name: value for name, value in event.body.items() if name != "thread"}
                    event.body = kept | ({"thread": label.thread} if label.thread else {})
                self._episode.recorder.revise(event)


def _actor(label: Label, kind: str) -> str:
    if label != MAIN or kind == Kind.MODEL_CALL:
        return label.actor
    return "tools" if kind == Kind.TOOL_CALL else SCAFFOLD
