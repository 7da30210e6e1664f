import signal
import threading
import time

import click
from django.conf import settings
from django.db import connection

from evalhub import bootstrap
from evalhub.cli import options
from evalhub.cli.output import result
from evalhub.cli.shared_flags import json_option
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError, NoSandboxError
from evalhub.engine.providers.local.provider import is_installed
from evalhub.engine.sandboxes.choosing import choose_backend
from runs.db import outages
from runs.models import Queue
from runs.worker import Worker


@click.command()
@click.option("--queues", help="Of default, grading, sandbox and gpu. By default all that this machine can serve.")
@options.plugin_option
@json_option
def command(queues: str | None) -> int:
    """Work on queued runs: as a Celery worker if REDIS_URL is set, and otherwise straight from the database."""
    names = [name.strip() for name in queues.split(",")] if queues else list(Queue.values)
    if unknown := [name for name in names if name not in Queue.values]:
        raise InputError(f'There is no queue "{unknown[0]}". Choose from: {", ".join(Queue.values)}.')
    if not queues and not is_installed():
        names.remove(Queue.GPU)
    if Queue.SANDBOX in names:
        try:
            choose_backend(None)
        except NoSandboxError as error:
            if queues:
                raise InputError(str(error)) from None
            names.remove(Queue.SANDBOX)
    if connection.vendor == "postgresql":
        _wait_for_postgres()
    bootstrap.start()
    result({"queues": names}, lambda: say(f"Working on: {', '.join(names)}"))
    if settings.REDIS_URL:
        from evalhub.celery import app

        worker = app.Worker(
            queues=names,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return int(worker.exitcode or 0)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    Worker(names, should_stop=stopping.is_set).run()
    return 0


def _wait_for_postgres() -> None:
    """Wait until the server takes connections. A wrong password or database name does not wait, and fails later."""
    from psycopg.conninfo import make_conninfo
    from psycopg.pq import PGconn, Ping

    given = connection.get_connection_params()
    address = make_conninfo("", **{name: value for name, value in given.items() if isinstance(value, str | int)})
    has_said = False
    while PGconn.ping(address.encode()) in (Ping.NO_RESPONSE, Ping.REJECT):
        if not has_said:
            say("The PostgreSQL server that DATABASE_URL names is not taking connections. Waiting for it.")
        has_said = True
        time.sleep(outages.RETRY_SECONDS)
