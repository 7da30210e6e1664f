import math
import threading
import time

import pytest
from django.db import OperationalError, connection

from evalhub.engine.providers.budget import Budget
from runs.db import outages
from runs.execution.generate import Generation
from runs.jobs.database import SharedPace
from runs.jobs.handler import Progress
from runs.jobs.recovery import sweep
from runs.models import Event, Job, Rollout, Score
from runs.models.jobs import MAX_LOSSES
from runs.worker import BackgroundWorker, loop
from runs.worker.exchange import ExchangeRequest, exchange
from tests.support.needs import eventually
from tests.support.runs import finished, start, subset, summary_of, work
from tests.support.scripted import add_up

pytestmark = pytest.mark.usefixtures("stored")


@pytest.fixture(autouse=True)
def no_earlier_outage(monkeypatch):
    monkeypatch.setattr(outages, "_failed_at", -math.inf)
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0.01)


class RemoteWorker:
    """A worker on another machine, moved one exchange at a time."""

    def __init__(self, run, name):
        self.stage, self.name = run.stages.get(kind="generate"), name
        self.handler = Generation(self.stage, None, Budget())

    def exchange(self, **fields):
        return exchange(
            ExchangeRequest(self.stage.pk, self.stage.run_id, self.stage.epoch, self.name, **fields), self.handler
        )


def expire_leases():
    Job.objects.exclude(worker="").update(lease_until=time.time() - 1)
    sweep()


def test_a_claimed_job_goes_to_nobody_else_while_its_lease_lasts():
    run = start(3)
    assert len(RemoteWorker(run, "one").exchange(want=2).claimed) == 2
    sweep()
    assert len(RemoteWorker(run, "two").exchange(want=3).claimed) == 1


def test_a_worker_that_wakes_late_writes_nothing():
    run = start(1)
    late = RemoteWorker(run, "late")
    ((claim, stale),) = late.exchange(want=1).claimed
    expire_leases()
    RemoteWorker(run, "next").exchange(want=1)
    stale.error = "stale"
    event = stale.recorder.add("error", "system", {"text": "stale"})
    assert late.exchange(progress={claim: Progress(stale, [event], finished=True)}).lost == {claim}
    assert (Rollout.objects.get().status, Event.objects.count(), Job.objects.get().worker) == ("running", 0, "next")


def test_a_job_that_keeps_losing_its_worker_is_given_up():
    run = start(2)
    for _ in range(MAX_LOSSES):
        assert RemoteWorker(run, "doomed").exchange(want=1).claimed
        expire_leases()
    work()
    assert subset(summary_of(run), "status", "errors", "scored") == ("completed", 1, 1)
    assert "worker was lost" in run.rollouts.get(status="error").error


def test_a_rollout_that_outlasts_the_lease_runs_once_under_two_workers(model, settings):
    settings.LEASE_SECONDS = 2
    model.hold_after(0)
    run = start(1)
    with BackgroundWorker(own_work=False), BackgroundWorker(own_work=False):
        eventually(lambda: model.calls)
        first_lease = Job.objects.get().lease_until
        eventually(lambda: time.time() > first_lease + 1.5)
        model.released.set()
        eventually(lambda: summary_of(run)["status"] == "completed")
    assert len(model.calls) == 1


def test_three_workers_share_a_run_and_each_rollout_is_done_once(model):
    run = start(150, concurrency=4)
    with BackgroundWorker(own_work=False), BackgroundWorker(own_work=False), BackgroundWorker(own_work=False):
        eventually(lambda: summary_of(run)["status"] == "completed")
    assert (len(model.calls), Score.objects.count(), Event.objects.count()) == (150, 150, 300)


def test_twenty_slow_jobs_pass_through_one_slot(model):
    slot = threading.Lock()

    def script(call):
        if not slot.acquire(blocking=False):
            return "two at once"
        time.sleep(0.02)
        slot.release()
        return add_up(call)

    model.script = script
    summary = summary_of(finished(20, concurrency=1))
    assert (summary["scored"], summary["score"]["mean"], len(model.calls)) == (20, 0.75, 20)


