"""Streams a run through an exporter. No model is called."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.cells import flat_metadata
from evalhub.engine.formats.dataset import datasets
from evalhub.engine.formats.exporter import ExportedRollout, exporters
from evalhub.operations.base import Download
from evalhub.operations.filters import Where
from evalhub.operations.training import DataQuery
from evalhub.operations.transfer import COUNTS_HEADER, ExportRun
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, RolloutStatus, Run, SuiteRow
from runs.results.filters import check_sort, narrow, sorted_by
from runs.results.lookup import run_and_grading
from runs.results.rollouts import rollout_summary, verdicts_of, with_scores
from runs.results.transcripts import load_rows, load_transcripts
from runs.training.datasets import TrainingData
from runs.transfer.bundles.writing import write_bundle

CHUNK = 100
BUNDLE = "bundle"


def export_run(request: ExportRun, caller: Caller) -> Download:
    run, grading = run_and_grading(request)
    name, where = request.format, request.part(Where)
    if check_sort(request.sort) and name in (BUNDLE, *datasets.names()):
        raise InputError(f'The {name} export has an order of its own. Leave out "sort", or export csv.')
    if name in datasets.names():
        query = request.part(DataQuery).model_copy(update={"grading": None} if grading == run.grading else {})
        data = TrainingData(run, name, query, where)
        download = _download(run, data.pieces(), f"{name}.jsonl")
        return replace(download, headers=lambda: {COUNTS_HEADER: json.dumps(data.counts().model_dump())})
    if options := request.model_fields_set & DataQuery.model_fields.keys() - {"grading"}:
        raise InputError(f'"{min(options)}" is an option of training data: {", ".join(datasets.names())}.')
    if name == BUNDLE:  # it needs every table, and so is not one of the engine's exporters
        if where.model_dump(exclude_defaults=True):
            raise InputError("A bundle is the whole run, and cannot be narrowed.")
        return _download(run, write_bundle(run), "bundle.jsonl")
    if name not in exporters.names():
        choices = ", ".join(sorted([BUNDLE, *exporters.names(), *datasets.names()]))
        raise InputError(f'There is no export format "{name}". Choose from: {choices}.')
    exporter = exporters.get(name)()
    # Narrowed here, so that a bad filter is refused before the download begins.
    wanted = narrow(where, with_scores(run.rollouts.filter(parent=None), grading), grading)
    return _download(
        run, exporter.write(_rollouts(wanted, grading, request.sort)), exporter.suffix, exporter.media_type
    )


def _download(run: Run, texts: Iterator[str], suffix: str, media_type: str = "application/x-ndjson") -> Download:
    return Download((text.encode() for text in texts), media_type, f"run-{run.pk}.{suffix}")


def _metadata_keys(rollouts: QuerySet[Any]) -> list[str]:
    """The metadata keys of these rollouts' rows, in the order in which the suite first has them."""
    rows = SuiteRow.objects.filter(pk__in=rollouts.values("row")).exclude(metadata="{}").order_by("position")
    texts = rows.values_list("metadata", flat=True).iterator(CHUNK)
    return list(dict.fromkeys(key for text in texts for key in flat_metadata(json.loads(text))))


def _rollouts(wanted: QuerySet[Any], grading: Grading | None, sort: str) -> Iterator[ExportedRollout]:
    ordered = sorted_by(wanted, sort) if sort else wanted.order_by("row__position", "sample")
    ids, keys = list(ordered.values_list("id", flat=True)), _metadata_keys(wanted)
    for start in range(0, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        rollouts = with_scores(Rollout.objects.all(), grading).in_bulk(chunk)
        rows = load_rows({rollout.row_id for rollout in rollouts.values()}, with_archives=False)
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
            yield ExportedRollout(rollout_summary(rollout).model_dump(), rows[rollout.row_id], transcript, reason, keys)
