from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, Hub, connect
from evalhub.cli.output import DONE, UNFINISHED, print_table, result, write_out
from evalhub.cli.waiting import wait_for, wait_while
from evalhub.client.progress import say
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural, shorten
from runs.models import ACTIVE, Status

_FLIP = ("rollout", "scenario", "number", "before", "after", "reason")
command = click.Group()
force_option = click.option("--force", is_flag=True, help="Even if somebody else made the draft's last edit.")
rubric_argument = options.together(click.argument("rubric"), options.common)


def _label(version: Document) -> str:
    return f"{version['name']}@{version['version']}"


def _id(hub: Hub, reference: str, usual: str = "") -> int:
    """A bare name stands for the `usual` version, or else the latest published."""
    return int(hub.rubric(f"{reference}@{usual}" if usual and "@" not in reference else reference)["id"])


@command.command()
@click.argument("file", type=options.FILE)
@click.option("--name", default="", help="By default the one in the file, or the file's.")
@click.option("--draft", is_flag=True, help="Make it the rubric's draft, and do not publish it.")
@force_option
@options.plugin_option
@options.common
def add(file: Path, name: str, draft: bool, force: bool) -> None:
    """Publish a file as a rubric, or as the next version of one."""
    version = connect().add_rubric(file, name, draft, force)
    result(version, f"Stored {_label(version)} ({version['status']}).")


@command.command("list")
@options.common
def list_rubrics() -> None:
    """List every version of the stored rubrics."""
    versions = connect().rubrics()
    cells = ((_label(v), v["status"], len(v["criteria"]), v["scoring"], v["verdicts"]) for v in versions)
    result({"rubrics": versions}, lambda: print_table(("Rubric", "Status", "Criteria", "Scoring", "Verdicts"), cells))


@command.command()
@options.output_option
@rubric_argument
def export(rubric: str, output: Path | None) -> None:
    """Write a version as YAML: NAME, NAME@2 or NAME@draft."""
    hub = connect()
    write_out(output, hub.rubric_yaml(_id(hub, rubric)))


@command.command()
@rubric_argument
def publish(rubric: str) -> None:
    """Publish the draft, or as NAME@2 a retired version again."""
    version = (hub := connect()).publish_rubric(_id(hub, rubric, "draft"))
    result(version, f"Published {_label(version)}.")


@command.command()
@rubric_argument
def retire(rubric: str) -> None:
    """Keep new gradings from using a version. Those that have used it stay."""
    version = (hub := connect()).retire_rubric(_id(hub, rubric))
    result(version, f"Retired {_label(version)}.")


@command.command()
@force_option
@rubric_argument
def discard(rubric: str, force: bool) -> None:
    """Throw the draft away."""
    (hub := connect()).discard_rubric(_id(hub, rubric, "draft"), force)
    result({"discarded": rubric}, "Discarded the draft.")


@command.command()
@click.option("--before", metavar="NAME@VERSION", help="By default the version before it.")
@rubric_argument
def diff(rubric: str, before: str | None) -> None:
    """Print what a version changed, by default the latest."""
    found = (hub := connect()).rubric_diff(_id(hub, rubric, "latest"), _id(hub, before) if before else None)
    lines = [change["summary"] for change in found["changes"]] or ["Nothing differs."]
    result(found, "\n".join([f"From {found['before'] or 'nothing'} to {found['after']}:", *lines]))


@command.command()
@rubric_argument
def history(rubric: str) -> None:
    """Print who changed what, newest first."""
    found = (hub := connect()).rubric_history(_id(hub, rubric, "latest"))
    rows = (
        (c["created_at"], c["author"] or "command line", c["version"], "\n".join([c["action"], *c["details"]]))
        for c in found["changes"]
    )
    result(found, lambda: print_table(("When", "Who", "Version", "What"), rows))


