from collections import Counter
from collections.abc import Sequence

from evalhub.engine.rollouts.steps import Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy


def winner(classes: Sequence[int | None]) -> int | None:
    """The index of the first attempt with the commonest answer. A tie goes to the earliest."""
    counts = Counter(each for each in classes if each is not None)
    return counts.most_common(1)[0][0] if counts else None


class Majority(Strategy):
    """The answer that most attempts give."""

    usual_attempts = 5
    compares_text = True

    async def run(self, steps: Steps) -> Choice:
        attempts = await steps.draw(self.attempts)
        classes = await steps.step_models.classes([attempt.transcript for attempt in attempts])
        picks = {k: attempts[winner(classes[:k]) or 0] for k in range(1, self.attempts + 1)}
        votes = {
            a.number: "no answer" if c is None else f"{classes.count(c)} of {len(classes)} agree"
            for a, c in zip(attempts, classes, strict=True)
        }
        return Choice(picks, {"remarks": votes})
