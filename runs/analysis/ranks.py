"""Tests every two of several runs, for their ranks, and finds the runs whose means can be set against each other."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from evalhub.engine.stats import flips
from evalhub.engine.stats.paired import LEVEL, cluster_sums
from runs.analysis.arrays import clusters_of
from runs.analysis.pairing import Tasks, pair_up

DRAWS = 10_000
"""Draws for a sign-flip test: fewer than for one comparison, since every pair of runs is tested."""
MAX_SIMULATED_RUNS = 16
"""With more runs, no p-value from so few draws could stay small under Holm's correction, so none is simulated."""
LEAST_SHARED = 0.98
"""Two means are set against each other only if this share of each one's scenarios is in the other too."""


@dataclass
class Standing:
    """What the tests say of one run. Each list has the ids of other runs."""

    is_tested: bool = False
    beaten_by: list[int] = field(default_factory=list)
    tied_with: list[int] = field(default_factory=list)
    tied_by_correction: list[int] = field(default_factory=list)

    @property
    def rank(self) -> int | None:
        """One more than the number of runs that beat it. None if it shares no scored scenario with another."""
        return len(self.beaten_by) + 1 if self.is_tested else None


class PairTests:
    """Every two runs, tested on the scenarios that they share. Those that are kept `apart` count as sharing none."""

    def __init__(self, tasks: dict[int, Tasks], apart: set[frozenset[int]]) -> None:
        self.overlaps = dict.fromkeys(apart, 0.0)
        """For two runs, the share of the larger one's scored scenarios that both have."""
        alone: dict[tuple[int, int], float] = {}  # by the better run and the worse
        draws = flips.DRAWS if len(tasks) == 2 else DRAWS if len(tasks) <= MAX_SIMULATED_RUNS else 0
        for a, b in (pair for pair in combinations(tasks, 2) if frozenset(pair) not in apart):
            pairing = pair_up(tasks[a], tasks[b])
            differences, clusters = pairing.differences, clusters_of(pairing.clusters)
            # Counted after pairing, which may pool repeats of one task.
            most = max(np.count_nonzero(~np.isnan(own.means)) for own in (pairing.base, pairing.candidate))
            self.overlaps[frozenset((a, b))] = len(differences) / max(int(most), 1)
            if len(differences):
                units = cluster_sums(differences.tolist(), clusters) if clusters else differences
                alone[(b, a) if differences.sum() > 0 else (a, b)] = flips.sign_flip(units, draws).p_value
        self.count, self.standings = len(alone), defaultdict[int, Standing](Standing)
        if len(tasks) == 1:
            self.standings[next(iter(tasks))].is_tested = True
        for ((better, worse), p_value), adjusted in zip(alone.items(), flips.holm(list(alone.values())), strict=True):
            for own, other in ((self.standings[better], worse), (self.standings[worse], better)):
                own.is_tested = True
                own.tied_with += [other] * (adjusted >= LEVEL)
                own.tied_by_correction += [other] * (p_value < LEVEL <= adjusted)
            self.standings[worse].beaten_by += [better] * (adjusted < LEVEL)

    def comparable(self, scenarios: dict[int, int], completed: Collection[int]) -> tuple[list[int], bool]:
        """The runs whose means compare, and whether another suite has as many of the runs.

        The first is the run with the most scored `scenarios` on the suite that most of the completed runs have. The
        others were scored on the same ones.
        """
        anchors = [id_ for id_ in scenarios if id_ in completed] or list(scenarios)
        sharing = {a: sum(self._overlap(a, b) > 0 for b in anchors) for a in anchors}
        usual = [a for a in anchors if sharing[a] == max(sharing.values())]
        groups = [[a, *(b for b in scenarios if b != a and self._overlap(a, b) >= LEAST_SHARED)] for a in usual]
        chosen = max(groups, key=lambda group: (scenarios[group[0]], len(group)), default=[])
        return chosen, any(not self._overlap(chosen[0], other) for other in usual)

    def _overlap(self, a: int, b: int) -> float:
        return 1.0 if a == b else self.overlaps[frozenset((a, b))]
