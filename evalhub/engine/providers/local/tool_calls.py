"""Reading tool calls out of a local model's text, in the forms that models write between <tool_call> tags."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from evalhub.engine.core.messages import Tool, ToolCall
from evalhub.engine.core.text import as_text, dumps, loads

MAX_SCHEMA_DEPTH = 6  # references may go round in a circle
_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_NAME = re.compile(r'<function=([^>\n]*)>|"name"\s*:\s*"([^"]*)"|^\s*([\w.-]+)\s*<arg_key>')
# Forms whose values are bare text: a pattern for (name, arguments), and one for each (key, value).
_TAGGED_FORMS = [
    (re.compile(call, re.DOTALL), re.compile(argument, re.DOTALL))
    for call, argument in (
        (r"<function=([^>\n]+)>(.*)</function>", r"\s*<parameter=([^>\n]+)>\n?(.*?)\n?</parameter>"),  # Qwen3.5
        (r"([\w.-]+)\s*(<arg_key>.*|)", r"\s*<arg_key>([^<]*)</arg_key>\s*<arg_value>(.*?)</arg_value>"),  # GLM
    )
]
_JSON_TYPES: dict[type, set[str]] = {
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}


def read_calls(text: str, id_prefix: str, tools: Sequence[Tool] = ()) -> tuple[str, list[ToolCall]]:
    """Split a reply into its prose and its calls. A malformed call is kept, so that the model is told of it."""
    calls = []
    for index, found in enumerate(_CALL.finditer(text)):
        written, is_closed = found[1], found[0].endswith("</tool_call>")
        try:
            name, arguments = _tagged_call(written.strip(), is_closed, tools) or _json_call(written)
        except (KeyError, TypeError, ValueError, RecursionError):
            named = _NAME.search(written)
            name, arguments = "".join(named.groups("")) if named else "", f"<tool_call>{written}"
        calls.append(ToolCall(f"{id_prefix}_{index}", name, arguments))
    return _CALL.sub("", text).strip() if calls else text, calls


def _json_call(written: str) -> tuple[str, str]:
    parsed = json.loads(written)
    return str(parsed["name"]), as_text(parsed.get("arguments", parsed.get("parameters", {})))


def _tagged_call(written: str, is_closed: bool, tools: Sequence[Tool]) -> tuple[str, str] | None:
    """The name and JSON arguments of a call that is whole in one of the tagged forms."""
    for call_pattern, argument_pattern in _TAGGED_FORMS:
        if (call := call_pattern.fullmatch(written)) and (is_closed or written.endswith("</function>")):
            name, body = call[1].strip(), call[2].rstrip()
            schema = next((tool.parameters for tool in tools if tool.name == name), {})
            arguments, position = {}, 0
            while argument := argument_pattern.match(body, position):
                key, position = argument[1].strip(), argument.end()
                arguments[key] = _typed(argument[2], _types((schema.get("properties") or {}).get(key), schema))
            return (name, dumps(arguments)) if position == len(body) else None
    return None


def _types(schema: Any, root: dict[str, Any], depth: int = 0) -> set[str]:
    """The JSON types that a parameter's schema allows, or none if it does not say."""
    if not isinstance(schema, dict) or depth > MAX_SCHEMA_DEPTH:
        return set()
    if reference := schema.get("$ref"):
        definitions = root.get("$defs") or root.get("definitions") or {}
        return _types(definitions.get(str(reference).rpartition("/")[2]), root, depth + 1)
    named = schema.get("type") or []
    types = {named} if isinstance(named, str) else set(named)
    for value in schema.get("enum") or ():
        types |= _JSON_TYPES.get(type(value), {"string"})
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        types |= _types(branch, root, depth + 1)
    return types


def _typed(text: str, types: set[str]) -> Any:
    """A bare value as one of `types`. What cannot be read stays text, for the tool to refuse."""
    # Templates show the model its earlier values as Python prints them, so it also writes True and None.
    for parse in (loads, ast.literal_eval) if types != {"string"} else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = json.loads(json.dumps(parse(text.strip()), allow_nan=False))
            if "string" not in types or _JSON_TYPES.get(type(value), set()) & types:
                return value
    return text
