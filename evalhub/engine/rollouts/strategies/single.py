from evalhub.engine.rollouts.steps import Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy


class Single(Strategy):
    """One attempt."""

    usual_attempts = 1

    async def run(self, steps: Steps) -> Choice:
        """Called only for an attempt that is taken from another run. Otherwise the rollout is its own attempt."""
        return Choice({1: (await steps.draw(1))[0]})
