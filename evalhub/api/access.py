"""Who is calling, and what they may do."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from evalhub.accounts.models import Role, Token, User, includes
from evalhub.accounts.scope import enter
from evalhub.accounts.services import find_token
from evalhub.engine.core.errors import ForbiddenError
from runs.jobs.caller import Caller
from runs.scoping import scope_for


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
    """Sets the request's scope. It needs its view's `least_role` in some project, and a read-only token only reads.

    The role in the project that is meant is checked once the body has been read.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        token = request.auth if isinstance(request.auth, Token) else None
        if request.method not in SAFE_METHODS and token and token.read_only:
            raise ForbiddenError("This token is read-only.")
        enter(scope := scope_for(request.user, token))
        least = getattr(view, "least_role", Role.VIEWER)
        operation = getattr(view, "operation", None)
        if operation and operation.route.for_project_admins:
            if Role.ADMIN not in scope.roles.values():
                request.user.require_project_admin()
        elif least == Role.ADMIN or not any(includes(role, least) for role in scope.roles.values()):
            request.user.require(least)
        return True


def caller_of(request: Request) -> Caller:
    assert isinstance(request.user, User)
    return Caller(request.user)
