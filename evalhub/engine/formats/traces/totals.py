"""Adds up imported rollouts, and says where the source's own figures differ."""

import math
from collections import Counter
from dataclasses import dataclass, field

from evalhub.engine.core.events import JUDGE, Kind, is_model_call
from evalhub.engine.core.text import plural
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun
from evalhub.engine.formats.traces.usage import known_sum
from evalhub.engine.rollouts.recorder import Totals


@dataclass(slots=True)
class Ledger:
    """The running totals of one imported run."""

    usage: Usage = field(default_factory=Usage)
    _counts: Counter[str] = field(default_factory=Counter)
    _dollars: tuple[float, float] = (0.0, 0.0)

    def add(self, rollout: ImportedRollout) -> Totals:
        steps = [event for event in rollout.events if not event.actor.startswith(JUDGE)]
        calls = [event for event in steps if is_model_call(event)]
        summed = known_sum(event.usage for event in steps)
        usage = summed if rollout.usage.total is None else rollout.usage
        if summed.total is not None and usage.total != summed.total:
            self._counts.update(differing=1, own=usage.total or 0, summed=summed.total)
        elif summed.total is not None and rollout.usage.total is None:
            self._counts["uncounted"] += sum(call.usage.total is None for call in calls)
        self.usage = known_sum([self.usage, usage])

        priced = [event.cost for event in steps if event.cost]
        cost = sum(priced, Cost(complete=bool(priced) and all(call.cost for call in calls)))
        if rollout.cost is not None:
            if priced and not math.isclose(rollout.cost, cost.known, rel_tol=1e-3, abs_tol=1e-6):
                self._dollars = (self._dollars[0] + rollout.cost, self._dollars[1] + cost.known)
            cost = Cost(rollout.cost)
        cached = sum(bool(call.body.get("cached")) for call in calls)
        return Totals(
            usage=usage,
            cost=cost if cost.complete or cost.known else None,
            model_calls=len(calls),
            cached_calls=cached,
            tool_calls=sum(event.kind == Kind.TOOL_CALL for event in steps),
            latency=None if cached else rollout.latency,
            waited=None,
        )

    def warnings(self, run: ImportedRun, rollouts: int) -> list[str]:
        found, counts = [], self._counts
        if run.claimed_rollouts not in (None, rollouts):
            found.append(f"The source claims {plural(run.claimed_rollouts or 0, 'rollout')}, and holds {rollouts:,}.")
        if counts["differing"]:
            found.append(
                f"In {plural(counts['differing'], 'rollout')}, the source's own token total ({counts['own']:,}) "
                f"differs from the sum of the steps ({counts['summed']:,}). The source's is shown."
            )
        if counts["uncounted"]:
            found.append(f"The tokens leave out {plural(counts['uncounted'], 'model call')} with no count.")
        if any(self._dollars):
            found.append(
                "The source's own cost (${:.6g}) differs from the sum of the steps (${:.6g}). "
                "The source's is shown.".format(*self._dollars)
            )
        if run.claimed_usage.total not in (None, self.usage.total):
            held = "have no counts" if self.usage.total is None else f"add up to {self.usage.total:,}"
            found.append(
                f"The source's total for the run is {plural(run.claimed_usage.total or 0, 'token')}, and its rollouts "
                f"{held}. The source's is shown."
            )
        return found


def mean_warning(claimed: float | None, recomputed: float | None) -> list[str]:
    if claimed is None or (recomputed is not None and math.isclose(claimed, recomputed, abs_tol=1e-6)):
        return []
    if recomputed is None:
        return [f"The source claims a mean score of {claimed:.6g}, but holds no scores."]
    return [f"The source claims a mean score of {claimed:.6g}, but its rollouts give {recomputed:.6g}, which is shown."]
