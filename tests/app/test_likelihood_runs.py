"""Runs that score their options by likelihood."""

import json
import math

import pytest

from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.operations.runs import ForkRollout, NewRun
from runs.execution.estimates import estimate_cost
from runs.execution.forks import fork_rollout
from runs.execution.starting import plan_run
from runs.jobs.caller import Caller
from runs.models import Run
from runs.results.lookup import find_run
from tests.app.test_bundles import bundle, elsewhere
from tests.support.echoing import echoing, only_written
from tests.support.runs import export_text, finished, regrade, resume, start, subset, summary_of
from tests.support.scripted import error

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [
    {"id": "whale", "input": "Which is a mammal?", "choices": ["Fish", "A blue whale"], "target": "B"},
    {"id": "fish", "input": "Which has gills?", "choices": ["<b>Owl</b>", "Fish"], "target": "B"},
]
TEXTS = {"likelihood": True, "likelihood_of": "texts"}


@pytest.fixture(autouse=True)
def server(model):
    model.script = echoing({"Fish": -4.0, "whale": -4.0, "Owl": -20.0, "B": -0.5})


def means(summary):
    return [summary["score"]["mean"], *(summary["scores"][name]["mean"] for name in ("acc", "acc_norm"))]


def test_letters_are_scored_and_graded_with_no_other_flag(model):
    summary = summary_of(finished(ROWS, likelihood=True, temperature=0.5))
    assert (summary["status"], means(summary)) == ("completed", [1, 1, 1])
    assert summary["scores"]["mass"]["mean"] == pytest.approx(1 / (1 + math.exp(-0.5)))
    assert "Not used, because the model writes nothing: temperature." in summary["warnings"]
    assert "Which has gills?\nA. <b>Owl</b>\nB. Fish\nAnswer: B" in [call.body["prompt"][2] for call in model.calls]


def test_a_run_is_graded_again_by_another_metric_and_never_as_replies(model):
    run = finished(ROWS, **TEXTS)
    assert means(summary_of(run)) == [0.5, 0.5, 1]
    assert regrade(run, grader="likelihood", grader_options={"metric": "acc_norm"})["score"]["mean"] == 1
    with pytest.raises(InputError, match="no reply for the choice grader"):
        regrade(run, grader="choice")
    with pytest.raises(ConflictError, match="scored by likelihood"):
        fork_rollout(ForkRollout(rollout=run.rollouts.first().pk, event=1), Caller())
    assert len(model.calls) == 2
    model.replies("B")
    with pytest.raises(InputError, match="Start one with --likelihood"):
        regrade(finished(ROWS), grader="likelihood")


def test_every_door_has_the_options_scores_and_no_reply(api, pages):
    run = finished(ROWS, **TEXTS)
    line, rollout = json.loads(export_text(run, "rollouts").splitlines()[0]), run.rollouts.order_by("id").first()
    for shown in (line, api.get(f"/api/v1/rollouts/{rollout.pk}/").json()):
        assert shown["likelihoods"] == [
            {"letter": "A", "text": "Fish", "logprob": -4.0, "tokens": 1, "characters": 4},
            {"letter": "B", "text": "A blue whale", "logprob": -6.0, "tokens": 3, "characters": 12},
        ]
        assert (shown["output"], [each["role"] for each in shown["messages"]]) == (None, ["user"])
    assert "[likeliest option: A; per character: B]" in pages.get(run.get_absolute_url()).text
    page = pages.get(rollout.get_absolute_url()).text
    assert all(each in page for each in ("The model wrote no reply", "▲ -4.000", "▲ -0.500", "88.1%"))
    assert "<b>Owl" not in pages.get(run.rollouts.order_by("id").last().get_absolute_url()).text


def test_a_bundle_can_be_graded_again_elsewhere(tmp_path):
    arrived = elsewhere(tmp_path, bundle(finished(ROWS, **TEXTS).pk))
    assert means(arrived) == [0.5, 0.5, 1]
    again = regrade(find_run(arrived["id"]), grader="likelihood", grader_options={"metric": "acc_norm"})
    assert again["score"]["mean"] == 1