def test_a_stop_between_generating_and_grading_costs_no_agent_call(model):
    run = start(4)
    work(["default"])
    assert subset(summary_of(run), "finished", "scored", "status") == (4, 0, "running")
    work(["grading"])
    assert (summary_of(run)["scored"], summary_of(run)["status"], len(model.calls)) == (4, "completed", 4)


def test_results_are_kept_through_a_database_outage(model, monkeypatch):
    outages = [OperationalError("the server closed the connection")]

    def flaky(report, handler):
        if outages and any(progress.finished for progress in report.progress.values()):
            raise outages.pop()
        return exchange(report, handler)

    monkeypatch.setattr(loop, "exchange", flaky)
    assert summary_of(finished(5))["scored"] == 5
    assert (outages, len(model.calls)) == ([], 5)


def test_a_lease_that_ran_out_in_an_outage_is_left_for_its_worker_to_renew(monkeypatch):
    RemoteWorker(start(1), "patient").exchange(want=1)
    outages.note(OperationalError("the server is starting up"))
    expire_leases()
    assert Job.objects.get().worker == "patient"
    monkeypatch.setattr(outages, "_failed_at", time.monotonic() - 31)
    sweep()
    assert Job.objects.get().worker == ""


def test_results_that_find_no_room_keep_their_leases_and_the_run_says_why(model, monkeypatch):
    save, has_room = Generation.save, threading.Event()

    def cramped(self, run, batch):
        if not has_room.is_set():
            raise OperationalError("could not extend file: No space left on device")
        save(self, run, batch)

    monkeypatch.setattr(Generation, "save", cramped)
    run = start(2, concurrency=1)
    with BackgroundWorker(own_work=False):
        eventually(lambda: "No space left on device" in str(summary_of(run)["reason"]))
        lease = Job.objects.exclude(worker="").get().lease_until
        eventually(lambda: Job.objects.filter(lease_until__gt=lease).exists())
        has_room.set()
        eventually(lambda: summary_of(run)["status"] == "completed")
    assert (subset(summary_of(run), "scored", "reason"), len(model.calls)) == ((2, None), 2)


def test_spend_is_counted_once_when_word_of_its_commit_is_lost(monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no connection to break")
    lost = []

    def unanswered(report, handler):
        answer = exchange(report, handler)
        if report.spent.known and not lost:
            lost.append(report.spent.known)
            raise OperationalError("the server closed the connection")
        return answer

    monkeypatch.setattr(loop, "exchange", unanswered)
    assert (subset(summary_of(finished(1)), "scored", "spent_usd"), lost) == ((1, 0.1), [0.1])


def test_a_rate_limit_that_cannot_be_read_uses_up_no_retry(model, monkeypatch):
    book, failures = SharedPace._book, [OperationalError("the server closed the connection")] * 3

    def flaky(self):
        if failures:
            raise failures.pop()
        return book(self)

    monkeypatch.setattr(SharedPace, "_book", flaky)
    summary = summary_of(finished(2, requests_per_minute=60_000, max_retries=0))
    assert (summary["scored"], failures, len(model.calls)) == (2, [], 2)


def test_a_result_that_cannot_be_stored_does_not_take_others_with_it(model, monkeypatch):
    save = Generation.save

    def picky(self, run, batch):
        if any(progress.finished and progress.work.row.id == "s2" for progress in batch):
            raise ValueError("unstorable")
        save(self, run, batch)

    monkeypatch.setattr(Generation, "save", picky)
    run = finished(6)
    assert subset(summary_of(run), "status", "errors", "scored") == ("completed", 1, 5)
    assert "unstorable" in run.rollouts.get(status="error").error
    assert len(model.calls) == 5 + MAX_LOSSES
