"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def postgres() -> Iterator[Callable[[str], str]]:
    """Gives a function that creates a database of some name, and returns its URL."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        sys.exit("PostgreSQL's initdb is not installed.")
    programs, user = Path(found).resolve().parent, "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])

    def run(program: str, *arguments: str) -> None:
        subprocess.run([programs / program, *arguments], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

    def create(name: str) -> str:
        run("createdb", "-h", "127.0.0.1", "-p", port, "-U", "evalhub", name)
        return f"postgresql://evalhub@127.0.0.1:{port}/{name}"

    with tempfile.TemporaryDirectory(prefix="evalhub-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "evalhub", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        try:
            yield create
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
