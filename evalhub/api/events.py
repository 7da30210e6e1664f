from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.base import IdFilter, Resource, TokensSerializer
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Kind
from runs.models import Event
from runs.results.events import PLAIN_FIELDS, SECONDS, event_fields, folded, input_fields
from runs.results.outline import with_text


class EventSerializer(serializers.ModelSerializer):
    rollout = serializers.IntegerField()
    duration_s = serializers.FloatField(allow_null=True)
    waited_s = serializers.FloatField(allow_null=True, help_text="In queues and retries, before it started.")
    sim_time_s = serializers.FloatField(allow_null=True, help_text="On a simulated clock.")
    sim_duration_s = serializers.FloatField(allow_null=True, help_text="What it took on that clock.")
    tokens = TokensSerializer()
    body = serializers.JSONField(allow_null=True, help_text="Null in a list if it is large: fetch the event itself.")

    class Meta:
        model = Event
        fields = [*PLAIN_FIELDS, *SECONDS, "rollout", "tokens", "body"]


class InputSerializer(serializers.Serializer):
    messages = serializers.ListField(child=serializers.JSONField())
    rebuilt = serializers.BooleanField(
        help_text="The import has no full record of the input, so these are inferred from the steps before the call."
    )


class EventFilter(filters.FilterSet):
    rollout = IdFilter()
    run = IdFilter("rollout__run")
    kind = filters.ChoiceFilter(choices=[(kind.value, kind.value) for kind in Kind])
    set_aside = IdFilter(help_text="The events of an interrupted start, by its number. Left out by default.")
    seq = IdFilter()
    find = filters.CharFilter(
        method="_find", help_text="With `rollout`: those that have this text, in any letter case."
    )

    def _find(self, events: QuerySet[Event], name: str, text: str) -> QuerySet[Event]:
        if not self.form.cleaned_data["rollout"]:
            raise InputError('"find" needs a "rollout". To look in every trace, use search/.')
        return with_text(events, text)


class Events(Resource):
    queryset = Event.objects.filter(rollout__run__draft_of=None)
    serializer_class = EventSerializer
    filterset_class = EventFilter

    def list(self, request: Request) -> Response:
        events = self.filter_queryset(self.get_queryset())
        if not request.query_params.get("set_aside"):
            events = events.filter(set_aside=0)
        return self.page_of(folded(events), EventSerializer, event_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(event_fields(self.get_object()))

    @extend_schema(responses=InputSerializer)
    @action(detail=True)
    def input(self, request: Request, pk: str) -> Response:
        """Every message that a model call was given."""
        return Response(input_fields(self.get_object()))
