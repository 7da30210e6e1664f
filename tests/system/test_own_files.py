"""Each rollout has its own copy of the module variables in the user's Python files."""

import asyncio
import gc
import sys

import pytest

from evalhub.engine.core.python_files import PythonFile, function_in_new_copy
from tests.support.scripted import calling

ROWS = [{"id": str(n), "input": f"Fill cart {n}.", "target": "2"} for n in range(4)]
TOOLS = '''
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Item:
    name: str

cart = []

def add(item: Item) -> int:
    """Adds an item, and says how many there are."""
    assert isinstance(item, Item)
    cart.append(item)
    return len(cart)
'''


def add_two_and_count(call):
    results = [message["content"] for message in call.body["messages"] if message["role"] == "tool"]
    return results[-1] if len(results) == 2 else calling("add", '{"item": {"name": "tea"}}')


def test_tools_keep_their_state_within_a_rollout(hub, model):
    (hub.folder / "tools.py").write_text(TOOLS)
    model.script = add_two_and_count
    run = hub.json(*hub.run_on(model, ROWS, "--tools", "tools.py"))
    lines = hub.export(run["id"])
    assert [line["output"] for line in lines] == ["2"] * 4


def test_an_agents_module_variables_start_afresh_in_each_rollout(hub):
    (hub.folder / "agent.py").write_text("seen = [0]\ndef solve(task):\n    seen.append(1)\n    return len(seen)\n")
    run = hub.json("run", hub.suite(ROWS), "--agent", "agent.py:solve")
    assert [line["output"] for line in hub.export(run["id"])] == ["2"] * 4


@pytest.fixture
def counter(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "shared_tally", raising=False)
    (tmp_path / "shared_tally").mkdir()
    for name in ("own_tally.py", "shared_tally/__init__.py"):
        (tmp_path / name).write_text("calls = []")
    (tmp_path / "json.py").write_text("raise ImportError('the standard library comes first')")
    (file := tmp_path / "counter.py").write_text(
        "import json, shared_tally\nfrom own_tally import calls\n"
        "def count():\n    import own_tally\n    calls.append(1), shared_tally.calls.append(1)\n"
        "    return len(own_tally.calls), len(shared_tally.calls)\n"
    )
    return str(file)


def test_files_beside_it_are_copied_too_and_packages_are_shared(counter):
    first, second = (function_in_new_copy(counter, "count") for _ in range(2))
    assert [asyncio.run(each()) for each in (first, first, second)] == [(1, 1), (2, 2), (1, 3)]


def test_a_copy_that_is_no_longer_used_is_released(counter):
    name = (copy := PythonFile(counter)).names["__name__"]
    assert name in sys.modules
    del copy
    gc.collect()
    assert name not in sys.modules
