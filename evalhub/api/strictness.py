"""A query parameter or a form field that a route's schema does not list is refused, for a mistyped filter would
otherwise give every row. So is a JSON body with too many values, before it is parsed."""

import threading
from functools import cache
from typing import Any, NamedTuple

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.plumbing import ComponentRegistry
from rest_framework.request import Request
from rest_framework.views import APIView

from evalhub.api.uploads import is_upload
from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces.limits import check_density
from runs.http import require_known

_inspecting = threading.Lock()


class Names(NamedTuple):
    query: list[str]
    form: list[str] | None


class Route(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method, match = "GET" if request.method == "HEAD" else str(request.method), request.resolver_match
        if not match or method == "OPTIONS" or not hasattr(self, method.lower()):
            return
        if request.query_params:
            require_known(request.query_params, _names(match.func, method).query, "parameter")
        if is_upload(request) and (form := _names(match.func, method).form) is not None:
            require_known({*request.data} - {"csrfmiddlewaretoken"}, form, "form field")
        if request.content_type.startswith("application/json") and method != "GET":
            try:
                check_density(request.body, "")
            except TableError as error:
                raise TooLargeError(f"The body: {error.cause}") from None


@cache
def _names(callback: Any, method: str) -> Names:
    generator, registry = SchemaGenerator(), ComponentRegistry()
    with _inspecting:  # views share their inspectors
        view = generator.create_view(callback, method)
        operation = view.schema.get_operation("/", "", "", method, registry)
    query = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    if not (form := operation.get("requestBody", {}).get("content", {}).get("multipart/form-data")):
        return Names(query, None)
    return Names(query, list(registry[form["schema"]["$ref"].rpartition("/")[2], "schemas"].schema["properties"]))
