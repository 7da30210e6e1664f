from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.analysis import WHERE, PairSerializer, parameters_of
from evalhub.api.base import GRADING, IdFilter, Resource, TokensSerializer
from evalhub.api.worlds import GraphSerializer, StateSerializer
from evalhub.engine.core.text import clean_text
from evalhub.operations.filters import Where
from evalhub.operations.training import CreditQuery
from runs.analysis.diff import diff_rollouts
from runs.analysis.world import graph_of, state_of
from runs.http import query_fields, whole_number
from runs.models import Grading, Rollout, RolloutStatus
from runs.results.filters import narrow
from runs.results.lookup import find_grading, find_run
from runs.results.rollouts import find_rollout, rollout_fields, with_scores
from runs.results.transcripts import load_transcripts
from runs.training.credit import Credit, credit_of


class RolloutSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.CharField()
    run = serializers.IntegerField()
    scenario = serializers.CharField(help_text="The suite row's own id.")
    sample = serializers.IntegerField()
    status = serializers.ChoiceField(RolloutStatus.choices)
    score = serializers.FloatField(allow_null=True)
    reference_free = serializers.BooleanField()
    mistake = serializers.CharField(allow_null=True)
    stop_reason = serializers.CharField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    grading_error = serializers.CharField(allow_null=True)
    tokens = TokensSerializer()
    cost_usd = serializers.FloatField(allow_null=True)
    latency_s = serializers.FloatField(allow_null=True)
    waited_s = serializers.FloatField(allow_null=True)
    model_calls = serializers.IntegerField()
    cached_calls = serializers.IntegerField()
    tool_calls = serializers.IntegerField()

    def get_fields(self) -> dict[str, serializers.Field]:
        text = "For a strategy's step, the rollout that it is of."
        return super().get_fields() | {"parent": serializers.IntegerField(allow_null=True, help_text=text)}


class RolloutDetailSerializer(RolloutSerializer):
    target = serializers.JSONField(allow_null=True)
    output = serializers.CharField(allow_null=True)
    messages = serializers.ListField(child=serializers.JSONField())


class DiffSerializer(serializers.Serializer):
    left = RolloutSerializer()
    right = RolloutSerializer()
    first_difference = serializers.IntegerField(allow_null=True, help_text="An index into `steps`.")
    first_different_action = serializers.IntegerField(allow_null=True, help_text="The same, for tool calls alone.")
    steps = PairSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())


class RolloutFilter(filters.FilterSet):
    run = IdFilter()
    status = filters.ChoiceFilter(choices=RolloutStatus.choices)


def _grading_asked_for(request: Request) -> Grading | None:
    run_id, grading_id = (whole_number(request.query_params, name) for name in ("run", "grading"))
    if run_id is not None:
        return find_grading(find_run(run_id), grading_id)
    return None if grading_id is None else get_object_or_404(Grading, pk=grading_id)


class Rollouts(Resource):
    queryset = Rollout.objects.filter(parent=None, run__draft_of=None)
    serializer_class = RolloutSerializer
    filterset_class = RolloutFilter
    write_role = Role.RESEARCHER

    @extend_schema(parameters=[GRADING, *WHERE])
    def list(self, request: Request) -> Response:
        """In suite order, without their text."""
        grading, rollouts = _grading_asked_for(request), self.get_queryset()
        rollouts = with_scores(rollouts.filter(run=grading.run_id) if grading else rollouts, grading)
        rollouts = narrow(Where.of(request.query_params), rollouts, grading)
        return self.page_of(self.filter_queryset(rollouts), RolloutSerializer, rollout_fields)

    @extend_schema(parameters=[GRADING], responses=RolloutDetailSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        found = get_object_or_404(Rollout, pk=pk, run__draft_of=None)
        rollout = find_rollout(found.pk, find_grading(found.run, self.grading_id))
        transcript = load_transcripts([rollout.pk])[rollout.pk]
        texts = {
            "target": rollout.row.as_value().scenario.target,
            "output": transcript.output if transcript.last_reply else None,
            "messages": [message.to_dict(native=False) for message in transcript.messages],
        }
        return Response(RolloutDetailSerializer(rollout_fields(rollout) | texts).data)

    @extend_schema(parameters=[OpenApiParameter("other", int), GRADING], responses=DiffSerializer)
    @action(detail=True)
    def diff(self, request: Request, pk: str) -> Response:
        """Its steps beside another's. By default the other is one of the same scenario that went the other way."""
        return Response(diff_rollouts(int(pk), whole_number(request.query_params, "other"), self.grading_id))

    @extend_schema(parameters=parameters_of(CreditQuery), responses=Credit)
    @action(detail=True)
    def credit(self, request: Request, pk: str) -> Response:
        """Its advantage in its scenario's group, and that of each of its turns."""
        return Response(credit_of(find_rollout(int(pk)), CreditQuery.parse(query_fields(request.query_params))))

    @extend_schema(parameters=[GRADING], responses=GraphSerializer)
    @action(detail=True)
    def world(self, request: Request, pk: str) -> Response:
        """In a world of apps, the event graph, with what the oracle verifier made of each event."""
        rollout = find_rollout(int(pk))
        return Response(graph_of(rollout, find_grading(rollout.run, self.grading_id)))

    @extend_schema(parameters=[OpenApiParameter("event", int), OpenApiParameter("app", str)], responses=StateSerializer)
    @action(detail=True)
    def state(self, request: Request, pk: str) -> Response:
        """The apps' states after an event, and what it changed. Without one, at the end, and all that changed."""
        event, app = whole_number(request.query_params, "event"), clean_text(request.query_params.get("app", ""))
        return Response(state_of(find_rollout(int(pk)), event, app))
