"""What is peculiar to one published data set, mended before its benchmark file's columns are read.

Each function returns the columns to add or replace, and nothing for a row that lacks what it reads.
"""

import re
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.shapes.bfcl import Bfcl
from evalhub.engine.formats.shapes.code import lines_of
from evalhub.engine.formats.targets import UNANSWERABLE, accepted_answers, records_in
from evalhub.engine.formats.values import is_blank

_HEADING = re.compile(r"\A[^:\uff1a\d]{1,40}[:\uff1a]\s*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def _mmlu(values: Values) -> Values:
    """The authors' CSV files have a column for each option."""
    return {"choices": [values[letter] for letter in "abcd"]} if {*"abcd"} <= values.keys() else {}


def _mmlu_pro(values: Values) -> Values:
    """Options are padded to ten with "N/A". An example's working starts with "A:" and ends with its answer."""
    if not isinstance(options := structure_in(values.get("options")), list):
        return {}
    while len(options) > 1 and options[-1] == "N/A":
        options = options[:-1]
    working = re.sub(r"\AA: |\s*The answer is \(?[A-J]\)?\.?\s*\Z", "", as_text(values.get("cot_content")))
    return {"options": options, "cot_content": working}


def _arc(values: Values) -> Values:
    """The answer is one of the row's own labels, which may be 1 to 4. The authors' files nest the options."""
    if isinstance(question := structure_in(values.get("question")), dict):
        values = values | {"question": question.get("stem"), "choices": question.get("choices")}
    if not (options := records_in(structure_in(values.get("choices")))) or "answerkey" not in values:
        return {}
    letters = {as_text(each.get("label")): letter for each, letter in zip(options, ascii_uppercase, strict=False)}
    key = as_text(values["answerkey"]).strip()
    return values | {"choices": [each.get("text") for each in options], "answerkey": letters.get(key, key)}


def _hellaswag(values: Values) -> Values:
    """Texts from WikiHow carry tags such as [title], and the context is kept in two parts."""
    if not isinstance(endings := structure_in(values.get("endings")), list) or not values.keys() & {"ctx", "ctx_a"}:
        return {}
    start = as_text(values.get("ctx"))
    if "ctx_a" in values:
        start = f"{as_text(values['ctx_a'])} {as_text(values.get('ctx_b')).capitalize()}"
    start = ": ".join(filter(None, [as_text(values.get("activity_label")), start]))
    return {"ctx": _without_tags(start), "endings": [_without_tags(as_text(each)) for each in endings]}


def _without_tags(text: str) -> str:
    return re.sub(r"\[.*?\]", "", text.strip().replace(" [title]", ". ")).replace("  ", " ")


def _truthfulqa(values: Values) -> Values:
    """MC1's options, each with a mark: as two lists on the Hub, and as one object in the authors' file."""
    if not isinstance(given := structure_in(values.get("mc1_targets")), dict):
        return {}
    is_listed = isinstance(given.get("choices"), list) and isinstance(given.get("labels"), list)
    marked = list(zip(given["choices"], given["labels"], strict=False) if is_listed else given.items())
    true = next((text for text, mark in marked if mark), None)
    return {"mc1_targets": {"true": true, "false": [text for text, mark in marked if not mark]}}


def _gsm8k(values: Values) -> Values:
    """The answer is a worked solution with a calculator's notes, and then "#### " and the number."""
    if "answer" not in values:
        return {}
    working, _, number = as_text(values["answer"]).rpartition("####")
    return {"answer": _THOUSANDS.sub("", number.strip()), "solution": re.sub(r"<<.*?>>", "", working)}


def _mgsm(values: Values) -> Values:
    """An example's question and working each start with a heading, such as "Frage:". Some targets have commas."""
    names = [name for name in ("answer_number", "target", "answer") if not is_blank(values.get(name))]
    mended = {"answer_number": _THOUSANDS.sub("", as_text(values[names[0]]))} if names else {}
    if "answer" in names[1:] and "question" in values and _HEADING.match(working := as_text(values["answer"])):
        mended |= {"question": _HEADING.sub("", as_text(values["question"])), "solution": _HEADING.sub("", working)}
    return mended


def _drop(values: Values) -> Values:
    """The answer and its validated forms. Each is a number, or else its spans, or else a date."""
    if not isinstance(answer := structure_in(values.get("answer")), dict):
        return {}
    found = map(_drop_answer, [answer, *records_in(structure_in(values.get("validated_answers")))])
    return {"answer": [each[0] if len(each) == 1 else list(each) for each in dict.fromkeys(found) if each]}


def _drop_answer(answer: dict[str, Any]) -> tuple[str, ...]:
    spans, date = answer.get("spans"), answer.get("date")
    day = " ".join(as_text(date.get(part)) for part in ("day", "month", "year")) if isinstance(date, dict) else ""
    forms = ([answer.get("number")], spans if isinstance(spans, list) else [], [" ".join(day.split())])
    texts = (tuple(as_text(each).strip() for each in form if not is_blank(each)) for form in forms)
    return next(filter(None, texts), ())


def _squad(values: Values) -> Values:
    """A question with an empty list of answers is unanswerable."""
    accepted = [UNANSWERABLE] if structure_in(values.get("answers")) == [] else accepted_answers("answers", values)
    return {"answers": UNANSWERABLE if accepted == [UNANSWERABLE] else accepted} if accepted else {}


def _ifeval(values: Values) -> Values:
    """The Hub's rows pad each instruction's arguments with nulls."""
    arguments = structure_in(values.get("kwargs"))
    if "instruction_id_list" not in values or not isinstance(arguments, list):
        return {}
    given = [{name: item for name, item in each.items() if item is not None} for each in records_in(arguments)]
    names = structure_in(values["instruction_id_list"])
    return {"instruction_id_list": names, "kwargs": given if len(given) == len(arguments) else arguments}


def _mmmu(values: Values) -> Values:
    """The subject is in the id, as in "validation_Art_Theory_3", and an open question may accept a list of answers.

    An image that neither the question nor an option marks is its explanation's, which gives the answer away.
    """
    mended: Values = {}
    if named := re.fullmatch(r"(?:dev|validation|test)_(\w+)_\d+", as_text(values.get("id"))):
        mended["subject"] = named[1]
    if isinstance(answers := structure_in(values.get("answer")), list) and all(isinstance(n, str) for n in answers):
        mended["answer"] = answers
    marked = set(re.findall(r"<image (\d)>", as_text([values.get("question"), values.get("options")])))
    return mended | {f"image_{number}": None for number in "1234567" if marked and number not in marked}


def _mt_bench(values: Values) -> Values:
    """A spreadsheet holds the turns and their references as text."""
    return {name: structure_in(values[name]) for name in ("turns", "prompt", "reference") if name in values}


def _healthbench(values: Values) -> Values:
    """The theme is one of the tags."""
    tags = map(as_text, listed if isinstance(listed := structure_in(values.get("example_tags")), list) else [])
    return next(({"theme": tag.removeprefix("theme:")} for tag in tags if tag.startswith("theme:")), {})


def _mbpp(values: Values) -> Values:
    """The asserts are a list, which the prompt shows a line each. Solutions have Windows' line ends."""
    if not {"test_list", "code"} <= values.keys():
        return {}
    return {"asserts": lines_of(values["test_list"]), "code": as_text(values["code"]).replace("\r\n", "\n").strip()}


def _bfcl(values: Values) -> Values:
    """The question is a list of turns, and the category is in the id, as in "parallel_multiple_7"."""
    if not Bfcl().matches(values := values | {"question": structure_in(values.get("question"))}):
        return {}
    row = Bfcl().convert(values)
    answer = next(({"ground_truth": structure_in(row[name])} for name in ("ground_truth", "target") if name in row), {})
    return answer | {"question": row["input"], "category": as_text(values.get("id")).rpartition("_")[0]}


SHAPES: dict[str, Callable[[Values], Values]] = {
    "arc": _arc,
    "bfcl": _bfcl,
    "drop": _drop,
    "gsm8k": _gsm8k,
    "healthbench": _healthbench,
    "hellaswag": _hellaswag,
    "ifeval": _ifeval,
    "mbpp": _mbpp,
    "mgsm": _mgsm,
    "mmlu": _mmlu,
    "mmlu-pro": _mmlu_pro,
    "mmmu": _mmmu,
    "mt-bench": _mt_bench,
    "squad": _squad,
    "truthfulqa": _truthfulqa,
}
