"""Which of a record's columns is the input, which the target, and so on, also if nested or oddly named."""

from collections.abc import Collection, Mapping
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.formats import passages
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.choices import LIST_COLUMNS
from evalhub.engine.formats.shape import Values, without
from evalhub.engine.formats.tables import column_key
from evalhub.engine.formats.values import is_blank

# For each field, names in falling order of certainty. Two of one rank are ambiguous; a lower rank is metadata.
NAMES: dict[str, tuple[tuple[str, ...], ...]] = {
    "input": (("input",), ("question", "prompt", "problem"), ("query", "messages")),
    "target": (
        ("target",),
        ("answer", "expected", "ground_truth"),
        ("expected_output", "expected_answer", "reference_answer", "answers", "ideal"),
    ),
    "id": (("id",), ("unique_id", "prompt_id", "sample_id", "task_id", "question_id")),
    "tags": (("tags",), ("tag", "example_tags")),
    "cluster": (("cluster",),),
    "tools": (("tools",),),
    "rubric": (("rubric",), ("rubrics",)),
    "hint": (("hint",),),
}
KNOWN = frozenset(name for ranks in NAMES.values() for names in ranks for name in names) | {"nums"}
OTHER_INPUTS = ("question_stem", "stem", "question_text", "instruction")
OTHER_TARGETS = ("correct_answer", "gold_answer", "gold_answers", "golden_answers", "possible_answers", "answers_spans")
_CONTINUE = "Which option is the most likely continuation of this text?"
LEAD_INS = {
    "ctx": _CONTINUE,
    "startphrase": _CONTINUE,
    "sentence": "Which option best fits this sentence, in its blank if it has one?",
    "goal": "Which option is the better way to reach this goal?",
}
"""Inputs of multiple-choice rows that ask no question, each with the question that goes before it."""
KNOWN_IN_SUITES = KNOWN | {*OTHER_INPUTS, "ctx", "goal", "inputs", "turns"}
INPUTS = frozenset({*OTHER_INPUTS, *(name for names in NAMES["input"] for name in names)})
_TARGETS = frozenset({*OTHER_TARGETS, *(name for names in NAMES["target"] for name in names)})


def assign(values: Values, chosen: Mapping[str, str], notes: dict[str, None]) -> dict[str, str]:
    """Field -> column, for the fields that the record has. `chosen` has the user's own choices."""
    assigned = {field: column_key(column) for field, column in chosen.items()}
    taken = set(assigned.values())
    for field, ranks in NAMES.items():
        if field in assigned:
            continue
        found = [present for names in ranks if (present := [n for n in names if n in values and n not in taken])]
        if not found:
            continue
        filled = [name for name in found[0] if not is_blank(values[name])] or found[0]
        if field != "id" and any(values[name] != values[filled[0]] for name in filled):
            raise ValueError(
                f'both "{filled[0]}" and "{filled[1]}" could be the {field}. '
                f"Rename one, or choose (--column {field}={filled[0]})"
            )
        assigned[field] = filled[0]
        if len(found) > 1 and field in ("input", "target"):
            notes[f'"{filled[0]}" is the {field}; "{found[1][0]}" is kept as metadata.'] = None
    return assigned


def assign_others(values: Values, assigned: dict[str, str], chosen: Collection[str]) -> None:
    """Add to `assigned` an input and a target under less usual names. `chosen` has the fields that the user named."""

    def first(names: Collection[str]) -> str:
        return next((name for name in names if name not in assigned.values() and not is_blank(values.get(name))), "")

    if "input" not in chosen and is_blank(values.get(assigned.get("input", ""))) and (name := first(OTHER_INPUTS)):
        assigned["input"] = name
    if "target" in chosen or assigned.get("target") == "target" or "rubric" in assigned:
        return
    # Beside "answer_number", as in MGSM, "answer" is the working.
    if name := first(["answer_number"]) or ("" if "target" in assigned else first(OTHER_TARGETS)):
        assigned["target"] = name


def unnested(values: Values) -> tuple[Values, list[str]]:
    """The row with the keys of an input such as {"question": "..."} as columns of its own, and those keys."""
    holder = next((name for name in ("input", "inputs", "question") if name in values), "")
    inner = _keyed(value := values.get(holder))
    if not inner or "role" in inner or (isinstance(value, str) and not _is_wrapper(inner)):
        return values, []
    if len(inner) == 1 and not inner.keys() & INPUTS:
        inner = {"input": next(iter(inner.values()))}
    values = without(values, holder) | inner
    for name in ("output", "outputs", "expected", "expected_output"):
        if len(wanted := _keyed(values.get(name))) == 1 and wanted.keys() <= {"output"}:
            wanted = {"answer": wanted["output"]}
        is_wrapper = name.startswith("output") or len(wanted) == 1
        if is_wrapper and wanted.keys() & _TARGETS and not without(values, name).keys() & _TARGETS:
            values = wanted | without(values, name)
    return values, list(inner)


def _is_wrapper(inner: Values) -> bool:
    """Whether an input's JSON text is a question and its parts, and not itself what the model is to read."""
    parts = inner.keys() - INPUTS - {*passages.NAMES, *LIST_COLUMNS}
    return bool(inner.keys() & INPUTS) and not parts


def _keyed(value: Any) -> Values:
    value = structure_in(value)
    return {column_key(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def with_published_quirks(values: Values) -> Values:
    """The row, rewritten if it is SuperGLUE's, whose columns make sense only with its documentation."""
    if "idx" not in values:
        return values
    if "premise" in values and values.get("question") in ("cause", "effect"):
        return values | {"question": f"What is the more likely {values['question']} of this?"}
    if values.keys() == {"question", "passage", "idx", "label"}:
        label = as_text(values["label"])
        return without(values, "label") | {"answer": {"0": "false", "1": "true", "-1": ""}.get(label, label)}
    return values
