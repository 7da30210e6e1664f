from collections import Counter
from collections.abc import Sequence

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import Grader, Result

MAX_LEVEL_SCORE = 1.15


def efficiency(baselines: Sequence[int], used: Sequence[int | None]) -> float:
    """ARC-AGI-3's score. A level that was not finished has None. Later levels weigh more."""
    levels = [(n, base, own) for n, (base, own) in enumerate(zip(baselines, used, strict=True), 1) if own]
    earned = sum(n * min((base / own) ** 2, MAX_LEVEL_SCORE) for n, base, own in levels)
    return min(earned, sum(n for n, _, _ in levels)) / sum(range(len(baselines) + 1))


class Efficiency(Grader):
    """In a game, the levels finished, and the actions that each took against its baseline."""

    needs_target = False

    def expect(self, row: Row) -> list[int]:
        if not (baselines := (row.scenario.world or {}).get("baselines")):
            raise InputError('its "world" is not a game with "baselines", which the efficiency grader needs.')
        return list(baselines)

    async def grade(self, expected: list[int], transcript: Transcript) -> Result:
        moves = [(event.seq, event.body["move"]) for event in transcript.events if "move" in event.body]
        counts = Counter(move["level"] for _, move in moves)
        won = {move["level"]: seq for seq, move in moves if move["won"]}
        used = [counts[level] if level in won else None for level in range(1, len(expected) + 1)]
        reason = " ".join(
            f"Level {level}: {'finished in' if level in won else 'not finished after'} "
            f"{plural(counts[level], 'action')}, against a baseline of {baseline}."
            for level, baseline in enumerate(expected, 1)
        )
        value = efficiency(expected, used)
        mistake = "unfinished" if None in used else "inefficient" if value < 1 else ""
        return Result(value, reason, mistake, sorted(won.values()))
