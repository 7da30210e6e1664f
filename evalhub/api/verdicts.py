from django_filters import rest_framework as filters
from rest_framework import mixins, serializers

from evalhub.api.base import IdFilter, Resource, TokensSerializer
from evalhub.api.rubrics import CriterionSerializer
from runs.models import Verdict, VerdictStatus


class VerdictSerializer(serializers.ModelSerializer):
    criterion = CriterionSerializer(allow_null=True)
    tokens = TokensSerializer(source="usage")
    events = serializers.ListField(child=serializers.IntegerField(), help_text="The sequence numbers that it cites.")

    votes = serializers.ListField(child=serializers.DictField(), help_text="Each judge's own answer, for a panel.")

    class Meta:
        model = Verdict
        fields = [
            *("id", "grading", "rollout", "criterion", "source", "status"),
            *("value", "label", "reason", "events", "turn", "confidence", "votes", "disagreement", "reused"),
            *("details", "tokens", "cost_usd"),
        ]


class VerdictFilter(filters.FilterSet):
    run = IdFilter("grading__run")
    grading = IdFilter()
    rollout = IdFilter()
    criterion = IdFilter()
    status = filters.ChoiceFilter(choices=VerdictStatus.choices)


class Verdicts(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    """One for each rollout under a grader, and one for each criterion under a rubric. People's are under `labels`."""

    queryset = Verdict.objects.filter(grading__run__draft_of=None, grading__baseline=None, reviewer="").select_related(
        "criterion"
    )
    serializer_class = VerdictSerializer
    filterset_class = VerdictFilter
