import pytest
from django.db import OperationalError

from evalhub.operations.imports import StartImport
from evalhub.operations.uploads import Upload
from runs.db import outages
from runs.execution.hidden_runs import delete_hidden, new_hidden_run
from runs.jobs.caller import Caller
from runs.models import Import, Run
from runs.models.jobs import MAX_LOSSES
from runs.transfer.imports import runs
from runs.transfer.imports.jobs import claimable, start_import, work_on
from tests.support.runs import import_files
from tests.support.traces import saved, scored_rows


@pytest.fixture
def trace(tmp_path):
    return saved(tmp_path, scored_rows([1, 0]))


@pytest.fixture
def job(trace):
    with trace.open("rb") as stream:
        return start_import(StartImport(file=[Upload(trace.name, stream)]), Caller())


@pytest.fixture
def no_room(monkeypatch):
    def refuse(drafts):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(runs.RunBuilder, "_flush", refuse)
    monkeypatch.setattr(outages, "RETRY_SECONDS", 0)


def test_an_importer_that_wakes_late_leaves_its_successors_draft_alone(job):
    job.refresh_from_db()
    Import.objects.update(claim=job.claim + 1)
    draft = new_hidden_run(Import.objects.get())
    delete_hidden(job)
    assert Run.with_drafts.get() == draft


@pytest.mark.usefixtures("no_room")
def test_an_upload_that_never_finds_room_fails_with_the_reason(job):
    for _ in range(MAX_LOSSES):
        work_on(claimable()[0])
    job.refresh_from_db()
    assert (job.status, job.folder.exists(), Run.with_drafts.count()) == ("failed", False, 0)
    assert job.files[0]["message"] == "trace.jsonl: the database failed (database or disk is full)."


@pytest.mark.usefixtures("no_room")
def test_a_command_that_finds_no_room_says_so_and_leaves_nothing(trace):
    done = import_files(trace)
    assert (done["status"], Run.with_drafts.count()) == ("failed", 0)
    assert "disk is full" in done["files"][0]["message"]
