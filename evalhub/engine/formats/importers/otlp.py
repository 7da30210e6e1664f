"""OTLP JSON, as exporters, the Collector and Tempo write it. Each trace is a rollout."""

from collections.abc import Iterator
from pathlib import Path

from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, Importer, UnknownFormatError
from evalhub.engine.formats.otel import requests
from evalhub.engine.formats.otel.requests import LOG_ROOTS, SPAN_ROOTS, LogRecord, Span, distinct
from evalhub.engine.formats.otel.trace import rollout_of, run_name
from evalhub.engine.formats.traces.file import TraceFile, start_of
from evalhub.engine.formats.traces.groups import Groups


class OnlyLogsError(UnknownFormatError):
    """A file of log records with no span. It is read with the files that have their spans."""


def begins_with_logs(path: Path) -> bool:
    return start_of(path).lstrip("\ufeff[{ \t\r\n").startswith(tuple(f'"{root}"' for root in LOG_ROOTS))


class Otlp(Importer):
    label = "OTLP"

    def detect(self, file: TraceFile) -> bool:
        return any(isinstance(file.head.get(root), list) for root in (*SPAN_ROOTS, *LOG_ROOTS))

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun()
        with Groups() as spans, Groups() as records:
            has_logs = _gather(file, spans, records)
            for name, path in file.logs.items():
                with TraceFile(path, name) as other:
                    _gather(other, None, records)
            for trace_id, stored in spans.items():
                file.place = f"trace {trace_id}"
                trace = [Span(*fields) for fields in stored]
                logged = distinct([LogRecord(*fields) for fields in batch] for batch in records.get(trace_id))
                run.benchmark = run.benchmark or run_name(trace)
                yield rollout_of(run, trace, logged)
        if not run.benchmark and has_logs:
            raise OnlyLogsError(f"{file.name} holds log records and no spans. Import it together with the spans' file.")
        if not run.benchmark:
            file.place = ""
            raise file.fault("it holds no spans.")


def _gather(file: TraceFile, spans: Groups | None, records: Groups) -> bool:
    """Sort a file's spans and log records by trace. Returns whether it has a request of logs."""
    has_logs = False
    for request in file.records():
        is_logs = not request.keys().isdisjoint(LOG_ROOTS)
        try:
            if spans and (not is_logs or not request.keys().isdisjoint(SPAN_ROOTS)):
                spans.add((span.trace_id, span) for span in requests.spans_in_json(request))
            if is_logs:
                records.add(requests.by_trace(requests.logs_in_json(request)).items())
        except ValueError as error:
            raise file.fault(f"{error}.") from None
        has_logs = has_logs or is_logs
    return has_logs
