"""Live traces. Each service has one run, which grows, and each trace is a rollout of it."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import F

from evalhub import __version__
from evalhub.accounts.models import Role
from evalhub.accounts.scope import working_in
from evalhub.engine.core.text import digest, dumps, shorten
from evalhub.engine.formats.importer import ImportedRun
from evalhub.engine.formats.otel.requests import LogRecord, Span, distinct
from evalhub.engine.formats.otel.trace import rollout_of, run_name
from evalhub.engine.formats.tables.table import MIB
from evalhub.engine.formats.traces import zstd
from evalhub.engine.formats.traces.totals import Ledger
from runs.db import bulk
from runs.execution.writer import add_events, finished_stage, update_results
from runs.jobs import stages
from runs.jobs.caller import Caller, owner_name
from runs.models import (
    Event,
    LogBatch,
    Passage,
    Rollout,
    Run,
    Scenario,
    Score,
    SpanBatch,
    Status,
    Suite,
    SuiteRow,
    Trace,
    Verdict,
)
from runs.suites.storing import save_version, store_scenario
from runs.transfer.imports import live_logs
from runs.transfer.imports.live_changes import carrying_over
from runs.transfer.imports.runs import UNKNOWN_MODEL
from runs.transfer.imports.writer import Prepared, RunWriter, prepare

BUILD_AT_ONCE_BYTES = 4 * MIB
"""A trace over this size is rebuilt now and then by a worker: doing so for every few spans takes quadratic time."""
STALE_SECONDS = 2.0
Traces = dict[str, list[Span]]


class Packed(NamedTuple):
    """Some spans, as a `SpanBatch` holds them."""

    data: bytes
    size: int
    """Bytes before compression."""

    @classmethod
    def of(cls, spans: list[Span]) -> "Packed":
        text = dumps(spans).encode()
        return cls(zstd.compress(text, 1), len(text))


def receive(spans: Iterable[Span], caller: Caller) -> None:
    """Store spans, and build their rollouts. It returns after the commit. Sending them again changes nothing."""
    caller.require(Role.RESEARCHER, "Sending traces")
    traces: Traces = defaultdict(list)
    for span in spans:
        traces[span.trace_id].append(span)
    for chunk in bulk.in_chunks(traces.items()):
        try:
            _receive(dict(chunk), caller)
        except IntegrityError:  # another request began the same run or trace at the same moment
            _receive(dict(chunk), caller)
        _join_logs([trace_id for trace_id, _ in chunk])


def receive_logs(records: Iterable[LogRecord], caller: Caller) -> None:
    """Store log records. It returns after the commit. Sending them again changes nothing."""
    caller.require(Role.RESEARCHER, "Sending logs")
    for trace_ids in bulk.in_chunks(live_logs.store(records)):
        _join_logs(trace_ids)


def _join_logs(trace_ids: Collection[str]) -> None:
    """Join waiting log records to their traces. It follows each commit of either, so a race leaves none out."""
    for run_id, ids in live_logs.traces_with_waiting_logs(trace_ids).items():
        with stages.locked_run(run_id) as run:
            builder = TraceBuilder(run, ImportedRun())
            for trace in Trace.objects.filter(pk__in=ids):
                builder.join_logs(trace)
            builder.finish()


def _receive(traces: Traces, caller: Caller) -> None:
    # Narrowed here, for given a run, SQLite would look for these traces among all of its rollouts.
    known = Trace.objects.filter(trace_id__in=traces).values_list("trace_id", "rollout__run", "rollout__run__draft_of")
    begun = {trace_id: run_id for trace_id, run_id, is_hidden in known if not is_hidden}
    by_run: dict[int, Traces] = defaultdict(dict)
    runs: dict[str, int] = {}
    new = traces.keys() - begun.keys()
    for trace_id, spans in traces.items():
        if trace_id in new:
            name = run_name(spans)
            begun[trace_id] = runs[name] = runs.get(name) or _run_named(name, caller)
        by_run[begun[trace_id]][trace_id] = spans
    for run_id, own in by_run.items():
        # Most of the work, and so done before the lock is taken.
        about = ImportedRun()
        built = {trace_id: _prepared(about, spans) for trace_id, spans in own.items() if trace_id in new}
        packed = {trace_id: Packed.of(spans) for trace_id, spans in own.items()}
        with stages.locked_run(run_id) as run:
            _store(TraceBuilder(run, about), packed, built)


def _run_named(name: str, caller: Caller) -> int:
    origin = digest(["live", name])
    return Run.objects.filter(origin=origin).values_list("id", flat=True).first() or _new_run(name, origin, caller).pk


@transaction.atomic
def _new_run(name: str, origin: str, caller: Caller) -> Run:
    about = {"size": 0, "created_by": caller.user}
    suite_name = f"{name.replace('@', '-')} (live)"
    suite = save_version(Suite(name=suite_name, format="OTLP", source=name, imported=True, **about))
    run = Run(name=name, suite=suite, model=UNKNOWN_MODEL, model_spec={}, settings="{}", scenarios=0, **about)
    run.status, run.origin, run.source = Status.COMPLETED, origin, {"format": "OTLP", "live": True}
    run.package_version, run.owner_name = __version__, owner_name(caller.user)
    run.save()
    finished_stage(run, None)
    return run


def _store(builder: "TraceBuilder", packed: dict[str, Packed], built: dict[str, Prepared]) -> None:
    """Store spans under the run's lock. `built` has the rollouts of the traces that were new before it was taken."""
    known = Trace.objects.filter(trace_id__in=packed).annotate(run=F("rollout__run"))
    stored = {trace.trace_id: trace for trace in known if trace.run == builder.run.pk}
    new = [trace_id for trace_id in packed if trace_id not in stored]
    rollouts = builder.writer.add([built[trace_id] for trace_id in new])
    rows = ((builder.run.project_id, t, rollout, packed[t].size) for t, rollout in zip(new, rollouts, strict=True))
    bulk.insert(Trace, ("project_id", "trace_id", "rollout_id", "size"), rows, skip_conflicts=False)
    grown = dict(Trace.objects.filter(trace_id__in=new).values_list("trace_id", "id"))
    for trace in stored.values():
        data, size = packed[trace.trace_id]
        if _is_left_to_a_worker(trace, size):
            trace.stale_since = trace.stale_since or time.time()
        elif not builder.extend(trace, _unpacked(data)):
            continue
        trace.size += size
        grown[trace.trace_id] = trace.pk
        bulk.update(Trace, ("size", "stale_since"), [(trace.size, trace.stale_since, trace.pk)])
    bulk.insert(SpanBatch, ("trace_id", "data"), ((id_, packed[t].data) for t, id_ in grown.items()))
    builder.finish()