def test_the_cache_tells_rows_with_one_context_apart_by_their_options(model):
    rows = [ROWS[0], ROWS[1] | {"input": ROWS[0]["input"]}]
    first, second = (summary_of(finished(rows, cache=True, **TEXTS)) for _ in range(2))
    assert (means(first), means(second), len(model.calls), second["cost_usd"]) == ([0.5, 0.5, 1], [0.5, 0.5, 1], 2, 0)


def test_a_budget_covers_the_context_once_for_each_option(model):
    rows = [{"input": f"{n} " + "." * 100, "choices": list("vwxyz"), "target": "A"} for n in range(4)]
    run = finished(rows, budget=1.5, template="{input}", **TEXTS)  # a row costs 6 * 103 + 5 + 6 thousandths
    assert subset(summary_of(run), "status", "cost_usd") == ("paused", pytest.approx(2 * 0.629))
    assert (resume(run, budget=5)["status"], len(model.calls)) == ("completed", 4)
    asked = NewRun.parse({"suite": run.suite_id, "model": "agent", "template": "{input}"} | TEXTS)
    estimate = estimate_cost(plan_run(asked, Caller()))
    assert (estimate.input_tokens, estimate.output_tokens) == (round((6 * 102 + 5 * 2) / 4), 6)


def test_a_server_without_echo_pauses_the_run_with_nothing_scored(model):
    good, model.script = model.script, only_written
    run = finished(ROWS, likelihood=True)
    assert (summary_of(run)["status"], run.completed.count(), len(model.calls)) == ("paused", 0, 1)
    model.script = good
    assert means(resume(run)) == [1, 1, 1]


def test_a_row_that_met_an_error_is_retried_with_its_input_as_the_exact_context(model):
    good, rows = model.script, [ROWS[0] | {"input": "  A mammal:\n{choices} is "}]
    model.replies(error(503))
    run = finished(rows, max_retries=0, template="{input}", **TEXTS)
    assert summary_of(run)["errors"] == 1
    model.script = good
    assert means(resume(run, retry_errors=True)) == [0, 0, 1]
    assert model.calls[-1].body["prompt"][:2] == ["  A mammal:\n{choices} is", "  A mammal:\n{choices} is  Fish"]


@pytest.mark.parametrize(
    ("row", "fields", "said"),
    [
        ({"input": "2 + 2?", "target": "4"}, {}, "line 3: it has no options"),
        (ROWS[0] | {"id": "t", "tools": [{"name": "look"}]}, {}, "it has tools"),
        ({"input": "Which? (A) x (B) y", "target": "A"}, TEXTS, "--likelihood-of letters"),
        (ROWS[0] | {"id": "t", "input": "Select all that apply.", "target": "A, B"}, {}, "several options at once"),
        (None, {"samples": 2}, "the same every time"),
        (None, {"strategy": "majority"}, "--strategy majority cannot apply"),
        (None, {"reasoning_effort": "high"}, "--reasoning-effort cannot apply"),
        (None, {"graders": ["likelihood", "exact"]}, "no reply for the exact grader"),
        (None, {"rubric": "scenario", "judge": "judge"}, "no reply for a judge or a rubric"),
        (None, {"model": "anthropic/claude"}, "cannot give the likelihood"),
        (None, {"model": "openai/gpt-5"}, "cannot give the likelihood"),
        (None, {"likelihood": False, "likelihood_of": "texts"}, "Add --likelihood"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_any_call(model, row, fields, said):
    with pytest.raises(InputError, match=said):
        start([*ROWS, *[row] * bool(row)], **{"likelihood": True} | fields)
    assert (model.calls, Run.objects.count()) == ([], 0)


def test_a_preview_shows_the_context_and_what_is_scored(api):
    asked = {"name": "animals", "rows": ROWS, "system": "On animals."} | TEXTS
    preview = api.post("/api/v1/suites/preview/", asked, content_type="application/json").json()
    assert preview["prompt"] == [{"role": "user", "content": "On animals.\n\nQuestion: Which is a mammal?\nAnswer:"}]
    assert subset(preview, "scored", "grader") == (["Fish", "A blue whale"], "likelihood")
