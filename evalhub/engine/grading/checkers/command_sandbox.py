"""Gives a `command` grader's program a sandbox that looks like the folder in which EvalHub was started."""

import io
import os
import tarfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.programs import Ending, restricted_environment
from evalhub.engine.core.text import clean_text, dumps
from evalhub.engine.sandboxes.choosing import choose_backend
from evalhub.engine.sandboxes.host import SOFTWARE, SYSTEM, is_within
from evalhub.engine.sandboxes.options import BackendName
from evalhub.engine.sandboxes.programs import Program, variables_for
from evalhub.engine.sandboxes.sandbox import Limits, Sandbox, SandboxSpec

SCRATCH = "/tmp/evalhub-scratch"
MAX_COPIED_BYTES = 8 * 1024 * 1024


@dataclass
class Run:
    """One sandbox that is ready to run the command on one rollout."""

    command: "SandboxedCommand"
    sandbox: Sandbox
    rollout: dict[str, Any]
    variables: dict[str, str]

    async def finish(self, seconds: float, variables: Mapping[str, str]) -> Ending:
        status, *streams = await self.sandbox.run(
            self.command.words,
            seconds,
            given=self.rollout["output"].encode(),
            workdir=str(self.command.folder),
            variables={**self.variables, **variables},
        )
        output, errors = (without_keys(clean_text(each.decode(errors="replace"))).strip() for each in streams)
        return Ending(status, output, errors)


class SandboxedCommand:
    """A command with the files that it may see. Making one reads files, and may block for a moment."""

    def __init__(
        self, words: list[str], files: list[Path], pass_env: Sequence[str], limits: Limits, chosen: BackendName | None
    ) -> None:
        self.words, self.folder, self.program = words, Path.cwd(), Program(words)
        self._backend = choose_backend(chosen)
        self.is_confined = self._backend.name != "none"
        self._variables = (variables_for if self.is_confined else restricted_environment)(pass_env)
        self.readable = [*files, *(path for path in self.program.readable if not is_within(path, files))]
        copied = _small_files(self.readable)
        self._spec = SandboxSpec(limits=limits, readable=[path for path in self.readable if path not in copied])
        with tarfile.open(fileobj=(copies := io.BytesIO()), mode="w", dereference=True) as archive:
            for path in copied:
                archive.add(path, filter=_as_root)
        self._copies = copies.getvalue()

    @asynccontextmanager
    async def started(self, rollout: dict[str, Any]) -> AsyncIterator[Run]:
        sandbox = await self._backend.start(self._spec)
        try:
            scratch, variables = SCRATCH if self.is_confined else sandbox.workdir, dict(self._variables)
            if self.is_confined:
                await sandbox.put(io.BytesIO(self._copies))
                for folder in (str(self.folder), variables.setdefault("HOME", "/root")):
                    await sandbox.put(_archive({}), folder)
                variables["PATH"] += os.pathsep + sandbox.variables["PATH"]
            await sandbox.put(_archive({"rollout.json": dumps(rollout).encode()}), scratch)
            variables |= {"EVALHUB_ROLLOUT": str(Path(scratch, "rollout.json")), "EVALHUB_SCRATCH": scratch}
            yield Run(self, sandbox, rollout, variables)
        finally:
            await sandbox.aclose()


def _small_files(paths: list[Path]) -> set[Path]:
    """The files to copy in. That is quicker than mounting each, and lets a command write over one, as on the host."""
    folders, room, small = [path for path in paths if path.is_dir()], MAX_COPIED_BYTES, set()
    for path in paths:
        is_plain = path.is_file() and not path.is_symlink() and os.access(path, os.R_OK) and path.name not in SOFTWARE
        if is_plain and not is_within(path, [*folders, *SYSTEM, Path("/etc")]) and path.stat().st_size <= room:
            room -= path.stat().st_size
            small.add(path)
    return small


def _as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def _archive(files: dict[str, bytes]) -> io.BytesIO:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    packed.seek(0)
    return packed
