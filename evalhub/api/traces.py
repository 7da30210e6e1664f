"""OTLP over HTTP."""

import io
import zlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import unquote

from django.core.exceptions import RequestDataTooBig
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.views import APIView

from evalhub.accounts.models import Role
from evalhub.accounts.scope import enter
from evalhub.api.access import caller_of
from evalhub.api.views import AnyAccept
from evalhub.engine.core.errors import InputError, TooLargeError
from evalhub.engine.formats.otel.requests import logs_in_json, logs_in_protobuf, spans_in_json, spans_in_protobuf
from evalhub.engine.formats.tables.table import MIB, TableError
from evalhub.engine.formats.traces.documents import values
from runs.scoping import narrowed
from runs.transfer.imports.live import receive, receive_logs

T = TypeVar("T")
PROTOBUF, JSON = "application/x-protobuf", "application/json"
PROJECT_HEADER = "EvalHub-Project"
MAX_BYTES = 64 * MIB
_TOO_LARGE = f"The request is over the limit of {MAX_BYTES // MIB} MiB, packed or unpacked. Send smaller batches."
_BODIES = {PROTOBUF: OpenApiTypes.BINARY, JSON: OpenApiTypes.OBJECT}
_NO_SPAN = "A GenAI log record needs the trace id and span id of its call. Export spans as well as logs."
_schema = extend_schema(
    parameters=[OpenApiParameter(PROJECT_HEADER, str, OpenApiParameter.HEADER, description="A project's name.")],
    request=_BODIES,
    responses={(200, kind): body for kind, body in _BODIES.items()},
    tags=["traces"],
)


class OtlpView(APIView):
    least_role = Role.RESEARCHER
    content_negotiation_class = AnyAccept

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """The header or the parameter names the project. A token that is limited to one needs neither."""
        super().initial(request, *args, **kwargs)
        name = unquote(request.headers.get(PROJECT_HEADER, "")) or request.query_params.get("project", "")
        enter(narrowed({}, {}, name, is_read=False, usual=None))
        caller_of(request).require(self.least_role)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if response.status_code >= 400 and _kind(request) == PROTOBUF:
            response = _as_status(response)
        return super().finalize_response(request, response, *args, **kwargs)


class Traces(OtlpView):
    @_schema
    def post(self, request: Request) -> HttpResponse:
        """Take an ExportTraceServiceRequest, gzipped or not. The answer comes after the spans are committed."""
        receive(_items(request, spans_in_protobuf, spans_in_json), caller_of(request))
        return _accepted(request)


class Logs(OtlpView):
    @_schema
    def post(self, request: Request) -> HttpResponse:
        """Take an ExportLogsServiceRequest, gzipped or not. GenAI events join their spans; other logs are dropped."""
        records = _items(request, logs_in_protobuf, logs_in_json)
        usable = [record for record in records if record.names_a_span]
        receive_logs(usable, caller_of(request))
        return _partly_accepted(request, rejected) if (rejected := len(records) - len(usable)) else _accepted(request)


def _accepted(request: Request) -> HttpResponse:
    return HttpResponse(b"" if _kind(request) == PROTOBUF else b"{}", _kind(request))


def _partly_accepted(request: Request, rejected: int) -> HttpResponse:
    from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as messages

    if _kind(request) == JSON:
        return JsonResponse({"partialSuccess": {"rejectedLogRecords": str(rejected), "errorMessage": _NO_SPAN}})
    part = messages.ExportLogsPartialSuccess(rejected_log_records=rejected, error_message=_NO_SPAN)
    return HttpResponse(messages.ExportLogsServiceResponse(partial_success=part).SerializeToString(), PROTOBUF)


def _kind(request: Request) -> str:
    return request.content_type.partition(";")[0].strip().lower()


def _body(request: Request) -> bytes:
    try:
        data: bytes = request.body
    except RequestDataTooBig:
        raise TooLargeError(_TOO_LARGE) from None
    encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
    if encoding in ("", "identity"):
        return data
    if encoding not in ("gzip", "deflate"):
        raise UnsupportedMediaType(encoding, "Compress the request with gzip or deflate, or not at all.")
    unpacked = bytearray()
    while data:  # gzip allows several members
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            unpacked += unpacker.decompress(data, MAX_BYTES + 1 - len(unpacked))
        except zlib.error as error:
            raise InputError(f"The body is not valid {encoding} ({error}).") from None
        if len(unpacked) > MAX_BYTES:
            raise TooLargeError(_TOO_LARGE)
        if not unpacker.eof:
            raise InputError(f"The body's {encoding} data is cut short.")
        data = unpacker.unused_data
    return bytes(unpacked)


def _items(
    request: Request, in_protobuf: Callable[[bytes], Iterator[T]], in_json: Callable[[dict[str, Any]], Iterator[T]]
) -> list[T]:
    """The spans or the log records in a request."""
    if (kind := _kind(request)) not in _BODIES:
        raise UnsupportedMediaType(kind, f"Send {PROTOBUF} or {JSON}.")
    data = _body(request)
    try:
        if kind == PROTOBUF:
            return list(in_protobuf(data))
        documents = [value for _, value in values(io.BytesIO(data))]
        if not all(isinstance(document, dict) for document in documents):
            raise ValueError("it should be a JSON object")
        return [item for document in documents for item in in_json(document)]
    except TableError as error:
        raise error.naming("The body") from None
    except ValueError as error:
        raise InputError(f"The body cannot be read: {error}.") from None


def _as_status(refusal: Any) -> HttpResponseBase:
    """OTLP answers protobuf with a google.rpc.Status, of which only field 2, the message, is needed."""
    message = refusal.data["error"]["message"][:1000].encode()
    length = bytes([len(message)]) if len(message) < 128 else bytes([len(message) % 128 | 128, len(message) // 128])
    headers = {name: refusal[name] for name in ("Retry-After", "WWW-Authenticate") if refusal.has_header(name)}
    return HttpResponse(b"\x12" + length + message, PROTOBUF, refusal.status_code, headers=headers)
