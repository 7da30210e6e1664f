"""Makes a suite's rows from a table's records: each by itself first, then with what only the whole file can show."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import TURNS, Row, Scenario
from evalhub.engine.core.text import as_text, maybe_json, shorten
from evalhub.engine.formats import columns, targets
from evalhub.engine.formats.answer_key import FLAG, AnswerKey, points_at_options, seem_not_options
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.choices import ANSWER_LISTS, Choices, find_choices
from evalhub.engine.formats.images.cells import RowImages
from evalhub.engine.formats.passages import passage_text, passages_in, with_passages
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.rubrics import read_criteria
from evalhub.engine.formats.shape import Shape, Values, without
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables import Record, Source, Table, column_key
from evalhub.engine.formats.turns import with_first_turn
from evalhub.engine.formats.values import (
    is_blank,
    is_world,
    label,
    read_input,
    read_tags,
    read_target,
    read_tools,
    read_world,
    scalar_text,
)
from evalhub.engine.worlds.turns import turns_world

_READERS: dict[str, Callable[[Any], Any]] = {
    "target": read_target,
    "id": label,
    "tags": read_tags,
    "cluster": label,
    "tools": read_tools,
    "rubric": read_criteria,
    "hint": scalar_text,
}
NOT_OPTIONS = "Most answers name nothing in these columns, so they are not sent as options:"
_NUMBER_LISTS = f"Targets like [1, 2] were read as lists of accepted answers. If each is one answer: {FLAG} text."


@contextmanager
def naming(source: Source, place: str = "") -> Iterator[None]:
    """Raise a `ValueError` as an `InputError` that names the file and the place."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{source.name}{place and ', '}{place}: {str(error).rstrip('.')}.") from None


def keyed(source: Source, record: Record) -> Values:
    if not isinstance(record.values, dict):
        shown = shorten(as_text(record.values), 40) or "null"
        raise InputError(f'{source.name}, {record.place}: a row should be like {{"input": "..."}}, not {shown}.')
    values: Values = {}
    for name, value in record.values.items():
        if (key := column_key(name)) in values:
            raise InputError(f'{source.name}, {record.place}: two columns are named "{key}". Rename one.')
        values[key] = value
    return values


def found_columns(record: Record) -> str:
    return f"Found: {shorten(', '.join(record.values), 200) or 'nothing'}."


def with_target(row: Row, target: Any) -> Row:
    return replace(row, scenario=replace(row.scenario, target=target))


