"""Tool calls in plain text, for models that have none of their own: a thought, an action, and an observation."""

import re
from collections.abc import Sequence

from evalhub.engine.core.messages import Tool, ToolCall
from evalhub.engine.core.text import as_text, dumps
from evalhub.engine.grading.answers import json_values

FORM = '{"action": "TOOL", "action_input": {"ARGUMENT": "value"}}'
_ACTION = re.compile(r"^[ \t*#]*Action[ *]*:|\{\s*\"action\"\s*:", re.MULTILINE | re.IGNORECASE)
_ANSWER = re.compile(r"^[ \t*#]*(?:Final )?Answer[ *]*:[ *]*", re.MULTILINE | re.IGNORECASE)


def instructions(tools: Sequence[Tool]) -> str:
    listed = "\n".join(f"- {tool.name}: {tool.description} Arguments: {dumps(tool.parameters)}" for tool in tools)
    return f"""You have these tools:
{listed}

To use one, reply in this form, and then stop. Its result comes back as an observation.
Thought: what to do next, and why
Action: {FORM}

When you need no tool, reply in this form:
Answer: what you have to say"""


def call_in(text: str, call_id: str) -> ToolCall | None:
    """A reply's first action, without a name if it is malformed. What follows is a result that the model made up."""
    if not (marked := _ACTION.search(text)):
        return None
    found = next(iter(json_values(text[marked.start() :], openers="{")), None)
    if isinstance(found, dict) and isinstance(name := found.get("action") or found.get("name"), str):
        return ToolCall(call_id, name, as_text(found.get("action_input", found.get("arguments"))))
    return ToolCall(call_id, "", text[marked.start() :])


def answer_in(text: str) -> str:
    return _ANSWER.split(text, maxsplit=1)[-1].strip()
