"""A trace as a rollout. The result depends on which spans there are, and never on the order in which they came."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.bodies import CallDetails
from evalhub.engine.core.events import Event, Kind, is_spoken
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, read_score
from evalhub.engine.formats.otel import conventions, langfuse
from evalhub.engine.formats.otel.calls import REDACTED, call_in, holds_messages
from evalhub.engine.formats.otel.conventions import COSTS, INPUTS, MODEL, OUTPUTS, TOOL, exception_in
from evalhub.engine.formats.otel.requests import LogRecord, Span
from evalhub.engine.formats.traces.conversation import Conversation, opening, scenario_of
from evalhub.engine.formats.traces.loose import between, first_of, parsed

MISSING = "missing span"
NO_CONTENT = (
    "The trace did not capture the model's reply. "
    "Turn on content capture in the instrumentation, and export its logs as well as its spans."
)
LABELS = ("evalhub.scenario", "evalhub.target", "evalhub.score")


@dataclass(slots=True, eq=False)
class Node:
    span: Span
    role: str
    usage: Usage
    parent: "Node | None" = None
    event: Event | None = None


def run_name(spans: Iterable[Span]) -> str:
    """The name of a trace's run. A trace may cross services: one that names a run decides, or else the root's."""
    span = min(spans, key=lambda each: ("evalhub.run" not in each.resource, bool(each.parent_id)))
    return shorten(as_text(first_of(span.resource, "evalhub.run", "service.name")), 150) or "traces"


def rollout_of(run: ImportedRun, spans: Iterable[Span], logs: Iterable[LogRecord] = ()) -> ImportedRollout:
    """A trace's rollout. Of two spans with one id, the later counts. A log record becomes an event of its span."""
    logged: dict[str, list[LogRecord]] = defaultdict(list)
    for record in logs:
        logged[record.span_id].append(record)
    nodes = _in_order({span.span_id: _node(span, logged.get(span.span_id)) for span in spans})
    _count_usage_once(nodes)
    talk, gaps = Conversation(), {}
    asked: list[Message] = []
    requested: list[ToolCall] = []
    for node in nodes:
        span, parent = node.span, node.parent.event if node.parent else None
        if span.parent_id and parent is None:
            if span.parent_id not in gaps:
                gaps[span.parent_id] = talk.note(MISSING, {"span_id": span.parent_id}, "This span has not arrived.")
            parent = gaps[span.parent_id]
        node.event, given = _add(node, talk, parent.seq if parent else None, requested)
        asked = asked or opening(given)
    run.model = run.model or next((event.name for event in talk.events if event.kind == Kind.MODEL_CALL), "")

    root = next((node.span for node in nodes if not node.span.parent_id), None)
    attributes = [node.span.attributes for node in reversed(nodes)]
    labels = {key: each[key] for each in attributes for key in LABELS if key in each}
    if root and not asked and (task := first_of(root.attributes, *INPUTS)) is not None:
        asked = [Message("user", as_text(task))]
    output = as_text(first_of(root.attributes, *OUTPUTS)) if root and conventions.role_of(root) != MODEL else ""
    if output and output != REDACTED:
        # A framework's root often has its whole state here as JSON, and then the last reply is the better answer.
        has_reply = any(event.kind == Kind.MODEL_CALL and event.text for event in talk.events)
        talk.answer(output if isinstance(parsed(output), str) or not has_reply else "")
        if root and is_spoken(last := talk.events[-1]) and last.kind == Kind.MESSAGE and last.name == "answer":
            last.body["root_span_id"] = root.span_id  # which identifies it when a late span renumbers the events
    start = min((node.span.start for node in nodes if node.span.start), default=None)
    end = max((node.span.end for node in nodes if node.span.end), default=None)
    name = as_text(labels.get("evalhub.scenario")) or nodes[0].span.trace_id
    scores = _scores(nodes, labels)
    return ImportedRollout(
        run,
        Row(name, scenario_of(asked, labels.get("evalhub.target")), metadata=(root or nodes[0].span).resource),
        ["OTLP", name],
        talk.events,
        scores,
        latency=between(start, end),
        started_at=start,
        finished_at=end,
        error=(root.error or "Its root span failed.") if root and root.error is not None and not scores else "",
    )


def _node(span: Span, logs: list[LogRecord] | None) -> Node:
    role = conventions.role_of(span)
    if logs:
        span = span._replace(events=[*span.events, *((record.name, record.fields) for record in logs)])
        role = role or (MODEL if any(holds_messages(record.name) for record in logs) else "")
    if span.error is None and langfuse.TYPE in span.attributes:
        span = span._replace(error=langfuse.error_of(span.attributes))
    return Node(span, role, conventions.usage_of(span))


