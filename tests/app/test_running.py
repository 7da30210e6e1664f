import time

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.worlds.declared import DeclaredTools
from runs.execution.control import cancel_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Event, Job, Run, Stage
from runs.worker import BackgroundWorker
from tests.support.needs import eventually
from tests.support.runs import finished, resume, start, subset, suite_of, summary_of, work
from tests.support.scripted import add_up, calling, chat, error, sums

pytestmark = pytest.mark.usefixtures("stored")
WITH_A_TOOL = [{"input": "Look it up.", "target": "5", "tools": [{"name": "look", "result": "5"}]}]


def test_a_run_is_generated_graded_and_added_up(model):
    summary = summary_of(finished(8, samples=2))
    assert subset(summary, "status", "scenarios", "rollouts", "finished", "scored") == ("completed", 8, 16, 16, 16)
    assert summary["score"]["mean"] == 0.75
    assert summary["score"]["stderr"] == pytest.approx((0.75 * 0.25 / 7) ** 0.5)
    assert summary["pass_at_k"] == summary["pass_all_k"] == {"1": 0.75, "2": 0.75}
    assert (summary["tokens"]["total"], summary["cost_usd"], summary["judge_cost_usd"]) == (1600, 1.6, None)
    assert (len(model.calls), Job.objects.count(), summary["mistakes"]) == (16, 0, {"wrong_answer": 4})


def test_the_system_prompt_and_the_template_reach_the_model(model):
    finished([{"input": "2 + 3", "unit": "apples"}], system="Be brief.", template="{input}, in {unit}?")
    assert [message["content"] for message in model.calls[0].body["messages"]] == ["Be brief.", "2 + 3, in apples?"]


def test_a_provider_failure_is_counted_beside_the_score_and_can_be_retried(model):
    model.script = lambda call: error(500) if "1 + 100" in call.prompt else add_up(call)
    run = finished(4, max_retries=1)
    assert subset(summary_of(run), "status", "finished", "errors", "scored", "cost_usd") == ("completed", 4, 1, 3, 0.3)
    assert summary_of(run)["score"]["mean"] == pytest.approx(2 / 3)
    model.script, model.calls = add_up, []
    assert subset(resume(run, retry_errors=True), "errors", "scored") == (0, 4)
    assert len(model.calls) == 1


def test_a_run_in_which_nothing_worked_has_failed_and_has_no_score(model):
    model.replies(error(400, "Bad parameter"))
    summary = summary_of(finished(3))
    assert (summary["status"], summary["score"]["mean"], summary["cost_usd"]) == ("failed", None, None)
    assert "Bad parameter" in summary["reason"]


def test_context_overflow_is_scored_as_the_models_failure(model):
    model.replies(error(400, code="context_length_exceeded"))
    summary = summary_of(finished(1))
    assert (summary["errors"], summary["score"]["mean"]) == (0, 0)


def test_a_refused_key_pauses_the_run_and_it_resumes_whole(model):
    model.replies(error(401, "Bad key"))
    run = finished(40)
    assert subset(summary_of(run), "status", "finished") == ("paused", 0)
    assert "Bad key" in summary_of(run)["reason"]
    model.script = add_up
    assert subset(resume(run), "status", "scored", "errors") == ("completed", 40, 0)


def test_a_key_that_the_worker_lacks_pauses_the_run_until_the_model_is_corrected(model, monkeypatch):
    Endpoint.objects.update(api_key_env="NOT_SET")
    run = finished(1)
    assert "NOT_SET is not set" in summary_of(run)["reason"]
    monkeypatch.setenv("IS_SET", "secret-key")
    Endpoint.objects.update(api_key_env="IS_SET")
    assert resume(run)["status"] == "completed"
    assert model.calls[0].headers["authorization"] == "Bearer secret-key"


def test_a_spent_budget_pauses_with_what_is_finished_graded_and_totals_add_up_after(model):
    run = finished(4, budget=0.3)
    assert subset(summary_of(run), "status", "finished", "scored") == ("paused", 3, 3)
    assert resume(run)["finished"] == 3
    summary = resume(run, budget=0.4)
    assert (summary["status"], summary["tokens"]["total"], len(model.calls)) == ("completed", 400, 4)


