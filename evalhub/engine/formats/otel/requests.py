"""The spans and GenAI log records in an OTLP request, in one form whether it came as JSON or as protobuf.

Some instrumentations put a call's messages in log records. Each reader raises `ValueError` for what is not a request.
"""

import base64
import binascii
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text, clean_text, digest, shorten
from evalhub.engine.formats.traces.loose import as_dict, dicts, dig, first_of, moment, number, parsed

SPAN_ROOTS = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_STATUS_ERROR = 2
LOG_ROOTS = ("resourceLogs", "resource_logs")
_TIMES = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "observed_time_unix_nano")
_HEX = re.compile(r"[0-9a-fA-F]+")


class Span(NamedTuple):
    """A span. Live ones are stored as this list of fields, so a new field goes last and needs a default."""

    trace_id: str
    span_id: str
    parent_id: str
    name: str
    start: float | None
    end: float | None
    attributes: dict[str, Any]
    events: list[tuple[str, dict[str, Any]]]
    error: str | None
    """None unless its status is an error."""
    resource: dict[str, Any]


def spans_in_json(request: dict[str, Any]) -> Iterator[Span]:
    groups = first_of(request, *SPAN_ROOTS)
    if request and not isinstance(groups, list):
        raise ValueError('it has no list of "resourceSpans"')
    for group in dicts(groups):
        resource = _json_attributes(dig(group, "resource", "attributes"))
        for scope in dicts(first_of(group, *_SCOPES)):
            for span in dicts(scope.get("spans")):
                status = as_dict(span.get("status"))
                failed = as_text(status.get("code")) in (str(_STATUS_ERROR), "STATUS_CODE_ERROR", "ERROR")
                events = dicts(span.get("events"))
                read = Span(
                    _json_id(first_of(span, "traceId", "trace_id")),
                    _json_id(first_of(span, "spanId", "span_id")),
                    _json_id(first_of(span, "parentSpanId", "parent_span_id")),
                    as_text(span.get("name")),
                    _seconds(first_of(span, "startTimeUnixNano", "start_time_unix_nano")),
                    _seconds(first_of(span, "endTimeUnixNano", "end_time_unix_nano")),
                    _json_attributes(span.get("attributes")),
                    [(as_text(event.get("name")), _json_attributes(event.get("attributes"))) for event in events],
                    as_text(status.get("message")) if failed else None,
                    resource,
                )
                yield _checked(read)


def spans_in_protobuf(data: bytes) -> Iterator[Span]:
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    for group in _decoded(ExportTraceServiceRequest, data).resource_spans:
        resource = _proto_attributes(group.resource.attributes)
        for scope in group.scope_spans:
            for span in scope.spans:
                yield _checked(
                    Span(
                        *(span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex(), clean_text(span.name)),
                        *(span.start_time_unix_nano / 1e9 or None, span.end_time_unix_nano / 1e9 or None),
                        _proto_attributes(span.attributes),
                        [(clean_text(event.name), _proto_attributes(event.attributes)) for event in span.events],
                        clean_text(span.status.message) if span.status.code == _STATUS_ERROR else None,
                        resource,
                    )
                )


def _checked(span: Span) -> Span:
    if not 0 < len(span.trace_id) <= 200 or not span.span_id:
        raise ValueError(f'the span "{shorten(span.name, 60)}" has no usable trace id or span id')
    return span if span.parent_id.strip("0") else span._replace(parent_id="")


def _seconds(nanoseconds: Any) -> float | None:
    return moment((number(nanoseconds) or 0) / 1e9)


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
    groups = first_of(request, *LOG_ROOTS)
    if request and not isinstance(groups, list):
        raise ValueError('it has no list of "resourceLogs"')
    for scope in (scope for group in dicts(groups) for scope in dicts(first_of(group, "scopeLogs", "scope_logs"))):
        for record in dicts(first_of(scope, "logRecords", "log_records")):
            times = (as_text(record.get(name)) for name in _TIMES)
            yield from _if_gen_ai(
                _json_id(first_of(record, "traceId", "trace_id")),
                _json_id(first_of(record, "spanId", "span_id")),
                next((int(time) for time in times if time.strip("0").isdecimal() and len(time) < 20), 0),
                as_text(first_of(record, "eventName", "event_name")),
                _json_attributes(record.get("attributes")),
                _json_value(record.get("body")),
            )


def logs_in_protobuf(data: bytes) -> Iterator[LogRecord]:
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

    request = _decoded(ExportLogsServiceRequest, data)
    for scope in (scope for group in request.resource_logs for scope in group.scope_logs):
        for record in scope.log_records:
            yield from _if_gen_ai(
                record.trace_id.hex(),
                record.span_id.hex(),
                record.time_unix_nano or record.observed_time_unix_nano,
                clean_text(record.event_name),
                _proto_attributes(record.attributes),
                _proto_value(record.body),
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


def _json_id(value: Any) -> str:
    """A trace's or span's id in hex. OTLP's JSON has hex, and protobuf's own JSON has base64."""
    text = as_text(value)
    if _HEX.fullmatch(text):
        return text.lower()
    if len(text) in (12, 24) and text.endswith("="):
        with suppress(binascii.Error, ValueError):
            return base64.b64decode(text, validate=True).hex()
    return text


def _json_attributes(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {as_text(pair.get("key")): _json_value(pair.get("value")) for pair in dicts(pairs)}


def _json_value(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [_json_value(item) for item in dicts(dig(inner, "values"))]
    if kind.startswith("kvlist"):
        return _json_attributes(dig(inner, "values"))
    if kind.startswith("int") and isinstance(inner, str) and re.fullmatch(r"-?[0-9]{1,19}", inner):
        return int(inner)
    return inner


def _decoded(request_class: Any, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return request_class.FromString(data)
    except DecodeError:
        raise ValueError(f"it is not an {request_class.__name__} in protobuf, or is cut short") from None


def _proto_attributes(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: _proto_value(pair.value) for pair in pairs}


def _proto_value(value: Any) -> Any:
    if text := value.string_value:
        return clean_text(text) if "\x00" in text else text
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_proto_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _proto_attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return base64.b64encode(value.bytes_value).decode()
    return getattr(value, kind) if kind else None
