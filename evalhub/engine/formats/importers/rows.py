"""Plain rows of input, target and output, as JSON or in any format that a suite may have."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.image_markers import with_images_placed
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats import columns, numbers
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.choices import listed_options
from evalhub.engine.formats.images.cells import RowImages, image_columns
from evalhub.engine.formats.images.reader import ImageReader
from evalhub.engine.formats.importer import NO_REPLY, ImportedRollout, ImportedRun, Importer
from evalhub.engine.formats.importers.options import with_options
from evalhub.engine.formats.importers.records import SCORES, Entry, error_of, keyed, rollout_of, run_of
from evalhub.engine.formats.shape import without
from evalhub.engine.formats.tables import Source, read_table
from evalhub.engine.formats.tables.table import MAX_FILE_BYTES, Table
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import as_dict, dicts, dig, first_of
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.formats.values import is_blank, read_input, scalar_text

_OTHER_INPUTS = ("user_input",)
_OTHER_TARGETS = ("reference", "references", "ground_truths", "gold_answer", "correct_answer")
_REFERENCES = {"ground_truth", "expected", "expected_output", "expected_answer", "reference_answer", *_OTHER_TARGETS}
"""Target columns beside which, in a row with no output, "answer" is the model's, as in Ragas."""
_FIGURES = (*SCORES, "cost_usd", "latency_s")
_PER_SAMPLE = (*_FIGURES, "reason", "error", "stop_reason", "usage", "tokens")
_INPUTS = {*_OTHER_INPUTS, *(name for names in columns.NAMES["input"] for name in names)}
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".yaml", ".yml")
_SCIENTIFIC = re.compile(r"-?\d,\d+[eE][-+]?\d+")
_LISTS = ("outputs", "responses", "completions", "predictions", "generations", "model_outputs")
OUTPUTS = (
    *("output", "response", "completion", "prediction", "model_output", "model_answer", "actual_output", "actual"),
    *("generated_text", "generated_answer", "generation", "model_response", "predicted_answer", *_LISTS),
)
"""The names of an output's column, in order of preference."""
_KNOWN = columns.KNOWN | {*OUTPUTS, *SCORES, *_OTHER_INPUTS, *_OTHER_TARGETS}
_LISTED = re.compile(r"\[.*\]|(?:[^, ]+, ){2,}[^, ]+|\d+, \d+")
_TEXT_KEYS = ("text", "generated_text")


def _output_column(fields: dict[str, Any]) -> str:
    named = next((name for name in OUTPUTS if name in fields), "")
    return named or ("answer" if "answer" in fields and not _REFERENCES.isdisjoint(fields) else "")


def _is_row(record: Any) -> bool:
    fields = keyed(as_dict(record))
    return bool(fields.keys() & _INPUTS and (_output_column(fields) or "error" in fields))


class Rows(Importer):
    label = "rows of input, target and output"
    generic = True

    def __init__(self) -> None:
        self._table: Table | None = None

    def detect(self, file: TraceFile) -> bool:
        if _is_row(file.head):
            return True
        is_wrapped = any(_is_row(next(iter(dicts(value)), None)) for value in file.head.values())
        is_workbook = file.archive is not None and "xl/workbook.xml" in file.archive.names
        could_be_table = is_workbook if file.archive else file.first is None and not file.other_format
        if not (is_wrapped or could_be_table):
            return False
        is_named_so = Source(file.name, b"").suffix in _TABLE_SUFFIXES
        if file.path.stat().st_size > MAX_FILE_BYTES and not is_named_so:
            return False
        try:
            with file.path.open("rb") as stream:
                self._table = read_table(Source.from_stream(file.name, stream), _KNOWN)
        except InputError:
            if is_named_so or is_wrapped:
                raise
            return False
        return any(_is_row(record.values) for record in self._table.records[:1])

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        runs: dict[str, ImportedRun] = {}
        notes = dict.fromkeys(self._table.notes if self._table else ())
        try:
            for entry in with_options(self._entries(file, notes), notes):
                file.place = entry.place
                yield from _rollouts(entry, runs)
        except ValueError as error:
            raise file.fault(f"{str(error).partition(', or choose')[0]}.") from None
        for run in runs.values():
            run.notes += notes

    def _entries(self, file: TraceFile, notes: dict[str, None]) -> Iterator[Entry]:
        if (table := self._table) is None:
            yield from (_entry(file.place, keyed(record)) for record in file.records())
            return
        with_commas = _columns_with_decimal_commas(table, notes)
        for record in file.each(table.records, "row"):
            file.place, fields = record.place, keyed(as_dict(record.values))
            fields |= {name: _with_point(fields[name], name in _FIGURES) for name in with_commas if name in fields}
            yield _entry(record.place, fields, table.has_cells)


