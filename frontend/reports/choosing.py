"""Chooses the rollouts that a report shows in full."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from evalhub.engine.core.errors import InputError
from evalhub.operations.filters import Where
from evalhub.operations.reports import EXAMPLES, MAX_ROLLOUTS, MakeReport
from frontend.reports.sections import SuiteRuns
from runs.analysis.pairing import Side
from runs.results.filters import narrow
from runs.results.rollouts import find_rollout, with_scores

T = TypeVar("T")


class Choice(NamedTuple):
    rollout: int
    side: Side
    why: str


def choose_rollouts(request: MakeReport, groups: Sequence[SuiteRuns]) -> list[Choice]:
    """Those that are named, and then those that pass the filters, or with no filter some flips and failures."""
    sides = {side.run.pk: side for group in groups for side in group.sides}
    chosen: dict[int, Choice] = {}
    for id_ in request.rollouts:
        if (run := find_rollout(id_).run_id) not in sides:
            raise InputError(f"Rollout {id_} is of run {run}, which is not in the report. Add that run to it.")
        chosen[id_] = Choice(id_, sides[run], "")
    where = request.part(Where)
    is_filtered = bool(where.model_dump(exclude_defaults=True))
    more = EXAMPLES * (is_filtered or not chosen) if request.examples is None else request.examples
    most = min(len(chosen) + more, MAX_ROLLOUTS)
    if not is_filtered:
        # Both rollouts of a flip are shown, and flips take two thirds of the room.
        for pair in islice(_flips(groups, sides), more // 3):
            chosen |= {each.rollout: each for each in pair if each.rollout not in chosen}
    matching = (_matching(side, where if is_filtered else None, most) for side in reversed(sides.values()))
    for choice in _in_turn(matching) if len(chosen) < most else ():
        chosen.setdefault(choice.rollout, choice)
        if len(chosen) >= most:
            break
    return list(chosen.values())[:most]


def _flips(groups: Sequence[SuiteRuns], sides: dict[int, Side]) -> Iterator[tuple[Choice, Choice]]:
    """The rows that flipped, worse first, from each comparison in turn, beginning with the largest drop."""
    comparisons = sorted((each for group in groups for each in group.comparisons), key=lambda c: c.difference or 0)
    for found, flip in _in_turn([(found, flip) for flip in found.flipped] for found in comparisons):
        how = f"{'better' if flip.candidate > flip.base else 'worse'} in run {found.candidate.id}"
        yield (
            Choice(flip.base_rollout, sides[found.base.id], f"A row that is {how}: before"),
            Choice(flip.candidate_rollout, sides[found.candidate.id], f"A row that is {how}: after"),
        )


def _matching(side: Side, where: Where | None, most: int) -> Iterator[Choice]:
    """A run's first rollouts that pass the filters, or without any, its worst failures."""
    rollouts = with_scores(side.run.rollouts.filter(parent=None), side.grading)
    wanted = narrow(where or Where(outcome="failed"), rollouts, side.grading)
    ordered = wanted.order_by("position", "sample") if where else wanted.order_by("score", "sample", "position")
    for id_ in ordered.values_list("id", flat=True)[:most]:
        yield Choice(id_, side, "It passes the filter" if where else "A failure")


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first item of each source, then the second of each, and so on."""
    return (each for each in chain.from_iterable(zip_longest(*sources)) if each is not None)