class RowReader:
    """Reads a suite's rows: give it each record with `add`, then take the rows from `finish`."""

    def __init__(self, source: Source, table: Table, options: ReadOptions, shape: Shape | None = None) -> None:
        self.notes: dict[str, None] = dict.fromkeys(table.notes)
        self.sent: set[str] = set()
        """Keys of the metadata columns that reach the model, as options or a passage."""
        self.nested: set[str] = set()
        """Keys that stood inside an input."""
        self.has_options = False
        self._source, self._options, self._shape = source, options, shape
        self._chosen = options.single_columns
        self._option_columns, self._context_columns = options.columns_for("choices"), options.columns_for("context")
        self._images = RowImages(source, options.columns_for("image"), self.notes)
        self._readers = _READERS | {"input": partial(read_input, read_image=self._images.read_part)}
        self._has_cells = table.has_cells
        self._rows, self._choices = Spool[Row](), Spool[Choices | None]()
        self._has_unanswerable = False
        self._cells: set[str] = set()
        """The sorts of target cell seen: "structure", "unsure" and "plain"."""

    def add(self, record: Record, values: Values) -> Row:
        """Read a record, and return its row as far as that record alone shows it."""
        with naming(self._source, record.place):
            row, choices = self._read(record, self._shape.convert(values) if self._shape else values)
        self._rows.append(row)
        self._choices.append(choices)
        return row

    def finish(self, answers: Callable[[Row], Any] | None = None) -> Spool[Row]:
        """The rows, with what the whole file shows. `answers` gives each row's target, if a second file has them."""
        rows, choices = self._rows, self._choices
        if answers:
            rows = Spool(with_target(row, answers(row)) for row in rows)
            choices = Spool(
                each and replace(each, answer=row.scenario.target, key=each.key or "target")
                for row, each in zip(rows, choices, strict=True)
            )
        if "unsure" in self._cells and not answers:
            rows = Spool(self._with_unsure_cell(row) for row in rows)
        if any(choices):
            rows = self._with_options(rows, choices)
        if self._has_unanswerable:
            self.notes[f"Some questions have no answer, so each ends with: {targets.MAY_BE_UNANSWERABLE}"] = None
            rows = Spool(map(_allowing_no_answer, rows))
        return rows

    def _read(self, record: Record, values: Values) -> tuple[Row, Choices | None]:
        values, nested = columns.unnested(values)
        self.nested.update(nested)
        values = self._images.take_from(values, record.has_bytes)
        if is_world(world := maybe_json(values.get("world"))):
            values = without(values, "world")
        values = values if self._chosen else columns.with_published_quirks(values)
        assigned = columns.assign(values, self._chosen, self.notes)
        columns.assign_others(values, assigned, self._chosen)
        later_turns: list[str] = []
        if not is_world(world):
            values, later_turns = with_first_turn(values, assigned, self.notes)
        elif world.get("kind") == TURNS:  # as a suite is exported: the row's options and passages apply all the same
            later_turns, world = read_world(world, "")[TURNS], None
        unasked = "" if "input" in assigned else next((name for name in columns.LEAD_INS if name in values), "")
        choices = None if is_world(world) else self._find_choices(values, assigned, unasked)
        if choices and unasked:
            assigned["input"] = unasked
        if "input" not in assigned:
            headerless = " If the file has no header row, add one." * self._has_cells
            raise ValueError(
                "there is no input. Name its column input, question, prompt or problem, "
                f"or choose one (--column input=NAME). {found_columns(record)}{headerless}"
            )
        read = self._fields(values, assigned)
        spelled = {column_key(name): name.strip() for name in record.values}
        metadata = {spelled.get(key, key): value for key, value in values.items() if key not in assigned.values()}
        scenario = Scenario(read.pop("input"), read.pop("target", None), read.pop("tools", []))
        if is_world(world):
            scenario.world = read_world(world, scenario.prompt)
        else:
            passages = [columns.LEAD_INS.get(unasked, ""), *self._passages(values, assigned)]
            scenario.input, scenario.world = with_passages(scenario.input, passages), turns_world(later_turns)
        scenario.input = self._images.give_to(scenario.input, choices.texts if choices else ())
        return Row(read.pop("id", str(len(self._rows) + 1)), scenario, record.place, metadata=metadata, **read), choices

    def _find_choices(self, values: Values, assigned: Mapping[str, str], unasked: str) -> Choices | None:
        if self._option_columns == []:
            return None
        taken = [column for name, column in assigned.items() if name != "target"]
        question = values.get(assigned.get("input", unasked))
        asked = question.strip() if isinstance(question, str) else ""
        return find_choices(without(values, *taken), asked, assigned.get("target", ""), self._option_columns or ())

    def _passages(self, values: Values, assigned: Mapping[str, str]) -> list[str]:
        if self._context_columns is None:
            found = passages_in(without(values, *assigned.values()), values.get(assigned.get("target", "")))
        else:
            named = (name for name in self._context_columns if name not in assigned.values())
            found = {name: passage_text(values.get(name)) for name in named}
        self.sent.update(found)
        return list(found.values())

    def _fields(self, values: Values, assigned: Mapping[str, str]) -> dict[str, Any]:
        read: dict[str, Any] = {}
        for name, column in assigned.items():
            value = values.get(column)
            if is_blank(value) or (value == [] and name != "target"):
                if name == "input":
                    raise ValueError(f'"{column}" is empty. Fill it in, or remove the row')
                continue
            try:
                read[name] = self._readers[name](value)
            except ValueError as error:
                raise ValueError(f'"{column}" {error}') from None
        if "target" in read and not self._shape:
            read["target"] = self._target(read["target"], assigned["target"], values)
        return read

    def _target(self, target: Any, column: str, values: Values) -> Any:
        if not isinstance(target, str) or target.startswith(("[", "{")):
            if (accepted := targets.accepted_answers(column, values)) is not None:
                self._has_unanswerable |= accepted == [targets.UNANSWERABLE]
                return accepted or None
            if isinstance(target, str) and self._options.target_is != "text":
                if column.endswith("answers"):
                    return structure_in(target)
                value, is_sure = targets.in_cell(target) if self._has_cells else (target, False)
                if is_sure or (value == [] and not is_blank(values.get("tools"))):
                    self._cells.add("structure")
                    return value
                self._cells.add("plain" if isinstance(value, str) else "unsure")
                return target
        self._cells.add("plain")
        return targets.without_units(target, values)

    def _with_unsure_cell(self, row: Row) -> Row:
        """The row with a target cell such as [1, 2] read as a list, unless its column holds plain texts."""
        text = row.scenario.target
        if not isinstance(text, str) or isinstance(value := targets.in_cell(text)[0], str) or not value:
            return row
        if "structure" not in self._cells and "plain" in self._cells:
            return row
        self.notes[_NUMBER_LISTS] = None
        return with_target(row, value)

    def _with_options(self, rows: Spool[Row], found: Spool[Choices | None]) -> Spool[Row]:
        votes = [points_at_options(each) for each in found if each and each.is_doubtful]
        if sum(votes) * 2 <= len(votes) and votes:
            found = Spool(None if each and each.is_doubtful else each for each in found)
        misfits = [seem_not_options(each) for each in found if each]
        if sum(misfits) * 2 > len(misfits) and not self._option_columns and not self._options.target_is:
            listed = ", ".join(next(each.columns for each in found if each))
            self.notes[f"{NOT_OPTIONS} {listed}. If they are options, correct the answers."] = None
            return rows
        key = AnswerKey(self._options.target_is)
        for row, choices in zip(rows, found, strict=True):
            if choices:
                self.has_options = True
                self.sent.update(choices.columns)
                with naming(self._source, row.place):
                    key.see(choices, row.place)
        with naming(self._source):
            self.notes |= dict.fromkeys(key.settle())
        return Spool(_lettered(row, each, key) if each else row for row, each in zip(rows, found, strict=True))


def _lettered(row: Row, choices: Choices, key: AnswerKey) -> Row:
    scenario = replace(row.scenario, target=key.target(choices), choices=choices.texts)
    if not scenario.has_unlisted_options and as_text(row.scenario.target).strip("()") == as_text(scenario.target):
        return row  # the input has the options and the target is a letter, so it is whole as it stands
    metadata = {name: value for name, value in row.metadata.items() if column_key(name) != choices.key}
    metadata |= {name: choices.texts for name in ANSWER_LISTS if name in choices.columns}
    return replace(row, scenario=scenario, metadata=metadata)


def _allowing_no_answer(row: Row) -> Row:
    *earlier, last = row.scenario.input
    asked = last.with_text(f"{last.content}\n\n{targets.MAY_BE_UNANSWERABLE}")
    return replace(row, scenario=replace(row.scenario, input=[*earlier, asked]))
