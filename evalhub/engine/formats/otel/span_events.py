"""The events that a span carries, and the exceptions among them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from evalhub.engine.core.bodies import Details
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict, as_list

_SUMMARY = ("exception.type", "exception.message")


class SpanEvent(NamedTuple):
    name: str
    fields: dict[str, Any]

    @property
    def is_exception(self) -> bool:
        return self.name == "exception" or any(key in self.fields for key in (*_SUMMARY, "exception.stacktrace"))


def span_events_in(body: Details) -> list[SpanEvent]:
    """A bundle's bodies are stored as they came, so whatever is not a name and its attributes is left out."""
    pairs = (each for each in as_list(body.get("span_events")) if len(as_list(each)) == 2)
    return [SpanEvent(as_text(name), as_dict(fields)) for name, fields in pairs]


def exception_in(events: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """The type and message of the last exception, or "" if there is none."""
    raised = [event for event in map(SpanEvent._make, events) if event.is_exception]
    if not raised:
        return ""
    return ": ".join(filter(None, (as_text(raised[-1].fields.get(key)) for key in _SUMMARY))) or "An exception."
