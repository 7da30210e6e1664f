"""Matches a trace's events to those that it has after more spans have arrived, which may be numbered otherwise."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from evalhub.engine.core.events import SPOKEN, Event, is_tool_call
from evalhub.engine.formats.otel.trace import MISSING

Key = Callable[[Event, str], Hashable]
"""An event's identity, from the event and the id of the span that brought it. None matches nothing."""


def match_events(old: Sequence[Event], new: Sequence[Event]) -> dict[int, int]:
    """The new number of each old event that is still there."""
    before, after = _with_spans(old), _with_spans(new)
    moves: dict[int, int] = {}
    for key in _KEYS:
        if not before:
            break
        candidates: dict[Hashable, deque[int]] = defaultdict(deque)
        for event, span in after.values():
            if (found := key(event, span)) is not None:
                candidates[found].append(event.seq)
        for event, span in list(before.values()):
            if same := candidates.get(key(event, span)):
                moves[event.seq] = same.popleft()
                del before[event.seq], after[moves[event.seq]]
    return moves


def _with_spans(events: Sequence[Event]) -> dict[int, tuple[Event, str]]:
    """Each event with its span's id, by number. A message takes that of the next call, which was sent it."""
    found, span = [], ""
    for event in reversed(events):
        span = _own_span(event) or span
        found.append((event.seq, (event, span)))
    return dict(reversed(found))


def _own_span(event: Event) -> str:
    """The id of the span that an event was made from. A placeholder stands for the span that has not arrived."""
    is_placeholder = event.name == MISSING and "span_id" not in event.body
    return str((event.body.get("attributes", {}) if is_placeholder else event.body).get("span_id", ""))


def _content(event: Event) -> Hashable:
    """What an event says, whatever its kind: a message in an input becomes a call when its own span arrives."""
    if is_tool_call(event):
        return "tool", event.body["id"] or event.body["result"]
    if event.kind not in SPOKEN or not (message := event.message):
        return None
    if message.role == "tool":
        return "tool", message.tool_call_id or message.content
    return message.role, message.content, *(call.id for call in message.tool_calls)


_KEYS: tuple[Key, ...] = (
    lambda event, span: (span, event.kind, event.name) if _own_span(event) else None,
    lambda event, span: _own_span(event) or None,
    lambda event, span: (span, content) if (content := _content(event)) else None,
    lambda event, span: _content(event),
)
"""The signs that two events are the same, from the surest to the least sure."""
