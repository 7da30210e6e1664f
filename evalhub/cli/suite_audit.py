"""The `suite` commands that validate, filter and write suites."""

from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from evalhub import display
from evalhub.cli import connection, options
from evalhub.cli.auditing import Auditing, connect
from evalhub.cli.hub import Document
from evalhub.cli.naming import confirming_name, new_version_option
from evalhub.cli.output import DONE, UNFINISHED, print_tables, result
from evalhub.cli.waiting import wait_for
from evalhub.client.progress import say
from evalhub.engine.audit.cues import CUES
from evalhub.engine.core.errors import EvalHubError, InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.formats.prose import SUFFIXES, read_documents
from evalhub.engine.formats.tables import Source
from evalhub.operations.audits import CHECKED, Flag
from evalhub.operations.suites import ListSuites
from runs.models import Status

FLAG = click.Choice(get_args(Flag))
against_option = click.option("--against", metavar="SUITE", multiple=True, help="Another suite, to find overlap with.")


def _found(hub: Auditing, reference: str, flags: dict[str, Any] | None = None) -> Document:
    suite = options.named_suite(reference, flags or {})
    return hub.find_suite(suite) if isinstance(suite, str) else hub.add_suite(suite, "")


def _references(hub: Auditing, suites: tuple[str, ...]) -> list[str]:
    return ["{name}@{version}".format(**_found(hub, each)) for each in suites]


def show_stored(suite: Document) -> None:
    result(suite, f"Stored {suite['name']}@{suite['version']}: {plural(suite['size'], 'row')}.")


@click.command()
@click.argument("suite")
@against_option
@options.internal_run_options
@click.option("--limit", type=int, help="How many rows the model checks. By default 1,000.")
@options.reading_options
@options.plugin_option
@options.common
def validate(suite: str, against: tuple[str, ...], **flags: Any) -> int:
    """Flag unsolved, disputed and repeated scenarios. With --model, also targets that do not fit their tasks."""
    hub = connect()
    id_, others = _found(hub, suite, flags)["id"], _references(hub, against)
    try:
        checks = [hub.check_soundness(id_, fields)["id"]] if (fields := options.given(flags)) else []
    except EvalHubError as error:
        if CHECKED not in str(error):
            raise
        say(str(error))
        checks = []
    return _validated(hub, id_, checks, others, {})


def _validated(hub: Auditing, suite: int, checks: list[int], against: list[str], more: Document) -> int:
    summaries = wait_for(checks, None) if checks else []
    for warning in (warning for summary in summaries for warning in summary.warnings):
        say(warning)
    found = hub.validate(suite, {"against": against})
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Flag", f"Of {plural(found['scenarios'], 'scenario')}"): [
            (kind, "not checked" if count is None else display.count(count)) for kind, count in found["counts"].items()
        ],
        ("Scenario", "Flag", "Reason"): [(f["scenario"], f["kind"], shorten(f["reason"], 300)) for f in found["flags"]],
    }
    result(found | more, lambda: print_tables(tables))
    return DONE if all(summary.status == Status.COMPLETED for summary in summaries) else UNFINISHED


@click.command()
@click.argument("suite")
@click.option("--cue", "kinds", type=click.Choice(list(CUES)), multiple=True, help="By default every kind.")
@click.option("--name", help="By default SUITE-cues.")
@click.option("--limit", type=int, help="Use only the first questions. By default 1,000.")
@new_version_option
@options.reading_options
@options.common
def cues(suite: str, **flags: Any) -> None:
    """Store a multiple-choice suite with and without planted cues. Run that, and then audit it with a --judge."""
    id_ = _found(hub := connect(), suite, flags)["id"]
    show_stored(confirming_name(partial(hub.plant_cues, id_), options.given(flags)))


@click.command()
@click.argument("name")
@click.option("--run", help="Take the scenarios of this run's rollouts.")
@options.pairs_option("--where", "where", "With --run. Such as outcome=failed or finding=loop.")
@options.grading_id_option
@click.option("--suite", help="Take this suite's scenarios.")
@click.option("--tag", help="With --suite.")
@click.option("--only", type=FLAG, multiple=True, help="With --suite: keep those with this flag.")
@click.option("--without", type=FLAG, multiple=True, help="With --suite: drop those with this flag.")
@against_option
@new_version_option
@options.common
def save(name: str, run: str | None, suite: str | None, where: Document, grading: int | None, **flags: Any) -> None:
    """Store some scenarios as the suite NAME, such as a run's failures for a regression suite."""
    hub, fields = connect(), options.given(flags) | {"name": name}
    if run and not suite and fields.keys() <= {"name", "new_version"}:
        show_stored(confirming_name(partial(hub.save_from_run, hub.summary(run)["id"], grading, where), fields))
    elif suite and not run and not where and not grading:
        fields |= {"against": _references(hub, flags["against"])}
        show_stored(confirming_name(partial(hub.save_subset, _found(hub, suite)["id"]), fields))
    else:
        raise click.UsageError("Give --run with --where, or --suite with --tag, --only and --without.")


@click.command()
@click.argument("name")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.FILE)
@options.internal_run_options
@click.option("--count", type=int, help="Questions for each passage. By default 2.")
@click.option("--passages", type=int, help="The most passages to use. By default 100.")
@click.option("--encoding", default="", help="For files that are neither Unicode nor Windows-1252.")
@new_version_option
@options.common
def draft(paths: tuple[Path, ...], encoding: str, **flags: Any) -> int:
    """Have a model write the suite NAME from text, Markdown, HTML or mail files, and check it."""
    documents = [
        each for path in paths for file in _files(path) for each in read_documents(Source.from_path(file), encoding)
    ]
    hub = connect()
    started = confirming_name(hub.draft_suite, options.given(flags) | {"documents": documents})
    [summary] = wait_for([started["id"]], None)
    for warning in summary.warnings:
        say(warning)
    if not (
        suite := next(
            (
                each
                for each in [s.model_dump(mode="json") for s in connection.connect().call(ListSuites())]
                if each["file"] == f"run {summary.id}"
            ),
            None,
        )
    ):
        result({"run": summary, "drafted": None}, f"No new suite was stored. See run {summary.id}.")
        return UNFINISHED
    check = hub.validate(suite["id"], {})["checking_run"]
    return _validated(hub, suite["id"], [check] if check else [], [], {"run": summary, "drafted": suite})


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    shown = (
        each for each in sorted(path.rglob("*")) if not any(p.startswith(".") for p in each.relative_to(path).parts)
    )
    if not (
        files := [each for each in shown if each.suffix.lower() in SUFFIXES and each.is_file() and each.stat().st_size]
    ):
        raise InputError(f"The folder {path} has no file that ends in {', '.join(SUFFIXES)}.")
    return files
