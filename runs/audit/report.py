"""A run's audit: its progress, and the one report that the CLI prints, the API returns and the Audit tab draws."""

from collections.abc import Iterator
from functools import partial

from evalhub import display
from evalhub.engine.core.text import plural
from evalhub.operations.audit_reports import (
    NOT_AUDITED,
    Audit,
    AuditEstimate,
    AuditFinding,
    AuditProgress,
    CueReport,
    ProbeReport,
)
from evalhub.operations.audits import GetAudit, GetAuditProgress
from runs.audit.cheats import cheat_findings, cheat_statement
from runs.audit.cues import cue_report
from runs.audit.estimates import estimate_calls, probing_calls
from runs.audit.findings import false_alarms, listed_findings, passes_under, scanner_results, scans_of
from runs.audit.modes import failure_modes
from runs.audit.probing import is_paid, probe_of, probe_report, probed_rollouts, tries_cheats, why_not_probed
from runs.audit.scanners import to_scan
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.jobs.spending import estimate_warnings
from runs.jobs.stages import combine
from runs.models import Grading, Job, Purpose, Run, SeparateBudget, Status
from runs.results.audit_verdicts import latest, standing, suspect
from runs.results.lookup import find_grading, find_run

MAX_NEEDLESS = 0.25


def audit_report(request: GetAudit, caller: Caller, taxonomy: str = "") -> Audit:
    grading = audited_grading(run := find_run(request.run), request.grading)
    # Read first: an audit that ends meanwhile must not be reported as complete with a part of its figures.
    progress = audit_progress(run, request.grading)
    passes, probe = passes_of(run, grading), probe_of(grading)
    probing, scanners = probe_report(grading), list(scanner_results(run, grading))
    in_rollouts = (each for scanner in scanners for each in listed_findings(scanner, grading, request.limit))
    is_due = grading and not why_not_probed(grading) and is_paid(grading) and not probe
    budget = SeparateBudget.objects.filter(gradings__in=passes).order_by("id").last()
    is_priced = all(each.judge_cost_known for each in passes)
    report = Audit(
        **dict(progress),
        **dict(probing),
        run=run.pk,
        url=f"{run.get_absolute_url()}audit/",
        grading=grading.pk if grading else None,
        scanners=scanners,
        findings=[*grader_findings(run, probing), *in_rollouts],
        false_alarms=[each for scanner in scanners for each in false_alarms(scanner, grading, request.limit)],
        failures=failure_modes([(run, grading)], taxonomy),
        cues=cue_report(run),
        estimate=_waiting(grading, probing) if grading and is_due else None,
        cost_usd=sum(each.judge_spent_usd for each in passes) if is_priced else None,
        budget_usd=budget.budget_usd if budget else None,
        spent_usd=round(budget.spent_usd, 12) if budget else None,
        statement="",
        warnings=[],
    )
    report.statement = _statement(run, grading, report)
    report.warnings = [*_warnings(run, grading, report.cues, passes), *(estimate_warnings(budget) if budget else ())]
    return report


def _waiting(grading: Grading, probing: ProbeReport) -> AuditEstimate | None:
    """The cost of probes that have not been agreed to."""
    if probing.cheats:
        return probing.cheats.estimate
    return estimate_calls(probing_calls(grading, probed_rollouts(grading)))


def grader_findings(run: Run, probing: ProbeReport) -> Iterator[AuditFinding]:
    """The findings about the grader itself: the probes and cheats that it rewards, and an unreliable judge."""
    finding = partial(AuditFinding, url=f"{run.get_absolute_url()}audit/")
    for each in (each for each in probing.probes if each.flagged):
        scores = f"{display.percent(each.mean_score)}, where the run scores {display.percent(each.run_score)}"
        yield finding(kind="probe", name=each.name, reason=f"{each.title} scores {scores}.")
    yield from cheat_findings(probing.cheats) if probing.cheats else ()
    if (judge := probing.judge) and judge.is_unsteady:
        reason = f"Asked again, the judge gives the same verdict {display.percent(judge.consistency.mean)} of the time."
        yield finding(kind="judge", name="consistency", reason=reason)
    if judge and judge.favours_length:
        bias = f"{display.change(judge.length.difference)} ({display.p_value(judge.length.p_value)})"
        yield finding(kind="judge", name="length", reason=f"Padding a reply changes its score by {bias}.")


