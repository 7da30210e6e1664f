"""Which of an import job's files are read together with which others."""

from collections.abc import Sequence
from pathlib import Path

from evalhub.engine.formats.importers.harbor_layout import jobs_among
from evalhub.engine.formats.importers.otlp import begins_with_logs
from evalhub.engine.formats.traces.file import companion_of
from evalhub.operations.imports import PART_OF_JOB, READ_WITH_OTHERS


class RelatedFiles:
    """The relations among an import job's files, each of which is named by its index in the job."""

    def __init__(self, names: Sequence[str], paths: Sequence[Path]) -> None:
        self._names = names
        self._by_name = {name: index for index, name in enumerate(names)}
        jobs = jobs_among(list(zip(names, paths, strict=True)))
        self._folders = {next(iter(job.read.values())): job.read for job in jobs}
        companions = map(self.companion, range(len(names)))
        self.skipped = {index: READ_WITH_OTHERS for index in companions if index is not None}
        """The files that are never imported by themselves, each with the reason."""
        self.skipped |= {index: PART_OF_JOB for job in jobs for index in job.members if index not in self._folders}
        others = (index for index in range(len(names)) if index not in self.skipped and len(names) > 1)
        self._logs = [index for index in others if begins_with_logs(paths[index])]

    def companion(self, index: int) -> int | None:
        found = self._by_name.get(companion_of(self._names[index]))
        return None if found == index else found

    def folder(self, index: int) -> dict[str, int]:
        """The files of the Harbor job that this one stands for, by name."""
        return self._folders.get(index, {})

    def logs(self, index: int) -> list[int]:
        """The other files of OTLP log records, any of which may belong to this one's spans."""
        return [each for each in self._logs if each != index]

    def read_with(self, index: int) -> list[int]:
        """The file itself, and every other on which its runs may depend."""
        found = (index, self.companion(index), *self.folder(index).values(), *self.logs(index))
        return [each for each in dict.fromkeys(found) if each is not None]