def _columns_with_decimal_commas(table: Table, notes: dict[str, None]) -> list[str]:
    """A spreadsheet that separates cells with semicolons writes 1.25 as 1,25. In another, one such figure shows it."""
    if not table.has_cells or not table.records:
        return []
    has_semicolons, first = "semicolons" in table.format, keyed(table.records[0].values)
    figures = [name for name in _FIGURES if name in first]
    target = _columns_of(first).get("target", "") if has_semicolons else ""

    def example_in(*names: str) -> str:
        rows = (keyed(record.values) for record in table.records if names)
        return numbers.decimal_comma_in(str(row.get(name, "")).strip() for row in rows for name in names)

    found = figures if has_semicolons or example_in(*figures) else []
    if target and (example := example_in(target)):
        notes[f'Targets such as "{example}" were read as numbers with a decimal comma.'] = None
        return [*found, target]
    return found


def _with_point(cell: Any, is_figure: bool) -> Any:
    """A target of 12.500 is 12500, as in a suite, but a score of 1.000 is 1."""
    if not isinstance(cell, str) or (is_figure and "," not in cell):
        return cell
    return cell.replace(",", ".") if _SCIENTIFIC.fullmatch(cell.strip()) else numbers.with_point(cell.strip())


def _columns_of(fields: dict[str, Any]) -> dict[str, str]:
    output = _output_column(fields)
    assigned = columns.assign(without(fields, output) if output == "answer" else fields, {}, {})
    found: dict[str, str] = {name: assigned[name] for name in ("id", "target", "input") if name in assigned}
    for name, others in (("input", _OTHER_INPUTS), ("target", _OTHER_TARGETS)):
        if name not in found and (column := next((each for each in others if each in fields), None)):
            found[name] = column
    return found | {"output": output}


def _entry(place: str, fields: dict[str, Any], has_cells: bool = False) -> Entry:
    found = _columns_of(fields)
    if "input" not in found:
        raise ValueError(f"it has no input. Found: {shorten(', '.join(fields)) or 'nothing'}")
    if is_blank(fields[found["input"]]):
        raise ValueError(f'"{found["input"]}" is empty. Fill it in, or remove the row')
    for column in (found[name] for name in ("input", "target") if name in found):
        if isinstance(fields[column], str):  # as a suite's are, so that the two pair
            fields[column] = unicodedata.normalize("NFC", fields[column])
    if not found["output"] and not error_of(fields):
        raise ValueError('it has no "output". For a call that failed, give an "error"')
    return Entry(place, fields, found, has_cells)


def _rollouts(entry: Entry, runs: dict[str, ImportedRun]) -> Iterator[ImportedRollout]:
    """A rollout for each of the row's outputs."""
    fields, found = entry.fields, entry.columns
    try:
        asked = read_input(fields[found["input"]], ImageReader().read)
    except ValueError as error:
        raise ValueError(f'"{found["input"]}" {error}') from None
    if image_columns(fields):
        asked, fields = _with_images(asked, fields)
        entry = replace(entry, fields=fields)
    run = run_of(fields, runs)
    outputs = _samples_in(fields, found["output"], fields.get(found.get("target", "")))
    listed = _per_sample(entry, len(outputs))
    for index, said in enumerate(outputs):
        own = replace(entry, fields=fields | {name: each[index] for name, each in listed.items()}) if listed else entry
        talk = Conversation(run.model)
        for message in asked:
            talk.tell(with_images_placed(message))
        if not (is_blank(said) and error_of(own.fields)):
            _add_output(talk, said)
        rollout = rollout_of(run, own, asked, talk)
        if len(outputs) > 1:
            _share_totals(rollout, index, len(outputs), set(listed))
        yield rollout


