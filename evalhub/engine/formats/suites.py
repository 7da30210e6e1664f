"""Reads a suite file whole, or refuses it whole with the place and the cause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evalhub.engine.core.criteria import Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, maybe_json, plural, shorten
from evalhub.engine.formats import columns, numbers, targets
from evalhub.engine.formats.passages import gives_answer_away
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.rows import RowReader, found_columns, keyed, naming, with_target
from evalhub.engine.formats.rubrics import categorised, published_rules, read_rules
from evalhub.engine.formats.shape import Shape, Values, shapes
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables import Source, Table, column_key, read_table
from evalhub.engine.formats.values import label, read_target
from evalhub.engine.grading.rubric import check_criteria, check_graders

_HEAD_KEYS = {"name", "description", "grader", "scoring", "verdicts", "for_training", "target_is"}
_WORDS_OF_PROSE = 6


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
    sent_columns: set[str] = field(default_factory=set)
    """Keys of the metadata columns that are part of their rows' scenarios too, as options or a passage."""


def answers_beside(path: Path) -> Path | None:
    """The answer file of a data set that keeps one apart, where BFCL and its copies put it."""
    stem, _, suffixes = path.name.partition(".")
    places = (path.with_name(f"{stem}.answers.{suffixes}"), path.parent / "possible_answer" / path.name)
    return next((place for place in places if place.is_file()), None)


def read_suite(source: Source, options: ReadOptions | None = None, answers: Source | None = None) -> SuiteFile:
    options = options or ReadOptions()
    table = read_table(source, known_columns(options), options.encoding, options.sheet, of_questions=True)
    return suite_from(source, table, options, answers)


def known_columns(options: ReadOptions) -> frozenset[str]:
    """The names that mark a suite's header."""
    named = (key for name in options.columns for key in options.columns_for(name) or ())
    return columns.KNOWN_IN_SUITES | {"test_list", *named}  # MBPP's other columns have no telling name


def suite_from(source: Source, table: Table, options: ReadOptions, answers: Source | None = None) -> SuiteFile:
    named = [(name, key) for name in options.columns for key in options.columns_for(name) or ()]
    if not table.records:
        raise InputError(f"{source.name} has no rows. It needs at least one, with an input.")
    for name, key in named:
        if not any(key in values or key in columns.unnested(values)[0] for values in _all_keyed(source, table)):
            found = found_columns(table.records[0])
            raise InputError(f'{source.name} has no column "{key}" to use as the {name}. {found}')
    if "target_is" in table.head and not options.target_is:
        options = ReadOptions.parse(options.model_dump() | {"target_is": as_text(table.head["target_is"])})
    shape = None if options.single_columns else _find_shape(source, table)
    reader, usual = RowReader(source, table, options, shape), None
    for record in table.records:
        if reader.add(record, values := keyed(source, record)).rubric and usual in (None, Rules()):
            usual = _published_rules(values)
    rows, notes = reader.finish(_answers_in(answers) if answers else None), reader.notes
    try:
        rules = read_rules(table.head, usual or Rules())
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    if usual:
        rows = Spool(_scored_by(rules, source, row) for row in rows)
    if answers:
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
        grader=as_text(table.head.get("grader")).strip() or (shape.grader if shape and not reader.has_options else ""),
        notes=[*notes, *_remarks(table, rows, repeats, shape), *([] if shape else _maybe_needed(rows, reader))],
        for_training=_is_for_training(source, table.head),
        sent_columns=reader.sent,
    )


def _is_for_training(source: Source, head: dict[str, Any]) -> bool:
    said = as_text(head.get("for_training")).strip().casefold()
    if said not in ("", "true", "yes", "1", "false", "no", "0"):
        raise InputError(f'{source.name}: "for_training" should be true or false.')
    return said not in ("false", "no", "0")


def _all_keyed(source: Source, table: Table) -> Iterator[Values]:
    return (keyed(source, record) for record in table.records)


def _find_shape(source: Source, table: Table) -> Shape | None:
    first = next(_all_keyed(source, table))
    for name in shapes.names():
        shape = shapes.get(name)()
        if shape.matches(first) and sum(map(shape.matches, _all_keyed(source, table))) * 2 > len(table.records):
            return shape
    return None


def _published_rules(values: Values) -> Rules:
    found = (published_rules(maybe_json(values.get(key)), key) for key in ("rubrics", "rubric"))
    return next((each for each in found if each != Rules()), Rules())


