"""Who is calling, and what they may do."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from evalhub.accounts.models import Role, Token, User
from evalhub.accounts.services import find_token
from evalhub.engine.core.errors import ForbiddenError
from runs.jobs.caller import Caller


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if token := find_token(secret.strip()):
            return token.user, token
        raise AuthenticationFailed("The token is unknown or revoked. Make one with: evalhub token create NAME")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasRole(BasePermission):
    """A request needs its view's `least_role`. A read-only token may only read."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        if request.method not in SAFE_METHODS and isinstance(request.auth, Token) and request.auth.read_only:
            raise ForbiddenError("This token is read-only.")
        request.user.require(getattr(view, "least_role", Role.VIEWER))
        return True


def caller_of(request: Request) -> Caller:
    assert isinstance(request.user, User)
    return Caller(request.user)
