"""The host's system in the place of an image: a Dockerfile's steps are tried once, and what they made is kept."""

import asyncio
import io
import posixpath
import re
import tarfile
import time
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from weakref import WeakValueDictionary

from evalhub.engine.core.archives import Archive
from evalhub.engine.core.errors import SandboxError, TooLargeError
from evalhub.engine.sandboxes.bubblewrap.dockerfile import Instruction, expanded, last_stage, with_variables
from evalhub.engine.sandboxes.bubblewrap.launch import MEGABYTE, storage_bytes
from evalhub.engine.sandboxes.bubblewrap.layout import VARIABLES, VENV
from evalhub.engine.sandboxes.bubblewrap.sandbox import (
    DEFAULT_WORKDIR,
    USE_CONTAINER,
    BubblewrapSandbox,
    absolute,
    require_root,
)
from evalhub.engine.sandboxes.sandbox import SandboxSpec

PLAIN_IMAGES = re.compile(r"(.*/)?(ubuntu|debian|python|alpine|busybox|buildpack-deps|scratch)([:@].*)?")
"""Images that hold a system and nothing of a task's own."""
NO_EFFECT = ("CMD", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD", "STOPSIGNAL", "VOLUME")
SHELLS = ("sh", "bash")
OFFLINE = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "npm_config_offline": "true"}
"""They make an installer fail at once, where it would retry for a long time."""
MAX_KEPT_BYTES = 256 * MEGABYTE


@dataclass
class StandIn:
    """How a new sandbox of one spec differs from a plain one."""

    workdir: str = DEFAULT_WORKDIR
    variables: dict[str, str] = field(default_factory=VARIABLES.copy)
    notes: list[str] = field(default_factory=list)
    failed_steps: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    files: bytes = field(default=b"", repr=False)

    def replaces(self, image: str) -> None:
        self.notes.append(f"This machine's system stood in for the image {image}, with one user and no limit on CPUs.")
        if not PLAIN_IMAGES.fullmatch(image):
            self.fails(f"FROM {image}", "whatever that image holds is missing")

    def fails(self, step: object, reason: str) -> None:
        self.failed_steps.append(str(step))
        self.notes.append(f"{step} was not carried out: {reason}")


_kept: dict[Any, StandIn] = {}
"""The least recently used come first."""
_building: WeakValueDictionary[Any, asyncio.Lock] = WeakValueDictionary()


async def stand_in_for(spec: SandboxSpec) -> StandIn:
    if not spec.context:
        plain = StandIn()
        if spec.image:
            plain.replaces(spec.image)
        return plain
    key = (spec.context.digest, spec.limits)
    lock = _building.setdefault((key, asyncio.get_running_loop()), asyncio.Lock())
    async with lock:
        kept = _kept.pop(key, None)
        found = _kept[key] = kept or await _build(spec, spec.context)
    while len(_kept) > 1 and sum(len(each.files) for each in list(_kept.values())) > MAX_KEPT_BYTES:
        _kept.pop(next(iter(_kept)), None)
    return found


async def _build(spec: SandboxSpec, context: Archive) -> StandIn:
    with tarfile.open(fileobj=io.BytesIO(context.data)) as folder:
        members = {posixpath.normpath(member.name): member for member in folder}
        if "Dockerfile" not in members or not (file := folder.extractfile(members["Dockerfile"])):
            raise SandboxError("The task's environment has no Dockerfile.")
        image, arguments, instructions = last_stage(file.read().decode("utf-8-sig", errors="replace"))
        build = _Build(folder, members, arguments, spec)
        try:
            build.made.replaces(image)
            await build.sandbox.remember()
            for instruction in instructions:
                await build.follow(instruction)
            return await build.finish()
        finally:
            await build.sandbox.aclose()


def _refusal(instruction: Instruction, what: str) -> SandboxError:
    return SandboxError(f"Dockerfile, line {instruction.line}: bubblewrap cannot do {what}. {USE_CONTAINER}")


