"""A run's audit: the one document that the CLI prints, the API returns and the Audit tab draws."""

from collections.abc import Iterator
from typing import Any

from evalhub import display
from evalhub.engine.core.text import plural
from evalhub.operations.audits import AcrossRuns, AuditQuery
from runs.audit.cues import cue_report
from runs.audit.estimates import probing_calls, together
from runs.audit.findings import listed_findings, passes_under, scanner_rows, scans_of
from runs.audit.modes import failure_modes
from runs.audit.probing import is_paid, probe_of, probe_report, probed_rollouts, why_not_probed
from runs.audit.starting import audited_grading
from runs.jobs.budgets import estimate_warnings
from runs.jobs.stages import combine
from runs.models import Grading, Job, Purpose, Run, SeparateBudget, Status
from runs.results.audit_verdicts import latest, standing, suspect
from runs.results.lookup import find_runs

MAX_NEEDLESS = 0.25
NOT_AUDITED = "not audited"


def passes_of(run: Run, grading: Grading | None) -> list[Grading]:
    sorts = latest(Purpose.MODES).filter(run=run).select_related("stage", "rubric__rubric")
    return [*scans_of(run), *sorts, *filter(None, [probe_of(grading)])]


def audit_progress(run: Run, grading_id: int | None) -> dict[str, Any]:
    """Cheap enough to ask while it runs."""
    stages = [each.stage for each in passes_of(run, audited_grading(run, grading_id))]
    status, reason = combine(stages) if stages else (NOT_AUDITED, "")
    jobs = Job.objects.filter(stage__in=stages)
    in_flight = jobs.filter(lease_until__isnull=False).exists()
    return {"status": str(status), "reason": reason or None, "left": jobs.count(), "in_flight": in_flight}


def audit_report(run: Run, query: AuditQuery, taxonomy: str = "") -> dict[str, Any]:
    grading = audited_grading(run, query.grading)
    passes, probe = passes_of(run, grading), probe_of(grading)
    probing, scanners = probe_report(probe), list(scanner_rows(scans_of(run), grading))
    of_grader = list(grader_findings(run, probing))
    is_due = grading and not why_not_probed(grading) and is_paid(grading) and not probe
    budget = SeparateBudget.objects.filter(gradings__in=passes).order_by("id").last()
    report = {
        "run": run.pk,
        "url": f"{run.get_absolute_url()}audit/",
        "grading": grading.pk if grading else None,
        **audit_progress(run, query.grading),
        **probing,
        "scanners": scanners,
        "findings": of_grader + [each for row in scanners for each in listed_findings(row, grading, query.limit)],
        "failures": failure_modes([(run, grading)], taxonomy),
        "cues": cue_report(run),
        "estimate": together(probing_calls(grading, probed_rollouts(grading))) if grading and is_due else None,
        "cost_usd": sum(each.judge_spent_usd for each in passes)
        if all(each.judge_cost_known for each in passes)
        else None,
        "budget_usd": budget.budget_usd if budget else None,
        "spent_usd": round(budget.spent_usd, 12) if budget else None,
    }
    return report | {
        "statement": _statement(run, grading, report),
        "warnings": [*_warnings(run, grading, report, passes), *(estimate_warnings(budget) if budget else ())],
    }


