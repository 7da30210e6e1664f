"""Comparing two runs, and the shape of a gate's verdict."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.strictness import Route
from evalhub.api.summaries import SummarySerializer
from evalhub.engine.stats.gate import Outcome
from evalhub.operations.analysis import ComparisonRequest
from runs.analysis.comparison import compare_runs
from runs.http import query_fields

_GRADINGS = OpenApiParameter(
    "grading", int, many=True, description="Gradings of either run to read in place of its primary one."
)
GATE_PARAMETERS = [
    OpenApiParameter("min_score", float, description="Give this, `baseline` or `fail_on`."),
    OpenApiParameter("baseline", int, description="A run's id."),
    OpenApiParameter("max_drop", float, description="On the score's own scale: 0.02 is two points."),
    OpenApiParameter("max_unscored", float, description="A share of the rollouts. By default 0.02."),
    OpenApiParameter("fail_on", str, many=True, description="Findings to fail on: any, probes, or a scanner's name."),
    OpenApiParameter("max_findings", int, description="How many of those may pass. By default 0."),
    OpenApiParameter("format", str, enum=["json", "junit", "markdown"]),
    _GRADINGS,
]


def _figure(text: str = "") -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=text or None)


class DifferenceSerializer(serializers.Serializer):
    pairs = serializers.IntegerField()
    difference = _figure("The candidate less the base.")
    stderr = _figure()
    low = _figure("The 95% interval's lower end.")
    high = _figure()
    p_value = _figure("From the two-sided sign-flip test.")
    clustered_p_value = _figure("Where scenarios have clusters, the interval and the gate go by this one.")
    better = serializers.IntegerField()
    worse = serializers.IntegerField()


class SliceSerializer(DifferenceSerializer):
    tag = serializers.CharField()
    adjusted_p_value = serializers.FloatField(help_text="With Holm's correction for testing every slice.")


class SideSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    model = serializers.CharField()
    url = serializers.CharField()
    grading = serializers.IntegerField(allow_null=True)
    grader = serializers.CharField(allow_null=True)
    mean = _figure("Over the paired scenarios only.")
    run_mean = _figure("Over all of its `scored_scenarios`.")
    scored_scenarios = serializers.IntegerField()


class LeftOutSerializer(serializers.Serializer):
    base_only = serializers.IntegerField()
    candidate_only = serializers.IntegerField()
    unscored = serializers.IntegerField(help_text="In both runs, but without a score in one of them.")


class FlipSerializer(serializers.Serializer):
    scenario = serializers.CharField()
    input = serializers.CharField()
    base = serializers.FloatField()
    candidate = serializers.FloatField()
    base_rollout = serializers.IntegerField()
    candidate_rollout = serializers.IntegerField()


class ComparisonSerializer(DifferenceSerializer):
    test = serializers.ChoiceField(["exact", "simulated", "normal"], allow_null=True)
    detectable = _figure("The smallest true difference that this sample would show four times in five.")
    clusters = serializers.IntegerField(allow_null=True)
    clustered_stderr = _figure("Where scenarios have clusters, the interval uses this one.")
    base = SideSerializer()
    candidate = SideSerializer()
    covers = serializers.CharField(allow_null=True, help_text="What part the pairs are, unless they are everything.")
    scores_are_shares = serializers.BooleanField(help_text="Every score of both runs is from 0 to 1.")
    left_out = LeftOutSerializer()
    slices = SliceSerializer(many=True)
    flipped = FlipSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())


class GateSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome])
    reason = serializers.CharField()
    more_scenarios = serializers.IntegerField(allow_null=True, help_text="Roughly how many more would settle it.")
    rule = serializers.DictField()
    run = SummarySerializer()
    baseline = SummarySerializer(allow_null=True)
    comparison = ComparisonSerializer(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())


class Compare(Route):
    @extend_schema(
        parameters=[*(OpenApiParameter(name, int, required=True) for name in ("base", "candidate")), _GRADINGS],
        responses=ComparisonSerializer,
    )
    def get(self, request: Request) -> Response:
        """The paired difference between two runs, on the scenarios that both have scored."""
        return Response(compare_runs(ComparisonRequest.parse(query_fields(request.query_params))))
