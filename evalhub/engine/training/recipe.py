"""The base class of training recipes, which is also the plain `grader` recipe, and their registry."""

import random
from collections.abc import Sequence
from typing import Any, ClassVar

from evalhub.engine.core.registry import Registry
from evalhub.engine.grading.asking import all_of
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.samples import Group, Pick
from evalhub.engine.training.settings import TrainingSettings


class Recipe:
    """Samples are rewarded by the grader or the rubric."""

    reads_run: ClassVar[str] = ""
    """What the recipe takes from a stored run: "failures", which it needs, or "histories", which it may have."""
    is_reference_free: ClassVar[bool] = False
    has_turns: ClassVar[bool] = False

    def __init__(self, settings: TrainingSettings, rows: Sequence[int], stored: dict[Pick, float]) -> None:
        """`stored` is what it `reads_run`, each with the variance of the rewards that followed it."""
        self.settings, self.rows, self.stored = settings, rows, stored

    @property
    def groups(self) -> int:
        """The number of groups in each step. No two are of one row."""
        return min(self.settings.scenarios, len(self.rows))

    def chance(self, *purpose: object) -> random.Random:
        return random.Random(" ".join(map(str, (self.settings.seed, *purpose))))

    def pick(self, step: int) -> list[Pick]:
        """What a step's groups work on. Each pass over the rows is in a new order. Steps count from 1."""
        epoch, place = divmod(step - 1, len(self.rows) // self.groups)
        order = list(self.rows)
        self.chance("order", epoch).shuffle(order)
        return [Pick(row) for row in order[place * self.groups : (place + 1) * self.groups]]

    async def play(self, arena: Arena, step: int) -> Group:
        attempts = await arena.steps.draw(self.settings.samples)
        return Group(arena.problem, await all_of(map(arena.sample, attempts)))

    def state(self) -> Any:
        """What the recipe has learned so far, as JSON, for a checkpoint."""
        return None

    def restore(self, state: Any) -> None:
        return


recipes: Registry[type[Recipe]] = Registry("recipe", "evalhub.recipes")
