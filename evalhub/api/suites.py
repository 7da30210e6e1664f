from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.audits import SuiteAudits
from evalhub.api.rubrics import CriterionSerializer
from evalhub.api.summaries import SuiteSerializer
from evalhub.api.uploads import is_upload, source_of
from evalhub.engine.core.options import Options
from evalhub.engine.formats.answer_key import FORMS
from evalhub.engine.formats.read_options import FIELDS
from evalhub.engine.formats.shape import without
from evalhub.engine.formats.suites import SuiteFile, read_suite
from runs.http import read_uploaded_suite, whole_number
from runs.models import Suite
from runs.suites.reading import PREVIEW_ROWS, preview_fields, stored_row_fields, suite_fields
from runs.suites.storing import store_suite
from runs.training.requests import TrainingMark
from runs.training.scenarios import mark_suite


class RowCriterionSerializer(CriterionSerializer):
    id = None  # type: ignore[assignment]


class RowSerializer(serializers.Serializer):
    id = serializers.CharField()
    key = serializers.CharField(help_text="A hash of the input, target, options, tools and world.")
    input = serializers.ListField(child=serializers.JSONField())
    target = serializers.JSONField(allow_null=True)
    choices = serializers.ListField(child=serializers.CharField(), help_text="Its options, without their letters.")
    tools = serializers.ListField(child=serializers.JSONField())
    world = serializers.JSONField(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())
    cluster = serializers.CharField()
    hint = serializers.CharField()
    metadata = serializers.JSONField()
    rubric = RowCriterionSerializer(many=True)


class ProblemSerializer(serializers.Serializer):
    id = serializers.CharField()
    place = serializers.CharField()
    problem = serializers.CharField()


class GradedAsSerializer(serializers.Serializer):
    kind = serializers.CharField()
    description = serializers.CharField()
    rows = serializers.IntegerField()


class PreviewSerializer(serializers.Serializer):
    name = serializers.CharField()
    format = serializers.CharField()
    size = serializers.IntegerField()
    grader = serializers.CharField()
    graded_as = GradedAsSerializer(many=True, help_text="Under the `answer` grader, the rows of each kind of target.")
    prompt = serializers.ListField(child=serializers.JSONField(), help_text="The first row's messages, as sent.")
    unsent = serializers.ListField(child=serializers.CharField(), help_text="Columns that the model is not sent.")
    notes = serializers.ListField(child=serializers.CharField())
    template_notes = serializers.ListField(child=serializers.CharField())
    problems = ProblemSerializer(many=True, help_text="With its worlds, as `evalhub check` finds them.")
    rows = RowSerializer(many=True)


class TargetFormSerializer(serializers.Serializer):
    target_is = serializers.ChoiceField(
        list(FORMS), required=False, help_text="How targets name options, where the rows do not show it."
    )


class SuiteFileSerializer(TargetFormSerializer):
    file = serializers.FileField()
    answers = serializers.FileField(required=False, help_text="A second file, with each id's target.")
    name = serializers.CharField(required=False)
    sheet = serializers.CharField(required=False)
    encoding = serializers.CharField(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {f"{name}_column": serializers.CharField(required=False) for name in FIELDS}


class SuiteRowsSerializer(TargetFormSerializer):
    name = serializers.CharField()
    description = serializers.CharField(required=False)
    grader = serializers.CharField(required=False)
    rows = serializers.ListField(child=serializers.DictField())


class PreviewRowsSerializer(SuiteRowsSerializer):
    system = serializers.CharField(required=False)
    template = serializers.CharField(required=False)


class PreviewFileSerializer(SuiteFileSerializer):
    system = serializers.CharField(required=False)
    template = serializers.CharField(required=False)


class PreviewPrompt(Options):
    system: str = ""
    template: str = ""


BODIES = {"application/json": SuiteRowsSerializer, "multipart/form-data": SuiteFileSerializer}
LATEST = OpenApiParameter("latest", bool, description="Rows that equal only an earlier version make a new one.")
PREVIEW_BODIES = {"application/json": PreviewRowsSerializer, "multipart/form-data": PreviewFileSerializer}


class Suites(SuiteAudits):
    queryset = Suite.objects.all()
    serializer_class = SuiteSerializer
    parser_classes = [JSONParser, MultiPartParser]
    filterset_fields = ["name"]
    order = "-id"
    write_role = Role.RESEARCHER

    def list(self, request: Request) -> Response:
        return self.page_of(self.filter_queryset(self.get_queryset()), SuiteSerializer, suite_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(SuiteSerializer(suite_fields(self.get_object())).data)

    @extend_schema(request=TrainingMark)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Mark every version of its name as for training, or not. Only a curator may take the mark off."""
        mark_suite(suite := self.get_object(), TrainingMark.parse(self.body).for_training, caller_of(request))
        return Response(SuiteSerializer(suite_fields(suite)).data)

    def read(self, *others: str) -> SuiteFile:
        """`others` are keys of a JSON body that are no part of the suite."""
        if is_upload(self.request):
            return read_uploaded_suite(self.request.FILES, self.request.POST)
        return read_suite(source_of(self.request, without(self.body, *others), "rows"))

    @extend_schema(request=BODIES, parameters=[LATEST], responses={201: SuiteSerializer})
    def create(self, request: Request) -> Response:
        """Store a suite. Under a name that is taken it becomes the next version, unless it equals a stored one."""
        as_latest = serializers.BooleanField().to_internal_value(request.query_params.get("latest", False))
        suite = store_suite(self.read(), user=caller_of(request).user, as_latest=as_latest)
        return Response(SuiteSerializer(suite_fields(suite)).data, 201)

    @extend_schema(request=PREVIEW_BODIES, parameters=[OpenApiParameter("rows", int)], responses=PreviewSerializer)
    @action(["post"], detail=False)
    def preview(self, request: Request) -> Response:
        """How a file would be read, with its first prompt and first rows. Nothing is stored."""
        rows = whole_number(request.query_params, "rows")
        given = request.POST if is_upload(request) else self.body
        prompt = PreviewPrompt.parse({name: given[name] for name in PreviewPrompt.model_fields if name in given})
        file, count = self.read(*PreviewPrompt.model_fields), PREVIEW_ROWS if rows is None else rows
        return Response(PreviewSerializer(preview_fields(file, count, prompt.system, prompt.template)).data)

    @extend_schema(responses=RowSerializer(many=True), filters=False)
    @action(detail=True)
    def rows(self, request: Request, pk: str) -> Response:
        self.order = "position"
        rows = self.get_object().rows.select_related("scenario", "rubric").prefetch_related("rubric__criteria")
        return self.page_of(rows, RowSerializer, stored_row_fields)
