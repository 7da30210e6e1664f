"""A preview's work on a rollout: marking it by the draft and by the version before, and telling flips from noise."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.text import dumps
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.decision import Decision, Marked
from evalhub.engine.grading.marking import RubricScorer
from evalhub.engine.grading.rubric import rubric_score
from evalhub.engine.grading.rubric_diff import successors
from evalhub.engine.providers.budget import Budget
from runs.curation.previews import rules_for, version_before
from runs.execution.grade import Grade, GradingWork
from runs.jobs.database import Database
from runs.models import Stage

REPEATS = 2
"""How often both wordings of a flipped criterion are asked again. A judge that tosses a coin passes 1 flip in 16."""


class Side(NamedTuple):
    """One of the two versions. Its first marker shares the answers of real gradings, and the others are for repeats."""

    criteria: list[Criterion]
    markers: list[RubricScorer]


class Comparison(NamedTuple):
    old: Side
    new: Side
    pairs: dict[int, int]
    """From a criterion's index in the draft to its index in the version before."""


def _whole(decisions: list[Decision]) -> dict[int, Decision]:
    """By criterion, without the verdicts on single turns."""
    return {each.criterion: each for each in decisions if each.criterion is not None and not each.turn}


@dataclass(slots=True)
class PreviewWork(GradingWork):
    comparison: Comparison = field(init=False)
    found: dict[str, Any] = field(default_factory=dict)

    async def run(self) -> None:
        old, new, pairs = self.comparison
        transcript = self.transcripts[self.rollout_id]
        # One after the other, so that what both ask is answered once, and cannot differ.
        after = await new.markers[0].mark(new.criteria, self.row, transcript, self.memory)
        before = after
        if after.value is not None:
            before = await old.markers[0].mark(old.criteria, self.row, transcript, self.memory)
        if before.value is None:
            self.results = {self.rollout_id: replace(after, value=None, error=before.error)}
            return
        now, earlier = _whole(after.decisions), _whole(before.decisions)
        was = {index: earlier[pairs[index]] for index in now if pairs.get(index) in earlier}
        differing = [index for index in was if was[index].label != now[index].label]
        steady, error = await self._repeated(differing, was, now)
        if noise := [index for index in differing if index not in steady]:
            after = self._without_noise(after, {index: was[index] for index in noise})
        self.found = {
            "before": before.value,
            "flips": [[index + 1, was[index].label] for index in steady],
            "noise": [[index + 1, was[index].label] for index in noise],
        }
        self.results = {self.rollout_id: replace(after, value=None, error=error) if error else after}

    async def _repeated(
        self, indexes: list[int], was: dict[int, Decision], now: dict[int, Decision]
    ) -> tuple[list[int], str]:
        """Those that flip in the same way every time, and the error of a repeat that had no verdict."""
        old, new, pairs = self.comparison
        about = (self.row, self.transcripts[self.rollout_id], self.memory)
        for old_marker, new_marker in zip(old.markers[1:], new.markers[1:], strict=True):
            asked = [
                old_marker.decide(old.criteria, [pairs[index] for index in indexes], *about),
                new_marker.decide(new.criteria, indexes, *about),
            ]
            first, second = map(_whole, await all_of(asked))
            if failed := next((each for each in (*first.values(), *second.values()) if each.value is None), None):
                return [], failed.reason
            indexes = [i for i in indexes if (first[pairs[i]].label, second[i].label) == (was[i].label, now[i].label)]
        return indexes, ""

    def _without_noise(self, after: Marked, unsteady: dict[int, Decision]) -> Marked:
        """The draft's score, with these verdicts as they were before."""
        criteria, [marker, *_] = self.comparison.new
        credits = {index: each.value or 0.0 for index, each in (_whole(after.decisions) | unsteady).items()}
        if marker.rules.is_binary:
            credits |= {index: float(math.floor(credits[index])) for index in unsteady}
        return replace(after, value=rubric_score(criteria, credits, marker.rules))

    def steps_column(self) -> str | None:
        return dumps(self.found) if self.found else None


class Preview(Grade):
    reads_steps, work = False, PreviewWork

    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None:
        super().__init__(stage, database, budget)
        self._markers: list[RubricScorer] = []

    @cached_property
    def _comparison(self) -> Comparison:
        draft, baseline = self.grading.rubric, self.grading.baseline
        assert draft and baseline
        before = version_before(baseline)
        old = self._side(before.as_values(), rules_for(before, baseline))
        new = self._side(draft.as_values(), self.grading.rules)
        return Comparison(old, new, successors(old.criteria, new.criteria))

    def _side(self, criteria: list[Criterion], rules: Rules) -> Side:
        askers, settings = self.scorer.askers, self.scorer.settings
        panels = [askers, *([asker.repeating(n) for asker in askers] for n in range(REPEATS if askers else 0))]
        markers = [
            RubricScorer(each, rules, settings.judge_mode == "together", settings.judge_explains) for each in panels
        ]
        self._markers += markers
        return Side(criteria, markers)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        works = super().load(rollout_ids)
        for work in works:
            work.comparison = self._comparison
        return works

    async def aclose(self) -> None:
        for marker in self._markers:
            await marker.aclose()
        await super().aclose()
