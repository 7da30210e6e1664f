"""Works through an import job's files."""

import hashlib
import logging
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.db import IntegrityError

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.importer import UnknownFormatError
from evalhub.engine.formats.importers.otlp import OnlyLogsError
from evalhub.engine.formats.tables.table import MIB
from evalhub.engine.formats.traces import limits
from evalhub.engine.formats.traces.file import TraceFile, family_of
from evalhub.operations.transfer import ImportOptions
from runs.db.bulk import OUTAGE
from runs.execution.hidden_runs import discard, publish
from runs.jobs.lease import Lease, LostError, StoppedError
from runs.models import Run
from runs.transfer.bundles.reading import is_bundle, read_bundle
from runs.transfer.imports.relatives import READ_WITH_OTHERS, Relatives
from runs.transfer.imports.runs import Drafts

logger = logging.getLogger(__name__)
WAITING, IMPORTED, KNOWN, SKIPPED, REFUSED = OUTCOMES = ("waiting", "imported", "known", "skipped", "refused")
READERS_VERSION = 2
"""Raised when importers come to read some files differently, so that a file that was imported before is read again."""


def entry(path: str, size: int) -> dict[str, Any]:
    """An item of `Import.files`.

    A file in a folder is skipped if it is not a trace. One that was named by itself is refused, and where it needs
    its folder to be told from another, its path begins with "./".
    """
    path = clean_text(path)[-500:]
    about = {"name": path.removeprefix("./"), "size": size, "in_folder": "/" in path and not path.startswith("./")}
    return about | {"outcome": WAITING, "message": "", "runs": []}


class Files:
    def __init__(self, lease: Lease, paths: Sequence[Path]) -> None:
        """`paths` has the place of each of the job's files."""
        self._lease, self._paths, self._entries = lease, paths, lease.job.files
        self._options = ImportOptions.parse(lease.job.options)
        self._starts = [0, *accumulate(each["size"] for each in self._entries)]
        self._relatives = Relatives([each["name"] for each in self._entries], paths)

    def import_all(self) -> None:
        for index, reason in self._relatives.not_alone.items():
            self._entries[index].update(outcome=SKIPPED, message=reason)
        waiting = [index for index, each in enumerate(self._entries) if each["outcome"] == WAITING]
        families: dict[object, list[int]] = {}
        for index in waiting:
            family = family_of(name := self._entries[index]["name"])
            families.setdefault(None if self._options.merge else index if family == name else family, []).append(index)
        units = list(families.values())
        for unit in units:
            try:
                runs, is_new = self._import(unit, has_company=len(units) > 1)
                outcome = {"outcome": IMPORTED if is_new else KNOWN, "runs": [run.pk for run in runs]}
            except InputError as error:
                outcome = {"outcome": REFUSED, "message": str(error)}
            except (*OUTAGE, LostError, StoppedError):
                raise
            except Exception as error:
                name = self._entries[unit[0]]["name"]
                logger.exception("Importing %s failed", name)
                outcome = {"outcome": REFUSED, "message": f"{name}: EvalHub failed on it ({error!r})."}
            discard(self._lease.job)
            for each in (self._entries[index] for index in unit):
                each.update(outcome if each["outcome"] == WAITING else {})
            self._advance(unit[-1], 1.0)

    def _open(self, index: int) -> TraceFile:
        companion = self._relatives.companion(index)
        beside = None if companion is None else self._paths[companion]
        file = TraceFile(self._paths[index], self._entries[index]["name"], beside, partial(self._advance, index))
        file.folder = {name: self._paths[each] for name, each in self._relatives.folder(index).items()}
        file.logs = {self._entries[each]["name"]: self._paths[each] for each in self._relatives.logs(index)}
        return file

    def _advance(self, index: int, share: float) -> None:
        self._lease.advance((self._starts[index] + share * self._entries[index]["size"]) / (self._starts[-1] or 1))

    def _import(self, unit: list[int], has_company: bool) -> tuple[list[Run], bool]:
        # The hash of the bytes is a short cut. The same content saved in another way is recognised once it is read.
        hashed = self._hash(unit)
        known = list(Run.objects.filter(file_digest=hashed).order_by("id"))
        if known and len(known) == known[0].file_runs:
            return known, False
        options = self._options.model_copy(update={"merge": True}) if len(unit) > 1 else self._options
        drafts = Drafts(self._lease, options, has_company)
        for index in unit:
            try:
                with self._open(index) as file:
                    if not is_bundle(file):
                        drafts.read(file)
                    elif self._options.merge:
                        raise InputError(f"{file.name}: a bundle is a whole run, and cannot be merged.")
                    else:
                        return self._publish([read_bundle(file, self._lease, self._options)], hashed)
            except UnknownFormatError as error:
                is_joined = isinstance(error, OnlyLogsError) and len(self._entries) > len(file.logs) + 1
                if not is_joined and not self._entries[index]["in_folder"]:
                    raise
                self._entries[index].update(outcome=SKIPPED, message=READ_WITH_OTHERS if is_joined else str(error))
        return self._publish(drafts.finish(), hashed)

    def _hash(self, unit: list[int]) -> str:
        whole = hashlib.sha256(repr((self._options.model, self._options.merge, READERS_VERSION)).encode())
        for index in (index for each in unit for index in self._relatives.read_with(each)):
            try:
                with self._paths[index].open("rb") as stream:
                    while self._entries[index]["size"] <= limits.MAX_FILE_BYTES and (block := stream.read(8 * MIB)):
                        whole.update(block)
                        self._lease.advance(0)
            except OSError as error:
                raise InputError(f"{self._entries[index]['name']} cannot be read: {error.strerror}.") from None
        return whole.hexdigest()

    def _publish(self, drafts: list[Run], hashed: str) -> tuple[list[Run], bool]:
        """A run that is stored already comes back as that run. `discard` then removes its draft."""
        runs = []
        with self._lease.write():
            for draft in drafts:
                same = draft if draft.draft_of is None else Run.objects.filter(origin=draft.origin).first()
                if not same:
                    draft.file_digest, draft.file_runs = hashed, len(drafts)
                    try:
                        publish(draft)
                    except IntegrityError:
                        raise InputError("The same content is being imported by another job. Try again.") from None
                runs.append((same or draft, not same))
        return [run for run, _ in runs], any(is_new for _, is_new in runs)
