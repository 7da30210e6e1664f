from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.api.base import Resource
from runs.execution.endpoints import add_model, model_fields
from runs.models import Endpoint
from runs.requests import ModelChange, NewModel


class PriceSerializer(serializers.Serializer):
    """US dollars per million tokens."""

    input = serializers.FloatField()
    cached = serializers.FloatField(allow_null=True)
    output = serializers.FloatField()
    cache_write = serializers.FloatField(allow_null=True)

    class Meta:
        ref_name = "StoredPrice"


class ModelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    model = serializers.CharField(help_text="PROVIDER/NAME.")
    base_url = serializers.CharField()
    api_key_env = serializers.CharField()
    price = PriceSerializer(allow_null=True, help_text="Null for the list price.")
    requests_per_minute = serializers.IntegerField(allow_null=True)
    model_options = serializers.DictField()


class Models(mixins.DestroyModelMixin, Resource):
    """Stored models. Only admins change them. A key is never stored: only the name of its variable is."""

    queryset = Endpoint.objects.all()
    serializer_class = ModelSerializer
    filterset_fields = ["name"]

    def list(self, request: Request) -> Response:
        return self.page_of(self.filter_queryset(self.get_queryset()), ModelSerializer, model_fields)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(model_fields(self.get_object()))

    @extend_schema(request=NewModel, responses={201: ModelSerializer})
    def create(self, request: Request) -> Response:
        return Response(model_fields(add_model(NewModel.parse(self.body), Endpoint())), 201)

    @extend_schema(request=NewModel)
    def update(self, request: Request, pk: str) -> Response:
        return Response(model_fields(add_model(NewModel.parse(self.without_id), self.get_object())))

    @extend_schema(request=ModelChange)
    def partial_update(self, request: Request, pk: str) -> Response:
        endpoint, changes = self.get_object(), ModelChange.parse(self.without_id).model_dump(exclude_unset=True)
        kept = {name: value for name, value in model_fields(endpoint).items() if name != "id"}
        return Response(model_fields(add_model(NewModel.parse(kept | changes), endpoint)))

    @property
    def without_id(self) -> dict[str, object]:
        """So that a model can be read, changed and sent back."""
        return {name: value for name, value in self.body.items() if name != "id"}
