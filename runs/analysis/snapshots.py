"""Stores a large run's aggregates once it has stopped changing, so that its first page view need not compute them."""

import time
from contextlib import suppress

from django.db.models import Exists, F, OuterRef

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import dumps
from runs.analysis.arrays import LAYOUT, current_snapshots, results_of
from runs.analysis.breakdown import compute_breakdown
from runs.jobs import stages
from runs.models import ACTIVE, Job, Run, Snapshot
from runs.results import cache
from runs.results.lookup import find_run
from runs.results.summary import summarise

QUIET_SECONDS, QUIET_SECONDS_A_ROLLOUT = 2.0, 1e-4
"""A run is left alone for longer than its snapshot takes, so one that changes now and then costs little."""


def due() -> int | None:
    """The id of the newest run that should have a snapshot, and has none that is current."""
    quiet_since = time.time() - QUIET_SECONDS - F("size") * QUIET_SECONDS_A_ROLLOUT
    runs = Run.objects.filter(size__gte=cache.LARGE).exclude(revised_at__gt=quiet_since).exclude(status__in=ACTIVE)
    held = Job.objects.filter(stage__run=OuterRef("pk"), lease_until__isnull=False)
    lacking = runs.filter(~Exists(current_snapshots().filter(run=OuterRef("pk"))), ~Exists(held))
    return max(lacking.values_list("id", flat=True), default=None)


def take(run_id: int) -> None:
    """Store a run's snapshot. If the run changes meanwhile, the snapshot has the old revision, and is never used."""
    with suppress(NotFoundError):
        run = find_run(run_id)
        # First, so that a failure is tried again after a rest, and does not keep the other runs waiting.
        Run.objects.filter(pk=run_id).update(revised_at=time.time())
        summarise(run)  # which stores its figures
        [results] = results_of([(run, run.grading)])
        values = {
            "revision": run.revision,
            "status": run.status,
            "layout": LAYOUT,
            "breakdown": compute_breakdown(run, run.grading, results).model_dump_json(),
            "tags": dumps(results.tags),
            "rows": results.rows.tobytes(),
            "rollouts": results.rollouts.tobytes(),
        }
        with stages.locked_run(run_id):
            Snapshot.objects.filter(run=run_id).delete()
            Snapshot.objects.create(run=run, **values)
