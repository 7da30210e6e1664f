"""Turns a multiple-choice file's answers into letters, whether they are letters, labels, indices or options' texts.

An answer such as 2 can be read in several forms. The form is chosen for the whole file: the one that fits every row.
"""

import re
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.choices import ANSWER_LISTS, WAY_OUT, Choices
from evalhub.engine.formats.tables import column_key
from evalhub.engine.formats.values import is_blank, scalar_text

FORMS = {
    "index0": "positions counted from 0",
    "index1": "positions counted from 1",
    "letter": "options' letters",
    "text": "options' texts",
}
FLAG = "--target-is"
_WHOLE = re.compile(r"(\d{1,9})(?:\.0*)?")  # pandas writes 2 as 2.0 in a column that has a blank
_LETTER = re.compile(r"(?i:(?:option|choice|answer)[ _:]+)?[(\[]?([A-Za-z])(?:[)\].:]+\s*(.*))?", re.DOTALL)
_INDEX_COLUMN = re.compile(r".*(?:index|idx|_num)|cop")

Readings = dict[str, list[int]]
"""The positions that an answer names, for each form in which it names any."""


@dataclass(slots=True)
class _Evidence:
    """What a file's answers of one sort, whole numbers or others, show about their form."""

    forms: list[str]
    first: Choices | None = None
    misfits: dict[str, str] = field(default_factory=dict)
    """For each form that is ruled out, the first answer that it does not fit."""
    contradicted: set[str] = field(default_factory=set)
    """Forms under which the answer differs from that of another column."""
    matters: bool = False
    """Some answer names different options in different forms."""
    chosen: str = ""

    @property
    def fitting(self) -> list[str]:
        forms = [form for form in self.forms if form not in self.misfits]
        return [form for form in forms if form not in self.contradicted] or forms


class AnswerKey:
    """A file's answers as letters: `see` every row, `settle` once, then take each `target`. All raise `ValueError`."""

    def __init__(self, form: str = "") -> None:
        """`form` is a key of `FORMS`, if the user has said which it is."""
        self._form = form
        self._numbers = _Evidence(["index0", "index1", "text"])
        self._others = _Evidence(["letter", "text"])

    def see(self, choices: Choices, place: str) -> None:
        for answer in _answers(choices):
            readings = _readings(choices, answer)
            if not readings or (self._form and self._form not in readings):
                among = f"the {FORMS[self._form]}" if self._form else "their letters, positions or texts"
                raise ValueError(
                    f'the answer "{shorten(as_text(answer), 60)}" names none of the {len(choices.texts)} options: '
                    f"it is not among {among}. Correct it. {WAY_OUT}"
                )
            if "label" in readings:
                continue
            evidence = self._evidence_for(answer)
            evidence.first = evidence.first or choices
            evidence.matters |= len(set(map(tuple, readings.values()))) > 1
            for form in evidence.forms:
                if form not in readings:
                    evidence.misfits.setdefault(form, f"{shorten(as_text(answer), 20)} ({place})")
            for other in choices.other_answers if len(readings) > 1 else ():
                if other != answer and (named := _readings(choices, other).values()):
                    evidence.contradicted |= {form for form in readings if readings[form] not in named}

    def settle(self) -> list[str]:
        """Choose the forms, and return a note for each that is a guess."""
        if self._form:
            return []
        notes, others = [], self._others
        if others.first:
            others.chosen = next(iter(others.fitting), "letter")
            if others.matters and len(others.fitting) > 1:
                notes.append(_guess(others.first, "letter", ["text"]))
        if self._numbers.first:
            notes += self._settle_numbers(self._numbers, self._numbers.first)
        return notes

    def _settle_numbers(self, numbers: _Evidence, first: Choices) -> list[str]:
        forms, usual = numbers.fitting, first.usual_form
        if not forms:
            causes = "; ".join(f"{numbers.misfits[form]} rules out {FORMS[form]}" for form in numbers.forms)
            raise ValueError(f'the numbers in "{first.key}" cannot all be read in one way: {causes}. Correct them')
        if "text" in forms and (forms == ["text"] or self._others.chosen == "text" or not numbers.matters):
            numbers.chosen = "text"
            return []
        if first.is_published and usual in forms:
            numbers.chosen = usual
            return []
        if "text" in forms:
            # Options that are texts, beside an answer that is a JSON number, are as likely to be indexed.
            numbers.chosen = "text" if isinstance(first.answer, str) or "index0" not in forms else ""
        else:
            numbers.chosen = forms[0] if len(forms) == 1 else usual
        if not numbers.chosen:
            raise ValueError(
                f'the numbers in "{first.key}" could be {" or ".join(FORMS[form] for form in forms)}, and no row shows '
                f"which. Say which: {' or '.join(f'{FLAG} {form}' for form in forms)}"
            )
        rivals = [form for form in forms if form != numbers.chosen]
        return [_guess(first, numbers.chosen, rivals)] if rivals else []

    def target(self, choices: Choices) -> str | list[str] | None:
        """The right letter, a list of accepted letters, a text like "A, C" if each is needed, or else None."""
        positions = _marked(choices)
        for answer in _answers(choices):
            readings = _readings(choices, answer)
            form = self._form or ("label" if "label" in readings else self._evidence_for(answer).chosen)
            positions = [*positions, *(readings.get(form) or next(iter(readings.values())))]
        letters = [ascii_uppercase[position] for position in sorted(set(positions))]
        return letters if len(letters) > 1 and not choices.needs_all else ", ".join(letters) or None

    def _evidence_for(self, answer: Any) -> _Evidence:
        return self._numbers if _WHOLE.fullmatch(scalar_text(answer)) else self._others


