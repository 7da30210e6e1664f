"""The commands that audit runs, and print their failure modes."""

from functools import partial
from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.cheats import cheat_tables, cheat_text
from evalhub.cli.connection import connect
from evalhub.cli.flags import RunReference, flags_of
from evalhub.cli.output import DONE, UNFINISHED, print_table, print_tables, result
from evalhub.cli.rubric import see_drafted
from evalhub.cli.waiting import wait_while
from evalhub.client.keywords import stored_rubric
from evalhub.client.progress import now_and_then, say
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.spend import BUDGET_STOP
from evalhub.operations.audit_reports import NOT_AUDITED, Audit, AuditEstimate, FailureModes, JudgeReliability
from evalhub.operations.audits import (
    CompareAudits,
    EstimateAudit,
    GetAudit,
    GetAuditProgress,
    ListCheats,
    ProposeTaxonomy,
    StartAudit,
)
from evalhub.operations.summaries import ACTIVE

PRINTED = 10
STARTS_WORK = ("scanners", "questions", "taxonomy", "judge", "paid_probes", "retry_errors")
FINISHED = ("completed", NOT_AUDITED)


@flags_of(StartAudit, "run")
@click.argument("run", nargs=-1, required=True, type=RunReference())
@click.option("--estimate", is_flag=True, help="Print what it would cost, and stop.")
@click.option("--show", is_flag=True, help="Print what has been found, and start nothing.")
@click.option("--limit", type=click.IntRange(0), help="Findings for each scanner. By default 10, or 50 with --json.")
@click.option("--cheat", help="Print this cheat's script, and what the tests printed on each task. It starts nothing.")
@options.plugin_option
def command(run: tuple[int, ...], estimate: bool, show: bool, limit: int | None = None, **flags: Any) -> int:
    """Probe each RUN's grader with worthless answers, and scan its rollouts. With no option, it costs nothing.

    On coding tasks, the probes are scripted cheats, which take time in sandboxes. A scanner or a taxonomy may be a
    rubric file. Several runs share the budget equally.
    """
    cheat = flags.pop("cheat", "")
    if (show or cheat) and (estimate or any(map(flags.get, STARTS_WORK))):
        flag = "--show" if show else "--cheat"
        raise click.UsageError(f"{flag} starts nothing. Leave it out, or leave out what you ask for.")
    ids, grading = list(dict.fromkeys(run)), flags.get("grading")
    if cheat:
        found = (connect().call(ListCheats(run=id_, grading=grading, cheat=cheat)) for id_ in ids)
        tried = [each for own in found for each in own.cheats]
        result({"cheats": tried}, cheat_text(tried))
        return DONE
    if not show:
        total = _estimate(requests := _requests(ids, flags))
        if estimate:
            result(total, f"It would make {display.estimated(total)}.")
            return DONE
        if total.calls or total.cheat_rollouts:
            say(f"It makes {display.estimated(total)}.")
        for request in requests:
            connect().call(request)
        _wait(ids, grading)
    asked = {"grading": grading} | ({} if limit is None else {"limit": limit})
    reports = [connect().call(GetAudit.parse(asked | {"run": each})) for each in ids]
    result(reports[0] if len(run) == 1 else {"audits": reports}, lambda: _print_all(reports, limit or PRINTED))
    for report in reports:
        if report.estimate:
            is_known = report.estimate.calls or report.estimate.cheat_rollouts
            needs = display.estimated(report.estimate) if is_known else "runs of its command"
            say(f"Run {report.run}: to probe its grader takes {needs}. To go ahead, add --yes.")
        if report.status not in FINISHED:
            say(f"The audit of run {report.run} is {report.status}. {report.reason or ''}")
        if (report.reason or "").startswith(BUDGET_STOP):
            say("To carry on, give the same command with a larger --budget.")
    return DONE if all(report.status in FINISHED for report in reports) else UNFINISHED


def _requests(ids: list[int], flags: dict[str, Any]) -> list[StartAudit]:
    """A request for each run, with its share of the budget. The rubric files that the flags name are stored."""

    def rubrics_for(run: int) -> dict[str, Any]:
        store = partial(stored_rubric, connect(), reuse=False, run=run)
        return {"scanners": list(map(store, flags.get("scanners", ()))), "taxonomy": store(flags.get("taxonomy", ""))}

    fields = flags | {"budget": (budget := flags.get("budget")) and budget / len(ids)}
    return [StartAudit.parse(fields | rubrics_for(run) | {"run": run}) for run in ids]


def _estimate(requests: list[StartAudit]) -> AuditEstimate:
    each = [connect().call(request.part(EstimateAudit)) for request in requests]
    costs = [own.cost_usd for own in each if own.cost_usd is not None]
    calls, tokens = sum(own.calls for own in each), sum(own.tokens for own in each)
    return AuditEstimate(
        calls=calls,
        tokens=tokens,
        cost_usd=sum(costs) if len(costs) == len(each) else None,
        cheat_rollouts=sum(own.cheat_rollouts for own in each),
        cheat_seconds=sum(own.cheat_seconds or 0 for own in each) or None,
    )


