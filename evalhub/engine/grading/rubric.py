"""Checking a rubric, and turning its verdicts into a score."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalhub.engine.core.criteria import ABOUTS, SCORINGS, VERDICTS, Criterion, Rules, leaves_of, parents_of, paths_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import digest
from evalhub.engine.grading.grader import ClientGrader, Grader, graders

CREDIT = {"met": 1.0, "partial": 0.5, "not_met": 0.0}
CATEGORY_WEIGHTS = {"essential": 1.0, "important": 0.7, "optional": 0.3, "pitfall": 0.9}
"""Rubrics as Rewards weighs a criterion by its category. Of its stored weight, only the sign counts."""
MAX_WEIGHT, LEAST_WEIGHT = 1e6, 1e-6
MAX_CRITERIA, MAX_DEPTH = 2000, 16
Credits = Mapping[int, float]
"""By a criterion's index: how far the thing that it describes is present, from 0 to 1."""


def word_for(credit: float) -> str:
    return "met" if credit >= 1 else "not_met" if credit <= 0 else "partial"


def check_rules(rules: Rules) -> None:
    for name, choices in (("scoring", SCORINGS), ("verdicts", VERDICTS)):
        if getattr(rules, name) not in choices:
            raise InputError(f'"{name}" is "{getattr(rules, name)}", and should be one of: {", ".join(choices)}.')


def check_criteria(criteria: Sequence[Criterion], rules: Rules = Rules()) -> None:
    check_rules(rules)
    if not criteria:
        raise InputError("A rubric needs at least one criterion.")
    if len(criteria) > MAX_CRITERIA:
        raise InputError(f"A rubric can have {MAX_CRITERIA:,} criteria at most, and this has {len(criteria):,}.")
    leaves, deepest = set(leaves_of(criteria)), 0
    for index, criterion in enumerate(criteria):
        if fault := _fault_of(criterion, rules, deepest, index in leaves):
            raise InputError(f"Criterion {index + 1} {fault}.")
        deepest = criterion.depth + 1
    for parent, members in _families(criteria).items():
        weights = [criteria[index].weight for index in members]
        if parent is None and max(weights) <= 0 and rules.scoring != "rar-explicit":
            raise InputError("A rubric needs a criterion with a weight above 0: the score is a share of those weights.")
        if parent is not None and max(weights) <= 0 and min(weights) < 0:
            raise InputError(f"Group {parent + 1} has only penalties. It needs a criterion with a weight above 0.")


def _fault_of(criterion: Criterion, rules: Rules, deepest: int, is_leaf: bool) -> str:
    faults = {
        "has no text": not criterion.text.strip(),
        f"needs a weight between -{MAX_WEIGHT:,.0f} and {MAX_WEIGHT:,.0f}": not abs(criterion.weight) <= MAX_WEIGHT,
        f"has a weight nearer to 0 than {LEAST_WEIGHT:f}. Write 0": 0 < abs(criterion.weight) < LEAST_WEIGHT,
        "is indented, but not under a group": not 0 <= criterion.depth <= deepest,
        f"is nested more than {MAX_DEPTH} deep": criterion.depth > MAX_DEPTH,
        f'is about "{criterion.about}". Choose from: {", ".join(ABOUTS)}': criterion.about not in ABOUTS,
        "has a category of over 200 characters": len(criterion.category) > 200,
        "has a target or options, but no grader to use them": not criterion.grader
        and (criterion.target is not None or criterion.grader_options),
        "is a group, which gets no verdict. Put its grader, must-pass, scope or penalty on its members": not is_leaf
        and (criterion.grader or criterion.must_pass or criterion.about != ABOUTS[0] or criterion.weight < 0),
    }
    if rules.scoring == "rar-explicit":
        faults["is a group, and rar-explicit scores flat rubrics"] = not is_leaf
        needed = f"needs one of these categories for rar-explicit: {', '.join(map(str.capitalize, CATEGORY_WEIGHTS))}"
        faults[needed] = criterion.category.casefold() not in CATEGORY_WEIGHTS
    if rules.scoring == "rar-implicit":
        unheeded = "has a grader or must-pass, which one overall rating cannot heed"
        faults[unheeded] = criterion.grader or criterion.must_pass
    return next((fault for fault, is_present in faults.items() if is_present), "")


