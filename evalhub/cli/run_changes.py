"""The commands that label, rename, archive and repeat runs."""

from collections.abc import Sequence
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, read_pairs
from evalhub.cli.output import DONE, UNFINISHED, confirm, print_table, result
from evalhub.cli.summaries import print_runs
from evalhub.cli.waiting import see_through, wait_for
from evalhub.client.keywords import storing
from evalhub.client.progress import say
from evalhub.display import model_label
from evalhub.engine.core.text import plural
from evalhub.operations.run_changes import MAX_RERUNS, EditedRun, EditRun, EditRuns, Rerun, RerunMany
from evalhub.operations.run_labels import label_texts
from evalhub.operations.runs import ListRuns, RunSearch
from evalhub.operations.summaries import Summary

LABEL = "label."
_LABELS = click.Argument(["labels"], metavar="KEY=VALUE")


def _read_filter(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    given, known = read_pairs(ctx, parameter, pairs), [name for name in RunSearch.model_fields if name != "labels"]
    labels = {name.removeprefix(LABEL): given.pop(name) for name in list(given) if name.startswith(LABEL)}
    for name, value in given.items():
        if name not in known:
            raise click.BadParameter(f'"{name}" is not one of {", ".join(known)}. For a label, write {LABEL}{name}.')
        if not value.strip():  # as a shell leaves it for a variable that is not set, which must not widen the filter
            raise click.BadParameter(f'"{name}" has no value.')
    return given | ({"labels": labels} if labels else {})


where_option = options.pairs_option(
    "--where",
    metavar="FIELD=VALUE",
    read=_read_filter,
    help="In place of RUN, every run with this label.KEY, suite, model, owner or status. Can be repeated.",
)
runs_argument = click.argument("runs", nargs=-1, metavar="RUN...")


def _chosen(runs: Sequence[str], where: dict[str, Any] | None) -> dict[str, Any]:
    return {"runs": list(map(connect().run_id, runs))} | ({"where": where} if where else {})


def _edit(runs: Sequence[str], where: dict[str, Any] | None, **edit: Any) -> None:
    """Carry out an edit. With --json, one run that was named gives its summary, and any others give a list."""
    if len(runs) == 1 and not where:
        summary = connect().call(EditRun.parse({"run": connect().run_id(runs[0])} | edit))
        result(summary, lambda: _print([summary]))
    else:
        edited = connect().call(EditRuns.parse(_chosen(runs, where) | edit))
        result(edited, lambda: _print(edited.runs))


def _print(runs: Sequence[EditedRun | Summary]) -> None:
    rows = ((run.id, run.name, " ".join(label_texts(run.labels)), "yes" * run.archived) for run in runs)
    print_table(("Run", "Name", "Labels", "Archived"), rows)


@flags_of(EditRuns, only=())
@click.argument("words", nargs=-1, metavar="RUN... KEY=VALUE...")
@click.option("--remove", metavar="KEY", multiple=True, help="Take this label off. Can be repeated.")
@where_option
def label(words: Sequence[str] = (), remove: Sequence[str] = (), where: dict[str, Any] | None = None) -> None:
    """Add labels to runs, or give them other values. A run's other labels stay."""
    first = 0 if where else 1  # which is a run, even if its name has an equals sign
    start = next((place for place, word in enumerate(words) if place >= first and "=" in word), len(words))
    if start == len(words) and not remove:
        raise click.UsageError("Give a label as KEY=VALUE after the run, such as step=2000, or --remove KEY.")
    labels = read_pairs(click.get_current_context(), _LABELS, tuple(words[start:]))
    _edit(words[:start], where, labels=labels, remove_labels=list(remove))


@flags_of(EditRuns, only=())
@runs_argument
@click.argument("name")
@where_option
def rename(name: str, runs: Sequence[str] = (), where: dict[str, Any] | None = None) -> None:
    """Give a run another name.

    For several runs, NAME is a pattern in which {name}, {id}, {model}, {suite} and {label.KEY} stand for each one's.
    """
    _edit(runs, where, name=name)


@flags_of(EditRuns, only=())
@runs_argument
@where_option
def archive(runs: Sequence[str] = (), where: dict[str, Any] | None = None) -> None:
    """Leave runs out of lists, tables and menus. Their links and ids still work, and nothing is deleted."""
    _edit(runs, where, archived=True)


@flags_of(EditRuns, only=())
@runs_argument
@where_option
def unarchive(runs: Sequence[str] = (), where: dict[str, Any] | None = None) -> None:
    """Bring archived runs back into lists, tables and menus."""
    _edit(runs, where and where | {"archived": True}, archived=False)


@flags_of(Rerun, without=(*options.SPELLED_OTHERWISE, "grader", "run"))
@runs_argument
@where_option
@options.yes_option
@options.run_shorthands
def rerun(runs: Sequence[str] = (), where: dict[str, Any] | None = None, yes: bool = False, **flags: Any) -> int:
    """Run RUN again, with every setting that it had but for those given. Waits, then prints the summary.

    A flag counts even at its default, as in --samples 1, and --reset NAME unsets any setting.
    With --scenario or --others it is a trial on a few rows, which `rerun TRIAL --all-scenarios` takes to all.
    """
    if len(runs) == 1 and not where:
        with storing(connect(), Rerun, flags | {"run": connect().run_id(runs[0])}) as fields:
            started = connect().call(Rerun.parse(fields))
        _announce(started)
        status = see_through(started.id)
        if started.trial:
            say(f"To read the replies beside the old ones: evalhub outputs {started.rerun_of} {started.id}")
            say(f"To run it on all rows: evalhub rerun {started.id} --all-scenarios")
        return status
    if own := flags.keys() & {"idempotency_key", "scenarios", "others", "mix", "all_scenarios"}:
        flag = "scenario" if "scenarios" in own else min(own).replace("_", "-")
        raise click.UsageError(f"--{flag} is for one run at a time.")
    chosen = _chosen(runs, where)
    if where and not runs and not yes and (found := connect().call(ListRuns.parse(where | {"limit": MAX_RERUNS + 1}))):
        if len(found) <= MAX_RERUNS and len({run.project for run in found}) == 1:
            size = plural(sum(run.rollouts for run in found), "rollout")
            confirm(f"Repeat {plural(len(found), 'run')}, of {size} in all?")
        chosen = {"runs": sorted(run.id for run in found)}
    with storing(connect(), RerunMany, flags | chosen) as fields:
        ids = list(map(_announce, connect().call(RerunMany.parse(fields)).runs))
    summaries = wait_for(ids)
    result({"runs": summaries}, lambda: print_runs(summaries))
    return DONE if all(each.status == "completed" for each in summaries) else UNFINISHED


def _announce(run: Summary) -> int:
    size = plural(run.rollouts, "rollout")
    relation = "is a trial of" if run.trial else "repeats"
    say(f"Run {run.id} {relation} run {run.rerun_of}: {size} of {run.suite} on {model_label(run)}")
    return run.id
