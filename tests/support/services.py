"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from tests.support.needs import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    @staticmethod
    def binaries():
        on_path = shutil.which("initdb")
        found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        return found[-1].resolve().parent if found else None

    def __init__(self, inside=None):
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="evalhub-postgres-", dir=inside))
        self._numbers = count(1)
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self._folder, self.user)
        small = ("--no-locale", "--no-sync", *(["--wal-segsize=1"] if inside else []))
        self._run("initdb", "-D", "data", "-U", "evalhub", "-A", "trust", "-E", "UTF8", *small)
        self.start()

    def _run(self, program, *arguments):
        command = [self.binaries() / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self, mode="fast"):
        """An "immediate" stop is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode)

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self, like="template1"):
        """Its URL. It is empty, or a copy of the database whose name or URL is `like`."""
        name, template = f"hub{next(self._numbers)}", like.rpartition("/")[2]
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "evalhub", "-T", template, name)
        return f"postgresql://evalhub@127.0.0.1:{self.port}/{name}"


class Redis:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.start()

    def start(self):
        """It saves nothing, so it always starts empty."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        eventually(lambda: _accepts(self._port))

    def stop(self):
        self._process.terminate()
        self._process.wait()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