class _Build:
    """Follows a Dockerfile in a sandbox."""

    def __init__(
        self, folder: tarfile.TarFile, members: dict[str, tarfile.TarInfo], given: dict[str, str], spec: SandboxSpec
    ) -> None:
        self._folder, self._members, self._given, self._spec = folder, members, given, spec
        self._deadline = time.monotonic() + spec.build_seconds
        self._arguments: dict[str, str] = {}
        self._shell, self._workdir = ["/bin/sh", "-c"], ""
        self.made = StandIn()
        self.sandbox = BubblewrapSandbox(SandboxSpec(limits=spec.limits))
        self.sandbox.workdir = "/"

    async def follow(self, instruction: Instruction) -> None:
        variables = self._arguments | self.made.variables
        words = instruction.words(variables)
        match instruction.name:
            case "ENV" if words and "=" not in words[0]:
                self.made.variables[words[0]] = expanded("".join(instruction.text.split(None, 1)[1:]), variables)
            case "ENV":
                self.made.variables |= {name: value for name, _, value in (word.partition("=") for word in words)}
            case "ARG":
                for name, has_value, value in (word.partition("=") for word in words):
                    self._arguments[name] = value if has_value else self._given.get(name, "")
            case "WORKDIR":
                self._workdir = self.sandbox.workdir = absolute(" ".join(words), self.sandbox.workdir)
                try:
                    await self.sandbox.arrange(folders=[self._workdir])
                except SandboxError:
                    raise _refusal(instruction, f"{instruction}, where this machine's system is read-only") from None
            case "USER":
                require_root("".join(words), f"Dockerfile, line {instruction.line}: USER")
            case "SHELL":
                self._shell = instruction.as_list() or self._shell
            case "RUN":
                await self._run(instruction, variables)
            case "COPY" | "ADD":
                await self._copy(instruction, words, variables)
            case "ENTRYPOINT":
                if any(posixpath.basename(word) not in (*SHELLS, "-c", "-l") for word in words):
                    self.made.fails(instruction, "a stand-in starts no program of its own")
            case name if name not in NO_EFFECT:
                raise _refusal(instruction, f"the instruction {name}")

    async def finish(self) -> StandIn:
        changes, files = await self.sandbox.changes(), io.BytesIO()
        try:
            made = [change.path for change in changes if change.kind != "deleted"]
            await self.sandbox.get(made, files, storage_bytes(self._spec.limits))
        except TooLargeError as error:
            raise SandboxError(f"The Dockerfile makes too much for bubblewrap. {error} {USE_CONTAINER}") from None
        self.made.files, self.made.workdir = files.getvalue(), self._workdir or DEFAULT_WORKDIR
        self.made.deleted = [change.path for change in changes if change.kind == "deleted"]
        self.made.variables = _with_python(self.made.variables)
        return self.made

    async def _run(self, instruction: Instruction, variables: dict[str, str]) -> None:
        if "mount" in instruction.flags and not re.search(r"type=(cache|tmpfs)", instruction.flags["mount"]):
            raise _refusal(instruction, f"RUN --mount={instruction.flags['mount']}")
        script, heredocs = instruction.text, instruction.heredocs
        if len(heredocs) == 1 and re.fullmatch(r"<<\S+", script):
            first = (script := heredocs[0].text).partition("\n")[0]
            words = [*first[2:].split(), "/dev/stdin"] if first.startswith("#!") else [*self._shell, script]
        else:
            script = "\n".join([script, *(each.text + each.name for each in heredocs)])
            words = instruction.as_list() or [*self._shell, script]
        given = script.encode() if words[-1] == "/dev/stdin" else b""
        seconds, variables = self._deadline - time.monotonic(), OFFLINE | _with_python(variables)
        ended = await self.sandbox.run(words, seconds, given=given, variables=variables, merge_streams=True)
        if ended.status is None:
            limit = self._spec.build_seconds
            raise SandboxError(f"Dockerfile, line {instruction.line}: the build took over {limit:g} seconds.")
        if ended.status:
            last = ended.output.decode(errors="replace").strip().rpartition("\n")[2][-200:]
            self.made.fails(instruction, f"with no network, it gave exit status {ended.status}. {last}".strip())

    async def _copy(self, instruction: Instruction, words: list[str], variables: dict[str, str]) -> None:
        for name, value in instruction.flags.items():
            if name == "chown":
                require_root(expanded(value, variables), f"Dockerfile, line {instruction.line}: --chown")
            elif name != "link" and not (name == "chmod" and re.fullmatch(r"[0-7]{3,4}", value)):
                raise _refusal(instruction, f"{instruction.name} --{name}")
        if len(words) < 2:
            raise SandboxError(f"Dockerfile, line {instruction.line}: {instruction} needs a source and a destination.")
        sources = [each for word in words[:-1] if not word.startswith("<<") for each in self._find(instruction, word)]
        target = absolute(words[-1], self.sandbox.workdir)
        if not words[-1].startswith("/"):  # the task expects to start among these files, even with no WORKDIR
            self._workdir = self.sandbox.workdir
        is_folder = words[-1].endswith("/") or (await self.sandbox.run(["test", "-d", target], 60)).status == 0
        is_folder = is_folder or len(sources) + len(instruction.heredocs) > 1
        files = [(name, list(self._contents(instruction, name))) for name in sources]
        for each in instruction.heredocs:
            text = each.text if each.is_quoted else with_variables(each.text, variables)
            files.append((each.name, [("", tarfile.TarInfo(), text.encode())]))
        for source, contents in files:
            is_one_file = [name for name, _, _ in contents] == [""]
            place = posixpath.join(target, posixpath.basename(source)) if is_one_file and is_folder else target
            folder, name = posixpath.split(place) if is_one_file else (place, "")
            try:
                await self.sandbox.put(_packed(contents, name, instruction.flags.get("chmod")), folder)
            except SandboxError as error:
                self.made.fails(instruction, str(error))

    def _find(self, instruction: Instruction, source: str) -> list[str]:
        if re.match(r"\w+://|git@", source):
            raise _refusal(instruction, f"{instruction.name} of the address {source}")
        if (pattern := absolute(source, "/")) == "/":
            return ["."]
        names = {str(each) for name in self._members for each in (PurePosixPath(name), *PurePosixPath(name).parents)}
        found = sorted(name for name in names if f"/{name}" == pattern or PurePosixPath("/", name).match(pattern))
        if not found and not re.search(r"[*?\[]", source):
            raise SandboxError(f'Dockerfile, line {instruction.line}: the environment has no "{source}" to copy.')
        return found

    def _contents(self, instruction: Instruction, source: str) -> Iterator[tuple[str, tarfile.TarInfo, bytes]]:
        """What a source holds, by names from itself. A single file has no name."""
        member = self._members.get(source)
        if member and member.issym():
            source = posixpath.normpath(posixpath.join(posixpath.dirname(source), member.linkname))
            member = self._members.get(source)
        if not member or member.isdir():
            prefix = "" if source == "." else f"{source}/"
            for name, each in self._members.items():
                if name.startswith(prefix):
                    yield name.removeprefix(prefix), each, _data(self._folder, each)
        elif instruction.name == "ADD" and tarfile.is_tarfile(io.BytesIO(data := _data(self._folder, member))):
            with tarfile.open(fileobj=io.BytesIO(data)) as packed:
                room = storage_bytes(self._spec.limits)
                for each in packed:
                    if (room := room - each.size - tarfile.BLOCKSIZE) < 0:
                        raise _refusal(instruction, f"{instruction}, which unpacks to more than the limit on storage")
                    yield each.name, each, _data(packed, each)
        else:
            yield "", member, _data(self._folder, member)


def _with_python(variables: dict[str, str]) -> dict[str, str]:
    """A Dockerfile that sets PATH anew expects to find Python in the system's folders."""
    folders = variables["PATH"].split(":")
    if f"{VENV}/bin" not in folders:
        folders.insert(next((at for at, each in enumerate(folders) if each.startswith("/usr/")), 0), f"{VENV}/bin")
    return variables | {"PATH": ":".join(folders)}


def _data(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return file.read() if member.isreg() and (file := archive.extractfile(member)) else b""


def _packed(contents: list[tuple[str, tarfile.TarInfo, bytes]], own_name: str, mode: str | None) -> io.BytesIO:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, original, data in contents:
            member = copy(original)
            member.name, member.size, member.pax_headers = name or own_name, len(data), {}
            member.mode = int(mode, 8) if mode else member.mode
            archive.addfile(member, io.BytesIO(data))
    packed.seek(0)
    return packed
