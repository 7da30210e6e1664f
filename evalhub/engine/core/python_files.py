"""Running the user's Python files. Each copy of a file has its own module variables, so rollouts share no state."""

import builtins
import itertools
import runpy
import sys
import threading
import weakref
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.programs import call_function, in_thread

_numbers = itertools.count(1)
_redirecting = threading.RLock()  # standard output is the process's, so two threads must not swap it at once


class PythonFile:
    """A new copy of a Python file, and of the .py files beside it that it imports. Packages are imported as usual."""

    def __init__(self, path: str) -> None:
        file = Path(path).absolute()
        importer = _Importer(file.resolve().parent)
        weakref.finalize(self, importer.unregister)
        if str(importer.folder) not in sys.path:
            sys.path.append(str(importer.folder))
        try:
            with _redirecting, redirect_stdout(sys.stderr):
                self.names: dict[str, Any] = vars(importer.run(file))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"{path} failed to load: {error!r}") from None


class _Importer:
    """The `import` statement of one copy's modules."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._modules: dict[Path, ModuleType] = {}
        self._running = threading.RLock()

    def __call__(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if not level and _is_found_in(self.folder, name):
            return self.run(self.folder / f"{name}.py")
        return builtins.__import__(name, globals, locals, fromlist, level)

    def run(self, file: Path) -> ModuleType:
        with self._running:
            if file not in self._modules:
                module = ModuleType(f"evalhub_user_{file.stem}_{next(_numbers)}")
                vars(module).update(__file__=str(file), __builtins__=vars(builtins) | {"__import__": self})
                # dataclasses, pydantic and pickle look a class's module up by name.
                self._modules[file] = sys.modules[module.__name__] = module
                try:
                    exec(_compiled(file), vars(module))
                except BaseException:
                    del self._modules[file], sys.modules[module.__name__]
                    raise
            return self._modules[file]

    def unregister(self) -> None:
        for module in self._modules.values():
            sys.modules.pop(module.__name__, None)


@cache
def _is_found_in(folder: Path, name: str) -> bool:
    """Whether Python would import `name` from a file in `folder`, and not from an installed module of that name."""
    file = folder / f"{name}.py"
    spec = find_spec(name) if name.isidentifier() and file.is_file() else None
    return bool(spec and spec.origin and Path(spec.origin).resolve() == file.resolve())


@cache
def _compiled(file: Path) -> CodeType:
    """A file's code, read once, so that an edit during a run does not reach its later rollouts."""
    return compile(file.read_bytes(), str(file), "exec", dont_inherit=True)


@cache
def _first_copy(path: str) -> PythonFile:
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    return PythonFile(path)


def load_python(path: str) -> dict[str, Any]:
    """A file's globals, from one copy that the whole process shares. It is for looking at what the file defines."""
    return _first_copy(path).names


def forget_files() -> None:
    """Have each file read again at its next use, for a process that outlasts the user's edits."""
    _compiled.cache_clear()
    _first_copy.cache_clear()


def load_plugin(path: Path) -> None:
    """Run a file that registers extensions."""
    try:
        runpy.run_path(str(path), run_name=f"evalhub_plugin_{path.stem}")
    except Exception as error:
        raise InputError(f"The plugin {path} failed to load: {error!r}") from None


def function_in_new_copy(path: str, name: str) -> Callable[..., Awaitable[Any]]:
    """A file's function, sync or async, in a copy of the file that is made at its first call and kept for the rest."""
    copy: PythonFile | None = None

    async def call(*arguments: Any) -> Any:
        nonlocal copy
        copy = copy or await in_thread(PythonFile, path)
        return await call_function(copy.names[name], *arguments)

    return call
