"""What may be named as a suite on this machine: a data file, a Python file, or a folder of files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from evalhub.cli.hub import SuitePath
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.python_files import load_python
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.read_options import NONE
from evalhub.engine.formats.suites import ReadOptions, SuiteFile, read_suite
from evalhub.engine.formats.tables import Source
from evalhub.examples import is_packaged, packaged_suite
from runs.suites.reading import suite_document

ENDINGS = (".json", ".jsonl", ".yaml", ".yml")


def files_in(folder: Path) -> list[Path]:
    shown = (path for path in sorted(folder.rglob("*")) if not path.name.startswith("."))
    if not (files := [path for path in shown if path.suffix.lower() in ENDINGS and path.is_file()]):
        raise InputError(f"The folder {folder} has no JSON or YAML file.")
    return files


def read(suite: SuitePath) -> SuiteFile:
    if suite.path.is_dir():
        return _joined(suite.path, [read(suite._replace(path=path)) for path in files_in(suite.path)])
    options = dict(suite.reading)
    answers = options.pop("answers", None)
    source = _from_python(suite.path) if suite.path.suffix == ".py" else Source.from_path(suite.path)
    return read_suite(source, ReadOptions.parse(options), Source.from_path(answers) if answers else None)


def read_named(reference: str) -> SuiteFile:
    """A path, or a packaged suite."""
    if is_packaged(reference) and not Path(reference).is_file():
        return read_suite(packaged_suite(reference))
    return read(SuitePath(Path(reference), {}))


def _from_python(path: Path) -> Source:
    if not isinstance(rows := load_python(str(path)).get("rows"), list):
        raise InputError(f"{path} should define `rows`, a list of rows.")
    try:
        return Source(path.name, dumps({"rows": rows}).encode())
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: its rows should hold only what JSON can. {error}.") from None


def _joined(folder: Path, files: list[SuiteFile]) -> SuiteFile:
    rows = [replace(row, place=file.source[-40:]) for file in files for row in file.rows]
    if len({row.id for row in rows}) < len(rows):
        ids = (f"{file.name}/{row.id}"[-200:] for file in files for row in file.rows)
        rows = [replace(row, id=id_) for row, id_ in zip(rows, ids, strict=True)]
    if len(graders := {file.grader for file in files} - {""}) > 1:
        raise InputError(f"The files in {folder} name different graders: {', '.join(sorted(graders))}.")
    name, notes = folder.resolve().name, list(dict.fromkeys(note for file in files for note in file.notes))
    sent = {column for file in files for column in file.sent_columns}
    return SuiteFile(
        name,
        name,
        f"folder of {files[0].format}",
        rows,
        grader=min(graders, default=""),
        notes=notes,
        sent_columns=sent,
    )


@contextmanager
def as_data(suite: SuitePath) -> Iterator[SuitePath]:
    """A server is sent one file, and never code."""
    if not suite.path.is_dir() and suite.path.suffix != ".py":
        yield suite
        return
    with tempfile.TemporaryDirectory() as folder:
        file = read(suite)
        (path := Path(folder, f"{suite.path.resolve().stem}.json")).write_text(dumps(suite_document(file)), "utf-8")
        turned_off = {name: NONE for name, column in suite.reading.get("columns", {}).items() if column == NONE}
        yield SuitePath(path, {"columns": turned_off})
