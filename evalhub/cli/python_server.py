"""The child process behind the Python API. It serves the operations to its parent alone, and does their work.

It writes its address and a secret on standard output, and ends when a line comes on standard input, or that closes.
"""

import gc
import json
import os
import secrets
import socket
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection

from evalhub import bootstrap
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.python_files import load_plugin

urlpatterns: list[Any] = []


def main(plugins: list[str]) -> None:
    with os.fdopen(os.dup(1), "w") as parent:
        os.dup2(2, 1)  # what plugins and tools print is not for the parent to read
        try:
            bootstrap.setup()
            if os.environ.get("DATABASE_URL"):
                _refuse_foreign_database()
            bootstrap.start()
            for path in plugins:
                load_plugin(Path(path))
            greeting = _serve()
        except InputError as error:
            greeting = {"error": str(error)}
        print(json.dumps(greeting), file=parent)
    if "secret" in greeting:
        _work_for_parent()


def _refuse_foreign_database() -> None:
    """DATABASE_URL is a common name, and the user's program may have set it for itself."""
    probe = connection.copy()
    probe.settings_dict["OPTIONS"].pop("init_command", None)  # it would change a SQLite file's journal mode
    with suppress(DatabaseError), closing(probe):
        if (tables := probe.introspection.table_names()) and "runs_run" not in tables:
            raise InputError(
                "DATABASE_URL names another program's database. Name one for EvalHub in EVALHUB_DATABASE_URL, "
                "or set that to nothing to use the data folder."
            )


def _serve() -> dict[str, str]:
    """Start serving on a thread, and return what the parent needs to know."""
    from django.core.handlers.wsgi import WSGIHandler
    from django.urls import include, path
    from rest_framework.request import Request
    from waitress.server import create_server

    from evalhub.api.views import OperationView, operation_urls
    from runs.admin.accounts import address_file
    from runs.jobs.caller import Caller
    from runs.jobs.recovery import sweep

    secret = secrets.token_urlsafe(32)

    class ParentView(OperationView):
        authentication_classes = ()

        def check_permissions(self, request: Request) -> None:
            if not secrets.compare_digest(
                request.headers.get("Authorization", "").encode(), f"Bearer {secret}".encode()
            ):
                self.permission_denied(request)

        def caller(self) -> Caller:
            return Caller.local()

    urlpatterns.append(path("api/v1/", include(operation_urls(ParentView))))
    settings.ROOT_URLCONF, settings.MIDDLEWARE, settings.ALLOWED_HOSTS = __name__, [], ["127.0.0.1"]
    sweep()  # so that the parent's first look at a run whose process died finds it paused
    listener = socket.create_server(("127.0.0.1", 0))
    application: Any = WSGIHandler()
    server = create_server(application, sockets=[listener], threads=8, connection_limit=1000, asyncore_use_poll=True)
    threading.Thread(target=server.run, daemon=True).start()
    pages = settings.PUBLIC_URL or (address_file().read_text() if address_file().exists() else "http://127.0.0.1:8000")
    return {"api": f"http://127.0.0.1:{listener.getsockname()[1]}", "secret": secret, "pages": pages}


def _work_for_parent() -> None:
    from runs.execution.control import pause_own_work
    from runs.jobs.deliveries import sender
    from runs.jobs.processes import this_process
    from runs.models import ACTIVE, Stage
    from runs.worker import BackgroundWorker

    sender.start_if_due()
    with BackgroundWorker(own_work=True):
        sys.stdin.readline()
    for run in set(Stage.objects.filter(owner=this_process(), status__in=ACTIVE).values_list("run", flat=True)):
        pause_own_work(run, this_process())
    sender.finish()
    gc.freeze()  # the parent is waiting, and the exit would walk every class of the SDKs