def _is_left_to_a_worker(trace: Trace, added_bytes: int) -> bool:
    return trace.size > max(BUILD_AT_ONCE_BYTES, 4 * added_bytes)


def stale_traces() -> list[Trace]:
    due = Trace.objects.filter(stale_since__lt=time.time() - STALE_SECONDS, rollout__run__draft_of=None)
    return list(due.select_related("rollout"))


def rebuild(traces: Iterable[Trace]) -> None:
    for trace in traces:
        with stages.locked_run(trace.rollout.run_id) as run, working_in(run.project_id):
            if Trace.objects.filter(pk=trace.pk).exclude(stale_since=None).update(stale_since=None):
                builder = TraceBuilder(run, ImportedRun())
                builder.extend(trace, [])
                builder.finish()


def _prepared(about: ImportedRun, spans: list[Span], logs: Iterable[LogRecord] = ()) -> Prepared:
    return prepare(rollout_of(about, spans, logs), Ledger())


def _unpacked(data: bytes | memoryview) -> list[Span]:
    return [Span(*fields) for fields in json.loads(zstd.decompress(data))]


class TraceBuilder:
    """Builds the rollouts of a locked run's traces."""

    def __init__(self, run: Run, about: ImportedRun) -> None:
        self.run, self.writer, self._about = run, RunWriter(run), about
        self._rebuilt: dict[int, Prepared] = {}

    def extend(self, trace: Trace, spans: list[Span]) -> bool:
        """Rebuild a trace's rollout with more spans. Returns False, and does nothing, if it had them all."""
        batches = trace.batches.order_by("id").values_list("data", flat=True)
        known = {span.span_id: span for data in batches for span in _unpacked(data)}
        if spans and all(known.get(span.span_id) == span for span in spans):
            return False
        logs = distinct(live_logs.joined_to(trace))
        self._rebuilt[trace.rollout_id] = _prepared(self._about, [*known.values(), *spans], logs)
        trace.stale_since = None
        return True

    def join_logs(self, trace: Trace) -> None:
        """Give a trace the log records that wait for it. Those that it has already are dropped."""
        batches = list(LogBatch.objects.filter(waits_for=trace.trace_id).order_by("id"))
        waiting, size = LogBatch.objects.filter(pk__in=[each.pk for each in batches]), sum(b.size for b in batches)
        if not (is_late := _is_left_to_a_worker(trace, size)):
            known = live_logs.joined_to(trace)
            if len(distinct([*known, *map(live_logs.records_in, batches)])) == len(distinct(known)):
                waiting.delete()
                return
        waiting.update(trace=trace, waits_for="", waiting_since=None)
        if not is_late:
            self.extend(trace, [])
        elif batches:
            trace.stale_since = trace.stale_since or time.time()
        trace.size += size
        trace.save(update_fields=["size", "stale_since"])

    def finish(self) -> None:
        run, rebuilt = self.run, self._rebuilt
        if rebuilt:
            with carrying_over(run, rebuilt):
                for model in (Passage, Event):
                    model.objects.filter(rollout__in=rebuilt).delete()
                for scored in (Score, Verdict):  # the trace's own scores are stored again with its events
                    scored.objects.filter(rollout__in=rebuilt, grading__in=self.writer.gradings.values()).delete()
                add_events((id_, event) for id_, each in rebuilt.items() for event in each.events)
                update_results((id_, each.result) for id_, each in rebuilt.items())
                self.writer.add_scores(rebuilt.items())
                self._follow_rows()
        if run.model == UNKNOWN_MODEL and self._about.model:
            run.model = shorten(self._about.model, 400)
        run.grading_id = run.grading_id or next((grading.pk for grading in self.writer.gradings.values()), None)
        run.save(update_fields=["model", "grading", "size", "scenarios", "notes"])
        Suite.objects.filter(pk=run.suite_id).update(size=run.scenarios)
        stages.results_changed(run)

    def _follow_rows(self) -> None:
        """Update the suite rows of rebuilt rollouts, since a late span may bring the prompt or the scenario's name."""
        found = Rollout.objects.filter(pk__in=self._rebuilt)
        for id_, sample, row_id, key, scenario in found.values_list("id", "sample", "row", "row__key", "row__scenario"):
            prepared, row = self._rebuilt[id_], SuiteRow.objects.filter(pk=row_id)
            if prepared.row.key != key:
                [(moved, sample)] = self.writer.place([prepared])
                Rollout.objects.filter(pk=id_).update(row=moved, sample=sample)
                if unused := row.filter(rollouts=None).first():
                    unused.delete()
                    self.run.suite.rows.filter(position=self.run.scenarios).update(position=unused.position)
                    self.run.scenarios -= 1
            elif sample == 1:
                current = store_scenario(prepared.row)
                row.update(scenario=current, metadata=dumps(prepared.row.row.metadata))
                if current == scenario:
                    continue
            Scenario.objects.filter(pk=scenario, rows=None).exclude(preview="").delete()
