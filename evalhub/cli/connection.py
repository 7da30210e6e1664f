"""Which installation a command acts on: the server that --server names, or this machine's own."""

import click

from evalhub.client.transport import Transport


def connect() -> Transport:
    meta = click.get_current_context().meta
    if "transport" not in meta:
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

    return LocalTransport()
