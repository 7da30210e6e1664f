from typing import Any

import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_table, result
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import plural
from evalhub.operations.accounts import CreateToken, ListTokens, RevokeToken, StoredToken

command = click.Group()


@flags_of(CreateToken, "name", group=command)
def create(**fields: Any) -> None:
    """Print a new token. It is stored only as a hash, so it cannot be shown again."""
    secret = connect().call(CreateToken.parse(fields)).token
    result({"token": secret}, secret)


@presents(ListTokens, key="tokens", only=(), group=command, name="list")
def list_tokens(tokens: list[StoredToken]) -> None:
    cells = ((t.name, t.user, "yes" if t.read_only else "no", t.created_at.isoformat()) for t in tokens)
    print_table(("Name", "User", "Read-only", "Created"), cells)


@flags_of(ListTokens, only=(), group=command)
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