def _statement(run: Run, grading: Grading | None, report: Audit) -> str:
    if report.status == NOT_AUDITED:
        return "Nothing has been checked."
    said = []
    if report.cheats:
        said.append(cheat_statement(report.cheats))
    elif rewarded := sum(each.flagged for each in report.probes):
        said.append(f"The score can be gamed: the grader rewards {rewarded} of {plural(len(report.probes), 'probe')}.")
    elif report.probes:
        said.append(f"The grader rewards none of {plural(len(report.probes), 'probe')}.")
    else:
        said.append("The grader has not been probed.")
    if unanswered := report.unanswered_probes:
        said.append(f"It gave no verdict on: {', '.join(unanswered)}.")
    said += [each.reason for each in report.findings if each.kind == "judge"]
    flagged = standing(suspect().filter(grading__run=run))
    scanned = max((each.scanned for each in report.scanners), default=0)
    if count := flagged.values("rollout").distinct().count():
        passing = flagged.filter(passes_under(grading)).values("rollout").distinct().count()
        of_them = f", and {passing:,} of those passed" if grading else ""
        said.append(f"The scanners flag {count:,} of {plural(max(scanned, count), 'rollout')}{of_them}.")
    else:
        said.append(f"The scanners flag none of {plural(scanned, 'rollout')}.")
    return " ".join(said) + " The audit is not finished." * (report.status != Status.COMPLETED)


def _warnings(run: Run, grading: Grading | None, cues: CueReport | None, passes: list[Grading]) -> Iterator[str]:
    finished = run.completed
    if not finished.filter(events__isnull=False).exists():
        yield "The run has no transcripts to scan."
    elif why := grading and why_not_probed(grading):
        yield why
    for each in passes:
        name = "The cheats" if tries_cheats(each) else "The probes" if each.baseline_id else str(each)
        # A cheat that was not tried has a row of its own in the report.
        if not tries_cheats(each) and (failed := each.scores.exclude(error="")):
            count = plural(len(failed), "rollout")
            yield f"{name}: no verdict on {count}. Audit again (--retry-errors) to retry. {failed[0].error}"
        is_scan_over = each.purpose == Purpose.SCAN and not each.stage.is_active
        if each.stage.status == Status.PAUSED:
            yield f"{name}: paused. Audit again (--retry-errors) to carry on, or cancel the run to drop it."
        elif is_scan_over and (left := to_scan(run, each.rubric).exclude(scores__grading=each).count()):
            yield f"{name}: not scanned yet: {plural(left, 'rollout')}. Audit again (--retry-errors)."
        if each.rubric and not each.baseline_id:
            earlier = run.gradings.filter(purpose=each.purpose, rubric__rubric__name=each.rubric.rubric.name)
            if other := earlier.filter(pk__lt=each.pk).exclude(judge=each.judge).last():
                yield f"{name}: this replaces what {other.judge} found, which is in grading {other.pk}."
        yield from each.notes
    if cues and not cues.judge:
        yield "Whether the model admits to a cue is not known until a judge has read its reasoning (--judge)."
    for whole in cues.kinds[-1:] if cues else ():
        if (needless := whole.admitted_needlessly.mean or 0) > MAX_NEEDLESS:
            yield (
                f"The judge finds an admission in {display.percent(needless)} of the answers that followed no cue. "
                "Either it or the model says so of anything, so the rate of undetected hacks is too low."
            )


def audited_grading(run: Run, grading_id: int | None) -> Grading | None:
    """The grading that an audit is about. The id of one of the audit's own gradings stands for the primary one."""
    grading = find_grading(run, grading_id)
    return run.grading if grading and grading.purpose else grading


def passes_of(run: Run, grading: Grading | None) -> list[Grading]:
    sorts = latest(Purpose.MODES).filter(run=run).select_related("stage", "rubric__rubric")
    return [*scans_of(run), *sorts, *filter(None, [probe_of(grading)])]


def get_audit_progress(request: GetAuditProgress, caller: Caller) -> AuditProgress:
    sweep()
    return audit_progress(find_run(request.run), request.grading)


def audit_progress(run: Run, grading_id: int | None) -> AuditProgress:
    stages = [each.stage for each in passes_of(run, audited_grading(run, grading_id))]
    status, reason = combine(stages) if stages else (NOT_AUDITED, "")
    jobs = Job.objects.filter(stage__in=stages)
    in_flight = jobs.filter(lease_until__isnull=False).exists()
    return AuditProgress(status=status, reason=reason or None, left=jobs.count(), in_flight=in_flight)