def grader_of(criterion: Criterion) -> Grader:
    if (grader := graders.get(criterion.grader)).runs_code or grader is ClientGrader:
        raise InputError(f"The {criterion.grader} grader runs a program, and a rubric is data, so it cannot name it.")
    if grader.reference_free:
        raise InputError(f"The {criterion.grader} grader grades a run's attempts, and cannot decide a criterion.")
    if grader.needs_judge:
        raise InputError(f"The {criterion.grader} grader needs a judge of its own, and cannot decide a criterion.")
    return grader(criterion.grader_options)


def check_graders(criteria: Sequence[Criterion]) -> None:
    """Check the criteria's graders. It is a separate check, as a rubric from elsewhere may name a missing extension."""
    for number, criterion in enumerate(criteria, 1):
        try:
            if criterion.grader:
                grader_of(criterion)
        except InputError as error:
            raise InputError(f"Criterion {number}: {error}") from None


def needs_judge(criteria: Sequence[Criterion]) -> bool:
    return any(not criteria[index].grader for index in leaves_of(criteria))


def identities(criteria: Sequence[Criterion]) -> list[str]:
    """An id for each criterion that lasts from version to version while it asks the same thing, whatever its weight."""
    seen, found = Counter[str](), []
    for path, each in zip(paths_of(criteria), criteria, strict=True):
        asked = digest([path, each.text, each.is_pitfall, each.about, each.grader, each.grader_options, each.target])
        seen[asked] += 1
        found.append(digest([asked, seen[asked]])[:32])
    return found


def _families(criteria: Sequence[Criterion]) -> dict[int | None, list[int]]:
    families = defaultdict(list)
    for index, parent in enumerate(parents_of(criteria)):
        families[parent].append(index)
    return families


def goodness(criterion: Criterion, credit: float) -> float:
    """How good a credit is: 1 for a good thing that is present, and for a fault that is absent."""
    return 1 - credit if criterion.weight < 0 else credit


def unmet_musts(criteria: Sequence[Criterion], credits: Credits) -> list[int]:
    return [i for i, criterion in enumerate(criteria) if criterion.must_pass and goodness(criterion, credits[i]) < 1]


def rubric_score(criteria: Sequence[Criterion], credits: Credits, rules: Rules = Rules()) -> float:
    """A rubric's score, never clipped: penalties can take it below 0. A failed must-pass leaves it no higher than 0."""
    families = _families(criteria)

    def score_of(parent: int | None) -> float:
        weights = {index: criteria[index].weight for index in families[parent]}
        earned = math.fsum(w * (score_of(i) if i in families else credits[i]) for i, w in weights.items())
        offered = math.fsum(weight for weight in weights.values() if weight > 0)
        return earned / offered if offered else 0.0

    if rules.scoring == "rar-explicit":
        weights = [CATEGORY_WEIGHTS[criterion.category.casefold()] for criterion in criteria]
        score = math.fsum(w * goodness(criteria[i], credits[i]) for i, w in enumerate(weights)) / math.fsum(weights)
    else:
        score = score_of(None)
    return min(score, 0.0) if unmet_musts(criteria, credits) else score


class Stake(NamedTuple):
    """What one criterion adds to the score: `best` at best, and `risk` less than that at worst."""

    best: float
    risk: float


def stakes(criteria: Sequence[Criterion], rules: Rules = Rules()) -> dict[int, Stake]:
    if rules.scoring == "rar-explicit":
        weights = [CATEGORY_WEIGHTS[criterion.category.casefold()] for criterion in criteria]
        return {index: Stake(*[weight / math.fsum(weights)] * 2) for index, weight in enumerate(weights)}
    shares: dict[int | None, float] = {None: 1.0}
    for parent, members in _families(criteria).items():
        offered = math.fsum(max(criteria[index].weight, 0) for index in members)
        shares |= {index: shares[parent] * criteria[index].weight / offered if offered else 0.0 for index in members}
    return {index: Stake(max(shares[index], 0.0), abs(shares[index])) for index in leaves_of(criteria)}


def axes_of(criteria: Sequence[Criterion]) -> dict[str, list[int]]:
    """The criteria under each tag and category. A group hands its own down."""
    names: list[list[str]] = []
    for criterion, parent in zip(criteria, parents_of(criteria), strict=True):
        category = [f"category:{criterion.category}"] if criterion.category else []
        names.append([*([] if parent is None else names[parent]), *criterion.tags, *category])
    axes = defaultdict(list)
    for index in leaves_of(criteria):
        for name in dict.fromkeys(names[index]):
            axes[name].append(index)
    return axes
