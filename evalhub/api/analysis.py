"""The shapes of a run's breakdown and of a diff, and the parameters that narrow rollouts."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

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


class PieceSerializer(serializers.Serializer):
    text = serializers.CharField()
    changed = serializers.BooleanField()


class StepSerializer(serializers.Serializer):
    seq = serializers.IntegerField()
    is_action = serializers.BooleanField()
    is_error = serializers.BooleanField()
    is_cut = serializers.BooleanField()
    text = PieceSerializer(many=True, help_text="What was said, or a tool's arguments.")
    result = PieceSerializer(many=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"label": serializers.CharField(help_text="Who spoke, or the tool's name.")}


class PairSerializer(serializers.Serializer):
    status = serializers.CharField(help_text="same, changed, left_only or right_only.")
    left = StepSerializer(allow_null=True)
    right = StepSerializer(allow_null=True)
