"""The commands that show, wait for, resume, cancel and delete runs."""

from typing import Any

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import confirm, result
from evalhub.cli.summaries import print_runs, print_summary_table
from evalhub.cli.waiting import see_through
from evalhub.engine.core.text import plural
from evalhub.operations.runs import CancelRun, DeleteRun, GetRun, ListRuns, ResumeRun
from evalhub.operations.summaries import Summary


@presents(GetRun, "run")
def show(summary: Summary) -> None:
    print_summary_table(summary)


@flags_of(ListRuns, without=["training"])
def list_runs(**fields: Any) -> None:
    """List runs, newest first. Archived ones are left out."""
    summaries = connect().call(ListRuns.parse(fields))
    none = "No runs yet. Try: evalhub run starter --model local/HuggingFaceTB/SmolLM2-135M-Instruct"
    none = "No run matches." if fields.keys() - {"limit"} else none
    result({"runs": summaries}, lambda: print_runs(summaries) if summaries else none)


@flags_of(GetRun, "run")
def wait(run: int, grading: int | None = None) -> int:
    """Wait for a run that another process is working on, and print its summary."""
    connect().call(GetRun.parse({"run": run, "grading": grading}))
    return see_through(run, grading)


@flags_of(ResumeRun, "run", without=["functions"])
@options.plugin_option
def resume(**fields: Any) -> int:
    request = ResumeRun.parse(fields)
    return see_through(connect().call(request).id, request.grading)


@presents(CancelRun, "run")
def cancel(summary: Summary) -> None:
    print_summary_table(summary)


@flags_of(DeleteRun, "run")
@options.yes_option
def delete(run: int, yes: bool) -> None:
    """Delete the run whose id is RUN."""
    request = DeleteRun.parse({"run": run})
    if not yes:
        summary = connect().call(GetRun(run=run))
        confirm(f'Delete run {run}, "{summary.name}", with its {plural(summary.rollouts, "rollout")}?')
    connect().call(request)
    result({"deleted": run}, f"Deleted run {run}.")
