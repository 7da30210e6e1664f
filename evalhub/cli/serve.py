import errno
import gc
import signal
import socket
import sys

import click
from django.conf import settings
from django.urls import get_resolver

from evalhub.accounts.services import anyone_has_signed_in, create_link_path, find_user
from evalhub.cli import options
from evalhub.cli.demo import start_demo
from evalhub.cli.output import result
from evalhub.cli.shared_flags import json_option
from evalhub.cli.web_server import web_server
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError
from evalhub.operations.base import declared
from runs.admin.accounts import address_file
from runs.dispatch import handler_of
from runs.models import Queue
from runs.worker import BackgroundWorker

DEFAULT_PORT = 8000


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), help=f"By default {DEFAULT_PORT}, or the next that is free.")
@click.option("--no-demo", is_flag=True, help="Do not run the starter suite on first start.")
@options.plugin_option
@json_option
def command(host: str, port: int | None, no_demo: bool) -> None:
    """Serve the dashboard and the REST API. Without REDIS_URL, it also does the work that is started there."""
    from evalhub.wsgi import application

    listener = _listen(host, range(DEFAULT_PORT, DEFAULT_PORT + 20) if port is None else range(port, port + 1))
    # Behind a proxy that ends TLS, only the public address says that the site is https.
    scheme = "https" if settings.PUBLIC_URL.startswith("https:") else "http"
    server = web_server(application, listener, scheme)
    admin = find_user()
    if not no_demo:
        start_demo(admin)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    url = settings.PUBLIC_URL or f"http://{shown}:{listener.getsockname()[1]}"
    address_file().write_text(url)
    # Output that is not a terminal goes to a log, which is no place for an admin's link once there is another way in.
    link = url + create_link_path(admin) if sys.stdout.isatty() or not anyone_has_signed_in() else None
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    # Every view and handler is loaded now, and not during the first request.
    get_resolver().check()
    for operation in declared():
        handler_of(operation)
    gc.freeze()
    # Under Celery it takes imports only, since its workers may not see the folder that uploads are in.
    with BackgroundWorker(() if settings.REDIS_URL else Queue.values, own_work=False):
        say(f"EvalHub is at {url}, with its data in {settings.HOME}. Ctrl-C stops it.")
        if not link:
            say("For a one-time sign-in link, run: evalhub user link")
        result({"url": url, "sign_in": link}, f"Sign in: {link or f'{url}/sign-in/'}")
        server.run()


def _listen(host: str, ports: range) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"EvalHub cannot listen on {host}, port {port}: {error.strerror}.") from None
    raise InputError(f"Port {ports[0]} is in use. Choose another (--port).")
