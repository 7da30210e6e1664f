"""Targets that hold several accepted answers, in the forms that question-answering data sets publish."""

import re
from itertools import permutations
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.values import is_blank

UNANSWERABLE = "unanswerable"
MAY_BE_UNANSWERABLE = f'If the passage does not give the answer, reply "{UNANSWERABLE}".'
_MAX_SPANS_IN_ANY_ORDER = 3
_WITH_UNIT = re.compile(r"(?<=\d) ?\([^()\d]+\)")


def accepted_answers(column: str, values: Values) -> list[str] | None:
    """The answers that a target column of SQuAD, TriviaQA or DROP accepts. None for any other target."""
    value = structure_in(values.get(column))
    if isinstance(value, list) and column == "answers":
        if not value and as_text(values.get("is_impossible")).casefold() == "true":
            return [UNANSWERABLE]
        if value and all(isinstance(item, dict) and {"text", "answer_start"} <= item.keys() for item in value):
            return _distinct([item["text"] for item in value])
    if not isinstance(value, dict):
        return None
    fields = {key.casefold(): item for key, item in value.items()}
    if isinstance(fields.get("text"), list) and ("answer_start" in fields or (column, len(fields)) == ("answers", 1)):
        return _distinct(fields["text"]) or [UNANSWERABLE]
    if isinstance(fields.get("aliases"), list) and "value" in fields:
        # A test split has "<unk>" for an answer that is withheld.
        return _distinct([each for each in (fields["value"], *fields["aliases"]) if each != "<unk>"])
    if isinstance(fields.get("spans"), list) and "types" in fields:
        return _distinct(fields["spans"])
    if {"number", "date", "spans"} <= fields.keys():
        answers = [fields, *records_in(structure_in(values.get("validated_answers")))]
        return _distinct([text for answer in answers for text in _drop_answer(answer)])
    return None


def records_in(value: Any) -> list[dict[str, Any]]:
    """A list of objects, which the Hub stores as an object of lists."""
    if isinstance(value, dict) and all(isinstance(column, list) for column in value.values()):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*value.values(), strict=False)]
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _drop_answer(answer: dict[str, Any]) -> list[str]:
    """The spellings of an answer in DROP: its number, else all of its spans, else its date."""
    if not is_blank(answer.get("number")):
        return [as_text(answer["number"])]
    if spans := _distinct(answer["spans"] if isinstance(answer.get("spans"), list) else []):
        orders = list(permutations(spans)) if len(spans) <= _MAX_SPANS_IN_ANY_ORDER else [tuple(spans)]
        links = (", ", " and ")
        return [f"{', '.join(rest)}{link}{last}" if rest else last for *rest, last in orders for link in links]
    date = answer["date"] if isinstance(answer.get("date"), dict) else {}
    day, month, year = (as_text(date.get(part)).strip() for part in ("day", "month", "year"))
    return [" ".join(filter(None, parts)) for parts in ((day, month, year), (month, day, year))]


def _distinct(items: list[Any]) -> list[str]:
    return list(dict.fromkeys(as_text(item).strip() for item in items if not is_blank(item)))


def without_units(target: Any, values: Values) -> Any:
    """The target without its unit, in a row of ASDiv: "9 (apples)" becomes 9."""
    is_asdiv = "formula" in values or "solution_type" in values
    return _WITH_UNIT.sub("", target) if is_asdiv and isinstance(target, str) else target


def in_cell(text: str) -> tuple[Any, bool]:
    """The list or object in a target cell, or else its text; and whether it can only be meant as that.

    [1, 2] may as well be an interval or a sorted list, and [] or [ [ ] ] a string of brackets.
    """
    value = structure_in(text)
    if len(text) > 2 and not text.strip("[]{} \t"):
        return text, False
    if isinstance(value, list):
        return value, any(isinstance(item, str | dict) for item in value)
    return value, isinstance(value, dict) and bool(value)
