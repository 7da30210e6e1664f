"""A preview's job handler: grades a rollout by the draft and by the version before, and tells flips from noise."""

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
from runs.curation.previews import rules_for, version_before
from runs.execution.grade import Grade, GradingWork

REPEATS = 2
"""How often both wordings of a flipped criterion are asked again. A judge that tosses a coin passes 1 flip in 16."""


class Side(NamedTuple):
    """One of the two versions. Its first scorer shares the answers of real gradings, and the others ask again."""

    criteria: list[Criterion]
    scorers: list[RubricScorer]


class Comparison(NamedTuple):
    old: Side
    new: Side
    pairs: dict[int, int]
    """Maps a criterion's index in the draft to its index in the version before."""


def _by_criterion(decisions: list[Decision]) -> dict[int, Decision]:
    """The verdicts on the whole rollout by criterion index, without those on single turns."""
    return {each.criterion: each for each in decisions if each.criterion is not None and not each.turn}


@dataclass(slots=True)
class PreviewWork(GradingWork):
    comparison: Comparison = field(init=False)
    found: dict[str, Any] = field(default_factory=dict)

    async def run(self) -> None:
        old, new, pairs = self.comparison
        transcript = self.transcripts[self.rollout_id]
        # One after the other, so that what both ask is answered once, and cannot differ.
        after = await new.scorers[0].mark(new.criteria, self.row, transcript, self.memory)
        before = after
        if after.value is not None:
            before = await old.scorers[0].mark(old.criteria, self.row, transcript, self.memory)
        if before.value is None:
            self.results = {self.rollout_id: replace(after, value=None, error=before.error)}
            return
        now, earlier = _by_criterion(after.decisions), _by_criterion(before.decisions)
        was = {index: earlier[pairs[index]] for index in now if pairs.get(index) in earlier}
        differing = [index for index in was if was[index].label != now[index].label]
        steady, error = await self._steady_flips(differing, was, now)
        if noise := [index for index in differing if index not in steady]:
            after = self._without_noise(after, {index: was[index] for index in noise})
        self.found = {
            "before": before.value,
            "flips": [[index + 1, was[index].label] for index in steady],
            "noise": [[index + 1, was[index].label] for index in noise],
        }
        self.results = {self.rollout_id: replace(after, value=None, error=error) if error else after}

    async def _steady_flips(
        self, indexes: list[int], was: dict[int, Decision], now: dict[int, Decision]
    ) -> tuple[list[int], str]:
        """Ask again. Return the criteria that flip the same way every time, and the error of a failed repeat."""
        old, new, pairs = self.comparison
        about = (self.row, self.transcripts[self.rollout_id], self.memory)
        for old_scorer, new_scorer in zip(old.scorers[1:], new.scorers[1:], strict=True):
            asked = [
                old_scorer.decide(old.criteria, [pairs[index] for index in indexes], *about),
                new_scorer.decide(new.criteria, indexes, *about),
            ]
            first, second = map(_by_criterion, await all_of(asked))
            if failed := next((each for each in (*first.values(), *second.values()) if each.value is None), None):
                return [], failed.reason
            indexes = [i for i in indexes if (first[pairs[i]].label, second[i].label) == (was[i].label, now[i].label)]
        return indexes, ""

    def _without_noise(self, after: Marked, unsteady: dict[int, Decision]) -> Marked:
        """The draft's result, scored with the unsteady verdicts as they were under the version before."""
        criteria, [scorer, *_] = self.comparison.new
        credits = {index: each.value or 0.0 for index, each in (_by_criterion(after.decisions) | unsteady).items()}
        if scorer.rules.is_binary:
            credits |= {index: float(math.floor(credits[index])) for index in unsteady}
        return replace(after, value=rubric_score(criteria, credits, scorer.rules))

    def steps_column(self) -> str | None:
        return dumps(self.found) if self.found else None


class Preview(Grade):
    reads_steps, work = False, PreviewWork

    @cached_property
    def _comparison(self) -> Comparison:
        draft, baseline = self.grading.rubric, self.grading.baseline
        assert draft and baseline
        before = version_before(baseline)
        old = self._side(before.as_values(), rules_for(before, baseline))
        new = self._side(draft.as_values(), self.grading.rules)
        return Comparison(old, new, successors(old.criteria, new.criteria))

    def _side(self, criteria: list[Criterion], rules: Rules) -> Side:
        askers = self.scorer.askers
        panels = [askers, *([asker.repeating(n) for asker in askers] for n in range(REPEATS if askers else 0))]
        return Side(criteria, [replace(self.scorer.rubric_scorer, askers=each, rules=rules) for each in panels])

    def load(self, rollout_ids: list[int]) -> list[Any]:
        works = super().load(rollout_ids)
        for work in works:
            work.comparison = self._comparison
        return works
