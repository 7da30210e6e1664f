"""Imports files and folders of this machine: in place, or to a server in batches."""

import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evalhub.client.progress import share_done
from evalhub.client.transport import Transport
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.importers.harbor_layout import RESULT, TRAJECTORY, jobs_among
from evalhub.engine.formats.traces.file import companion_of, family_of
from evalhub.operations.imports import ImportJob, ImportOptions, StartImport, WaitForImport
from evalhub.operations.uploads import Upload

MAX_BATCH_FILES = 100
MAX_BATCH_BYTES = 256 * 1024 * 1024


class _File(NamedTuple):
    path: Path
    name: str


def import_paths(transport: Transport, paths: Sequence[Path], options: ImportOptions) -> ImportJob:
    """Import and wait. If that takes several jobs, the result is the last, with the files and the runs of them all."""
    fields, jobs = options.model_dump(exclude_defaults=True), []
    with tempfile.TemporaryDirectory() as spool, share_done("Importing") as show:
        batches = [files := _files(paths, Path(spool))]
        if not transport.reads_files_in_place:
            files = _with_jobs_packed(files, Path(spool))
            batches = [files] if options.merge else _batches(files)
        if len(batches) > 1 and options.name:
            fields["name"] = f"{options.name[:199].removesuffix(':')}:"  # which makes it the start of each run's name
        for done, batch in enumerate(batches):
            request = StartImport(file=[Upload(clean_text(file.name), file.path) for file in batch], **fields)
            job = transport.call(request.reporting_to(show))
            while job.status in ("queued", "running"):
                job = transport.call(WaitForImport(job=job.id, timeout=1))
                show((done + job.progress) / len(batches))
            jobs.append(job)
    entries = [each for job in jobs for each in job.files]
    runs = list({run.id: run for job in jobs for run in job.runs}.values())
    status = "completed" if runs and all(each.outcome != "refused" for each in entries) else "failed"
    return jobs[-1].model_copy(update={"status": status, "files": entries, "runs": runs})


def _files(paths: Sequence[Path], spool: Path) -> list[_File]:
    """The files that paths name, with the companions that lie beside them. A pipe is copied into `spool`."""
    files: dict[Path, _File] = {}
    for number, path in enumerate(paths):
        if path.is_dir():
            if not (inside := list(_walk(path))):
                raise InputError(f"The folder {path} has no files.")
            files |= {
                each.resolve(): _File(each, f"{_shown(path)}/{each.relative_to(path).as_posix()}") for each in inside
            }
        elif path.is_file() and path.name == RESULT and (path.parent / TRAJECTORY).is_file():
            for name in (RESULT, TRAJECTORY):  # a Harbor trial
                files[(path.parent / name).resolve()] = _File(path.parent / name, f"./{_shown(path.parent)}/{name}")
        elif path.is_file():
            companion = Path(companion_of(path.as_posix()))
            is_twin = companion.parent != path.parent
            beside = [path, companion] if (is_twin or ".jsonl" in path.name) and companion.is_file() else [path]
            for each in beside:
                folder = f"./{_shown(each.parent)}/" if len(paths) > 1 or is_twin else ""
                files[each.resolve()] = _File(each, folder + each.name)
        elif str(path) == "-" or path.exists():  # a pipe can be read only once
            with (
                (spool / str(number)).open("wb") as kept,
                sys.stdin.buffer if str(path) == "-" else path.open("rb") as pipe,
            ):
                shutil.copyfileobj(pipe, kept)
            files[spool / str(number)] = _File(spool / str(number), "input")
        else:
            raise InputError(f"There is no file or folder {path}.")
    return list(files.values())


def _shown(folder: Path) -> str:
    """A folder's path as it was typed, so that two folders of one name stay apart."""
    return folder.as_posix() if folder.name else folder.resolve().name or "folder"


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def _with_jobs_packed(files: list[_File], spool: Path) -> list[_File]:
    """The files, with what is read of each Harbor job in one zip: its folder may hold more than a request can."""
    jobs, packed = jobs_among([(file.name.removeprefix("./"), file.path) for file in files]), []
    for number, job in enumerate(jobs):
        with zipfile.ZipFile(
            path := spool / f"{number}.zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as zipped:
            for name, index in job.read.items():
                zipped.write(files[index].path, clean_text(name))
        packed.append(_File(path, files[next(iter(job.read.values()))].name))
    members = {index for job in jobs for index in job.members}
    return [*packed, *(file for index, file in enumerate(files) if index not in members)]


def _batches(files: list[_File]) -> list[list[_File]]:
    """The files of each request. A file's companion and its family go in the same one."""
    by_name = {file.name: file for file in files}
    batches: list[dict[str, _File]] = [{}]
    families: dict[str, list[_File]] = {}
    for file in files:
        if file.name != companion_of(file.name) or family_of(file.name) != file.name:
            families.setdefault(family_of(file.name), []).append(file)
    size = 0
    for family in families.values():
        own = sum(file.path.stat().st_size for file in family)
        if batches[-1] and (len(batches[-1]) >= MAX_BATCH_FILES or size + own > MAX_BATCH_BYTES):
            batches, size = [*batches, {}], 0
        companions = filter(None, (by_name.get(companion_of(file.name)) for file in family))
        batches[-1] |= {each.name: each for each in (*family, *companions)}
        size += own
    return [list(batch.values()) or files for batch in batches]
