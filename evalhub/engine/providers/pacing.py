"""Holds jobs back near the end of a budget, so that the money finishes some rollouts and does not start them all."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from evalhub.engine.providers.spend import Judging

GUESSED_CALLS = 20
"""The calls that a rollout or its judging is taken to make, until one has been seen to its end."""


class JobPacer:
    """Lets a job start if the money left is likely to pay for it, for those under way, and for judging them."""

    def __init__(self, can_pay: Callable[[float], bool]) -> None:
        self.under_way = 0
        self._can_pay = can_pay
        self._judging = Judging()
        self._done = 0
        self._spent = 0.0
        self._call_cost: float | None = None
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def job(self) -> AsyncIterator[None]:
        while (self.under_way or self._judging.waiting) and not self._can_pay(self._needed()):
            self._changed.clear()
            await self._changed.wait()
        self.under_way += 1
        try:
            yield
            self._done += 1
            if self._judging.each != 0:
                self._judging = self._judging._replace(waiting=self._judging.waiting + 1)
        finally:
            self.under_way -= 1
            self.wake()

    def expect(self, call_cost: float, spent: float = 0.0) -> None:
        """Take the likely cost of a call from now on, and what a call has just cost."""
        self._call_cost = call_cost
        self._spent += spent
        self.wake()

    def set_judging(self, judging: Judging) -> None:
        self._judging = judging
        self.wake()

    def wake(self) -> None:
        self._changed.set()

    def _needed(self) -> float:
        guess = float("inf") if self._call_cost is None and not self._done else (self._call_cost or 0) * GUESSED_CALLS
        own = self._spent / self._done if self._done else guess
        judge = guess if self._judging.each is None else self._judging.each
        return (self.under_way + 1) * (own + judge) + (self._judging.waiting and self._judging.waiting * judge)
