"""The temperature of a local model's run that names none."""

from importlib.util import find_spec

import pytest

from evalhub.operations.runs import StartSweep
from runs.execution.sweeps import plan_sweep
from runs.jobs.caller import Caller
from runs.models import Event
from runs.models.settings import run_settings
from tests.support.needs import need
from tests.support.runs import finished, start, suite_of
from tests.support.tiny import save_tiny_model

LOCAL = "local/some/model"


def test_several_samples_differ_and_the_run_records_how_they_were_drawn(tmp_path):
    need(find_spec("transformers"), 'the "local" extra')
    run = finished(1, model=f"local/{save_tiny_model(tmp_path)}", samples=4, max_tokens=12)
    calls = [event.as_value().body for event in Event.objects.filter(kind="model_call")]
    assert len({call["message"]["content"] for call in calls}) > 1
    assert [call["sent"]["temperature"] for call in calls] == [0.7] * 4
    assert (run_settings(run).temperature, run.notes) == (0.7, [])


@pytest.mark.parametrize(
    ("fields", "temperature"),
    [
        ({}, None),
        ({"strategy": "majority"}, 0.7),
        ({"strategy": "retry"}, 0.7),
        ({"top_p": 0.9}, 0.7),
        ({"samples": 4, "temperature": 0}, 0),
        ({"samples": 4, "model": "agent"}, None),
    ],
)
def test_a_local_model_is_sampled_only_where_replies_should_vary(stored, fields, temperature):
    assert run_settings(start(1, **{"model": LOCAL} | fields)).temperature == temperature


def test_runs_that_share_attempts_share_their_temperature():
    sweep = StartSweep(suite=suite_of(1).pk, models=[LOCAL], strategies=["single", "retry"])
    assert [plan.request.temperature for plan in plan_sweep(sweep, Caller())] == [0.7, 0.7]
    source = start(1, model=LOCAL, samples=4)
    for strategy in ("single", "majority"):
        assert run_settings(start(1, model=LOCAL, strategy=strategy, attempts_from=source.pk)).temperature == 0.7
