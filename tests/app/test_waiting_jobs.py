"""Jobs that wait on something outside, with a test handler and a mock batch service."""

import time

import pytest

from evalhub.engine.core.errors import ConflictError
from evalhub.engine.providers.budget import Budget
from evalhub.operations.runs import Resumption
from runs.execution.control import cancel_run, delete_run, pause_own_work, resume_run
from runs.jobs import handler
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Job, Run
from runs.models.jobs import MAX_LOSSES
from runs.worker.exchange import ExchangeRequest, exchange
from tests.support import batches
from tests.support.runs import start, subset, summary_of, work

pytestmark = pytest.mark.usefixtures("stored")
HANDLES = ["batch-s1", "batch-s2", "batch-s3"]


@pytest.fixture
def service(model, monkeypatch):
    monkeypatch.setitem(handler.HANDLERS, "generate", batches.HANDLER)
    monkeypatch.setattr(batches, "POLL_SECONDS", 3600)
    model.script = batches.BatchService()
    return model.script


@pytest.fixture
def run(service):
    """A run with one slot and three jobs, all of which wait for an hour."""
    run = start(3, concurrency=1)
    work()
    return run


def end_the_waits():
    Job.objects.update(not_before=time.time())


def test_waiting_jobs_hold_no_slot_or_lease_and_their_run_is_still_running(run, service, model):
    assert sorted(service.submitted) == HANDLES
    jobs = Job.objects.order_by("id").values_list("handle", "worker", "lease_until", "losses")
    assert list(jobs) == [(handle, "", None, 0) for handle in HANDLES]
    calls = len(model.calls)
    sweep()
    work()
    assert (summary_of(run)["status"], len(model.calls)) == ("running", calls)


def test_another_worker_goes_on_from_the_handle_however_often_the_job_waits(run, service):
    for _ in range(MAX_LOSSES + 1):
        end_the_waits()
        work()
    service.is_ready = True
    end_the_waits()
    work()
    summary = summary_of(run)
    assert (summary["status"], summary["scored"], summary["score"]["mean"]) == ("completed", 3, 1)
    assert sorted(service.submitted) == HANDLES


def test_a_cancel_releases_the_handles_and_a_resume_submits_anew(run, service):
    cancel_run(run.pk, Caller())
    assert (sorted(service.cancelled), set(Job.objects.values_list("handle", flat=True))) == (HANDLES, {""})
    resume_run(run.pk, Resumption(), Caller())
    work()
    assert sorted(service.submitted) == sorted(HANDLES * 2)


def test_a_handle_that_is_stored_after_the_cancel_is_released_too(service, monkeypatch):
    run = start(1)

    def cancel_first(request, its_handler):
        if request.waiting:
            cancel_run(run.pk, Caller())
        return exchange(request, its_handler)

    monkeypatch.setattr("runs.worker.loop.exchange", cancel_first)
    work()
    assert (service.cancelled, Job.objects.get().handle) == (["batch-s1"], "")


def test_a_cancel_names_the_handles_that_it_cannot_release_and_a_resume_collects_them(run, service):
    service.refuses_cancels = True
    cancel_run(run.pk, Caller())
    assert (
        "Work outside EvalHub could not be stopped, and may still cost money: batch-s1, batch-s2, batch-s3. "
        "HTTP Error 503: Service Unavailable"
    ) in summary_of(run)["warnings"]
    service.is_ready = True
    resume_run(run.pk, Resumption(), Caller())
    work()
    assert (subset(summary_of(run), "status", "scored"), sorted(service.submitted)) == (("completed", 3), HANDLES)


@pytest.mark.parametrize("refuses", [False, True])
def test_a_waiting_run_is_deleted_only_after_a_cancel_and_its_handles_are_tried_again(run, service, caplog, refuses):
    pause_own_work(run.pk, "")
    with pytest.raises(ConflictError, match="Cancel it first"):
        delete_run(run.pk, Caller())
    service.refuses_cancels = True
    cancel_run(run.pk, Caller())
    service.refuses_cancels = refuses
    delete_run(run.pk, Caller())
    assert (Run.with_drafts.count(), sorted(service.cancelled)) == (0, [] if refuses else HANDLES)
    assert ("may still cost money: batch-s1" in caplog.text) == refuses


def test_a_job_that_is_given_up_leaves_its_handle_in_the_warnings(run):
    stage = run.stages.get(kind="generate")
    Job.objects.filter(handle="batch-s1").update(not_before=0)
    for _ in range(MAX_LOSSES):
        request = ExchangeRequest(stage.pk, run.pk, stage.epoch, "doomed", want=3)
        assert list(exchange(request, batches.BatchGeneration(stage, None, Budget())).handles.values()) == ["batch-s1"]
        Job.objects.filter(worker="doomed").update(lease_until=1)
        sweep()
    assert any("money: batch-s1. Its worker was lost, 3 times." in each for each in summary_of(run)["warnings"])
