"""The extractor, and the words that the rollout page marks as the answer."""

import re

import pytest

from evalhub.engine.core.errors import InputError
from runs.models import Rollout
from tests.support.runs import finished, regrade, resume, start, subset, summary_of, work
from tests.support.scripted import error

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [{"input": "How many rolls are in the tray?", "target": "13"}, {"input": "How many legs?", "target": "4"}]
VAGUE = "As many as a baker would count."


@pytest.fixture
def one_vague(model):
    model.script = lambda call: VAGUE if "rolls" in call.prompt else "Answer: 5"


def figures(summary):
    return summary["score"]["mean"], summary["unread"], summary["grading_errors"]


@pytest.mark.parametrize("reply", ["Answer: 13", "13", '{"answer": 13}'])
def test_the_extractor_is_asked_only_where_the_rules_find_nothing_and_never_sees_the_target(one_vague, judge, reply):
    judge.replies(reply)
    summary = summary_of(finished(ROWS, extractor="judge"))
    assert figures(summary) == (0.5, 0, 0)
    assert subset(summary, "grader", "cost_usd", "judge_cost_usd") == ("answer", 0.2, 0.1)
    [call] = judge.calls
    sent = re.sub(r"=== .* ===", "", "\n".join(message["content"] for message in call.body["messages"]))
    assert (VAGUE in sent, "rolls are in the tray" in sent, "13" in sent) == (True, True, False)


def test_an_extractor_named_alone_regrades_with_the_runs_grader_and_is_not_paid_twice(one_vague, judge):
    judge.replies("Answer: 13.05")
    run = finished(ROWS, grader="numeric", grader_options={"tolerance": 0.1})
    assert figures(summary_of(run)) == (0, 1, 0)
    first = regrade(run, extractor="judge")
    assert (first["grader"], *figures(first)) == ("numeric", 0.5, 0, 0)
    again = regrade(run, like=first["grading"])
    assert (*figures(again), len(judge.calls)) == (0.5, 0, 0, 1)


@pytest.mark.parametrize("reply", ["Answer: NO ANSWER", '{"answer": null}', "Answer: none", "Answer: 13 or 14"])
def test_a_reply_stays_unread_if_the_extractor_finds_no_single_answer(one_vague, judge, reply):
    judge.replies(reply)
    assert figures(summary_of(finished(ROWS, extractor="judge"))) == (0, 1, 0)


def test_the_extractors_no_answer_is_not_the_answer_no(model, judge):
    model.replies("Who could tell.")
    judge.replies("Answer: NO ANSWER")
    assert figures(summary_of(finished([{"input": "Does it float?", "target": "no"}], extractor="judge"))) == (0, 1, 0)


def test_an_extractors_failure_is_a_grading_error_that_can_be_retried(one_vague, judge):
    judge.replies(error(400))
    run = finished(ROWS, extractor="judge")
    assert figures(summary_of(run)) == (0, 0, 1)
    judge.replies("13")
    assert figures(resume(run, retry_errors=True)) == (0.5, 0, 0)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"extractor": "judge", "grader": "exact"},
            "exact grader takes no extractor.*answer, choice, math, mmmu, numeric, pattern",
        ),
        ({"extractor": "judge", "judge": "judge"}, "no judge and no rubric"),
        (
            {"extractor": "openai-compatible/x", "extractor_base_url": "http://127.0.0.1:1", "budget": 1},
            "extractor-price",
        ),
    ],
)
def test_an_extractor_that_cannot_be_used_is_refused_before_any_call(model, fields, message):
    with pytest.raises(InputError, match=message):
        start(ROWS, **fields)
    assert not model.calls


def test_the_dashboard_and_the_api_take_an_extractor_and_only_admins_give_its_address(one_vague, judge, pages, api_as):
    judge.replies("13")
    run = finished(ROWS)
    assert pages.post(f"/runs/{run.pk}/grade/", {"grading": "grader:answer", "extractor": "judge"}).status_code == 302
    work()
    assert figures(summary_of(run)) == (0.5, 0, 0)
    api, body = api_as("researcher"), {"extractor": "openai-compatible/x", "extractor_base_url": judge.url}
    path = f"/api/v1/runs/{run.pk}/grade/"
    assert api.post(path, body, "application/json").status_code == 403
    assert api.post(path, {"extractor": "judge"}, "application/json").status_code == 201


@pytest.mark.parametrize(
    ("reply", "rendered"),
    [
        (
            "4 and 9 make 13, so the answer is **13**.",
            "4 and 9 make 13, so the answer is <strong><mark>13</mark></strong>",
        ),
        ("<b>x</b> 答案：１３", "&lt;b&gt;x&lt;/b&gt; 答案：<mark>１３</mark>"),
        (r"So $\boxed{13}$.", "So <mark><math"),
    ],
)
def test_the_rollout_page_marks_the_words_that_were_read(model, pages, reply, rendered):
    model.replies(reply)
    finished(ROWS[:1])
    assert rendered in pages.get(f"/rollouts/{Rollout.objects.get().pk}/").text
