"""The iterate strategy, after "Exploratory Iteration"."""

import random

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.steps import DIVERGENCE, REVISION, Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy


class Iterate(Strategy):
    """Each step improves on the last answer, or sets out to differ from it. No verdict is shown."""

    draws = 1

    class Settings(Options):
        diverge: float = Field(0.2, ge=0, le=1)
        """The chance that a step asks for a different approach."""
        branches: int = Field(1, ge=1, le=64)
        """How often each step is sampled. It goes on from the first, and the others measure its reward's variance."""

    async def run(self, steps: Steps) -> Choice:
        [last] = await steps.draw(1)
        picks, chance = {1: last}, random.Random(f"{steps.sample} {steps.prompt('improve', previous='')}")
        for k in range(2, self.attempts + 1):
            role, name = (DIVERGENCE, "diverge") if chance.random() < self.settings.diverge else (REVISION, "improve")
            prompt = steps.prompt(name, previous=last.story)
            last, *_ = await all_of([steps.again(role, [last], k, prompt) for _ in range(self.settings.branches)])
            picks[k] = last
        return Choice(picks)
