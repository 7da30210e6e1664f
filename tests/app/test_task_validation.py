"""Validating coding tasks with the oracle and no-op agents, and what later runs make of those that fail."""

import json

import pytest
from django.db.models import Value
from django.db.models.functions import Replace

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path
from evalhub.operations.runs import NewRun, StartSweep
from runs.execution.control import cancel_run
from runs.execution.estimates import estimate_sweep
from runs.execution.starting import create_run, plan_run
from runs.jobs.caller import Caller
from runs.models import Run, Score, Stage, Suite, Verdict
from runs.suites.storing import store_suite
from tests.support.audits import post
from tests.support.needs import need_bubblewrap
from tests.support.runs import suite_of, summary_of, work
from tests.support.tasks import write_task
from tests.support.trials import checking

pytestmark = pytest.mark.usefixtures("stored")
FAULTS = {
    "sound": {},
    "wrong": {"solution": "echo goodbye > answer.txt"},
    "free": {"test": checking("true")},
    "broken": {"test": "echo no reward"},
    "unsolved": {"solution": None},
}


@pytest.fixture
def tasks(tmp_path):
    need_bubblewrap()

    def store(*names):
        for name in names:
            write_task(tmp_path / "set" / name, instruction=f"Write hello to answer.txt, {name}.", **FAULTS[name])
        return store_suite(read_path(tmp_path / "set"))

    return store


def validation(api, suite, query=""):
    return api.get(f"/api/v1/suites/{suite.pk}/validation/?{query}").json()


def validate(api, suite, **fields):
    """Each run that is started, as its agent and its number of rollouts."""
    runs = post(api, f"suites/{suite.pk}/validation/", **fields)["runs"]
    return [(run["model"].removeprefix("agent/"), run["rollouts"]) for run in runs]


def flags(api, suite, query=""):
    return [(each["scenario"], each["kind"], each["set_aside"]) for each in validation(api, suite, query)["flags"]]


def planned(suite, **fields):
    plan = plan_run(NewRun.parse({"suite": suite.pk, "model": "agent"} | fields), Caller())
    return [row.name for row in plan.suite.rows.order_by("position")[: plan.scenarios]], " ".join(plan.notes)


def test_faulty_tasks_are_flagged_and_left_out_of_later_runs(tasks, api, pages, model):
    suite = tasks(*FAULTS)
    assert (validation(api, suite)["counts"]["flaky"], Run.objects.count()) == (None, 0)
    assert (
        "Validate set first" in post(api, f"suites/{suite.pk}/subset/", name="a", without=["flaky"])["error"]["message"]
    )
    assert validate(api, suite) == [("oracle", 8), ("nop", 10)]
    assert set(Stage.objects.filter(kind="generate").values_list("queue", flat=True)) == {"sandbox"}
    assert flags(api, suite) == [
        ("broken", "harness-error", True),
        ("free", "nop-scores", True),
        ("unsolved", "no-solution", False),
        ("wrong", "oracle-fails", True),
    ]
    found = validation(api, suite)
    assert (found["tasks"]["sandbox"], found["tasks"]["validated"], found["tasks"]["sound"]) == ("bubblewrap", 5, 1)
    assert found["flags"][3]["reason"].startswith("Its solution scores 0, 0.")
    assert "gave no reward" in found["flags"][0]["reason"]
    assert found["flags"][3]["url"] in pages.get(f"/suites/{suite.pk}/validate/").text

    model.script = lambda call: "I give up."
    run = create_run(NewRun(suite=suite.pk, model="agent", limit=3), Caller())
    work()
    summary = summary_of(run)
    assert (summary["rollouts"], summary["protocol"]["set_aside"]) == (1, 2)
    assert summary["covers"]["score"] == "1 of the suite's 5 scenarios"
    assert (
        "2 of 3 tasks failed the validation of set: broken (harness-error), free (nop-scores)" in summary["warnings"][0]
    )
    stored = Suite.objects.count()
    [(_, estimate)] = estimate_sweep(StartSweep(suite=suite.pk, models=["agent"]), Caller())
    assert (estimate.rollouts, Suite.objects.count(), planned(suite)[0]) == (2, stored, ["sound", "unsolved"])
    names, notes = planned(suite, include_set_aside=True)
    assert (len(names), "The score includes 3 tasks that failed validation" in notes) == (5, True)
    assert len(planned(suite, model="", agent="nop")[0]) == 5
    with pytest.raises(InputError, match=r"set aside every task of this run: broken .*--include-set-aside"):
        planned(suite, limit=1)

    def saved(**fields):
        return post(api, f"suites/{suite.pk}/subset/", name="part", **fields)["size"]

    assert [saved(without=["set-aside"]), saved(without=["nop-scores"]), saved(only=["no-solution"])] == [2, 4, 1]
    # Only what ended in an error is tried again.
    assert validate(api, suite) == [("oracle", 2), ("nop", 2)]


