"""Counts what calls cost, and stops new ones when a budget is spent."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.usage import Cost

ROUNDING = 1e-9
GUESSED_CALLS = 20
"""In a rollout or its judging, until one has been seen to its end."""


class Judging(NamedTuple):
    """What a run's judges are still to be paid."""

    waiting: int = 0
    """Finished rollouts that they have not scored yet."""
    each: float | None = 0.0
    """Dollars a rollout, or None until they have scored one."""


class Budget:
    """One client's view of a budget that others also draw on.

    Near the limit, work goes out a little at a time: a rollout starts only if the money is likely to see it through,
    and a call only if those in flight would leave some even at the highest cost so far.
    """

    def __init__(self, limit: float | None = None, spent: float = 0.0) -> None:
        self.limit = limit
        self.unreported = Cost()
        """Spent here, and not yet part of the shared total."""
        self._shared = spent
        self._judging = Judging()
        self._own = self._dearest = 0.0
        self._calls = self._in_flight = 0
        self._jobs_done = self._jobs_under_way = 0
        self._blind = self._closed = False
        self._changed = asyncio.Event()

    @property
    def spent(self) -> float:
        return self._shared + self.unreported.known

    def sync(self, limit: float | None, spent: float, reported: Cost, judging: Judging) -> None:
        """Take the shared total, which now includes `reported`."""
        self.limit, self._shared, self._judging = limit, spent, judging
        self._deduct(reported)
        self._changed.set()

    def hand_over(self, reported: Cost) -> None:
        """This much reached the shared total, though no new total came back."""
        self._shared += reported.known
        self._deduct(reported)

    def _deduct(self, reported: Cost) -> None:
        left = max(self.unreported.known - reported.known, 0.0)
        self.unreported = Cost(left, self.unreported.complete or not reported.complete)

    def close(self) -> None:
        """Nothing more will be called, so nothing need wait."""
        self._closed = True
        self._changed.set()

    @asynccontextmanager
    async def job(self) -> AsyncIterator[None]:
        """Held for a whole rollout. One that a spent budget cuts off starts over, and its calls are wasted."""
        while self.limit is not None and not self._closed and not self._has_room_for_a_job(self.limit):
            await self._change()
        self._jobs_under_way += 1
        try:
            yield
            self._jobs_done += 1
            if self._judging.each != 0:
                self._judging = self._judging._replace(waiting=self._judging.waiting + 1)
        finally:
            self._jobs_under_way -= 1
            self._changed.set()

    def _has_room_for_a_job(self, limit: float) -> bool:
        if not self._jobs_under_way and not self._judging.waiting:
            return True
        guess = self._dearest * GUESSED_CALLS if self._calls or self._jobs_done else math.inf
        own = self._own / self._jobs_done if self._jobs_done else guess
        judge = guess if self._judging.each is None else self._judging.each
        needed = (self._jobs_under_way + 1) * (own + judge) + self._judging.waiting * judge
        return self.spent + needed <= limit * (1 + ROUNDING)

    async def reserve(self) -> None:
        while self.limit is not None:
            if self._blind:
                raise HaltError("The provider reports no token counts, so the budget cannot be kept.")
            if self.spent >= self.limit * (1 - ROUNDING):
                raise HaltError(f"The budget of ${self.limit:g} is spent.")
            # A few cheap replies say little about the next hundred, so calls in flight grow with those answered.
            has_room = self.spent + self._in_flight * self._dearest < self.limit * (1 - ROUNDING)
            if not self._in_flight or (has_room and self._in_flight < 2 * self._calls):
                break
            await self._change()
        self._in_flight += 1

    def settle(self, cost: Cost | None, is_typical: bool = True) -> None:
        """End a reservation. `cost` is None for a call that failed. Only a typical call says what others will cost."""
        self._in_flight -= 1
        if cost is not None:
            self.unreported += cost
        if cost is not None and is_typical:
            self._own += cost.known
            self._dearest = max(self._dearest, cost.known)
            self._calls += 1
            self._blind = not cost.complete and not cost.known
        self._changed.set()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
