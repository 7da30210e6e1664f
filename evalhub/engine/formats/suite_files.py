"""Suites on this machine's disk, as a data file, a Python file or a folder, and a suite as one JSON document."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.python_files import load_python
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import clean, clean_text, dumps
from evalhub.engine.formats.hub.suites import folder_suite, is_dataset
from evalhub.engine.formats.images.files import Folder
from evalhub.engine.formats.images.objects import data_url_of
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.suites import SuiteFile, read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.tasks.finding import holds_tasks

ENDINGS = (".json", ".jsonl", ".yaml", ".yml")


def files_in(folder: Path) -> list[Path]:
    shown = (path for path in sorted(folder.rglob("*")) if not path.name.startswith("."))
    if not (files := [path for path in shown if path.suffix.lower() in ENDINGS and path.is_file()]):
        raise InputError(f"The folder {folder} has no JSON or YAML file.")
    return files


def is_data(path: Path) -> bool:
    """Whether the path is one file that is read as it is, and neither a folder nor Python."""
    return not path.is_dir() and path.suffix != ".py"


def read_path(
    path: Path, options: ReadOptions | None = None, answers: Source | None = None, root: Path | None = None
) -> SuiteFile:
    """`root` is the folder that a file is being read with, anywhere in which its images may lie."""
    if holds_tasks(path):
        from evalhub.engine.formats.tasks.sets import read_tasks  # other suites are read sooner without it

        return read_tasks(clean_text(path.name), path)
    if path.is_dir() and is_dataset(path):
        return folder_suite(path, options, answers)
    if path.is_dir():
        return _joined(path, [read_path(each, options, answers, path) for each in files_in(path)])
    source = Source.from_path(path) if is_data(path) else _from_python(path)
    source.image_files = Folder(root or path.parent, path.parent) if path.is_file() else None
    return read_suite(source, options, answers)


def _from_python(path: Path) -> Source:
    if not isinstance(rows := load_python(str(path)).get("rows"), list):
        raise InputError(f"{path} should define `rows`, a list of rows.")
    try:
        return Source(path.name, json.dumps(clean({"rows": rows}), default=_image_as_text).encode())
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: its rows should hold only what JSON can. {error}.") from None


def _image_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else data_url_of(value) or json.loads(dumps(value))


def _joined(folder: Path, files: list[SuiteFile]) -> SuiteFile:
    rows = [replace(row, place=file.source[-40:]) for file in files for row in file.rows]
    if len({row.id for row in rows}) < len(rows):
        ids = (f"{file.name}/{row.id}"[-200:] for file in files for row in file.rows)
        rows = [replace(row, id=id_) for row, id_ in zip(rows, ids, strict=True)]
    if len(graders := {file.grader for file in files} - {""}) > 1:
        raise InputError(f"The files in {folder} name different graders: {', '.join(sorted(graders))}.")
    name, notes = folder.resolve().name, list(dict.fromkeys(note for file in files for note in file.notes))
    return SuiteFile(
        name=name,
        source=name,
        format=f"folder of {files[0].format}",
        rows=rows,
        grader=min(graders, default=""),
        notes=notes,
        for_training=all(file.for_training for file in files),
        sent_columns={column for file in files for column in file.sent_columns},
    )


def row_document(row: Row) -> dict[str, Any]:
    """A row's fields, under the names that a suite file gives them."""
    task = row.scenario.to_dict()
    return {
        "id": row.id,
        **{name: task[name] for name in ("input", "target", "tools", "world")},
        "choices": row.scenario.choices,
        **{name: getattr(row, name) for name in ("tags", "cluster", "hint", "metadata", "rubric")},
    }


def suite_document(file: SuiteFile) -> dict[str, Any]:
    """The suite as the content of a JSON suite file."""
    if file.rows[0].scenario.archives:
        raise InputError(f"{file.source} holds coding tasks, which JSON cannot. Share the folder, or a zip file of it.")
    rules = next((asdict(row.rules) for row in file.rows if row.rubric), {})
    rows = [
        row.metadata
        | {name: value for name, value in row_document(row).items() if value and name != "metadata"}
        | ({} if row.scenario.target is None else {"target": row.scenario.target})
        | ({"rubric": [criterion.to_dict() for criterion in row.rubric]} if row.rubric else {})
        for row in file.rows
    ]
    form = {"target_is": "letter"} if any(row.scenario.choices for row in file.rows) else {}
    head = {"name": file.name, "description": file.description, "grader": file.grader, **form, **rules}
    return head | ({} if file.for_training else {"for_training": False}) | {"rows": rows}
