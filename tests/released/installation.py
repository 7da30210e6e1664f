"""A populated installation that is used from outside alone: through the command line and over HTTP.

It starts from the database that release 0.1.0 froze, so every later release holds the same rows under the same ids.
"""

import json
import os
import shlex
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2

from evalhub.engine.formats.traces.zstd import decompress
from tests.released.inputs import FIXTURES, answer, write_files
from tests.support.forking import LAUNCHER, WITH_TORCH, Forked
from tests.support.needs import eventually
from tests.support.scripted import ScriptedModel
from tests.support.tiny import save_tiny_model

FROZEN = FIXTURES / "frozen" / "0.1.0"
TOKEN = json.loads((FROZEN / "expected.json").read_text())["token"]
TINY_CONTEXT = 320  # with no limit on its reply, the tiny model writes until its context is full


class Installation:
    def __init__(self, folder):
        self.folder, self.work, self.url = folder, folder / "work", None
        self.model = ScriptedModel()
        self._home, self._client_home = folder / "home", folder / "client"
        self._template = folder / "template"
        self._template.mkdir()
        self._thaw(self._template / "evalhub.sqlite3")
        self.reset()
        assert (migrated := self.command("list"))["status"] == 0, migrated["messages"]
        shutil.copytree(self._home, self._template, dirs_exist_ok=True)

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
        for folder in (self._home, self.work):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self._template, self._home)
        write_files(self.work)
        self.model.script = answer
        self.model.calls.clear()
        self._launcher = LAUNCHER

    def prepare_training(self):
        """Save the model that `{tiny}` names, and until the next reset start commands with the trainer loaded."""
        self._launcher = WITH_TORCH
        if not (self.folder / "tiny").exists():
            WITH_TORCH.call(save_tiny_model, self.folder / "tiny", TINY_CONTEXT)

    def filled(self, text):
        """The text with `{model}` as the scripted model's address, and `{tiny}` as a local model."""
        return text.replace("{model}", self.model.url).replace("{tiny}", f"local/{self.folder / 'tiny'}")

    def _start(self, line, home, log=None):
        environment = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        environment["EVALHUB_HOME"] = str(home)
        return Forked(shlex.split(self.filled(line)), self.work, environment, log, self._launcher)

    def command(self, line, remote=False):
        """Run a command line here, or with `--server` on a machine that has no database."""
        if remote:
            process = self._start(f"{line} --server {self.url} --token {TOKEN}", self._client_home)
        else:
            process = self._start(line, self._home)
        output, messages = process.communicate()
        assert not list(self._client_home.glob("*.sqlite3")), f"With --server, `{line}` opened a local database."
        return {"status": process.returncode, "output": output, "messages": messages}

    @contextmanager
    def serving(self):
        server = self._start("serve --port 0 --no-demo --json", self._home, log := self.folder / "log")
        try:
            line = server.stdout.readline()
            assert line, log.read_text()
            self.url = json.loads(line)["url"]
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=300) as self.http:
                eventually(lambda: self.request("GET", "status/").json()["workers"])
                yield
        finally:
            server.kill()
            server.communicate()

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
        self.model.close()
