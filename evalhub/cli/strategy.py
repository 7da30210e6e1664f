from functools import partial
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.naming import confirming_name, new_version_option
from evalhub.cli.output import print_table, print_tables, result
from evalhub.engine.core.text import plural, shorten


@click.command()
@click.argument("run", required=False)
@click.option("--rollout", type=options.ID, help="Print this rollout's steps, in place of a run's report.")
@click.option("--save-buffer", "name", metavar="NAME", help="Store an iterating run's buffer as a suite.")
@click.option("--size", type=int, help="The most histories to store. By default 100.")
@new_version_option
@options.grading_id_option
@options.common
def command(run: str | None, rollout: int | None, name: str | None, grading: int | None, **flags: Any) -> None:
    if bool(run) == bool(rollout) or (name is not None and not run) or (options.given(flags) and name is None):
        raise click.UsageError("Give RUN, RUN --save-buffer NAME [--size N], or --rollout ID.")
    if rollout:
        found = connect().steps(rollout, grading)
        headers = ("Step", "Rollout", "Role", "After", "Score", "Tokens", "Remark", "Text")
        rows = list(map(_step_cells, found["steps"]))
        result(found, (lambda: print_table(headers, rows)) if rows else f"Rollout {rollout} has no steps.")
    elif name is not None:
        suite = confirming_name(
            partial(connect().save_buffer, str(run), grading), options.given(flags | {"name": name})
        )
        result(suite, f"Stored {suite['name']}@{suite['version']}, with {plural(suite['size'], 'scenario')}.")
    else:
        report = connect().strategy(str(run), grading)
        result(report, lambda: _print(report))


def _step_cells(step: Document) -> list[object]:
    remarks = ["chosen" * step["chosen"], "reused" * bool(step["reused_from"]), step["remark"]]
    return [
        *(step["step"], step["id"], step["role"], ", ".join(map(str, step["after"]))),
        *(display.percent(step["score"]) + " (reference-free)" * step["reference_free"], display.count(step["tokens"])),
        *(", ".join(filter(None, remarks)), shorten(step["preview"], 80)),
    ]


def _print(report: Document) -> None:
    ceiling = {point["attempts"]: point["score"]["mean"] for point in report["ceiling"]}
    about = {
        "Strategy": display.strategy_label(report),
        "Steps": f"{report['steps']:,}, of which {report['reused']:,} were taken from another run",
        "Grader's feedback": "used" if report["uses_feedback"] else "not used",
        "Scores": "reference-free" if report["reference_free"] else None,
        "Curves": f"over {report['covers']}" if report["covers"] else None,
        "Net corrections": report["net_corrections"],
        "Draft rubrics": report["drafts"]["count"] or None,
    }
    print_table(None, [(name, value) for name, value in about.items() if value is not None])
    print()
    print_tables(
        {
            ("Attempts", "Score", "95% interval", "pass@k", "Tokens each", "Cost each", "Latency"): [
                (
                    *(point["attempts"], display.percent(point["score"]["mean"]), display.interval(point["score"])),
                    display.percent(ceiling.get(point["attempts"])),
                    *(show(point["each"][name]) for name, show in display.MEASURES.items()),
                )
                for point in report["points"]
            ],
            ("", "Count", "Share", "95% interval"): [
                (
                    f["title"],
                    f"{f['count']:,} of {f['of']:,}",
                    display.percent(f["share"]["mean"]),
                    display.interval(f["share"]),
                )
                for f in report["figures"].values()
            ],
            ("Mistake", "First try", "Last try"): [
                (display.words(each["kind"]), each["before"], each["after"]) for each in report["mistakes"]
            ],
            ("Rollout", "A reflection that worked"): [
                (each["rollout"], shorten(each["text"], 300)) for each in report["reflections"]
            ],
            ("Rollout", "Scenario", "Step", "Reward variance"): [
                (each["rollout"], each["scenario"], each["step"], f"{each['variance']:.3f}")
                for each in report["buffer"]
            ],
        }
    )
