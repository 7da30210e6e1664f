"""An installation of EvalHub, driven through its real command line."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests.support.forking import LAUNCHER, Forked
from tests.support.scripted import sums


class Hub:
    def __init__(self, folder, program=None, **environment):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.program = program or Path(sys.executable).with_name("evalhub")
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.environment = inherited | {"EVALHUB_HOME": str(folder / "home")} | environment
        self._started, self._is_elsewhere = [], bool(program)
        self.launcher = LAUNCHER

    def starting_from(self, database):
        """Give it a copy of this SQLite file."""
        (self.folder / "home").mkdir()
        shutil.copy(database, self.folder / "home")
        return self

    def start(self, *arguments, log=False):
        """With `log`, its messages go to a file, which cannot fill up as a pipe can."""
        arguments = list(map(str, arguments))
        if self._is_elsewhere:
            process = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=(self.folder / "log").open("w") if log else subprocess.PIPE,
                encoding="utf-8",
            )
        else:
            file = self.folder / "log" if log else None
            process = Forked(arguments, self.folder, self.environment, file, self.launcher)
        self._started.append(process)
        return process

    def text(self, *arguments, status=0):
        """(standard output, standard error)"""
        return self.finish(self.start(*arguments), status)

    def json(self, *arguments, status=0):
        return json.loads(self.text(*arguments, "--json", status=status)[0], parse_constant=_refuse)

    def finish(self, process, status=0):
        output, messages = process.communicate(timeout=300)
        assert process.returncode == status, messages
        assert "Traceback" not in messages, messages
        return output, messages

    def suite(self, rows, name="suite.jsonl"):
        rows = sums(rows) if isinstance(rows, int) else rows
        (self.folder / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return name

    def run_on(self, model, rows, *flags):
        """The arguments that run these rows on a scripted model."""
        return ["run", self.suite(rows), "--model", "openai-compatible/scripted", "--base-url", model.url, *flags]

    def export(self, run):
        return [json.loads(line) for line in self.text("export", run, "--format", "rollouts")[0].splitlines()]

    def serve(self, *flags):
        """Returns the process and the sign-in link, and sets `url`."""
        process = self.start("serve", "--port", 0, *flags)
        line = process.stdout.readline()
        assert line.startswith("Sign in: "), process.stderr.read()
        link = line.split()[-1]
        self.url, self.token = link.partition("/sign-in/")[0], self.json("token", "create", "tests")["token"]
        return process, link

    def api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(f"{self.url}/api/v1/{path}", data, headers)) as response:
            return json.load(response)

    def answers(self):
        with suppress(OSError):
            return self.api("runs/")
        return None

    def close(self):
        for process in self._started:
            if process.poll() is None:
                process.kill()
                process.communicate()


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
