"""A file system in memory. No path in it is ever opened on the real one."""

import base64
import posixpath
from collections.abc import Iterator
from typing import Any

from pydantic import Field, field_validator

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, Surroundings, read, write
from evalhub.engine.worlds.apps.comparing import PATH, SAME
from evalhub.engine.worlds.apps.records import Record

MAX_DEPTH = 24


def _parts(path: str) -> list[str]:
    parts = [part for part in posixpath.normpath(f"/{path.strip()}").split("/") if part]
    if len(parts) > MAX_DEPTH:
        raise ToolError(f"A path can be {MAX_DEPTH} folders deep at most.")
    return parts


class Entry(Record):
    name: str = ""
    type: str = "directory"
    content: str | None = None
    children: list["Entry"] = []

    @property
    def is_folder(self) -> bool:
        return self.type == "directory"

    def child(self, name: str) -> "Entry | None":
        return next((child for child in self.children if child.name == name), None)

    def folder(self, parts: list[str]) -> "Entry":
        """The folder at this path, which is made if it is not there."""
        if not self.is_folder:
            raise ToolError(f'"{self.name}" is a file, and not a folder.')
        if parts and not self.child(parts[0]):
            self.children.append(Entry(name=parts[0]))
        return below.folder(parts[1:]) if parts and (below := self.child(parts[0])) else self

    def put(self, path: str, content: str | None) -> None:
        *above, name = _parts(path) or [""]
        folder = self.folder(above)
        if not name or ((old := folder.child(name)) and old.is_folder):
            raise ToolError(f'"{path}" is a folder.')
        folder.children = [child for child in folder.children if child.name != name]
        folder.children.append(Entry(name=name, type="file", content=content))

    def lines(self, depth: int = 0) -> Iterator[str]:
        for child in sorted(self.children, key=lambda child: child.name):
            yield "  " * depth + child.name + "/" * child.is_folder
            yield from child.lines(depth + 1)


class Disk(Record):
    files: Entry = Field(default_factory=Entry)

    @field_validator("files", mode="before")
    @classmethod
    def _from_paths(cls, files: Any) -> Any:
        """The files may be written as {path: text}, with null for an empty folder."""
        if not isinstance(files, dict) or "children" in files:
            return files
        root = Entry()
        try:
            for path, content in files.items():
                root.folder(_parts(path)) if content is None else root.put(path, str(content))
        except ToolError as error:
            raise ValueError(str(error)) from None
        return root


class Files(App[Disk]):
    """The user's files and folders."""

    def _find(self, path: str) -> Entry | None:
        entry: Entry | None = self.state.files
        for part in _parts(path):
            entry = entry and entry.child(part)
        return entry

    def _get(self, path: str) -> Entry:
        if not (entry := self._find(path)):
            raise ToolError(f'There is no file or folder "{path}".')
        return entry

    def file(self, path: str) -> Entry:
        if (entry := self._get(path)).is_folder:
            raise ToolError(f'"{path}" is a folder.')
        return entry

    def _above(self, path: str) -> Entry:
        if not (parts := _parts(path)):
            raise ToolError("That cannot be done to the top folder.")
        return self._get("/".join(parts[:-1])).folder([])

    @read
    def ls(self, path: str = ".", detail: bool = False) -> list[Any]:
        """The paths in a folder, with their types and sizes if `detail` is set."""
        entry, parts = self._get(path), _parts(path)
        paths = sorted("/".join([*parts, child.name]) for child in entry.children) if entry.is_folder else [path]
        return [self.info(each) if detail else each for each in paths]

    @read
    def tree(self, path: str = ".") -> str:
        """Everything under a folder."""
        return "\n".join(self._get(path).lines()) or "It is empty."

    @read
    def cat(self, path: str) -> str:
        """A file's whole text."""
        if (content := self.file(path).content) is None:
            raise ToolError(f'The scenario does not hold the contents of "{path}".')
        return content

    @read
    def read_document(self, file_path: str, max_lines: int = 20) -> str:
        """The first lines of a document."""
        lines, shown = self.cat(file_path).splitlines(), max(max_lines, 0)
        return "\n".join(lines[:shown] + [f"[{len(lines) - shown} more lines]"] * (len(lines) > shown))

    @read
    def info(self, path: str) -> dict[str, Any]:
        """A path's type and size."""
        entry = self._get(path)
        size = None if entry.content is None else len(entry.content.encode())
        return {"name": "/".join(_parts(path)), "type": entry.type, "size": size}

    @read
    def exists(self, path: str) -> bool:
        """Whether there is such a file or folder."""
        return self._find(path) is not None

    @read
    def display(self, path: str) -> bool:
        """Show a file to the user."""
        return bool(self.file(path))

    @write(path=PATH, mode=SAME)
    def open(self, path: str, mode: str = "rb") -> str:
        """Open a file. The mode "w" makes an empty one. To read one, use cat."""
        if "w" in mode or ("a" in mode and not self.exists(path)):
            self._above(path).put(_parts(path)[-1], "")
        return f"Opened {self.file(path).name}."

    @write(path=PATH)
    def mkdir(self, path: str, create_parents: bool = True, create_recursive: bool = False) -> None:
        """Make a folder."""
        if not create_parents and not create_recursive:
            self._above(path)
        self.makedirs(path)

    @write(path=PATH)
    def makedirs(self, path: str, exist_ok: bool = False) -> None:
        """Make a folder, and those above it."""
        if self.exists(path) and not exist_ok:
            raise ToolError(f'"{path}" already exists.')
        self.state.files.folder(_parts(path))

    @write(path1=PATH, path2=PATH)
    def mv(self, path1: str, path2: str, recursive: bool = False) -> None:
        """Move or rename path1 to path2."""
        entry, source = self._get(path1), self._above(path1)
        if (there := self._find(path2)) and there.is_folder:
            path2 = f"{path2}/{entry.name}"
        if self.exists(path2):
            raise ToolError(f'"{path2}" already exists.')
        if _parts(path2)[: len(_parts(path1))] == _parts(path1):
            raise ToolError("A folder cannot be moved into itself.")
        target = self._above(path2)
        source.children.remove(entry)
        entry.name = _parts(path2)[-1]
        target.children.append(entry)

    @write(path=PATH, recursive=SAME)
    def rm(self, path: str, recursive: bool = False) -> None:
        """Delete a file, or with `recursive` a folder and all that is in it."""
        if (entry := self._get(path)).children and not recursive:
            raise ToolError(f'"{path}" is not empty. Set recursive to delete it all.')
        self._above(path).children.remove(entry)


def _files(world: Surroundings) -> Files:
    if not (files := next((app for app in world.apps.values() if isinstance(app, Files)), None)):
        raise ToolError("This device has no files.")
    return files


def attach(world: Surroundings, paths: list[str] | None) -> dict[str, str]:
    """Each file's name, and its contents in base 64."""
    entries = (_files(world).file(path) for path in paths or ())
    return {entry.name: base64.b64encode((entry.content or "").encode()).decode() for entry in entries}


def download(world: Surroundings, attachments: dict[str, str], folder: str) -> list[str]:
    if not attachments:
        raise ToolError("It has no attachment.")
    paths = {name: "/".join([*_parts(folder), *_parts(name)[-1:]]) for name in attachments}
    for name, encoded in attachments.items():
        try:
            content = base64.b64decode(encoded, validate=True).decode()
        except ValueError:  # not text
            content = None
        _files(world).state.files.put(paths[name], content)
    return list(paths.values())
