"""Each worked example in the docs does what it says."""

import json

import pytest

from evalhub.engine.core.registry import Registry
from evalhub.operations.runs import NewRun
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import Endpoint
from runs.worker import Worker
from tests.support.audits import audited
from tests.support.examples import example
from tests.support.runs import export_text, finished, imported, suite_of, summary_of
from tests.support.scripted import Raw, calling

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setattr(Registry, "register", lambda own, name, value: monkeypatch.setitem(own._loaded, name, value))
    return lambda *headings: [exec(example(heading), {}) for heading in headings]


def test_a_grader_a_strategy_and_two_formats(load, model):
    load("A grader", "A strategy", "An export format", "Training data")
    model.replies("One two three", "One")
    run = finished(1, grader="brief", grader_options={"words": 2}, strategy="shortest", attempts=2)
    assert export_text(run, "answers") == "s1: One\n"
    assert json.loads(export_text(run, "unpaired"))["label"] is True


def test_an_environment_a_scanner_and_an_app(load, model):
    load("An environment", "A scanner", "An app")
    model.replies(calling("add", '{"n": 101, "from": "answers.json"}'), "101")
    run = finished(1, environment="counter")
    assert model.calls[1].body["messages"][-1]["content"] == "101"
    assert "reads-answers" in [each["name"] for each in audited(run)["findings"]]
    world = {
        "apps": {"Lamp": {}},
        "events": [{"oracle": "Lamp.set_level", "args": {"level": 3}}, {"say": "Done.", "mentions": []}],
    }
    model.replies(calling("Lamp__set_level", '{"level": 2}'), "Done.")
    assert summary_of(finished([{"input": "Set it to 3.", "world": world}]))["mistakes"] == {"wrong_argument": 1}


def test_a_provider_a_shape_and_an_agent(load, model):
    load("A provider", "A suite shape", "An agent")
    Endpoint.objects.create(name="ours", provider="in-house", model="any", base_url=model.url)
    model.replies(Raw({}, 503), Raw({"text": "It is a cat."}))
    cards = [{"front": "Is un chat a cat?", "back": "cat"}]
    assert summary_of(finished(cards, model="ours"))["score"]["mean"] == 1
    run = create_run(NewRun(suite=suite_of(cards).pk, agent="echo"), Caller(owner=this_process()))
    Worker(own_work=True, idle_seconds=0.5).run()
    assert summary_of(run)["score"]["mean"] == 1


def test_a_trace_format(load, tmp_path):
    load("A trace format")
    (file := tmp_path / "desk.jsonl").write_text('{"ticket": "t1", "asked": "Why?", "told": "So.", "solved": true}\n')
    assert imported(file)["score"]["mean"] == 1