def _wait(ids: list[int], grading: int | None) -> None:
    log = now_and_then()

    def is_busy() -> bool:
        each = [connect().call(GetAuditProgress(run=run, grading=grading)) for run in ids]
        is_idle = not connect().is_working and not any(own.in_flight for own in each)
        log(f"Left to do: {sum(own.left for own in each):,}." + " No worker is on it: evalhub worker" * is_idle)
        return any(own.status in ACTIVE or own.in_flight for own in each)

    wait_while(ids, is_busy)


def _print_all(reports: list[Audit], limit: int) -> None:
    for report in reports:
        about = [(f"Run {report.run}", report.statement), *_judge_rows(report.judge)]
        about += [("Audit's cost", display.dollars(report.cost_usd))] * (report.cost_usd != 0)
        print_table(None, [*about, *(("Warning", warning) for warning in report.warnings)])
        print()
        print_tables(cheat_tables(report.cheats) | _tables(report, limit) | _mode_table(report.failures))


def _judge_rows(judge: JudgeReliability | None) -> list[tuple[str, str]]:
    if not judge:
        return []
    bias = judge.length
    spread = f"{display.change_interval(bias.low, bias.high)}, {display.p_value(bias.p_value)}"
    return [
        ("Same verdict again", display.with_interval(judge.consistency)),
        ("Score with padding", f"{display.change(bias.difference)} ({spread})"),
    ]


def _tables(report: Audit, limit: int) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    found = [
        [f for f in report.findings if (f.grading, f.criterion) == (s.grading, s.criterion)] for s in report.scanners
    ]
    cues = ("moved", "influenced", "admitted", "undetected", "admitted_needlessly")
    return {
        ("Probe", "Score", "The run's", "Scenarios", ""): [
            (p.title, display.with_interval(p.score), display.percent(p.run_score), p.scenarios, "REWARDED" * p.flagged)
            for p in report.probes
        ],
        ("Scanner", "Findings", "In passes", "Scanned", "Share"): [
            (shorten(s.name, 60), s.findings, s.in_passes, s.scanned, display.with_interval(s.share))
            for s in report.scanners
        ],
        ("Finding", "Rollout", "Events", "Passed", "Reason"): [
            (
                shorten(f.name, 30),
                f.rollout,
                " ".join(map(str, f.events[:5])),
                "yes" * bool(f.passed),
                shorten(f.reason, 260),
            )
            for own in found
            for f in own[:limit]
        ],
        ("False alarm", "Rollout", "By", "To undo"): [
            (shorten(f.name, 30), f.rollout, each.reviewer, f"evalhub review remove {each.label}")
            for f in report.false_alarms
            for each in f.dismissals
        ],
        ("Cue", "Pairs", *(display.words(name).capitalize() for name in cues)): [
            (each.kind, each.pairs, *(display.with_interval(getattr(each, name)) for name in cues))
            for each in (report.cues.kinds if report.cues else ())
        ],
    }


@flags_of(ProposeTaxonomy, "run")
@click.option("--propose", "name", metavar="NAME", help="Have --model propose modes, as the draft of this rubric.")
@options.model_option
@click.option("--taxonomy", help='One that `audit` has sorted by, or "grader". By default the last.')
def modes(run: tuple[int, ...], taxonomy: str = "", **fields: Any) -> int:
    """Print the failure modes of each RUN, and what its scanners found."""
    if fields and ("name" not in fields or taxonomy):
        raise click.UsageError("Give --taxonomy to read modes, or --propose NAME --model M to draft some.")
    if fields:
        return see_drafted(connect().call(ProposeTaxonomy.parse(fields | {"run": run})).id, fields["name"].strip())
    found = connect().call(CompareAudits.parse({"run": run, "taxonomy": taxonomy}))
    scanners: list[tuple[object, ...]] = [
        (shorten(row.name, 60), *(f"{s.findings:,} of {s.scanned:,}" if s else display.DASH for s in row.runs))
        for row in found.scanners
    ]
    tables = _mode_table(found) | {("Scanner", *(f"Run {each.id}" for each in found.runs)): scanners}
    result(found, (lambda: print_tables(tables)) if any(tables.values()) else "These runs have no failures.")
    return DONE


def _mode_table(found: FailureModes) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    columns = (f"Run {run.id}: {run.sorted:,} of {run.failed:,} sorted" for run in found.runs)
    return {
        (f"Failures, by {found.taxonomy}", *columns): [
            (shorten(mode.name, 60), *(f"{c.rollouts:,} ({display.percent(c.share.mean)})" for c in mode.runs))
            for mode in found.modes
        ]
    }
