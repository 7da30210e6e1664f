"""Streams a run through an exporter. No model is called."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.dataset import datasets
from evalhub.engine.formats.exporter import ExportedRollout, exporters
from evalhub.operations.filters import Where
from evalhub.operations.training import DataQuery
from runs.models import Grading, Rollout, RolloutStatus, Run, SuiteRow
from runs.results.filters import narrow
from runs.results.rollouts import rollout_fields, verdicts_of, with_scores
from runs.results.sorting import check_sort, sorted_by
from runs.results.transcripts import load_rows, load_transcripts
from runs.training.datasets import TrainingData
from runs.transfer.bundles.writing import write_bundle

CHUNK = 100
BUNDLE = "bundle"


class Export(NamedTuple):
    pieces: Iterator[str]
    media_type: str
    suffix: str
    counts: Callable[[], dict[str, Any]] | None = None
    """For training data: what it holds, and what it leaves out."""


def export_run(
    run: Run,
    format_name: str,
    grading: Grading | None = None,
    where: Where | None = None,
    options: Mapping[str, Any] | None = None,
) -> Export:
    """`options` are the fields of `DataQuery`, or for a format with a line for each rollout, `sort`."""
    options = dict(options or {})
    if (sort := check_sort(options.pop("sort", ""))) and format_name in (BUNDLE, *datasets.names()):
        raise InputError(f'The {format_name} export has an order of its own. Leave out "sort", or export csv.')
    if format_name in datasets.names():
        chosen = {} if grading in (None, run.grading) else {"grading": grading and grading.pk}
        data = TrainingData(run, format_name, DataQuery.parse(options | chosen), where or Where())
        return Export(data.pieces(), "application/x-ndjson", f"{format_name}.jsonl", data.counts)
    if options:
        raise InputError(f'"{min(options)}" is an option of training data: {", ".join(datasets.names())}.')
    if format_name == BUNDLE:  # it needs every table, and so is not one of the engine's exporters
        if where and where != Where():
            raise InputError("A bundle is the whole run, and cannot be narrowed.")
        return Export(write_bundle(run), "application/x-ndjson", "bundle.jsonl")
    if format_name not in exporters.names():
        choices = ", ".join(sorted([BUNDLE, *exporters.names(), *datasets.names()]))
        raise InputError(f'There is no export format "{format_name}". Choose from: {choices}.')
    exporter = exporters.get(format_name)()
    rollouts = _rollouts(run, grading or run.grading, where or Where(), sort)
    return Export(exporter.write(rollouts), exporter.media_type, exporter.suffix)


def _metadata_keys(rollouts: QuerySet[Any]) -> list[str]:
    """The keys of these rollouts' rows, in the order in which the suite first has them."""
    rows = SuiteRow.objects.filter(pk__in=rollouts.values("row")).exclude(metadata="{}").order_by("position")
    texts = rows.values_list("metadata", flat=True).iterator(CHUNK)
    return list(dict.fromkeys(key for text in texts for key in flat_metadata(json.loads(text))))


def _rollouts(run: Run, grading: Grading | None, where: Where, sort: str) -> Iterator[ExportedRollout]:
    wanted = narrow(where, with_scores(run.rollouts.filter(parent=None), grading), grading)
    ordered = sorted_by(wanted, sort) if sort else wanted.order_by("row__position", "sample")
    ids, keys = list(ordered.values_list("id", flat=True)), _metadata_keys(wanted)
    for start in range(0, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        rollouts = with_scores(Rollout.objects.all(), grading).in_bulk(chunk)
        rows = load_rows({rollout.row_id for rollout in rollouts.values()})
        transcripts = load_transcripts(chunk)
        reasons = defaultdict(list)
        for verdict in verdicts_of(chunk, grading).filter(turn=0):
            lead = f"{verdict.criterion.text} [{verdict}] " if verdict.criterion else ""
            reasons[verdict.rollout_id].append(lead + verdict.reason)
        for rollout in (rollouts[id_] for id_ in chunk):
            transcript = transcripts[rollout.pk]
            if rollout.status in (RolloutStatus.QUEUED, RolloutStatus.CANCELLED):
                transcript.events.clear()  # what an interrupted start left is not this rollout's result
            reason = "\n".join(reasons[rollout.pk])
            yield ExportedRollout(rollout_fields(rollout), rows[rollout.row_id], transcript, reason, keys)
