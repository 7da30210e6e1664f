"""What a client needs of an installation, whether that is in this process or behind an address."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.text import clean_text
from evalhub.operations.base import DEFAULT_PROJECT, Operation, in_project
from evalhub.operations.runs import ListRuns
from evalhub.operations.summaries import Progress, Summary

R = TypeVar("R")
Pause = Callable[[float, threading.Event], bool]
"""Waits for some seconds, or until the event is set. Returns whether to stop waiting for the work altogether."""
ShowStep = Callable[[int, dict[str, Any]], object]
"""Is given the number and the figures of each finished training step."""


class Transport(ABC):
    address: str
    """Where the installation's pages are, or "" if that is not known."""
    project = ""
    """The project of the requests that take one and name none."""
    reads_files_in_place = False
    """Whether an upload that is a path is read where it lies, and not sent."""
    is_working = False
    """Whether this client is doing work of its own, in a `working` block."""

    @abstractmethod
    def call(self, request: Operation[R]) -> R:
        """Carry out an operation. A listing gives all of its pages, up to its `limit`."""

    @abstractmethod
    def progress(self, run: int, grading: int | None) -> Progress | None:
        """A run's progress, or None if the installation cannot be reached just now."""

    def transaction(self, *uploads: object) -> AbstractContextManager[object]:
        """A block whose operations are all undone if one fails, where the transport can do that.

        `uploads` are requests for the block whose files should be read before the block begins.
        """
        return nullcontext()

    def working(self, runs: Sequence[int]) -> AbstractContextManager[Pause]:
        """A block in which the work that this client owns is done. What is left of these runs' is then paused."""
        return nullcontext(lambda seconds, interrupted: interrupted.wait(seconds))

    def train(self, training: int, should_stop: Callable[[], bool], show: ShowStep) -> bool:
        """Carry out a training job if this client owns it, and return whether it does."""
        return False

    def run_id(self, reference: str | int, project: str = "") -> int:
        """The id of a run that is given by its id, or else of the newest with that name in the project.

        With no project, the name is looked for in the default one, and then in the only other that has it.
        An archived run counts only if no other has the name.
        """
        text = clean_text(str(reference))
        # A number is never read as a name: a mistyped id must not act on some other run.
        if text.isdecimal() and len(text) <= 18 and int(text):
            return int(text)
        found: list[Summary] = []
        for only in ({}, {"archived": True}) if text and not text.isdecimal() else ():
            named = ListRuns.parse({"name": text} | only)
            if found := self.call(in_project(named.model_copy(update={"limit": 1}), project)):
                break
        if not found:
            raise NotFoundError(f"There is no run {text}.")
        if project or self.project or found[0].project == DEFAULT_PROJECT:
            return found[0].id
        newest = {each.project: each.id for each in reversed(self.call(named))}
        if len(newest) > 1 and DEFAULT_PROJECT not in newest:
            raise InputError(f"Several projects have a run {text}: {', '.join(sorted(newest))}. Name one (--project).")
        return newest.get(DEFAULT_PROJECT, found[0].id)
