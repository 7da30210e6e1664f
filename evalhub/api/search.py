from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.analysis import parameters_of
from evalhub.api.rollouts import RolloutSerializer
from evalhub.api.strictness import Route
from runs.search.finding import Search, search


class HitSerializer(RolloutSerializer):
    run_name = serializers.CharField()
    model = serializers.CharField()
    threshold = serializers.FloatField(help_text="The score from which it passes.")
    matches = serializers.IntegerField(help_text="How many of its steps and notes match.")
    event = serializers.IntegerField(allow_null=True, help_text="The sequence number of the first, which `url` opens.")
    kind = serializers.CharField(allow_null=True, help_text='The kind of that event, or "note".')
    actor = serializers.CharField(allow_null=True)
    snippet = serializers.CharField(help_text="Plain text.")
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end of each match in the snippet, in code points.",
    )


class SearchResultSerializer(serializers.Serializer):
    rollouts = HitSerializer(many=True)
    next_before = serializers.IntegerField(allow_null=True, help_text="Send it as `before` for the next page.")
    warnings = serializers.ListField(child=serializers.CharField())


class SearchRollouts(Route):
    @extend_schema(parameters=parameters_of(Search), responses=SearchResultSerializer)
    def get(self, request: Request) -> Response:
        """The rollouts that have these words in one of their steps or notes, newest first."""
        return Response(search(Search.parse({name: text for name, text in request.query_params.items() if text})))
