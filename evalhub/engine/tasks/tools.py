"""The tools of EvalHub's own agent in a task: a shell, and a file editor."""

import posixpath
from dataclasses import dataclass
from typing import Literal

from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.text import plural
from evalhub.engine.tasks.harness import text_of
from evalhub.engine.tasks.trial import Trial
from evalhub.engine.worlds.environment import Outcome
from evalhub.engine.worlds.functions import Function

COMMAND_SECONDS = 300
MAX_COMMAND_SECONDS = 3600
MAX_COMMAND_BYTES = 120_000
"""Linux refuses a longer argument than 128 KiB."""
MAX_OUTPUT_BYTES = 16_000
MAX_FILE_BYTES = 4 * 1024 * 1024
EDITOR_SECONDS = 60
CONTEXT_LINES = 3
INSTRUCTIONS = (
    "You are working alone in a Linux sandbox, and nobody will answer questions. Carry out the user's task there, with "
    "the bash and editor tools. Look at what exists before you change it, and check your work by running it.\n\n"
    "Your work is judged by the files and running programs that you leave, and not by what you say. When it is done, "
    "reply briefly without calling a tool, which ends your turn."
)
_WRITE = 'mkdir -p -- "$1" && cat >"$0"'
_READ = 'if [ -d "$0" ]; then echo -n d; ls -Ap -- "$0"; elif [ -f "$0" ]; then echo -n f; head -c "$1" -- "$0"; fi'


def _bash(command: str, timeout: float = COMMAND_SECONDS) -> None:
    """Run a command with bash, and return what it printed. Each call is a new shell in the working folder, so cd and
    export do not carry over. Files do, and so do programs started in the background with &. There is no terminal and
    no input. The command is killed after `timeout` seconds. Of long output, you get the start and the end."""


def _editor(
    command: Literal["view", "create", "replace", "insert"],
    path: str,
    file_text: str = "",
    old_str: str = "",
    new_str: str = "",
    insert_line: int = 0,
    insert_text: str = "",
    first_line: int = 1,
) -> None:
    """Read or change a text file. view lists a folder, or shows a file's numbered lines from `first_line` on. create
    writes `file_text` as the whole file. replace puts `new_str` in place of `old_str`, which must occur exactly once.
    insert adds `insert_text` after line `insert_line`, where 0 is the top."""


BASH, EDITOR = Function(_bash), Function(_editor)
TOOLS = (BASH.as_tool("bash"), EDITOR.as_tool("editor"))


async def run_command(trial: Trial, command: str, seconds: float, words: list[str] | None = None) -> Outcome:
    """Run a shell command as the agent, or `words` that are shown as that command."""
    if len(command.encode()) > MAX_COMMAND_BYTES:
        raise ToolError(f"The command is over {MAX_COMMAND_BYTES:,} bytes. Write long text with the editor.")
    finished = await trial.run(words or ["bash", "-c", command], seconds, MAX_OUTPUT_BYTES)
    text, status = text_of(finished.output), finished.status
    if status is None:
        said = f"[Killed after {seconds:.3g} seconds.]" if seconds < 100 else f"[Killed after {seconds:.0f} seconds.]"
        return Outcome(_ended(text, said), {"terminal": {"command": command, "status": None, "timed_out": True}})
    said = f"[Exit status {status}.]" if status else "" if text else "[No output.]"
    return Outcome(_ended(text, said), {"terminal": {"command": command, "status": status}})


def _ended(text: str, remark: str) -> str:
    return text + "\n" * bool(remark and text and not text.endswith("\n")) + remark


