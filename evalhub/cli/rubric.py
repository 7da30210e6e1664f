"""The commands that store, draft, preview, publish and export rubrics."""

from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import DONE, UNFINISHED, print_by_project, print_table, result, write_out
from evalhub.cli.waiting import wait_for, wait_while
from evalhub.client.keywords import request_fields
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.operations import rubrics
from evalhub.operations.curation import (
    DraftRubric,
    GetPreview,
    GetRubricHealth,
    RubricHealth,
    RubricPreview,
    StartPreview,
)
from evalhub.operations.summaries import ACTIVE
from evalhub.operations.uploads import Upload

command = click.Group()


def _find(reference: str, usual: str = "") -> rubrics.StoredRubric:
    """The version that a reference names. A bare name stands for the `usual` one, or else the latest published."""
    reference += f"@{usual}" if usual and "@" not in reference else ""
    return connect().call(rubrics.FindRubric.parse({"reference": reference}))


def by_name(usual: str = "") -> Any:
    """The argument RUBRIC, which is a reference, and becomes its version's id."""
    return click.argument("rubric", callback=lambda ctx, parameter, reference: _find(reference, usual).id)


@flags_of(rubrics.StoreRubric, "file", without=["reuse"], group=command)
@options.plugin_option
def add(file: str, **fields: Any) -> None:
    """Publish a file as a rubric, or as the next version of one."""
    version = connect().call(rubrics.StoreRubric.parse(fields | {"file": Upload.at(Path(file))}))
    result(version, f"Stored {version.reference} ({version.status}).")


@flags_of(rubrics.ListRubrics, only=(), group=command, name="list")
def list_rubrics() -> None:
    """List every version of the stored rubrics."""
    versions = sorted(connect().call(rubrics.ListRubrics()), key=lambda version: (version.name, -version.version))
    rows = ((v.reference, v.status, len(v.criteria), v.scoring, v.verdicts) for v in versions)
    headers = ("Rubric", "Status", "Criteria", "Scoring", "Verdicts")
    result({"rubrics": versions}, lambda: print_by_project(headers, versions, rows))


@flags_of(rubrics.ExportRubric, "rubric", group=command)
@by_name()
@options.output_option
def export(rubric: int, output: Path | None = None) -> None:
    """Write a version as YAML: NAME, NAME@2 or NAME@draft."""
    write_out(output, connect().call(rubrics.ExportRubric(rubric=rubric)).pieces)


@presents(rubrics.PublishRubric, "rubric", group=command)
@by_name("draft")
def publish(version: rubrics.StoredRubric) -> str:
    """Publish the draft, or as NAME@2 a retired version again."""
    return f"Published {version.reference}."


@presents(rubrics.RetireRubric, "rubric", group=command)
@by_name()
def retire(version: rubrics.StoredRubric) -> str:
    return f"Retired {version.reference}."


@flags_of(rubrics.DiscardRubric, "rubric", group=command)
@click.argument("rubric")
def discard(rubric: str, **fields: Any) -> None:
    """Throw the draft away."""
    connect().call(rubrics.DiscardRubric(rubric=_find(rubric, "draft").id, **fields))
    result({"discarded": rubric}, "Discarded the draft.")


@flags_of(rubrics.DiffRubric, "rubric", group=command)
@by_name("latest")
@click.option("--before", metavar="NAME@VERSION", help="By default the version before it.")
def diff(rubric: int, before: str = "") -> None:
    """Print what a version changed, by default the latest."""
    found = connect().call(rubrics.DiffRubric(rubric=rubric, before=_find(before).id if before else None))
    lines = [change.summary for change in found.changes] or ["Nothing differs."]
    result(found, "\n".join([f"From {found.before or 'nothing'} to {found.after}:", *lines]))


@presents(rubrics.GetRubricHistory, "rubric", group=command)
@by_name("latest")
def history(found: rubrics.RubricHistory) -> None:
    """Print who changed what, newest first."""
    rows = (
        (c.created_at.isoformat(), c.author or "command line", c.version, "\n".join([c.action, *c.details]))
        for c in found.changes
    )
    print_table(("When", "Who", "Version", "What"), rows)


