from typing import Any

import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import result
from evalhub.engine.core.errors import NotFoundError
from evalhub.operations.accounts import AddUser, CreateLink, ListUsers, StoredUser

command = click.Group()
url_option = click.option("--url", help="Where the dashboard is. By default EVALHUB_URL, or where it last was.")


@flags_of(AddUser, "name", group=command)
@url_option
def add(url: str = "", **fields: Any) -> None:
    """Add a user, and print their one-time sign-in link. They can set a password once in."""
    _print_link(connect().call(AddUser.parse(fields)), url)


@flags_of(ListUsers, "name", only=(), group=command)
@url_option
def link(name: str = "", url: str = "") -> None:
    """Print a one-time sign-in link, by default for the first admin."""
    users = connect().call(ListUsers.parse({"name": name} if name else {"role": "admin"}))
    # Compared again, since a blank name lists every user.
    if not (found := [user for user in users if user.is_active and name in ("", user.name)]):
        raise NotFoundError(f'There is no user "{name}". Add one with: evalhub user add NAME')
    _print_link(found[0], url)


def _print_link(user: StoredUser, url: str) -> None:
    served_at, route, secret = connect().call(CreateLink(user=user.id)).sign_in.rpartition("/sign-in/")
    link = (url or connect().address or served_at or "http://127.0.0.1:8000").rstrip("/") + route + secret
    result({"user": user.name, "role": user.role, "sign_in": link}, f"Sign in: {link}")
