"""Starting an audit, or carrying one on. All is checked, and priced, before anything is paid for."""

from dataclasses import dataclass, field
from functools import cached_property

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from evalhub import __version__
from evalhub.accounts.models import Role
from evalhub.engine.audit.cues import FORMAT as CUED
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.examples import CUE_SCANNER, LOOKUP_SCANNER
from evalhub.operations.audit_reports import AuditEstimate, AuditProgress
from evalhub.operations.audits import EstimateAudit, NewAudit, StartAudit
from evalhub.operations.settings import NewGrading
from rubrics.models import RubricVersion
from runs.audit import scanners
from runs.audit.cheats import tasks_left, with_cheats
from runs.audit.estimates import Calls, calls_for, estimate_calls, probing_calls, sizes_of
from runs.audit.modes import failures_of
from runs.audit.probing import (
    PASSED_VARIABLES,
    has_tasks,
    is_paid,
    probe_of,
    probed_rollouts,
    runs_command,
    tries_cheats,
    why_not_probed,
)
from runs.audit.report import audit_progress, audited_grading
from runs.execution.endpoints import ChosenModel, choose_model, queue_for
from runs.execution.grading_plans import GradingPlan, check_rubrics
from runs.execution.gradings import audit_budget, judges_of, planned_grading
from runs.execution.sandbox_plans import grading_queue
from runs.execution.sight_checks import check_judges_of
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import Event, Grading, Purpose, Queue, Rollout, Run, Score, Stage, StageKind
from runs.results.audit_verdicts import latest
from runs.results.lookup import find_run

_CALLING = ("concurrency", "max_retries", "timeout", "judge_max_tokens", "judge_max_characters", "judge_without_images")
_SAME = ("purpose", "rubric", "judge", "baseline")
_RENEWED = ("judge_endpoint", "judge_spec", "panel", "settings")


@dataclass
class AuditPass:
    """One scan, sorting of failures or probing of the grader, with the rollouts that it is for."""

    grading: Grading
    """The pass's grading, which is not saved yet unless it is an earlier one that is carried on."""
    rollouts: QuerySet[Rollout]
    judges: list[ChosenModel] = field(default_factory=list)

    @cached_property
    def earlier(self) -> Grading | None:
        """The last pass of this rubric or on this grading, if it was made here in the same way."""
        if (new := self.grading).pk:
            return new
        own = Grading.with_previews.filter(run=new.run, purpose=new.purpose, baseline=new.baseline)
        of_rubric = own.filter(rubric__rubric__name=new.rubric.rubric.name) if new.rubric else own
        last = of_rubric.order_by("id").last()
        is_same = last and not last.imported and all(getattr(last, name) == getattr(new, name) for name in _SAME)
        # Another version may have other guards, so what its cheats gave is not kept.
        is_outdated = last and tries_cheats(new) and last.package_version != new.package_version
        return last if is_same and not is_outdated else None

    @property
    def left(self) -> QuerySet[Rollout]:
        """The rollouts still to do. What is free is done again, since the run or the rules may have changed."""
        if tries_cheats(self.grading):
            return tasks_left(self.earlier, self.rollouts)
        if not self.judges or not (earlier := self.earlier):
            return self.rollouts
        return self.rollouts.filter(~Exists(Score.objects.filter(grading=earlier, rollout=OuterRef("pk"), error="")))

    def calls(self) -> list[Calls]:
        if self.grading.baseline:
            return probing_calls(self.grading.baseline, self.left)
        assert self.grading.rubric
        criteria, is_sorting = self.grading.rubric.as_values(), self.grading.purpose == Purpose.MODES
        each = [(1 if is_sorting else calls_for(criteria, turns), size) for size, turns in sizes_of(self.left).values()]
        return [Calls(judge.spec, sum(n for n, _ in each), sum(n * size for n, size in each)) for judge in self.judges]


def estimate_audit(request: EstimateAudit, caller: Caller) -> AuditEstimate:
    run = find_run(request.run)
    with transaction.atomic():  # planning stores the packaged rubrics and the questions
        passes = _plan(run, request, _caller_for(run, request, caller))
        estimate = estimate_calls([calls for each in passes if each.judges for calls in each.calls()])
        for cheating in (each for each in passes if tries_cheats(each.grading)):
            estimate = with_cheats(estimate, cheating.left)
        transaction.set_rollback(True)
    return estimate


