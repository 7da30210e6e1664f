"""Statistics that show whether each of a rubric's criteria is useful, from the verdicts on it in any version."""

from collections import Counter, defaultdict
from typing import Any, Literal

import numpy as np
from django.db.models import Max

from evalhub.engine.core.criteria import Criterion, leaves_of
from evalhub.engine.grading.rubric import goodness, stakes
from evalhub.engine.grading.rubric_diff import likeness
from evalhub.engine.stats.agreement import accuracy, kappa
from evalhub.operations.curation import CriterionHealth, GetRubricHealth, RubricHealth
from rubrics.queries import load_versions
from runs.curation.operations import shared_version
from runs.jobs.caller import Caller
from runs.models import Grading, Verdict
from runs.results.labels import latest_labels, paired_with

MAX_RUNS, MAX_VERDICTS = 20, 200_000
MIN_ROLLOUTS = 10
"""The fewest rollouts from which a correlation is given."""
ALIKE_IN_WORDS, ALIKE_IN_VERDICTS, MIN_ROLLOUTS_FOR_DUPLICATE = 0.8, 0.9, 20


def get_health(request: GetRubricHealth, caller: Caller) -> RubricHealth:
    """Each criterion's statistics, from the latest grading by this rubric in each of the latest runs."""
    version = shared_version(request)
    rows, criteria = load_versions([version.pk])[version.pk]
    leaves = leaves_of(criteria)
    used = Grading.objects.filter(rubric__rubric=version.rubric_id, run__draft_of=None, scores__isnull=False)
    latest = used.values("run").annotate(last=Max("id")).order_by("-last").values_list("last", flat=True)
    gradings = list(Grading.objects.filter(pk__in=list(latest[:MAX_RUNS])))
    column = {rows[index].identity: place for place, index in enumerate(leaves)}
    credits = _credits(gradings, column)
    good = np.array([goodness(criteria[index], credits[:, place]) for place, index in enumerate(leaves)]).T
    worth = stakes(criteria, version.rules)
    points = np.nan_to_num(good) * [worth[index].risk for index in leaves]
    offered = ~np.isnan(good) * [worth[index].risk for index in leaves]
    others, others_offered = (each.sum(axis=1, keepdims=True) - each for each in (points, offered))
    rest = np.divide(others, others_offered, out=np.full_like(others, np.nan), where=others_offered > 1e-12)
    agreement: dict[str, Counter[Any]] = defaultdict(Counter)
    for item, said, label in paired_with(gradings, latest_labels([grading.run_id for grading in gradings])):
        agreement[item.identity][said, label.word] += 1
    duplicates = _duplicates([criteria[index] for index in leaves], good)
    found = []
    for place, index in enumerate(leaves):
        known, pairs = credits[:, place][~np.isnan(credits[:, place])], agreement[rows[index].identity]
        duplicate, why = duplicates.get(place, (None, None))
        found.append(
            CriterionHealth(
                number=index + 1,
                text=criteria[index].text,
                rollouts=len(known),
                met=float(known.mean()) if len(known) else None,
                separation=_correlation(good[:, place], rest[:, place]),
                duplicate_of=None if duplicate is None else leaves[duplicate] + 1,
                duplicate_in=why,
                labels=pairs.total(),
                agreement=accuracy(pairs),
                kappa=kappa(pairs),
            )
        )
    return RubricHealth(criteria=found)


def _credits(gradings: list[Grading], column: dict[str, int]) -> Any:
    """A matrix of credits with a row for each rollout and a column for each criterion. NaN is no verdict."""
    verdicts = Verdict.objects.filter(grading__in=gradings, reviewer="", turn=0).exclude(value=None)
    stored = verdicts.order_by("-id").values_list("rollout", "criterion__identity", "value")[:MAX_VERDICTS]
    table: dict[int, Any] = defaultdict(lambda: np.full(len(column), np.nan))
    for rollout, identity, value in stored:
        if identity in column:
            table[rollout][column[identity]] = value
    return np.array(list(table.values())).reshape(len(table), len(column))


def _correlation(left: Any, right: Any) -> float | None:
    both = ~(np.isnan(left) | np.isnan(right))
    if both.sum() < MIN_ROLLOUTS or min(left[both].std(), right[both].std()) < 1e-9:
        return None
    return float(np.corrcoef(left[both], right[both])[0, 1])


def _duplicates(criteria: list[Criterion], good: Any) -> dict[int, tuple[int, Literal["words", "verdicts"]]]:
    """Map a criterion's index to an earlier one with nearly the same words, or else nearly the same verdicts."""
    words = [set(criterion.text.casefold().split()) for criterion in criteria]
    is_known = ~np.isnan(good)
    centred = np.nan_to_num(good - np.nansum(good, axis=0) / np.maximum(is_known.sum(axis=0), 1))
    spread, shared = (centred**2).T @ is_known, is_known.T.astype(int) @ is_known
    alike = np.abs(centred.T @ centred) >= ALIKE_IN_VERDICTS * np.sqrt(spread * spread.T)
    alike &= (shared >= MIN_ROLLOUTS_FOR_DUPLICATE) & (spread * spread.T > 1e-9)
    duplicates: dict[int, tuple[int, Literal["words", "verdicts"]]] = {}
    for place, criterion in enumerate(criteria):
        near = (n for n in range(place) if len(words[n] & words[place]) >= 0.6 * max(len(words[n]), len(words[place])))
        same = next((n for n in near if likeness(criteria[n].text, criterion.text) >= ALIKE_IN_WORDS), None)
        if same is not None:
            duplicates[place] = (same, "words")
        elif alike[place, :place].any():
            duplicates[place] = (int(alike[place, :place].argmax()), "verdicts")
    return duplicates
