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
    """Reading needs the view's `read_role`, by default viewer, and writing its `write_role`, by default admin."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        request.user.require(getattr(view, "read_role", Role.VIEWER))
        if hasattr(view, "least_role"):
            view.write_role = view.least_role or Role.ADMIN
            request.user.require(view.least_role or Role.VIEWER)
        if request.method not in SAFE_METHODS:
            if isinstance(request.auth, Token) and request.auth.read_only:
                raise ForbiddenError("This token is read-only.")
            request.user.require(getattr(view, "write_role", Role.ADMIN))
        return True


def caller_of(request: Request) -> Caller:
    assert isinstance(request.user, User)
    return Caller(request.user)
