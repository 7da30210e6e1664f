"""Flags that may come before the command or after it. They need no Django, so `--help` stays quick."""

import os
from typing import Any

import click


def _remember(ctx: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        ctx.meta[str(parameter.name)] = value


def _option(*names: str, **attributes: Any) -> Any:
    return click.option(*names, is_eager=True, expose_value=False, callback=_remember, **attributes)


json_option = _option("--json", is_flag=True, help="Print one JSON document.")
server_option = _option("--server", metavar="URL", help="Act on the EvalHub there. Also EVALHUB_SERVER.")
token_option = _option("--token", help="For --server. EVALHUB_TOKEN keeps it out of the list of processes.")
project_option = _option("--project", metavar="NAME", help="Store, list and look names up there. Also EVALHUB_PROJECT.")


def _use_webhook(ctx: click.Context, parameter: click.Parameter, url: str | None) -> None:
    if url is not None:
        from evalhub.engine.posting import read_address  # a command without the flag starts sooner without it

        read_address(url)
        os.environ["EVALHUB_WEBHOOK"] = ctx.meta["webhook"] = url


webhook_option = click.option(
    "--webhook",
    metavar="URL",
    is_eager=True,
    expose_value=False,
    callback=_use_webhook,
    help="Tell this address of runs that finish, pause or fail a gate. Also EVALHUB_WEBHOOK.",
)