@presents(GetRubricHealth, "rubric", group=command)
@by_name()
def health(found: RubricHealth) -> None:
    """Print how often each criterion is met, separates, repeats another, and agrees with people."""
    rows = (
        (
            *(c.number, shorten(c.text, 70), c.rollouts, display.percent(c.met), display.figure(c.separation)),
            f"{c.duplicate_of}, in {c.duplicate_in}" if c.duplicate_of else "",
            *(c.labels, display.figure(c.kappa)),
        )
        for c in found.criteria
    )
    print_table(("#", "Criterion", "Rollouts", "Met", "Separation", "Like", "Labels", "Kappa"), rows)


@flags_of(DraftRubric, "name", group=command)
@click.option("--model", help=DraftRubric.model_fields["model"].description)
@click.option("--reference", help=DraftRubric.model_fields["reference"].description)
@click.option("--reference-file", type=options.FILE)
def draft(**flags: Any) -> int:
    """Have a model write criteria from a reference answer, into the draft of the rubric NAME."""
    if ("reference_file" in flags) == bool(flags.get("reference")):
        raise InputError("Give a good answer, with either --reference or --reference-file.")
    request = DraftRubric.parse(request_fields(flags))
    return see_drafted(connect().call(request).id, request.name.strip())


def see_drafted(run: int, name: str) -> int:
    """Wait for a drafting run, print the rubric that it made, and return the exit status."""
    [summary] = wait_for([run])
    say(*summary.warnings)
    latest = _find(name, "latest") if connect().call(rubrics.ListRubrics(name=name, limit=1)) else None
    changes = connect().call(rubrics.GetRubricHistory(rubric=latest.id)).changes if latest else []
    if not latest or not any(change.action.endswith(f"in run {run}") for change in changes):
        result({"run": summary, "rubric": None}, f"Nothing was drafted. See run {run}.")
        return UNFINISHED
    rows = ((f"{each.weight:+g}", each.category, each.text) for each in latest.criteria)
    result({"run": summary, "rubric": latest}, lambda: print_table(("Weight", "Category", "Criterion"), rows))
    return DONE


@flags_of(StartPreview, "rubric", group=command)
@by_name("draft")
@options.plugin_option
def preview(rubric: int, **fields: Any) -> int:
    """Try the draft on the runs that earlier versions graded, and print what changes."""
    so_far = GetPreview(rubric=rubric)
    started = connect().call(StartPreview.parse(fields | {"rubric": rubric}))
    wait_while([run.id for run in started.runs], lambda: connect().call(so_far).status in ACTIVE)
    found = connect().call(so_far)
    say(*found.warnings)
    result(found, lambda: _print_preview(found))
    return DONE if found.status == "completed" else UNFINISHED


def _print_preview(found: RubricPreview) -> None:
    runs = (
        (
            *(run.id, run.name, run.rollouts, display.percent(run.before), display.percent(run.after)),
            f"{display.count(run.rank_before)} → {display.count(run.rank_after)}",
        )
        for run in found.runs
    )
    print_table(("Run", "Name", "Rollouts", "Before", "After", "Rank"), runs)
    tables = {"Verdicts that flip": found.flips, "The judge's own noise, which no score counts": found.noise}
    for title, flips in tables.items():
        if flips:
            print(f"\n{title}:")
            rows = ((f.rollout, f.scenario, f.number, f.before, f.after, f.reason) for f in flips)
            print_table(("Rollout", "Scenario", "Criterion", "Before", "After", "Why"), rows)
    ranking = {True: "changes", False: "stays", None: "is not known"}[found.ranking_changed]
    spent = f"{found.judged:,} judged, {found.reused:,} reused"
    spent += "" if found.cost_usd is None else f", for {display.dollars(found.cost_usd)}"
    print(f"\n{plural(found.flipped, 'verdict')} flipped ({spent}). The ranking {ranking}.")
