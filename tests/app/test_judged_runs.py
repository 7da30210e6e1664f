"""Runs that are graded by simpleqa, mt-bench or preference."""

import json

import pytest

import evalhub.rewards
from evalhub.engine.core.errors import InputError
from tests.support.preferences import replies_in, weighted
from tests.support.runs import finished, regrade, resume, rubric_from, start, summary_of
from tests.support.scripted import error, verdict

pytestmark = pytest.mark.usefixtures("stored")
JUDGED = ["simpleqa", "mt-bench", "preference"]


def means(summary):
    return {name: pytest.approx(score["mean"]) for name, score in summary["scores"].items()}


@pytest.mark.parametrize("grader", JUDGED)
def test_a_grader_that_needs_a_judge_is_refused_without_one_at_every_door(model, api, grader):
    refusal = f"The {grader} grader needs a model to judge"
    with pytest.raises(InputError, match=rf"{refusal}. Name one \(--judge\)"):
        start(1, grader=grader)
    with pytest.raises(InputError, match=refusal):
        evalhub.rewards.reward_function(grader=grader)
    with pytest.raises(InputError, match="cannot decide a criterion"):
        rubric_from({"text": "Right", "grader": grader})
    items = [{"prompt": "Well?", "completion": "Yes.", "target": "Yes."}]
    assert refusal in api.post("/api/v1/rewards/", {"grader": grader, "items": items}, "application/json").text
    assert not model.calls


def test_simpleqa_reports_its_three_figures_and_a_regrading_pays_nothing(model, judge):
    grades = ["correct"] * 4 + ["incorrect"] * 2 + ["not_attempted"] * 4
    model.replies("Perhaps.")
    judge.script = lambda call: verdict(call.prompt.partition("Grade me ")[2].split()[0])
    rows = [{"input": f"Grade me {grade} {number}", "target": "Oslo"} for number, grade in enumerate(grades)]
    run = finished(rows, grader="simpleqa", judge="judge")
    figures = {"simpleqa": 0.4, "correct_given_attempted": 2 / 3, "f_score": 0.5, "not_attempted": 0.4}
    for summary in (summary_of(run), regrade(run, grader="simpleqa", judge="judge")):
        assert (means(summary), summary["mistakes"]) == (figures, {"incorrect": 2, "not_attempted": 4})
    assert len(judge.calls) == 10


def test_mt_bench_reports_the_mean_of_the_ratings_that_were_read_and_asks_again_only_for_the_others(model, judge):
    ratings = {"a1": 10, "a2": 7, "b1": 4, "b2": "none"}
    model.replies("Here.")
    judge.script = lambda call: json.dumps({"rating": ratings[call.prompt.rpartition("Turn ")[2][:2]]})
    run = finished([{"turns": [f"Turn {name}1", f"Turn {name}2"]} for name in "ab"], grader="mt-bench", judge="judge")
    summary = summary_of(run)
    assert means(summary) == {"mt-bench": (7.5 / 9 + 3 / 9) / 2, "rating": 7, "turn_1": 7, "turn_2": 7}
    assert any("left out" in warning for warning in summary["warnings"])
    ratings["b2"] = 1
    judge.calls.clear()
    assert (means(regrade(run, grader="mt-bench", judge="judge"))["rating"], len(judge.calls)) == (5.5, 1)


def test_the_lowest_rating_is_not_shown_as_a_full_score_and_its_interval_keeps_to_the_scale(model, judge, pages):
    judge.replies('{"rating": 1}')
    run = finished(4, grader="mt-bench", judge="judge")
    wilson = 1.96**2 / (4 + 1.96**2)
    rating = summary_of(run)["scores"]["rating"]
    assert (rating["mean"], rating["low"], rating["high"]) == (1, 1, pytest.approx(1 + 9 * wilson, abs=1e-3))
    assert 'rating 1 <span class="quiet">(1 to 5.409)' in pages.get(run.get_absolute_url()).text


def test_a_preference_that_failed_in_one_order_asks_only_for_that_order_again(model, judge):
    model.replies("Mine.")
    first = weighted("first", first=0.9, second=0.1)
    judge.script = lambda call: first if replies_in(call.prompt)[0] == "Mine." else error(400)
    run = finished([{"input": "Well?", "target": "Theirs."}], grader="preference", judge="judge")
    assert summary_of(run)["grading_errors"] == 1
    judge.calls.clear()
    judge.replies(weighted("second", first=0.3, second=0.7))
    summary = resume(run, retry_errors=True)
    assert means(summary) == {"preference": 0.8, "wins": 1, "losses": 0, "ties": 0, "inconsistent": 0}
    assert (len(judge.calls), summary["judge_cost_usd"]) == (1, 0.2)
