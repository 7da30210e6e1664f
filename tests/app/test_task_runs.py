"""Runs of coding tasks: the built-in agents, what is refused before a run starts, forks and strategies."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path
from evalhub.engine.tasks.environment import NO_NETWORK
from evalhub.operations.runs import ForkRollout, NewRun
from evalhub.operations.training_jobs import StartTraining
from runs.execution.forks import fork_rollout
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import Run
from runs.suites.storing import store_suite
from runs.training.starting import create_training
from tests.support.needs import need_bubblewrap
from tests.support.runs import finished, regrade, suite_of, summary_of, work
from tests.support.scripted import calling
from tests.support.tasks import write_task

pytestmark = pytest.mark.usefixtures("stored")
SOLVING = calling("bash", '{"command": "echo hello > answer.txt"}')


@pytest.fixture
def suite(tmp_path):
    need_bubblewrap()
    return lambda **parts: store_suite(read_path(write_task(tmp_path / "task", **parts)))


def run_of(suite, **fields):
    run = create_run(NewRun.parse({"suite": suite.pk, "sandbox": "bubblewrap"} | fields), Caller())
    work()
    return Run.objects.get(pk=run.pk)


def test_a_researcher_runs_the_oracle_and_nop_over_the_api_and_regrades_with_no_sandbox(api_as, suite, monkeypatch):
    api, fields = api_as("researcher"), {"suite": suite().pk, "sandbox": "bubblewrap"}
    ids = [
        api.post("/api/v1/runs/", fields | {"agent": name}, content_type="application/json").json()["id"]
        for name in ("oracle", "nop")
    ]
    work()
    oracle, nop = (Run.objects.get(pk=each) for each in ids)
    assert [summary_of(run)["score"]["mean"] for run in (oracle, nop)] == [1, 0]
    monkeypatch.setenv("PATH", "")
    assert regrade(oracle, grader="verifier")["score"]["mean"] == 1


def test_nop_gives_no_answer_on_any_suite():
    assert summary_of(finished(2, model="", agent="nop"))["score"]["mean"] == 0


@pytest.mark.parametrize(
    ("parts", "fields", "words"),
    [
        ({"solution": None}, {"agent": "oracle"}, "has no solution/solve.sh"),
        ({"toml": '[verifier.env]\nA = "${HOME}"'}, {"agent": "nop"}, "--pass-env HOME"),
        ({}, {"agent": "nop", "sandbox": "none"}, "cannot be run with --sandbox none"),
        ({}, {"model": "agent", "strategy": "majority"}, "compares answers"),
        (None, {"agent": "oracle"}, "has rows of another kind"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(suite, parts, fields, words):
    stored = suite_of(1) if parts is None else suite(**parts)
    with pytest.raises(InputError, match=words):
        create_run(NewRun.parse({"suite": stored.pk} | fields), Caller(owner=this_process()))
    assert not Run.objects.exists()


def test_training_on_tasks_is_refused(suite, tmp_path):
    with pytest.raises(InputError, match="training starts no sandbox"):
        create_training(StartTraining.parse({"suite": suite().pk, "model": f"local/{tmp_path}"}), Caller())


def test_a_fork_runs_the_earlier_commands_in_a_new_sandbox(suite, model):
    model.replies(SOLVING, calling("bash", '{"command": "rm answer.txt"}'), "Done.")
    run = run_of(suite(), model="agent")
    assert (summary_of(run)["score"]["mean"], NO_NETWORK in run.notes) == (0, True)
    fork = fork_rollout(ForkRollout(rollout=run.rollouts.get().pk, event=5), Caller())
    work()
    assert (summary_of(Run.objects.get(pk=fork.run))["score"]["mean"], len(model.calls)) == (1, 4)


def test_a_retry_has_a_sandbox_of_its_own(suite, model):
    model.replies(calling("bash", '{"command": "mkdir answer.txt"}'), "Done.", SOLVING, "Done.")
    run = run_of(suite(), model="agent", strategy="retry", attempts=2)
    assert (summary_of(run)["score"]["mean"], len(model.calls)) == (1, 4)
