"""Additions to the generated OpenAPI schema."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

import evalhub.api.openapi  # noqa: F401


class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class ErrorSerializer(serializers.Serializer):
    error = ErrorDetailSerializer()


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer, "response").ref
            content = {"application/json": {"schema": error}}
            operation["responses"]["4XX"] = {"description": "The request was refused.", "content": content}
        return operation


def tidy(result: Any, **_: Any) -> Any:
    """Makes the schema the same on both databases, and lets a value of any type be null."""
    if isinstance(result, list):
        return [tidy(item) for item in result]
    if not isinstance(result, dict):
        return result
    if result.get("oneOf") == [{}, {"type": "null"}]:  # null would match both
        del result["oneOf"]
    if result.get("maximum") in (2**31 - 1, 2**63 - 1):
        result = {key: value for key, value in result.items() if key not in ("maximum", "format")}
    if result.get("minimum") in (-(2**31), -(2**63)):
        del result["minimum"]
    return {key: tidy(value) for key, value in result.items()}
