"""Auditing again asks each earlier judge for the verdicts that it did not give."""

import json

import pytest

from runs.models import Grading
from tests.support.audits import audited
from tests.support.runs import finished, rubric_from
from tests.support.scripted import error, verdict

pytestmark = pytest.mark.usefixtures("stored")


def answer(call):
    is_sorting = "mode of failure" in call.body["messages"][0]["content"]
    return json.dumps({"reason": "So.", "events": [], "mode": "other"}) if is_sorting else verdict("not_met", [])


def errors(report):
    return [each for each in report["warnings"] if "no verdict" in each]


@pytest.mark.parametrize(
    "asked",
    [
        {"questions": ["Did it guess?"], "judge": "judge"},
        {"scanners": ["overreach"]},
        {"taxonomy": "swe-bench-pro-modes"},
        {"paid_probes": True},
    ],
    ids=["question", "scanner", "taxonomy", "probes"],
)
def test_a_retry_asks_only_for_what_is_missing_and_a_bare_audit_stays_free(judge, asked):
    rubric_from("right")
    judge.script = answer
    run = finished(3, rubric="quality", judge="judge")
    judge.script = lambda call: error(400) if "What is 2 +" in call.prompt else answer(call)
    assert len(errors(audited(run, **asked))) == 1
    judge.script, passes = answer, Grading.with_previews.count()
    judge.calls.clear()
    assert (len(errors(audited(run))), judge.calls) == (1, [])
    assert (errors(audited(run, retry_errors=True)), Grading.with_previews.count()) == ([], passes)
    assert {"What is 2 +" in call.prompt for call in judge.calls} == {True}
    judge.calls.clear()
    assert (audited(run, retry_errors=True)["status"], judge.calls) == ("completed", [])


def test_a_retry_takes_a_new_token_limit(judge):
    judge.script = lambda call: answer(call) if 900 in call.body.values() else error(400)
    run = finished(1)
    assert len(errors(audited(run, questions=["Did it guess?"], judge="judge", judge_max_tokens=5))) == 1
    assert errors(audited(run, retry_errors=True, judge_max_tokens=900)) == []
