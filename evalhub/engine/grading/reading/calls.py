"""Finds the tool calls that a reply writes as text: in JSON, or in Python's syntax as BFCL's prompts ask."""

import ast
import re
import warnings
from typing import Any

from evalhub.engine.core.messages import ToolCall
from evalhub.engine.core.text import as_text, dumps
from evalhub.engine.grading.answers import json_values

_MAX_SOURCE = 20_000
_FENCED = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
_LISTED = re.compile(r"\[\s*[A-Za-z_][\w.]{0,200}\(")
_CONSTANTS = {"true": True, "false": False, "null": None}


def written_calls(text: str) -> list[ToolCall]:
    return _in_python(text) or _in_json(text)


def _in_json(text: str) -> list[ToolCall]:
    calls = []
    for value in json_values(text):
        listed = value.get("tool_calls", [value]) if isinstance(value, dict) else value
        for item in listed if isinstance(listed, list) else ():
            call = item["function"] if isinstance(item, dict) and isinstance(item.get("function"), dict) else item
            if isinstance(call, dict) and isinstance(call.get("name"), str):
                calls.append(ToolCall("", call["name"], as_text(call.get("arguments", call.get("parameters")))))
    return calls


def _in_python(text: str) -> list[ToolCall]:
    """The calls in the whole reply, its last code fence, or a list among prose. One that is only mentioned is none."""
    text = text[-_MAX_SOURCE:]
    listed = [text[found.start() : text.rfind("]") + 1]] if (found := _LISTED.search(text)) else []
    for source in (text, *_FENCED.findall(text)[-1:], *listed):
        try:
            with warnings.catch_warnings(action="ignore"):
                statements = ast.parse(source.strip(" `\r\n")).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        values = [getattr(each, "value", None) if isinstance(each, ast.Expr) else None for each in statements]
        items = [item for each in values for item in (each.elts if isinstance(each, ast.List | ast.Tuple) else [each])]
        calls = [item for item in items if isinstance(item, ast.Call) and _is_named(item)]
        if calls and len(calls) == len(items):
            return [ToolCall("", ast.unparse(call.func), _arguments(call)) for call in calls]
    return []


def _is_named(call: ast.Call) -> bool:
    """Whether a call looks like one of a tool. Python also parses "Sorry (again)" as a call."""
    return isinstance(call.func, ast.Name | ast.Attribute) and not any(isinstance(a, ast.Name) for a in call.args)


def _arguments(call: ast.Call) -> str:
    """A call's arguments as JSON, or else as they were written, which the grader reports as a bad format."""
    try:
        return ast.unparse(call) if call.args else dumps({each.arg: _literal(each.value) for each in call.keywords})
    except (ValueError, TypeError, RecursionError):
        return ast.unparse(call)


def _literal(node: ast.expr) -> Any:
    return _CONSTANTS[node.id] if isinstance(node, ast.Name) and node.id in _CONSTANTS else ast.literal_eval(node)
