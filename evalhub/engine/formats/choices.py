"""Finds a multiple-choice row's options and its answer, in whichever columns they are.

`answer_key.AnswerKey` then turns the answers into letters, which may take the whole file to decide.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, takewhile
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from evalhub.engine.core.scenario import lists_options
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.values import is_blank, scalar_text

LIST_COLUMNS = (
    *("choices", "options", "answer_choices", "answer_options", "endings", "alternatives", "candidates"),
    *("mcq_options", "option_list", "options_list", "choice_list", "choices_list", "mc1_targets", "target_scores"),
)
KEY_COLUMNS = (
    *("answerkey", "answer_key", "answer_letter", "correct_letter", "correct_answer", "correct_option"),
    *("correct_choice", "correct", "answer_idx", "answer_index", "correct_index", "correct_idx", "correct_answer_num"),
    *("correct_answer_index", "label", "gold", "gold_index", "gold_label", "cop", "answer_text"),
)
"""Columns that hold the answer of a row with options, besides the usual names of a target."""
ANSWER_LISTS = ("answers", "possible_answers")
"""Columns that list accepted answers, unless something marks one of them as the right one."""
WAY_OUT = "If these are not options: --column choices=none"

_ONE_OPTION = re.compile(
    r"(|op|opt|options?|choices?|ans|answer|mc_answer|ending|sol|alternative)[_./]?\(?([a-z]|\d\d?)[).:]?"
)
_WRONG_ANSWER = re.compile(r"(?:distractor|(?:incorrect|wrong)_(?:answer|option|choice))s?_?\d*")
_LETTER_MARK = r"(?:\({0}\)|\[{0}\]|{0} ?\)|{0}[:\uff1a\u3001\uff0e]|{0}\.(?![A-Za-z]\.)|{0} - )\s*"
_MARKS = [re.compile(_LETTER_MARK.format(f"[{letter}{letter.lower()}]")) for letter in ascii_uppercase]
_SEVERAL_LETTERS = re.compile(r"[A-Z](?:(?:[,;|&+] ?|,? and | )?[A-Z])+")
_ASKS_FOR_SEVERAL = re.compile(
    r"(?i)\ball that apply|\b(?:select|choose|pick|mark|check|tick) (?:all|every|two|three|[23])\b"
    r"|\bwhich (?:two|three)\b"
)
_LABEL = re.compile(r"\(?([A-Za-z]|\d\d?)[).]?")


@dataclass(slots=True)
class Choices:
    """One row's options, and its answer as the file gives it."""

    texts: list[str]
    columns: tuple[str, ...] = ()
    """The columns that hold the options."""
    labels: list[str] = field(default_factory=list)
    """The file's own names for the options, if it has any: "A", "1" or "option_a"."""
    right: list[int] = field(default_factory=list)
    """Positions of the right options, where the options themselves mark them."""
    key: str = ""
    """The column that holds the answer."""
    answer: Any = None
    other_answers: list[Any] = field(default_factory=list)
    """The values of further columns, which give the answer in another form."""
    usual_form: str = ""
    """How a number under these column names usually counts: "index0", "index1", or "" if there is no custom."""
    is_published: bool = False
    """The columns are those of a benchmark, so `usual_form` is no guess."""
    needs_all: bool = False
    """Where several options are right, the reply must pick them all."""
    is_doubtful: bool = False
    """Columns such as "a" and "b" are options only if the file's answers point at them."""


