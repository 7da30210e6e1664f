"""The user's own tools are not run twice unless the user asks, and no model call is paid for twice."""

import shlex
import sys

import pytest

from evalhub.engine.providers import client
from evalhub.operations.runs import NewRun, Resumption
from runs.execution.control import resume_run
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import ACTIVE, Note, Rollout
from runs.worker import BackgroundWorker
from tests.support.needs import eventually
from tests.support.resuming import looking
from tests.support.runs import suite_of, summary_of
from tests.support.scripted import error

pytestmark = pytest.mark.usefixtures("stored")
ACTING = """
import time
from pathlib import Path

def _act():
    with Path(__file__).with_name("effects").open("a") as file:
        file.write("x")
    return len(Path(__file__).with_name("effects").read_text())
"""
SENDING = "def look():\n    return _act()\n"
COUNTING = "seen = []\ndef look():\n    seen.append(_act())\n    return len(seen)\n"
SERVING = "from mcp.server import MCPServer\nserver = MCPServer('s')\nserver.tool()(look)\nserver.run()"
READING = SERVING.replace("tool()", "tool(annotations={'readOnlyHint': True})")


class OwnRun:
    """One rollout of six steps, whose tool leaves a mark in a file at each call."""

    def __init__(self, folder, model):
        self.folder, self.model, self.caller = folder, model, Caller(owner=this_process())
        model.script = looking(6)

    def start(self, source, is_server=False, **fields):
        (path := self.folder / "own.py").write_text(ACTING + source)
        tools = {"mcp_server": shlex.join([sys.executable, str(path)])} if is_server else {"tools": str(path)}
        suite = suite_of([{"input": "Look until you know.", "target": "done"}])
        self.run = create_run(NewRun.parse({"suite": suite.pk, "model": "agent"} | tools | fields), self.caller)

    def start_and_pause(self, source, **fields):
        """A spent quota pauses it at its fourth model call."""
        script = self.model.script
        self.model.script = lambda call: error(402) if len(self.model.calls) == 4 else script(call)
        self.start(source, **fields)
        assert (self.work()["status"], self.effects) == ("paused", 3)

    def work(self):
        with BackgroundWorker(own_work=True):
            eventually(lambda: summary_of(self.run)["status"] not in ACTIVE)
        return summary_of(self.run)

    def resume(self, **fields):
        resume_run(self.run.pk, Resumption(**fields), self.caller)
        return self.work()

    @property
    def effects(self):
        return len(path.read_text()) if (path := self.folder / "effects").exists() else 0

    @property
    def results(self):
        return "".join(each["content"] for each in self.model.calls[-1].body["messages"] if each["role"] == "tool")


@pytest.fixture
def own(tmp_path, model):
    return OwnRun(tmp_path, model)


@pytest.mark.parametrize(
    ("source", "fields"),
    [(SENDING, {}), (SENDING, {"strategy": "retry"}), (SENDING + READING, {"is_server": True})],
    ids=["a file", "in a strategy", "an MCP server that only reads"],
)
def test_earlier_calls_are_not_made_again_and_the_rollout_and_the_run_say_so(own, model, source, fields):
    own.start_and_pause(source, **fields)
    summary = own.resume()
    assert (summary["score"]["mean"], own.effects, len(model.calls), own.results) == (1, 5, 7, "12345")
    assert "were not made again" in Note.objects.get(rollout__parent=None).text
    assert any("were not made again" in warning for warning in summary["warnings"])


@pytest.mark.parametrize(
    ("source", "fields"),
    [(COUNTING, {}), (COUNTING, {"strategy": "retry"}), (COUNTING + SERVING, {"is_server": True})],
    ids=["alone", "in a strategy", "an MCP server"],
)
def test_tools_with_state_are_run_again_only_by_a_retry_which_repeats_no_model_call(own, model, source, fields):
    own.start_and_pause(source, **fields)
    summary = own.resume()
    assert (summary["errors"], summary["scored"], own.effects) == (1, 0, 3)
    assert "--retry-errors" in Rollout.objects.get().error
    summary = own.resume(retry_errors=True)
    assert (summary["score"]["mean"], own.effects, len(model.calls), own.results) == (1, 8, 7, "12345")
    assert (summary["cost_usd"], "a second time" in Note.objects.get().text) == (pytest.approx(0.6), True)


def test_a_retry_whose_calls_give_other_results_does_not_make_them_a_third_time(own):
    own.start_and_pause(COUNTING.replace("len(seen)", "seen[-1]"))
    own.resume()
    assert (own.resume(retry_errors=True)["errors"], own.effects) == (1, 4)
    assert "To start it over" in Rollout.objects.get().error


def test_tools_that_are_declared_replayable_are_run_again_to_rebuild_their_state(own, model):
    own.start_and_pause(f"{COUNTING}replayable = True\n")
    assert (own.resume()["score"]["mean"], len(model.calls), own.results) == (1, 7, "12345")


def test_a_worker_that_is_told_to_stop_lets_a_tool_call_end(own, model):
    own.start("def look():\n    if _act() == 3:\n        time.sleep(0.5)\n")
    with BackgroundWorker(own_work=True):
        eventually(lambda: own.effects >= 3)
    assert (own.resume()["score"]["mean"], own.effects) == (1, 5)


def test_a_long_retry_after_is_waited_out_with_the_state_of_the_tools_in_place(own, model, monkeypatch):
    monkeypatch.setattr(client, "LONGEST_WAIT_IN_PLACE", 0.01)
    script, wait = model.script, error(429, headers={"Retry-After": 0.1})
    model.script = lambda call: wait if len(model.calls) == 4 else script(call)
    own.start(COUNTING)
    assert (own.work()["score"]["mean"], own.effects, Rollout.objects.get().starts) == (1, 5, 1)