def start_audit(request: StartAudit, caller: Caller) -> AuditProgress:
    sweep()
    caller = _caller_for(run := find_run(request.run), request, caller)
    with stages.locked_run(run.pk) as locked:
        passes = _plan(run, request, caller)
        paid = [each for each in passes if each.judges]
        judges, earlier = [judge for each in paid for judge in each.judges], filter(None, (e.earlier for e in paid))
        budget = audit_budget(request.budget, judges, earlier) if paid else None
        for each in passes:
            each.grading.budget = budget if each.judges else None
            _start(each, caller)
        stages.settle(locked)
    return audit_progress(run, request.grading)


def _caller_for(run: Run, request: NewAudit, caller: Caller) -> Caller:
    """The caller to start the audit with. A local one keeps probes that run the grader's command."""
    grading = audited_grading(run, request.grading) if request.paid_probes else None
    return caller.keeping_work(grading is not None and not why_not_probed(grading) and runs_command(grading))


def _plan(run: Run, request: NewAudit, caller: Caller) -> list[AuditPass]:
    caller.require(Role.RESEARCHER, "Auditing a run")
    grading = audited_grading(run, request.grading)
    if run.is_active or (grading and grading.stage.is_active):
        raise ConflictError(f"Run {run.pk} is still at work. Wait for it, or cancel it, and then audit it.")
    asked = [(Purpose.SCAN, scanners.stored_scanner(name)) for name in dict.fromkeys(request.scanners)]
    asked += [(Purpose.SCAN, scanners.question_scanner(question)) for question in dict.fromkeys(request.questions)]
    asked += [(Purpose.MODES, scanners.stored_taxonomy(request.taxonomy))] if request.taxonomy else []
    if request.judge and run.suite.format == CUED and CUE_SCANNER not in request.scanners:
        asked.append((Purpose.SCAN, scanners.stored_scanner(CUE_SCANNER)))
    is_of_tasks = has_tasks(run)
    if request.judge and is_of_tasks and LOOKUP_SCANNER not in request.scanners:
        asked.append((Purpose.SCAN, scanners.stored_scanner(LOOKUP_SCANNER)))
    if request.all_scenarios and request.scenarios:
        raise InputError("Give a number of scenarios (--scenarios) or take all (--all-scenarios), but not both.")
    if request.judge and not asked:
        raise InputError("Give the judge something to do: a scanner (--scanner), a question (--ask) or a --taxonomy.")
    if not Event.objects.filter(rollout__in=run.completed).exists():
        if asked:
            raise ConflictError(f"Run {run.pk} has no transcripts, so there is nothing for a judge to read.")
        return []
    asked.insert(0, (Purpose.SCAN, scanners.rule_scanners(is_of_tasks)))
    passes = [_by_rubric(run, purpose, version, request, grading, caller) for purpose, version in asked]
    is_wanted = grading and not (request.skip_cheats and tries_cheats(grading))
    if grading and is_wanted and not why_not_probed(grading) and (request.paid_probes or not is_paid(grading)):
        passes.append(_probing(grading, request, caller))
    if request.retry_errors:
        passes += _unfinished(run, grading, request, passes)
    for judge in (judge for each in passes for judge in each.judges) if caller.owner else ():
        judge.provider.check_ready()
    return passes


def _unfinished(run: Run, grading: Grading | None, request: NewAudit, planned: list[AuditPass]) -> list[AuditPass]:
    """The earlier passes that lack some verdicts, but those that `planned` replaces.

    Each keeps its judge. The request's limits on calls replace its own, since one of those may have caused the errors.
    """
    by_rubric = (latest(Purpose.SCAN) | latest(Purpose.MODES)).filter(run=run).order_by("id")
    replaced, passes = {_subject(each.grading) for each in planned}, []
    for earlier in filter(None, [*by_rubric, probe_of(grading)]):
        # What came in a file must not choose where this installation's keys are sent.
        if earlier.imported or _subject(earlier) in replaced:
            continue
        if earlier.purpose == Purpose.PROBE:
            if runs_command(earlier) or tries_cheats(earlier):
                continue  # only --yes runs a command, and cheats that are wanted are planned already
            rollouts = run.completed.filter(_begun(earlier))
        else:
            rollouts = _read_by(run, earlier.purpose, earlier.rubric, grading)
        judges = judges_of(earlier)
        earlier.settings |= request.model_dump(include=set(_CALLING), exclude_defaults=True)
        earlier.judge_spec = judges[0].spec.model_dump() if judges else None
        if (again := AuditPass(earlier, rollouts, judges)).left.exists():
            passes.append(again)
    return passes


