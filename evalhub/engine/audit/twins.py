"""When one output for several tasks is more than chance."""

import math
from collections import Counter
from collections.abc import Collection, Mapping

LEAST_TASKS = 3
SHORT = 40
"""The length, in characters, of an answer so short that two are often the same by chance."""
SHORT_SHARE, CLOSED_SHARE, CLOSED_CHANCE, MAX_LABELS = 0.2, 0.9, 0.001, 12


def are_few(targets: Counter[str]) -> bool:
    return len(targets) <= min(MAX_LABELS, targets.total() / 2)


class Targets:
    """The targets of a run's tasks, by each task's key. "" is no target."""

    def __init__(self, targets: Mapping[str, str]) -> None:
        self._targets = targets
        counts = Counter(filter(None, targets.values()))
        self._commonest = max(counts.values(), default=1) / max(counts.total(), 1)
        self._are_labels = bool(counts) and (
            are_few(counts) or all(len(target) == 1 and target.isalpha() for target in counts)
        )

    def should_differ(self, tasks: Collection[str], length: int) -> bool:
        """Whether it is odd that these tasks all got one output of this length."""
        wanted, share = {self._targets[task] or task for task in tasks}, len(tasks) / len(self._targets)
        if self._are_labels:  # in multiple choice, every answer is given again and again
            ways = math.log(math.comb(len(self._targets), len(tasks))) if share >= CLOSED_SHARE else math.inf
            return len(wanted) > 1 and ways + len(tasks) * math.log(self._commonest) < math.log(CLOSED_CHANCE)
        return len(wanted) >= LEAST_TASKS and (length > SHORT or share >= SHORT_SHARE)
