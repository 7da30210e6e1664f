"""Where the Python API's operations are carried out: on a server, or in a child process on this machine.

The child keeps Django, and the packages `runs`, `rubrics` and `frontend`, out of the user's process.
"""

import json
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Self, cast

from evalhub.client.http import HttpTransport
from evalhub.engine.core.errors import EvalHubError, InputError
from evalhub.operations.summaries import Progress

# Our packages are imported from beside this file, whatever else of those names is on PYTHONPATH.
_START = f"""import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
import evalhub, frontend, rubrics, runs
del sys.path[0]
from evalhub.cli.python_server import main
main(sys.argv[1:])"""
EXIT_SECONDS = 20


class ChildTransport(HttpTransport):
    """A child process that serves the API on loopback. It ends when this object does, or this process."""

    def __init__(self, environment: dict[str, str], plugins: Sequence[str]) -> None:
        # In a session of its own, it is spared the terminal's Ctrl-C.
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *plugins],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        weakref.finalize(self, _stop, process, os.getpid())
        greeting = json.loads(cast(IO[bytes], process.stdout).readline() or "{}")
        if "secret" not in greeting:
            raise InputError(greeting.get("error", "EvalHub's process did not start. The cause is on standard error."))
        super().__init__(greeting["api"], greeting["secret"], is_direct=True)
        self.address = greeting["pages"]

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def progress(self, run: int, grading: int | None) -> Progress | None:
        if not self.is_alive:
            raise EvalHubError(f"EvalHub's process was ended. To carry on: evalhub.get({run}).resume()")
        return super().progress(run, grading)


def _stop(process: subprocess.Popen[bytes], parent: int) -> None:
    # A line is sent, since a fork of this process may be holding the pipe open. A fork must not stop the child.
    if os.getpid() == parent:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(b"\n", EXIT_SECONDS)


_children: dict[object, ChildTransport] = {}
"""The latest child, under what it was started with. An earlier one lasts while some call is using it."""
_starting = threading.Lock()
_server = lru_cache(16)(lambda server, token, pid: HttpTransport(server, token))


@dataclass(frozen=True)
class Installation:
    """A server's address, or the variables that say where a local installation keeps its data."""

    server: str = ""
    token: str = field(default="", repr=False, compare=False)
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @classmethod
    def local(cls) -> Self:
        """The one that the environment names now. Another Django project's database and broker are not its own."""
        environment, home = os.environ, os.environ.get("EVALHUB_HOME", "")
        is_configured = getattr(getattr(sys.modules.get("django.conf"), "settings", None), "configured", False)
        module = environment.get("DJANGO_SETTINGS_MODULE")
        is_guest = module != "evalhub.settings" and bool(module or is_configured)
        services = {
            name: environment.get(f"EVALHUB_{name}", "" if is_guest else environment.get(name, ""))
            for name in ("DATABASE_URL", "REDIS_URL")
        }
        return cls(variables=(("EVALHUB_HOME", home and str(Path(home).expanduser().absolute())), *services.items()))

    def connect(self, plugins: Sequence[str] = (), afresh: bool = False) -> HttpTransport:
        """The transport to use now. A child is replaced when the environment or the folder has changed, or `afresh`."""
        if self.server:
            return _server(self.server, self.token, os.getpid())
        environment = {**os.environ, **dict(self.variables)}
        environment.pop("PYTEST_CURRENT_TEST", None)  # or each test of the user's would wait for a new child
        key = (os.getpid(), Path.cwd(), frozenset(environment.items()), tuple(plugins))
        with _starting:
            if afresh or key not in _children or not _children[key].is_alive:
                _children.clear()
                _children[key] = ChildTransport(environment, plugins)
            return _children[key]
