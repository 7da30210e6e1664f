"""The figures of a run with a protocol: its macro means over subsets, and how much the order of options matters."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any, NamedTuple

from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.benchmarks.sampling import POSITION, subset_of
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.stats.estimate import Estimate, Tally, mean_of_means
from runs.models import Grading, SuiteRow


class _Scored(NamedTuple):
    """A scenario with its scores."""

    key: str
    tags: list[str]
    cluster: Hashable
    values: list[float]


def add_protocol_figures(figures: dict[str, Any], grading: Grading, protocol: RunProtocol, warnings: list[str]) -> None:
    """Add the macro means to `scores`, make one the score if the protocol says so, and add `option_order`."""
    scored = list(_scenarios(grading))
    subsets = {subset_of(each.tags) for each in scored}
    if len(subsets) > 1:
        means = {"micro": figures["score"], "macro": asdict(grading.reported(_macro(scored, str)))}
        if protocol.families:
            means["macro_families"] = asdict(grading.reported(_macro(scored, protocol.family_of)))
        figures["score"] = means[protocol.average]
        figures["scores"] |= {grading.name: figures["score"]} | means
        in_suite = SuiteRow.objects.filter(suite=grading.run.suite_id).order_by().values_list("tags", flat=True)
        if not grading.run.is_active and (missing := sorted(set(map(subset_of, in_suite.distinct())) - subsets)):
            warnings.append(
                f"The macro mean leaves out {plural(len(missing), 'subset')} with no score: "
                f"{shorten(', '.join(missing), 300)}."
            )
    if protocol.shuffle_options and (placed := [each for each in scored if _position_of(each)]):
        figures["option_order"] = _option_order(placed, protocol.orders)


def _scenarios(grading: Grading) -> Iterator[_Scored]:
    scores = grading.scores.filter(rollout__parent=None).exclude(value=None).order_by("rollout__row")
    row = ("rollout__row", "rollout__row__key", "rollout__row__tags", "rollout__row__cluster")
    for (id_, key, tags, cluster), own in groupby(scores.values_list(*row, "value").iterator(), lambda each: each[:4]):
        yield _Scored(key, tags, cluster or id_, [each[4] for each in own])


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _macro(scored: list[_Scored], group_of: Callable[[str], str]) -> Estimate:
    groups = defaultdict[str, list[tuple[float, Hashable]]](list)
    for each in scored:
        groups[group_of(subset_of(each.tags))].append((_mean(each.values), each.cluster))
    return mean_of_means(list(groups.values()), all(value in (0, 1) for each in scored for value in each.values))


def _position_of(scenario: _Scored) -> str:
    return next((tag.removeprefix(POSITION) for tag in scenario.tags if tag.startswith(POSITION)), "")


def _option_order(scored: list[_Scored], orders: int) -> dict[str, Any]:
    """The score by the right option's letter, and the share of questions whose score depends on the order."""
    by_letter, by_question = defaultdict[str, Tally](Tally), defaultdict[str, list[float]](list)
    for each in scored:
        by_letter[_position_of(each)].add(each.values, each.cluster)
        by_question[each.key].append(_mean(each.values))
    changed = Tally()
    for means in by_question.values() if orders > 1 else ():
        changed.add([float(min(means) != max(means))] if len(means) > 1 else [])
    scores = {letter: by_letter[letter].estimate() for letter in sorted(by_letter)}
    # A letter that only the questions with many options have says more of those questions than of its place.
    most = max(len(tally.means) for tally in by_letter.values())
    common = [score.mean or 0 for letter, score in scores.items() if len(by_letter[letter].means) * 2 >= most]
    return {
        "by_position": {letter: asdict(score) for letter, score in scores.items()},
        "spread": max(common) - min(common),
        "changed": asdict(changed.estimate()) if changed.means else None,
    }
