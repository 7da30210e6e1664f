"""Plays a story on the installation, and collects what each step gave."""

import csv
import json
from contextlib import nullcontext, suppress

from tests.released.stories import NEED_TORCH, Command


def play(installation, name, steps, remote=False):
    """Each step's outcome, by its text. With `remote`, commands go through `--server`."""
    installation.reset()
    if name in NEED_TORCH:
        installation.prepare_training()
    outcomes = {}
    is_served = remote or not all(isinstance(step, Command) for step in steps)
    with installation.serving() if is_served else nullcontext():
        for step in steps:
            outcome = _run(installation, step, remote) if isinstance(step, Command) else _send(installation, step)
            outcomes[f"{step} (again)" if str(step) in outcomes else str(step)] = outcome
    return outcomes


def _run(installation, step, remote):
    ended = installation.command(f"{step.line} --json", remote)
    outcome = {"status": ended["status"], "result": _parsed(ended["output"]), "messages": ended["messages"]}
    outcome["went_as_meant"] = ended["status"] == step.status and "Traceback" not in ended["messages"]
    if step.reads:
        outcome["text"] = installation.command(step.line, remote)["output"]
    return outcome


def _send(installation, step):
    response = installation.request(*step.line.split(), step.body, step.files)
    return {
        "status": response.status_code,
        "result": _parsed(response.text),
        "messages": response.text[:2000] if response.is_error else "",
        "went_as_meant": response.status_code == step.error if step.error else response.is_success,
        "media_type": response.headers.get("Content-Type", "").partition(";")[0] if response.content else None,
    }


def _parsed(text):
    """JSON, the lines of JSON Lines, the rows of a CSV file (EvalHub's begin with a byte order mark), or the text."""
    if text.startswith("\ufeff"):
        return list(csv.DictReader(text[1:].splitlines(keepends=True)))
    with suppress(ValueError):
        return json.loads(text)
    with suppress(ValueError):
        return [json.loads(line) for line in text.split("\n") if line]
    return text


def leaves(value, path=""):
    """(path, value) of everything in a JSON value, such as ("runs[0].name", "judged")."""
    yield path, value
    if isinstance(value, dict):
        for name, each in value.items():
            yield from leaves(each, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for number, each in enumerate(value):
            yield from leaves(each, f"{path}[{number}]")
