"""A populated installation that is used from outside alone: through the command line and over HTTP.

It starts from the database that release 0.1.0 froze, so every later release holds the same rows under the same ids.
"""

import gc
import importlib
import json
import multiprocessing
import os
import shlex
import shutil
import signal
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import click
import httpx2

from evalhub.engine.formats.traces.zstd import decompress
from tests.released.inputs import FIXTURES, answer, write_files
from tests.support.forking import LIBRARIES, run_command
from tests.support.needs import eventually
from tests.support.scripted import ScriptedModel
from tests.support.tiny import save_tiny_model

FROZEN = FIXTURES / "frozen" / "0.1.0"
TOKEN = json.loads((FROZEN / "expected.json").read_text())["token"]


class Launcher:
    """A process that has loaded every command for one home, and forks for each. A fork costs a tenth of a start."""

    def __init__(self, home):
        self.home = home
        spawn = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, spawn, initializer=_load, initargs=(home,))

    def call(self, function, *arguments):
        return self._pool.submit(function, *arguments).result()

    def start(self, arguments, folder, streams):
        """Start a command, which writes to the two files in `streams`, and return its process id."""
        for path in streams:
            path.write_text("")
        return self.call(_fork, arguments, folder, streams)

    def wait(self, pid):
        return self.call(_wait, pid)

    def close(self):
        self._pool.shutdown()


def _load(home):
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ |= {"EVALHUB_HOME": str(home), "HF_HUB_OFFLINE": "1"}
    from evalhub.cli.app import evalhub

    context = click.Context(evalhub)
    for name in evalhub.list_commands(context):
        evalhub.get_command(context, name)
    _import(*LIBRARIES, "evalhub.urls")


def _import(*modules):
    for name in modules:
        importlib.import_module(name)
    gc.freeze()  # or the collector copies every page in each fork


def _fork(arguments, folder, streams):
    def command():
        os.setpgid(0, 0)  # so that a server can be ended together with the trainers that it starts
        run_command(arguments, folder, dict(os.environ), streams)

    process = multiprocessing.get_context("fork").Process(target=command)
    process.start()
    _processes[process.pid] = process
    return process.pid


_processes = {}


def _wait(pid):
    process = _processes.pop(pid)
    process.join(300)
    process.kill()
    return process.exitcode


class Installation:
    def __init__(self, folder):
        self.folder, self.work, self.url = folder, folder / "work", None
        self.model = ScriptedModel()
        self._here, self._client = Launcher(folder / "home"), Launcher(folder / "client")
        self._template = folder / "template"
        self._template.mkdir()
        self._thaw(self._template / "evalhub.sqlite3")
        self.reset()
        assert (migrated := self.command("list"))["status"] == 0, migrated["messages"]
        shutil.copytree(self._here.home, self._template, dirs_exist_ok=True)

    def _thaw(self, path):
        """Write the frozen database, with this session's models in place of its own and a shorter training."""
        path.write_bytes(decompress((FROZEN / "database.sqlite3.zst").read_bytes()))
        with closing(sqlite3.connect(path)) as database, database:
            [(url,)] = database.execute("SELECT DISTINCT base_url FROM runs_endpoint")
            for table, column, old, new in (
                ("endpoint", "base_url", url, self.model.url),
                ("run", "model_spec", url, self.model.url),
                ("grading", "judge_spec", url, self.model.url),
                ("training", "model_spec", "owner/model", str(self.folder / "tiny")),
                ("training", "anchor_spec", "owner/model", str(self.folder / "tiny")),
                ("training", "settings", '"steps": 100', '"steps": 2'),
                ("training", "settings", '"max_tokens": 256', '"max_tokens": 6'),
            ):
                database.execute(f"UPDATE runs_{table} SET {column} = replace({column}, ?, ?)", (old, new))

    def reset(self):
        """Put the home, the working folder and the scripted model back as they began."""
        for folder in (self._here.home, self.work):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self._template, self._here.home)
        write_files(self.work)
        self.model.script = answer
        self.model.calls.clear()

    def prepare_training(self):
        """Save the model that `{tiny}` names, and load the trainer once for all local commands."""
        if not (self.folder / "tiny").exists():
            self._here.call(save_tiny_model, self.folder / "tiny")
            self._here.call(_import, "trl.trainer.grpo_trainer")

    def filled(self, text):
        """The text with `{model}` as the scripted model's address, and `{tiny}` as a local model."""
        return text.replace("{model}", self.model.url).replace("{tiny}", f"local/{self.folder / 'tiny'}")

    def command(self, line, remote=False):
        """Run a command line here, or with `--server` on a machine that has no database."""
        launcher = self._client if remote else self._here
        arguments = shlex.split(self.filled(line)) + (["--server", self.url, "--token", TOKEN] if remote else [])
        streams = [self.folder / "output", self.folder / "messages"]
        status = launcher.wait(launcher.start(arguments, self.work, streams))
        assert not list(self._client.home.glob("*.sqlite3")), f"With --server, `{line}` opened a local database."
        return {"status": status} | {path.name: path.read_text("utf-8") for path in streams}

    @contextmanager
    def serving(self):
        output, log = streams = [self.folder / "served", self.folder / "log"]
        pid = self._here.start(["serve", "--port", "0", "--no-demo", "--json"], self.work, streams)
        try:
            eventually(lambda: output.read_text().endswith("\n") or "Error" in log.read_text())
            assert output.read_text(), log.read_text()
            self.url = json.loads(output.read_text())["url"]
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=300) as self.http:
                yield
        finally:
            os.killpg(pid, signal.SIGKILL)
            self._here.wait(pid)

    def request(self, method, path, body=None, files=None):
        """Send `body` as JSON, or as a form beside `files`, which names a file of the working folder for each field."""
        body = json.loads(self.filled(json.dumps(body)))
        parts = {field: (Path(name).name, (self.work / name).read_bytes()) for field, name in (files or {}).items()}
        sent = {"data": body, "files": parts} if parts else {"json": body}
        return self.http.request(method, self.url + path if path.startswith("/") else path, **sent)

    def schema(self):
        self.reset()
        with self.serving():
            return self.request("GET", "schema/").json()

    def close(self):
        self._here.close()
        self._client.close()
        self.model.close()
