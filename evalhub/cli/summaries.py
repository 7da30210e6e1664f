"""A run's summary, for people."""

from evalhub import display
from evalhub.cli.output import DONE, UNFINISHED, print_by_project, print_table, result
from evalhub.client.progress import say
from evalhub.client.tables import summary_lines
from evalhub.engine.providers.spend import BUDGET_STOP
from evalhub.operations.run_labels import label_texts
from evalhub.operations.summaries import Summary


def print_summary(summary: Summary) -> None:
    result(summary, lambda: print_summary_table(summary))


def print_summary_table(summary: Summary) -> None:
    print_table(None, summary_lines(summary))


def print_runs(summaries: list[Summary], warnings: bool = False) -> None:
    if summaries:
        headers = ("Run", "Name", "Status", "Finished", "Score", "95% interval", "Errors", "Cost", "Latency")
        has_labels = any(summary.labels for summary in summaries)
        rows = ([*_cells(each), *[" ".join(label_texts(each.labels))] * has_labels] for each in summaries)
        print_by_project((*headers, *["Labels"] * has_labels), summaries, rows)
    if any(summary.covers.keys() & {"cost_usd", "latency_s"} for summary in summaries):
        print("* Over a part of the run. To see which: evalhub show RUN")
    for summary in summaries if warnings else ():
        for warning in summary.warnings:
            say(f"Run {summary.id}: {warning}")


def _cells(summary: Summary) -> list[object]:
    agent = summary.agent or ""
    return [
        *(
            summary.id,
            summary.name + f" (in {agent})" * (agent not in summary.name),
            summary.status,
            f"{summary.finished:,}/{summary.rollouts:,}",
        ),
        *(display.labelled_score(summary) + display.over(summary, "score"), display.interval(summary.score)),
        summary.errors + summary.grading_errors,
        display.dollars(summary.cost_usd) + "*" * ("cost_usd" in summary.covers),
        display.seconds(summary.latency_s) + "*" * ("latency_s" in summary.covers),
    ]


def finish(summary: Summary, grading_id: int | None) -> int:
    """Print the summary of work that was waited for, and return the exit status."""
    print_summary(summary)
    resume = f"evalhub resume {summary.id}" + (f" --grading {grading_id}" if grading_id else "")
    if summary.status == "completed":
        if summary.grading_errors or (summary.errors and not summary.imported_from):
            say(f"To repeat what ended in an error: {resume} --retry-errors")
        return DONE
    flags = " --retry-errors" if summary.status == "failed" else ""
    if (summary.reason or "").startswith(BUDGET_STOP):
        flags = " --budget USD"
    say(f"Run {summary.id} is {summary.status}. {summary.reason or ''}".rstrip())
    if not summary.imported_from or summary.status == "paused":
        say(f"To carry on: {resume}{flags}")
    return UNFINISHED
