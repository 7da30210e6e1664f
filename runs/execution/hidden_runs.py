"""A run that is being stored or deleted belongs to an import job, and nobody else sees it.

So a large one can be written in many short transactions, and still appear or vanish all at once.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress

from django.db.models import OuterRef, Subquery

from evalhub import __version__
from rubrics.models import Rubric
from runs.jobs.lease import LostError, holding, lease_end
from runs.jobs.presence import this_process
from runs.models import Grading, Import, Rollout, Run, Scenario, Status, Suite, SuiteRow
from runs.suites.storing import save_version

CHUNK = 500


def own_job(**fields: object) -> Import:
    """One that this process holds from the start."""
    return Import.objects.create(
        status=Status.RUNNING, worker=this_process(), claim=1, losses=0, lease_until=lease_end(), **fields
    )


def new_draft(job: Import) -> Run:
    owned = {"draft_of": job, "created_by": job.created_by}
    suite = Suite.objects.create(name=secrets.token_hex(16), version=0, size=0, imported=True, **owned)
    return Run.objects.create(
        suite=suite, model_spec={}, settings="{}", scenarios=0, size=0, package_version=__version__, **owned
    )


def publish(run: Run) -> None:
    """Call in a transaction. If an equal suite is stored, the run moves to it, and its own is left to `discard`."""
    draft, job = run.suite, run.draft_of
    draft.draft_of = None
    namesakes = Suite.objects.filter(name=draft.name)
    if namesakes.filter(imported=False).exists() and not namesakes.filter(digest=draft.digest).exists():
        # As the latest version of somebody's suite, a bundle's rows would go to every new run of that name.
        draft.name = f"{draft.name[:180]} (imported)"
    run.suite = save_version(draft, wanted=draft.version)
    if run.suite is not draft:
        draft.draft_of = job
        position = SuiteRow.objects.filter(pk=OuterRef(OuterRef("row"))).values("position")
        run.rollouts.update(row=Subquery(run.suite.rows.filter(position=Subquery(position)).values("id")))
    run.draft_of = None
    run.revision += 1
    run.save()


def hide(run: Run) -> Import:
    """The first step in deleting a locked run. Returns the job to `discard`."""
    job = own_job(files=[])
    Run.objects.filter(pk=run.pk).update(draft_of=job, origin=None)
    if run.suite.imported and not run.suite.runs.exists():
        Suite.objects.filter(pk=run.suite_id).update(draft_of=job, name=secrets.token_hex(16))
    return job


def discard(job: Import) -> None:
    """Delete all that the job has not published. It can be interrupted, and called again.

    It stops if the job has gone to another process, whose drafts these now are.
    """
    with suppress(LostError):
        for run in Run.with_drafts.filter(draft_of=job):
            _discard_run(job, run)
        for suite in Suite.with_drafts.filter(draft_of=job):
            _discard_suite(job, suite)
        if not job.files:
            Import.objects.filter(pk=job.pk, claim=job.claim).delete()


def _discard_run(job: Import, run: Run) -> None:
    while ids := list(run.rollouts.values_list("id", flat=True)[:CHUNK]):
        with holding(job):
            Rollout.objects.filter(pk__in=ids).only("id").delete()
    rubrics = list(Grading.with_previews.filter(run=run, imported=True).values_list("rubric__rubric", flat=True))
    with holding(job):
        run.delete()
        _delete_own_rubrics(rubrics)


def _discard_suite(job: Import, suite: Suite) -> None:
    while rows := list(suite.rows.values_list("id", "scenario", "rubric__rubric")[:CHUNK]):
        row_ids, scenarios, rubrics = zip(*rows, strict=True)
        with holding(job):
            SuiteRow.objects.filter(pk__in=row_ids).only("id").delete()
            Scenario.objects.filter(pk__in=scenarios, rows=None).only("id").delete()
            _delete_own_rubrics(rubrics)
    with holding(job):
        suite.delete()


def _delete_own_rubrics(ids: Iterable[int]) -> None:
    Rubric.objects.filter(pk__in=[id_ for id_ in ids if id_], shared=False).delete()
