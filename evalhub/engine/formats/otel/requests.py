"""The spans in an OTLP request, in one form whether it came as JSON or as protobuf."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text, clean_text, shorten
from evalhub.engine.formats.otel.values import json_attributes, json_id, proto_attributes
from evalhub.engine.formats.traces.loose import as_dict, dicts, dig, first_of, moment, number

ROOTS = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_STATUS_ERROR = 2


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
    """Raises `ValueError` for what is not a request."""
    groups = first_of(request, *ROOTS)
    if request and not isinstance(groups, list):
        raise ValueError('it has no list of "resourceSpans"')
    for group in dicts(groups):
        resource = json_attributes(dig(group, "resource", "attributes"))
        for scope in dicts(first_of(group, *_SCOPES)):
            for span in dicts(scope.get("spans")):
                status = as_dict(span.get("status"))
                failed = as_text(status.get("code")) in (str(_STATUS_ERROR), "STATUS_CODE_ERROR", "ERROR")
                events = dicts(span.get("events"))
                read = Span(
                    json_id(first_of(span, "traceId", "trace_id")),
                    json_id(first_of(span, "spanId", "span_id")),
                    json_id(first_of(span, "parentSpanId", "parent_span_id")),
                    as_text(span.get("name")),
                    _seconds(first_of(span, "startTimeUnixNano", "start_time_unix_nano")),
                    _seconds(first_of(span, "endTimeUnixNano", "end_time_unix_nano")),
                    json_attributes(span.get("attributes")),
                    [(as_text(event.get("name")), json_attributes(event.get("attributes"))) for event in events],
                    as_text(status.get("message")) if failed else None,
                    resource,
                )
                yield _checked(read)


def spans_in_protobuf(data: bytes) -> Iterator[Span]:
    """Raises `ValueError` for what is not a request."""
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        request = ExportTraceServiceRequest.FromString(data)
    except DecodeError:
        raise ValueError("it is not an ExportTraceServiceRequest in protobuf, or is cut short") from None
    for group in request.resource_spans:
        resource = proto_attributes(group.resource.attributes)
        for scope in group.scope_spans:
            for span in scope.spans:
                yield _checked(
                    Span(
                        *(span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex(), clean_text(span.name)),
                        *(span.start_time_unix_nano / 1e9 or None, span.end_time_unix_nano / 1e9 or None),
                        proto_attributes(span.attributes),
                        [(clean_text(event.name), proto_attributes(event.attributes)) for event in span.events],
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