def _with_images(asked: list[Message], fields: dict[str, Any]) -> tuple[list[Message], dict[str, Any]]:
    """The input with the images that its row embeds, as a suite's would have them, and the fields without those.

    A path is not opened. It stays in the fields, as do all images if one is not a part of the input.
    """
    images = RowImages(Source("", b""), None, {})
    with suppress(ValueError):
        left = images.take_from(fields, has_bytes=False)
        asked = images.give_to(asked, listed_options(first_of(left, "choices", "options")))
        if not images.has_unasked:
            fields = without(fields, *(name for name in image_columns(fields) if name not in left))
    return asked, fields


def _per_sample(entry: Entry, samples: int) -> dict[str, list[Any]]:
    """The columns that list a value for each output, by the name of one value: "scores" gives "score"."""
    fields, listed = entry.fields, {}
    for name in (name for name in _PER_SAMPLE if name in fields or f"{name}s" in fields):
        values = structure_in(fields.get(name, fields.get(f"{name}s")))
        if isinstance(values, list) and len(values) == samples:
            listed[name] = values
        elif isinstance(values, list) and name in SCORES and name in fields and samples > 1:
            raise ValueError(f'"{name}" lists {len(values)} scores for {samples} outputs. Give one for each')
    return listed


def _share_totals(rollout: ImportedRollout, index: int, samples: int, listed: set[str]) -> None:
    """A row's one cost and token count cover all of its outputs, so each takes an equal share."""
    if rollout.cost is not None and "cost_usd" not in listed:
        rollout.cost /= samples
    if not listed & {"usage", "tokens"}:
        rollout.usage = Usage(*(None if n is None else n // samples + (index < n % samples) for n in rollout.usage))
    if rollout.scores.keys() - listed:
        rollout.run.note("Where a row has one score and several outputs, each output was given that score.")


def _samples_in(fields: dict[str, Any], column: str, target: Any) -> list[Any]:
    """Each sample's output. A list is several, unless it is a conversation or a structured reply, such as calls.

    A cell that spells a list may be what the model wrote, so it counts as one only under a plural name.
    """
    said = structure_in(fields.get(column)) if column in _LISTS else fields.get(column)
    if not isinstance(said, list) or "role" in as_dict(dig(said, 0)):
        return [said]
    if not said:
        return [said if fields.get("tools") or isinstance(target, list) else None]
    if column not in _LISTS and isinstance(target, str) and _LISTED.fullmatch(target) and "," not in str(said[0]):
        return [said]  # the task's answer is a list
    items = [_unwrapped(item) for item in said]
    if all(item is None or isinstance(item, str) or "role" in as_dict(dig(item, 0)) for item in items):
        return items
    are_scalars = not any(isinstance(item, dict | list) for item in items)
    return items if column in _LISTS or (are_scalars and not isinstance(target, list)) else [said]


def _unwrapped(item: Any) -> Any:
    """The reply in an API's choice, or in a pipeline's result."""
    if "role" in as_dict(message := dig(item, "message")):
        return [message]
    return next((text for key in _TEXT_KEYS if isinstance(text := dig(item, key), str) and "type" not in item), item)


def _add_output(talk: Conversation, said: Any) -> None:
    """Add a row's output. An empty text is an empty reply, and a null or pandas' NaN is a missing one."""
    if said is None or said != said:
        talk.reply(Message("assistant"), {"not_captured": NO_REPLY})
    elif "role" in as_dict(dig(said, 0) or said):
        talk.follow(read_conversation(said, "assistant"))
    else:
        talk.reply(Message("assistant", as_text(said) if isinstance(said, dict | list) else scalar_text(said)))
