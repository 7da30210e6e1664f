"""The one view of the REST API. It reads an operation from a request, dispatches it, and writes its result."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.http.response import HttpResponseBase
from django.urls import URLPattern, re_path
from pydantic_core import to_jsonable_python
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser, JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalhub.api.access import caller_of
from evalhub.api.pagination import Cursor
from evalhub.engine.core.errors import InputError, TooLargeError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces.limits import check_density
from evalhub.operations.base import IDEMPOTENCY_KEY, Download, Listing, Operation, Rows, declared
from runs.dispatch import dispatch
from runs.http import form_fields, respond_with
from runs.jobs.caller import Caller


class AnyAccept(DefaultContentNegotiation):
    """The response's type follows from the request, whatever the client accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class OperationView(APIView):
    operations: dict[str, type[Operation[Any]]]
    """The operations of one path, by HTTP method."""
    content_negotiation_class = AnyAccept
    schema = None

    @property
    def operation(self) -> type[Operation[Any]] | None:
        return self.operations.get("GET" if self.request.method == "HEAD" else str(self.request.method))

    @property
    def least_role(self) -> str:
        return self.operation.route.least_role if self.operation else "viewer"

    def caller(self) -> Caller:
        return caller_of(self.request)

    def get_parsers(self) -> list[BaseParser]:
        if not self.operation or not self.operation.uploads():
            return [JSONParser(), *[MultiPartParser()] * bool(self.operation and self.operation.route.takes_form)]
        return [MultiPartParser(), *([JSONParser()] if self.operation.json_body else [])]

    def perform(self, request: Request, id: str = "") -> HttpResponseBase:
        kind = self.operation
        assert kind
        fields = _query(kind, request) | _body(kind, request) | dict.fromkeys(kind.fields_in("path"), id)
        if IDEMPOTENCY_KEY in kind.model_fields and (key := request.headers.get("Idempotency-Key", "").strip()):
            fields[IDEMPOTENCY_KEY] = key
        result = dispatch(kind.parse(fields), self.caller())
        if isinstance(result, Download):
            return respond_with(result)
        if isinstance(result, Rows):
            return Cursor().page_of(result, request)
        headers = {"Location": f"{request.path}{result.id}/"} if kind.route.sends_location else None
        return Response(to_jsonable_python(result), kind.route.status, headers=headers)


def _query(kind: type[Operation[Any]], request: Request) -> dict[str, Any]:
    """A parameter that the operation lacks is refused, for a mistyped filter would otherwise give every row."""
    names = kind.fields_in("query")
    require_known(request.query_params, [*names, *["cursor"] * issubclass(kind, Listing)], "parameter")
    fields = form_fields(kind, request.query_params, names=names, keep_empty=kind.route.refuses_empty)
    return {name: value.strip() or value if isinstance(value, str) else value for name, value in fields.items()}


def _body(kind: type[Operation[Any]], request: Request) -> dict[str, Any]:
    if not (names := kind.fields_in("body")):
        return {}
    if request.content_type.startswith("multipart/"):
        require_known({*request.data} - {"csrfmiddlewaretoken"}, names, "form field")
        return form_fields(kind, request.POST, request.FILES, names)
    try:
        if request.content_type.startswith("application/json"):
            check_density(request.body, "")  # before it is parsed
    except TableError as error:
        raise TooLargeError(f"The body: {error.cause}") from None
    if not isinstance(request.data, dict):
        raise InputError("The body should be a JSON object.")
    body = kind.from_json(dict(request.data))
    # With its "id", so that what was read can be changed and sent back.
    kind.require_options(body.keys() - {"id"}.intersection(kind.model_fields), names)
    return body


def operation_urls(base: type[OperationView] = OperationView) -> list[URLPattern]:
    """A URL for each path that some operation declares."""
    by_path: dict[str, dict[str, type[Operation[Any]]]] = defaultdict(dict)
    for kind in declared():
        by_path[re.sub(r"\{\w+\}", r"(?P<id>0*[1-9][0-9]{0,17})", kind.route.path)][kind.route.method] = kind
    urls = []
    for pattern, operations in by_path.items():
        methods = {method.lower(): OperationView.perform for method in operations}
        view: Any = type("View", (base,), {"operations": operations, **methods})
        urls.append(re_path(f"^{pattern}$", view.as_view()))
    return urls


def require_known(given: Iterable[str], known: Collection[str], noun: str) -> None:
    if unknown := set(given).difference(known):
        choices = ", ".join(known) or "none"
        raise InputError(f'"{shorten(min(unknown), 60)}" is not a {noun} of this route. It takes: {choices}.')
