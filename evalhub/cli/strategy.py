from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import print_table, print_tables, result
from evalhub.cli.suite_audit import confirming_name
from evalhub.engine.core.text import plural, shorten
from evalhub.operations.strategies import GetSteps, GetStrategyReport, SaveBuffer, StrategyReport, StrategyStep


@flags_of(SaveBuffer, "run")
@click.argument("run", type=RunReference(), required=False)
@click.option("--save-buffer", "name", metavar="NAME", help="Store an iterating run's buffer as a suite.")
@click.option("--rollout", type=int, help="Print this rollout's steps, in place of a run's report.")
def command(**fields: Any) -> None:
    given = fields.keys() - {"grading"}
    if given == {"rollout"}:
        found = connect().call(GetSteps.parse(fields))
        headers = ("Step", "Rollout", "Role", "After", "Score", "Tokens", "Remark", "Text")
        rows = list(map(_step_cells, found.steps))
        result(found, (lambda: print_table(headers, rows)) if rows else f"Rollout {fields['rollout']} has no steps.")
    elif given == {"run"}:
        report = connect().call(GetStrategyReport.parse(fields))
        result(report, lambda: _print(report))
    elif given >= {"run", "name"} and "rollout" not in given:
        suite = confirming_name(SaveBuffer.parse(fields))
        result(suite, f"Stored {suite.name}@{suite.version}, with {plural(suite.size, 'scenario')}.")
    else:
        raise click.UsageError("Give RUN, RUN --save-buffer NAME [--size N], or --rollout ID.")


def _step_cells(step: StrategyStep) -> list[object]:
    remarks = ["chosen" * step.chosen, "reused" * bool(step.reused_from), step.remark]
    return [
        *(step.step, step.id, step.role, ", ".join(map(str, step.after))),
        *(display.percent(step.score) + " (reference-free)" * step.reference_free, display.count(step.tokens)),
        *(", ".join(filter(None, remarks)), shorten(step.preview, 80)),
    ]


def _print(report: StrategyReport) -> None:
    about = {
        "Strategy": f"{report.strategy} with {report.attempts} attempts",
        "Steps": f"{report.steps:,}, of which {report.reused:,} were taken from another run",
        "Grader's feedback": "used" if report.uses_feedback else "not used",
        "Scores": "reference-free" if report.reference_free else None,
        "Curves": f"over {report.covers}" if report.covers else None,
        "Net corrections": report.net_corrections,
        "Draft rubrics": report.drafts.count or None,
    }
    print_table(None, [(name, value) for name, value in about.items() if value is not None])
    print()
    print_tables(
        {
            ("Attempts", "Score", "95% interval", "pass@k", "Tokens each", "Cost each", "Latency"): [
                (
                    *(point.attempts, display.percent(point.score.mean), display.interval(point.score)),
                    display.percent(report.ceiling_at(point.attempts)),
                    *(show(getattr(point.each, name)) for name, show in display.MEASURES.items()),
                )
                for point in report.points
            ],
            ("", "Count", "Share", "95% interval"): [
                (f.title, f"{f.count:,} of {f.total:,}", display.percent(f.share.mean), display.interval(f.share))
                for f in report.figures.values()
            ],
            ("Mistake", "First try", "Last try"): [
                (display.words(each.kind), each.before, each.after) for each in report.mistakes
            ],
            ("Rollout", "A reflection that worked"): [
                (each.rollout, shorten(each.text, 300)) for each in report.reflections
            ],
            ("Rollout", "Scenario", "Step", "Reward variance"): [
                (each.rollout, each.scenario, each.step, f"{each.variance:.3f}") for each in report.buffer
            ],
        }
    )
