"""Tasks that a client has read, as one zip file for a server: their rows, and each archive once.

So the server gets the same hashes, and none of the other files that lie in the tasks' folders.
"""

import tempfile
import zipfile
from typing import IO, Annotated, Any, cast

from pydantic import Field

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import dumps, loads, shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tables.table import MAX_FILE_BYTES
from evalhub.engine.formats.tasks.entries import Entry
from evalhub.engine.tasks.held import HeldArchives
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.engine.tasks.stored import stored_task

FORMAT = "Harbor tasks"
MANIFEST = "evalhub-tasks.json"
Label = Annotated[str, Field(min_length=1, max_length=200)]


class _PackedRow(Options):
    id: Label
    input: str
    world: dict[str, Any]
    tags: list[Label]
    metadata: dict[str, Any]


class _Manifest(Options):
    name: str
    source: str
    notes: list[str]
    for_training: bool
    rows: list[_PackedRow] = Field(min_length=1)


def packed(suite: SuiteFile) -> IO[bytes]:
    """A temporary zip file of a suite that `read_tasks` gave."""
    file, held = tempfile.TemporaryFile(), cast(HeldArchives, suite.rows[0].scenario.archives)  # noqa: SIM115
    rows = [
        {"id": r.id, "input": r.scenario.prompt, "world": r.scenario.world, "tags": r.tags, "metadata": r.metadata}
        for r in suite.rows
    ]
    head = {name: getattr(suite, name) for name in ("name", "source", "notes", "for_training")}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, dumps(head | {"rows": rows}), zipfile.ZIP_DEFLATED)
        for digest in sorted({digest for row in suite.rows for digest in stored_task(row.scenario.world).digests}):
            archive.writestr(digest, held.compressed(digest))
    file.seek(0)
    return file


def read_packed(source: str, root: Entry) -> SuiteFile:
    held, rows = HeldArchives(), []

    def read(name: str) -> bytes:
        if name not in root.children or root.children[name].size > MAX_FILE_BYTES:
            raise ValueError(f"{name} is missing, or too large")
        return root.children[name].read()

    try:
        manifest = _Manifest.parse(loads(read(MANIFEST).decode()))
        for row in manifest.rows:
            task = stored_task(row.world)
            if any(digest not in held and held.add_compressed(read(digest)) != digest for digest in task.digests):
                raise ValueError("a task's files do not have their hash")
            scenario = Scenario([Message("user", row.input)], world=task.world, archives=held)
            rows.append(Row(row.id, scenario, row.id[-40:], row.tags, metadata=row.metadata))
    except (InputError, RecursionError, ValueError) as error:
        raise InputError(f"{source} is damaged: {shorten(str(error)).rstrip('.')}. Send the tasks again.") from None
    about: dict[str, Any] = {"grader": VERIFIER, "notes": manifest.notes, "for_training": manifest.for_training}
    return SuiteFile(manifest.name, manifest.source, FORMAT, rows, **about)
