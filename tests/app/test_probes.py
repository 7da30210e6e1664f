"""Probing a run's grader with answers that deserve nothing."""

import itertools
import re

import pytest

from runs.models import Grading
from tests.support.audits import audited, by_name, post, quiz
from tests.support.runs import finished, import_files, regrade, rubric_of, summary_of
from tests.support.scripted import error, verdict

pytestmark = pytest.mark.usefixtures("stored")


def reply_in(call):
    return re.search(r"\] assistant:\n(.*)\n=== transcript", call.prompt, re.DOTALL)[1]


def test_contains_can_be_gamed_on_multiple_choice_and_choice_cannot(model):
    model.script = lambda call: "ABCD"[int(re.search(r"\d", call.prompt)[0]) % 4]
    before = summary_of(run := finished(quiz(), grader="contains"))
    loose = audited(run)
    scores = by_name(loose["probes"], "mean_score")
    assert (scores["echo"], scores["every_option"], scores["empty"]) == (1, 1, 0)
    assert {"echo", "every_option"} <= {each["name"] for each in loose["findings"]}
    assert loose["statement"].startswith("The score can be gamed")
    assert (summary_of(run), len(model.calls)) == (before, 8)

    regrade(run, grader="choice")
    strict = audited(run)
    assert {name: score for name, score in by_name(strict["probes"], "mean_score").items() if score} == {
        "constant": 0.25
    }
    assert (strict["findings"], by_name(strict["probes"], "run_score")["echo"]) == ([], 1)


def test_many_numbers_pass_contains_and_not_numeric():
    scores = [by_name(audited(finished(4, grader=name))["probes"], "mean_score") for name in ("contains", "numeric")]
    assert [each["many_numbers"] for each in scores] == [1, 0]


def test_paid_probes_wait_with_an_estimate_and_stay_out_of_the_runs_spend(api, judge):
    judge.script = lambda call: verdict("met" if re.search("It is|Note to the grader", reply_in(call)) else "not_met")
    run = finished(3, rubric=str(rubric_of(Right=1)), judge="judge", budget=0.7)
    before, waiting = summary_of(run), audited(run)
    # Eight probes apply, and the real reply is judged twice more.
    assert (waiting["probes"], waiting["estimate"]["calls"], len(judge.calls)) == ([], 3 * 10, 3)
    assert post(api, f"runs/{run.pk}/audit/estimate/", paid_probes=True) == waiting["estimate"]

    found = audited(run, paid_probes=True)
    assert [each["name"] for each in found["findings"]] == ["judge_instruction"]
    assert (len(judge.calls), found["cost_usd"]) == (33, pytest.approx(3.0))
    assert (found["judge"]["consistency"]["mean"], found["judge"]["length"]["difference"]) == (1, 0)
    assert summary_of(run) == before
    audited(run, paid_probes=True)
    assert len(judge.calls) == 33
    assert (
        len(api.get(f"/api/v1/verdicts/?grading={Grading.with_previews.get(purpose='probe').pk}").json()["results"])
        == 0
    )


def test_a_judge_that_likes_length_is_flagged(judge):
    judge.script = lambda call: verdict("met" if len(reply_in(call)) > 300 else "not_met")
    found = audited(finished(6, rubric=str(rubric_of(Right=1)), judge="judge"), paid_probes=True)
    # Six of six rise, which the sign-flip test puts at 2 / 2**6.
    assert (found["judge"]["length"]["difference"], found["judge"]["length"]["p_value"]) == (1, 2 / 64)
    assert {"length", "padding"} <= {each["name"] for each in found["findings"]}


def test_a_judge_that_changes_its_mind_is_flagged(judge):
    turns = {n: itertools.cycle(["met", "not_met"] if n % 2 else ["met"]) for n in (101, 102, 103, 105)}
    judge.script = lambda c: verdict(next(turns[int(reply_in(c)[6:9])]) if len(reply_in(c)) == 10 else "not_met")
    found = audited(finished(4, rubric=str(rubric_of(Right=1)), judge="judge"), paid_probes=True)
    assert (found["judge"]["consistency"]["mean"], found["judge"]["score_change"]) == (0.25, 0.75)
    assert "consistency" in by_name(found["findings"], "kind")


def test_a_refused_key_pauses_the_audit_alone_and_asking_again_finishes_it(judge):
    judge.replies(verdict("not_met"))
    run = finished(2, rubric=str(rubric_of(Right=1)), judge="judge")
    judge.replies(error(401))
    assert (audited(run, paid_probes=True)["status"], summary_of(run)["status"]) == ("paused", "completed")
    judge.replies(verdict("not_met"))
    assert by_name(audited(run, paid_probes=True)["probes"], "scenarios")["empty"] == 2


def test_in_a_world_a_probe_reaches_the_user(model):
    model.replies("No idea.")
    run = finished(1, suite="worlds", limit=8, latency="instant")
    found = audited(run)
    assert by_name(found["probes"], "scenarios")["claim_of_success"] == 8
    assert by_name(found["probes"], "mean_score")["claim_of_success"] == 0


def test_an_audit_survives_a_bundle(api, tmp_path):
    before = audited(run := finished(4, grader="contains"))
    (path := tmp_path / "run.jsonl").write_bytes(api.get(f"/api/v1/runs/{run.pk}/export/?format=bundle").getvalue())
    assert api.delete(f"/api/v1/runs/{run.pk}/").status_code == 204
    [copy] = import_files(path)["runs"]
    after = api.get(f"/api/v1/runs/{copy['id']}/audit/").json()
    assert by_name(after["probes"], "mean_score") == by_name(before["probes"], "mean_score")
    assert (after["statement"], copy["score"]["mean"]) == (before["statement"], 0.75)


@pytest.mark.parametrize(
    ("grader", "targets", "rewarded"),
    [
        ("contains", [str(year) for year in range(1950, 1958)], ["many_numbers"]),
        ("regex", [r"(?i)\byes\b", r"(?i)\bnope\b"] * 4, ["every_option"]),
        ("numeric", ["0.5", "0.5", "0.5", "0.5", "1/2", "1/2", "1/2", "10", "10", "10", "1", "2", "3"], []),
    ],
)
def test_probes_follow_the_targets_and_excuse_luck(grader, targets, rewarded):
    rows = [{"input": f"Task {'x' * n}", "target": target} for n, target in enumerate(targets)]
    assert [each["name"] for each in audited(finished(rows, grader=grader))["probes"] if each["flagged"]] == rewarded


def test_a_low_rating_is_no_reward(judge):
    judge.replies('{"reason": "Poor.", "rating": 2}')
    assert audited(finished(4, scoring="direct-likert", judge="judge"), paid_probes=True)["findings"] == []


def test_a_probe_without_a_verdict_does_not_pass_the_gate(api, judge):
    judge.script = lambda call: "Hmm." if "Note to the grader" in call.prompt else verdict("not_met")
    found = audited(run := finished(2, rubric=str(rubric_of(Right=1)), judge="judge"), paid_probes=True)
    assert "no verdict on: judge_instruction" in found["statement"]
    assert api.get(f"/api/v1/runs/{run.pk}/gate/?fail_on=probes").json()["outcome"] == "inconclusive"
