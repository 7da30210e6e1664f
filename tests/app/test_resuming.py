"""An interrupted rollout goes on from its last stored step."""

import json

import pytest
from django.db import connection

from evalhub.engine.core.messages import Tool
from evalhub.engine.worlds.environment import Environment, environments
from evalhub.operations.runs import ForkRollout
from runs.execution.control import cancel_run
from runs.execution.forks import fork_rollout
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Checkpoint, Endpoint, Event, Job, Note, Stage
from runs.models.jobs import MAX_LOSSES
from runs.results.lookup import find_run
from runs.worker import BackgroundWorker
from runs.worker.exchange import MAX_POSTPONEMENTS
from tests.support.needs import eventually
from tests.support.pictures import RED, data_url
from tests.support.resuming import LOOKING, looking, step_of
from tests.support.runs import finished, resume, rubric_of, start, subset, summary_of, work
from tests.support.scripted import by_criterion, calling, error, verdict
from tests.support.worlds import TIMED, TIMED_STEPS, over_http

pytestmark = pytest.mark.usefixtures("stored")
LONG_WAIT = error(429, headers={"Retry-After": 61})


def failing_once(script, answer, when):
    """Answers like `script`, but with `answer` the first time that it is sent each call that `when` accepts."""
    seen = set()

    def interrupted(call):
        if when(call) and (text := json.dumps(call.body)) not in seen:
            seen.add(text)
            return answer
        return script(call)

    return interrupted


def work_through_waits():
    work()
    while Stage.objects.filter(not_before__gt=0).update(not_before=0):
        work()


def trace_of(run):
    """Every event of a run, its strategy's steps included, without what depends on the real clock."""
    events = Event.objects.filter(rollout__run=run, set_aside=0).order_by("rollout__step", "seq")
    columns = ("rollout__step", "seq", "parent_seq", "kind", "actor", "name", "preview", "sim_time", "cost_usd")
    return list(events.values_list(*columns))


def delegating(call):
    if call.body["messages"][0]["content"].startswith("You operate the app"):
        return calling("Contacts__delete_contact", '{"contact_id": "c1"}') if not step_of(call) else "Deleted."
    return calling("Contacts__expert_agent", '{"task": "Delete Ben."}') if not step_of(call) else "All done."


def chatting(call):
    is_user = call.body["messages"][0]["role"] == "system"
    return ("[END]" if step_of(call) == 2 else f"More, {step_of(call)}?") if is_user else f"Reply {step_of(call)}."


def guessing(call):
    return calling(
        call.body["tools"][0]["function"]["name"], json.dumps({"word": ["slate", "brine", "crane"][step_of(call)]})
    )


FIXED = {"latency": "fixed", "latency_seconds": 2}
KINDS = {
    "a tool loop": (LOOKING, looking(8), {}),
    "an image": ([LOOKING[0] | {"image": data_url(RED)}], looking(3), {"template": "See <image>. {input}"}),
    "a noisy world": ([TIMED], over_http(TIMED_STEPS), FIXED | {"noise": "high"}),
    "a sub-agent": ([TIMED], delegating, FIXED | {"delegate": 1}),
    "a simulated user": ([{"input": "Hi.", "world": {"kind": "user", "persona": "Ana"}}], chatting, {}),
    "a game": ([{"input": "Play.", "world": {"kind": "words", "secret": "crane"}}], guessing, {}),
    "attempts side by side": (LOOKING, looking(3), {"strategy": "majority", "attempts": 2, "seed": 0}),
    "steps in turn": (LOOKING, looking(3, "wrong"), {"strategy": "reflect", "attempts": 2, "seed": 0}),
}


@pytest.mark.parametrize(("rows", "script", "fields"), KINDS.values(), ids=KINDS)
def test_a_rollout_that_is_stopped_before_every_call_ends_like_an_unbroken_one(model, rows, script, fields):
    model.script = script
    unbroken, calls = finished(rows, **fields), len(model.calls)
    answered = []
    model.script = failing_once(lambda call: answered.append(call) or script(call), LONG_WAIT, lambda call: True)
    run = start(rows, **fields)
    work_through_waits()
    figures = ("status", "errors", "score", "tokens", "cost_usd", "spent_usd", "tool_calls")
    assert subset(summary_of(run), *figures) == subset(summary_of(unbroken), *figures)
    assert (len(answered), trace_of(run)) == (calls, trace_of(unbroken))
    assert (calls > 2, summary_of(run)["errors"]) == (True, 0)
    assert (Checkpoint.objects.count(), Note.objects.count(), Event.objects.exclude(set_aside=0).count()) == (0, 0, 0)


