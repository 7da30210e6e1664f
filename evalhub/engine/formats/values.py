"""A record's values as the types that a suite row needs. A spreadsheet cell may hold any of them as JSON text.

Each function raises `ValueError` with a phrase that follows the column's name.
"""

import re
from collections.abc import Callable
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.image_markers import MARKER
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import ROLES, Message, Part, Tool, ToolCall, parts_of
from evalhub.engine.core.text import as_text, loads
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.tables.table import WrittenFloat
from evalhub.engine.worlds.environment import environments

MAX_LABEL = 200
ReadImage = Callable[[Any], Image | None]
"""Gives the image that a value stands for, or None if images are left out. Raises `ValueError`."""
_ROLE_NAMES = {"developer": "system", "human": "user", "ai": "assistant", "gpt": "assistant"}
# BFCL and xLAM give Python's names for types, which no API takes.
_TYPE_NAMES = {
    **dict.fromkeys(("dict", "object"), "object"),
    **dict.fromkeys(("list", "tuple", "set", "array"), "array"),
    **dict.fromkeys(("str", "string"), "string"),
    **dict.fromkeys(("int", "integer"), "integer"),
    **dict.fromkeys(("float", "number"), "number"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
    "null": "null",
}


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def scalar_text(value: Any) -> str:
    """A single value as it was written. One line is trimmed; in several, white space may matter, and stays."""
    if isinstance(value, dict | list):
        raise ValueError("should be text, not a list or an object")
    text = value.text if isinstance(value, WrittenFloat) else as_text(value)
    return text if "\n" in text else text.strip()


def label(value: Any) -> str:
    text = scalar_text(value).strip()
    if len(text) > MAX_LABEL:
        raise ValueError(f"is longer than {MAX_LABEL} characters")
    return text


def unpacked(value: Any) -> Any:
    """The list or object that a cell holds as JSON, or the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return loads(value)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"is not valid JSON ({getattr(error, 'msg', 'too deep')})") from None
    return value


def read_target(value: Any) -> Any:
    if isinstance(value, dict | list):
        return value
    return None if is_blank(value) else scalar_text(value)


def read_tags(value: Any) -> list[str]:
    if isinstance(value, str) and re.fullmatch(r"\s*\['.*'\]\s*", value):  # a list, as pandas writes it to CSV
        value = re.findall(r"'([^']*)'", value)
    elif isinstance(value, str) and re.match(r'\s*\[\s*["\]]', value):
        value = unpacked(value)
    if isinstance(value, dict):
        value = [f"{key}:{scalar_text(item)}" for key, item in value.items()]
    items = value if isinstance(value, list) else re.split("[,;|]", scalar_text(value))
    return list(dict.fromkeys(filter(None, map(label, items))))


def read_input(value: Any, read_image: ReadImage) -> list[Message]:
    if isinstance(value, str) and re.match(r'\s*\[\s*\{\s*"(role|content)"\s*:', value):
        value = unpacked(value)
    elif isinstance(value, str) and re.match(r"\s*\[\s*\{\s*'(role|content)'\s*:", value):  # as pandas writes them
        value = structure_in(value)
    if isinstance(value, dict) and "role" in value:
        value = [value]
    if isinstance(value, dict):
        raise ValueError("should be text or a list of messages, not an object")
    if not isinstance(value, list):
        return [Message("user", scalar_text(value))]
    messages = [_read_message(item, number, read_image) for number, item in enumerate(value, 1)]
    if not any(message.role == "user" and (message.content.strip() or message.images) for message in messages):
        raise ValueError("has no message from the user")
    return messages


def _read_message(item: Any, number: int, read_image: ReadImage) -> Message:
    if not isinstance(item, dict):
        raise ValueError(f'has an item ({number}) that is not a message like {{"role": "user", "content": "..."}}')
    fields = {key.casefold(): value for key, value in item.items()}
    role = as_text(fields.get("role")).strip().casefold()
    role = _ROLE_NAMES.get(role, role)
    if role not in ROLES:
        raise ValueError(f'has a message ({number}) whose role is "{role}". Use {", ".join(ROLES)}')
    try:
        parts = _read_parts(fields, read_image)
    except ValueError as error:
        raise ValueError(f"has a message ({number}) that {error}") from None
    try:
        calls = [
            ToolCall(as_text(call.get("id")), as_text(function["name"]), as_text(function.get("arguments")))
            for call in fields.get("tool_calls") or ()
            for function in [call.get("function", call)]
        ]
    except (AttributeError, KeyError, TypeError):
        raise ValueError(f"has a message ({number}) with a tool call that has no name") from None
    if fields.get("content") is None and not calls and not parts:
        raise ValueError(f'has a message ({number}) with no "content"')
    message = Message(role, parts=parts, tool_calls=calls, tool_call_id=as_text(fields.get("tool_call_id")))
    if role == "system" and message.images:
        raise ValueError(f"has an image in a system message ({number}), where APIs take none. Move it to the user's")
    return message


def _read_parts(fields: dict[str, Any], read_image: ReadImage) -> list[Part]:
    """A message's text and images: the parts of its content, and those that it lists beside it, as our exports do."""
    content = fields.get("content")
    parts: list[Part] = []
    is_part = isinstance(content, dict) and _is_image(content)
    for item in content if isinstance(content, list) else [content if is_part else as_text(content)]:
        if isinstance(item, dict) and _is_image(item):
            parts += [image] if (image := read_image(item)) else []
        elif not isinstance(text := item.get("text") if isinstance(item, dict) else item, str):
            raise ValueError("has a part that is neither text nor an image")
        elif parts and isinstance(parts[-1], str):
            parts[-1] += f"\n{text}"
        else:
            parts.append(text)
    if listed := fields.get("images") or fields.get("image"):
        return _with_listed(parts, listed if isinstance(listed, list) else [listed], fields, read_image)
    return [part for part in parts if part]


def _with_listed(parts: list[Part], listed: list[Any], fields: Any, read_image: ReadImage) -> list[Part]:
    images = [image for each in listed if (image := read_image(each))]
    if len(parts) > 1 or not isinstance(text := parts[0] if parts else "", str):
        return [part for part in (*parts, *images) if part]
    stored: Any = {name: fields.get(name) for name in ("image_offsets", "image_numbers")}
    if not any(stored.values()) and MARKER.search(text):
        stored["image_numbers"] = list(range(1, len(images) + 1))
    return parts_of(text, stored | {"images": [image.source for image in images]}, images[0].fetch if images else None)


def _is_image(part: dict[str, Any]) -> bool:
    return "image" in as_text(part.get("type")) or bool(part.get("image") or part.get("image_url"))


def read_tools(value: Any) -> list[Tool]:
    """Tools in OpenAI's shape, nested or flat, or in Anthropic's."""
    value = unpacked(value)
    tools = []
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        function = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str) or not function["name"]:
            raise ValueError(f'has a tool ({number}) that is not like {{"name": "...", "parameters": {{...}}}}')
        schema = function.get("parameters") or function.get("input_schema") or {}
        if not isinstance(schema, dict):
            raise ValueError(f"has a tool ({number}) whose parameters are not a JSON schema")
        result = function.get("result", item.get("result"))
        tools.append(
            Tool(
                function["name"],
                as_text(function.get("description")),
                {"type": "object", "properties": {}} | json_schema(schema),
                None if result is None else as_text(result),
            )
        )
    if len({tool.name for tool in tools}) < len(tools):
        raise ValueError("has two tools with the same name")
    return tools


def json_schema(schema: Any) -> Any:
    """The schema with JSON's names for its types."""
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if isinstance(schema.get("type"), str):
        if name := _TYPE_NAMES.get(schema["type"].casefold()):
            schema["type"] = name
        else:
            del schema["type"]
    if isinstance(schema.get("properties"), dict):
        schema["properties"] = {key: json_schema(item) for key, item in schema["properties"].items()}
    if "items" in schema or schema.get("type") == "array":
        schema["items"] = json_schema(schema.get("items", {}))
    return schema


def is_world(value: Any) -> bool:
    """Whether a value describes a world. A column named "world" that holds anything else is metadata."""
    return isinstance(value, dict) and bool(value.keys() & {"kind", "apps", "events", "universe"})


def read_world(value: dict[str, Any], task: str) -> dict[str, Any]:
    try:
        kind = as_text(value.get("kind")) or "apps"
        return environments.get(kind).read_world(value | {"kind": kind}, task)
    except InputError as error:
        raise ValueError(f'"world": {error}') from None
