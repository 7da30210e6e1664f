"""The guided strategy, after "Guide": hints for the tasks at which every attempt fails."""

from evalhub.engine.core.text import as_text
from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.steps import HINTED, Step, Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy
from evalhub.engine.rollouts.strategy_prompts import quoted

TRIES = 3
NO_HINT = "Some rollouts got no hint: they had no reference, or every hint that was written gave it away."


class Guided(Strategy):
    """Where every attempt fails, as many more with a hint. The score stays that of the first, which had none."""

    uses_feedback = True

    async def run(self, steps: Steps) -> Choice:
        attempts = await steps.draw(size := self.attempts)
        picks = {1: attempts[0]}
        if any(passed is not False for passed in await all_of([steps.passes(attempt) for attempt in attempts])):
            return Choice(picks)
        hint, after = steps.step_models.row.hint, attempts
        if not hint and (written := await self._write_hint(steps, attempts)):
            hint, after = written.text, [written]
        if not hint:
            return Choice(picks, {"stuck": True, "note": NO_HINT})
        await all_of([steps.again(HINTED, after, size, steps.prompt("hinted", hint=hint)) for _ in range(size)])
        return Choice(picks, {"stuck": True})

    async def _write_hint(self, steps: Steps, attempts: list[Step]) -> Step | None:
        reference = as_text(steps.step_models.row.scenario.target)
        for _ in range(TRIES if reference else 0):
            prompt = steps.prompt_alone("write_hint", reference=quoted("reference", reference))
            written = await steps.ask("hint", attempts, len(attempts), prompt, by_helper=True)
            if written.text.strip() and not await steps.step_models.gives_away(written.text):
                return written
        return None