def find_choices(values: Values, question: str, target: str = "", columns: Sequence[str] = ()) -> Choices | None:
    """The options of a record keyed by `column_key`, or None if it has none.

    `target` names the record's target column, if it has one, and `columns` the options' if the user chose them.
    `question` seeds the order of options whose right one has a fixed place. Raises `ValueError` with the cause.
    """
    lists, series, wrong = _option_columns(tuple(values))
    if columns:
        lists, series, wrong = (tuple(columns), (), ()) if len(columns) == 1 else ((), tuple(columns), ())
    elif not lists and (listing := _answers_as_options(values, target)):
        lists, target = (listing,), "" if target == listing else target
    if not (lists or series or wrong):
        return None
    keys = [name for name in dict.fromkeys((target, *KEY_COLUMNS)) if name in values]
    keys = [name for name in keys if not is_blank(values[name])] or keys[:1]
    answer = values[keys[0]] if keys else None
    found = (
        next(filter(None, (_from_list(name, values[name], answer) for name in lists)), None)
        or _from_series(series, values)
        or _from_wrong_answers(wrong, values, answer)
    )
    if found and found.columns == wrong and len(found.texts) == 2 and keys[0] != "correct_answer":
        return None  # an open question, with an example of a bad reply
    if not found:
        return None
    # Beside a target, these may as well be its other spellings.
    found.is_doubtful |= found.columns[0] == "alternatives" or (found.columns[0] in ANSWER_LISTS and bool(target))
    if len(found.texts) > len(ascii_uppercase):
        raise ValueError(f'"{found.columns[0]}" has {len(found.texts)} options, and letters run out at 26. {WAY_OUT}')
    found.is_doubtful &= not columns
    if keys:
        found.key, found.answer, found.other_answers = keys[0], answer, [values[name] for name in keys[1:]]
        if isinstance(listed := structure_in(answer), list) and listed and as_text(answer).strip() not in found.texts:
            found.answer = listed
        elif _are_letters(answer, found.texts):
            found.answer, found.needs_all = re.findall("[A-Z]", as_text(answer)), True
        found.usual_form, found.is_published = _usual_form(found, values)
    found.needs_all |= bool(_ASKS_FOR_SEVERAL.search(question))
    if found.right and not found.labels and not lists_options(question, found.texts):
        _shuffle(found, question)
    while "cot_content" in values and found.texts[-1] == "N/A" and len(found.texts) > 2:  # MMLU-Pro pads to ten
        found.texts.pop()
    return found


def _are_letters(answer: Any, texts: list[str]) -> bool:
    """Whether an answer is like "A, C" or "AC", and is no option's text."""
    if not isinstance(answer, str) or not _SEVERAL_LETTERS.fullmatch(answer.strip()) or answer.strip() in texts:
        return False
    letters = re.findall("[A-Z]", answer)
    return max(letters) <= ascii_uppercase[len(texts) - 1] and letters == sorted(set(letters))


def _answers_as_options(values: Values, target: str) -> str:
    """The one of `ANSWER_LISTS` that holds options, as in ReClor, or ""."""
    if not (name := next((name for name in ANSWER_LISTS if name in values), "")):
        return ""
    keys = (values.get(key) for key in (target, *KEY_COLUMNS) if key not in (name, "answer_text"))
    has_key = any(not is_blank(key) and as_text(key).casefold() not in ("true", "false") for key in keys)
    return name if has_key or any(_parts(structure_in(values[name]))[2]) else ""


def listed_options(value: Any) -> list[str]:
    """The options that one value lists, without their letters. Empty if it is no list of options."""
    try:
        found = _from_list("", value, None)
    except ValueError:
        return []
    return found.texts if found else []


