"""Starting, claiming and finishing import jobs."""

import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from django.db import connection, transaction
from django.db.models import F

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.files import sync_file, sync_folder
from evalhub.operations.transfer import ImportOptions
from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.execution.hidden_runs import discard, own_job
from runs.jobs.caller import Caller
from runs.jobs.lease import Lease, LostError, StoppedError, lease_end
from runs.jobs.presence import Presence, presence, this_process
from runs.jobs.recovery import MAX_LOSSES
from runs.jobs.stages import wake
from runs.models import ACTIVE, Import, Queue, Status
from runs.transfer.imports.files import IMPORTED, KNOWN, REFUSED, WAITING, Files, entry

logger = logging.getLogger(__name__)
UNCLAIMED_SECONDS = 24 * 3600


class LocalFile(NamedTuple):
    path: Path
    name: str

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0


class Upload(NamedTuple):
    stream: IO[bytes]
    name: str
    """It may have folders in it, which only say which files belong together. It is never used as a path."""


def import_local(files: Sequence[LocalFile], options: ImportOptions, show: Callable[[float], object] = bool) -> Import:
    """Import files of this machine, in this process."""
    for abandoned in claimable(uploads=False):
        work_on(abandoned)
    entries = [entry(file.name, file.size) for file in files]
    lease = Lease(own_job(files=entries, options=options.model_dump()), show=show)
    try:
        Files(lease, [file.path for file in files]).import_all()
    except KeyboardInterrupt:
        _finish(lease, "the import was interrupted.")
        raise
    except OUTAGE as error:
        connection.close()
        with suppress(*OUTAGE):  # or else the next import clears up
            return _finish(lease, f"the database failed ({outages.cause_of(error)}).")
        raise
    return _finish(lease)


def start_import(uploads: Iterable[Upload], options: ImportOptions, caller: Caller) -> Import:
    """Keep the files in the data folder, for any worker that can see it."""
    caller.require(Role.RESEARCHER, "Importing")
    job = Import(upload=secrets.token_hex(16), files=[], options=options.model_dump(), created_by=caller.user)
    job.folder.mkdir(parents=True)
    try:
        for index, upload in enumerate(uploads):
            with (job.folder / str(index)).open("wb") as kept:
                shutil.copyfileobj(upload.stream, kept)
                sync_file(kept)
                job.files.append(entry(upload.name, kept.tell()))
        if not job.files:
            raise InputError('Attach one or more files, each as a form field "file".')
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
    """Free jobs that this process can work on or clear away. First it frees those of processes that are gone."""
    jobs = Import.objects.filter(status__in=ACTIVE).defer("files")
    for job in jobs.exclude(worker=""):
        found = presence(job.worker)
        # A command that is only suspended keeps its job, since no other process can read its files.
        is_silent = (job.lease_until or 0) < time.time() and (found is Presence.ELSEWHERE or bool(job.upload))
        if found is Presence.DEAD or is_silent:
            _release(job, lost=True)
    return [job for job in jobs.filter(worker="").order_by("id") if _is_over(job) or (uploads and job.folder.exists())]


def _is_over(job: Import) -> bool:
    is_forgotten = time.time() - job.created_at.timestamp() > UNCLAIMED_SECONDS and not job.folder.exists()
    return not job.upload or job.losses >= MAX_LOSSES or is_forgotten


def _release(job: Import, lost: bool) -> None:
    Import.objects.filter(pk=job.pk, claim=job.claim, status__in=ACTIVE).update(
        status=Status.QUEUED, worker="", claim=F("claim") + 1, lease_until=None, losses=F("losses") + int(lost)
    )


def work_on(job: Import, should_stop: Callable[[], bool] = bool) -> None:
    """Claim a free job and see it through. It starts over, and passes quickly over the files that it had stored."""
    free = Import.objects.filter(pk=job.pk, claim=job.claim, worker="")
    if not free.update(status=Status.RUNNING, worker=this_process(), claim=job.claim + 1, lease_until=lease_end()):
        return
    job.refresh_from_db(fields=[field.name for field in Import._meta.concrete_fields])
    lease = Lease(job, should_stop)
    try:
        if _is_over(job):
            _finish(lease, "the process that was importing it ended.")
            return
        discard(job)
        Files(lease, [job.folder / str(index) for index in range(len(job.files))]).import_all()
        _finish(lease)
    except LostError:
        pass
    except OUTAGE as error:
        _set_back(lease, error, should_stop)
    except BaseException as error:
        is_stopping = isinstance(error, StoppedError)
        _release(job, lost=not is_stopping)
        if not is_stopping:
            raise


def _set_back(lease: Lease, error: Exception, should_stop: Callable[[], bool]) -> None:
    """Free the job as soon as the database allows. It counts as a loss: the import itself may be filling the disk."""
    cause = f"the database failed ({outages.cause_of(error)})."
    logger.warning("%s stopped, because %s", lease.job, cause)
    while not should_stop():
        connection.close()
        time.sleep(outages.RETRY_SECONDS)
        with suppress(*OUTAGE):
            if lease.job.losses + 1 < MAX_LOSSES:
                _release(lease.job, lost=True)
            else:
                _finish(lease, cause)
            return


def _finish(lease: Lease, cause: str = "") -> Import:
    job = lease.job
    discard(job)
    for each in job.files:
        if each["outcome"] == WAITING:
            each.update(outcome=REFUSED, message=f"{each['name']}: {cause}")
    outcomes = {each["outcome"] for each in job.files}
    is_done = REFUSED not in outcomes and outcomes & {IMPORTED, KNOWN}
    job.status, job.progress, job.lease_until = Status.COMPLETED if is_done else Status.FAILED, 1.0, None
    with suppress(LostError):
        lease.save("status", "files", "lease_until")
        if job.upload:
            shutil.rmtree(job.folder, ignore_errors=True)
    return job
