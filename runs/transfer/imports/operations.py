"""The handlers of the operations on import jobs."""

from pathlib import Path

from django.db.models import QuerySet

from evalhub.operations.base import Rows
from evalhub.operations.imports import GetImport, ImportJob, ListImports, StartImport, WaitForImport
from runs.db.bulk import in_chunks
from runs.jobs.caller import Caller
from runs.jobs.waiting import wait_until
from runs.models import ACTIVE, Import
from runs.results.lookup import all_runs, find_row
from runs.results.summary import summarise
from runs.transfer.imports.jobs import import_local, start_import


def all_imports() -> QuerySet[Import]:
    """Import jobs, newest first. A job with no files is the deletion of a run, and is left out."""
    return Import.objects.exclude(files=[]).order_by("-id")


def import_uploads(request: StartImport, caller: Caller) -> ImportJob:
    """Read this machine's own files in place and at once, or else keep the uploads for a worker."""
    is_local = all(isinstance(file.content, Path) for file in request.file)
    return import_result(import_local(request) if is_local else start_import(request, caller))


def list_imports(request: ListImports, caller: Caller) -> Rows[ImportJob]:
    return Rows(all_imports(), lambda job: import_result(job, with_runs=False), "-id")


def get_import(request: GetImport, caller: Caller) -> ImportJob:
    return import_result(find_row(all_imports(), request.job))


def wait_for_import(request: WaitForImport, caller: Caller) -> ImportJob:
    wait_until(lambda: not all_imports().filter(pk=request.job, status__in=ACTIVE).exists(), request.timeout)
    return get_import(request, caller)


def import_result(job: Import, with_runs: bool = True) -> ImportJob:
    ids = list(dict.fromkeys(run for each in job.files for run in each["runs"])) if with_runs else []
    runs = {run.pk: run for chunk in in_chunks(ids) for run in all_runs().filter(pk__in=chunk)}
    summaries = [summarise(runs[id_]) for id_ in ids if id_ in runs]
    return ImportJob.of(job, status=str(job.status), url=job.get_absolute_url(), runs=summaries)
