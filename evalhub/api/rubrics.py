from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.base import Resource
from evalhub.api.rubric_shapes import RubricDiff, RubricHealth, RubricHistory, RubricPreview
from evalhub.api.summaries import SummarySerializer
from evalhub.api.uploads import is_upload, source_of
from evalhub.api.views import AnyAccept
from evalhub.engine.core.criteria import ABOUTS, SCORINGS, VERDICTS
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.operations.rubrics import NewDraft, NewPreview
from rubrics import services
from rubrics.models import RubricVersion, VersionStatus
from rubrics.queries import as_yaml, curated, diff_versions, find_version, history_of, version_fields
from runs.curation.criterion_health import health_of
from runs.curation.drafting import start_draft
from runs.curation.preview_report import preview_of
from runs.curation.previews import start_preview
from runs.http import download, require_known, whole_number
from runs.results.lookup import find_run
from runs.results.summary import summarise

FORCE = "Replace or discard the draft even if somebody else made its last edit."


class CriterionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField()
    weight = serializers.FloatField(default=1.0, help_text="Negative for something that should not happen.")
    tags = serializers.ListField(child=serializers.CharField(), required=False)
    category = serializers.CharField(required=False, allow_blank=True)
    must_pass = serializers.BooleanField(required=False)
    about = serializers.ChoiceField(ABOUTS, required=False)
    grader = serializers.CharField(required=False, allow_blank=True, help_text="Empty for a judge.")
    grader_options = serializers.DictField(required=False)
    target = serializers.JSONField(required=False, allow_null=True, help_text="For its grader, in place of the row's.")
    depth = serializers.IntegerField(required=False, help_text="One that deeper ones follow is their group.")


class RubricSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    version = serializers.IntegerField(read_only=True)
    status = serializers.CharField(read_only=True, help_text="draft, published or retired.")
    description = serializers.CharField(required=False)
    scoring = serializers.ChoiceField(SCORINGS, required=False)
    verdicts = serializers.ChoiceField(VERDICTS, required=False)
    criteria = CriterionSerializer(many=True)
    draft = serializers.BooleanField(write_only=True, required=False, help_text="Do not publish it.")
    force = serializers.BooleanField(write_only=True, required=False, help_text=FORCE)


class RubricFileSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField(required=False)
    draft = serializers.BooleanField(required=False)
    force = serializers.BooleanField(required=False, help_text=FORCE)
    reuse = serializers.BooleanField(required=False, help_text="Return an earlier version that equals it, if one does.")


class RubricFilter(filters.FilterSet):
    name = filters.CharFilter("rubric__name")
    status = filters.ChoiceFilter(choices=VersionStatus.choices[:3])


def _is_set(value: Any) -> bool:
    return serializers.BooleanField().to_internal_value(value or False)


def _shown(version: RubricVersion, status: int = 200) -> Response:
    return Response(RubricSerializer(version_fields(version)).data, status)


class Rubrics(Resource):
    """Versions of rubrics."""

    queryset = curated(RubricVersion.objects.all())
    serializer_class = RubricSerializer
    filterset_class = RubricFilter
    parser_classes = [JSONParser, MultiPartParser]
    order = "-id"
    write_role = Role.CURATOR

    @property
    def shared(self) -> RubricVersion:
        """A scenario's or a bundle's own rubric can be read, and not curated."""
        return get_object_or_404(self.get_queryset().filter(rubric__shared=True), pk=self.kwargs["pk"])

    def list(self, request: Request) -> Response:
        versions = self.filter_queryset(self.get_queryset()).filter(rubric__shared=True).prefetch_related("criteria")
        return self.page_of(versions, RubricSerializer, version_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return _shown(self.get_object())

    @extend_schema(parameters=[OpenApiParameter("reference", required=True, description="NAME, NAME@2 or NAME@draft.")])
    @action(detail=False, filter_backends=[])
    def find(self, request: Request) -> Response:
        return _shown(find_version(request.query_params.get("reference", "")))

    @extend_schema(
        request={"application/json": RubricSerializer, "multipart/form-data": RubricFileSerializer},
        responses={201: RubricSerializer},
    )
    def create(self, request: Request) -> Response:
        """Publish a rubric, or store it as a draft. Under a name that is taken, it is the next version."""
        if not is_upload(request):  # a mistyped "draft" would publish it, which cannot be undone
            require_known(self.body, [*RubricSerializer().fields, "reuse"], "field")
        rubric = read_rubric(source_of(request, self.body, "criteria"))
        if is_upload(request):
            rubric.name = str(self.body.get("name") or rubric.name)
        draft, reuse, force = (_is_set(self.body.get(name)) for name in ("draft", "reuse", "force"))
        return _shown(services.store_rubric(rubric, caller_of(request).user, draft, reuse, force), 201)

    @extend_schema(parameters=[OpenApiParameter("force", bool, description=FORCE)])
    def destroy(self, request: Request, pk: str) -> Response:
        """Discard a draft."""
        services.discard(self.shared, caller_of(request).user, _is_set(request.query_params.get("force")))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def publish(self, request: Request, pk: str) -> Response:
        """A draft, or a retired version again."""
        return _shown(services.publish(self.shared, caller_of(request).user))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retire(self, request: Request, pk: str) -> Response:
        """No new grading can use it. Those that have stay."""
        return _shown(services.retire(self.shared, caller_of(request).user))

    @extend_schema(responses={(200, "application/yaml"): OpenApiTypes.OBJECT})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        version = self.get_object()
        return download([as_yaml(version)], "application/yaml", f"{version.rubric.name}.yaml")

    @extend_schema(
        parameters=[OpenApiParameter("before", int, description="A version's id. By default the one before it.")],
        responses=RubricDiff,
    )
    @action(detail=True)
    def diff(self, request: Request, pk: str) -> Response:
        before = whole_number(request.query_params, "before")
        return Response(
            diff_versions(get_object_or_404(self.get_queryset(), pk=before) if before else None, self.get_object())
        )

    @extend_schema(responses=RubricHistory)
    @action(detail=True)
    def history(self, request: Request, pk: str) -> Response:
        """Who changed what, in every version, newest first."""
        return Response({"changes": history_of(self.get_object().rubric)})

    @extend_schema(responses=RubricHealth)
    @action(detail=True)
    def health(self, request: Request, pk: str) -> Response:
        """For each criterion: how often it is met, whether it separates or repeats, and its agreement with people."""
        return Response({"criteria": health_of(self.shared)})

    @extend_schema(methods=["GET"], responses=RubricPreview)
    @extend_schema(methods=["POST"], request=NewPreview, responses={201: RubricPreview})
    @action(["get", "post"], detail=True, parser_classes=[JSONParser])
    def preview(self, request: Request, pk: str) -> Response:
        """Post to try a draft on the runs that earlier versions graded. Then get it until it is over."""
        version = self.shared
        if request.method == "POST":
            start_preview(version, NewPreview.parse(self.body), caller_of(request))
        return Response(preview_of(version.rubric), 201 if request.method == "POST" else 200)

    @extend_schema(request=NewDraft, responses={201: SummarySerializer})
    @action(["post"], detail=False, parser_classes=[JSONParser])
    def draft(self, request: Request) -> Response:
        """Have a model write criteria. They are in the rubric's draft when the run that this returns is completed."""
        return Response(
            summarise(find_run(start_draft(NewDraft.parse(self.body), caller_of(request)).pk)).model_dump(mode="json"),
            201,
        )
