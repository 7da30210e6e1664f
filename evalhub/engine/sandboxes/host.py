"""Which of the host's folders are software that a sandbox may see, and which are the user's own."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")))
SOFTWARE = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
"""The parts of a prefix, such as a virtual environment or ~/.local, that hold programs and not the user's data."""


def absolute_path(path: str | Path) -> Path:
    """A path from the root and with no "..", whose links are kept."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def software_in(prefix: Path) -> list[Path]:
    return [prefix / name for name in SOFTWARE if (prefix / name).exists()]


def private_folders() -> list[Path]:
    """The home folder and EvalHub's data folder. Neither is shown because a folder above it is."""
    data = os.environ.get("EVALHUB_HOME") or platformdirs.user_data_dir("evalhub", appauthor=False)
    return [Path(os.path.expanduser(folder)).resolve() for folder in ("~", data)]  # noqa: PTH111 (it never raises)
