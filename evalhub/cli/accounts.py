"""The commands that manage API tokens and users."""

from typing import Any

import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import plural
from evalhub.operations.accounts import (
    AddUser,
    CreateLink,
    CreateToken,
    LinkIdentity,
    ListIdentities,
    ListTokens,
    ListUsers,
    RevokeToken,
    StoredToken,
    StoredUser,
    UnlinkIdentities,
)

token_group = click.Group()


@flags_of(CreateToken, "name", group=token_group)
def create(**fields: Any) -> None:
    """Print a new token. It is stored only as a hash, so it cannot be shown again.

    With --project it sees that project alone.
    """
    made = connect().call(CreateToken.parse(fields))
    if made.project:
        say(f"This token is limited to the project {made.project}.")
    result({"token": made.token}, made.token)


@presents(ListTokens, key="tokens", only=(), group=token_group, name="list")
def list_tokens(tokens: list[StoredToken]) -> None:
    cells = (
        (t.name, t.user, "yes" if t.read_only else "no", t.project or "any", t.created_at.isoformat()) for t in tokens
    )
    print_table(("Name", "User", "Read-only", "Project", "Created"), cells)


@flags_of(ListTokens, only=(), group=token_group)
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke every token of this name."""
    wanted = ListTokens.parse({"name": name})
    # Compared again, since a blank name lists every token.
    if not (tokens := [token for token in connect().call(wanted) if token.name == wanted.name]):
        raise NotFoundError(f'There is no token "{name}". See: evalhub token list')
    for token in reversed(tokens):
        connect().call(RevokeToken(token=token.id))
    result({"revoked": len(tokens)}, f"Revoked {plural(len(tokens), 'token')}.")


user_group = click.Group()
url_option = click.option("--url", help="Where the dashboard is. By default EVALHUB_URL, or where it last was.")


@flags_of(AddUser, "name", group=user_group)
@url_option
def add(url: str = "", **fields: Any) -> None:
    """Add a user, and print their one-time sign-in link. They can set a password once in."""
    _print_link(connect().call(AddUser.parse(fields)), url)


@flags_of(ListUsers, "name", only=(), group=user_group)
@url_option
def link(name: str = "", url: str = "") -> None:
    """Print a one-time sign-in link, by default for the first admin."""
    _print_link(_active_user(name), url)


@flags_of(LinkIdentity, without=("user",), group=user_group, name="sign-on")
@click.argument("name")
@click.option("--remove", is_flag=True, help="Remove the user's identities.")
def sign_on(name: str, remove: bool = False, **fields: Any) -> None:
    """Link a user to single sign-on, by --email or --subject. With neither, print their identities."""
    if not name or (remove and fields):
        raise click.UsageError("Name a user, and give --remove without --email or --subject.")
    user = _active_user(name).id
    if remove:
        connect().call(UnlinkIdentities(user=user))
    elif fields:
        connect().call(LinkIdentity.parse(fields | {"user": user}))
    found = connect().call(ListIdentities(user=user))
    cells = [(each.email or "", each.subject or "", each.issuer or "not used yet") for each in found]
    none = f"{name} is not linked to single sign-on."
    result({"identities": found}, lambda: print_table(("Email", "Subject", "Issuer"), cells) if cells else none)


def _active_user(name: str) -> StoredUser:
    users = connect().call(ListUsers.parse({"name": name} if name else {"role": "admin"}))
    # Compared again, since a blank name lists every user.
    if not (found := [user for user in users if user.is_active and name in ("", user.name)]):
        raise NotFoundError(f'There is no user "{name}". Add one with: evalhub user add NAME')
    return found[0]


def _print_link(user: StoredUser, url: str) -> None:
    served_at, route, secret = connect().call(CreateLink(user=user.id)).sign_in.rpartition("/sign-in/")
    link = (url or connect().address or served_at or "http://127.0.0.1:8000").rstrip("/") + route + secret
    result({"user": user.name, "role": user.role, "sign_in": link}, f"Sign in: {link}")
