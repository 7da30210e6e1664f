"""A `Hub` that also exports, rewards and trains. It is apart so that other commands start without its imports."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import click

from evalhub.cli.hub import Document, Hub, SuitePath

Rubric = str | Path | None


class Exported(NamedTuple):
    pieces: Iterator[bytes]
    counts: Callable[[], Document]
    """Of training data, once it has been read. Otherwise empty."""


class Teaching(Hub, Protocol):
    def export(
        self, run: str, format_name: str, grading: int | None, where: Document, options: Document
    ) -> Exported: ...
    def signal(self, run: str, fields: Document) -> Document: ...
    def credit(self, rollout: int, fields: Document) -> Document: ...
    def rewards(self, rubric: Rubric, fields: Document) -> Document: ...
    def stored_rubric(self, rubric: Rubric) -> str: ...

    def start_training(self, suite: str | SuitePath, rubric: Rubric, fields: Document) -> Document: ...
    def trainings(self) -> list[Document]: ...
    def training(self, training: int) -> Document: ...
    def cancel_training(self, training: int) -> Document: ...
    def resume_training(self, training: int, fields: Document) -> Document: ...
    def evaluate_training(self, training: int, fields: Document) -> Document: ...
    def delete_training(self, training: int) -> None: ...


def connect() -> Teaching:
    if (meta := click.get_current_context().meta).get("server"):
        from evalhub.cli.remote_teaching import RemoteTeaching

        return RemoteTeaching(meta["server"], meta.get("token") or "")
    from evalhub.cli.local_teaching import LocalTeaching

    return LocalTeaching()
