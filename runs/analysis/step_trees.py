"""Loads a strategy's rollouts as trees of steps, with each step's score. It reads no event.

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
from runs.results.rollouts import StepScore, marks_in, rollout_and_grading, with_scores


class Facts(BaseModel):
    """What a strategy recorded in `Rollout.facts`, about one step or about the whole rollout."""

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
class StepNode:
    """One step of a strategy: an attempt, a reflection, a synthesis or the like."""

    id: int
    number: int
    role: str
    preview: str
    facts: Facts
    spent: dict[str, float | None]
    score: StepScore
    is_cached: bool
    """A reply came from the cache, so `spent` is less than the step takes."""


@dataclass(slots=True)
class StepTree:
    """A top-level rollout, with its steps by number."""

    id: int
    row: int
    key: str
    name: str
    cluster: str
    facts: Facts
    nodes: dict[int, StepNode]

    def having(self, *roles: str) -> list[StepNode]:
        return [node for node in self.nodes.values() if node.role in roles]

    def pick(self, k: int) -> StepNode | None:
        """The step that gives the strategy's answer after k attempts."""
        return self.nodes.get(self.facts.picks.get(k, 0))

    def spent(self, k: int, measure: str) -> float | None:
        return spent_on([node for node in self.nodes.values() if node.facts.needed_from <= k], measure)


def spent_on(nodes: list[StepNode], measure: str) -> float | None:
    """The steps' total tokens, cost or latency. None if any step's is not known."""
    each = [None if node.is_cached else node.spent[measure] for node in nodes]
    return None if None in each else sum(filter(None, each))


def trees_of(run: Run, grading: Grading | None) -> Iterator[StepTree]:
    """The trees of a run's completed rollouts, with each scenario's together."""
    for ids in bulk.in_chunks(run.completed.order_by("row", "sample").values_list("id", flat=True), 500):
        yield from trees_in(Rollout.objects.filter(pk__in=ids), grading)


def trees_in(rollouts: QuerySet[Rollout], grading: Grading | None) -> Iterator[StepTree]:
    """The trees of these rollouts. A rollout without steps is its own one attempt."""
    measured = {f"measured_{name}": expression for name, expression in MEASURES.items()}
    children: dict[Any, list[Any]] = defaultdict(list)
    for child in Rollout.objects.filter(parent__in=rollouts).annotate(**measured).order_by("step").values():
        children[child["parent_id"]].append(child)
    about = {"key": F("row__key"), "cluster": F("row__cluster"), "steps": F("result__steps")}
    for own in with_scores(rollouts, grading).annotate(**about, **measured).order_by("row", "sample").values():
        facts, scores, steps = Facts.of(own["facts"]), marks_in(own["steps"]), children[own["id"]]
        if not steps and own["status"] == RolloutStatus.COMPLETED:
            facts, scores = Facts(picks={1: 1}, chosen=1), {1: StepScore(own["score"], own["mistake"] or "")}
            steps = [own | {"step": 1, "role": ATTEMPT}]
        nodes = {
            each["step"]: StepNode(
                *(each["id"], each["step"], each["role"], each["preview"], Facts.of(each["facts"])),
                spent={name: each[f"measured_{name}"] for name in MEASURES},
                score=scores.get(each["step"], StepScore()),
                is_cached=each["cached_calls"] > 0,
            )
            for each in steps
        }
        yield StepTree(own["id"], own["row_id"], own["key"], own["scenario_name"], own["cluster"], facts, nodes)


def get_steps(request: GetSteps, caller: Caller) -> StrategySteps:
    return StrategySteps(steps=steps_of(*rollout_and_grading(request.rollout, request.grading)))


def steps_of(rollout: Rollout, grading: Grading | None) -> list[StrategyStep]:
    """The steps of a strategy's rollout. Given one of those steps, it returns them all too."""
    [tree] = trees_in(Rollout.objects.filter(pk=rollout.parent_id or rollout.pk), grading)
    return [
        StrategyStep.of(
            node,
            url=Rollout(pk=node.id).get_absolute_url(),
            step=node.number,
            after=[number for number in node.facts.after if number in tree.nodes and number < node.number],
            chosen=node.number == tree.facts.chosen,
            reused_from=node.facts.reused,
            remark=tree.facts.remarks.get(node.number, ""),
            score=node.score.value,
            reference_free=bool(grading and grading.is_reference_free),
            mistake=node.score.mistake or None,
            reason=node.score.reason,
            **node.spent,
        )
        for node in tree.nodes.values()
        if node.id != tree.id
    ]
