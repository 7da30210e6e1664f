from evalhub.engine.training.arena import Arena
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group


class RandomRewards(Recipe):
    """The control: each sample's reward is a coin's toss. A gain that this also makes is spurious."""

    async def play(self, arena: Arena, step: int) -> Group:
        group, coin = await super().play(arena, step), self.chance("coin", step, arena.problem.row.id)
        for sample in group.samples:
            sample.reward = arena.reward(sample, float(coin.random() < 0.5), alone=True)
        return group
