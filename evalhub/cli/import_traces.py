import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import BAD_INPUT, DONE, result
from evalhub.cli.summaries import print_runs, print_summary
from evalhub.client.progress import say, share_done
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text, plural
from evalhub.engine.formats.importers.harbor_layout import RESULT, TRAJECTORY, jobs_among
from evalhub.engine.formats.traces.file import companion_of
from runs.transfer.imports.files import IMPORTED, KNOWN, REFUSED, SKIPPED
from runs.transfer.imports.jobs import LocalFile
from runs.transfer.imports.relatives import NO_OWN_RUN

MANY_RUNS = 10


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.FILE)
@click.option("--name", help="The run's name, or the start of each if there are several.")
@click.option("--model", help="In place of the one that a file names. A bundle keeps its own.")
@click.option("--merge", is_flag=True, help="Make one run of all the files, as for one trajectory in each.")
@options.plugin_option
@options.common
def command(paths: tuple[Path, ...], **flags: Any) -> int:
    """Import other tools' traces, or bundles, from files and folders. The format is detected from the content.

    Each file is stored whole or not at all, and one that was imported before adds nothing.
    """
    hub = connect()
    with tempfile.TemporaryDirectory() as spool, share_done("Importing") as show:
        files = _files(paths, Path(spool))
        if click.get_current_context().meta.get("server"):
            files = _with_jobs_packed(files, Path(spool))
        job = hub.import_files(files, options.given(flags), show)
    problems = _report(job)
    runs = job["runs"]
    document = {"runs": runs, "files": job["files"]}
    if problems:
        document["error"] = {"code": "invalid", "message": " ".join(problems)}
    result(document, lambda: print_summary(runs[0]) if len(runs) == 1 else print_runs(runs, warnings=True))
    return BAD_INPUT if problems else DONE


def _files(paths: tuple[Path, ...], spool: Path) -> list[LocalFile]:
    files: dict[Path, LocalFile] = {}
    for number, path in enumerate(paths):
        if path.is_dir():
            if not (inside := list(_walk(path))):
                raise InputError(f"The folder {path} has no files.")
            files |= {
                each.resolve(): LocalFile(each, f"{_shown(path)}/{each.relative_to(path).as_posix()}")
                for each in inside
            }
        elif path.is_file() and path.name == RESULT and (path.parent / TRAJECTORY).is_file():
            for name in (RESULT, TRAJECTORY):  # a Harbor trial
                files[(path.parent / name).resolve()] = LocalFile(path.parent / name, f"./{_shown(path.parent)}/{name}")
        elif path.is_file():
            companion = Path(companion_of(path.as_posix()))
            is_twin = companion.parent != path.parent
            beside = [path, companion] if (is_twin or ".jsonl" in path.name) and companion.is_file() else [path]
            for each in beside:
                folder = f"./{_shown(each.parent)}/" if len(paths) > 1 or is_twin else ""
                files[each.resolve()] = LocalFile(each, folder + each.name)
        elif str(path) == "-" or path.exists():  # a pipe can be read only once
            with (
                (spool / str(number)).open("wb") as kept,
                sys.stdin.buffer if str(path) == "-" else path.open("rb") as pipe,
            ):
                shutil.copyfileobj(pipe, kept)
            files[spool / str(number)] = LocalFile(spool / str(number), "input")
        else:
            raise InputError(f"There is no file or folder {path}.")
    return list(files.values())


def _with_jobs_packed(files: list[LocalFile], spool: Path) -> list[LocalFile]:
    """Each Harbor job as one zip of the files that are read, since its folder may hold more than a request can."""
    jobs, packed = jobs_among([(file.name.removeprefix("./"), file.path) for file in files]), []
    for number, job in enumerate(jobs):
        with zipfile.ZipFile(
            path := spool / f"{number}.zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as zipped:
            for name, index in job.read.items():
                zipped.write(files[index].path, clean_text(name))
        packed.append(LocalFile(path, files[next(iter(job.read.values()))].name))
    members = {index for job in jobs for index in job.members}
    return [*packed, *(file for index, file in enumerate(files) if index not in members)]


def _shown(folder: Path) -> str:
    """As it was typed, so that two folders of one name stay apart."""
    return folder.as_posix() if folder.name else folder.resolve().name or "folder"


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def _report(job: Document) -> list[str]:
    """Say what became of the files, and return the problems."""
    outcomes = Counter(each["outcome"] for each in job["files"])
    problems = list(dict.fromkeys(each["message"] for each in job["files"] if each["outcome"] == REFUSED))
    skipped = [each for each in job["files"] if each["outcome"] == SKIPPED and each["message"] not in NO_OWN_RUN]
    if not problems and not job["runs"]:
        problems = [f"No file is in a format that EvalHub imports. {skipped[0]['message'] if skipped else ''}".strip()]
    elif skipped:
        names = ", ".join(each["name"] for each in skipped[:5]) + (", and more" if len(skipped) > 5 else "")
        say(f"Skipped {plural(len(skipped), 'file')} of no known format: {names}")
    for problem in problems:
        say(f"Error: {problem}")
    if job["runs"]:
        known = (
            f" {plural(outcomes[KNOWN], 'file')} had been imported before: those runs stay as they are."
            if outcomes[KNOWN]
            else ""
        )
        say(f"Imported {plural(outcomes[IMPORTED], 'file')}.{known}")
    if sum(run["rollouts"] == 1 for run in job["runs"]) >= MANY_RUNS:
        say("Many of these runs have one rollout. To make one run of a folder of trajectories, add --merge.")
    return problems
