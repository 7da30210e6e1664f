"""The `suite` commands that validate, filter and write suites."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_tables, result
from evalhub.cli.waiting import wait_for
from evalhub.client.audits import find_suite, start_task_runs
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
    SuiteValidation,
    TaskRunSettings,
    TaskSetting,
    ValidateSuite,
    ValidateTasks,
)
from evalhub.operations.suites import ListSuites, StoredSuite

against_option = click.option("--against", metavar="SUITE", multiple=True, help="Another suite, to find overlap with.")


def _find_suite(reference: str, flags: dict[str, Any] | None = None) -> StoredSuite:
    return find_suite(connect(), reference, flags or {})


def _references(suites: Sequence[str]) -> list[str]:
    return [f"{suite.name}@{suite.version}" for suite in map(_find_suite, suites)]


def show_stored(suite: StoredSuite) -> None:
    result(suite, f"Stored {suite.name}@{suite.version}: {plural(suite.size, 'row')}.")


class _ValidateFlags(TaskRunSettings, CheckSoundness):
    """The flags of `suite validate`."""


@flags_of(_ValidateFlags, "suite")
@click.argument("suite")
@options.model_option
@against_option
@click.option("--show", is_flag=True, help="Print what stored runs show, and run no coding task.")
@options.reading_options
@options.plugin_option
def validate(suite: str, against: Sequence[str] = (), show: bool = False, **flags: Any) -> int:
    """Flag unsolved, disputed and repeated scenarios. With --model, also targets that do not fit their tasks.

    Coding tasks are run with the oracle and no-op agents, and those that do not give 1 and 0 are set aside.
    """
    stored = _find_suite(suite, flags).id
    of_tasks = {name: flags.pop(name) for name in flags.keys() - CheckSoundness.model_fields.keys()}
    trials = ValidateTasks.parse(of_tasks | {"suite": stored, "limit": flags.get("limit")})
    if show and (flags or of_tasks.keys() - TaskSetting.model_fields.keys()):
        raise click.UsageError("--show starts nothing. Leave it out, or leave out what you ask for.")
    request = trials.part(ValidateSuite).model_copy(update={"against": _references(against)})
    found = connect().call(request)
    if of_tasks and not found.tasks:
        raise InputError(f"--{min(of_tasks).replace('_', '-')} is for coding tasks, and {suite} has none.")
    runs = [] if found.tasks and flags.keys() <= {"limit"} else _check(flags, stored)
    runs += start_task_runs(connect(), trials) if found.tasks and not show else []
    return _print_validation(request, runs, None if runs else found)


def _check(flags: dict[str, Any], suite: int) -> list[int]:
    """Start the run in which a model checks the suite, if the flags ask for one and there is anything left to check."""
    try:
        return [connect().call(CheckSoundness.parse(flags | {"suite": suite})).id] if flags else []
    except EvalHubError as error:
        if ALREADY_CHECKED not in str(error):
            raise
        say(str(error))
        return []


def _print_validation(
    request: ValidateSuite, runs: list[int], found: SuiteValidation | None = None, **more: object
) -> int:
    """Wait for the runs that check the suite, print its flags, and return the exit status."""
    summaries = wait_for(runs) if runs else []
    found = found or connect().call(request)
    # A run of broken tasks alone has failed, and that is a finding, which the flags report.
    controls = found.tasks.runs if found.tasks else []
    is_over = [each.status == "completed" or (each.status == "failed" and each.id in controls) for each in summaries]
    for summary, has_ended in zip(summaries, is_over, strict=True):
        say(*summary.warnings * (summary.id not in controls or not has_ended))
    result(dict(found) | more, partial(_print_flags, found))
    return DONE if all(is_over) else UNFINISHED


def _print_flags(found: SuiteValidation) -> None:
    counts: list[tuple[object, ...]] = [
        (kind, "not checked" if count is None else display.count(count)) for kind, count in found.counts.items()
    ]
    tables = {
        ("Flag", f"Of {plural(found.scenarios, 'scenario')}"): counts,
        ("Scenario", "Flag", "Reason", *["Set aside", "Rollout"] * bool(found.tasks)): [
            (
                each.scenario,
                each.kind,
                shorten(each.reason, 300),
                *(("yes" * each.set_aside, each.url or "") if found.tasks else ()),
            )
            for each in found.flags
        ],
    }
    print_tables(tables)
    if found.tasks:
        print(found.tasks.statement)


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
    check = connect().call(request).checking_run
    return _print_validation(request, [check] if check else [], run=summary, drafted=suite)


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
