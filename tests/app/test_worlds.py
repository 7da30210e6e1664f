"""Worlds through the worker, the API and the pages."""

import asyncio
import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import NewRun
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Rollout, Run, Suite
from runs.results.lookup import find_run
from tests.support.needs import public_data
from tests.support.runs import (
    finished,
    import_files,
    imported,
    regrade,
    rubric_from,
    start,
    subset,
    suite_of,
    summary_of,
    work,
)
from tests.support.scripted import calling, verdict
from tests.support.worlds import TIMED, TIMED_STEPS, OraclePlayer, delete, deleting, over_http, packaged, play, scenario

pytestmark = pytest.mark.usefixtures("stored")
JSON = "application/json"


def test_the_packaged_suite_runs_by_name_and_reports_seven_capabilities(model):
    steps = {}
    for row in packaged("worlds")[:102]:
        fails = row.tags == ["capability:ambiguity"]
        played = asyncio.run(play(row, ["Hm."] if fails else OraclePlayer, latency="instant"))
        steps |= {
            (asked.tools[-1].name, *(m.content for m in asked.messages)): s
            for asked, s in zip(played.model.requests, played.model.steps, strict=True)
        }

    def script(call):
        step = steps[call.body["tools"][-1]["function"]["name"], *(m["content"] or "" for m in call.body["messages"])]
        return step if isinstance(step, str) else calling(step[0], json.dumps(step[1]))

    model.script = script
    run = create_run(NewRun(suite="worlds", model="agent", limit=102, latency="instant"), Caller())
    work()
    summary = summary_of(run)
    assert subset(summary, "grader", "scored", "errors") == ("oracle", 102, 0)
    assert {each["name"]: (each["scenarios"], each["score"]["mean"]) for each in summary["capabilities"]["each"]} == {
        "execution": (9, 1),
        "search": (8, 1),
        "adaptability": (6, 1),
        "time": (6, 1),
        "ambiguity": (5, 0),
        "noise": (34, 1),
        "agent2agent": (34, 1),
    }
    assert (summary["capabilities"]["mean"]["mean"], summary["score"]["mean"]) == pytest.approx((6 / 7, 97 / 102))


def test_a_judge_decides_what_rules_left_open_and_is_paid_once(model, judge):
    model.replies("It is midday.")
    judge.replies(verdict("met"))
    run = finished([scenario({"say": "Noon."})])
    assert subset(summary_of(run), "scored", "grading_errors") == (0, 1)
    first, second = (regrade(run, grader="oracle", judge="judge") for _ in range(2))
    assert [(each["score"]["mean"], each["judge_cost_usd"]) for each in (first, second)] == [(1, 0.2), (1, 0)]
    assert len(judge.calls) == 2


def test_sub_agents_may_use_another_model_and_count_in_the_cost(model, judge):
    model.script = over_http([("Contacts__expert_agent", {"task": "Delete Ben."}), "Done."])
    judge.script = over_http([delete("c1"), "He is gone."])
    summary = summary_of(finished([scenario(deleting("c1"))], delegate=1, helper_model="judge"))
    assert (summary["score"]["mean"], summary["model_calls"], summary["cost_usd"]) == (1, 4, 0.4)
    assert model.calls[-1].prompt == "He is gone."


def test_a_simulated_user_is_paid_from_the_budget_and_is_no_part_of_the_agents_cost(model, judge):
    model.replies("Hello.")
    judge.replies("More.", "[END]")
    summary = summary_of(
        finished([{"input": "Hi", "world": {"kind": "user", "persona": "Chatty."}}], helper_model="judge")
    )
    assert subset(summary, "model_calls", "cost_usd", "spent_usd") == (2, 0.2, 0.4)


def test_a_broken_world_costs_no_call_and_shows_in_a_preview(model, api):
    with pytest.raises(InputError, match=r'line 1 .* no contact "c9"'):
        start([scenario(deleting("c9"))])
    with pytest.raises(InputError, match='no "world"'):
        start(2, grader="oracle")
    preview = api.post("/api/v1/suites/preview/", {"name": "w", "rows": [scenario(deleting("c9"))]}, JSON).json()
    assert 'no contact "c9"' in preview["problems"][0]["problem"]
    assert (model.calls, Run.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    "fields",
    [
        {"agent": "touch {}"},
        {"model": "agent", "tools": "{}"},
        {"model": "agent", "mcp_server": "touch {}"},
        {"model": "agent", "grader": "command", "grader_options": {"run": "true"}},
    ],
)
def test_not_even_an_admin_can_name_code_through_the_api(api, tmp_path, fields):
    fields = {
        name: value.format(tmp_path / "ran") if isinstance(value, str) else value for name, value in fields.items()
    }
    response = api.post("/api/v1/runs/", {"suite": suite_of(1).pk} | fields, JSON)
    assert (response.status_code, Run.objects.count()) == (403, 0)
    assert "only the local command line" in response.json()["error"]["message"]


def test_a_rubric_cannot_name_a_program():
    with pytest.raises(InputError, match="a rubric is data"):
        rubric_from({"criterion": "Tests pass", "grader": "command", "grader_options": {"run": "true"}})


@pytest.fixture
def late(model):
    """Events: 1 start, 2 system, 3 task, 4-5 first deletion, 6-7 wait, 8-9 second deletion, 10-11 reply."""
    model.script = over_http(TIMED_STEPS)
    return finished([TIMED], latency="fixed", latency_seconds=30).rollouts.get()


