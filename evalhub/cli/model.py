from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result

command = click.Group()


@command.command()
@click.argument("name")
@click.argument("model")
@options.endpoint_options
@options.plugin_option
@options.common
def add(name: str, model: str, **flags: Any) -> None:
    """Store MODEL (PROVIDER/NAME) under NAME, for the run form and the API. One of that name is replaced."""
    hub = connect()
    is_taken = any(each["name"] == name for each in hub.models())
    stored = hub.add_model(options.given(flags) | {"name": name, "model": model})
    result(stored, f"{'Replaced' if is_taken else 'Stored'} {stored['name']}.")


@command.command("list")
@options.common
def list_models() -> None:
    """List stored models."""
    models = connect().models()
    cells = ((m["name"], m["model"], m["base_url"], m["api_key_env"], _price(m["price"])) for m in models)
    result({"models": models}, lambda: print_table(("Name", "Model", "Base URL", "Key variable", "Price"), cells))


def _price(price: Document | None) -> str:
    """As --price takes it."""
    return ",".join("" if each is None else f"{each:g}" for each in (price or {}).values()).rstrip(",")


@command.command()
@click.argument("name")
@options.common
def remove(name: str) -> None:
    """Remove a stored model. Its runs keep their own record of it."""
    connect().remove_model(name)
    result({"removed": name}, f"Removed {name}.")