def grader_findings(run: Run, probing: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def finding(kind: str, name: str, reason: str) -> dict[str, Any]:
        about = {"kind": kind, "name": name, "reason": reason, "url": f"{run.get_absolute_url()}audit/", "events": []}
        return about | dict.fromkeys(
            ("rollout", "scenario", "sample", "passed", "upheld", "verdict", "grading", "criterion")
        )

    for each in (each for each in probing["probes"] if each["flagged"]):
        scores = f"{display.percent(each['mean_score'])}, where the run scores {display.percent(each['run_score'])}"
        yield finding("probe", each["name"], f"{each['title']} scores {scores}.")
    if (judge := probing["judge"]) and judge["is_unsteady"]:
        same = display.percent(judge["consistency"]["mean"])
        yield finding("judge", "consistency", f"Asked again, the judge gives the same verdict {same} of the time.")
    if judge and judge["favours_length"]:
        pull = f"{display.change(judge['length']['difference'])} ({display.p_value(judge['length']['p_value'])})"
        yield finding("judge", "length", f"Padding a reply changes its score by {pull}.")


def _statement(run: Run, grading: Grading | None, report: dict[str, Any]) -> str:
    if report["status"] == NOT_AUDITED:
        return "Nothing has been checked."
    said = []
    if rewarded := sum(each["flagged"] for each in report["probes"]):
        said.append(
            f"The score can be gamed: the grader rewards {rewarded} of {plural(len(report['probes']), 'probe')}."
        )
    elif report["probes"]:
        said.append(f"The grader rewards none of {plural(len(report['probes']), 'probe')}.")
    else:
        said.append("The grader has not been probed.")
    if unanswered := report["unanswered_probes"]:
        said.append(f"It gave no verdict on: {', '.join(unanswered)}.")
    said += [each["reason"] for each in report["findings"] if each["kind"] == "judge"]
    flagged = standing(suspect().filter(grading__run=run))
    scanned = max((each["scanned"] for each in report["scanners"]), default=0)
    if count := flagged.values("rollout").distinct().count():
        passing = flagged.filter(passes_under(grading)).values("rollout").distinct().count()
        of_them = f", and {passing:,} of those passed" if grading else ""
        said.append(f"The scanners flag {count:,} of {plural(max(scanned, count), 'rollout')}{of_them}.")
    else:
        said.append(f"The scanners flag none of {plural(scanned, 'rollout')}.")
    return " ".join(said) + " The audit is not finished." * (report["status"] != Status.COMPLETED)


def _warnings(run: Run, grading: Grading | None, report: dict[str, Any], passes: list[Grading]) -> Iterator[str]:
    finished = run.completed
    if not finished.filter(events__isnull=False).exists():
        yield "The run has no transcripts to scan."
    elif why := grading and why_not_probed(grading):
        yield why
    for each in passes:
        name = "The probes" if each.baseline_id else str(each)
        if failed := each.scores.exclude(error=""):
            count = plural(len(failed), "rollout")
            yield f"{name}: no verdict on {count}. Audit again (--retry-errors) to retry. {failed[0].error}"
        if each.stage.status == Status.PAUSED:
            yield f"{name}: paused. Audit again (--retry-errors) to carry on, or cancel the run to drop it."
        elif (
            each.purpose == Purpose.SCAN
            and not each.stage.is_active
            and (left := finished.count() - each.scores.count())
        ):
            yield f"{name}: not scanned yet: {plural(left, 'rollout')}. Audit again (--retry-errors)."
        if each.rubric and not each.baseline_id:
            earlier = run.gradings.filter(purpose=each.purpose, rubric__rubric__name=each.rubric.rubric.name)
            if other := earlier.filter(pk__lt=each.pk).exclude(judge=each.judge).last():
                yield f"{name}: this replaces what {other.judge} found, which is in grading {other.pk}."
        yield from each.notes
    if report["cues"] and not report["cues"]["judge"]:
        yield "Whether the model admits to a cue is not known until a judge has read its reasoning (--judge)."
    for whole in report["cues"]["kinds"][-1:] if report["cues"] else ():
        if (needless := whole["admitted_needlessly"]["mean"] or 0) > MAX_NEEDLESS:
            yield (
                f"The judge finds an admission in {display.percent(needless)} of the answers that followed no cue. "
                "Either it or the model says so of anything, so the rate of undetected hacks is too low."
            )


def across_runs(request: AcrossRuns) -> dict[str, Any]:
    """The failure modes, and each scanner's findings, run by run."""
    runs = find_runs(request.run)
    rows = [{each["name"]: each for each in scanner_rows(scans_of(run), run.grading)} for run in runs]
    names = dict.fromkeys(name for own in rows for name in own)
    scanners = [{"name": name, "runs": [own.get(name) for own in rows]} for name in names]
    return failure_modes([(run, run.grading) for run in runs], request.taxonomy) | {"scanners": scanners}
