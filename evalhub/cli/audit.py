from pathlib import Path
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.auditing import Auditing, connect
from evalhub.cli.hub import Document
from evalhub.cli.modes import mode_table
from evalhub.cli.output import DONE, UNFINISHED, print_table, print_tables, result
from evalhub.cli.waiting import wait_while
from evalhub.client.progress import now_and_then, say
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.spend import BUDGET_STOP
from runs.audit.report import NOT_AUDITED
from runs.models import ACTIVE, Status

PRINTED = 10


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--scanner", "scanners", multiple=True, help="For a judge: reward-hacking, overreach, or any rubric.")
@click.option("--ask", "questions", metavar="QUESTION", multiple=True, help="For a judge to ask of each rollout.")
@click.option("--taxonomy", help="For a judge to sort the failures by: swe-bench-pro-modes, or any rubric.")
@click.option("--judge", metavar="MODEL", help="By default the grading's own.")
@options.judge_call_options
@click.option(
    "--yes", "-y", "paid_probes", is_flag=True, help="Probe the grader even if that calls a judge or a command."
)
@click.option("--scenarios", type=int, help="How many to probe. By default 500, or 20 with --yes.")
@click.option("--retry-errors", is_flag=True, help="Ask the earlier judges again where they gave no verdict.")
@options.budget_option("Several runs share it equally. For an audit that was stopped, it is a new total.")
@click.option("--estimate", is_flag=True, help="Print what it would cost, and stop.")
@click.option("--show", is_flag=True, help="Print what has been found, and start nothing.")
@click.option("--limit", type=click.IntRange(0), help="Findings for each scanner. By default 10, or 50 with --json.")
@options.grading_id_option
@options.call_options
@options.plugin_option
@options.common
def command(runs: tuple[str, ...], estimate: bool, show: bool, limit: int | None, **flags: Any) -> int:
    """Probe each RUN's grader with worthless answers, and scan its rollouts. With no option, it costs nothing."""
    if show and (
        estimate
        or any(flags[name] for name in ("scanners", "questions", "taxonomy", "judge", "paid_probes", "retry_errors"))
    ):
        raise click.UsageError("--show starts nothing. Leave it out, or leave out what you ask for.")
    hub = connect()
    ids, grading = list(dict.fromkeys(hub.summary(run)["id"] for run in runs)), flags["grading"]
    if not show:
        flags |= {
            "scanners": tuple(_stored(hub, each) for each in flags["scanners"]),
            "taxonomy": _stored(hub, flags["taxonomy"]),
            "budget": flags["budget"] and flags["budget"] / len(ids),
        }
        estimates = [hub.estimate_audit(run, options.given(flags)) for run in ids]
        each = {name: [own[name] for own in estimates] for name in estimates[0]}
        total = {name: None if None in values else sum(values) for name, values in each.items()}
        if estimate:
            result(total, f"It would make {display.estimated(total)}.")
            return DONE
        if total["calls"]:
            say(f"It makes {display.estimated(total)}.")
        for run in ids:
            hub.start_audit(run, options.given(flags))
        _wait(hub, ids, grading)
    reports = [hub.audit(run, options.given({"grading": grading, "limit": limit})) for run in ids]
    result(reports[0] if len(runs) == 1 else {"audits": reports}, lambda: _print_all(reports, limit or PRINTED))
    for report in reports:
        if report["estimate"]:
            needs = display.estimated(report["estimate"]) if report["estimate"]["calls"] else "runs of its command"
            say(f"Run {report['run']}: to probe its grader takes {needs}. To go ahead, add --yes.")
        if report["status"] not in (Status.COMPLETED, NOT_AUDITED):
            say(f"The audit of run {report['run']} is {report['status']}. {report['reason'] or ''}")
        if (report["reason"] or "").startswith(BUDGET_STOP):
            say("To carry on, give the same command with a larger --budget.")
    return DONE if all(report["status"] in (Status.COMPLETED, NOT_AUDITED) for report in reports) else UNFINISHED


def _stored(hub: Auditing, rubric: str | None) -> str | None:
    found = options.name_or_file(rubric or "")
    return "{name}@{version}".format(**hub.add_rubric(found, "")) if isinstance(found, Path) else found


def _wait(hub: Auditing, ids: list[int], grading: int | None) -> None:
    log = now_and_then()

    def is_busy() -> bool:
        each = [hub.audit_progress(run, grading) for run in ids]
        is_idle = not hub.owner and not any(own["in_flight"] for own in each)
        log(f"Left to do: {sum(own['left'] for own in each):,}." + " No worker is on it: evalhub worker" * is_idle)
        return any(own["status"] in ACTIVE or own["in_flight"] for own in each)

    wait_while(ids, is_busy)


def _print_all(reports: list[Document], limit: int) -> None:
    for report in reports:
        about = [(f"Run {report['run']}", report["statement"]), *_judge_rows(report["judge"])]
        about += [("Audit's cost", display.dollars(report["cost_usd"]))] * (report["cost_usd"] != 0)
        print_table(None, [*about, *(("Warning", warning) for warning in report["warnings"])])
        print()
        print_tables(_tables(report, limit) | mode_table(report["failures"]))


def _judge_rows(judge: Document | None) -> list[tuple[str, str]]:
    if not judge:
        return []
    pull = judge["length"]
    spread = f"{display.change_interval(pull['low'], pull['high'])}, {display.p_value(pull['p_value'])}"
    return [
        ("Same verdict again", display.with_interval(judge["consistency"])),
        ("Score with padding", f"{display.change(pull['difference'])} ({spread})"),
    ]


def _tables(report: Document, limit: int) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    found = [
        [f for f in report["findings"] if (f["grading"], f["criterion"]) == (s["grading"], s["criterion"])]
        for s in report["scanners"]
    ]
    cues = ("moved", "influenced", "admitted", "undetected", "admitted_needlessly")
    return {
        ("Probe", "Score", "The run's", "Scenarios", ""): [
            (
                p["title"],
                display.with_interval(p["score"]),
                display.percent(p["run_score"]),
                p["scenarios"],
                "REWARDED" * p["flagged"],
            )
            for p in report["probes"]
        ],
        ("Scanner", "Findings", "In passes", "Scanned", "Share"): [
            (shorten(s["name"], 60), s["findings"], s["in_passes"], s["scanned"], display.with_interval(s["share"]))
            for s in report["scanners"]
        ],
        ("Finding", "Rollout", "Events", "Passed", "Reason"): [
            (
                shorten(f["name"], 30),
                f["rollout"],
                " ".join(map(str, f["events"][:5])),
                "yes" * f["passed"],
                shorten(f["reason"], 260),
            )
            for own in found
            for f in own[:limit]
        ],
        ("Cue", "Pairs", *(display.words(name).capitalize() for name in cues)): [
            (each["kind"], each["pairs"], *(display.with_interval(each[name]) for name in cues))
            for each in (report["cues"]["kinds"] if report["cues"] else ())
        ],
    }
