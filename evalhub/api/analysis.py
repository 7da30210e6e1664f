"""The shapes of a run's breakdown and of a diff, and the parameters that narrow rollouts."""

from drf_spectacular.utils import OpenApiParameter

from evalhub.engine.core.options import Options
from evalhub.operations.filters import Where


def _parameter(name: str, schema: dict) -> OpenApiParameter:
    plain = schema.get("anyOf", [schema])[0]
    kind = {"number": float, "integer": int, "boolean": bool}.get(plain["type"], str)
    many = plain["type"] == "array" or None
    return OpenApiParameter(name, kind, enum=plain.get("enum"), description=schema.get("description", ""), many=many)


def parameters_of(options: type[Options]) -> list[OpenApiParameter]:
    return [_parameter(name, schema) for name, schema in options.model_json_schema()["properties"].items()]


WHERE = parameters_of(Where)
