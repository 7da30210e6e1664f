"""What the tests of the Python API share: the docs' examples, and a user's script in a process of its own."""

import re
import subprocess
import sys
import textwrap

from tests.support.needs import ROOT
from tests.support.scripted import Raw, saying


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)


def as_openai(model):
    """Have the scripted model stand in for OpenAI's, and return the variables that lead to it."""

    def add_up(call) -> Raw:
        total = sum(map(int, re.findall(r"What is (\d+) \+ (\d+)", str(call.body["input"]))[0]))
        return saying("openai", f"It is {total + (total % 4 == 0)}.")

    model.script = add_up
    return {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "a-key-for-the-tests"}


def start_script(hub, code, python=sys.executable):
    """It leads a process group, as a shell's job does, so that a test can send it a terminal's Ctrl-C."""
    (hub.folder / "script.py").write_text(textwrap.dedent(code))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([python, "script.py"], cwd=hub.folder, env=hub.environment, process_group=0, **pipes)