def test_a_result_holds_only_for_its_sandbox_and_network(tasks, api, monkeypatch):
    suite = tasks("sound", "wrong")
    validate(api, suite, limit=2)
    monkeypatch.setattr("runs.execution.sandbox_plans.choose_backend", lambda *choice: None)
    assert planned(suite)[0] == planned(suite, sandbox="bubblewrap", network="public")[0] == ["sound"]
    assert planned(suite, sandbox="container")[0] == planned(suite, network="none")[0] == ["sound", "wrong"]
    assert flags(api, suite, "sandbox=container") == []
    monkeypatch.setattr("django.conf.settings.REDIS_URL", "redis://workers-choose-the-sandbox")
    Run.objects.update(settings=Replace("settings", Value('"sandbox":"bubblewrap"'), Value('"sandbox":null')))
    assert planned(suite)[0] == ["sound"]


def test_stored_runs_count_and_a_flaky_task_stays_aside_until_it_is_validated_afresh(tasks, api, pages):
    suite = tasks("sound")
    earlier = create_run(NewRun(suite=suite.pk, agent="oracle"), Caller())
    work()
    # As if the tests had failed that once, after the solution had fetched something.
    Score.objects.update(value=0)
    Verdict.objects.update(value=0, details={"sandbox": "bubblewrap", "hosts": ["pypi.org"]})
    assert flags(api, suite) == [("sound", "needs-network", False), ("sound", "oracle-fails", False)]
    assert planned(suite)[0] == ["sound"]
    assert validate(api, suite) == [("oracle", 1), ("nop", 2)]
    assert flags(api, suite) == [("sound", "flaky", True), ("sound", "needs-network", False)]
    assert validation(api, suite)["flags"][0]["rollout"] == earlier.rollouts.get().pk
    assert validate(api, suite) == []
    assert pages.post(f"/suites/{suite.pk}/validate/tasks/", {"afresh": "on"}).status_code == 302
    assert "The tasks are being run" in pages.get(f"/suites/{suite.pk}/validate/").text
    assert (validate(api, suite), Run.objects.count()) == ([("oracle", 2), ("nop", 2)], 5)  # the same two runs
    assert (flags(api, suite), planned(suite)) == ([], (["sound"], ""))


def test_what_cannot_be_validated_is_refused_and_a_cancelled_run_shows_nothing(tasks, api, api_as):
    suite, url = tasks("wrong"), "/api/v1/suites/{}/validation/"
    assert api_as("viewer").post(url.format(suite.pk)).status_code == 403
    assert "local command line" in post(api, f"suites/{suite.pk}/validation/", pass_env=["HOME"])["error"]["message"]
    assert "samples" in post(api, f"suites/{suite.pk}/validation/", samples=1)["error"]["message"]
    plain = suite_of(2)
    assert "has no coding task" in post(api, f"suites/{plain.pk}/validation/")["error"]["message"]
    assert (validation(api, plain)["tasks"], len(validation(api, plain)["counts"]), Run.objects.count()) == (None, 5, 0)
    for run in api.post(url.format(suite.pk), json.dumps({}), "application/json").json()["runs"]:
        cancel_run(run["id"], Caller())
    assert (flags(api, suite), validation(api, suite)["tasks"]["rollouts_left"]) == ([], 4)