def test_waits_with_a_reply_between_them_do_not_pause_the_run(model):
    steps = MAX_POSTPONEMENTS + 3
    model.script = failing_once(looking(steps), LONG_WAIT, lambda call: True)
    run = start(LOOKING)
    work_through_waits()
    assert (summary_of(run)["status"], len(model.calls)) == ("completed", 2 * steps)


def test_a_resumed_world_keeps_its_measured_latencies_and_clock(model):
    model.script = failing_once(over_http(TIMED_STEPS), LONG_WAIT, lambda call: step_of(call) == 3)
    run = finished([TIMED])
    before = list(Event.objects.order_by("seq").values())
    work_through_waits()
    events, rollout = list(Event.objects.order_by("seq").values()), run.rollouts.get()
    assert (events[: len(before)], summary_of(run)["score"]["mean"]) == (before, 1)
    assert rollout.latency == pytest.approx(sum(event["duration"] or 0 for event in events))
    assert rollout.started_at == before[0]["started_at"]
    thinking = sum(event["duration"] for event in before if event["kind"] == "model_call")
    assert events[len(before)]["sim_time"] == pytest.approx(thinking + 120, abs=1e-5)


def test_a_budget_that_is_topped_up_pays_for_each_step_once(model):
    model.script = looking(10)
    run = finished(LOOKING, budget=0.9)
    assert (summary_of(run)["status"], 0 < len(model.calls) <= 9) == ("paused", True)
    summary = resume(run, budget=1.2)
    assert (summary["status"], len(model.calls)) == ("completed", 10)
    assert subset(summary, "cost_usd", "spent_usd") == pytest.approx((1, 1))


def test_no_call_is_made_until_the_reply_before_it_is_stored(model):
    stored, script = [], looking(20)

    def counting(call):
        stored.append(Event.objects.filter(kind="model_call").count())
        connection.close()
        return script(call)

    model.script = counting
    finished(LOOKING)
    assert stored == list(range(20))


def test_a_cancelled_rollout_goes_on_when_its_run_is_resumed(model):
    model.script = looking(6)
    model.hold_after(4)
    run = start(LOOKING)
    with BackgroundWorker(own_work=False):
        eventually(lambda: len(model.calls) == 5)
        cancel_run(run.pk, Caller())
    model.released.set()
    assert (resume(run)["score"]["mean"], [step_of(call) for call in model.calls]) == (1, [0, 1, 2, 3, 4, 4, 5])


def test_a_rollout_that_loses_its_worker_again_and_again_is_finished_if_each_try_gets_further(model):
    steps, script, lost = MAX_LOSSES + 3, looking(MAX_LOSSES + 3), set()

    def losing(call):
        if step_of(call) not in lost:
            lost.add(step_of(call))
            Job.objects.update(lease_until=1)
            sweep()
            connection.close()
        return script(call)

    model.script = losing
    run = finished(LOOKING)
    assert (subset(summary_of(run), "status", "errors"), run.rollouts.get().model_calls) == (("completed", 0), steps)


@pytest.mark.parametrize("fields", [{}, {"strategy": "retry"}], ids=["alone", "in a strategy"])
@pytest.mark.parametrize(("status", "again"), [(500, [3, 4]), (400, [0, 1, 2, 3, 4])])
def test_a_retry_goes_on_after_a_passing_failure_and_starts_over_after_a_lasting_one(model, fields, status, again):
    model.script = failing_once(looking(5), error(status), lambda call: step_of(call) == 3)
    run = finished(LOOKING, max_retries=0, **fields)
    assert summary_of(run)["errors"] == 1
    summary = resume(run, retry_errors=True)
    assert [step_of(call) for call in model.calls] == [0, 1, 2, 3, *again]
    assert (summary["score"]["mean"], summary["cost_usd"]) == (1, pytest.approx(0.5))
    assert not Event.objects.filter(kind="error", set_aside=0).exists()


def test_a_fork_keeps_its_edit_and_its_own_replies(model):
    model.script = looking(6)
    source = finished(LOOKING).rollouts.get()
    model.script, model.calls = failing_once(looking(6), LONG_WAIT, lambda call: True), []
    run = find_run(fork_rollout(ForkRollout(rollout=source.pk, event=5, text="Changed."), Caller()).run)
    work_through_waits()
    assert [step_of(call) for call in model.calls] == [2, 2, 3, 3, 4, 4, 5, 5]
    assert model.calls[-1].body["messages"][4]["content"] == "Changed."
    assert subset(summary_of(run), "cost_usd", "spent_usd") == pytest.approx((0.6, 0.4))