@dataclass
class Editor:
    """One call of the editor. It works through commands, so it has the agent's own rights and no more."""

    trial: Trial
    command: str
    path: str
    file_text: str
    old_str: str
    new_str: str
    insert_line: int
    insert_text: str
    first_line: int

    async def run(self) -> str:
        if not 0 < len(self.path) < 4096:
            raise ToolError('The argument "path" should name a file.')
        if self.command == "create":
            await self._write(self.file_text)
            return f"Wrote {plural(len(_lines(self.file_text)), 'line')} to {self.path}."
        is_folder, text = await self._read()
        if is_folder and self.command == "view":
            return _shown(text[:MAX_OUTPUT_BYTES]) or "The folder is empty."
        if is_folder:
            raise ToolError(f"{self.path} is a folder.")
        if self.command == "view":
            return _numbered(text, max(self.first_line, 1)) or f"{self.path} has {plural(len(_lines(text)), 'line')}."
        before, new, after = self._replaced(text) if self.command == "replace" else self._inserted(text)
        await self._write(before + new + after)
        line = before.count("\n") + 1
        first, last = max(line - CONTEXT_LINES, 1), line + new.count("\n") + CONTEXT_LINES
        return f"{self.path} now has:\n{_numbered(before + new + after, first, last)}"

    def _replaced(self, text: str) -> tuple[str, str, str]:
        old, new = self.old_str, self.new_str
        if old not in text and "\r\n" in text:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        if not old or text.count(old) != 1:
            found = f"occurs {plural(text.count(old), 'time')} in {self.path}" if old else "is empty"
            raise ToolError(f"old_str {found}, so nothing was changed. Give text that occurs exactly once.")
        before, _, after = text.partition(old)
        return before, new, after

    def _inserted(self, text: str) -> tuple[str, str, str]:
        lines, new = _lines(text), self.insert_text or self.new_str
        if not 0 <= self.insert_line <= len(lines):
            raise ToolError(f"insert_line is {self.insert_line}, and should be from 0 to {len(lines)}.")
        before = "".join(lines[: self.insert_line])
        before += "\n" * bool(before and not before.endswith("\n"))
        return before, new.removesuffix("\n") + "\n", "".join(lines[self.insert_line :])

    async def _read(self) -> tuple[bool, str]:
        words = ["bash", "-c", _READ, self.path, str(MAX_FILE_BYTES + 1)]
        finished = await self.trial.run(words, EDITOR_SECONDS, MAX_FILE_BYTES * 2)
        kind, data = finished.output[:1], finished.output[1:]
        if finished.status != 0:
            raise ToolError(f"{self.path} cannot be read. {text_of(data[-500:])}")
        if not kind:
            raise ToolError(f"There is no file {self.path}.")
        if len(data) > MAX_FILE_BYTES or b"\0" in data:
            raise ToolError(f"{self.path} is binary, or over {MAX_FILE_BYTES // 1024**2} MiB. Use bash.")
        return kind == b"d", data.decode(errors="surrogateescape")

    async def _write(self, text: str) -> None:
        words = ["bash", "-c", _WRITE, self.path, posixpath.dirname(self.path) or "."]
        finished = await self.trial.run(words, EDITOR_SECONDS, 1000, text.encode(errors="surrogateescape"))
        if finished.status != 0:
            raise ToolError(f"{self.path} cannot be written. {text_of(finished.output)}")


def _lines(text: str) -> list[str]:
    *lines, last = text.split("\n")
    return [f"{line}\n" for line in lines] + [last] * bool(last)


def _shown(text: str) -> str:
    return text_of(text.encode(errors="surrogateescape"))


def _numbered(text: str, first: int, last: int | None = None) -> str:
    """Numbered lines, as many as the limit on output allows."""
    shown, room, lines = [], MAX_OUTPUT_BYTES, _lines(text)
    for number, line in enumerate(lines[first - 1 : last], first):
        if room <= 0:
            shown.append(f"[It has {plural(len(lines), 'line')}. For more, view it with first_line {number}.]")
            break
        shown.append(f"{number:6}\t" + (line if len(line) <= room + 1000 else line[:room] + " [cut]\n"))
        room -= len(shown[-1])
    return _shown("".join(shown))
