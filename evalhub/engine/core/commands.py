"""Recognises the tool calls that ran a shell command or edited a file, in any agent's rollout or an import.

Bodies may come from a bundle, so nothing in one is taken to have its declared type.
"""

import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from evalhub.engine.core.text import as_text, maybe_json

SHELL_TOOLS = frozenset(
    "bash sh shell terminal bash_command shell_command exec_command execute_bash execute_command local_shell "
    "run_command run_shell_command run_terminal_cmd".split()
)
_WRAPPED = (
    # mini-swe-agent, and then Codex.
    re.compile(r"<returncode>(-?\d{1,9})</returncode>\n(?:<output>\n(.*)</output>\s*\Z|(.*))", re.DOTALL),
    re.compile(
        r"(?:(?:Chunk ID|Wall time): [^\n]*\n){0,2}(?:Exit code:|Process exited with code) (-?\d{1,9})\n"
        r"(?:[A-Z][\w ]{1,30}: [^\n]*\n){0,3}Output:\n(.*)",
        re.DOTALL,
    ),
)


class Command(NamedTuple):
    line: str
    output: str | None
    """Without the wrapping in which an agent gave it to its model. None if it was not recorded."""
    status: int | None
    timed_out: bool = False

    @property
    def ending(self) -> str:
        """How it ended, or "" if that is not known."""
        return "timed out" if self.timed_out else "" if self.status is None else f"exit {self.status}"

    @property
    def has_failed(self) -> bool:
        return self.timed_out or bool(self.status)


class FileEdit(NamedTuple):
    action: str
    """view, write, replace or insert."""
    path: str
    old: str = ""
    new: str = ""
    where: str = ""


def command_of(name: str, body: Mapping[str, Any]) -> Command | None:
    """The shell command of an event with this name and body, if it ran one."""
    told = _object(body.get("terminal"))
    line = told.get("command") or _command_line(name, _object(body.get("arguments")))
    if not isinstance(line, str):
        return None
    result = body["result"] if "result" in body else _object(body.get("message")).get("content")
    status = told["status"] if type(told.get("status")) is int else None
    output = None if result is None else as_text(result)
    if output and (inner := _unwrapped(output)) and status in (None, inner[0]):
        status, output = inner
    return Command(line, output, status, bool(told.get("timed_out")))


def _command_line(name: str, arguments: dict[str, Any]) -> str | None:
    given = next((arguments[key] for key in ("command", "cmd", "keystrokes") if key in arguments), None)
    is_shell = name.lower() in SHELL_TOOLS
    if is_shell and isinstance(given, list) and all(isinstance(word, str) for word in given):
        return (
            given[2] if len(given) == 3 and given[0].endswith("sh") and given[1] in ("-c", "-lc") else shlex.join(given)
        )
    # A step of SWE-agent's is named by its command's first word.
    if isinstance(given, str) and (is_shell or (len(arguments) == 1 and given.split(None, 1)[:1] == [name])):
        return given
    return None


def _unwrapped(result: str) -> tuple[int, str] | None:
    """The exit status and the output, if the result is one of the forms in which agents report both."""
    for pattern in _WRAPPED:
        if found := pattern.match(result):
            return int(found[1]), found[found.lastindex or 0]
    match _object(result):
        case {"returncode": int(status), "output": str(output), **rest} if not rest:
            return status, output
        case {"output": str(output), "metadata": {"exit_code": int(status)}, **rest} if not rest:
            return status, output
    return None


def edit_of(name: str, body: Mapping[str, Any]) -> FileEdit | None:
    """What a call of a file editor asked for, if this is one. The editors in use share these arguments' names."""
    arguments = _object(body.get("arguments"))
    if not isinstance(path := arguments.get("path", arguments.get("file_path")), str):
        return None
    match arguments:
        case {"command": "view"}:
            lines, first = arguments.get("view_range"), arguments.get("first_line")
            return FileEdit(
                "view", path, where=f"lines {as_text(lines)}" if lines else f"from line {first}" * bool(first)
            )
        case {"command": "insert", "insert_line": int(line)}:
            text = arguments.get("insert_text") or arguments.get("new_str")
            return FileEdit("insert", path, new=as_text(text), where=f"after line {line}")
        case {"command": "create", "file_text": str(text)}:
            return FileEdit("write", path, new=text)
        case {"content": str(text)} if name.lower() in ("write", "write_file"):
            return FileEdit("write", path, new=text)
        case {"old_str": str(old)} | {"old_string": str(old)} if arguments.get("command") in (
            None,
            "replace",
            "str_replace",
        ):
            new = as_text(arguments.get("new_str", arguments.get("new_string")))
            return FileEdit("replace", path, old, new, "everywhere" if arguments.get("replace_all") else "")
    return None


def _object(value: Any) -> dict[str, Any]:
    """A JSON object, from one or from its text. Anything else gives an empty one."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = maybe_json(value)
    return value if isinstance(value, dict) else {}