def test_unknown_figures_are_null_and_say_why(model):
    Endpoint.objects.filter(name="agent").update(price_cached=None)
    model.replies(
        chat("1", usage={"prompt_tokens": 600, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 500}})
    )
    summary = summary_of(finished(1))
    assert summary["cost_usd"] is None
    assert "incomplete, because cache reads have no price. It is at least $0.1." in summary["warnings"][0]
    model.replies(chat("1", usage=None), "1")
    summary = summary_of(finished(2))
    assert (set(summary["tokens"].values()), summary["cost_usd"]) == ({None}, None)


def test_the_cache_charges_once_and_keeps_hits_out_of_latency(model):
    first = summary_of(finished([{"input": "1 + 2", "target": "3"}] * 2, cache=True, temperature=0))
    assert (len(model.calls), first["cost_usd"], first["scored"]) == (1, 0.1, 2)
    again = summary_of(finished([{"input": "1 + 2", "target": "3"}], cache=True, temperature=0))
    assert (len(model.calls), again["cost_usd"], again["latency_s"]) == (1, 0, None)
    finished([{"input": "1 + 2", "target": "3"}], temperature=0)
    assert len(model.calls) == 2


def test_the_cache_keeps_repeats_apart(model):
    model.replies("A", "B", "C")
    runs = [finished(1, samples=3, cache=True) for _ in range(2)]
    outputs = [list(run.rollouts.order_by("sample").values_list("preview", flat=True)) for run in runs]
    assert (sorted(outputs[0]), outputs[1], len(model.calls)) == (["A", "B", "C"], outputs[0], 3)


def test_a_long_wait_lives_in_the_database_and_holds_no_job(model):
    model.replies(error(429, headers={"Retry-After": 600}), "101")
    run = finished(1)
    assert (len(model.calls), Job.objects.filter(worker="").count()) == (1, 1)
    assert summary_of(run)["status"] == "running"
    assert "Waiting until" in summary_of(run)["reason"]
    Stage.objects.update(not_before=0)
    work()
    assert (len(model.calls), summary_of(run)["status"], summary_of(run)["reason"]) == (2, "completed", None)


def test_a_rate_limit_is_shared_between_runs(model):
    times = []
    model.script = lambda call: (times.append(time.time()), "1")[1]
    began = time.time()
    for _ in range(2):
        start(5, requests_per_minute=600)
    work()
    assert max(times) - began >= 0.9


def test_cancelling_keeps_what_is_finished_and_resuming_does_the_rest(model):
    model.hold_after(2)
    run = start(6, concurrency=1)
    with BackgroundWorker(own_work=False):
        eventually(lambda: summary_of(run)["scored"] == 2 and len(model.calls) == 3)
        cancel_run(run.pk, Caller())
        eventually(lambda: not Job.objects.exclude(worker="").exists())
    assert subset(summary_of(run), "status", "finished") == ("cancelled", 2)
    assert run.rollouts.filter(status="cancelled").count() == 4
    model.released.set()
    assert subset(resume(run), "status", "scored") == ("completed", 6)
    assert len(model.calls) == 7