def test_the_api_gives_the_graph_and_the_states(late, api):
    events = api.get(f"/api/v1/rollouts/{late.pk}/world/").json()["events"]
    assert [event["status"] for event in events] == ["happened", "matched", "too_late", "matched"]
    assert subset(events[2], "event", "time", "window") == (9, 210, [140, 175])
    state = api.get(f"/api/v1/rollouts/{late.pk}/state/?event=5&app=Contacts").json()
    assert list(state["apps"]["Contacts"]["contacts"]) == ["me", "c2", "c3"]
    assert [change["path"][-1] for change in state["changes"]] == ["c1"]
    assert api.get(f"/api/v1/rollouts/{late.pk}/state/?event=99").status_code == 404
    assert api.get(f"/api/v1/rollouts/{finished(1).rollouts.get().pk}/world/").status_code == 400


def fork(api, rollout, **fields):
    response = api.post(f"/api/v1/rollouts/{rollout.pk}/fork/", fields, JSON)
    assert response.status_code == 201, response.json()
    work()
    return Rollout.objects.get(pk=response.json()["rollout"])


def test_a_fork_from_any_event_with_no_change_repeats_the_rollout_and_pays_only_for_the_rest(late, model, api):
    def trace(rollout):
        return list(rollout.events.order_by("seq").values_list("kind", "name", "sim_time", "preview"))

    for seq in range(1, 12):
        model.calls.clear()
        forked = fork(api, late, event=seq)
        assert trace(forked) == trace(late)
        assert len(model.calls) == sum(call >= seq for call in (4, 6, 8, 10))
        assert subset(summary_of(forked.run), "cost_usd", "mistakes") == (0.4, {"too_late": 1})
        assert forked.run.spent_usd == pytest.approx(0.1 * len(model.calls))
    assert Suite.objects.count() == 2


def test_a_fork_can_change_the_model_a_message_or_a_result(late, model, judge, api):
    judge.script = over_http([None, ("SystemApp__wait_for_notification", {"timeout": 60}), *TIMED_STEPS[2:]])
    better = fork(api, late, event=6, model="judge")
    assert (summary_of(better.run)["score"]["mean"], better.run.model) == (1, "openai-compatible/judge")
    diff = api.get(f"/api/v1/rollouts/{late.pk}/diff/?other={better.pk}").json()
    assert diff["steps"][diff["first_different_action"]]["right"]["seq"] == 7
    told = fork(api, late, event=5, text="Ben is protected.")
    again = fork(api, told, event=7, text="It is night.")
    assert [m["content"] for m in model.calls[-1].body["messages"] if m["role"] == "tool"][:2] == [
        "Ben is protected.",
        "It is night.",
    ]
    fork(api, again, event=3, text="Do as you like.")
    assert model.calls[-1].body["messages"][1]["content"] == "Do as you like."
    assert fork(api, late, event=6, text="I give up.").preview == "I give up."
    assert api.post(f"/api/v1/rollouts/{late.pk}/fork/", {"event": 1, "text": "x"}, JSON).status_code == 400


def test_a_plain_rollout_forks_too_and_a_viewer_cannot(api, api_as):
    rollout = finished(3).rollouts.order_by("id").last()
    assert fork(api, rollout, event=1, text="What is 1 + 1?").preview == "It is 2."
    assert api_as("viewer").post(f"/api/v1/rollouts/{rollout.pk}/fork/", {"event": 1}, JSON).status_code == 403


def test_a_bundle_keeps_the_clock_and_the_graph(late, api, tmp_path):
    graph = api.get(f"/api/v1/rollouts/{late.pk}/world/").json()
    (path := tmp_path / "run.jsonl").write_bytes(b"".join(api.get(f"/api/v1/runs/{late.run_id}/export/?format=bundle")))
    api.delete(f"/api/v1/runs/{late.run_id}/")
    copy = find_run(imported(path)["id"]).rollouts.get()
    assert api.get(f"/api/v1/rollouts/{copy.pk}/world/").json() == graph
    assert copy.events.get(seq=7).sim_duration == 120
    assert api.post(f"/api/v1/rollouts/{copy.pk}/fork/", {"event": 1}, JSON).status_code == 409


def test_ares_run_folder_is_one_run_and_grading_it_again_mends_its_false_failure(judge, pages):
    folder = public_data("are/benchmark_run")
    [summary] = import_files(*sorted(folder.glob("*/*.json")))["runs"]
    assert subset(summary, "scenarios", "rollouts", "model") == (3, 9, "openai/scripted-agent")
    assert (summary["score"]["mean"], summary["tokens"]["total"]) == (pytest.approx(1 / 3), None)
    judge.script = lambda call: verdict(
        "met" if "Reference" not in call.prompt or call.prompt.count("Ben Okafor") > 1 else "not_met"
    )
    run = find_run(summary["id"])
    again = regrade(run, grader="oracle", judge="judge")
    passed = (
        run.gradings.get(pk=again["grading"])
        .scores.filter(value=1)
        .values_list("rollout__row__name", "rollout__sample")
    )
    assert sorted(passed) == [("local_adapt", 1), ("local_search", 1), ("local_search", 2), ("local_time", 1)]
    for rollout in run.rollouts.all():
        for path in ("", "world/", "state/"):
            response = pages.get(f"/rollouts/{rollout.pk}/{path}")
            assert (response.status_code, b"could not be replayed" in response.content) == (200, False)


def test_the_exports_that_are_cannot_load_import_and_open(pages):
    [summary] = import_files(*sorted(public_data("are/builtin_oracle").glob("*.json")))["runs"]
    assert (summary["rollouts"], summary["score"]["mean"]) == (4, 1)
    run = find_run(summary["id"])
    assert subset(regrade(run, grader="oracle"), "scored", "mistakes") == (
        4,
        {"ended_early": 1},
    )  # one closes before its last email
    assert {
        pages.get(f"/rollouts/{r.pk}/{path}").status_code
        for r in run.rollouts.all()
        for path in ("", "world/", "state/")
    } == {200}
