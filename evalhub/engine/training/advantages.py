"""Advantages as TRL's GRPOTrainer computes them, and MT-GRPO's for each turn."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

EPSILON = 1e-4
SAME = 1e-8
Scale = Literal["group", "batch", "none"]
Rewards = Sequence[float | None]
"""A group's rewards, with None for a sample that could not be scored."""


def deviation(rewards: Iterable[float | None]) -> float:
    """The sample standard deviation, or 0 for fewer than two."""
    known = [reward for reward in rewards if reward is not None]
    if len(known) < 2:
        return 0.0
    mean = math.fsum(known) / len(known)
    return math.sqrt(math.fsum((reward - mean) ** 2 for reward in known) / (len(known) - 1))


def advantages(rewards: Rewards, scale: Scale = "group", batch_deviation: float = 0.0) -> list[float]:
    """Each sample's GRPO advantage. One without a reward is left out of the group's mean, and gets 0."""
    if not teaches(rewards):
        return [0.0] * len(rewards)
    known = [reward for reward in rewards if reward is not None]
    mean = math.fsum(known) / len(known)
    unit = 1.0 if scale == "none" else (deviation(known) if scale == "group" else batch_deviation) + EPSILON
    return [0.0 if reward is None else (reward - mean) / unit for reward in rewards]


def teaches(rewards: Rewards) -> bool:
    known = [reward for reward in rewards if reward is not None]
    return bool(known) and max(known) - min(known) > SAME


def turn_advantages(
    outcomes: Rewards, turns: Sequence[Rewards], weight: float = 1.0, scale: Scale = "group"
) -> list[list[float]]:
    """For each sample and turn: its outcome's advantage, plus `weight` times those of this and later turns' rewards.

    In `turns`, None is a turn that nothing rewards. Where other samples' turns of that number are rewarded, it counts
    as 0 in their mean. A sample with no rewarded turn gets the advantage of its total reward throughout.
    """
    pairs = list(zip(outcomes, turns, strict=True))

    def nth(n: int, outcome: float | None, own: Rewards) -> float | None:
        return None if outcome is None else (own[n] or 0.0) if n < len(own) else 0.0

    by_turn = [advantages([nth(n, *pair) for pair in pairs], scale) for n in range(max(map(len, turns), default=0))]
    by_outcome = advantages(outcomes, scale)
    by_total = advantages(
        [None if outcome is None else outcome + sum(filter(None, own)) for outcome, own in pairs], scale
    )
    found = []
    for sample, own in enumerate(turns):
        if all(reward is None for reward in own):
            found.append([by_total[sample]] * len(own))
            continue
        later, backwards = 0.0, []
        for n in reversed(range(len(own))):
            later += 0.0 if own[n] is None else by_turn[n][sample]
            backwards.append(by_outcome[sample] + weight * later)
        found.append(backwards[::-1])
    return found
