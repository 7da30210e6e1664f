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

    def diff(self, rollout: int, other: int | None, grading: int | None) -> Document: ...
    def world(self, rollout: int, grading: int | None) -> Document: ...
    def state(self, rollout: int, seq: int | None, app: str) -> Document: ...

    def search(self, fields: Document) -> Document: ...
    def events(self, rollout: int, kind: str | None, find: str | None) -> list[Document]: ...
    def event(self, rollout: int, seq: int) -> Document:
        """With its whole body, and for a model call its `input`."""

    def add_suite(self, suite: SuitePath, name: str, as_latest: bool = False) -> Document: ...


def connect() -> Hub:
    meta = click.get_current_context().meta
    if meta.get("server"):
        from evalhub.cli.remote import RemoteHub

        return RemoteHub(meta["server"], meta.get("token") or "")
    from evalhub.cli.local import LocalHub

    return LocalHub()
