from collections import Counter
from pathlib import Path
from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import BAD_INPUT, DONE, result
from evalhub.cli.summaries import print_runs, print_summary
from evalhub.client.importing import import_paths
from evalhub.client.progress import say
from evalhub.engine.core.text import plural
from evalhub.operations.imports import PART_OF_JOB, READ_WITH_OTHERS, ImportJob, ImportOptions

MANY_RUNS = 10


@flags_of(ImportOptions)
@click.argument("paths", nargs=-1, required=True, type=options.FILE)
@options.plugin_option
def command(paths: tuple[Path, ...], **fields: Any) -> int:
    """Import other tools' traces, or bundles, from files and folders. The format is detected from the content.

    Each file is stored whole or not at all, and one that was imported before adds nothing.
    """
    job = import_paths(connect(), paths, wanted := ImportOptions.parse(fields))
    problems, runs = _report(job, bool(wanted.labels)), job.runs
    for run in runs:
        for key in (key for key, value in wanted.labels.items() if run.labels.get(key, value) != value):
            say(f"Run {run.id} keeps its label {key}={run.labels[key]}. To change it: evalhub label {run.id} KEY=VALUE")
    error = {"error": {"code": "invalid", "message": " ".join(problems)}} if problems else {}
    result(
        {"runs": runs, "files": job.files, **error},
        lambda: print_summary(runs[0]) if len(runs) == 1 else print_runs(runs, warnings=True),
    )
    return BAD_INPUT if problems else DONE


def _report(job: ImportJob, is_labelled: bool) -> list[str]:
    """Say what became of the files, and return the problems."""
    outcomes = Counter(each.outcome for each in job.files)
    problems = list(dict.fromkeys(each.message for each in job.files if each.outcome == "refused"))
    skipped = [
        each for each in job.files if each.outcome == "skipped" and each.message not in (READ_WITH_OTHERS, PART_OF_JOB)
    ]
    if not problems and not job.runs:
        problems = [f"No file is in a format that EvalHub imports. {skipped[0].message if skipped else ''}".strip()]
    elif skipped:
        names = ", ".join(each.name for each in skipped[:5]) + (", and more" if len(skipped) > 5 else "")
        say(f"Skipped {plural(len(skipped), 'file')} of no known format: {names}")
    for problem in problems:
        say(f"Error: {problem}")
    if job.runs:
        known = f" {plural(outcomes['known'], 'file')} had been imported before: those runs stay as they are."
        known += " They gain any label that they lack." * is_labelled
        say(f"Imported {plural(outcomes['imported'], 'file')}.{known if outcomes['known'] else ''}")
    if sum(run.rollouts == 1 for run in job.runs) >= MANY_RUNS:
        say("Many of these runs have one rollout. To make one run of a folder of trajectories, add --merge.")
    return problems
