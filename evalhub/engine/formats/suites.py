"""Reads a suite file whole, or refuses it whole with the place and the cause."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from evalhub.engine.core.criteria import Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text, plural, shorten
from evalhub.engine.formats import columns, numbers
from evalhub.engine.formats.rubrics import categorised, published_rules, read_criteria, read_rules
from evalhub.engine.formats.shape import Shape, Values, shapes, without
from evalhub.engine.formats.tables import Record, Source, Table, column_key, read_table
from evalhub.engine.formats.values import (
    is_blank,
    is_world,
    label,
    maybe_json,
    read_input,
    read_tags,
    read_target,
    read_tools,
    read_world,
    scalar_text,
)
from evalhub.engine.grading.rubric import check_criteria, check_graders

_READERS: dict[str, Callable[[Any], Any]] = {
    "input": read_input,
    "target": read_target,
    "id": label,
    "tags": read_tags,
    "cluster": label,
    "tools": read_tools,
    "rubric": read_criteria,
    "hint": scalar_text,
}


class ReadOptions(Options):
    """What to say when a file alone is ambiguous."""

    encoding: str = Field("", max_length=40)
    sheet: str = ""
    columns: dict[str, str] = Field(default_factory=dict)
    """Field -> the column that holds it, such as {"target": "label"}."""

    @field_validator("columns")
    @classmethod
    def _check_fields(cls, chosen: dict[str, str]) -> dict[str, str]:
        if unknown := chosen.keys() - _READERS.keys():
            raise ValueError(f'"{min(unknown)}" is not a field. Choose from: {", ".join(_READERS)}')
        return chosen


@dataclass(slots=True)
class SuiteFile:
    name: str
    source: str
    format: str
    rows: list[Row]
    description: str = ""
    grader: str = ""
    """The grader that the file or its shape suggests."""
    notes: list[str] = field(default_factory=list)
    for_training: bool = True


def answers_beside(path: Path) -> Path | None:
    """The answer file of a data set that keeps one apart, where BFCL and its copies put it."""
    stem, _, suffixes = path.name.partition(".")
    places = (path.with_name(f"{stem}.answers.{suffixes}"), path.parent / "possible_answer" / path.name)
    return next((place for place in places if place.is_file()), None)


def read_suite(source: Source, options: ReadOptions | None = None, answers: Source | None = None) -> SuiteFile:
    options = options or ReadOptions()
    known = columns.KNOWN | {column_key(column) for column in options.columns.values()}
    table = read_table(source, known, options.encoding, options.sheet)
    if not table.records:
        raise InputError(f"{source.name} has no rows. It needs at least one, with an input.")
    records = [_keyed(source, record) for record in table.records]
    for name, column in options.columns.items():
        if not any(column_key(column) in values for values in records):
            raise InputError(f'{source.name} has no column "{column}" to use as the {name}. {_found(table.records[0])}')
    shape = None if options.columns else _find_shape(records)
    notes = dict.fromkeys(table.notes)
    rows = []
    for number, (record, values) in enumerate(zip(table.records, records, strict=True), 1):
        try:
            rows.append(_row(record, shape.convert(values) if shape else values, number, options, notes))
        except ValueError as error:
            raise InputError(f"{source.name}, {record.place}: {str(error).rstrip('.')}.") from None
    _settle_rubrics(source, table, records, rows)
    if answers:
        _join_answers(rows, answers)
        notes[f"The targets come from {answers.name}."] = None
    _check_ids(source, rows)
    suite = SuiteFile(
        name=as_text(table.head.get("name")).strip() or source.stem,
        source=source.name,
        format=f"{table.format}, {shape.title} rows" if shape else table.format,
        rows=rows,
        description=as_text(table.head.get("description")).strip(),
        grader=as_text(table.head.get("grader")).strip() or (shape.grader if shape else ""),
        for_training=_is_for_training(source, table.head),
    )
    suite.notes = [*notes, *([] if shape else _read_decimal_commas(table, rows)), *_remarks(table, rows)]
    return suite


def _is_for_training(source: Source, head: dict[str, Any]) -> bool:
    said = as_text(head.get("for_training")).strip().casefold()
    if said not in ("", "true", "yes", "1", "false", "no", "0"):
        raise InputError(f'{source.name}: "for_training" should be true or false.')
    return said not in ("false", "no", "0")


def _keyed(source: Source, record: Record) -> Values:
    if not isinstance(record.values, dict):
        shown = shorten(as_text(record.values), 40) or "null"
        raise InputError(f'{source.name}, {record.place}: a row should be like {{"input": "..."}}, not {shown}.')
    values: Values = {}
    for name, value in record.values.items():
        if column_key(name) in values:
            raise InputError(f'{source.name}, {record.place}: two columns are named "{column_key(name)}". Rename one.')
        values[column_key(name)] = value
    return values


def _find_shape(records: list[Values]) -> Shape | None:
    for name in shapes.names():
        shape = shapes.get(name)()
        if shape.matches(records[0]) and sum(map(shape.matches, records)) * 2 > len(records):
            return shape
    return None


def _found(record: Record) -> str:
    return f"Found: {shorten(', '.join(record.values), 200) or 'nothing'}."


def _row(record: Record, values: Values, number: int, options: ReadOptions, notes: dict[str, None]) -> Row:
    world = maybe_json(values.get("world"))
    if is_world(world):
        values = without(values, "world")
    assigned = columns.assign(values, options.columns, notes)
    if "input" not in assigned:
        raise ValueError(
            "there is no input. Name its column input, question, prompt or problem, "
            f"or choose one (--column input=NAME). {_found(record)}"
        )
    read: dict[str, Any] = {}
    for name, column in assigned.items():
        value = values.get(column)
        if is_blank(value) or (value == [] and name != "target"):
            if name == "input":
                raise ValueError(f'"{column}" is empty. Fill it in, or remove the row')
            continue
        try:
            read[name] = _READERS[name](value)
        except ValueError as error:
            raise ValueError(f'"{column}" {error}') from None
    spelled = {column_key(name): name.strip() for name in record.values}
    metadata = {spelled.get(key, key): value for key, value in values.items() if key not in assigned.values()}
    scenario = Scenario(read.pop("input"), read.pop("target", None), read.pop("tools", []))
    if is_world(world):
        scenario.world = read_world(world, scenario.prompt)
    return Row(read.pop("id", str(number)), scenario, record.place, metadata=metadata, **read)


def _settle_rubrics(source: Source, table: Table, records: list[Values], rows: list[Row]) -> None:
    """The rows' own rubrics are all scored in one way: as the file says, or as its benchmark does."""
    own = [(row, values) for row, values in zip(rows, records, strict=True) if row.rubric]
    place = ""
    try:
        found = (
            published_rules(maybe_json(values.get(key)), key) for _, values in own for key in ("rubrics", "rubric")
        )
        rules = read_rules(table.head, next((each for each in found if each != Rules()), Rules()))
        for row, _ in own:
            place = f', {row.place}: "rubric" cannot be scored'
            row.rubric, row.rules = categorised(row.rubric, rules), rules
            check_criteria(row.rubric, rules)
            check_graders(row.rubric)
    except InputError as error:
        raise InputError(f"{source.name}{place}{'.' if place else ':'} {error}") from None


