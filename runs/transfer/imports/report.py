"""An import job, as the API and the CLI give it."""

from typing import Any

from django.db.models import QuerySet

from runs.db.bulk import in_chunks
from runs.models import Import
from runs.results.lookup import all_runs
from runs.results.summary import summarise


def all_imports() -> QuerySet[Import]:
    """Deleting a run is a job too, one with no files."""
    return Import.objects.exclude(files=[]).order_by("-id")


def import_fields(job: Import, with_runs: bool = True) -> dict[str, Any]:
    ids = list(dict.fromkeys(run for each in job.files for run in each["runs"])) if with_runs else []
    runs = {run.pk: run for chunk in in_chunks(ids) for run in all_runs().filter(pk__in=chunk)}
    return {
        "id": job.pk,
        "status": str(job.status),
        "progress": job.progress,
        "url": job.get_absolute_url(),
        "files": [{name: each[name] for name in ("name", "outcome", "message", "runs")} for each in job.files],
        "runs": [summarise(runs[id_]).model_dump(mode="json") for id_ in ids if id_ in runs],
        "created_at": job.created_at.isoformat(timespec="seconds"),
    }
