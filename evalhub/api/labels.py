from typing import Any

from django.http import StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.analysis import parameters_of
from evalhub.api.base import IdFilter, Resource
from evalhub.api.rubric_shapes import LabelsImported, NextToReview
from evalhub.api.views import AnyAccept
from evalhub.engine.core.errors import InputError
from runs.http import download, import_uploaded_labels, query_fields
from runs.models import Grading, Sampling
from runs.results.labels import all_labels, label_fields
from runs.review.labelling import NewLabel, add_label, remove_label, reviewable
from runs.review.queue import QueueRequest, next_item
from runs.review.sheets import SheetRequest, blank_sheet, filled_sheet

OF_GRADING = OpenApiParameter("grading", int, required=True)
CSV: Any = {(200, "text/csv"): OpenApiTypes.STR}


class LabelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    grading = serializers.IntegerField()
    rollout = serializers.IntegerField()
    criterion = serializers.IntegerField(help_text="Its number in the rubric.")
    turn = serializers.IntegerField()
    verdict = serializers.CharField()
    comment = serializers.CharField()
    reviewer = serializers.CharField()
    sampling = serializers.CharField()
    stale = serializers.BooleanField(help_text="Its live trace has changed since, so it counts for nothing.")
    labelled_at = serializers.CharField()


class LabelFileSerializer(serializers.Serializer):
    file = serializers.FileField()
    reviewer = serializers.CharField(required=False, help_text="For the rows that name none.")
    sampling = serializers.ChoiceField(Sampling.choices, required=False, help_text="For the rows that name none.")


class LabelFilter(filters.FilterSet):
    run = IdFilter("grading__run")
    grading = IdFilter()
    rollout = IdFilter()
    reviewer = filters.CharFilter()
    stale = filters.BooleanFilter()


class Labels(Resource):
    """People's verdicts, against which a judge is checked."""

    queryset = all_labels().filter(grading__run__draft_of=None).select_related("criterion")
    serializer_class = LabelSerializer
    filterset_class = LabelFilter
    write_role = Role.RESEARCHER

    @property
    def grading(self) -> Grading:
        if self.grading_id is None:
            raise InputError('Name the "grading" in the query.')
        return reviewable(self.grading_id)

    def list(self, request: Request) -> Response:
        return self.page_of(self.filter_queryset(self.get_queryset()), LabelSerializer, label_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(label_fields(self.get_object()))

    @extend_schema(request=NewLabel, responses={201: LabelSerializer})
    def create(self, request: Request) -> Response:
        """It replaces the same reviewer's earlier label on the same verdict."""
        return Response(label_fields(add_label(NewLabel.parse(self.body), caller_of(request))), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Your own, or as an admin anyone's."""
        remove_label(int(pk), caller_of(request))
        return Response(status=204)

    @extend_schema(parameters=[OF_GRADING, *parameters_of(QueueRequest)], responses=NextToReview)
    @action(detail=False)
    def next(self, request: Request) -> Response:
        """What to label next, without the judge's verdict. Its rollout is held for this reviewer."""
        wanted = QueueRequest.parse(query_fields(request.query_params, "grading"))
        return Response({"item": next_item(self.grading, wanted, caller_of(request))})

    @extend_schema(parameters=[OF_GRADING, *parameters_of(SheetRequest)], responses=CSV)
    @action(detail=False, content_negotiation_class=AnyAccept)
    def sheet(self, request: Request) -> StreamingHttpResponse:
        """A blank sheet to label offline."""
        wanted = SheetRequest.parse(query_fields(request.query_params, "grading"))
        return download(blank_sheet(self.grading, wanted, caller_of(request)), "text/csv", "to-label.csv")

    @extend_schema(parameters=[OF_GRADING], responses=CSV)
    @action(detail=False, content_negotiation_class=AnyAccept)
    def export(self, request: Request) -> StreamingHttpResponse:
        return download(filled_sheet(self.grading), "text/csv", "labels.csv")

    @extend_schema(parameters=[OF_GRADING], request=LabelFileSerializer, responses={201: LabelsImported})
    @action(["post"], detail=False, url_path="import", parser_classes=[MultiPartParser])
    def import_file(self, request: Request) -> Response:
        """All of a file's labels, or none."""
        return Response(import_uploaded_labels(self.grading, request.FILES, request.POST, caller_of(request)), 201)