def _join_answers(rows: list[Row], source: Source) -> None:
    targets: dict[str, Any] = {}
    for record in read_table(source, columns.KNOWN).records:
        values = _keyed(source, record)
        try:
            assigned = columns.assign(values, {}, {})
            if not {"id", "target"} <= assigned.keys():
                raise ValueError(f'an answer needs an "id" and a "target" or "ground_truth". {_found(record)}')
            name, target = label(values[assigned["id"]]), read_target(values[assigned["target"]])
            if targets.setdefault(name, target) != target:
                raise ValueError(f'the id "{name}" already has another answer.')
        except ValueError as error:
            raise InputError(f"{source.name}, {record.place}: {error}") from None
    for row in rows:
        if row.id not in targets:
            raise InputError(f'{source.name} has no answer for the id "{row.id}". Do the two files belong together?')
        row.scenario.target = targets[row.id]


def _check_ids(source: Source, rows: list[Row]) -> None:
    first: dict[str, Row] = {}
    for row in rows:
        other = first.setdefault(row.id, row)
        if other.scenario != row.scenario:
            raise InputError(
                f'{source.name}, {row.place}: the id "{row.id}" is also that of {other.place}, which is another task. '
                "Give each its own id."
            )


def _read_decimal_commas(table: Table, rows: list[Row]) -> list[str]:
    """A spreadsheet separates cells with semicolons where it writes 3.5 as 3,5. Its TSV and xlsx may do that too."""
    texts = [row for row in rows if isinstance(row.scenario.target, str)]
    targets = [row.scenario.target for row in texts]
    has_semicolons = "semicolons" in table.format
    if not has_semicolons and not (table.format in ("TSV", "xlsx") and all(map(numbers.is_comma_style, targets))):
        return []
    if example := numbers.decimal_comma_in(targets):
        for row in texts:
            row.scenario.target = numbers.with_point(row.scenario.target)
        return [f'Targets such as "{example}" were read as numbers with a decimal comma.']
    unsure = [row for row in texts if has_semicolons and numbers.is_ambiguous(row.scenario.target)]
    return [f'The comma in "{row.scenario.target}" ({row.place}) was read as a thousands mark.' for row in unsure[:1]]


def _remarks(table: Table, rows: list[Row]) -> list[str]:
    remarks = []
    if repeats := len(rows) - len({row.scenario.digest for row in rows}):
        remarks.append(f"Repeats of an earlier task: {plural(repeats, 'row')}. Each counts as a scenario of its own.")
    spare = list(dict.fromkeys(name for row in rows[:100] for name in row.metadata))
    if spare and not any(row.scenario.target is not None or row.rubric or row.scenario.world for row in rows):
        remarks.append(f"No column is the target. If one of {shorten(', '.join(spare))} is: --column target=NAME.")
    keys = set(map(column_key, spare))
    if options := sorted(keys & {"choices", "options"}) or (["A", "B"] if {"a", "b"} <= keys else []):
        shown = " ".join(f"{{{name}}}" for name in options)
        remarks.append(f"The options are not part of the input. To send them: --template '{{input}} {shown}'.")
    if unused := table.head.keys() - {"name", "description", "grader", "scoring", "verdicts"}:
        remarks.append(f"Keys outside the rows were not used: {shorten(', '.join(sorted(unused)))}.")
    return remarks
