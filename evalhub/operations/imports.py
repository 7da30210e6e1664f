"""Importing other tools' traces, and bundles."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, model_validator

from evalhub.engine.core.text import clean_text
from evalhub.operations.base import Id, InProject, Listing, Operation, Result, Route, Time
from evalhub.operations.run_labels import Labelled
from evalhub.operations.runs import RunName, Waiting
from evalhub.operations.summaries import RunStatus, Summary
from evalhub.operations.uploads import File

READ_WITH_OTHERS = "It is read with the traces that it describes."
PART_OF_JOB = "It is a part of a Harbor job."
"""With READ_WITH_OTHERS, the message of a file that is skipped although its format is known."""


class ImportOptions(Labelled):
    name: RunName = ""
    """The run's name, or the start of each if there are several. By default the benchmark and the model, or the
    file's name."""
    model: str = Field(default="", max_length=400)
    """In place of the one that a file names. A bundle keeps its own."""
    merge: bool = False
    """Make one run of all the files, as for a folder with one trajectory in each."""


class ImportedFile(Result):
    name: str
    outcome: Literal["waiting", "imported", "known", "skipped", "refused"]
    """A file is "known" if it had been imported before."""
    message: str
    """Why it was skipped or refused."""
    runs: list[int]


class ImportJob(Result):
    id: int
    status: RunStatus
    """Failed if any file was refused, or none was a trace."""
    progress: float
    """From 0 to 1."""
    url: str
    files: list[ImportedFile]
    runs: list[Summary]
    """Empty in a list of imports."""
    created_at: Time


class StartImport(ImportOptions, InProject, Operation[ImportJob]):
    """Upload other tools' traces, or bundles. It returns once they are kept. Then ask the import's `wait`."""

    route = Route("POST imports/", "runs.transfer.imports.jobs:import_uploads", "researcher", 202, sends_location=True)
    file: list[File] = Field(min_length=1)
    path: list[str] = []
    """Each file's path in its folder, since a form drops the folders from a file's name."""
    _on_progress: Callable[[float], object] = bool

    @model_validator(mode="after")
    def _has_every_path(self) -> Self:
        if self.path and len(self.path) != len(self.file):
            raise ValueError('give a "path" for every "file", or for none')
        return self

    @property
    def names(self) -> list[str]:
        return self.path or [clean_text(file.name) for file in self.file]

    def for_sending(self) -> Self:
        return self.model_copy(update={"path": self.names})

    def reporting_to(self, show: Callable[[float], object]) -> Self:
        """Have `show` called with the share done, if the files are read in this process before the call returns."""
        self._on_progress = show
        return self

    def report_progress(self, share: float) -> None:
        self._on_progress(share)


class ListImports(InProject, Listing[ImportJob]):
    """Imports, newest first, without their runs' summaries."""

    route = Route("GET imports/", "runs.transfer.imports.jobs:list_imports")


class GetImport(Operation[ImportJob]):
    route = Route("GET imports/{job}/", "runs.transfer.imports.jobs:get_import")
    job: Id


class WaitForImport(Waiting, GetImport):
    """The import, as soon as it is neither queued nor running, or when the time is up."""

    route = Route("GET imports/{job}/wait/", "runs.transfer.imports.jobs:wait_for_import")
