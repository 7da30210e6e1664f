"""Builds draft runs from what importers yield, and publishes them."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, detect, read_all
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.totals import Ledger, mean_warning
from evalhub.operations.transfer import ImportOptions
from runs.execution.hidden_runs import new_draft
from runs.jobs.finished import finished_stage
from runs.jobs.lease import Lease
from runs.models import Run, Status
from runs.results.figures import score_figures
from runs.transfer.imports.writer import Prepared, RunWriter, prepare

BATCH_ROLLOUTS = 500
BATCH_CHARACTERS = 4_000_000
UNKNOWN_MODEL = "unknown"


@dataclass
class Draft:
    about: ImportedRun
    writer: RunWriter
    label: str
    file: str
    stem: str
    ledger: Ledger = field(default_factory=Ledger)
    batch: list[Prepared] = field(default_factory=list)
    content: Any = field(default_factory=hashlib.sha256)


class Drafts:
    """The runs of one file, or the one run of files that are merged."""

    def __init__(self, lease: Lease, options: ImportOptions, has_company: bool) -> None:
        """`has_company` says that other files of the job make runs too."""
        self._lease, self._options, self._has_company = lease, options, has_company
        self._in_earlier_files: set[bytes] = set()
        self._in_this_file: set[bytes] = set()
        self._drafts: dict[ImportedRun | None, Draft] = {}
        self._rollouts = self._characters = 0

    def read(self, file: TraceFile) -> None:
        importer, name = detect(file), file.name.rpartition("/")[2]
        seen: dict[ImportedRun, None] = {}
        for item in read_all(importer, file):
            about = item.run if isinstance(item, ImportedRollout) else item
            seen[about] = None
            if len(seen) > limits.MAX_RUNS:
                raise file.fault(f"it makes more runs than the limit of {limits.MAX_RUNS:,} for one file.")
            if (key := None if self._options.merge else about) not in self._drafts:
                with self._lease.write():
                    writer = RunWriter(new_draft(self._lease.job))
                self._drafts[key] = Draft(key or ImportedRun(), writer, importer.label, name, file.stem)
            if isinstance(item, ImportedRollout):
                self._add(self._drafts[key], item, file)
        self._in_earlier_files |= self._in_this_file
        for about in seen if self._options.merge else ():
            _merge(self._drafts[None].about, about)

    def _add(self, draft: Draft, rollout: ImportedRollout, file: TraceFile) -> None:
        if sum(len(event.text) for event in rollout.events) > limits.MAX_DOCUMENT_BYTES:
            raise file.fault(limits.too_large("").cause)
        prepared = prepare(rollout, draft.ledger)
        content = hashlib.sha256(dumps([prepared.row[1:], *prepared[1:4], repr(prepared.scores)]).encode()).digest()
        if self._options.merge:
            if content in self._in_earlier_files:
                draft.about.note("Rollouts that exactly repeat those of another file were left out.")
                return
            self._in_this_file.add(content)
        draft.batch.append(prepared)
        draft.content.update(content)
        self._rollouts, self._characters = self._rollouts + 1, self._characters + prepared.size
        if self._rollouts >= BATCH_ROLLOUTS or self._characters >= BATCH_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        with self._lease.write():
            for draft in self._drafts.values():
                if draft.batch:
                    draft.writer.add(draft.batch)
                    draft.batch = []
        self._rollouts = self._characters = 0

    def finish(self) -> list[Run]:
        """The runs, complete but not yet published."""
        self._flush()
        for draft in self._drafts.values():
            self._describe(draft)
            with self._lease.write():
                finished_stage(draft.writer.run, None, draft.about.status, draft.about.reason)
        return [draft.writer.run for draft in self._drafts.values()]

    def _describe(self, draft: Draft) -> None:
        run, about, gradings = draft.writer.run, draft.about, draft.writer.gradings
        model = self._options.model.strip() or about.model
        title = about.benchmark or draft.stem
        named = about.name or (f"{title} on {model.rpartition('/')[2]}" if model and model != title else title)
        given = self._options.name.strip()
        # Several runs never share the given name, or a gate on that name would judge only the last of them.
        is_prefix = given and (len(self._drafts) > 1 or self._has_company or given.endswith(":"))
        run.name = shorten(f"{given.removesuffix(':')}: {named}" if is_prefix else given or named)
        if run.name.strip().isdecimal():  # it would be read as a run's id
            run.name = f"Import of {run.name}"
        run.model = shorten(model, 400) or UNKNOWN_MODEL
        run.status, run.reason, run.settings = about.status, about.reason, dumps(about.settings)
        run.started_at, run.finished_at = _time(about.started_at), _time(about.finished_at)
        run.source = {"format": draft.label, "file": draft.file}
        if (about.claimed_rollouts or 0) > run.size:
            run.source["rollouts"] = about.claimed_rollouts
        if (about.claimed_scenarios or 0) > run.scenarios:
            run.source["scenarios"] = about.claimed_scenarios
        if about.claimed_usage.total not in (None, draft.ledger.usage.total):
            run.source["tokens"] = list(about.claimed_usage)
        draft.content.update(repr((model, about.status, about.started_at, run.settings)).encode())
        run.origin = draft.content.hexdigest()
        run.grading = next((gradings[name] for name in (*about.scorers, *gradings) if name in gradings), None)
        run.notes += about.notes + draft.ledger.warnings(about, run.size)
        for scorer, claimed in about.claimed_means.items():
            if grading := gradings.get(scorer):
                grading.notes = mean_warning(claimed, score_figures(grading, [])["score"]["mean"])
                grading.save(update_fields=["notes"])
            elif not gradings:
                run.notes += mean_warning(claimed, None)
        # Without the ending, a log of "gsm8k" would become the next version of the user's own gsm8k.
        run.suite.name = f"{shorten(title, 150).replace('@', '-')} (imported)"
        run.suite.digest, run.suite.size = str(draft.writer.suite_digest), run.scenarios
        run.suite.source, run.suite.format = draft.file, draft.label


def _merge(whole: ImportedRun, part: ImportedRun) -> None:
    """What the parts claim of themselves says nothing of the whole, and is left out."""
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
