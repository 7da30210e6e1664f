"""What the commands need of an installation: this machine's own, or one that `--server` names.

Every method returns a document in the REST API's shape. A run is named by its id or its name.
"""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

import click

Document = dict[str, Any]


class SuitePath(NamedTuple):
    path: Path
    reading: Document
    """The flags that say how to read it: answers, columns, sheet and encoding."""


class Hub(Protocol):
    address: str
    """Where its pages are, or "" if that is not known."""
    owner: str
    """This process's name, if it does the work that it starts."""

    def summary(self, run: str | int, grading: int | None = None) -> Document: ...

    def add_suite(self, suite: SuitePath, name: str, as_latest: bool = False) -> Document: ...


def connect() -> Hub:
    meta = click.get_current_context().meta
    if meta.get("server"):
        from evalhub.cli.remote import RemoteHub

        return RemoteHub(meta["server"], meta.get("token") or "")
    from evalhub.cli.local import LocalHub

    return LocalHub()
