from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api.access import caller_of
from evalhub.api.base import Resource
from evalhub.engine.core.text import clean_text
from runs.http import whole_number
from runs.models import Note
from runs.review.notes import NewNote, add_note, all_notes, note_fields, remove_note


class NoteSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.CharField()
    run = serializers.IntegerField()
    rollout = serializers.IntegerField()
    event = serializers.IntegerField(allow_null=True, help_text="A sequence number, or null for the whole rollout.")
    text = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    author = serializers.CharField(allow_null=True, help_text="Null for the local command line.")
    created_at = serializers.CharField()


class Notes(Resource):
    queryset = Note.objects.none()
    serializer_class = NoteSerializer
    write_role = Role.RESEARCHER

    @extend_schema(parameters=[OpenApiParameter("rollout", int), OpenApiParameter("run", int), OpenApiParameter("tag")])
    def list(self, request: Request) -> Response:
        query = request.query_params
        notes = all_notes(whole_number(query, "rollout"), whole_number(query, "run"), clean_text(query.get("tag", "")))
        return self.page_of(notes, NoteSerializer, note_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(note_fields(get_object_or_404(all_notes(), pk=pk)))

    @extend_schema(request=NewNote, responses={201: NoteSerializer})
    def create(self, request: Request) -> Response:
        return Response(note_fields(add_note(NewNote.parse(self.body), caller_of(request))), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Your own, or as an admin anyone's."""
        remove_note(int(pk), caller_of(request))
        return Response(status=204)
