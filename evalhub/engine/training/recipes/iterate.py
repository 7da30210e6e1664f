"""The `iterate` recipe, after Exploratory Iteration."""

import math
import random
from collections.abc import Collection, Sequence
from statistics import pvariance
from typing import Any

from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.steps import DIVERGENCE, REVISION
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group, History, Pick
from evalhub.engine.training.settings import TrainingSettings

BUFFER_SIZE, SHARPNESS = 512, 10.0
FROM_BUFFER, DIVERGE = 0.5, 0.2
"""The chances that a group goes on from a history, and that it is then asked for another approach."""


def progress(old: float, new: float) -> float:
    """The share of what was missing that is made up. An answer that was already right must stay so."""
    old, new = (min(max(score, 0.0), 1.0) for score in (old, new))
    return new if old == 1 else max(0.0, (new - old) / (1 - old))


class Buffer:
    """Partial histories, ranked by the variance of the rewards that followed them."""

    def __init__(self, size: int, sharpness: float) -> None:
        self.size, self._sharpness = size, sharpness
        self.variances: dict[Pick, float] = {}

    def add(self, pick: Pick, variance: float) -> None:
        """Add a history. In a full buffer it replaces the one of lowest variance, if its own is at least as high."""
        if pick not in self.variances and len(self.variances) >= self.size:
            lowest = min(self.variances, key=self.variances.__getitem__)
            if variance < self.variances[lowest]:
                return
            del self.variances[lowest]
        self.variances[pick] = variance

    def chances(self, without_rows: Collection[int] = ()) -> dict[Pick, float]:
        open_ = {pick: variance for pick, variance in self.variances.items() if pick.row not in without_rows}
        most = max(open_.values(), default=0.0)
        weights = {pick: math.exp(self._sharpness * (variance - most)) for pick, variance in open_.items()}
        total = sum(weights.values())
        return {pick: weight / total for pick, weight in weights.items()}

    def draw(self, chance: random.Random, without_rows: Collection[int]) -> Pick | None:
        chances = self.chances(without_rows)
        return chance.choices(list(chances), list(chances.values()))[0] if chances else None


class SelfImprovement(Recipe):
    """Single steps that improve on an earlier answer, drawn from a buffer that is ranked by reward variance."""

    reads_run = "histories"

    def __init__(self, settings: TrainingSettings, rows: Sequence[int], stored: dict[Pick, float]) -> None:
        super().__init__(settings, rows, stored)
        self.buffer = Buffer(BUFFER_SIZE, SHARPNESS)
        for pick, variance in stored.items():
            self.buffer.add(pick, variance)

    def pick(self, step: int) -> list[Pick]:
        picks, chance = super().pick(step), self.chance("buffer", step)
        for n in range(len(picks)):
            others = {each.row for each in picks} - {picks[n].row}
            if chance.random() < FROM_BUFFER:
                picks[n] = self.buffer.draw(chance, others) or picks[n]
        return picks

    async def play(self, arena: Arena, step: int) -> Group:
        steps, pick, size = arena.steps, arena.problem.pick, self.settings.samples
        if history := pick.history:
            diverges = self.chance("diverge", step, arena.problem.row.id).random() < DIVERGE
            role, name = (DIVERGENCE, "diverge") if diverges else (REVISION, "improve")
            prompt = steps.prompt(name, previous=history.story)
            answers = await all_of([steps.again(role, [], 1, prompt) for _ in range(size)])
        else:
            answers = await steps.draw(size)
        samples = await all_of(map(arena.sample, answers))
        scored = [(answer, s, s.marks[0].value) for answer, s in zip(answers, samples, strict=True)]
        for _, sample, score in scored:
            if history and score is not None:
                sample.reward = arena.reward(sample, progress(history.score, score))
        variance = pvariance([s.reward for s in samples if s.reward is not None] or [0.0])
        if history:
            self.buffer.add(pick, variance)
        for answer, _, score in scored:  # they have their parent's rank until they are tried themselves
            if score is not None:
                self.buffer.add(Pick(pick.row, History(answer.story, score)), variance)
        return Group(arena.problem, samples)

    def state(self) -> Any:
        return list(self.buffer.variances.items())

    def restore(self, state: Any) -> None:
        self.buffer.variances = {Pick(row, History(*history)): variance for (row, history), variance in state}
