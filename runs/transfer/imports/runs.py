"""Builds hidden runs from what importers yield."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, detect, read_all
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.totals import Ledger, mean_warning
from evalhub.operations.imports import ImportOptions
from runs.execution.hidden_runs import new_hidden_run
from runs.execution.writer import finished_stage
from runs.jobs.lease import Lease
from runs.models import Import, Run, Status
from runs.results.figures import score_figures
from runs.transfer.imports.writer import Prepared, RunWriter, prepare

BATCH_ROLLOUTS = 500
BATCH_CHARACTERS = 4_000_000
UNKNOWN_MODEL = "unknown"


@dataclass
class PendingRun:
    about: ImportedRun
    writer: RunWriter
    label: str
    file: str
    stem: str
    ledger: Ledger = field(default_factory=Ledger)
    batch: list[Prepared] = field(default_factory=list)
    content: Any = field(default_factory=hashlib.sha256)


class RunBuilder:
    """Builds the runs of one file, or the one run of files that are merged."""

    def __init__(self, lease: Lease[Import], options: ImportOptions, has_other_runs: bool) -> None:
        """`has_other_runs` says that other files of the job make runs too."""
        self._lease, self._options, self._has_other_runs = lease, options, has_other_runs
        self._in_earlier_files: set[bytes] = set()
        self._in_this_file: set[bytes] = set()
        self._pending: dict[ImportedRun | None, PendingRun] = {}
        self._rollouts = self._characters = 0

    def read(self, file: TraceFile) -> None:
        importer, name = detect(file), file.name.rpartition("/")[2]
        seen: dict[ImportedRun, None] = {}
        for item in read_all(importer, file):
            about = item.run if isinstance(item, ImportedRollout) else item
            seen[about] = None
            if len(seen) > limits.MAX_RUNS:
                raise file.fault(f"it makes more runs than the limit of {limits.MAX_RUNS:,} for one file.")
            if (key := None if self._options.merge else about) not in self._pending:
                with self._lease.write():
                    writer = RunWriter(new_hidden_run(self._lease.job))
                self._pending[key] = PendingRun(key or ImportedRun(), writer, importer.label, name, file.stem)
            if isinstance(item, ImportedRollout):
                self._add(self._pending[key], item, file)
        self._in_earlier_files |= self._in_this_file
        for about in seen if self._options.merge else ():
            _merge(self._pending[None].about, about)

    def _add(self, pending: PendingRun, rollout: ImportedRollout, file: TraceFile) -> None:
        if sum(len(event.text) for event in rollout.events) > limits.MAX_DOCUMENT_BYTES:
            raise file.fault(limits.too_large("").cause)
        prepared = prepare(rollout, pending.ledger)
        content = hashlib.sha256(dumps([prepared.row[1:], *prepared[1:4], repr(prepared.scores)]).encode()).digest()
        if self._options.merge:
            if content in self._in_earlier_files:
                pending.about.note("Rollouts that exactly repeat those of another file were left out.")
                return
            self._in_this_file.add(content)
        pending.batch.append(prepared)
        pending.content.update(content)
        self._rollouts, self._characters = self._rollouts + 1, self._characters + prepared.size
        if self._rollouts >= BATCH_ROLLOUTS or self._characters >= BATCH_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        with self._lease.write():
            for pending in self._pending.values():
                if pending.batch:
                    pending.writer.add(pending.batch)
                    pending.batch = []
        self._rollouts = self._characters = 0

    def finish(self) -> list[Run]:
        """Store what is left, and return the runs, complete but still hidden."""
        self._flush()
        for pending in self._pending.values():
            self._describe(pending)
            with self._lease.write():
                finished_stage(pending.writer.run, None, pending.about.status, pending.about.reason)
        return [pending.writer.run for pending in self._pending.values()]

    def _describe(self, pending: PendingRun) -> None:
        run, about, gradings = pending.writer.run, pending.about, pending.writer.gradings
        model = self._options.model.strip() or about.model
        title = about.benchmark or pending.stem
        named = about.name or (f"{title} on {model.rpartition('/')[2]}" if model and model != title else title)
        given = self._options.name.strip()
        # Several runs never share the given name, or a gate on that name would judge only the last of them.
        is_prefix = given and (len(self._pending) > 1 or self._has_other_runs or given.endswith(":"))
        run.name = shorten(f"{given.removesuffix(':')}: {named}" if is_prefix else given or named)
        if run.name.strip().isdecimal():  # it would be read as a run's id
            run.name = f"Import of {run.name}"
        run.model = shorten(model, 400) or UNKNOWN_MODEL
        run.status, run.reason, run.settings = about.status, about.reason, dumps(about.settings)
        run.started_at, run.finished_at = _time(about.started_at), _time(about.finished_at)
        run.source = {"format": pending.label, "file": pending.file}
        if (about.claimed_rollouts or 0) > run.size:
            run.source["rollouts"] = about.claimed_rollouts
        if (about.claimed_scenarios or 0) > run.scenarios:
            run.source["scenarios"] = about.claimed_scenarios
        if about.claimed_usage.total not in (None, pending.ledger.usage.total):
            run.source["tokens"] = list(about.claimed_usage)
        pending.content.update(repr((model, about.status, about.started_at, run.settings)).encode())
        run.origin = pending.content.hexdigest()
        run.grading = next((gradings[name] for name in (*about.scorers, *gradings) if name in gradings), None)
        run.notes += about.notes + pending.ledger.warnings(about, run.size)
        for scorer, claimed in about.claimed_means.items():
            if grading := gradings.get(scorer):
                grading.notes = mean_warning(claimed, score_figures(grading, [])["score"]["mean"])
                grading.save(update_fields=["notes"])
            elif not gradings:
                run.notes += mean_warning(claimed, None)
        # Without the ending, a log of "gsm8k" would become the next version of the user's own gsm8k.
        run.suite.name = f"{shorten(title, 150).replace('@', '-')} (imported)"
        run.suite.digest, run.suite.size = str(pending.writer.suite_digest), run.scenarios
        run.suite.source, run.suite.format = pending.file, pending.label


def _merge(whole: ImportedRun, part: ImportedRun) -> None:
    """Merge one file's description into the run's. The totals that it claims hold for it alone, so are dropped."""
    whole.benchmark, whole.model = whole.benchmark or part.benchmark, whole.model or part.model
    whole.scorers, whole.settings = whole.scorers or part.scorers, whole.settings or part.settings
    if part.model not in ("", whole.model):
        whole.note(f"Some of its rollouts are of another model: {shorten(part.model)}.")
    if part.status != Status.COMPLETED:
        whole.status, whole.reason = part.status, part.reason
    for note in part.notes:
        whole.note(note)


def _time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
