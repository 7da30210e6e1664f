"""The GenAI events in an OTLP logs request, which is where some instrumentations put a call's messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text, clean_text, digest
from evalhub.engine.formats.otel.values import json_attributes, json_id, json_value, proto_attributes, proto_value
from evalhub.engine.formats.traces.loose import dicts, first_of, parsed

ROOTS = ("resourceLogs", "resource_logs")
_TIMES = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano")


class LogRecord(NamedTuple):
    """A GenAI log record. Live ones are stored as this list of fields, so a new field goes last, with a default."""

    trace_id: str
    span_id: str
    nanoseconds: int
    name: str
    fields: dict[str, Any]
    """Its attributes and its body."""

    @property
    def names_a_span(self) -> bool:
        return bool(self.trace_id.strip("0") and self.span_id.strip("0")) and len(self.trace_id) <= 200


def logs_in_json(request: dict[str, Any]) -> Iterator[LogRecord]:
    """Raises `ValueError` for what is not a request."""
    groups = first_of(request, *ROOTS)
    if request and not isinstance(groups, list):
        raise ValueError('it has no list of "resourceLogs"')
    for scope in (scope for group in dicts(groups) for scope in dicts(first_of(group, "scopeLogs", "scope_logs"))):
        for record in dicts(first_of(scope, "logRecords", "log_records")):
            times = (as_text(record.get(name)) for name in _TIMES)
            yield from _if_gen_ai(
                json_id(first_of(record, "traceId", "trace_id")),
                json_id(first_of(record, "spanId", "span_id")),
                next((int(time) for time in times if time.strip("0").isdecimal() and len(time) < 20), 0),
                as_text(first_of(record, "eventName", "event_name")),
                json_attributes(record.get("attributes")),
                json_value(record.get("body")),
            )


def logs_in_protobuf(data: bytes) -> Iterator[LogRecord]:
    """Raises `ValueError` for what is not a request."""
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

    try:
        request = ExportLogsServiceRequest.FromString(data)
    except DecodeError:
        raise ValueError("it is not an ExportLogsServiceRequest in protobuf, or is cut short") from None
    for scope in (scope for group in request.resource_logs for scope in group.scope_logs):
        for record in scope.log_records:
            yield from _if_gen_ai(
                record.trace_id.hex(),
                record.span_id.hex(),
                record.time_unix_nano or record.observed_time_unix_nano,
                clean_text(record.event_name),
                proto_attributes(record.attributes),
                proto_value(record.body),
            )


def _if_gen_ai(
    trace_id: str, span_id: str, nanoseconds: int, name: str, attributes: dict[str, Any], body: Any
) -> Iterator[LogRecord]:
    """The record, unless it is one of the application's own logs."""
    name = name or as_text(attributes.get("event.name"))
    if name.startswith("gen_ai."):
        fields = parsed(body)
        if not isinstance(fields, dict):
            fields = {"content": body} if body else {}
        yield LogRecord(trace_id, span_id, nanoseconds, name, attributes | fields)


def by_trace(records: Iterable[LogRecord]) -> dict[str, list[LogRecord]]:
    found: dict[str, list[LogRecord]] = defaultdict(list)
    for record in records:
        found[record.trace_id].append(record)
    return found


def distinct(batches: Iterable[Iterable[LogRecord]]) -> list[LogRecord]:
    """The records of some requests in order of time, without those that were sent again.

    A record has no id, and a clock may give two equal messages one time. So equal records in one request all count.
    """
    found: dict[tuple[str, int], LogRecord] = {}
    for batch in batches:
        repeats = Counter[str]()
        for record in batch:
            repeats[key := digest(record)] += 1
            found.setdefault((key, repeats[key]), record)
    return sorted(found.values(), key=lambda record: record.nanoseconds)
