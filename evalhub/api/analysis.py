"""The shapes of a run's breakdown and of a diff, and the parameters that narrow rollouts."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from evalhub.api.summaries import CountsErrors, EstimateSerializer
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


class TagSerializer(serializers.Serializer):
    tag = serializers.CharField()
    scenarios = serializers.IntegerField()
    score = EstimateSerializer()


class BinSerializer(serializers.Serializer):
    least = serializers.FloatField()
    below = serializers.FloatField()
    rollouts = serializers.IntegerField()


class DistributionSerializer(serializers.Serializer):
    rollouts = serializers.IntegerField(help_text="Those for which it is known.")
    median = serializers.FloatField()
    p95 = serializers.FloatField()
    highest = serializers.FloatField()
    bins = BinSerializer(many=True)


class DistributionsSerializer(serializers.Serializer):
    tokens = DistributionSerializer(allow_null=True)
    cost = DistributionSerializer(allow_null=True)
    latency = DistributionSerializer(allow_null=True)


class ToolSerializer(CountsErrors):
    name = serializers.CharField()
    calls = serializers.IntegerField()
    rollouts = serializers.IntegerField()
    latency_s = serializers.FloatField(allow_null=True)


class EndingSerializer(serializers.Serializer):
    reason = serializers.CharField()
    rollouts = serializers.IntegerField()
    scored = serializers.IntegerField()
    mean_score = serializers.FloatField(allow_null=True, help_text="Over those scored, and not over scenarios.")


class BreakdownSerializer(serializers.Serializer):
    tags = TagSerializer(many=True)
    distributions = DistributionsSerializer()
    tools = ToolSerializer(many=True)
    endings = EndingSerializer(many=True)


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
