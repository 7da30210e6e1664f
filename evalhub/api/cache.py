from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.strictness import Route
from runs.models import CachedResponse


class Cache(Route):
    @extend_schema(responses={200: inline_serializer("Cleared", {"cleared": serializers.IntegerField()})})
    def delete(self, request: Request) -> Response:
        """Empty the response cache. Admins only."""
        return Response({"cleared": CachedResponse.objects.all().delete()[0]})
