"""Adds up a run's rollouts and scores. It reads summary columns only, never events."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django.db.models import Avg, Count, F, Q, QuerySet, Sum

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.core.usage import BUCKETS, Usage
from evalhub.engine.grading.grader import NO_ANSWER, graders
from evalhub.engine.providers.pricing import DEARER_TIER
from evalhub.engine.stats.estimate import Tally
from evalhub.engine.stats.passes import pass_curves
from runs.models import Event, Grading, RolloutStatus, Run, Score
from runs.models.metered import TOKEN_COLUMNS
from runs.models.settings import protocol_of
from runs.results.capabilities import capability_figures
from runs.results.correction import corrected_score
from runs.results.filters import MEASURES
from runs.results.metrics import metric_scores
from runs.results.protocols import add_protocol_figures
from runs.results.rollouts import pass_mark

FIGURES_VERSION = 3
"""Raise it when a stored figure is worked out in a new way, so that `Run.figures` and snapshots are made again."""
FEW_CLUSTERS = 20
_SPENT = ("tokens", "cost")


def compute_figures(run: Run, grading: Grading | None) -> dict[str, Any]:
    warnings: list[str] = []
    # Scores first: while a run is writing, they then never count a rollout that `finished` does not.
    scores = score_figures(grading, warnings)
    scores["scores"] = {grading.name: scores["score"]} if grading and not grading.purpose else {}
    if grading and not grading.purpose and (protocol := protocol_of(run)):
        add_protocol_figures(scores, grading, protocol, warnings)
    others = _other_gradings(run, grading)
    scores["scores"] |= _other_scores(run, grading, others, warnings)
    scores["scores"] |= metric_scores([grading, *others] if grading else others, scores["scores"], warnings)
    return scores | _totals(run, warnings) | {"warnings": warnings}


def _other_gradings(run: Run, shown: Grading | None) -> list[Grading]:
    """For each name but that of the grading shown, the latest of the gradings that have scored the most."""
    gradings = run.gradings.filter(purpose="").select_related("rubric__rubric").order_by("id")
    # A ranking's mean says nothing of a run.
    others = [each for each in gradings if not each.ranks and (not shown or each.name != shown.name)]
    others.sort(key=lambda each: each.scores.count())
    return sorted({each.name: each for each in others}.values(), key=lambda each: each.pk)


def _other_scores(
    run: Run, shown: Grading | None, others: list[Grading], warnings: list[str]
) -> dict[str, dict[str, float | None]]:
    found = {}
    for grading in others:
        name, tally, scores = grading.name, Tally(), grading.scores.filter(rollout__parent=None)
        columns = scores.exclude(value=None).values_list("rollout__row", "rollout__row__cluster", "value")
        for (_, cluster), own in groupby(columns.order_by("rollout__row").iterator(), lambda score: score[:2]):
            tally.add([score[2] or 0.0 for score in own], cluster or None)
        found[name] = asdict(grading.reported(tally.estimate()))
        if shown and grading.lead_id == shown.pk and scores.filter(value=None).exists():
            warnings.append(_commonest(scores.filter(value=None), f"grading error of {name}"))
        if not run.is_active and not grading.scorer and tally.scores < (whole := run.completed.count()):
            warnings.append(
                f"The score by {name} covers only {tally.scores:,} of {plural(whole, 'completed rollout')}."
            )
        if grading.is_reference_free:
            warnings.append(f"The score by {name} is reference-free: it shows agreement with a model's synthesis.")
    return found


def _totals(run: Run, warnings: list[str]) -> dict[str, Any]:
    completed, called = Q(status=RolloutStatus.COMPLETED), Q(model_calls__gt=0)
    paid, measured = Q(model_calls__gt=F("cached_calls")), completed & Q(cached_calls=0)
    # An imported rollout that shows no call has still made some, so its missing counts are unknown and not 0.
    unseen = completed & ~called if run.source and run.is_imported else Q(pk__in=[])
    found = run.rollouts.filter(parent=None, status__in=(RolloutStatus.COMPLETED, RolloutStatus.ERROR)).aggregate(
        finished=Count("id"),
        errors=Count("id", filter=~completed),
        uncounted=Count("id", filter=(paid | unseen) & (Q(input_tokens=None) | Q(output_tokens=None))),
        unpriced=Count("id", filter=(called | unseen) & Q(cost_usd=None)),
        cut_off=Count("id", filter=Q(stop_reason="length")),
        overflowed=Count("id", filter=Q(stop_reason="context_overflow")),
        cost=Sum("cost_floor_usd"),
        tools=Sum("tool_calls"),
        calls=Sum("model_calls"),
        cached=Sum("cached_calls"),
        seconds=Avg("latency", filter=completed),
        timed=Count("latency", filter=completed),
        with_reasoning=Count("id", filter=~Q(reasoning_tokens=None) | (called & ~paid)),
        measured=Count("id", filter=measured),
        **{f"each_{name}": Avg(MEASURES[name], filter=measured) for name in _SPENT},
        **{f"known_{name}": Count(MEASURES[name], filter=measured) for name in _SPENT},
        **{bucket: Sum(column) for bucket, column in zip(BUCKETS, TOKEN_COLUMNS, strict=True)},
    )
    usage = Usage(*(found[bucket] for bucket in BUCKETS))
    if found["uncounted"]:
        known = f" The others used {usage.total:,}." if usage.total else ""
        if known or not run.source:  # many trace formats have no counts at all
            who = "source has" if run.source else "provider gave"
            warnings.append(f"The {who} no token counts for {plural(found['uncounted'], 'rollout')}.{known}")
        usage = Usage()
    if run.source and run.source.get("tokens"):
        usage = Usage(*run.source["tokens"])
    if found["unpriced"] and found["cost"]:
        unpriced = "a service tier has" if any(DEARER_TIER in note for note in run.notes) else "cache reads have"
        cause = "some token counts are missing" if found["uncounted"] else f"{unpriced} no price"
        cause = "the source has none for some calls" if run.source else cause
        warnings.append(f"The cost is incomplete, because {cause}. It is at least ${found['cost']:.6g}.")
    if 0 < found["errors"] < found["finished"]:
        warnings.append(_commonest(run.rollouts.filter(parent=None, status=RolloutStatus.ERROR), "error"))
    if found["cached"]:
        warnings.append(f"Answered from the cache: {plural(found['cached'], 'call')}, free and left out of latency.")
    if found["cut_off"]:
        warnings.append(f"Cut off by the token limit, and graded as they stand: {plural(found['cut_off'], 'rollout')}.")
    if found["overflowed"]:
        warnings.append(f"Too long for the model's context, and graded so: {plural(found['overflowed'], 'rollout')}.")
    has_steps = not run.source or Event.objects.filter(rollout__run=run).exists()
    return {
        "finished": found["finished"],
        "errors": found["errors"],
        "tokens": usage.to_dict(),
        "cost_usd": None if found["unpriced"] or found["cost"] is None else round(found["cost"], 12),
        "tool_calls": (found["tools"] or 0) if has_steps or not found["finished"] else None,
        "model_calls": (found["calls"] or 0) if has_steps or not found["finished"] else None,
        "cached_calls": found["cached"] or 0,
        "latency_s": found["seconds"],
        "each": _each(run, found),
        "counts": {"timed": found["timed"], "reasoning": found["with_reasoning"], "measured": found["measured"]},
    }


def _each(run: Run, found: dict[str, Any]) -> dict[str, float | None]:
    """The mean tokens, cost and latency of the completed rollouts with no cached reply. None if any is unknown."""
    each = {name: found[f"each_{name}"] if found[f"known_{name}"] == found["measured"] else None for name in _SPENT}
    source = run.source or {}
    is_whole = 0 < found["measured"] == found["finished"] and not source.get("rollouts")
    if source.get("tokens") and is_whole and (total := Usage(*source["tokens"]).total) is not None:
        each["tokens"] = total / found["measured"]
    return {name: value and round(float(value), 12) for name, value in each.items()} | {"latency": found["seconds"]}


def _commonest(failures: QuerySet[Any], noun: str) -> str:
    text, times = failures.values_list("error").annotate(times=Count("id")).order_by("-times", "error")[0]
    return f"The commonest {noun}, in {plural(times, 'rollout')}: {shorten(text, 400)}"


def score_figures(grading: Grading | None, warnings: list[str]) -> dict[str, Any]:
    tally, mistakes, sizes, bar = Tally(), Counter[str](), Counter[int](), pass_mark(grading)
    scores = Score.objects.filter(grading=grading, rollout__parent=None) if grading else Score.objects.none()

    def passes() -> Iterator[list[bool]]:
        """Whether each sample of each scenario passed. The scores are streamed, so a large run is never in memory."""
        columns = scores.exclude(value=None).values_list("rollout__row", "rollout__row__cluster", "value", "mistake")
        for (_, cluster), found in groupby(columns.order_by("rollout__row").iterator(), lambda score: score[:2]):
            _, _, values, kinds = zip(*found, strict=True)
            tally.add(values, cluster or None)
            sizes[len(values)] += 1
            for kind in filter(None, kinds):
                mistakes[kind] += 1
            yield [value >= bar for value in values]

    curves = pass_curves(passes())
    has_passes = grading and tally.means and (grading.threshold is not None or tally.is_pass_fail)
    score, errors, is_clustered = tally.estimate(), scores.filter(value=None).count(), tally.units < len(tally.means)
    if grading and grading.clips_means:
        if score.mean is not None and score.mean < 0:
            warnings.append(f"The mean is {score.mean:.3g}, which HealthBench's scoring clips to 0.")
        score = score.clipped()
    if is_clustered and tally.units < FEW_CLUSTERS:
        warnings.append(few_clusters(tally.units))
    if grading and (grading.threshold or 0) > 1 and tally.means and max(tally.means) <= 1 and not curves[0]["1"]:
        warnings.append(f"Nothing reaches the threshold of {grading.threshold:g}. It is on the score's own scale.")
    if errors:
        warnings.append(_commonest(scores.filter(value=None), "grading error"))
    if has_passes and len(sizes) > 1:
        warnings.append(
            f"Fewer than {max(sizes):,} scored samples: {plural(sizes.total() - sizes[max(sizes)], 'scenario')}. "
            f"Each counts with those that it has, so above k = {min(sizes):,} pass@k is a lower bound, "
            "and pass^k an upper one."
        )
    if (unread := _count_unread(grading, mistakes)) and grading:
        warnings.append(_unread_warning(grading, scores, unread))
    if (capabilities := capability_figures(grading, scores)) and capabilities["missing"]:
        names = shorten(", ".join(capabilities["missing"]), 400)
        warnings.append(f"The capabilities' mean leaves out those with no score: {names}.")
    return {
        "scored": tally.scores,
        "scored_scenarios": len(tally.means),
        "grading_errors": errors,
        "score": asdict(score),
        "corrected": corrected.model_dump() if (corrected := corrected_score(grading)) else None,
        "clustered_stderr": tally.moments()[2] if is_clustered else None,
        "pass_at_k": curves[0] if has_passes else None,
        "pass_all_k": curves[1] if has_passes else None,
        "fewest_samples": min(sizes, default=None),
        "capabilities": capabilities,
        "unread": unread,
        "mistakes": dict(sorted(mistakes.items())),
    }


def few_clusters(count: int) -> str:
    return f"The scenarios form only {plural(count, 'cluster')}, so the interval is itself uncertain."


def _count_unread(grading: Grading | None, mistakes: dict[str, int]) -> int | None:
    """How many rollouts had no answer found. None where the grading does not read answers."""
    if grading is None or grading.scorer or not grading.grader:
        return None
    if count := mistakes.get(NO_ANSWER):
        return count
    try:
        return 0 if graders.get(grading.grader).reads_answers else None
    except InputError:  # its plugin is not loaded here
        return None


def _unread_warning(grading: Grading, scores: QuerySet[Score], unread: int) -> str:
    cut_off = scores.filter(mistake=NO_ANSWER, value__isnull=False, rollout__stop_reason="length").count()
    said = [f"No answer was found in {plural(unread, 'rollout')}, which count{'s' * (unread == 1)} as 0."]
    if cut_off:
        said.append(f"The token limit cut off {cut_off:,} of them: run again with a higher one.")
    is_known = grading.grader in graders.names()
    if cut_off < unread and (not is_known or graders.get(grading.grader).takes_extractor):
        which = "the others" if cut_off else "them"
        said.append(
            f"The extractor found none in {which} either."
            if grading.settings.get("extractor")
            else f"An extractor model may read {which}: grade again with one (--extractor)."
        )
    return " ".join(said)
