from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.base import IdFilter, Resource
from runs.execution.gradings import make_primary
from runs.models import Grading, Status


class GradingSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="__str__")
    status = serializers.ChoiceField(Status.choices, source="stage.status")
    primary = serializers.SerializerMethodField()

    class Meta:
        model = Grading
        fields = [
            *("id", "run", "name", "status", "primary", "grader", "scorer", "rubric", "judge", "judge_spec"),
            *("purpose", "panel", "settings", "threshold", "package_version", "created_at"),
        ]

    def get_primary(self, grading: Grading) -> bool:
        return grading.run.grading_id == grading.pk


class GradingFilter(filters.FilterSet):
    run = IdFilter()


class Gradings(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    """The passes of a grader or a rubric over a run. To add one, post to the run's `grade`."""

    queryset = Grading.objects.filter(run__draft_of=None).select_related("run", "stage", "rubric__rubric")
    serializer_class = GradingSerializer
    filterset_class = GradingFilter
    write_role = Role.RESEARCHER

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def primary(self, request: Request, pk: str) -> Response:
        """Make this the grading that the run's summary reads."""
        make_primary(self.get_object(), caller_of(request))
        return Response(GradingSerializer(self.get_object()).data)
