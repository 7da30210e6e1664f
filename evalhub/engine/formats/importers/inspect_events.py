"""One Inspect sample's steps. Its events give times, retries and sub-agents; without them, its messages serve."""

from typing import Any, NamedTuple

from evalhub.engine.core.bodies import CallDetails
from evalhub.engine.core.events import JUDGE, SUB_AGENT, Event
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.loose import amount, as_dict, as_list, between, chosen, dicts, dig, moment
from evalhub.engine.formats.traces.messages import declared_tools, read_call, read_conversation, read_message
from evalhub.engine.formats.traces.usage import split_usage

_ATTACHMENT = "attachment://"
_STOP_REASONS = {"max_tokens": "length", "model_length": "context_overflow", "tool_calls": "tool_call", "unknown": ""}
_REMARKS = ("info", "logger", "approval", "compaction", "sample_limit", "input")
_BOOKKEEPING = ("event", "uuid", "span_id", "timestamp", "working_start")


def read_usage(value: Any) -> Usage:
    usage = as_dict(value)
    names = ("input_tokens", "output_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
    counts = [usage.get(name) for name in (*names, "reasoning_tokens", "total_tokens")]
    return split_usage(*counts, cache_inside=False)


class Scope(NamedTuple):
    """Where the events of one span go."""

    talk: Conversation
    in_agent: bool = False


class SampleEvents:
    def __init__(self, sample: dict[str, Any], model: str) -> None:
        self.tools: list[Tool] = []
        self.stop_reason = ""
        self._attachments = as_dict(sample.get("attachments"))
        self._pool = as_list(dig(sample, "events_data", "messages") or sample.get("message_pool"))
        self._converted: dict[int, list[Message]] = {}
        self._main = Conversation(model)
        self._scopes: dict[str, Scope] = {}
        self._spans: dict[str, Event] = {}
        self._tool_span = ""
        self.events = self._main.events

        events = dicts(sample.get("events") or dig(sample, "transcript", "events"))
        messages = self.read(sample.get("messages"))
        if not any(event.get("event") in ("model", "tool") for event in events):
            self._main.follow(messages)
            messages = []
        self._follow(events, Scope(self._main))
        if messages and any(not event.is_aside and event.message for event in self.events):
            # What the last model call did not see. Its own reply is left out, since agents rewrite that.
            last = max((index for index, message in enumerate(messages) if message.role == "assistant"), default=-1)
            self._main.see(m for index, m in enumerate(messages) if index != last)
        else:
            self._main.follow(messages)
        self._main.answer(as_text(self._resolved(dig(sample, "output", "completion"))))
        for retry in dicts(sample.get("error_retries")):
            self._main.note("earlier attempt", chosen(retry, "traceback"), as_text(retry.get("message")))
        if (error := as_dict(sample.get("error"))) and not any(event.name == "error" for event in self.events):
            self._main.fail(as_text(error.get("traceback") or error.get("message")), name="error")

    def read(self, messages: Any) -> list[Message]:
        return read_conversation(self._resolved(messages))

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._attachments.get(value[len(_ATTACHMENT) :], value) if value.startswith(_ATTACHMENT) else value
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        return [self._resolved(item) for item in value] if isinstance(value, list) else value

    def _follow(self, events: list[dict[str, Any]], outermost: Scope) -> None:
        stepped = outermost
        for event in events:
            scope, kind = self._scopes.get(as_text(event.get("span_id")), stepped), event.get("event")
            started_at = moment(event.get("timestamp"))
            if kind == "span_begin":
                self._begin(event, self._scopes.get(as_text(event.get("parent_id")), stepped))
            elif kind == "span_end" and (span := self._spans.get(as_text(event.get("id")))):
                span.duration = between(span.started_at, started_at)
            elif kind == "step" and event.get("type") == "scorer":  # before there were spans
                judge = Scope(self._main.aside(JUDGE + as_text(event.get("name")), None))
                stepped = judge if event.get("action") == "begin" else outermost
            elif kind == "model":
                self._model(event, scope.talk)
            elif kind == "tool":
                self._tool(event, scope.talk)
            elif kind == "subtask":
                self._follow(dicts(event.get("events")), self._nest(scope.talk, event))
            elif kind == "error":
                text = as_text(self._resolved(dig(event, "error", "traceback") or dig(event, "error", "message")))
                scope.talk.fail(text, name="error", started_at=started_at)
            elif kind in _REMARKS:
                rest = self._resolved({key: value for key, value in event.items() if key not in _BOOKKEEPING})
                text = as_text(dig(rest, "message", "message") or rest.get("message") or rest.get("data"))
                scope.talk.note(as_text(kind), rest, shorten(text, 2000), started_at=started_at)

    def _begin(self, event: dict[str, Any], outer: Scope) -> None:
        kind, name, scope = event.get("type"), as_text(event.get("name")), outer
        if kind == "scorer":
            scope = Scope(self._main.aside(JUDGE + name, None), in_agent=True)
        elif kind == "tool":  # the tool's own event comes next
            self._tool_span = as_text(event.get("id"))
        elif kind == "subtask" or (kind == "agent" and outer.in_agent):
            scope = self._nest(outer.talk, event)
        elif kind == "agent":
            scope = Scope(outer.talk, in_agent=True)
        self._scopes[as_text(event.get("id"))] = scope

    def _nest(self, talk: Conversation, event: dict[str, Any]) -> Scope:
        span = talk.note(as_text(event.get("name")), {}, started_at=moment(event.get("timestamp")))
        self._spans[as_text(event.get("id"))] = span
        span.actor = _actor_within(span)
        return Scope(talk.aside(span.actor, span), in_agent=True)

    def _model(self, event: dict[str, Any], talk: Conversation) -> None:
        pooled = [raw for start, end in as_list(event.get("input_refs")) for raw in self._pool[start:end]]
        started_at = moment(event.get("timestamp"))
        talk.see(given := [message for raw in pooled or as_list(event.get("input")) for message in self._convert(raw)])
        # Each provider words a tool's error for the model in its own way, which the log does not show.
        sent = [] if any(message.error for message in given) else given
        duration = between(started_at, moment(event.get("completed")))
        timing: dict[str, Any] = {"started_at": started_at, "duration": duration}
        output, name = as_dict(event.get("output")), as_text(event.get("model"))
        if problem := event.get("error") or not dig(output, "choices", 0, "message"):
            talk.fail(as_text(self._resolved(problem)) if event.get("error") else "No reply.", name=name, **timing)
            return
        stop = as_text(dig(output, "choices", 0, "stop_reason"))
        cost = amount(dig(output, "usage", "total_cost"))
        body: CallDetails = {
            "stop_reason": _STOP_REASONS.get(stop, stop),
            "served_by": as_text(output.get("model")),
            "cached": event.get("cache") == "read",
        }
        message, *results = read_message(self._resolved(dig(output, "choices", 0, "message")), "assistant")
        usage = Usage() if body["cached"] else read_usage(output.get("usage"))
        price = None if cost is None else Cost(cost)
        talk.reply(message, body, sent=sent, name=name, usage=usage, cost=price, **timing)
        for result in results:
            talk.tell(result)
        if talk is self._main:
            self.tools = self.tools or declared_tools(self._resolved(event.get("tools")))
            self.stop_reason = body["stop_reason"]

    def _convert(self, raw: Any) -> list[Message]:
        # A pooled message is part of every later input.
        if id(raw) not in self._converted:
            self._converted[id(raw)] = read_message(self._resolved(raw))
        return self._converted[id(raw)]

    def _tool(self, event: dict[str, Any], talk: Conversation) -> None:
        call_id = as_text(event.get("id"))
        call = talk.waiting(call_id) or talk.call([read_call(self._resolved(event))])[0]
        call.started_at = moment(event.get("timestamp"))
        call.duration = between(call.started_at, moment(event.get("completed")))
        result = {"role": "tool", "tool_call_id": call_id, "content": event.get("result"), "error": event.get("error")}
        talk.tell(read_message(self._resolved(result))[-1])
        call.is_error = call.is_error or event.get("failed") is True  # it raised, and so ended the sample
        # What the tool itself asks of a model is not part of the caller's conversation.
        inner = Scope(talk.aside(_actor_within(call), call), in_agent=True)
        if self._tool_span:
            self._scopes[self._tool_span], self._tool_span = inner, ""
        self._follow(dicts(event.get("events")), inner)


def _actor_within(event: Event) -> str:
    return event.actor if event.actor.startswith(JUDGE) else SUB_AGENT + shorten(event.name, 80)
