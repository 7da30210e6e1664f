"""A suite saved from a run replays each conversation up to its failing turn, with the run's grading."""

import json

import pytest

from evalhub.operations.suite_audits import SaveFromRun
from runs.audit.suites import save_from_run
from runs.jobs.caller import Caller
from runs.results.lookup import find_run
from runs.suites.storing import find_suite
from tests.support.runs import finished, imported, regrade, rubric_from, summary_of

pytestmark = pytest.mark.usefixtures("stored")
SYSTEM = {"role": "system", "content": "The old prompt."}


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


@pytest.fixture
def trace(tmp_path):
    def store(*records):
        (path := tmp_path / "chats.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return find_run(imported(path)["id"])

    return store


def failures_of(run):
    return find_suite(save_from_run(SaveFromRun(run=run.pk, outcome="failed", name="regressions"), Caller()).id)


def inputs_of(suite):
    rows = suite.rows.order_by("position")
    return [[message.content for message in row.as_value().scenario.input] for row in rows]


def test_the_conversation_is_replayed_to_its_last_turn_with_its_grader_and_a_new_system_prompt(trace, model):
    said = [SYSTEM, *chat("I am Ana.", "Hello.", "Who am I?", "Ben.")]
    regrade(run := trace({"messages": said, "target": "An+a"}), grader="regex")
    suite = failures_of(run)
    model.replies("You are Anna.")
    again = summary_of(finished(1, suite=suite.pk))
    finished(1, suite=suite.pk, system="The new prompt.")
    assert (suite.grader, again["score"]["mean"]) == ("regex", 1)
    assert [call.body["messages"] for call in model.calls] == [
        said[:-1],
        [{"role": "system", "content": "The new prompt."}, *said[1:-1]],
    ]


def test_conversations_that_only_open_alike_are_rows_of_their_own_and_a_single_turn_keeps_its_key(trace):
    talks = [chat("Hi", "Yes?", question, "No idea.") for question in ("2 + 3?", "1 + 4?", "2 + 3?")]
    run = trace(*({"messages": each, "target": "5"} for each in [*talks, chat("4 + 1?", "No idea.")]))
    regrade(run, grader="numeric")
    suite = failures_of(run)
    assert inputs_of(suite) == [["Hi", "Yes?", "2 + 3?"], ["Hi", "Yes?", "1 + 4?"], ["4 + 1?"]]
    assert len({row.name for row in suite.rows.all()}) == 3
    assert [row.position for row in suite.rows.filter(key__in=run.suite.rows.values("key"))] == [3]


def test_a_criterion_about_each_turn_finds_the_turn_that_failed(trace, model):
    polite = {"text": "It says please.", "about": "turn", "grader": "contains", "target": "please"}
    rubric_from(polite, {"text": "It ends the talk.", "grader": "contains", "target": "bye"})
    run = trace({"messages": chat("One", "Go on, please.", "Two", "No.", "Three", "Leave, please. Bye")})
    regrade(run, rubric="quality")
    suite = failures_of(run)
    assert inputs_of(suite) == [["One", "Go on, please.", "Two"]]
    model.replies("No.", "Yes, please.")
    assert [summary_of(finished(1, suite=suite.pk))["score"]["mean"] for _ in range(2)] == [0, 1]


def test_tool_results_before_the_failing_reply_are_kept_and_a_single_task_starts_over(trace, model):
    call = {"id": "c1", "type": "function", "function": {"name": "stock", "arguments": "{}"}}
    looked = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c1", "content": "5 left"}]
    wrong = {"role": "assistant", "content": "9"}
    openings = (chat("Hi", "Yes?", "How many?"), chat("How many?"))
    regrade(
        run := trace(*({"messages": [*each, *looked, wrong], "target": "5"} for each in openings)), grader="numeric"
    )
    suite = failures_of(run)
    assert inputs_of(suite) == [["Hi", "Yes?", "How many?", "", "5 left"], ["How many?"]]
    finished(1, suite=suite.pk, limit=1)
    assert model.calls[0].body["messages"][3]["tool_calls"] == [call]


def test_a_graders_options_and_a_rows_choices_are_kept(model):
    model.replies("It is 3.3.", "It is 3.1.")
    tolerant = {"grader": "numeric", "grader_options": {"tolerance": 0.05}}
    suite = failures_of(finished([{"input": "Pi?", "target": "3.14"}], **tolerant))
    assert summary_of(finished(1, suite=suite.pk))["score"]["mean"] == 1
    model.replies("A", "B")
    suite = failures_of(finished([{"input": "The capital?", "choices": ["Lyon", "Paris"], "target": "B"}]))
    assert summary_of(finished(1, suite=suite.pk))["score"]["mean"] == 1
    assert (model.calls[-1].prompt, model.calls[-1].prompt.count("Paris")) == (model.calls[-2].prompt, 1)


def test_options_that_a_recorded_conversation_lists_are_sent_once(trace, model):
    said = chat("The capital?\nA. Lyon\nB. Paris", "B", "Are you sure?", "A")
    own = {"url": "/rollouts/1/", "input": "The capital?", "choices": ["Lyon", "Paris"], "target": "B"}
    regrade(run := trace(own | {"messages": said}), grader="answer")
    model.replies("B")
    assert summary_of(finished(1, suite=failures_of(run).pk))["score"]["mean"] == 1
    sent = json.dumps(model.calls[0].body["messages"])
    assert (sent.count("Paris"), "Are you sure?" in sent) == (1, True)
