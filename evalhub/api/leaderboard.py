"""Starting several runs at once, and reading several together."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.strategies import ScalingSerializer
from evalhub.api.strictness import Route
from evalhub.api.summaries import EstimateSerializer, covers_field, each_field
from evalhub.operations.analysis import LeaderboardRequest
from runs.analysis.leaderboard import leaderboard
from runs.http import query_fields


def _ids(text: str = "") -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=text or None)


class EffortSerializer(serializers.Serializer):
    difficulty = serializers.FloatField(help_text="The middle of a band, from 0 to 1.")
    scenarios = serializers.IntegerField()
    output_tokens = serializers.FloatField()


class EntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    grading = serializers.IntegerField(allow_null=True)
    model = serializers.CharField()
    setting = serializers.CharField(help_text="What tells it from the other runs of its model.")
    status = serializers.CharField()
    url = serializers.CharField()
    score = EstimateSerializer()
    reference_free = serializers.BooleanField()
    scored_scenarios = serializers.IntegerField()
    rank = serializers.IntegerField(allow_null=True, help_text="One more than the number of runs that beat it.")
    tied_with = _ids("The runs that it cannot be told apart from.")
    comparable = serializers.BooleanField(help_text="It was scored on the scenarios of the run that has the most.")
    covers = covers_field()
    each = each_field()
    budget_curves = serializers.DictField(help_text="For tokens, cost and latency: [budget, share] pairs, or null.")
    tags = serializers.DictField()
    effort = EffortSerializer(many=True)


class CheapestSerializer(serializers.Serializer):
    within = serializers.FloatField()
    run = serializers.IntegerField(allow_null=True)
    unpriced = _ids("Runs that are near enough to the best, and might be cheaper.")


class LeaderboardSerializer(serializers.Serializer):
    runs = EntrySerializer(many=True)
    frontiers = serializers.DictField(child=_ids(), help_text="For tokens, cost and latency: the Pareto frontier.")
    cheapest = CheapestSerializer()
    scaling = ScalingSerializer(allow_null=True, help_text="Where some run has a strategy.")
    tags = serializers.ListField(child=serializers.CharField())
    url = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())


class Leaderboard(Route):
    @extend_schema(
        parameters=[
            OpenApiParameter("run", int, many=True, required=True),
            OpenApiParameter("within", float),
            OpenApiParameter("spend", float, description="What a rollout may cost, for comparing strategies."),
            OpenApiParameter("grading", int, many=True, description="To read in place of their runs' primary ones."),
        ],
        responses=LeaderboardSerializer,
    )
    def get(self, request: Request) -> Response:
        """Runs by score: which can be told apart, and what they cost."""
        return Response(leaderboard(LeaderboardRequest.parse(query_fields(request.query_params))))
