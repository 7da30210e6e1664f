"""What a draft's preview found: the verdicts that flip, and whether the runs change places."""

from collections import defaultdict
from statistics import fmean
from typing import Any, cast

from evalhub.engine.core.criteria import leaves_of
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.grading.rubric_diff import successors
from evalhub.operations.curation import GetPreview, PreviewFlip, PreviewRun, RubricPreview, StartPreview
from evalhub.operations.summaries import RunStatus
from rubrics.models import Rubric, VersionStatus
from rubrics.services import stamp_of
from runs.curation.operations import shared_version
from runs.curation.previews import start_preview, version_before
from runs.jobs.caller import Caller
from runs.jobs.stages import combine
from runs.models import Grading, Job, Score, Status, Verdict

MAX_FLIPS = 200


def preview_draft(request: StartPreview, caller: Caller) -> RubricPreview:
    start_preview(draft := shared_version(request), request, caller)
    return preview_of(draft.rubric)


def get_preview(request: GetPreview, caller: Caller) -> RubricPreview:
    return preview_of(shared_version(request).rubric)


def preview_of(rubric: Rubric) -> RubricPreview:
    found = Grading.with_previews.filter(rubric__rubric=rubric, baseline__isnull=False, purpose="", run__draft_of=None)
    previews = list(found.select_related("run", "stage", "rubric", "baseline__rubric__rubric").order_by("run"))
    if not previews:
        raise NotFoundError(f"{rubric} has no preview yet.")
    status, reason = combine(preview.stage for preview in previews)
    runs, flips, noise, added = [_scores(preview) for preview in previews], [], [], 0
    for preview in previews:
        assert preview.baseline and preview.rubric
        new = preview.rubric.as_values()
        pairs = successors(version_before(preview.baseline).as_values(), new)
        flips += _differences(preview, "flips")
        noise += _differences(preview, "noise")
        added = max(added, len(set(leaves_of(new)) - pairs.keys()))
    for run in runs:
        run.rank_before = _rank(run.before, [each.before for each in runs])
        run.rank_after = _rank(run.after, [each.after for each in runs])
    verdicts = Verdict.objects.filter(grading__in=previews, source="model")
    warnings = [reason] if reason else []
    if Score.objects.filter(grading__in=previews, value__isnull=False, steps__isnull=True).exists():
        warnings.append("This preview was made by an earlier release. Run it again.")
    if stamp_of(rubric.versions.exclude(status=VersionStatus.PREVIEW).latest("number")) != stamp_of(previews[0].rubric):
        warnings.append("The rubric has changed since this preview. Run it again.")
    if failed := Score.objects.filter(grading__in=previews, value=None).first():
        warnings.append(f"Rollouts with a grading error are left out. The first: {failed.error}")
    if len({preview.run.suite_id for preview in previews}) > 1:
        warnings.append("These runs are of different suites, so their ranks compare different tasks.")
    if any(not preview.is_by_criterion for preview in previews):
        warnings.append(
            "A rating has no verdicts on criteria, so only scores are compared, the judge's noise included."
        )
    if added:
        warnings.append(f"New criteria, which count in the scores but have no earlier verdict to flip from: {added}.")
    if status == Status.COMPLETED and not all(run.rollouts for run in runs):
        status = Status.FAILED
    is_priced = all(preview.judge_cost_known for preview in previews)
    has_moved = any(run.rank_before != run.rank_after for run in runs)
    return RubricPreview(
        rubric=rubric.name,
        status=cast(RunStatus, str(status)),
        waiting=Job.objects.filter(stage__grading__in=previews).count(),
        runs=sorted(runs, key=lambda run: (run.rank_after is None, run.rank_after)),
        ranking_changed=has_moved if status == Status.COMPLETED else None,
        flipped=len(flips),
        flips=flips[:MAX_FLIPS],
        unsteady=len(noise),
        noise=noise[:MAX_FLIPS],
        judged=verdicts.filter(reused=False).count(),
        reused=verdicts.filter(reused=True).count(),
        cost_usd=sum(preview.judge_spent_usd for preview in previews) if is_priced else None,
        warnings=warnings,
    )


def _rank(mean: float | None, means: list[float | None]) -> int | None:
    return None if mean is None else 1 + sum(other is not None and other > mean + 1e-12 for other in means)


def _scores(preview: Grading) -> PreviewRun:
    """One run's mean before and after the draft. Both means are over the same rollouts."""
    assert preview.baseline
    scored = preview.scores.filter(value__isnull=False, steps__isnull=False)
    pairs: dict[int, list[Any]] = defaultdict(list)
    for row, steps, value in scored.values_list("rollout__row", "steps", "value"):
        assert steps
        pairs[row].append((steps["before"], value))

    def mean(side: int, grading: Grading) -> float | None:
        found = fmean(fmean(pair[side] for pair in each) for each in pairs.values()) if pairs else None
        return min(max(found, 0.0), 1.0) if found and grading.clips_means else found

    return PreviewRun(
        id=preview.run_id,
        name=preview.run.name,
        url=f"{preview.run.get_absolute_url()}?grading={preview.baseline_id}",
        baseline=str(version_before(preview.baseline)) + (f", judged by {preview.judge}" if preview.judge else ""),
        rollouts=sum(map(len, pairs.values())),
        before=mean(0, preview.baseline),
        after=mean(1, preview),
    )


def _differences(preview: Grading, kind: str) -> list[PreviewFlip]:
    """The verdicts that the worker has listed on the scores, as "flips" or as "noise"."""
    found = preview.scores.exclude(value=None).values_list("rollout", "steps")
    before = {(rollout, number): label for rollout, steps in found if steps for number, label in steps[kind]}
    verdicts = preview.verdicts.filter(turn=0).exclude(criterion=None).order_by("id")
    columns = ("rollout", "criterion__position", "rollout__row__name", "criterion__text", "label", "reason")
    return [
        PreviewFlip(
            run=preview.run_id,
            rollout=rollout,
            url=f"/rollouts/{rollout}/?grading={preview.baseline_id}",
            scenario=scenario,
            number=number,
            criterion=text,
            before=before[rollout, number],
            after=label,
            reason=reason,
        )
        for rollout, number, scenario, text, label, reason in (verdicts.values_list(*columns) if before else ())
        if (rollout, number) in before
    ]
