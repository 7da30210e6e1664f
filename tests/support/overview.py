"""Runs with chosen scores, and the table and trends of them."""

from benchmarks.checkpoints import finish
from evalhub.operations.overview import GetTable, GetTrend
from evalhub.operations.runs import NewRun
from runs.dispatch import dispatch
from runs.execution.starting import create_run
from runs.jobs.caller import Caller

ELSEWHERE = "https://example.invalid/v1"
"""The address of models that are never called."""


def started(suite, model="a", labels=(), **fields):
    named = (
        {"model": model}
        if model in ("agent", "judge")
        else {"model": f"openai-compatible/{model}", "base_url": ELSEWHERE}
    )
    return create_run(NewRun.parse(named | {"suite": suite.pk, "labels": dict(labels)} | fields), Caller())


def scored(suite, right=1, model="a", labels=(), **fields):
    """A completed run. `right` is its rollouts' scores, or how many of the first pass."""
    run = started(suite, model, labels, **fields)
    return finish(run, [n < right for n in range(run.size)] if isinstance(right, int) else right).pk


def table(**fields):
    return dispatch(GetTable.parse(fields), Caller())


def trend(by, **fields):
    return dispatch(GetTrend.parse({"by": by} | fields), Caller())


def short(name):
    return name.replace("openai-compatible/", "")


def cells(**fields):
    """Each cell's run, by its row and column."""
    return {(short(cell.model), cell.suite): cell.run for cell in table(**fields).cells}


def lines(by, **fields):
    """Each series' runs, by its suite and family."""
    return {
        (each.suite, short(each.family)): [point.run for point in each.points] for each in trend(by, **fields).series
    }
