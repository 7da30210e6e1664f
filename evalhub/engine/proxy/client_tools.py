"""Schemas for Anthropic's own tools that the agent runs. A request only names them, since Claude knows them."""

from evalhub.engine.proxy.fields import Json

_TEXT = {"type": "string"}
_EDITS: Json = {
    "path": _TEXT,
    "view_range": {"type": "array", "items": {"type": "integer"}, "description": "view: the first and last line"},
    "file_text": _TEXT | {"description": "create: the file's text"},
    "old_str": _TEXT | {"description": "str_replace: text that occurs once in the file"},
    "new_str": _TEXT | {"description": "str_replace: what takes its place"},
    "insert_line": {"type": "integer", "description": "insert: the line after which the text goes, or 0"},
    "insert_text": _TEXT | {"description": "insert: the text"},
}
_COMMANDS = ["view", "create", "str_replace", "insert"]


def _with_command(commands: list[str], arguments: Json) -> Json:
    properties = {"command": _TEXT | {"enum": commands}, **arguments}
    return {"type": "object", "properties": properties, "required": ["command"]}


CLIENT_TOOLS: dict[str, tuple[str, Json]] = {
    "bash": (
        "Run a command in a bash shell that lasts between calls, or restart that shell.",
        {"type": "object", "properties": {"command": _TEXT, "restart": {"type": "boolean"}}},
    ),
    "text_editor": ("View a file or a folder, or create or edit a file.", _with_command(_COMMANDS, _EDITS)),
    "memory": (
        "Keep notes between conversations, as files under /memories. Look there before you start.",
        _with_command([*_COMMANDS, "delete", "rename"], _EDITS | {"old_path": _TEXT, "new_path": _TEXT}),
    ),
}
"""The description and the schema of each, by its type without the date."""
