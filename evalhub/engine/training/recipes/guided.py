"""The `guided` recipe, after the Guide method."""

from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.steps import ATTEMPT, HINTED
from evalhub.engine.rollouts.strategies.guided import Guided
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group


class Hinted(Recipe):
    """Where a whole group fails, it is sampled again with a hint, and trained on as if it had had none."""

    async def play(self, arena: Arena, step: int) -> Group:
        await Guided(self.settings.samples).run(arena.steps)
        plain = await all_of(map(arena.sample, arena.steps_in(ATTEMPT)))
        hinted = await all_of(map(arena.sample, arena.steps_in(HINTED)))
        if not hinted:
            return Group(arena.problem, plain)
        for sample, failure in zip(hinted, plain, strict=True):
            sample.sampled_prompt, sample.tokens.prompt = sample.tokens.prompt, failure.tokens.prompt
        return Group(arena.problem, hinted, plain)
