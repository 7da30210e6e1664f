"""Tells a `command` grader that failed for want of something on the host from one that failed the reply."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.programs import Ending
from evalhub.engine.core.text import dumps, shorten
from evalhub.engine.grading.checkers.command_sandbox import Run, SandboxedCommand
from evalhub.engine.sandboxes.host import SYSTEM, absolute_path, is_within
from evalhub.engine.sandboxes.programs import NEVER, WORD

MAX_NAMES = 200
SEARCHED = 20_000
"""Characters at the end of each stream."""
_LACKS_FILE = re.compile(
    r"no such file|not found|ENOENT|(cannot|can't|could not|unable to) (open|access|find|read|load|stat)"
    r"|does not exist|no module named|permission denied|read-only file system",
    re.IGNORECASE,
)
_NAME = re.compile(r"""['"`\u2018]([^'"`\u2019]+)['"`\u2019]|([^\s:]+)(?=: | not found|$)|(\S*[./]\w[^\s:,]*)""")
_UNREACHABLE = re.compile(
    r"network is unreachable|name resolution|name or service not known|could not resolve host"
    r"|ENOTFOUND|EAI_AGAIN|ENETUNREACH",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r"connection ?refused|ECONNREFUSED|connect(ion)? ?error|(failed to|cannot) connect", re.IGNORECASE
)
_USES_NETWORK = re.compile(
    r"https?://|\b(socket|requests|urllib|httpx|aiohttp|openai|anthropic|litellm|psycopg2?|curl|wget|docker|fetch)\b"
)
UNREADABLE = 'for path; do [ -r "$path" ] || echo "$path"; done'
# Following a link sets its access time. These lead nowhere, so a file is as absent as before, and can still be made.
SET_LINKS = """n=0; for path; do n=$((n+1))
mkdir -p "${path%/*}" && ln -s "/tmp/.evalhub-$n" "$path" && touch -h -d @1 "$path"; done"""
FOLLOWED_LINKS = """n=0; for path; do n=$((n+1))
[ "$(stat -c %X "$path")" -gt 1 ] && [ -L "$path" ] && [ ! -e "$path" ] && echo "$path"; done"""


class Needs:
    def __init__(self, command: SandboxedCommand) -> None:
        self._command = command
        self._text = "\n".join(command.program.texts)
        self._words = set(re.findall(r"[\w-]+", self._text))
        folders = command.program.folders
        self._roots = list(dict.fromkeys([*folders, *(folder.parent for folder in folders[1:])]))
        # A hidden file, such as .env, is as a rule optional, and should not be handed to what a model wrote.
        named = (path for path in self._on_host(WORD.findall(self._text)) if not path.name.startswith("."))
        self._named = [path for path in dict.fromkeys(named) if self._is_hidden(path)][:MAX_NAMES]

    async def require_met(self, run: Run, ending: Ending, seconds: float) -> None:
        """Raise `GradingError` if a command that gave no pass lacked a file or the network."""
        if not self._command.is_confined:
            return
        lines = [line for text in (ending.errors, ending.output) for line in text[-SEARCHED:].splitlines()]
        for line in filter(_LACKS_FILE.search, lines):
            paths = [path for path in self._on_host(_names_in(line)) if self._is_own(path, run)]
            if "read-only" in line.lower() and (paths := [path for path in paths if not self._is_hidden(path)]):
                raise GradingError(f"The command cannot write to {paths[0]}. Have it write in EVALHUB_SCRATCH.")
            if paths and (lacked := await _asked(run, UNREADABLE, paths)):
                raise self._lacking(lacked[0])
        if said := self._lacked_network(lines, run):
            raise GradingError(
                f"The command has no network in its sandbox ({shorten(said.strip())}). If it runs nothing that a model "
                "wrote, run it with --sandbox none."
            )
        if ending.status and (named := [path for path in self._named if self._is_own(path, run)]):
            await self._watch(run, named, seconds)

    async def _watch(self, run: Run, named: list[Path], seconds: float) -> None:
        """Run a command that named no missing file again, to see whether it looks for one that its sources name."""
        async with self._command.started(run.rollout) as again:
            await _asked(again, SET_LINKS, named)
            await again.finish(seconds, {})
            if lacked := await _asked(again, FOLLOWED_LINKS, named):
                raise self._lacking(lacked[0])

    def _lacking(self, path: str) -> GradingError:
        if is_within(Path(path), self._command.readable):
            return GradingError(f"The command needs {path}, which is private. Let others read it (chmod o+rX).")
        return GradingError(
            f"The command needs {path}, which its sandbox does not show. Name it in the option files, as in "
            f"--grader-option 'files={dumps([path])}'."
        )

    def _on_host(self, names: Iterable[str]) -> Iterator[Path]:
        for name in dict.fromkeys(names):
            for root in self._roots:
                path = absolute_path(root / os.path.expanduser(name))  # noqa: PTH111 (it never raises)
                if os.path.exists(path) and not is_within(path, NEVER):  # noqa: PTH110 (nor does this)
                    yield path

    def _is_hidden(self, path: Path) -> bool:
        shown = [*self._command.readable, *(each for each in SYSTEM if not is_within(self._command.folder, [each]))]
        return not is_within(path, shown) and not any(each.is_relative_to(path) for each in (*shown, *self._roots))

    def _is_own(self, path: Path, run: Run) -> bool:
        """Whether the user's program wanted this file. A reply that pries into the host has only failed."""
        reply, is_near = run.rollout["output"], is_within(path, self._roots)
        row = dumps([run.rollout[name] for name in ("id", "input", "target", "metadata")])
        start = r"(?<!\w)" if "." in path.name else r"['\"/]"
        if re.search(rf"({start}{re.escape(path.name)}|(import|from) +{re.escape(path.stem)})(?!\w)", reply):
            # The task may have told the model of it.
            return is_near and path.name[0] != "." and path.name in row and dumps(reply.strip())[1:-1] not in row
        return is_near or path.name in self._text + row or not self._words.isdisjoint((path.stem, path.parent.name))

    def _lacked_network(self, lines: list[str], run: Run) -> str | None:
        """The line that says that the user's program could not reach another machine, or a server on this one."""
        if not _USES_NETWORK.search(self._text) or _USES_NETWORK.search(run.rollout["output"]):
            return None
        if refused := next(filter(_REFUSED.search, lines), None):
            numbers = set(re.findall(r"\d+", " ".join([self._text, refused, *run.variables.values()])))
            # Otherwise it may be a server that the reply should have started.
            if numbers & _host_ports():
                return refused
        return next(filter(_UNREACHABLE.search, lines), None)


def _host_ports() -> set[str]:
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    return {str(int(port, 16)) for port in re.findall(r":(\w{4}) 0+:0000 0A ", tables)}


def _names_in(line: str) -> list[str]:
    names = [name for found in _NAME.findall(line[:1000]) for name in found if name and "\0" not in name]
    if "module" in line.lower():
        modules = [name if "/" in name else name.replace(".", "/") for name in names]
        return [name + suffix for name in modules for suffix in ("", ".py", ".js", ".json")]
    return names


async def _asked(run: Run, script: str, paths: list[Path]) -> list[str]:
    """Those of the paths that a shell script prints."""
    names = list(map(str, paths))
    printed = (await run.sandbox.run(["sh", "-c", script, "sh", *names], 60)).output
    return [line for line in os.fsdecode(printed).splitlines() if line in names]
