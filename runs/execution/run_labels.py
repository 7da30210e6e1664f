"""Storing runs' KEY=VALUE labels."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.db.models import Count

from evalhub.engine.core.errors import InputError
from evalhub.operations.run_labels import MAX_LABELS
from runs.db.bulk import in_chunks
from runs.models import RunLabel


def add_labels(run_id: int, labels: Mapping[str, str]) -> None:
    """Give a new run its labels."""
    RunLabel.objects.bulk_create(RunLabel(run_id=run_id, key=key, value=value) for key, value in labels.items())


def add_missing_labels(run_ids: Sequence[int], labels: Mapping[str, str]) -> None:
    """Give each run those of these labels whose keys it lacks."""
    for run_id in run_ids if labels else ():
        present = set(RunLabel.objects.filter(run=run_id).values_list("key", flat=True))
        change_labels([run_id], {key: value for key, value in labels.items() if key not in present})


@transaction.atomic
def change_labels(run_ids: Sequence[int], labels: Mapping[str, str], removed: Collection[str] = ()) -> None:
    """Set some labels of these runs, and remove others. If any run would have too many, none is changed."""
    for ids in in_chunks(run_ids):
        own = RunLabel.objects.filter(run__in=ids)
        own.filter(key__in=removed).delete()
        rows = [RunLabel(run_id=id_, key=key, value=value) for id_ in ids for key, value in labels.items()]
        RunLabel.objects.bulk_create(rows, update_conflicts=True, unique_fields=["run", "key"], update_fields=["value"])
        for run, count in own.values_list("run").annotate(count=Count("id")).filter(count__gt=MAX_LABELS)[:1]:
            raise InputError(f"Run {run} would have {count} labels, and a run has at most {MAX_LABELS}. Remove some.")