def _scored_by(rules: Rules, source: Source, row: Row) -> Row:
    """The row with its rubric checked, and under the rules that all rows share: the file's, or its benchmark's."""
    if not row.rubric:
        return row
    try:
        check_criteria(criteria := categorised(row.rubric, rules), rules)
        check_graders(criteria)
    except InputError as error:
        raise InputError(f'{source.name}, {row.place}: "rubric" cannot be scored. {error}') from None
    return replace(row, rubric=criteria, rules=rules)


def _answers_in(source: Source) -> Callable[[Row], Any]:
    """A function that gives each row's target from an answer file."""
    table, by_id = read_table(source, columns.KNOWN), dict[str, Any]()
    for record in table.records:
        values = keyed(source, record)
        with naming(source, record.place):
            assigned = columns.assign(values, {}, {})
            if not {"id", "target"} <= assigned.keys():
                raise ValueError(f'an answer needs an "id" and a "target" or "ground_truth". {found_columns(record)}')
            name, target = label(values[assigned["id"]]), read_target(values[assigned["target"]])
            if table.has_cells and isinstance(target, str) and (cell := targets.in_cell(target))[1]:
                target = cell[0]
            target = targets.accepted_answers(assigned["target"], values) or target
            if by_id.setdefault(name, target) != target:
                raise ValueError(f'the id "{name}" already has another answer.')

    def target_of(row: Row) -> Any:
        if row.id not in by_id and row.scenario.target != []:
            raise InputError(f'{source.name} has no answer for the id "{row.id}". Do the two files belong together?')
        return by_id.get(row.id, [])

    return target_of


def _count_repeats(source: Source, rows: Sequence[Row]) -> int:
    """Count the rows that repeat an earlier row's task, and refuse an id that two tasks have."""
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
    """The rows with a target such as 3,5 as 3.5. Spreadsheets write it so in CSV with semicolons, TSV and xlsx."""

    def texts() -> Iterator[str]:
        return (row.scenario.target for row in rows if isinstance(row.scenario.target, str))

    has_semicolons = "semicolons" in table.format
    if not has_semicolons and not (table.format in ("TSV", "xlsx") and all(map(numbers.is_comma_style, texts()))):
        return rows
    if example := numbers.decimal_comma_in(texts()):
        notes[f'Targets such as "{example}" were read as numbers with a decimal comma.'] = None
        return Spool(
            with_target(row, numbers.with_point(target)) if isinstance(target := row.scenario.target, str) else row
            for row in rows
        )
    for row in rows if has_semicolons else ():
        if isinstance(target := row.scenario.target, str) and numbers.is_ambiguous(target):
            notes[f'The comma in "{target}" ({row.place}) was read as a thousands mark.'] = None
            break
    return rows


def _remarks(table: Table, rows: Sequence[Row], repeats: int, shape: Shape | None) -> list[str]:
    remarks = []
    if repeats:
        remarks.append(f"Repeats of an earlier task: {plural(repeats, 'row')}. Each counts as a scenario of its own.")
    spare = [] if shape else list(dict.fromkeys(name for row in rows[:100] for name in row.metadata))
    if spare and not any(row.scenario.target is not None or row.rubric or row.scenario.world for row in rows):
        remarks.append(f"No column is the target. If one of {shorten(', '.join(spare))} is: --column target=NAME.")
    if unused := table.head.keys() - _HEAD_KEYS:
        remarks.append(f"Keys outside the rows were not used: {shorten(', '.join(sorted(unused)))}.")
    return remarks


def _maybe_needed(rows: Sequence[Row], reader: RowReader) -> list[str]:
    """A remark on unsent columns that hold prose, or stood inside the input, and are not named as answers are."""
    names = dict.fromkeys(
        name
        for row in rows[:100]
        for name, value in row.metadata.items()
        if (key := column_key(name)) not in reader.sent and not gives_answer_away(key) and not _is_copy(value, row)
        if key in reader.nested or (isinstance(value, str) and len(value.split()) >= _WORDS_OF_PROSE)
    )
    if not names:
        return []
    listed = shorten(", ".join(names))
    return [f"Sent only if a template places them: {listed}. If the question needs one: --column context=NAME."]


def _is_copy(value: Any, row: Row) -> bool:
    return as_text(value).strip() in row.scenario.prompt
