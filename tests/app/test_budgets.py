"""A run's budget against the model's own bill: with many calls in flight, lost replies, and several workers."""

import threading
import time
from contextlib import ExitStack
from itertools import count
from uuid import uuid4

import pytest

from evalhub.engine.core.usage import Cost
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.spend import CallCosts, Reading
from runs.execution.generate import Generation
from runs.jobs.recovery import sweep
from runs.models import ACTIVE, BudgetShare, Run
from runs.worker.exchange import ExchangeRequest, exchange
from runs.worker.loop import BackgroundWorker
from tests.support.billing import PRICE, Biller, dearer, uneven
from tests.support.needs import eventually
from tests.support.runs import finished, resume, rubric_of, start, subset, summary_of
from tests.support.scripted import chat, error, verdict

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("evalhub.engine.providers.client.FIRST_BACKOFF", 0.001)


def test_calls_that_grow_a_hundred_times_dearer_stay_within_the_budget(model):
    model.script = bill = Biller(dearer(100, after=100), seconds=0.005)
    summary = summary_of(finished(400, price=PRICE, budget=2, max_tokens=10_000, concurrency=200))
    assert 1.89 < bill.usd <= 2
    assert subset(summary, "status", "spent_usd", "estimated_usd") == ("paused", pytest.approx(bill.usd), 0)
    assert "The next call may cost $0.1" in summary["reason"]


def test_two_hundred_calls_in_flight_that_all_reach_their_limit_stay_within_the_budget(model):
    everyone, bill, numbers = threading.Barrier(200, timeout=60), Biller(dearer(10, after=30), seconds=0), count(1)
    model.script = lambda call: (30 < next(numbers) <= 230 and everyone.wait(), bill(call))[1]
    finished(400, price=PRICE, budget=2.1, max_tokens=1000, concurrency=200)
    assert (everyone.broken, 2.08 < bill.usd <= 2.1) == (False, True)


@pytest.mark.parametrize(("seed", "workers"), [(1, 1), (2, 3)])
def test_uneven_costs_and_lost_replies_never_pass_the_budget(model, seed, workers):
    model.script = bill = Biller(lambda dice, n: 3 * uneven(dice, n), seed, faults=0.15, silence=1.5)
    run = start(600, price=PRICE, budget=2.1, max_tokens=1000, concurrency=200, timeout=1)
    with ExitStack() as stack:
        for _ in range(workers):
            stack.enter_context(BackgroundWorker(own_work=False))
        eventually(lambda: Run.objects.get().status not in ACTIVE and not BudgetShare.objects.exists())
    summary = summary_of(run)
    assert 0 < bill.usd <= 2.1
    assert (summary["status"], summary["spent_usd"] <= 2.1, summary["estimated_usd"] > 0) == ("paused", True, True)


def test_a_model_and_its_judge_share_one_ceiling(model, judge):
    model.script = agent = Biller(uneven, seconds=0.005)
    judge.replies(chat(verdict("met"), usage=(300, 900)))
    judging = {"rubric": str(rubric_of(a=1, b=1)), "judge": "judge", "judge_price": PRICE, "judge_max_tokens": 1000}
    summary = summary_of(finished(100, price=PRICE, budget=0.5, max_tokens=1000, concurrency=50, **judging))
    assert 0.45 < agent.usd + len(judge.calls) * 0.0093 <= 0.5
    assert summary["scored"] >= 15


@pytest.mark.parametrize("max_tokens", [None, 1000])
def test_far_from_its_budget_a_run_has_every_call_in_flight(model, max_tokens):
    everyone = threading.Barrier(200, timeout=60)
    model.script = lambda call: (everyone.wait(), "4")[1]
    run = finished(200, price=PRICE, budget=50, max_tokens=max_tokens, concurrency=200, max_retries=0)
    assert subset(summary_of(run), "status", "errors") == ("completed", 0)


@pytest.mark.parametrize("max_tokens", [None, 1000])
@pytest.mark.parametrize("fault", ["timeout", "cut", "gateway timeout"])
def test_calls_that_give_no_reply_count_at_an_estimate_and_stop_at_the_budget(model, fault, max_tokens):
    replies = {"cut": chat("It is 4."), "gateway timeout": error(504)}
    replies["cut"].breaks_off = "close"
    model.script = lambda call: replies.get(fault) or (model.released.wait(), "late")[1]
    timeout = 0.05 if fault == "timeout" else 60
    summary = summary_of(finished(300, price=PRICE, budget=0.03, max_tokens=max_tokens, timeout=timeout))
    assert (summary["status"], len(model.calls) <= 6) == ("paused", True)
    assert 0.02 <= summary["spent_usd"] == summary["estimated_usd"] <= 0.03
    assert any(warning.startswith("The cost is incomplete") for warning in summary["warnings"])


def test_a_call_that_the_server_refused_costs_nothing(model):
    model.replies(error(500), error(429), "It is 101.")
    summary = summary_of(finished(1, budget=1))
    assert subset(summary, "spent_usd", "estimated_usd", "warnings") == (0.1, 0, [])


def test_a_budget_below_one_calls_worst_case_sends_nothing_and_says_why(model):
    run = finished(3, price=PRICE, budget=0.05, max_tokens=10_000)
    assert summary_of(run)["reason"].startswith("The budget of $0.05 is too small. The next call may cost $0.1")
    assert (len(model.calls), resume(run, budget=1)["scored"]) == (0, 3)


def test_resuming_without_more_money_pays_for_nothing_more(model):
    run = finished(5, budget=0.25)
    assert (subset(resume(run), "status", "spent_usd"), len(model.calls)) == (("paused", 0.2), 2)


class Remote:
    """A worker on another machine, with ten calls in flight that cost a cent each and may cost five."""

    def __init__(self, run):
        self.stage, self.share = run.stages.get(kind="generate"), uuid4()

    def report(self, spent=0.0, calls=10):
        reading = Reading(costs=CallCosts(0.01, 0.01), in_flight=calls * 0.01, wanted=calls * 0.05, is_bounded=True)
        fields = {"spent": Cost(spent), "reading": reading, "share": self.share}
        report = ExchangeRequest(self.stage.pk, self.stage.run_id, self.stage.epoch, "remote", **fields)
        return exchange(report, Generation(self.stage, None, Budget())).funds


def money():
    return pytest.approx(Run.objects.values_list("spent_usd", "estimated_usd", "withheld_usd").get())


def test_workers_shares_add_up_to_what_is_left():
    run = start(1, budget=0.8)
    assert [Remote(run).report().share for _ in range(3)] == pytest.approx([0.5, 0.3, 0])


def test_a_lost_workers_calls_are_charged_and_refunded_if_it_was_only_late():
    late = Remote(run := start(1, budget=0.8))
    late.report()
    BudgetShare.objects.update(lease_until=time.time() - 1)
    sweep()
    sweep()
    assert money() == (0.1, 0.1, 0.4)
    assert Remote(run).report().share == pytest.approx(0.3)
    late.report(spent=0.12, calls=0)
    assert money() == (0.12, 0, 0)


def test_a_reply_to_a_prompt_that_the_server_cut_is_paid_for(model):
    model.replies(chat("Made up.", usage=(4096, 100)))
    rows = [{"input": f"{n} " + "The quick brown fox jumps. " * 1500, "target": "1"} for n in range(12)]
    summary = summary_of(finished(rows, max_tokens=100, budget=60))
    assert (summary["status"], summary["spent_usd"]) == ("paused", pytest.approx(4.196 * len(model.calls)))
    assert 0 < summary["spent_usd"] <= 60
