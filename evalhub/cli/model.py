from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.providers.spec import Price
from evalhub.operations.endpoints import AddModel, ListModels, RemoveModel, ReplaceModel, StoredModel

command = click.Group()


def _named(name: str) -> StoredModel | None:
    return next((each for each in connect().call(ListModels()) if each.name == name), None)


@flags_of(AddModel, "name", "model", group=command)
@options.plugin_option
def add(**fields: Any) -> None:
    """Store MODEL (PROVIDER/NAME) under NAME, for the run form and the API. One of that name is replaced."""
    request = AddModel.parse(fields)
    old = _named(request.name)
    stored = connect().call(ReplaceModel.parse(fields | {"id": old.id})) if old else connect().call(request)
    result(stored, f"{'Replaced' if old else 'Stored'} {stored.name}.")


@flags_of(ListModels, only=(), group=command, name="list")
def list_models() -> None:
    """List stored models."""
    models = sorted(connect().call(ListModels()), key=lambda model: model.name)
    cells = ((m.name, m.model, m.base_url, m.api_key_env, _as_flag(m.price)) for m in models)
    result({"models": models}, lambda: print_table(("Name", "Model", "Base URL", "Key variable", "Price"), cells))


def _as_flag(price: Price | None) -> str:
    return ",".join("" if each is None else f"{each:g}" for _, each in price or ()).rstrip(",")


@flags_of(ListModels, only=(), group=command)
@click.argument("name")
def remove(name: str) -> None:
    """Remove a stored model. Its runs keep their own record of it."""
    if not (found := _named(name)):
        raise NotFoundError(f'There is no stored model "{name}".')
    connect().call(RemoveModel(id=found.id))
    result({"removed": name}, f"Removed {name}.")
