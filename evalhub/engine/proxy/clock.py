"""Times calls that may run side by side, so that no second is counted twice."""

import time


class BusyClock:
    """Counts the seconds in which at least one call is in flight."""

    def __init__(self) -> None:
        self._calls, self._since, self._seconds = 0, 0.0, 0.0

    @property
    def seconds(self) -> float:
        return self._seconds + (time.monotonic() - self._since if self._calls else 0.0)

    def start(self) -> None:
        self._seconds, self._since, self._calls = self.seconds, time.monotonic(), self._calls + 1

    def stop(self) -> None:
        self._seconds, self._since, self._calls = self.seconds, time.monotonic(), self._calls - 1


class Periods:
    """The union of periods that are added as they end."""

    def __init__(self) -> None:
        self._periods: list[tuple[float, float]] = []

    def add(self, seconds: float) -> float:
        """Add the last `seconds`, and return how many of them it already had."""
        end = time.monotonic()
        start = earliest = end - seconds
        overlap = 0.0
        while self._periods and self._periods[-1][1] > start:
            first, last = self._periods.pop()
            overlap += last - max(first, start)
            earliest = min(earliest, first)
        self._periods.append((earliest, end))
        return overlap
