"""Which installation a command acts on: the server that --server names, or this machine's own."""

import os

import click

from evalhub.client.transport import Transport
from evalhub.engine.core.errors import InputError


def connect() -> Transport:
    meta = click.get_current_context().meta
    if "transport" not in meta:
        if meta.get("webhook") and (meta.get("server") or os.environ.get("REDIS_URL")):
            raise InputError(
                "--webhook is for a command that does its own work, and here a server or its workers do it. "
                "Store the address instead: evalhub webhook add URL"
            )
        meta["transport"] = _remote(meta["server"], meta.get("token") or "") if meta.get("server") else _local()
        meta["transport"].project = meta.get("project") or ""
    return meta["transport"]


def _remote(server: str, token: str) -> Transport:
    from evalhub.client.http import HttpTransport

    return HttpTransport(server, token)


def _local() -> Transport:
    from evalhub import bootstrap

    bootstrap.start()
    from evalhub.cli.in_process import LocalTransport  # its imports need Django to be set up
    from runs.jobs.deliveries import sender

    click.get_current_context().find_root().call_on_close(sender.finish)
    return LocalTransport()
