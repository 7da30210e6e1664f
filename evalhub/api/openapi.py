"""The OpenAPI description of every operation, which a hook adds to the schema that drf-spectacular serves."""

import inspect
import re
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from evalhub.operations.base import IDEMPOTENCY_KEY, Download, Listing, Operation, Result, declared

Schema = dict[str, Any]
_ACTIONS = {"GET": "retrieve", "POST": "create", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_LINK = {"type": ["string", "null"], "format": "uri"}
_CURSOR = {"type": "string", "description": "A place in the list, from a page's `next` or `previous`."}


class ErrorDetail(Result):
    code: str
    message: str


class Error(Result):
    """The request was refused."""

    error: ErrorDetail


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "evalhub.api.access.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def add_operations(result: Schema, **_: Any) -> Schema:
    """drf-spectacular's postprocessing hook. It describes the OTLP routes itself."""
    requests = [model for kind in declared() for model in (kind, kind.json_body) if model]
    results = [kind.result_type() for kind in declared() if kind.result_type() not in (type(None), Download)]
    found = models_json_schema(
        [*((model, "validation") for model in requests), *((model, "serialization") for model in [Error, *results])],
        ref_template="#/components/schemas/{model}",
        schema_generator=_WithoutTitles,
    )
    schemas = found[1]["$defs"]
    for kind in declared():
        path = "/api/v1/" + re.sub(r"\{\w+\}", "{id}", kind.route.path)
        result["paths"].setdefault(path, {})[kind.route.method.lower()] = _described(kind, schemas)
    refusal = {"description": Error.__doc__, "content": {"application/json": {"schema": _reference(Error)}}}
    for methods in result["paths"].values():
        for described in methods.values():
            described["responses"]["4XX"] = refusal
    result["paths"] = dict(sorted(result["paths"].items()))
    result["components"].setdefault("schemas", {}).update(schemas)
    return result


def _described(kind: type[Operation[Any]], schemas: dict[str, Schema]) -> Schema:
    """One operation. Its request's schema is left in `schemas` with only the fields of its body."""
    route, own, is_listing = kind.route, schemas.pop(kind.__name__), issubclass(kind, Listing)
    fields, required = own.get("properties", {}), own.get("required", [])
    parameters = [_parameter("id", "path", {"type": "integer"}, True) for _ in kind.fields_in("path")]
    parameters += [_parameter(name, "query", fields[name], name in required) for name in kind.fields_in("query")]
    parameters += [_parameter("cursor", "query", _CURSOR)] * is_listing
    if IDEMPOTENCY_KEY in fields:
        parameters.append(_parameter("Idempotency-Key", "header", fields[IDEMPOTENCY_KEY]))
    words = [word for word in route.path.split("/") if word.isidentifier()]
    is_bulk = route.method == "PATCH" and not kind.fields_in("path")
    described = {
        "operationId": "_".join([*words, *["bulk"] * is_bulk, "list" if is_listing else _ACTIONS[route.method]]),
        "description": " ".join((inspect.cleandoc(kind.__doc__ or "") + f" Least role: {route.least_role}.").split()),
        "tags": words[:1],
        "parameters": parameters,
        "security": [{"token": []}, {"cookieAuth": []}],
        "responses": {str(route.status): {"description": "", "content": _content(kind)}},
    }
    if body := kind.fields_in("body"):
        needed = [name for name in required if name in body]
        schemas[kind.__name__] = own | {"properties": {name: fields[name] for name in body}, "required": needed}
        types = {
            "multipart/form-data": kind if kind.uploads() or kind.route.takes_form else None,
            "application/json": kind.json_body if kind.uploads() else kind,
        }
        content = {name: {"schema": _reference(model)} for name, model in types.items() if model}
        described["requestBody"] = {"content": content, "required": bool(needed)}
    return described


def _parameter(name: str, place: str, schema: Schema, required: bool = False) -> Schema:
    """In a query, a value is left out and never null."""
    plain = {key: value for key, value in schema.items() if key not in ("anyOf", "description") and value is not None}
    plain |= schema.get("anyOf", [{}])[0]
    text = {"description": schema["description"]} if "description" in schema else {}
    return {"name": name, "in": place, "required": required, "schema": plain, **text}


def _content(kind: type[Operation[Any]]) -> Schema:
    files = {name: {"schema": {"type": "object" if "yaml" in name else "string"}} for name in kind.route.media_types}
    if kind.result_type() in (type(None), Download):
        return files
    schema = _reference(kind.result_type())
    if issubclass(kind, Listing):
        page = {"next": _LINK, "previous": _LINK, "results": {"type": "array", "items": schema}}
        schema = {"type": "object", "properties": page, "required": list(page)}
    return {"application/json": {"schema": schema}, **files}


def _reference(model: type) -> Schema:
    return {"$ref": f"#/components/schemas/{model.__name__}"}
