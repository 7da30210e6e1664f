"""The `synthesis` recipe, after Compute as Teacher."""

from dataclasses import replace

from evalhub.engine.core.events import JUDGE
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.reference_free import FEWEST_CRITERIA, Synthesised, SynthesisRubric
from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.engine.rollouts.strategies.synthesis import Synthesis
from evalhub.engine.training.arena import Arena, joined
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group


class FromSynthesis(Recipe):
    """Reference-free: samples are rewarded for agreeing with a frozen anchor's synthesis of their group."""

    is_reference_free = True

    async def play(self, arena: Arena, step: int) -> Group:
        by_rubric, row = isinstance(arena.problem.parts[0].grader, SynthesisRubric), arena.problem.row
        strategy = Synthesis(self.settings.samples, {"criteria": FEWEST_CRITERIA} if by_rubric else {})
        choice = await strategy.run(arena.steps)
        reference = Synthesised(choice.answer.transcript, choice.facts.get("criteria", []))
        blind = replace(row, scenario=replace(row.scenario, target=reference))
        samples = await all_of(arena.sample(attempt, rows=[blind]) for attempt in arena.steps_in(ATTEMPT))
        for anchor in (each for each in arena.steps.all if each.role != ATTEMPT):
            asides = [replace(event, actor=f"{JUDGE}anchor") for event in anchor.events]
            samples[0].events = joined(samples[0].events, asides)
        return Group(arena.problem, samples)