def test_a_long_rollout_can_be_watched(model):
    model.replies(calling("look", "{}"), "5")
    model.hold_after(1)
    run = start(WITH_A_TOOL)
    with BackgroundWorker(own_work=False):
        eventually(lambda: Event.objects.count() == 3)
        assert run.rollouts.get().status == "running"
        model.released.set()
        eventually(lambda: summary_of(run)["status"] == "completed")
    assert list(Event.objects.order_by("seq").values_list("seq", flat=True)) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("rows", "fields", "cause"),
    [
        ([*sums(1), {"input": "b"}], {"grader": "numeric"}, 'suite.jsonl, line 2: "target" is empty'),
        ([{"input": "a", "target": "Paris"}], {"grader": "numeric"}, 'line 1: .*"Paris" should be one number'),
        (1, {"model": "openai-compatible/x", "base_url": "http://127.0.0.1:1", "budget": 1}, "no known price"),
        (1, {"model": "openai-compatible/x"}, "needs a base URL"),
        (1, {"model": "gpt-5"}, "PROVIDER/NAME"),
        (1, {"model": "opnai/gpt-5"}, "Choose from: anthropic"),
        (1, {"model": "openai/gpt-5", "thinking_budget": 2000}, "reasoning effort instead"),
        (1, {"rubric": "scenario", "judge": "judge"}, '"rubric" is empty'),
        (1, {"judge": "judge"}, "needs a rubric"),
        (1, {"strategy": "magic"}, "Choose from: best-of, guided"),
        (1, {"samples": 0}, "samples"),
        (1, {"budget": float("nan")}, "budget"),
        ([{"input": "a", "unit": "m"}, {"input": "b"}], {"template": "{input} {unit}"}, 'line 2: .*"unit"'),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(rows, fields, cause):
    with pytest.raises(InputError, match=cause):
        start(rows, **fields)
    assert not Run.objects.exists()


def test_a_budget_goes_to_finishing_rollouts_and_not_to_starting_them_all(model):
    model.script = lambda call: "5" if call.prompt == "5" else calling("look", "{}")
    summary = summary_of(finished(WITH_A_TOOL, samples=16, budget=1.6))
    assert subset(summary, "status", "finished", "spent_usd") == ("paused", 8, 1.6)


def test_a_key_variable_can_be_corrected_on_resuming(model, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "the-right-key")
    model.script = lambda call: add_up(call) if "the-right-key" in call.headers["authorization"] else error(401)
    run = finished(2)
    assert summary_of(run)["status"] == "paused"
    assert subset(resume(run, api_key_env="OTHER_KEY"), "status", "scored") == ("completed", 2)


def test_the_summary_names_the_commonest_error(model):
    model.script = lambda call: error(400, "Unsupported script") if "1 +" in call.prompt else add_up(call)
    [warning] = summary_of(finished(3))["warnings"]
    assert warning.startswith("The commonest error, in 1 rollout:")
    assert "Unsupported script" in warning


def test_a_suite_that_is_stored_in_parts_keeps_its_order_and_its_repeats(monkeypatch):
    monkeypatch.setattr("evalhub.engine.formats.spool.LOOSE", 700)
    rows = [{"id": f"r{n}", "input": f"Task {n % 3500}", "target": "1"} for n in range(4100)]
    stored = suite_of(rows).rows.order_by("position").values_list("position", "name", "scenario__preview")
    assert list(stored) == [(n, row["id"], row["input"]) for n, row in enumerate(rows, 1)]


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"judge_max_tokens": 9}, "there is no judge: judge_max_tokens."),
        ({"latency": "instant"}, "suite has no world with a clock: latency."),
        ({"helper_model": "judge"}, "no world or strategy has work for it: helper_model."),
        ({"model_options": {"device": "cuda"}}, "the model is not a local one: device."),
        ({"prompts": {"hinted": "{task} {hint}"}}, "the strategy single has none: prompts."),
    ],
)
def test_a_setting_that_can_do_nothing_is_named(fields, warning):
    assert summary_of(finished(1, **fields))["warnings"] == [f"Not used, because {warning}"]


def test_a_name_that_would_be_read_as_an_id_is_refused():
    with pytest.raises(InputError, match="as in build-41"):
        start(1, name=" 41")


def test_a_threshold_on_another_scale_is_pointed_out():
    assert "Nothing reaches the threshold of 80" in summary_of(finished(2, threshold=80))["warnings"][0]


def test_a_clock_of_ones_own_environment_counts_as_a_use_of_the_latency(monkeypatch):
    monkeypatch.setattr(DeclaredTools, "now", lambda own: 0.0)
    assert start(WITH_A_TOOL, environment="declared", latency="instant").notes == []