def points_at_options(choices: Choices) -> bool:
    """Whether a row's answer shows that its doubtful columns are options, and not operands or further answers."""
    forms = {form for answer in _answers(choices) for form in _readings(choices, answer)}
    if choices.columns[0] != "a":
        is_keyed = choices.key.startswith("correct")  # which says that the other columns hold wrong answers
        return bool(forms if is_keyed else forms - {"text"}) or bool(choices.right)
    are_numbers = all(re.fullmatch(r"[-+\d.,]+", text) for text in choices.texts)
    return "letter" in forms or (bool(forms) and not are_numbers)


def seem_not_options(choices: Choices) -> bool:
    """Whether columns with an everyday name, such as the operands "a" to "d", have an answer that is none of them."""
    answers = _answers(choices)
    if choices.columns[0] not in ("a", "0", "1", "candidates", *ANSWER_LISTS) or not answers:
        return False
    return not any(_readings(choices, answer) or _LETTER.fullmatch(as_text(answer)) for answer in answers)


def _guess(choices: Choices, form: str, rivals: list[str]) -> str:
    otherwise = " ".join(f"If they are {FORMS[rival]}: {FLAG} {rival}." for rival in rivals)
    return f'The answers in "{choices.key}" were read as {FORMS[form]}, but no row shows that this is so. {otherwise}'


def _marked(choices: Choices) -> list[int]:
    """The right positions, where the options mark them or the answer is a 0 or 1 for each."""
    marks = choices.answer
    if choices.right or not isinstance(marks, list) or len(marks) != len(choices.texts):
        return choices.right
    return [position for position, mark in enumerate(marks) if mark] if all(m in (0, 1) for m in marks) else []


def _answers(choices: Choices) -> list[Any]:
    if _marked(choices):
        return []
    answers = choices.answer if isinstance(choices.answer, list) else [choices.answer]
    # A test split on the Hub has -1 for an answer that is withheld.
    return [each for each in answers if not is_blank(each) and (as_text(each) != "-1" or "-1" in choices.texts)]


def _readings(choices: Choices, answer: Any) -> Readings:
    if isinstance(answer, dict | list):
        return {}
    written, size = scalar_text(answer).strip(), len(choices.texts)
    readings: Readings = {}
    if whole := _WHOLE.fullmatch(written):
        readings |= {f"index{base}": [int(whole[1]) - base] for base in (0, 1) if 0 <= int(whole[1]) - base < size}
    elif letter := _LETTER.fullmatch(written):
        position = ascii_uppercase.index(letter[1].upper())
        if position < size and (not letter[2] or _folded(letter[2]) == _folded(choices.texts[position])):
            readings["letter"] = [position]
    if readings and _INDEX_COLUMN.fullmatch(choices.key):
        return readings
    # A letter names by its text only an option that is as short, which spares comparing every long one.
    is_one_letter = "letter" in readings and len(written) == 1
    texts = [text if len(text) < 3 else "" for text in choices.texts] if is_one_letter else choices.texts
    if same := _same_text(texts, written):
        readings["text"] = same
    label = whole[1] if whole else column_key(written.strip("()."))
    if label in choices.labels and readings.get("letter") != (position_of := [choices.labels.index(label)]):
        readings["label"] = position_of
    return readings


def _same_text(texts: list[str], answer: str) -> list[int]:
    if answer in texts:
        return [position for position, text in enumerate(texts) if text == answer]
    folded = _folded(answer)
    return [position for position, text in enumerate(texts) if _folded(text) == folded]


def _folded(text: str) -> str:
    folded = " ".join(text.casefold().split()).removesuffix(".").removesuffix(".0")
    return {"true": "yes", "false": "no"}.get(folded, folded)
