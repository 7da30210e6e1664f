"""The synthesis strategy, after "Compute as Teacher"."""

from typing import Any

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.grading.answers import json_values
from evalhub.engine.grading.judge_prompt import list_schema
from evalhub.engine.grading.reference_free import FEWEST_CRITERIA
from evalhub.engine.rollouts.steps import CRITERIA, SYNTHESIS, Steps
from evalhub.engine.rollouts.strategies.majority import winner
from evalhub.engine.rollouts.strategy import Choice, Strategy
from evalhub.engine.rollouts.strategy_prompts import quoted

TRIES = 2


class Synthesis(Strategy):
    """An anchor model sees the attempts, and not the question, and writes one answer that reconciles them."""

    usual_attempts = 8
    compares_text = calls_models = True

    class Settings(Options):
        criteria: int | None = Field(None, ge=FEWEST_CRITERIA, le=30)
        """The anchor also derives this many criteria from its answer, for the synthesis-rubric grader."""

    async def run(self, steps: Steps) -> Choice:
        attempts = await steps.draw(size := self.attempts)
        prompt = steps.prompt("synthesis", attempts=steps.numbered(attempts))
        answer = await steps.ask(SYNTHESIS, attempts, size, prompt, by_helper=True)
        *classes, own = await steps.step_models.classes([step.transcript for step in (*attempts, answer)])
        facts: dict[str, Any] = {"departs": None if (majority := winner(classes)) is None else own != majority}
        count = self.settings.criteria or 0
        for _ in range(TRIES if count else 0):
            prompt = steps.prompt("criteria", answer=quoted("reply", answer.text), count=str(count))
            schema = list_schema("criteria", {"type": "string", "pattern": "^The reply [^\n]{10,200}$"}, count)
            facts["criteria"] = read_criteria((await steps.ask(CRITERIA, [answer], size, prompt, True, schema)).text)
            if len(facts["criteria"]) >= FEWEST_CRITERIA:
                break
        return Choice({1: attempts[0], size: answer}, facts)


def read_criteria(reply: str) -> list[str]:
    lists = [value.get("criteria") if isinstance(value, dict) else value for value in json_values(reply)]
    items = next((items for items in reversed(lists) if isinstance(items, list)), [])
    texts = (as_text(item.get("criterion") if isinstance(item, dict) else item) for item in items)
    return list(dict.fromkeys(filter(None, (clean_text(text).strip() for text in texts))))[:30]
