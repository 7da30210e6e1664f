from typing import Literal

from django.conf import settings
from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role, Token, User
from evalhub.accounts.services import add_user, create_link_path, create_token, find_token, find_user, token_fields
from evalhub.api.access import caller_of
from evalhub.api.base import Resource
from evalhub.engine.core.options import Options


class NewToken(Options):
    name: str = Field(min_length=1, max_length=100)
    read_only: bool = False
    user: str = ""
    """Admins only. By default the caller."""


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    user = serializers.CharField()
    read_only = serializers.BooleanField()  # type: ignore[assignment]
    created_at = serializers.CharField()


class SecretSerializer(TokenSerializer):
    token = serializers.CharField(help_text="It cannot be shown again.")


class Tokens(mixins.DestroyModelMixin, Resource):
    """Your own API tokens, or everyone's if you are an admin. Deleting one revokes it."""

    queryset = Token.objects.select_related("user")
    serializer_class = TokenSerializer
    filterset_fields = ["name"]
    order = "-id"
    write_role = Role.VIEWER

    def get_queryset(self) -> QuerySet[Token]:
        user = self.request.user
        tokens: QuerySet[Token] = super().get_queryset()
        return tokens if isinstance(user, User) and user.can_administer else tokens.filter(user=user.pk or 0)

    def list(self, request: Request) -> Response:
        return self.page_of(self.filter_queryset(self.get_queryset()), TokenSerializer, token_fields)

    @extend_schema(request=NewToken, responses={201: SecretSerializer})
    def create(self, request: Request) -> Response:
        asked, user = NewToken.parse(self.body), caller_of(request).user
        assert user
        if asked.user not in ("", user.username):
            user.require(Role.ADMIN, "Making a token for another user")
            user = find_user(asked.user)
        token = find_token(secret := create_token(user, asked.name, asked.read_only))
        if token is None:
            raise serializers.ValidationError(f"{user} is not an active user.")
        return Response(token_fields(token) | {"token": secret}, 201)


class NewUser(Options):
    name: str = Field(min_length=1, max_length=150)
    role: Literal["viewer", "researcher", "curator", "admin"] = "researcher"


class UserSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="username")
    role = serializers.ChoiceField(Role.choices)
    is_active = serializers.BooleanField()


class UserFilter(filters.FilterSet):
    name = filters.CharFilter("username")
    role = filters.ChoiceFilter(choices=Role.choices)


class LinkSerializer(serializers.Serializer):
    sign_in = serializers.CharField(help_text="A one-time link. Only its path, unless EVALHUB_URL is set.")


class Users(mixins.ListModelMixin, Resource):
    """Admins only."""

    queryset = User.objects.all()
    serializer_class = UserSerializer
    filterset_class = UserFilter
    read_role = Role.ADMIN

    @extend_schema(request=NewUser, responses={201: UserSerializer})
    def create(self, request: Request) -> Response:
        asked = NewUser.parse(self.body)
        return Response(UserSerializer(add_user(asked.name, asked.role)).data, 201)

    @extend_schema(request=None, responses={201: LinkSerializer})
    @action(["post"], detail=True)
    def link(self, request: Request, pk: str) -> Response:
        return Response({"sign_in": settings.PUBLIC_URL + create_link_path(self.get_object())}, 201)
