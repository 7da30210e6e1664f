"""What a reader of another tool's traces must do, and the runs, rollouts and scores that it yields."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Event, Transcript
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats import numbers
from evalhub.engine.formats.tables.table import MAX_RECORD_BYTES, TableError, too_large
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import dig, number
from evalhub.engine.grading.decision import Decision

MAX_NOTES = 10
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode
_SCORE_WORDS = dict.fromkeys(("true", "yes", "pass", "passed", "correct"), 1.0) | dict.fromkeys(
    ("false", "no", "fail", "failed", "incorrect"), 0.0
)
NO_REPLY = "The source did not capture the reply, so there is nothing to grade."
_STOPPED_EARLY = ("_limit", "length", "context_overflow", "prompt_too_long", "refusal", "content_filter")
"""The endings of the stop reasons which show that the model really gave no reply."""


@dataclass(slots=True, eq=False)
class ImportedRun:
    """A run in a trace file. It is read again after the last rollout, so an importer may fill it in as it goes."""

    benchmark: str = ""
    """The task's name. Like `model` and `name`, it is empty where the file does not say."""
    model: str = ""
    name: str = ""
    status: str = "completed"
    reason: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    """Chosen fields only: a tool's whole configuration may hold keys."""
    started_at: float | None = None
    finished_at: float | None = None
    notes: list[str] = field(default_factory=list)
    scorers: list[str] = field(default_factory=list)
    """The scorers' names, in order of importance. The first that has scores becomes the primary grading."""
    claimed_means: dict[str, float] = field(default_factory=dict)
    """The file's own mean for each scorer. Like the next two claims, it is checked against the file's records."""
    claimed_rollouts: int | None = None
    claimed_usage: Usage = field(default_factory=Usage)
    claimed_scenarios: int | None = None
    """The size of the whole data set, of which the source may have run only a part."""

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(text)


@dataclass(slots=True)
class ImportedScore:
    value: float | None
    """None for a grading error, which `reason` explains."""
    reason: str = ""
    usage: Usage = field(default_factory=Usage)
    cost: Cost | None = None
    decisions: list[Decision] = field(default_factory=list)
    """The verdicts on the criteria of its row's rubric, if it comes from those."""


def read_score(value: Any, reason: str = "") -> ImportedScore:
    """A score as people and tools write it: a number, a percentage or a word."""
    found = number(value)
    if isinstance(value, str) and found is None:
        text = value.strip().casefold()
        digits = text.removesuffix("%").strip()
        found = number(numbers.with_point(digits) if numbers.decimal_comma_in([digits]) else digits)
        found = _SCORE_WORDS.get(text) if found is None else found / (100 if text.endswith("%") else 1)
    problem = f'The score "{shorten(as_text(value), 80)}" is not a number.' if found is None else ""
    return ImportedScore(found, problem or reason)


@dataclass(slots=True)
class ImportedRollout:
    run: ImportedRun
    row: Row
    """A row with an empty id is numbered by its place in the run."""
    task: Any
    """What names its scenario in every run, such as [benchmark, task id]. None stands for the scenario's content."""
    events: list[Event]
    scores: dict[str, ImportedScore] = field(default_factory=dict)
    sample: int | None = None
    """By default, repeats are numbered in the order in which they come."""
    usage: Usage = field(default_factory=Usage)
    """The source's own total, if it has one. It wins over the sum of the events, as `cost` and `latency` do."""
    cost: float | None = None
    latency: float | None = None
    started_at: float | None = None
    finished_at: float | None = None
    stop_reason: str = ""
    error: str = ""
    """A failure of the infrastructure. It keeps the rollout out of the score."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The record's extra columns. Those on which all of a scenario's samples agree join its row's metadata."""


def mark_missing_reply(rollout: ImportedRollout, reason: str = NO_REPLY) -> None:
    """Mark a rollout whose source did not record the reply, so that grading leaves it unscored instead of failing it.

    In a world, the agent's actions are graded, and need no reply.
    """
    if not rollout.events or rollout.error or rollout.row.scenario.world:
        return
    if not Transcript(rollout.events).last_said and not rollout.stop_reason.endswith(_STOPPED_EARLY):
        rollout.events[-1].body.setdefault("not_captured", reason)


class Importer(Protocol):
    label: ClassVar[str]
    generic: ClassVar[bool] = False
    """True if other formats may look like it, so that it is tried after them."""

    def detect(self, file: TraceFile) -> bool:
        """Whether the file is in this format, judged from `file.first`, `file.head` or `file.archive`."""

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        """Yield each rollout as it is read, and a run by itself if it may have none. Fail with `file.fault`."""


importers: Registry[type[Importer]] = Registry("trace format", "evalhub.importers")


class UnknownFormatError(InputError):
    """A file that no importer knows. In a folder, it is passed over."""


def detect(file: TraceFile) -> Importer:
    candidates = sorted((importers.get(name)() for name in importers.names()), key=lambda each: each.generic)
    for importer in candidates:
        if importer.detect(file):
            return importer
    labels = ", ".join(dict.fromkeys(importer.label for importer in candidates))
    raise UnknownFormatError(
        f"{file.name}: its format is not known. {_describe(file)} EvalHub imports its own bundles, and: {labels}."
    )


def _describe(file: TraceFile) -> str:
    if file.archive and "xl/workbook.xml" in file.archive.names:
        return "It is a workbook, but has no rows under columns for an input and an output."
    if file.archive:
        return "It is an archive, but not an Inspect log or a Harbor job: unpack it, and import what it holds."
    if file.head.get("format") == "evalhub-backup":
        return "It is a backup of a whole installation, for `evalhub restore`."
    if file.head:
        return f"Its first record has the fields {shorten(', '.join(file.head), 150)}."
    if file.first is not None:
        return "It is JSON, but holds no record."
    if file.other_format:
        return f"It is {file.other_format}."
    return f'It begins "{shorten(file.first_line, 60)}", and is neither JSON nor rows with an input and an output.'


def _row_size(rollout: ImportedRollout) -> int:
    """The bytes of JSON in its row's target and other columns. Its conversation has the limit of a document."""
    # Metadata that is no object is kept in an event.
    unread = [dig(event.body, "attributes", "metadata") for event in rollout.events if event.name == "details"]
    parts = [rollout.row.scenario.target, rollout.row.tags, rollout.columns | rollout.row.metadata, unread]
    return len(_encode(parts).encode(errors="replace"))


def read_all(importer: Importer, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
    try:
        for item in importer.read(file):
            if isinstance(item, ImportedRollout) and _row_size(item) > MAX_RECORD_BYTES:
                raise too_large(file.place)
            yield item
    except TableError as error:
        raise error.naming(file.name) from None
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise file.fault(f"this is not laid out as {importer.label} is ({shorten(repr(error))}).") from error