def _in_order(by_id: dict[str, Node]) -> list[Node]:
    """The spans in order of their starts, but never a child before its parent, whatever the clocks say."""
    timed = sorted(by_id.values(), key=lambda node: (node.span.start or 0.0, node.span.span_id))
    ordered: list[Node] = []
    placed: set[str] = set()
    for node in timed:
        chain: list[Node] = []
        at: Node | None = node
        while at and at.span.span_id not in placed:  # which also ends a cycle of parents
            placed.add(at.span.span_id)
            chain.append(at)
            at = by_id.get(at.span.parent_id)
        above = None if at in chain else at
        for each in reversed(chain):
            each.parent, above = above, each
            ordered.append(each)
    return ordered


def _count_usage_once(nodes: list[Node]) -> None:
    """Wrappers repeat the counts of the calls inside them, so only the deepest spans that have counts keep them."""
    counted_below: dict[str, list[Node]] = defaultdict(list)
    for node in reversed(nodes):
        below = counted_below.pop(node.span.span_id, [])
        if node.parent and (below or node.usage.total is not None):
            counted_below[node.parent.span.span_id] += (below or [node])[:2]
        if not below:
            node.role = node.role or (MODEL if node.usage.total is not None else "")
        else:
            node.usage = Usage()
            if node.role == MODEL:
                node.role = ""
                if len(below) == 1:  # the wrapper may be the one that recorded the messages and the cost
                    below[0].span = _with_content_of(node.span, below[0].span)


def _with_content_of(outer: Span, inner: Span) -> Span:
    has_own = any(map(conventions.is_content, inner.attributes)) or any(holds_messages(n) for n, _ in inner.events)
    taken = {k: v for k, v in outer.attributes.items() if k in COSTS or (conventions.is_content(k) and not has_own)}
    events = [event for event in outer.events if holds_messages(event[0]) and not has_own]
    return inner._replace(attributes=taken | inner.attributes, events=[*events, *inner.events])


def _add(node: Node, talk: Conversation, parent: int | None, requested: list[ToolCall]) -> tuple[Event, list[Message]]:
    """Returns the span's event, and a model call's input. `requested` has the last reply's calls that have not run."""
    span, events = node.span, node.span.events
    error = span.error or (exception_in(events) if events else "") or as_text(span.attributes.get("error.type"))
    given: list[Message] = []
    duration = between(span.start, span.end)
    fields = {"parent": parent, "started_at": span.start, "duration": duration, "usage": node.usage}
    attributes = {key: value for key, value in span.attributes.items() if not conventions.is_content(key)}
    if node.role == MODEL:
        given, reply, is_captured, sent = call_in(span, node.usage)
        events = [event for event in events if not holds_messages(event[0])]
        requested[:] = reply.tool_calls
        talk.see(given, parent=parent)
        name = conventions.model_of(span.attributes) or span.name
        if span.error is not None and not reply.content and not reply.tool_calls:
            event = talk.fail(error or "The call failed.", name=name, **fields)
        else:
            dollars = conventions.cost_of(span.attributes)
            body: CallDetails = {
                "stop_reason": conventions.stop_reason_of(span.attributes),
                "not_captured": "" if is_captured else NO_CONTENT,
            }
            cost = Cost(dollars) if dollars else None
            event = talk.reply(reply, body, expand=False, sent=sent, name=name, cost=cost, **fields)
    elif node.role == TOOL:
        call, result = conventions.call_of(span)
        matching = (each for each in requested if (each.id == call.id if call.id else each.name == call.name))
        if wanted := next(matching, None):
            requested.remove(wanted)
            call.id, call.arguments = call.id or wanted.id, call.arguments or wanted.arguments
        [event] = talk.call([call], **fields)
        if (result := span.error if result is None else result) is not None:
            talk.tell(Message("tool", result, tool_call_id=call.id))
    else:
        text = error or as_text(first_of(span.attributes, *OUTPUTS, *INPUTS))
        event = talk.note(span.name, {}, shorten(text), **fields)
        attributes = span.attributes
    event.body["span_id"], event.body["attributes"] = span.span_id, attributes
    if error or events:
        event.body["error"], event.body["span_events"] = error or None, events
    event.is_error = span.error is not None or bool(error)
    return event, given


def _scores(nodes: list[Node], labels: dict[str, Any]) -> dict[str, ImportedScore]:
    scores = {"score": read_score(labels["evalhub.score"])} if "evalhub.score" in labels else {}
    for fields in (fields for node in nodes for name, fields in node.span.events if name == "gen_ai.evaluation.result"):
        value = first_of(fields, "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label")
        name = as_text(fields.get("gen_ai.evaluation.name")) or "score"
        scores[name] = read_score(value, as_text(fields.get("gen_ai.evaluation.explanation")))
    return scores
