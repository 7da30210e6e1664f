"""A strategy's rollouts with their steps and each step's score. It reads no event.

A bundle may hold any `facts`, so they are validated as they are read.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet
from pydantic import BaseModel, ConfigDict, ValidationError

from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.operations.strategies import GetSteps, StrategyStep, StrategySteps
from runs.db import bulk
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, RolloutStatus, Run
from runs.results.filters import MEASURES
from runs.results.rollouts import Mark, marks_in, rollout_and_grading, with_scores


class Facts(BaseModel):
    model_config = ConfigDict(defer_build=True)
    after: list[int] = []
    needed_from: int = 1
    reused: int | None = None
    picks: dict[int, int] = {}
    chosen: int | None = None
    remarks: dict[int, str] = {}
    departs: bool | None = None
    stuck: bool = False
    rubric: str | None = None

    @classmethod
    def of(cls, stored: Any) -> "Facts":
        with suppress(ValidationError):
            return cls.model_validate(stored or {})
        return cls()


@dataclass(slots=True)
class Move:
    """A step."""

    id: int
    number: int
    role: str
    preview: str
    facts: Facts
    spent: dict[str, float | None]
    mark: Mark
    is_cached: bool
    """A reply came from the cache, so `spent` is less than the step takes."""


@dataclass(slots=True)
class Trial:
    """A top-level rollout."""

    id: int
    row: int
    key: str
    name: str
    cluster: str
    facts: Facts
    moves: dict[int, Move]

    def having(self, *roles: str) -> list[Move]:
        return [move for move in self.moves.values() if move.role in roles]

    def pick(self, k: int) -> Move | None:
        return self.moves.get(self.facts.picks.get(k, 0))

    def spent(self, k: int, measure: str) -> float | None:
        return spent_on([move for move in self.moves.values() if move.facts.needed_from <= k], measure)


def spent_on(moves: list[Move], measure: str) -> float | None:
    """What these steps take in all. None if that of any is not known."""
    each = [None if move.is_cached else move.spent[measure] for move in moves]
    return None if None in each else sum(filter(None, each))


def trials_of(run: Run, grading: Grading | None) -> Iterator[Trial]:
    """The finished ones, a scenario's together."""
    finished = run.completed
    for ids in bulk.in_chunks(finished.order_by("row", "sample").values_list("id", flat=True), 500):
        yield from trials_in(Rollout.objects.filter(pk__in=ids), grading)


def trials_in(rollouts: QuerySet[Rollout], grading: Grading | None) -> Iterator[Trial]:
    """A rollout without steps is its own one attempt."""
    measured = {f"measured_{name}": expression for name, expression in MEASURES.items()}
    children: dict[Any, list[Any]] = defaultdict(list)
    for child in Rollout.objects.filter(parent__in=rollouts).annotate(**measured).order_by("step").values():
        children[child["parent_id"]].append(child)
    about = {"key": F("row__key"), "cluster": F("row__cluster"), "steps": F("result__steps")}
    for own in with_scores(rollouts, grading).annotate(**about, **measured).order_by("row", "sample").values():
        facts, marks, steps = Facts.of(own["facts"]), marks_in(own["steps"]), children[own["id"]]
        if not steps and own["status"] == RolloutStatus.COMPLETED:
            facts, marks = Facts(picks={1: 1}, chosen=1), {1: Mark(own["score"], own["mistake"] or "")}
            steps = [own | {"step": 1, "role": ATTEMPT}]
        moves = {
            each["step"]: Move(
                *(each["id"], each["step"], each["role"], each["preview"], Facts.of(each["facts"])),
                spent={name: each[f"measured_{name}"] for name in MEASURES},
                mark=marks.get(each["step"], Mark()),
                is_cached=each["cached_calls"] > 0,
            )
            for each in steps
        }
        yield Trial(own["id"], own["row_id"], own["key"], own["scenario_name"], own["cluster"], facts, moves)


def get_steps(request: GetSteps, caller: Caller) -> StrategySteps:
    return StrategySteps(steps=steps_of(*rollout_and_grading(request.rollout, request.grading)))


def steps_of(rollout: Rollout, grading: Grading | None) -> list[StrategyStep]:
    """The steps of a strategy's rollout. Given one of those steps, it returns them all too."""
    [trial] = trials_in(Rollout.objects.filter(pk=rollout.parent_id or rollout.pk), grading)
    return [
        StrategyStep.of(
            move,
            url=Rollout(pk=move.id).get_absolute_url(),
            step=move.number,
            after=[number for number in move.facts.after if number in trial.moves and number < move.number],
            chosen=move.number == trial.facts.chosen,
            reused_from=move.facts.reused,
            remark=trial.facts.remarks.get(move.number, ""),
            score=move.mark.value,
            reference_free=bool(grading and grading.is_reference_free),
            mistake=move.mark.mistake or None,
            reason=move.mark.reason,
            **move.spent,
        )
        for move in trial.moves.values()
        if move.id != trial.id
    ]
