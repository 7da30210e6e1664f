"""A gate's outcome for a paired difference, and the sample size that would settle it."""

import math
from enum import StrEnum

from evalhub.engine.stats.estimate import Z, student
from evalhub.engine.stats.paired import FEWEST_FLIPS, LEVEL, Paired

ROUNDING = 1e-9
MAX_SCENARIOS = 10_000_000


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


def decide(result: Paired, max_drop: float | None = None) -> Outcome:
    if result.difference is None:
        return Outcome.INCONCLUSIVE
    if max_drop is None:
        if result.is_regression:
            return Outcome.FAIL
        # Fewer than six clusters can never show a regression, so even a collapse would pass.
        drops_by_scenario = result.difference < 0 and result.p_value is not None and result.p_value < LEVEL
        return Outcome.INCONCLUSIVE if drops_by_scenario else Outcome.PASS
    if result.low is not None and result.low >= -max_drop - ROUNDING:
        return Outcome.PASS
    is_too_far = result.is_regression and result.difference < -max_drop - ROUNDING
    return Outcome.FAIL if is_too_far else Outcome.INCONCLUSIVE


def scenarios_needed(result: Paired, max_drop: float) -> int | None:
    """Roughly how many more scenarios would settle an inconclusive gate, at the same difference and spread."""
    if result.difference is None or result.low is None or result.high is None:
        return None
    # Above the limit, the interval must shrink to clear it. Below, it must shrink to leave out zero.
    is_below = result.difference < -max_drop - ROUNDING
    room = -result.difference if is_below else result.difference + max_drop
    if room <= ROUNDING:
        return None
    units, reach = result.clusters or result.pairs, result.difference + result.span
    half = student(units - 1, 1 - LEVEL / 2) * (result.clustered_stderr or result.stderr or 0.0)
    if is_below:
        times = max((half / room) ** 2, FEWEST_FLIPS / max(min(result.worse, units), 1))
    else:
        # Student's margin falls with the root of the size, and that for rare or unseen scenarios with the size.
        unseen = Z**2 * (reach / room - 1) / result.size
        times = max((half / room) ** 2, (result.difference - result.low) / room, unseen)
    if (total := result.pairs * times) > MAX_SCENARIOS:
        return None
    more = max(total - result.pairs, result.pairs / 10, 1)
    unit = 10 ** max(math.floor(math.log10(more)) - 1, 0)
    return int(math.ceil(more / unit) * unit)