@command.command()
@rubric_argument
def health(rubric: str) -> None:
    """Print how often each criterion is met, separates, repeats another, and agrees with people."""
    found = (hub := connect()).rubric_health(_id(hub, rubric))
    rows = (
        (
            *(
                c["number"],
                shorten(c["text"], 70),
                c["rollouts"],
                display.percent(c["met"]),
                display.figure(c["separation"]),
            ),
            f"{c['duplicate_of']}, in {c['duplicate_in']}" if c["duplicate_of"] else "",
            *(c["labels"], display.figure(c["kappa"])),
        )
        for c in found["criteria"]
    )
    result(
        found, lambda: print_table(("#", "Criterion", "Rollouts", "Met", "Separation", "Like", "Labels", "Kappa"), rows)
    )


@command.command()
@click.argument("name")
@options.internal_run_options
@click.option("--reference", help="A good answer.")
@click.option("--reference-file", type=options.FILE)
@click.option("--task", help="The question that it answers.")
@click.option("--count", type=int, help="How many criteria to ask for. By default 8.")
@options.common
def draft(reference_file: Path | None, **flags: Any) -> int:
    """Have a model write criteria from a reference answer, into the draft of the rubric NAME."""
    if bool(reference_file) == bool(flags["reference"]):
        raise InputError("Give a good answer, with either --reference or --reference-file.")
    hub, fields = connect(), flags | ({"reference": options.read_text(reference_file)} if reference_file else {})
    return see_drafted(hub, hub.draft_rubric(options.given(fields))["id"], flags["name"].strip())


def see_drafted(hub: Hub, run: int, name: str) -> int:
    """Wait for a drafting run, and print the rubric that it made."""
    [summary] = wait_for([run], None)
    for warning in summary.warnings:
        say(warning)
    is_stored = any(version["name"] == name for version in hub.rubrics())
    changes = hub.rubric_history(_id(hub, name, "latest"))["changes"] if is_stored else []
    if not any(change["action"].endswith(f"in run {run}") for change in changes):
        result({"run": summary, "rubric": None}, f"Nothing was drafted. See run {run}.")
        return UNFINISHED
    version = hub.rubric(f"{name}@latest")
    rows = ((f"{each['weight']:+g}", each["category"], each["text"]) for each in version["criteria"])
    result({"run": summary, "rubric": version}, lambda: print_table(("Weight", "Category", "Criterion"), rows))
    return DONE


@command.command()
@click.option("--scenarios", type=int, help="How many to try in each run. By default 20.")
@options.budget_option("Without it, each run's budget applies.")
@options.plugin_option
@rubric_argument
def preview(rubric: str, **flags: Any) -> int:
    """Try the draft on the runs that earlier versions graded, and print what changes."""
    hub = connect()
    started = hub.start_preview(version := _id(hub, rubric, "draft"), options.given(flags))
    wait_while([run["id"] for run in started["runs"]], lambda: hub.preview(version)["status"] in ACTIVE)
    found = hub.preview(version)
    for warning in found["warnings"]:
        say(warning)
    result(found, lambda: _print_preview(found))
    return DONE if found["status"] == Status.COMPLETED else UNFINISHED


def _print_preview(found: Document) -> None:
    runs = (
        (
            *(run["id"], run["name"], run["rollouts"], display.percent(run["before"]), display.percent(run["after"])),
            f"{display.count(run['rank_before'])} → {display.count(run['rank_after'])}",
        )
        for run in found["runs"]
    )
    print_table(("Run", "Name", "Rollouts", "Before", "After", "Rank"), runs)
    for kind, title in (("flips", "Verdicts that flip"), ("noise", "The judge's own noise, which no score counts")):
        if found[kind]:
            rows = ([f[name] for name in _FLIP] for f in found[kind])
            print(f"\n{title}:")
            print_table(("Rollout", "Scenario", "Criterion", "Before", "After", "Why"), rows)
    ranking = {True: "changes", False: "stays", None: "is not known"}[found["ranking_changed"]]
    spent = f"{found['judged']:,} judged, {found['reused']:,} reused"
    spent += "" if found["cost_usd"] is None else f", for {display.dollars(found['cost_usd'])}"
    print(f"\n{plural(found['flipped'], 'verdict')} flipped ({spent}). The ranking {ranking}.")
