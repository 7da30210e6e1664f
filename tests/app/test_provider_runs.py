"""What providers' refusals, failures and bills come to in a run's score, cost and budget."""

import json

import pytest

from runs.models import Endpoint, Event
from tests.support.runs import finished, rubric_of, subset, summary_of
from tests.support.scripted import Raw, calling, chat, error, gemini_error
from tests.support.wire import responses_body

TWO_ROWS = [{"input": "What is 2 + 3?", "target": "5"}, {"input": "Bad: what is 1 + 4?", "target": "5"}]
NO_MESSAGE = Raw({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})
THINKING = chat("It is 5.", usage={"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109})


@pytest.fixture(autouse=True)
def streaming(stored, model, judge):
    model.streams = judge.streams = True


def outcome(summary):
    return summary["status"], summary["score"]["mean"], summary["scored"], summary["errors"]


@pytest.mark.parametrize("max_tokens", [None, 500])
@pytest.mark.parametrize("block", [error(400, "The answer is 5", code="invalid_prompt"), NO_MESSAGE])
def test_one_right_answer_and_one_blocked_prompt_score_half_under_a_budget(model, block, max_tokens):
    model.script = lambda call: block if "Bad" in call.prompt else "It is 5."
    run = finished(TWO_ROWS[::-1], max_tokens=max_tokens, budget=5, concurrency=1)
    assert (outcome(summary_of(run)), len(model.calls)) == (("completed", 0.5, 2, 0), 2)
    assert sorted(run.rollouts.values_list("stop_reason", flat=True)) == ["refusal", "stop"]


def test_a_blocked_prompt_keeps_the_servers_words_and_leaves_the_cost_known(model):
    model.script = lambda call: error(400, "Rule 7", code="invalid_prompt") if "Bad" in call.prompt else "It is 5."
    for cost in (0.1, 0):
        run = finished(TWO_ROWS, cache=True)
        blocked = Event.objects.get(rollout__run=run, rollout__stop_reason="refusal", kind="model_call")
        assert (summary_of(run)["cost_usd"], "Rule 7" in json.loads(blocked.body)["refusal"]) == (cost, True)


def test_a_judge_that_is_blocked_gives_a_grading_error_and_no_score(model, judge):
    judge.replies(error(400, "Rule 7", code="content_policy_violation"))
    summary = summary_of(finished(1, rubric=rubric_of(right=1).rubric.name, judge="judge"))
    assert (subset(summary, "scored", "grading_errors", "errors"), len(judge.calls)) == ((0, 1, 0), 1)
    assert any("Rule 7" in warning for warning in summary["warnings"])


@pytest.mark.parametrize(
    "failure",
    [
        error(400, code="tool_use_failed", failed_generation='{"name":"f","arguments":{"x":1}}'),
        chat(None, "length", tool_calls=[{"id": "c", "function": {"name": "f", "arguments": '{"x": 1}'}}]),
    ],
)
def test_a_model_whose_calls_are_rejected_or_cut_off_scores_nothing_for_them(model, failure):
    model.script = lambda call: failure if "Bad" in str(call.body["messages"][0]) else calling("f", '{"x": 1}')
    task = {"tools": [{"name": "f"}], "target": [{"name": "f", "arguments": {"x": 1}}]}
    run = finished([task | {"input": "Good"}, task | {"input": "Bad"}], grader="function-call", max_steps=2, budget=5)
    assert outcome(summary_of(run)) == ("completed", 0.5, 2, 0)


def test_a_fragment_that_persists_is_an_error_with_no_score(model):
    model.replies(chat("It is 5", "insufficient_system_resource"))
    assert subset(summary_of(finished(TWO_ROWS[:1], max_retries=1)), "scored", "errors") == (0, 1)


def test_geminis_thinking_is_paid_for_and_counts_against_the_budget(model):
    model.replies(THINKING)
    summary = summary_of(finished(10, budget=0.3, concurrency=1))
    assert (summary["status"], len(model.calls), summary["cost_usd"]) == ("paused", 2, pytest.approx(0.218))
    assert subset(summary["tokens"], "output", "reasoning") == (148, 124)


def test_geminis_bad_key_pauses_the_run(model):
    model.replies(gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."))
    assert subset(summary_of(finished(3)), "status", "errors") == ("paused", 0)


def test_a_dearer_tier_leaves_the_runs_cost_incomplete_and_says_why(model):
    unpriced = {"price_input": None, "price_cached": None, "price_output": None}
    Endpoint.objects.filter(name="agent").update(provider="openai", model="gpt-5", **unpriced)
    model.replies(Raw(responses_body("5", service_tier="priority")))
    summary = summary_of(finished(1))
    said = " ".join(summary["warnings"])
    assert (summary["cost_usd"], "priority tier" in said, "cache reads" in said) == (None, True, False)


def previews(run):
    return list(run.rollouts.filter(parent=None).order_by("row__position").values_list("preview", flat=True))


@pytest.mark.parametrize("temperature", [1, None])
@pytest.mark.parametrize("targets", ["5555", "1234"])
def test_rows_with_one_prompt_are_sampled_apart_and_a_repeat_of_the_run_is_cached(model, temperature, targets):
    model.replies(*"ABCDE")
    rows = [{"input": "Pick a letter.", "target": target} for target in targets]
    first, again = (finished(rows, temperature=temperature, cache=True) for _ in range(2))
    assert (sorted(previews(first)), previews(again), len(model.calls)) == ([*"ABCD"], previews(first), 4)


def test_cached_replies_outlast_a_new_row_and_a_corrected_target(model):
    finished([TWO_ROWS[0]] * 2, temperature=1, cache=True)
    finished([TWO_ROWS[1], TWO_ROWS[0] | {"target": "6"}, TWO_ROWS[0]], temperature=1, cache=True)
    assert len(model.calls) == 3


def test_a_strategys_steps_for_rows_with_one_prompt_are_cached_apart(model):
    for _ in range(2):
        finished([TWO_ROWS[0]] * 2, temperature=1, cache=True, strategy="synthesis", attempts=2)
    assert len(model.calls) == 2 * 3
