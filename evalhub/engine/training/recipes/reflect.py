"""The `reflect` recipe, after Reflect, Retry, Reward."""

from collections import defaultdict
from collections.abc import Sequence

from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.steps import REFLECTION, RETRY
from evalhub.engine.rollouts.strategy_prompts import quoted
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group, Pick, Sample
from evalhub.engine.training.settings import TrainingSettings


class Reflection(Recipe):
    """On a stored failure it reflects and tries again. Only the reflection is rewarded, if the retry passes."""

    reads_run = "failures"

    def __init__(self, settings: TrainingSettings, rows: Sequence[int], stored: dict[Pick, float]) -> None:
        self._failures: dict[int, list[Pick]] = defaultdict(list)
        for failure in stored:
            self._failures[failure.row].append(failure)
        super().__init__(settings, list(self._failures), stored)

    def pick(self, step: int) -> list[Pick]:
        chance = self.chance("failure", step)
        return [chance.choice(self._failures[each.row]) for each in super().pick(step)]

    async def play(self, arena: Arena, step: int) -> Group:
        return Group(arena.problem, await all_of(self._reflected(arena) for _ in range(self.settings.samples)))

    async def _reflected(self, arena: Arena) -> Sample:
        steps, failure, first = arena.steps, arena.problem.pick.history, arena.problem.parts[0]
        assert failure
        reflection = await steps.ask(REFLECTION, [], 1, steps.prompt_alone("reflect", previous=failure.story))
        prompt = steps.prompt("retry_reflected", reflection=quoted("note", reflection.text))
        sample = await arena.sample(reflection, await steps.again(RETRY, [reflection], 1, prompt))
        score = sample.marks[0].value
        sample.reward = arena.reward(sample, None if score is None else float(score >= first.pass_mark))
        return sample
