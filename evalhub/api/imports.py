from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.base import TIMEOUT, Resource
from evalhub.api.summaries import SummarySerializer
from evalhub.api.waiting import wait_until
from runs.http import start_uploaded_import
from runs.models import ACTIVE, Status
from runs.transfer.imports.files import OUTCOMES
from runs.transfer.imports.report import all_imports, import_fields


class ImportedFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    outcome = serializers.ChoiceField(OUTCOMES, help_text='"known" means that it had been imported before.')
    message = serializers.CharField(help_text="Why it was skipped or refused.")
    runs = serializers.ListField(child=serializers.IntegerField())


class ImportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices, help_text="Failed if any file was refused, or none was a trace.")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    url = serializers.CharField()
    files = ImportedFileSerializer(many=True)
    runs = SummarySerializer(many=True, help_text="Empty in a list of imports.")
    created_at = serializers.CharField()


class UploadSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField())
    path = serializers.ListField(child=serializers.CharField(), required=False, help_text="Each file's, in its folder.")
    name = serializers.CharField(required=False)
    model = serializers.CharField(
        required=False, help_text="In place of the one that a file names. A bundle keeps its own."
    )
    merge = serializers.BooleanField(required=False, help_text="Make one run of all the files.")


class Imports(Resource):
    queryset = all_imports()
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]
    order = "-id"
    write_role = Role.RESEARCHER

    def list(self, request: Request) -> Response:
        return self.page_of(self.get_queryset(), ImportSerializer, lambda job: import_fields(job, with_runs=False))

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(import_fields(self.get_object()))

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Upload other tools' traces, or bundles. It returns once they are kept. Then ask the import's `wait`."""
        job = start_uploaded_import(request.FILES, request.POST, caller_of(request))
        return Response(import_fields(job), 202, headers={"Location": f"{request.path}{job.pk}/"})

    @extend_schema(parameters=[TIMEOUT])
    @action(detail=True)
    def wait(self, request: Request, pk: str) -> Response:
        """The import, as soon as it is neither queued nor running, or when the time is up."""
        wait_until(request, lambda: not self.get_queryset().filter(pk=pk, status__in=ACTIVE).exists())
        return self.retrieve(request, pk)