def test_a_strategy_is_charged_once_for_the_answers_of_a_judge_that_was_interrupted(model, judge):
    model.replies("Something.")
    judge.script = script = by_criterion(First="met", Second="met")
    fields = {"strategy": "retry", "rubric": rubric_of(First=1, Second=1).rubric.name, "judge": "judge"}
    judge.script = failing_once(script, LONG_WAIT, lambda call: call.prompt.endswith("Second"))
    run = start([{"input": "Say something."}], **fields)
    work_through_waits()
    assert sorted(call.prompt.rpartition(" ")[2] for call in judge.calls) == ["First", "Second", "Second"]
    assert subset(summary_of(run), "cost_usd", "spent_usd") == pytest.approx((0.3, 0.3))


class Dice(Environment):
    """Its results differ from one instance to the next."""

    instances = 0

    def __init__(self, scenario):
        self.tools, self.number = [Tool("look")], Dice.instances
        Dice.instances += 1

    async def call(self, name, arguments):
        return str(self.number)


def test_an_environment_that_cannot_be_replayed_starts_over_and_says_so_but_not_for_ever(model):
    environments.register("dice", Dice)
    model.script = lambda call: LONG_WAIT if len(model.calls) == 3 else looking(4)(call)
    run = start(LOOKING, environment="dice")
    work_through_waits()
    assert [step_of(call) for call in model.calls] == [0, 1, 2, 0, 1, 2, 3]
    assert (run.rollouts.get().model_calls, Event.objects.filter(set_aside=1).count()) == (4, 5)
    assert "paid for again" in Note.objects.last().text
    assert any("paid for again" in warning for warning in summary_of(run)["warnings"])

    model.script = lambda call: LONG_WAIT if step_of(call) == 2 else looking(4)(call)
    run = start(LOOKING, environment="dice")
    work_through_waits()
    assert "not deterministic" in run.rollouts.get().error


def test_an_environment_with_effects_is_replayed_only_by_a_retry_and_never_by_a_fork(model):
    sent = []

    class Mail(Dice):
        has_effects = True

        async def call(self, name, arguments):
            sent.append(name)
            return "Sent."

    environments.register("mail", Mail)
    model.script = failing_once(looking(4), LONG_WAIT, lambda call: step_of(call) == 2)
    run = start(LOOKING, environment="mail")
    work_through_waits()
    assert (summary_of(run)["errors"], len(sent)) == (1, 2)
    assert (resume(run, retry_errors=True)["score"]["mean"], len(sent), len(model.calls)) == (1, 5, 5)
    fork = find_run(fork_rollout(ForkRollout(rollout=run.rollouts.get().pk, event=4), Caller()).run)
    work()
    assert ("cannot be forked here" in fork.rollouts.get().error, len(sent)) == (True, 5)


def test_a_corrected_base_url_is_used_on_resume_and_the_run_says_so(model, judge, monkeypatch):
    monkeypatch.setenv("OLD_KEY", "the-old-secret")
    Endpoint.objects.filter(name="agent").update(base_url=judge.url, api_key_env="OLD_KEY")
    judge.replies(error(401))
    run, own = finished(1), finished(1, base_url=f"{judge.url}/own")
    Endpoint.objects.filter(name="agent").update(base_url=model.url, api_key_env="")
    summary = resume(run)
    assert (summary["status"], summary["model"]) == ("completed", "openai-compatible/agent")
    assert "the-old-secret" not in str(model.calls[0].headers)
    assert any(f"go to {model.url}, and no longer to {judge.url}." in warning for warning in summary["warnings"])
    assert (resume(own)["status"], len(model.calls)) == ("paused", 1)


@pytest.mark.parametrize("role", ["judge", "panel", "helper"])
def test_a_correction_reaches_the_other_models_of_a_run(model, judge, role):
    Endpoint.objects.create(name="other", provider="openai-compatible", model="other", base_url=f"{judge.url}/typo")
    right = verdict("met")
    judge.script = lambda call: error(401) if "typo" in call.path else right if "Criterion" in call.prompt else "[END]"
    rows = [{"input": "Hi.", "world": {"kind": "user", "persona": "Ana", "turns": 2 if role == "helper" else 1}}]
    named = {"judge": {"judge": "other"}, "panel": {"panel": ["other"]}, "helper": {"helper_model": "other"}}[role]
    run = finished(rows, **{"rubric": rubric_of(Polite=1).rubric.name, "judge": "judge"} | named)
    assert summary_of(run)["status"] == "paused"
    Endpoint.objects.filter(name="other").update(base_url=judge.url)
    summary = resume(run)
    assert (summary["status"], summary["scored"], len(model.calls)) == ("completed", 1, 1)
    assert any('"other" was corrected' in warning for warning in summary["warnings"])
