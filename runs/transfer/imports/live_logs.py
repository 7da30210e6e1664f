"""Stores the log records of live traces. They may come before their spans, and then wait for them."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db import transaction

from evalhub.accounts.scope import project_meant
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.otel.requests import LogRecord, by_trace
from evalhub.engine.formats.traces import zstd
from runs.db import bulk
from runs.models import LogBatch, Trace

WAIT_SECONDS = 24 * 3600
"""How long records are kept for a trace that has no span. A sampler may have dropped its spans."""


@transaction.atomic
def store(records: Iterable[LogRecord]) -> list[str]:
    """Keep the records until they are joined, and return the ids of their traces."""
    traces, now = by_trace(records), time.time()
    LogBatch._base_manager.filter(waiting_since__lt=now - WAIT_SECONDS).delete()
    texts = ((trace_id, dumps(own).encode()) for trace_id, own in traces.items())
    rows = ((project_meant(), trace_id, now, len(text), zstd.compress(text, 1)) for trace_id, text in texts)
    bulk.insert(LogBatch, ("project_id", "waits_for", "waiting_since", "size", "data"), rows)
    return list(traces)


def traces_with_waiting_logs(trace_ids: Collection[str]) -> dict[int, list[int]]:
    """By run, the primary keys of those of these traces that are stored and have log records waiting."""
    waited_for = set(LogBatch.objects.filter(waits_for__in=trace_ids).values_list("waits_for", flat=True))
    found = Trace.objects.filter(trace_id__in=waited_for).values_list("id", "rollout__run", "rollout__run__draft_of")
    by_run: dict[int, list[int]] = defaultdict(list)
    for id_, run_id, is_hidden in found:
        if not is_hidden:
            by_run[run_id].append(id_)
    return by_run


def joined_to(trace: Trace) -> list[list[LogRecord]]:
    return [records_in(batch) for batch in trace.log_batches.order_by("id")]


def records_in(batch: LogBatch) -> list[LogRecord]:
    return [LogRecord(*fields) for fields in json.loads(zstd.decompress(batch.data))]
