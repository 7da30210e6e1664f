"""Import jobs: the handlers of their operations, and starting, claiming and finishing them."""

import logging
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import cast

from django.db import connection, transaction
from django.db.models import QuerySet

from evalhub.accounts.models import Role
from evalhub.accounts.scope import working_in
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.files import sync_file, sync_folder
from evalhub.operations.base import Rows
from evalhub.operations.imports import GetImport, ImportJob, ImportOptions, ListImports, StartImport, WaitForImport
from runs.db import outages
from runs.db.bulk import OUTAGE, in_chunks
from runs.execution.hidden_runs import delete_hidden, new_claimed_import
from runs.jobs.caller import Caller
from runs.jobs.lease import Lease, LostError, StoppedError, claim_one, release
from runs.jobs.recovery import sweep
from runs.jobs.stages import wake
from runs.jobs.waiting import wait_until
from runs.models import ACTIVE, Import, Queue, Status
from runs.models.jobs import MAX_LOSSES
from runs.models.settings import pick
from runs.results.lookup import all_runs, find_row
from runs.results.summary import summarise
from runs.transfer.imports.files import IMPORTED, KNOWN, REFUSED, WAITING, FileImporter, entry

logger = logging.getLogger(__name__)
UNCLAIMED_SECONDS = 24 * 3600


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


def import_local(request: StartImport) -> Import:
    """Import files of this machine, which the request gives as paths, in this process."""
    sweep()
    for abandoned in claimable(uploads=False):
        work_on(abandoned)
    paths = [cast(Path, file.content) for file in request.file]
    sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
    entries = list(map(entry, request.names, sizes))
    lease = Lease(new_claimed_import(files=entries, options=pick(request, ImportOptions), by_admin=True))
    try:
        FileImporter(lease, paths, request.report_progress).import_all()
    except KeyboardInterrupt:
        _finish(lease, "the import was interrupted.")
        raise
    except OUTAGE as error:
        connection.close()
        with suppress(*OUTAGE):  # or else the next import clears up
            return _finish(lease, f"the database failed ({outages.cause_of(error)}).")
        raise
    return _finish(lease)


def start_import(request: StartImport, caller: Caller) -> Import:
    """Queue an import. Its files are kept in the data folder, for any worker that can see it."""
    caller.require(Role.RESEARCHER, "Importing")
    job = Import(upload=secrets.token_hex(16), files=[], options=pick(request, ImportOptions), created_by=caller.user)
    job.by_admin = not caller.user or caller.user.can_administer
    job.folder.mkdir(parents=True)
    try:
        # A file's name is never used as a path. Folders in it only say which files belong together.
        for index, (name, file) in enumerate(zip(request.names, request.file, strict=True)):
            assert not isinstance(file.content, Path)
            with (job.folder / str(index)).open("wb") as kept:
                shutil.copyfileobj(BytesIO(file.content) if isinstance(file.content, bytes) else file.content, kept)
                sync_file(kept)
                job.files.append(entry(name, kept.tell()))
        for folder in (job.folder, job.folder.parent):
            sync_folder(folder)
        job.save()
    except BaseException as error:
        shutil.rmtree(job.folder)
        if isinstance(error, OSError):
            raise InputError(f"The upload cannot be kept in the data folder: {error.strerror}.") from None
        raise
    transaction.on_commit(lambda: wake(Queue.DEFAULT))
    return job


def claimable(uploads: bool = True) -> list[Import]:
    """The free imports that this process can carry out, or can only clear away."""
    free = Import.objects.filter(status__in=ACTIVE, worker="").defer("files").order_by("id")
    return [job for job in free if _cannot_go_on(job) or (uploads and job.folder.exists())]


def _cannot_go_on(job: Import) -> bool:
    is_forgotten = time.time() - job.created_at.timestamp() > UNCLAIMED_SECONDS and not job.folder.exists()
    return not job.upload or job.losses >= MAX_LOSSES or is_forgotten


def work_on(free: Import, should_stop: Callable[[], bool] = bool) -> None:
    """Claim a free import and carry it out. It starts over, and passes quickly over the files that it had stored."""
    if not (job := claim_one(Import, free.pk)):
        return
    with working_in(job.project_id):
        _carry_out(Lease(job, should_stop))


def _carry_out(lease: Lease[Import]) -> None:
    job = lease.job
    try:
        if _cannot_go_on(job):
            _finish(lease, "the process that was importing it ended.")
            return
        delete_hidden(job)
        FileImporter(lease, [job.folder / str(index) for index in range(len(job.files))]).import_all()
        _finish(lease)
    except LostError:
        pass
    except StoppedError:
        release(lease.held, status=Status.QUEUED)
    except OUTAGE as error:
        _release_after_outage(lease, f"the database failed ({outages.cause_of(error)}).")
    except BaseException:
        release(lease.held, is_loss=True, status=Status.QUEUED)
        raise


def _release_after_outage(lease: Lease[Import], cause: str) -> None:
    """Free the job as soon as the database allows. It counts as a loss: the import itself may be filling the disk."""
    logger.warning("%s stopped, because %s", lease.job, cause)
    connection.close()
    time.sleep(outages.RETRY_SECONDS)
    with suppress(*OUTAGE):
        if lease.job.losses + 1 < MAX_LOSSES:
            outages.retry(lambda: release(lease.held, is_loss=True, status=Status.QUEUED), lease.should_stop)
        else:
            outages.retry(lambda: _finish(lease, cause), lease.should_stop)


def _finish(lease: Lease[Import], cause: str = "") -> Import:
    """End an import. The files that it has not reached are refused, for `cause`."""
    job = lease.job
    delete_hidden(job)
    for each in job.files:
        if each["outcome"] == WAITING:
            each.update(outcome=REFUSED, message=f"{each['name']}: {cause}")
    outcomes = {each["outcome"] for each in job.files}
    is_done = REFUSED not in outcomes and outcomes & {IMPORTED, KNOWN}
    job.status, job.progress = Status.COMPLETED if is_done else Status.FAILED, 1.0
    if release(lease.held, status=job.status, progress=job.progress, files=job.files) and job.upload:
        shutil.rmtree(job.folder, ignore_errors=True)
    return job
