"""The `suite` commands that validate, filter and write suites."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_tables, result
from evalhub.cli.waiting import wait_for
from evalhub.client.keywords import named_suite, store_suite
from evalhub.client.progress import inert, say
from evalhub.client.transport import R
from evalhub.engine.core.errors import EvalHubError, InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.formats.prose import SUFFIXES, read_documents
from evalhub.engine.formats.tables import Source
from evalhub.operations.base import Operation
from evalhub.operations.filters import Where
from evalhub.operations.suite_audits import (
    ALREADY_CHECKED,
    HOW_TO_CONFIRM,
    CheckSoundness,
    DraftSuite,
    PlantCues,
    SaveFromRun,
    SaveSubset,
    ValidateSuite,
)
from evalhub.operations.suites import FindSuite, ListSuites, StoredSuite

against_option = click.option("--against", metavar="SUITE", multiple=True, help="Another suite, to find overlap with.")


def _find_suite(reference: str, flags: dict[str, Any] | None = None) -> StoredSuite:
    """The suite of a name, or of a file, which is stored. The reading flags are taken out of `flags`."""
    if isinstance(named := named_suite(reference, flags or {}), int | str):
        return connect().call(FindSuite.parse({"reference": named}))
    return store_suite(connect(), named)


def _references(suites: Sequence[str]) -> list[str]:
    return [f"{suite.name}@{suite.version}" for suite in map(_find_suite, suites)]


def show_stored(suite: StoredSuite) -> None:
    result(suite, f"Stored {suite.name}@{suite.version}: {plural(suite.size, 'row')}.")


@flags_of(CheckSoundness, "suite")
@click.argument("suite")
@options.model_option
@against_option
@options.reading_options
@options.plugin_option
def validate(suite: str, against: Sequence[str] = (), **flags: Any) -> int:
    """Flag unsolved, disputed and repeated scenarios. With --model, also targets that do not fit their tasks."""
    request = ValidateSuite.parse({"suite": _find_suite(suite, flags).id, "against": _references(against)})
    try:
        check = connect().call(CheckSoundness.parse(flags | {"suite": request.suite})).id if flags else None
    except EvalHubError as error:
        if ALREADY_CHECKED not in str(error):
            raise
        say(str(error))
        check = None
    return _print_validation(request, check)


def _print_validation(request: ValidateSuite, check: int | None, **more: object) -> int:
    """Wait for the run in which a model checks the suite, print its flags, and return the exit status."""
    summaries = wait_for([check]) if check else []
    for summary in summaries:
        say(*summary.warnings)
    found = connect().call(request)
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Flag", f"Of {plural(found.scenarios, 'scenario')}"): [
            (kind, "not checked" if count is None else display.count(count)) for kind, count in found.counts.items()
        ],
        ("Scenario", "Flag", "Reason"): [(f.scenario, f.kind, shorten(f.reason, 300)) for f in found.flags],
    }
    result(dict(found) | more, lambda: print_tables(tables))
    return DONE if all(summary.status == "completed" for summary in summaries) else UNFINISHED


@flags_of(PlantCues, "suite")
@click.argument("suite")
@options.reading_options
def cues(suite: str, **flags: Any) -> None:
    """Store a multiple-choice suite with and without planted cues. Run that, and then audit it with a --judge."""
    source = _find_suite(suite, flags)
    show_stored(confirming_name(PlantCues.parse(flags | {"suite": source.id})))


@flags_of(SaveSubset, "name")
@click.option("--suite", help="Take this suite's scenarios.")
@against_option
@click.option("--run", type=RunReference(), help="Take the scenarios of this run's rollouts.")
@options.pairs_option("--where", metavar="KEY=VALUE", help="With --run. Such as outcome=failed or finding=loop.")
@click.option("--grading", type=int, help="With --run: a grading's id. By default the primary one.")
def save(**flags: Any) -> None:
    """Store some scenarios as the suite NAME, such as a run's failures for a regression suite."""
    if "run" in flags and flags.keys() <= {"name", "new_version", "run", "where", "grading"}:
        where = Where.parse(flags.pop("where", {})).model_dump(exclude_unset=True)
        show_stored(confirming_name(SaveFromRun.parse(flags | where)))
    elif "suite" in flags and flags.keys() <= SaveSubset.model_fields.keys():
        found = {"against": _references(flags.get("against", ())), "suite": _find_suite(flags["suite"]).id}
        show_stored(confirming_name(SaveSubset.parse(flags | found)))
    else:
        raise click.UsageError("Give --run with --where, or --suite with --tag, --only and --without.")


@flags_of(DraftSuite, "name", "documents")
@click.argument("documents", metavar="PATH...", nargs=-1, required=True, type=options.FILE)
@options.model_option
@click.option("--encoding", help="For files that are neither Unicode nor Windows-1252.")
def draft(documents: tuple[Path, ...], encoding: str = "", **flags: Any) -> int:
    """Have a model write the suite NAME from text, Markdown, HTML or mail files, and check it."""
    files = (Source.from_path(file) for path in documents for file in _files(path))
    texts = [each for file in files for each in read_documents(file, encoding)]
    [summary] = wait_for([confirming_name(DraftSuite.parse(flags | {"documents": texts})).id])
    say(*summary.warnings)
    if not (suite := next((each for each in connect().call(ListSuites()) if each.file == f"run {summary.id}"), None)):
        result({"run": summary, "drafted": None}, f"No new suite was stored. See run {summary.id}.")
        return UNFINISHED
    request = ValidateSuite(suite=suite.id)
    return _print_validation(request, connect().call(request).checking_run, run=summary, drafted=suite)


def _files(path: Path) -> list[Path]:
    """A file itself, or a folder's documents that are not hidden or empty."""
    if not path.is_dir():
        return [path]
    shown = (f for f in sorted(path.rglob("*")) if not any(part.startswith(".") for part in f.relative_to(path).parts))
    if not (files := [f for f in shown if f.suffix.lower() in SUFFIXES and f.is_file() and f.stat().st_size]):
        raise InputError(f"The folder {path} has no file that ends in {', '.join(SUFFIXES)}.")
    return files


def confirming_name(request: Operation[R]) -> R:
    """Carry out a request that has `new_version`. If its name is refused, ask on the terminal, if there is one."""
    try:
        return connect().call(request)
    except InputError as error:
        problem, is_taken, _ = str(error).partition(HOW_TO_CONFIRM)
        if not (is_taken and sys.stdin.isatty() and click.confirm(inert(f"{problem}Go ahead?"), err=True)):
            raise
    return connect().call(request.model_copy(update={"new_version": True}))