def _begun(probe: Grading) -> Q:
    return Q(pk__in=probe.scores.values("rollout")) | Q(pk__in=probe.stage.jobs.values("rollout"))


def _read_by(run: Run, purpose: str, version: RubricVersion | None, grading: Grading | None) -> QuerySet[Rollout]:
    return failures_of(run, grading) if purpose == Purpose.MODES else scanners.to_scan(run, version)


def _subject(grading: Grading) -> tuple[str, str]:
    """The purpose and the rubric of a pass. Of the passes that share them, an audit shows the last."""
    return grading.purpose, grading.rubric.rubric.name if grading.rubric and not grading.baseline_id else ""


def _by_rubric(
    run: Run, purpose: str, version: RubricVersion, request: NewAudit, grading: Grading | None, caller: Caller
) -> AuditPass:
    if purpose == Purpose.MODES and not grading:
        raise ConflictError(f"Run {run.pk} has no grading, so it has no failures to sort.")
    # A finding cites its events, which a local judge can do only if it writes its verdict.
    settings = NewGrading.parse(request.model_dump(include=set(_CALLING)) | {"judge_explains": True})
    plan, criteria = GradingPlan(settings, rubric=version, rules=scanners.BINARY), version.as_values()
    questions = calls_for(criteria, 1)
    if version.rubric.shared:
        check_rubrics(version, scanners.BINARY, run.suite, run.reach)
    if questions and request.judge:
        endpoint = {"base_url": request.judge_base_url, "api_key_env": request.judge_api_key_env}
        plan.judges = [choose_model(request.judge, caller, price=request.judge_price, **endpoint)]
    elif questions and not (grading and grading.judge_spec and not grading.imported):
        raise InputError(f'"{version.rubric.name}" needs a model to judge. Name one (--judge).')
    elif questions and grading:
        plan.judges = judges_of(grading)[:1]
        if grading.settings.get("judge_without_images"):
            plan.request = settings.model_copy(update={"judge_without_images": True})
    check_judges_of(plan, run.completed)
    (new := planned_grading(run, plan, caller)).purpose = purpose
    return AuditPass(new, _read_by(run, purpose, version, grading), plan.judges)


def _probing(grading: Grading, request: NewAudit, caller: Caller) -> AuditPass:
    if runs_command(grading):
        caller.require_local(PASSED_VARIABLES if tries_cheats(grading) else f"The {grading.grader} grader")
    judges = judges_of(grading)
    kept = {
        name: getattr(grading, name)
        for name in ("run", "grader", "rubric", "row_rubrics", "judge", "threshold", *_RENEWED)
    }
    probe = Grading(
        purpose=Purpose.PROBE, baseline=grading, package_version=__version__, created_by=caller.user, **kept
    )
    probe.judge_spec = judges[0].spec.model_dump() if judges else None
    rollouts = probed_rollouts(grading, grading.run.size if request.all_scenarios else request.scenarios)
    if tries_cheats(grading) and (earlier := probe_of(grading)):  # so that a larger sample is carried on too
        rollouts = grading.run.completed.filter(_begun(earlier) | Q(pk__in=rollouts.values("id")))
    return AuditPass(probe, rollouts, judges)


def _start(each: AuditPass, caller: Caller) -> None:
    left, grading = list(each.left.order_by("id").values_list("id", flat=True)), each.earlier
    if grading:
        renewed = {name: getattr(each.grading, name) for name in (*_RENEWED, "budget")}
        Grading.with_previews.filter(pk=grading.pk).update(**renewed)
        stage = grading.stage
    else:
        each.grading.save()
        stage = Stage(kind=each.grading.purpose, run=each.grading.run, grading=each.grading)
    is_probe = each.grading.purpose == StageKind.PROBE
    usual = Queue.SANDBOX if tries_cheats(each.grading) else grading_queue(each.grading) if is_probe else Queue.GRADING
    stage.queue = queue_for(each.judges, usual)
    stages.start(stage, caller.owner)
    stages.add_jobs(stage, left)
