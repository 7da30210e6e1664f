"""Renames a published row's columns, as its benchmark file says, to those that the suite reader takes."""

import re
from string import ascii_uppercase
from typing import Any

from evalhub.engine.benchmarks.definition import Benchmark, Columns
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.columns import KNOWN_IN_SUITES
from evalhub.engine.formats.images.cells import image_columns
from evalhub.engine.formats.passages import passage_text
from evalhub.engine.formats.read_options import NONE, ReadOptions
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.tables import column_key
from evalhub.engine.formats.values import MAX_LABEL, is_blank, read_tags, scalar_text
from evalhub.engine.rollouts.prompt import placeholders

ROW_NUMBER = "row_number"
_POSITION = re.compile(r"(\d\d?)(?:\.0*)?")


def cell(values: Values, names: str) -> Any:
    """The first value that is not blank among the columns "a|b", where "a.b" is a key of the object in "a"."""
    for name in filter(None, names.split("|")):
        column, *keys = [name] if column_key(name) in values else name.split(".")
        value = values.get(column_key(column))
        for key in keys:
            value = inner.get(key) if isinstance(inner := structure_in(value), dict) else None
        if not is_blank(value):
            return value
    return None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _keys(names: str) -> set[str]:
    return {column_key(each) for name in names.split("|") for each in (name, name.partition(".")[0])}


def _needed(columns: Columns) -> list[str]:
    named = [columns.input, columns.context, *_listed(columns.choices), *columns.wrong_answers, columns.target]
    return [name for name in [*named, columns.rubric, columns.tools, *columns.needs] if name]


def missing_columns(columns: Columns, values: Values) -> list[str]:
    """The columns that the benchmark cannot do without and that a row lacks, by their first names."""
    lacking = (names for names in _needed(columns) if not _keys(names) & values.keys())
    return list(dict.fromkeys(re.split(r"[|.]", names)[0] for names in lacking))


def header_names(columns: Columns | None) -> frozenset[str]:
    """The names by which a file's header, or its list of rows, is found."""
    return KNOWN_IN_SUITES.union(*map(_keys, _needed(columns))) if columns else KNOWN_IN_SUITES


def read_options(columns: Columns | None) -> ReadOptions:
    """What the suite reader is told of the rows that `renamed` makes, so that it guesses nothing."""
    if not columns:
        return ReadOptions()
    has_options = bool(columns.choices or columns.wrong_answers)
    form = "letter" if columns.wrong_answers or columns.target_is.startswith("index") else columns.target_is
    chosen = {"input": "input", "context": NONE, "choices": "choices" if has_options else NONE}
    return ReadOptions(columns=chosen, target_is=form)


def kept_columns(benchmark: Benchmark, columns: Columns) -> list[str]:
    """The metadata of a row. A prompt cannot place the columns that became its input, options or target."""
    placed = placeholders(benchmark.prompt + (benchmark.likelihood.prompt if benchmark.likelihood else ""))
    taken = KNOWN_IN_SUITES.union(*map(_keys, [columns.input, columns.target, *_listed(columns.choices), "choices"]))
    return [name for name in [*columns.needs, *columns.keep, *sorted(placed)] if column_key(name) not in taken]


def renamed(columns: Columns, values: Values, kept: list[str]) -> Values:
    """A row under the suite reader's names. Raises `ValueError` with the cause."""
    if (question := cell(values, columns.input)) is None:
        raise ValueError(f'"{columns.input.partition("|")[0]}" is empty. Fill it in, or remove the row')
    if passage := passage_text(cell(values, columns.context)):
        question = f"{passage}\n\n{scalar_text(question)}"
    row = {name: value for name in kept if (value := cell(values, name)) not in (None, [])}
    row |= {"input": question, "target": cell(values, columns.target), "tools": cell(values, columns.tools)}
    row |= _options(columns, values, row) if columns.choices or columns.wrong_answers else {}
    row["tags"] = [tag for name in columns.tags for tag in read_tags(cell(values, name) or [])]
    cluster = as_text(cell(values, columns.cluster))
    row["cluster"] = cluster if len(cluster) < MAX_LABEL // 4 else digest(cluster)[:16]
    if columns.rubric:  # HealthBench's rules are known by the name "rubrics"
        row["rubrics" if column_key(columns.rubric) == "rubrics" else "rubric"] = cell(values, columns.rubric)
    for number, name in enumerate(columns.images, 1):
        if (image := cell(values, name)) is not None:
            row[f"image_{number}" if len(columns.images) > 1 else "images"] = image
    return row if columns.images else row | {name: values[name] for name in image_columns(values)}


def _options(columns: Columns, values: Values, row: Values) -> Values:
    target = row["target"]
    if columns.wrong_answers:
        wrong = (cell(values, name) for name in columns.wrong_answers)
        texts = [target, *(each for value in wrong if value is not None for each in _listed(value))]
        texts = [scalar_text(each).strip() for each in texts]
        # The right one is not left first, even for a run that does not shuffle.
        order = sorted(range(len(texts)), key=lambda at: digest([row["input"], texts[at]]))
        return {"choices": [texts[at] for at in order], "target": None if target is None else _letter(order.index(0))}
    if isinstance(columns.choices, list):
        options = [cell(values, name) for name in columns.choices]
        while options and options[-1] is None:
            options.pop()
    else:
        options = structure_in(cell(values, columns.choices))
    if columns.target_is.startswith("index"):
        if not options:
            raise ValueError(f'"{_listed(columns.choices)[0]}" has no options. Fill them in, or remove the row')
        if position := _POSITION.fullmatch(as_text(target).strip()):
            target = _letter(int(position[1]) - int(columns.target_is[-1]))
    return {"choices": options, "target": target}


def _letter(position: int) -> str:
    if not 0 <= position < len(ascii_uppercase):
        raise ValueError('its answer names no option. Check the benchmark\'s "target_is"')
    return ascii_uppercase[position]
