"""Trying a draft on a sample of the runs that earlier versions graded.

A preview is a hidden grading of each run, by a copy of the draft. Its judges' answers are kept like any others, so a
regrading after the draft is published does not pay for them again. `preview_handler` does the grading.
"""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Max

from evalhub import __version__
from evalhub.accounts.models import Role
from evalhub.engine.core.criteria import RATED, Rules
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.core.text import digest
from evalhub.engine.grading.marking import questions_of, reference_is_shown
from evalhub.engine.grading.rubric import needs_judge
from evalhub.engine.sandboxes.options import SandboxChoice
from evalhub.operations.curation import NewPreview
from rubrics.models import RubricVersion, VersionStatus
from rubrics.queries import curated
from rubrics.services import fixed_version, lock
from runs.execution.grading_plans import check_rubrics
from runs.execution.gradings import judges_of, new_budget
from runs.execution.sandbox_plans import grades_in_sandbox, require_sandbox
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Grading, Purpose, Queue, Rollout, Run, Stage, StageKind, Status

MAX_RUNS = 8


def start_preview(draft: RubricVersion, request: NewPreview, caller: Caller) -> None:
    caller.require(Role.CURATOR, "Previewing a draft")
    if draft.status != VersionStatus.DRAFT:
        raise ConflictError(f"{draft} is {draft.status}. Only a draft has a preview: change the rubric to make one.")
    earlier = Grading.objects.filter(rubric__rubric=draft.rubric_id, imported=False, run__draft_of=None)
    earlier = earlier.exclude(purpose=Purpose.MODES)
    usable = earlier.filter(stage__status=Status.COMPLETED, run__status=Status.COMPLETED).exclude(
        settings__judge_mode="rank"
    )
    latest = usable.values("run").annotate(last=Max("id")).order_by("-last").values_list("last", flat=True)
    baselines = list(earlier.filter(pk__in=list(latest[:MAX_RUNS])).select_related("rubric", "stage").order_by("run"))
    if not baselines:
        raise ConflictError(
            f"No finished run is graded by {draft.rubric}, so there is nothing to set the draft against."
        )
    with transaction.atomic():
        old = Grading.with_previews.filter(rubric__rubric=draft.rubric_id, baseline__isnull=False, purpose="")
        for run_id in sorted({*old.values_list("run", flat=True), *(each.run_id for each in baselines)}):
            Run.with_drafts.select_for_update(no_key=True).filter(pk=run_id).exists()
        lock(draft.rubric)
        old.delete()
        draft.rubric.versions.filter(status=VersionStatus.PREVIEW).delete()
        copy = fixed_version(draft.rubric, 0, draft.as_values(), draft.rules, VersionStatus.PREVIEW)
        is_free = all(
            _asks_nothing_new(version, baseline)
            for baseline in baselines
            for version in (copy, version_before(baseline))
        )
        for baseline in baselines:
            _start(copy, baseline, None if is_free else request.scenarios, caller)
        if request.budget is not None:
            judges = [judge for baseline in baselines for judge in judges_of(baseline)]
            Grading.with_previews.filter(rubric=copy).update(budget=new_budget(request.budget, judges))


def version_before(baseline: Grading) -> RubricVersion:
    """The version to compare the draft with: the one that it edits, even if an older one graded the run."""
    assert baseline.rubric
    latest = curated(baseline.rubric.rubric.versions).exclude(status=VersionStatus.DRAFT)[0]
    lacks_judge = not baseline.judge and (needs_judge(latest.as_values()) or latest.scoring in RATED)
    return baseline.rubric if lacks_judge else latest


def rules_for(version: RubricVersion, baseline: Grading) -> Rules:
    """The version's rules, with any that the baseline grading overrode."""
    assert baseline.rubric
    used, own = asdict(baseline.rules), asdict(baseline.rubric.rules)
    return Rules(**asdict(version.rules) | {name: value for name, value in used.items() if value != own[name]})


def _asks_nothing_new(candidate: RubricVersion, baseline: Grading) -> bool:
    """Whether the baseline's judge has already been asked all that the `candidate` version would ask."""

    def asked(version: RubricVersion, under: Rules) -> set[object]:
        criteria = version.as_values()
        pairs = zip(criteria, questions_of(criteria), strict=True)
        return {
            (each.about, question, under.verdicts, reference_is_shown(under))
            for each, question in pairs
            if not each.grader
        }

    assert baseline.rubric
    rules = rules_for(candidate, baseline)
    is_rated = rules.scoring in RATED or baseline.rules.scoring in RATED
    return not is_rated and asked(candidate, rules) <= asked(baseline.rubric, baseline.rules)


def _start(copy: RubricVersion, baseline: Grading, scenarios: int | None, caller: Caller) -> None:
    run, rules = baseline.run, rules_for(copy, baseline)
    check_rubrics(copy, rules, run.suite, run.reach)
    if not baseline.judge and (needs_judge(copy.as_values()) or rules.scoring in RATED):
        raise ConflictError(f"The draft needs a judge, and run {run.pk} was graded without one. Publish it, and grade.")
    queue, settings = baseline.stage.queue, baseline.settings | asdict(rules) | {"judge_afresh": False}
    if settings.get("sandbox") == "none" and (caller.user or not caller.owner):  # no worker may go without one
        settings["sandbox"] = None
    if any(grades_in_sandbox("", version.pk, run.suite.rows.none()) for version in (copy, version_before(baseline))):
        require_sandbox(SandboxChoice(sandbox=settings.get("sandbox")), caller)
        queue = queue if queue == Queue.GPU else Queue.SANDBOX
    kept = {name: getattr(baseline, name) for name in ("judge", "judge_endpoint", "judge_spec", "panel", "threshold")}
    preview = Grading.with_previews.create(
        run=run,
        rubric=copy,
        baseline=baseline,
        settings=settings,
        package_version=__version__,
        created_by=caller.user,
        **kept,
    )
    scored = Rollout.objects.filter(scores__grading=baseline, scores__value__isnull=False).order_by("id")
    rollouts = list(scored.values_list("id", "row__key", "sample"))
    if scenarios:
        # By a hash of the scenario, so that runs of one suite are tried on the same ones, and so is the next preview.
        firsts = {key: id_ for id_, key, _ in reversed(rollouts)}
        ids = [firsts[key] for key in sorted(firsts, key=digest)[:scenarios]]
    else:
        ids = [id_ for id_, _, _ in rollouts]
    stage = Stage(kind=StageKind.GRADE, run=run, grading=preview, queue=queue)
    stages.start(stage, caller.owner)
    stages.add_jobs(stage, ids)
    stages.settle(run)
