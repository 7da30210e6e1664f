"""The `turns` recipe, after MT-GRPO."""

from evalhub.engine.core.events import Transcript
from evalhub.engine.training.advantages import turn_advantages
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group
from evalhub.engine.training.turns import TurnVerdict, turn_rewards


class TurnLevel(Recipe):
    """Each turn with tools has an advantage of its own, from its rewards and the outcome's."""

    has_turns = True

    async def play(self, arena: Arena, step: int) -> Group:
        group, problem = await super().play(arena, step), arena.problem
        for sample in group.samples:
            on_turns = [
                (part.criteria[each.criterion].weight, each)
                for part, marked in zip(problem.parts, sample.marks, strict=True)
                for each in marked.decisions
                if each.turn and each.criterion is not None
            ]
            if any(each.value is None for _, each in on_turns):
                sample.reward = None
            verdicts = [TurnVerdict(each.turn, weight, each.value or 0.0) for weight, each in on_turns]
            rewards = turn_rewards(Transcript(sample.events), problem.row.scenario.target, verdicts, self.settings)
            sample.turn_rewards = [rewards[turn] for turn in sample.turns]
        outcomes, turns = ([getattr(s, name) for s in group.samples] for name in ("reward", "turn_rewards"))
        found = turn_advantages(outcomes, turns, self.settings.turn_weight, self.settings.scale)
        for sample, own in zip(group.samples, found, strict=True):
            sample.turn_advantages = own
        return group
