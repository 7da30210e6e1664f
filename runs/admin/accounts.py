"""The handlers of the operations on tokens and users."""

from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from evalhub.accounts import services
from evalhub.accounts.identities import await_identity
from evalhub.accounts.models import Identity, Role, Token, User
from evalhub.accounts.scope import current_scope, project_meant
from evalhub.engine.core.errors import InputError
from evalhub.operations.accounts import (
    AddUser,
    CreatedToken,
    CreateLink,
    CreateToken,
    LinkIdentity,
    ListIdentities,
    ListTokens,
    ListUsers,
    RevokeToken,
    StoredIdentity,
    StoredToken,
    StoredUser,
    UnlinkIdentities,
    UserLink,
)
from evalhub.operations.base import Rows
from runs.jobs.caller import Caller
from runs.results.lookup import find_row
from runs.scoping import project_named, scope_for

LEFT_PROJECT = "(a project that you have left)"


def address_file() -> Path:
    """The file that holds the address at which this data folder was last served."""
    return Path(settings.HOME) / "address"


def create_token(request: CreateToken, caller: Caller) -> CreatedToken:
    user = caller.user
    if not user or request.user not in ("", user.username):
        caller.require(Role.ADMIN, "Making a token for another user")
        user = services.find_user(request.user)
    if not user.is_active:
        raise InputError(f"{user} is not an active user.")
    scope = current_scope()
    project = project_named(request.project, scope) if request.project else None
    if scope.is_limited:  # a limited token makes none that is wider
        project = project_meant()
    if project and project not in scope_for(user).roles:
        raise InputError(f"{user} is not in the project {scope.names[project]}. Add them to it first.")
    secret = services.create_token(user, request.name, request.read_only, project)
    limit = scope.names[project] if project else None
    return CreatedToken.of(services.find_token(secret), user=user.username, project=limit, token=secret)


def list_tokens(request: ListTokens, caller: Caller) -> Rows[StoredToken]:
    return Rows(_tokens_of(caller).filter(**{"name": request.name} if request.name else {}), token_result(), "-id")


def token_result() -> Callable[[Token], StoredToken]:
    """The function that describes a token, naming only the projects that the caller can see."""
    names = current_scope().names

    def result(token: Token) -> StoredToken:
        limit = names.get(token.project_id, LEFT_PROJECT) if token.project_id else None
        return StoredToken.of(token, user=token.user.username, project=limit)

    return result


def revoke_token(request: RevokeToken, caller: Caller) -> None:
    find_row(_tokens_of(caller), request.token).delete()


def _tokens_of(caller: Caller) -> QuerySet[Token]:
    tokens = Token.objects.select_related("user")
    if current_scope().is_limited:
        tokens = tokens.filter(project=current_scope().project or 0)
    return tokens.filter(user=caller.user) if caller.user and not caller.user.can_administer else tokens


@transaction.atomic
def add_user(request: AddUser, caller: Caller) -> StoredUser:
    user = services.add_user(request.name, request.role)
    if request.email:
        await_identity(user, request.email, "")
    return _user_result(user)


def link_identity(request: LinkIdentity, caller: Caller) -> StoredIdentity:
    return _identity_result(await_identity(find_row(User.objects.all(), request.user), request.email, request.subject))


def list_identities(request: ListIdentities, caller: Caller) -> Rows[StoredIdentity]:
    return Rows(find_row(User.objects.all(), request.user).identities.all(), _identity_result)


def unlink_identities(request: UnlinkIdentities, caller: Caller) -> None:
    find_row(User.objects.all(), request.user).identities.all().delete()


def _identity_result(identity: Identity) -> StoredIdentity:
    known = {name: getattr(identity, name) or None for name in ("issuer", "subject", "email")}
    return StoredIdentity(user=identity.user.username, **known)


def list_users(request: ListUsers, caller: Caller) -> Rows[StoredUser]:
    if not caller.user and request.role == Role.ADMIN:
        services.find_user()  # a new installation gets its first admin when one is first looked for
    wanted = {column: value for column, value in (("username", request.name), ("role", request.role)) if value}
    return Rows(User.objects.filter(**wanted), _user_result)


def create_link(request: CreateLink, caller: Caller) -> UserLink:
    served_at = address_file().read_text() if not caller.user and address_file().exists() else ""
    path = services.create_link_path(find_row(User.objects.all(), request.user))
    return UserLink(sign_in=(settings.PUBLIC_URL or served_at) + path)


def _user_result(user: User) -> StoredUser:
    return StoredUser.of(user, name=user.username, role=str(user.role))
