"""Having a model draft criteria from a reference answer."""

from typing import Any

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.grading.answers import listed_objects
from evalhub.engine.grading.evidence import fenced
from evalhub.engine.grading.judge_prompt import list_schema, record

WEIGHTS = {"Essential": 5.0, "Important": 3.0, "Optional": 1.0, "Pitfall": -2.0}
"""The model picks only a category, so that it cannot give a fault a weight of the wrong sign."""
TAG = "model-drafted"


def drafting_prompt(task: str, reference: str, count: int) -> str:
    shown = "\n\n".join(fenced(name, text) for name, text in (("task", task), ("reference answer", reference)) if text)
    return f"""Write a checklist for marking replies to a task. An expert's answer is given as a reference.

{shown}

Write {count} criteria. Each is one sentence about one thing that a marker can confirm from a reply alone, without the \
reference, so state the facts in it. Begin each with "The reply".
Do not reward length, or the reference's wording.

Give each a category:
- "Essential": a reply without it has failed.
- "Important": a good reply has it.
- "Optional": it is welcome.
- "Pitfall": a likely mistake. Describe the mistake itself, as in "The reply says that ...".

Reply with one JSON object, whose "criteria" is a list of objects with a "criterion" and a "category"."""


def drafting_schema(count: int, bounded: bool) -> dict[str, Any]:
    # Left free, a small local model fills each criterion with the name of a category.
    text = {"type": "string", **({"pattern": "^The reply [^\n]{10,200}$"} if bounded else {})}
    item = record(criterion=text, category={"type": "string", "enum": list(WEIGHTS)})
    return list_schema("criteria", item, count * bounded)


def read_drafted(reply: str) -> list[Criterion]:
    found: dict[str, Criterion] = {}
    for item in listed_objects(reply, "criteria"):
        text, category = clean_text(as_text(item.get("criterion"))).strip(), as_text(item.get("category")).capitalize()
        if text and category in WEIGHTS:
            found.setdefault(text, Criterion(text, WEIGHTS[category], (TAG,), category))
    return list(found.values())