@lru_cache(maxsize=256)
def _option_columns(names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Columns that may hold a list of options; a series with one option each; and those with wrong answers."""
    families: dict[str, dict[str, str]] = {}
    for name in names:
        if found := _ONE_OPTION.fullmatch(name):
            families.setdefault(found[1], {})[found[2]] = name
    runs = [
        tuple(family[mark] for mark in takewhile(family.__contains__, marks))
        for family in families.values()
        for marks in (ascii_lowercase, map(str, count(0)), map(str, count(1)))
    ]
    return (
        tuple(name for name in LIST_COLUMNS if name in names),
        max((run for run in runs if len(run) > 1), key=len, default=()),
        tuple(filter(_WRONG_ANSWER.fullmatch, names)),
    )


def _from_list(column: str, value: Any, answer: Any) -> Choices | None:
    value = structure_in(value)
    if isinstance(value, str):
        value = _split(column, value, answer)
    texts, labels, marks = _parts(value)
    if column == "options" and marks and texts == list(value):
        return None  # settings, such as {"verbose": true, "fast": false}
    least = 1 if as_text(answer) in ("A", "0") else 2  # MMLU-Pro has a few questions with one option
    if len(texts) < least or any(isinstance(text, dict | list) for text in [*texts, *labels]):
        if column in ("choices", "options") and isinstance(value, list) and len(value) > 1 and not is_blank(answer):
            raise ValueError(
                f'"{column}" should list texts, or objects like {{"label": "A", "text": "..."}}. {WAY_OUT}'
            )
        return None
    names = [scalar_text(label).strip("(). ").casefold() for label in labels] if len(labels) == len(texts) else []
    right = [position for position, mark in enumerate(marks[: len(texts)]) if mark == 1]
    return Choices(_without_letters(texts), (column,), names, right)


def _parts(value: Any) -> tuple[list[Any], list[Any], list[Any]]:
    """Options' texts, their labels, and marks that are 1 for a right one. Each is empty where the value has none."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        value = {name: [item.get(name) for item in value] for name in value[0]}
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [], [], []
    lists = {name.casefold(): item for name, item in value.items() if isinstance(item, list)}

    def first(*names: str) -> list[Any]:
        return next((lists[name] for name in names if name in lists), [])

    if "choices" in lists:  # as in TruthfulQA
        return lists["choices"], [], first("labels")
    if texts := first("text", "value", "content", "option", "answer"):
        return texts, first("label", "key", "letter", "id"), first("correct", "is_correct")
    if all(map(_LABEL.fullmatch, value)):
        labels = sorted((name for name in value if not is_blank(value[name])), key=lambda name: (len(name), name))
        return [value[name] for name in labels], labels, []
    if all(type(mark) in (int, bool) and mark in (0, 1) for mark in value.values()) and any(value.values()):
        return list(value), [], list(value.values())
    return [], [], []


def _split(column: str, text: str, answer: Any) -> list[str]:
    """Options written out in one text: after their letters, or with a separator between them."""
    text, starts = text.strip(), [0]
    if _MARKS[0].match(text):
        for mark in _MARKS[1:]:
            later = (found.start() for found in mark.finditer(text, starts[-1] + 1))
            if not (start := next((at for at in later if text[at - 1] in " \n\t,;|"), 0)):
                break
            starts.append(start)
    if len(starts) > 1:
        return [text[start:end].rstrip(" \n\t,;|") for start, end in zip(starts, [*starts[1:], None], strict=True)]
    separator = "" if text.startswith(("[", "{")) else next((mark for mark in "\n|;," if mark in text), None)
    pieces = [piece.strip() for piece in text.split(separator) if piece.strip()] if separator else []
    # A comma may as well be inside an option, so a letter or an index could point at the wrong piece.
    if separator == "" or (separator == "," and as_text(answer).strip() not in pieces):
        raise ValueError(f'"{column}" cannot be split into options. Write them as ["red", "green"]. {WAY_OUT}')
    return pieces


def _from_series(columns: tuple[str, ...], values: Values) -> Choices | None:
    cells = [values.get(name) for name in columns]
    while cells and is_blank(cells[-1]):
        cells.pop()
    if len(cells) < 2 or any(isinstance(cell, dict | list) for cell in cells):
        return None
    is_doubtful = columns[0].startswith("ans") or (columns[0] in ("a", "0", "1") and len(columns) < 4)
    return Choices(_without_letters(cells), columns, list(columns[: len(cells)]), is_doubtful=is_doubtful)


def _from_wrong_answers(columns: tuple[str, ...], values: Values, answer: Any) -> Choices | None:
    cells = [structure_in(values[name]) if name.endswith("s") else values[name] for name in columns]
    wrong = [item for cell in cells for item in (cell if isinstance(cell, list) else [cell]) if not is_blank(item)]
    if not wrong or is_blank(answer) or any(isinstance(item, dict | list) for item in [answer, *wrong]):
        return None
    return Choices([scalar_text(item).strip() for item in [answer, *wrong]], columns, right=[0])


def _without_letters(items: Sequence[Any]) -> list[str]:
    texts = [scalar_text(item).strip() for item in items]
    while len(texts) <= len(_MARKS):  # AQuA has rows with each letter twice: "A)A)21"
        marks = [mark.match(text) for mark, text in zip(_MARKS, texts, strict=False)]
        bare = [text[mark.end() :] if mark else "" for mark, text in zip(marks, texts, strict=True)]
        if not all(marks) or not any(bare):
            break
        texts = bare
    return texts


def _shuffle(choices: Choices, question: str) -> None:
    """Order the options by a hash, so that a row has one order in every file, subset and release."""
    right = {choices.texts[position] for position in choices.right}
    choices.texts.sort(key=lambda text: digest([question, text]))
    choices.right = [position for position, text in enumerate(choices.texts) if text in right]


def _usual_form(choices: Choices, values: Values) -> tuple[str, bool]:
    """How a number usually counts under these column names, and whether they are a benchmark's."""
    first, key = choices.columns[0], choices.key
    if first.endswith("0") or (first, key) in (("endings", "label"), ("sol1", "label")):  # SWAG, HellaSwag, PIQA
        return "index0", True
    if (first, key) == ("answera", "label") or key == "correct_answer_num":  # SIQA, Belebele
        return "index1", True
    if (first, key) == ("choice1", "label"):  # COPA
        return "index0", "premise" in values
    if (first, key) == ("choices", "answer"):  # MMLU
        return "index0", "subject" in values
    if first.endswith("1"):
        return "" if key == "label" else "index1", "sentence" in values and key == "answer"  # WinoGrande
    # MedMCQA's "cop" has no custom: its authors' files count from 1, and the Hub's copy from 0.
    return "index0" if key.endswith(("index", "idx")) or key in ("label", "gold") else "", False
