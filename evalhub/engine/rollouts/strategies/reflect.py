"""The reflect strategy, after "Reflect, Retry, Reward", and retry, which is its control."""

from evalhub.engine.rollouts.steps import REFLECTION, RETRY, Step, Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy
from evalhub.engine.rollouts.strategy_prompts import quoted


class Retry(Strategy):
    """While the grader fails it, try again, knowing nothing of the last try."""

    usual_attempts = 2
    uses_feedback = True
    draws = 1

    async def run(self, steps: Steps) -> Choice:
        [last] = await steps.draw(1)
        picks, has_failed = {1: last}, True
        for k in range(2, self.attempts + 1):
            # A check that reached no verdict is no sign of failure.
            if has_failed := has_failed and await steps.passes(last) is False:
                last = await self.try_again(steps, last, k)
            picks[k] = last
        return Choice(picks)

    async def try_again(self, steps: Steps, failed: Step, k: int) -> Step:
        return await steps.again(RETRY, [failed], k)


class Reflect(Retry):
    """While the grader fails it, write a reflection and try again with that."""

    calls_models = True

    async def try_again(self, steps: Steps, failed: Step, k: int) -> Step:
        # It learns that it failed, and no more: a grader's reason names the target.
        reflection = await steps.ask(REFLECTION, [failed], k, steps.prompt_alone("reflect", previous=failed.story))
        prompt = steps.prompt("retry_reflected", reflection=quoted("note", reflection.text))
        return await steps.again(RETRY, [reflection], k, prompt)
