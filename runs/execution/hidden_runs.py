"""Hidden runs: a run that is being imported or deleted belongs to an import job (`draft_of`), and no query shows it.

So a large run can be written or deleted in many short transactions, and still appear or vanish all at once.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db.models import OuterRef, Subquery

from evalhub import __version__
from evalhub.accounts.scope import unscoped
from rubrics.models import Rubric
from runs.jobs.caller import owner_name
from runs.jobs.lease import Lease, LostError, lease_end
from runs.jobs.processes import this_process
from runs.jobs.recovery import release_handles
from runs.models import Grading, Import, Rollout, Run, Scenario, Status, Suite, SuiteRow
from runs.models.archives import delete_unused_archives
from runs.models.blobs import delete_unused_blobs
from runs.suites.row_rubrics import move_to_rubrics_of
from runs.suites.storing import save_version

CHUNK = 500


def new_claimed_import(**fields: object) -> Import:
    """Create an import job that this process holds from the start."""
    return Import.objects.create(
        status=Status.RUNNING, worker=this_process(), claim=1, losses=0, lease_until=lease_end(Import), **fields
    )


def new_hidden_run(job: Import) -> Run:
    owned: dict[str, Any] = {"project_id": job.project_id, "draft_of": job, "created_by": job.created_by}
    suite = Suite.objects.create(name=secrets.token_hex(16), version=0, size=0, imported=True, **owned)
    owned["owner_name"] = owner_name(job.created_by)
    return Run.objects.create(
        suite=suite, model_spec={}, settings="{}", scenarios=0, size=0, package_version=__version__, **owned
    )


def publish_run(run: Run) -> None:
    """Make a hidden run visible, in a transaction. If an equal suite is stored, it is used and the run's own is not."""
    suite, job = run.suite, run.draft_of
    suite.draft_of = None
    namesakes = Suite.objects.filter(name=suite.name)
    if namesakes.filter(imported=False).exists() and not namesakes.filter(digest=suite.digest).exists():
        # As the latest version of somebody's suite, a bundle's rows would go to every new run of that name.
        suite.name = f"{suite.name[:180]} (imported)"
    run.suite = save_version(suite, wanted=suite.version)
    if run.suite is not suite:
        suite.draft_of = job
        position = SuiteRow.objects.filter(pk=OuterRef(OuterRef("row"))).values("position")
        run.rollouts.update(row=Subquery(run.suite.rows.filter(position=Subquery(position)).values("id")))
        move_to_rubrics_of(run, suite)
    run.draft_of = None
    run.revision += 1
    run.save()


def hide_run(run: Run) -> Import:
    """Hide a locked run, as the first step in deleting it. Returns the job to give to `delete_hidden`."""
    job = new_claimed_import(files=[])
    Run.objects.filter(pk=run.pk).update(draft_of=job, origin=None)
    if run.suite.imported and not run.suite.runs.exists():
        Suite.objects.filter(pk=run.suite_id).update(draft_of=job, name=secrets.token_hex(16))
    return job


@unscoped()  # scenarios and images are shared between projects
def delete_hidden(job: Import) -> None:
    """Delete a job's hidden runs and suites, while its claim holds. It can be interrupted, and called again."""
    lease = Lease(job)
    with suppress(LostError):
        for run in Run.with_drafts.filter(draft_of=job):
            _delete_run(lease, run)
        for suite in Suite.with_drafts.filter(draft_of=job):
            _delete_suite(lease, suite)
        if not job.files:
            lease.held.delete()


def _delete_run(lease: Lease[Import], run: Run) -> None:
    release_handles(run.pk)
    while ids := list(run.rollouts.values_list("id", flat=True)[:CHUNK]):
        with lease.write():
            Rollout.objects.filter(pk__in=ids).only("id").delete()
    _delete_unused_files(lease)
    rubrics = list(Grading.with_previews.filter(run=run, imported=True).values_list("rubric__rubric", flat=True))
    with lease.write():
        run.delete()
        _delete_own_rubrics(rubrics)


def _delete_suite(lease: Lease[Import], suite: Suite) -> None:
    while rows := list(suite.rows.values_list("id", "scenario", "rubric__rubric")[:CHUNK]):
        row_ids, scenarios, rubrics = zip(*rows, strict=True)
        with lease.write():
            SuiteRow.objects.filter(pk__in=row_ids).only("id").delete()
            Scenario.objects.filter(pk__in=scenarios, rows=None).only("id").delete()
            _delete_own_rubrics(rubrics)
    _delete_unused_files(lease)
    with lease.write():
        suite.delete()


def _delete_unused_files(lease: Lease[Import]) -> None:
    has_more = True
    while has_more:
        with lease.write():
            has_more = CHUNK in (delete_unused_blobs(CHUNK), delete_unused_archives(CHUNK))


def _delete_own_rubrics(ids: Iterable[int]) -> None:
    Rubric.objects.filter(pk__in=[id_ for id_ in ids if id_], shared=False).delete()
