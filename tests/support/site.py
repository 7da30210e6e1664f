"""An installation whose processes outlive one test, so that many faults cost few starts."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import httpx2
import psycopg

from tests.support.hub import Hub

GATED = Path(__file__).with_name("gated.py")
FOR_EVER = 100_000
"""A lease that never runs out by itself, however slow the machine."""


class Site(Hub):
    """Embedded, its workers are servers. With `postgres` and `redis` they are Celery's, beside one server."""

    def __init__(self, folder, home, disk, postgres=None, redis=None):
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url} if postgres else {}
        super().__init__(folder, EVALHUB_HOME=str(home), EVALHUB_LEASE_SECONDS=str(FOR_EVER), **urls)
        self.home, self.disk, self.postgres, self.redis = home, disk, postgres, redis
        self._numbers = count(1)
        self.token = self.json("token", "create", "tests")["token"]

    def launch(self, *arguments, lease=FOR_EVER):
        """The process has `command`, and `log`: a function that gives its messages so far."""
        path = self.folder / f"{arguments[0]}-{next(self._numbers)}.log"
        with path.open("w") as log:
            process = subprocess.Popen(
                [self.program, *map(str, arguments)],
                cwd=self.folder,
                env=self.environment | {"EVALHUB_LEASE_SECONDS": str(lease)},
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        process.command, process.log = arguments[0], path.read_text
        self._started.append(process)
        return process

    def running(self, *commands):
        return [each for each in self._started if each.poll() is None and getattr(each, "command", "") in commands]

    def process(self, pid):
        return next(each for each in self._started if each.pid == pid)

    @property
    def workers(self):
        return self.running("worker" if self.redis else "serve")

    def add_server(self, lease=FOR_EVER):
        server = self.launch("serve", "--port", 0, "--no-demo", "--plugin", GATED, lease=lease)
        line = server.stdout.readline()
        assert line.startswith("Sign in: "), server.log()
        server.url = re.search("http://[^/]+", line)[0]
        return server

    def add_worker(self, lease=FOR_EVER):
        return self.launch("worker", "--plugin", GATED, lease=lease) if self.redis else self.add_server(lease)

    def staff(self, workers):
        """Leave it with this many workers."""
        for worker in self.workers[workers:]:
            self.dismiss(worker)
        while len(self.workers) < workers:
            self.add_worker()
        return self.workers

    def dismiss(self, process):
        process.terminate()
        assert process.wait(90) == 0, process.log()

    def kill(self, process):
        process.kill()
        process.wait()

    @contextmanager
    def frozen(self, *processes):
        """On SQLite they stop between transactions: nobody can take the file's one write lock from a live process."""
        with closing(self.connect()) as database:
            if not self.postgres:
                database.execute("BEGIN IMMEDIATE")
            for process in processes:
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            for process in processes:
                process.send_signal(signal.SIGCONT)

    def api(self, path, body=None):
        self.url = (self.running("serve") or [self.add_server()])[-1].url
        return super().api(path, body)

    def upload(self, records):
        """Returns the import's id."""
        self.api("imports/")
        file = ("chats.jsonl", "\n".join(map(json.dumps, records)).encode())
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx2.post(f"{self.url}/api/v1/imports/", files={"file": file}, headers=headers, timeout=90).json()[
            "id"
        ]

    def connect(self):
        if self.postgres:
            return psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        return sqlite3.connect(self.home / "evalhub.sqlite3", timeout=90, isolation_level=None)

    def logs(self):
        return "".join(process.log() for process in self._started if hasattr(process, "log"))

    def errors(self):
        """What nobody expected. Celery logs a broker that is away as an error."""
        return sorted(re.findall(r"(?m)^\S+ \S+ ERROR (?!celery).*", self.logs()))
