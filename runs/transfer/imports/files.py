"""Imports the files of one import job, and records each one's outcome."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.db import IntegrityError

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.importer import UnknownFormatError
from evalhub.engine.formats.importers.harbor_layout import jobs_among
from evalhub.engine.formats.importers.otlp import OnlyLogsError, begins_with_logs
from evalhub.engine.formats.tables.table import MIB
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.file import TraceFile, companion_of, family_of
from evalhub.operations.imports import PART_OF_JOB, READ_WITH_OTHERS, ImportOptions
from runs.db.bulk import OUTAGE
from runs.execution.hidden_runs import delete_hidden, publish_run
from runs.execution.run_labels import add_missing_labels, change_labels
from runs.jobs.lease import Lease, LostError, StoppedError
from runs.models import Import, Run
from runs.transfer.bundles.reading import is_bundle, read_bundle
from runs.transfer.imports.runs import RunBuilder

logger = logging.getLogger(__name__)
WAITING, IMPORTED, KNOWN, SKIPPED, REFUSED = "waiting", "imported", "known", "skipped", "refused"
SAVE_SECONDS = 0.5
READERS_VERSION = 2
"""Raise this when importers come to read some files differently, so that files imported before are read again."""


def entry(path: str, size: int) -> dict[str, Any]:
    """An item of `Import.files`.

    A file in a folder is skipped if it is not a trace. One that was named by itself is refused, and where it needs
    its folder to be told from another, its path begins with "./".
    """
    path = clean_text(path)[-500:]
    about = {"name": path.removeprefix("./"), "size": size, "in_folder": "/" in path and not path.startswith("./")}
    return about | {"outcome": WAITING, "message": "", "runs": []}


class RelatedFiles:
    """Which of an import job's files are read together with which others. Each is named by its index in the job."""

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


class FileImporter:
    def __init__(self, lease: Lease[Import], paths: Sequence[Path], show: Callable[[float], object] = bool) -> None:
        """`paths` has the place of each of the job's files, and `show` is told the progress, from 0 to 1."""
        self._lease, self._paths, self._entries = lease, paths, lease.job.files
        self._show, self._saved_at = show, time.time()
        self._options = ImportOptions.parse(lease.job.options)
        self._starts = [0, *accumulate(each["size"] for each in self._entries)]
        self._related = RelatedFiles([each["name"] for each in self._entries], paths)

    def import_all(self) -> None:
        for index, reason in self._related.skipped.items():
            self._entries[index].update(outcome=SKIPPED, message=reason)
        waiting = [index for index, each in enumerate(self._entries) if each["outcome"] == WAITING]
        families: dict[object, list[int]] = {}
        for index in waiting:
            family = family_of(name := self._entries[index]["name"])
            families.setdefault(None if self._options.merge else index if family == name else family, []).append(index)
        for unit in families.values():
            try:
                runs, is_new = self._import(unit, has_other_runs=len(families) > 1)
                outcome = {"outcome": IMPORTED if is_new else KNOWN, "runs": [run.pk for run in runs]}
            except InputError as error:
                outcome = {"outcome": REFUSED, "message": str(error)}
            except (*OUTAGE, LostError, StoppedError):
                raise
            except Exception as error:
                name = self._entries[unit[0]]["name"]
                logger.exception("Importing %s failed", name)
                outcome = {"outcome": REFUSED, "message": f"{name}: EvalHub failed on it ({error!r})."}
            delete_hidden(self._lease.job)
            for each in (self._entries[index] for index in unit):
                each.update(outcome if each["outcome"] == WAITING else {})
            self._advance(unit[-1], 1.0)

    def _open(self, index: int) -> TraceFile:
        companion = self._related.companion(index)
        beside = None if companion is None else self._paths[companion]
        file = TraceFile(self._paths[index], self._entries[index]["name"], beside, partial(self._advance, index))
        file.folder = {name: self._paths[each] for name, each in self._related.folder(index).items()}
        file.logs = {self._entries[each]["name"]: self._paths[each] for each in self._related.logs(index)}
        return file

    def _advance(self, index: int, share: float) -> None:
        """Note the progress in one file, and now and then store it. It is cheap enough to call for every record."""
        self._lease.check()
        job, done = self._lease.job, self._starts[index] + share * self._entries[index]["size"]
        job.progress = max(job.progress, done / (self._starts[-1] or 1))
        self._show(job.progress)
        # Saving renews the lease, so it goes by the same wall clock, which jumps when a laptop wakes.
        if abs(time.time() - self._saved_at) > SAVE_SECONDS:
            self._lease.save(progress=job.progress)
            self._saved_at = time.time()

    def _import(self, unit: list[int], has_other_runs: bool) -> tuple[list[Run], bool]:
        # The hash of the bytes is a short cut. The same content saved in another way is recognised once it is read.
        hashed = self._hash(unit)
        known = list(Run.objects.filter(file_digest=hashed).order_by("id"))
        if known and len(known) == known[0].file_runs:
            with self._lease.write():
                add_missing_labels([run.pk for run in known], self._options.labels)
            return known, False
        options = self._options.model_copy(update={"merge": True}) if len(unit) > 1 else self._options
        builder = RunBuilder(self._lease, options, has_other_runs)
        for index in unit:
            try:
                with self._open(index) as file:
                    if not is_bundle(file):
                        builder.read(file)
                    elif self._options.merge:
                        raise InputError(f"{file.name}: a bundle is a whole run, and cannot be merged.")
                    else:
                        return self._publish([read_bundle(file, self._lease, self._options)], hashed)
            except UnknownFormatError as error:
                is_joined = isinstance(error, OnlyLogsError) and len(self._entries) > len(file.logs) + 1
                if not is_joined and not self._entries[index]["in_folder"]:
                    raise
                self._entries[index].update(outcome=SKIPPED, message=READ_WITH_OTHERS if is_joined else str(error))
        return self._publish(builder.finish(), hashed)

    def _hash(self, unit: list[int]) -> str:
        whole = hashlib.sha256(repr((self._options.model, self._options.merge, READERS_VERSION)).encode())
        for index in (index for each in unit for index in self._related.read_with(each)):
            try:
                with self._paths[index].open("rb") as stream:
                    while self._entries[index]["size"] <= limits.MAX_FILE_BYTES and (block := stream.read(8 * MIB)):
                        whole.update(block)
                        self._advance(0, 0.0)
            except OSError as error:
                raise InputError(f"{self._entries[index]['name']} cannot be read: {error.strerror}.") from None
        return whole.hexdigest()

    def _publish(self, built: list[Run], hashed: str) -> tuple[list[Run], bool]:
        """Publish hidden runs. One whose content is stored already stays hidden, and the stored run is returned."""
        runs = []
        with self._lease.write():
            for run in built:
                same = run if run.draft_of is None else Run.objects.filter(origin=run.origin).first()
                if not same:
                    run.file_digest, run.file_runs = hashed, len(built)
                    try:
                        publish_run(run)
                    except IntegrityError:
                        raise InputError("The same content is being imported by another job. Try again.") from None
                (add_missing_labels if same else change_labels)([(same or run).pk], self._options.labels)
                runs.append((same or run, not same))
        return [run for run, _ in runs], any(is_new for _, is_new in runs)
