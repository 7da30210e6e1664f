"""Running multi-turn rows."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import ForkRollout, NewRun
from runs.execution.estimates import estimate_cost
from runs.execution.forks import fork_rollout
from runs.execution.starting import create_run, plan_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import Rollout, Stage
from runs.results.transcripts import load_transcripts
from runs.worker import Worker
from tests.support.resuming import step_of
from tests.support.runs import finished, rubric_of, start, subset, suite_of, summary_of, work
from tests.support.scripted import error

pytestmark = pytest.mark.usefixtures("stored")
ROWS = [{"turns": ["What is 2 + 3?", "Now double <b>it</b>."], "target": "10"}]
SAID = ["What is 2 + 3?", "5", "Now double <b>it</b>.", "10"]


def by_turn(*replies):
    return lambda call: replies[step_of(call)]


def said_in(rollout):
    return [message.content for message in load_transcripts([rollout.pk])[rollout.pk].messages]


@pytest.mark.parametrize(("replies", "score"), [(("5", "10"), 1), (("10", "20"), 0)])
def test_each_turn_follows_the_models_own_reply_and_the_last_reply_is_graded(model, replies, score):
    model.script = by_turn(*replies)
    summary = summary_of(finished(ROWS, template="Briefly: {input}"))
    assert (summary["grader"], summary["score"]["mean"], summary["model_calls"]) == ("answer", score, 2)
    sent = [message["content"] for message in model.calls[1].body["messages"]]
    assert sent == ["Briefly: What is 2 + 3?", replies[0], SAID[2]]


@pytest.mark.parametrize("by_rubric", [False, True])
def test_an_earlier_reply_is_never_graded_as_the_last(model, judge, pages, by_rubric):
    model.script = by_turn("10", error(400, "This exceeds the maximum context length."))
    run = finished(ROWS, **{"rubric": rubric_of(Right=1).rubric.name, "judge": "judge"} if by_rubric else {})
    summary = summary_of(run)
    assert (summary["score"]["mean"], summary["mistakes"], judge.calls) == (0, {"unfinished": 1}, [])
    assert "1 of its 2 turns answered" in pages.get(f"/rollouts/{run.rollouts.get().pk}/").text


def test_an_interrupted_conversation_does_not_pay_for_its_first_turn_again(model):
    model.replies("5", error(429, headers={"Retry-After": 61}), "10")
    run = finished(ROWS)
    Stage.objects.update(not_before=0)
    work()
    assert (said_in(run.rollouts.get()), [step_of(call) for call in model.calls]) == (SAID, [0, 1, 1])
    assert subset(summary_of(run), "status", "cost_usd") == ("completed", 0.2)


@pytest.mark.parametrize(("event", "text"), [(2, "6"), (3, "Now triple it.")])
def test_a_fork_can_change_a_reply_or_a_later_turn(model, event, text):
    model.script = by_turn("5", "10")
    original = finished(ROWS).rollouts.get()
    forked = fork_rollout(ForkRollout(rollout=original.pk, event=event, text=text), Caller())
    work()
    expected = [text if seq == event else said for seq, said in enumerate(SAID, 1)]
    assert (said_in(Rollout.objects.get(pk=forked.rollout)), len(model.calls)) == (expected, 3)


def test_an_outside_agent_is_given_each_turn_as_it_was_written(tmp_path):
    (file := tmp_path / "agent.py").write_text("def solve(task):\n    return f'{len(task.messages)}: {task.prompt}'\n")
    run = create_run(NewRun(suite=suite_of(ROWS).pk, agent=f"{file}:solve"), Caller(owner=this_process()))
    Worker(own_work=True, idle_seconds=0.2).run()
    assert said_in(run.rollouts.get()) == [SAID[0], f"1: {SAID[0]}", SAID[2], f"3: {SAID[2]}"]


def test_a_second_attempt_is_graded_as_the_whole_conversation(model):
    model.replies("4", "8", "5", "10")
    run = finished(ROWS, strategy="retry", attempts=2)
    assert (said_in(run.rollouts.get(parent=None)), summary_of(run)["score"]["mean"]) == (SAID, 1)


@pytest.mark.parametrize("fields", [{"strategy": "synthesis"}, {"environment": "declared"}])
def test_what_would_see_only_the_first_turn_is_refused(fields):
    with pytest.raises(InputError, match="has several turns"):
        start(ROWS, **fields)


def test_the_pages_show_every_turn_as_text(model, pages):
    model.script = by_turn("5", "10")
    run = finished(ROWS)
    rollout = pages.get(f"/rollouts/{run.rollouts.get().pk}/").text.partition("Last reply")[0]
    for page in (rollout, pages.get(run.suite.get_absolute_url()).text):
        assert ("Now double &lt;b&gt;it" in page, "<b>it" in page) == (True, False)


def test_an_estimate_counts_every_turn_with_the_replies_before_it():
    suite = suite_of([{"turns": ["a" * 40, "b" * 80]}])
    estimate = estimate_cost(plan_run(NewRun(suite=suite.pk, model="agent", max_tokens=100), Caller()))
    assert (estimate.input_tokens, estimate.output_tokens) == (10 + (10 + 100 + 20), 200)
