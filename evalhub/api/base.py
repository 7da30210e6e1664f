"""What the resources share."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from evalhub.api.strictness import Route
from evalhub.engine.core.errors import InputError
from runs.http import whole_number

GRADING = OpenApiParameter("grading", int, description="A grading's id. By default the run's primary one.")
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, "header", description="Any text. Sent again with the same body, it starts nothing new."
)
TIMEOUT = OpenApiParameter("timeout", int, description="Seconds to wait at most: by default 30, and no more than 60.")


class Resource(Route, GenericViewSet):
    lookup_value_regex = r"[0-9]{1,18}"
    parser_classes: Any = [JSONParser]
    order = "id"

    def page_of(
        self, rows: QuerySet[Any], serializer: type[serializers.Serializer], fields: Callable[[Any], Any] | None = None
    ) -> Response:
        page = self.paginate_queryset(rows) or []
        return self.get_paginated_response(serializer(list(map(fields, page)) if fields else page, many=True).data)

    @property
    def grading_id(self) -> int | None:
        return whole_number(self.request.query_params, "grading")

    @property
    def idempotency_key(self) -> str:
        return self.request.headers.get("Idempotency-Key", "").strip()

    @property
    def body(self) -> dict[str, Any]:
        if not isinstance(self.request.data, dict):
            raise InputError("The body should be a JSON object.")
        return self.request.data


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def get_max_validator(self) -> None:
        return None

    def filter(self, rows: QuerySet[Any], value: int | None) -> QuerySet[Any]:
        # SQLite cannot take a larger number, and Django does not catch one that is meant for a foreign key.
        return rows.none() if abs(value or 0) >= 2**63 else super().filter(rows, value)


class TokensSerializer(serializers.Serializer):
    input = serializers.IntegerField(allow_null=True, help_text="Without cached tokens.")
    cache_read = serializers.IntegerField(allow_null=True)
    cache_write = serializers.IntegerField(allow_null=True)
    output = serializers.IntegerField(allow_null=True)
    reasoning = serializers.IntegerField(allow_null=True, help_text="A part of `output`.")
    total = serializers.IntegerField(allow_null=True)
