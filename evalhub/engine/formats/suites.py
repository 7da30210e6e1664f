"""Reads a suite file whole, or refuses it whole with the place and the cause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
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
from evalhub.engine.formats.spool import Spool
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
    rows: Sequence[Row]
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
    for name, column in options.columns.items():
        if not any(column_key(column) in values for values in _all_keyed(source, table)):
            raise InputError(f'{source.name} has no column "{column}" to use as the {name}. {_found(table.records[0])}')
    shape = None if options.columns else _find_shape(source, table)
    notes = dict.fromkeys(table.notes)
    rows, usual = Spool[Row](), None
    for number, record in enumerate(table.records, 1):
        values = _keyed(source, record)
        try:
            rows.append(row := _row(record, shape.convert(values) if shape else values, number, options, notes))
        except ValueError as error:
            raise InputError(f"{source.name}, {record.place}: {str(error).rstrip('.')}.") from None
        if row.rubric and usual in (None, Rules()):
            usual = _published_rules(values)
    try:
        rules = read_rules(table.head, usual or Rules())
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    if usual:
        rows = Spool(_scored_by(rules, source, row) for row in rows)
    if answers:
        rows = Spool(_with_answers(rows, answers))
        notes[f"The targets come from {answers.name}."] = None
    if not shape:
        rows = _with_decimal_points(table, rows, notes)
    repeats = _count_repeats(source, rows)
    return SuiteFile(
        name=as_text(table.head.get("name")).strip() or source.stem,
        source=source.name,
        format=f"{table.format}, {shape.title} rows" if shape else table.format,
        rows=rows,
        description=as_text(table.head.get("description")).strip(),
        grader=as_text(table.head.get("grader")).strip() or (shape.grader if shape else ""),
        notes=[*notes, *_remarks(table, rows, repeats)],
        for_training=_is_for_training(source, table.head),
    )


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


def _all_keyed(source: Source, table: Table) -> Iterator[Values]:
    return (_keyed(source, record) for record in table.records)


def _find_shape(source: Source, table: Table) -> Shape | None:
    first = next(_all_keyed(source, table))
    for name in shapes.names():
        shape = shapes.get(name)()
        if shape.matches(first) and sum(map(shape.matches, _all_keyed(source, table))) * 2 > len(table.records):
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


def _published_rules(values: Values) -> Rules:
    found = (published_rules(maybe_json(values.get(key)), key) for key in ("rubrics", "rubric"))
    return next((each for each in found if each != Rules()), Rules())


def _scored_by(rules: Rules, source: Source, row: Row) -> Row:
    """The rows' own rubrics are all scored in one way: as the file says, or as its benchmark does."""
    if not row.rubric:
        return row
    try:
        check_criteria(criteria := categorised(row.rubric, rules), rules)
        check_graders(criteria)
    except InputError as error:
        raise InputError(f'{source.name}, {row.place}: "rubric" cannot be scored. {error}') from None
    return replace(row, rubric=criteria, rules=rules)


def _with_target(row: Row, target: Any) -> Row:
    return replace(row, scenario=replace(row.scenario, target=target))


def _with_answers(rows: Sequence[Row], source: Source) -> Iterator[Row]:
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
        yield _with_target(row, targets[row.id])


def _count_repeats(source: Source, rows: Sequence[Row]) -> int:
    """Of an earlier row's task. It refuses an id that two tasks have."""
    tasks: dict[str, int] = {}
    for row in rows:
        if tasks.setdefault(row.id, task := hash(row.scenario.digest)) != task:
            other = next(each for each in rows if each.id == row.id)
            raise InputError(
                f'{source.name}, {row.place}: the id "{row.id}" is also that of {other.place}, which is another task. '
                "Give each its own id."
            )
    return len(rows) - len(set(tasks.values()))


def _with_decimal_points(table: Table, rows: Spool[Row], notes: dict[str, None]) -> Spool[Row]:
    """A spreadsheet separates cells with semicolons where it writes 3.5 as 3,5. Its TSV and xlsx may do that too."""

    def targets() -> Iterator[str]:
        return (row.scenario.target for row in rows if isinstance(row.scenario.target, str))

    has_semicolons = "semicolons" in table.format
    if not has_semicolons and not (table.format in ("TSV", "xlsx") and all(map(numbers.is_comma_style, targets()))):
        return rows
    if example := numbers.decimal_comma_in(targets()):
        notes[f'Targets such as "{example}" were read as numbers with a decimal comma.'] = None
        return Spool(
            _with_target(row, numbers.with_point(target)) if isinstance(target := row.scenario.target, str) else row
            for row in rows
        )
    for row in rows if has_semicolons else ():
        if isinstance(target := row.scenario.target, str) and numbers.is_ambiguous(target):
            notes[f'The comma in "{target}" ({row.place}) was read as a thousands mark.'] = None
            break
    return rows


def _remarks(table: Table, rows: Sequence[Row], repeats: int) -> list[str]:
    remarks = []
    if repeats:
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
