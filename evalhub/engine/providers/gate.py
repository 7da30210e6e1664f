"""How many calls may be in flight: halved by a 429, and won back slowly by successes."""

import asyncio
import time
from collections import deque

PROBE_SECONDS = 1.0


class Gate:
    """Limits the calls in flight. With `probe`, one goes first, so that a bad key costs one request and not a hundred.

    The others follow when it is answered, or after a second: refusals come quickly.
    """

    def __init__(self, ceiling: int, probe: bool) -> None:
        self.ceiling = ceiling
        self.limit = 1.0 if probe else float(ceiling)
        self._probing = probe
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_cut = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._in_flight or self._waiting)

    async def enter(self) -> None:
        if self._waiting or self._in_flight >= int(self.limit):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            self._admit()
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self.leave()
                raise
        else:
            self._in_flight += 1
        if self._probing:
            asyncio.get_running_loop().call_later(PROBE_SECONDS, self.end_probe)

    def leave(self) -> None:
        self._in_flight -= 1
        self._admit()

    def end_probe(self) -> None:
        if self._probing:
            self._probing = False
            self.limit = float(self.ceiling)
            self._admit()

    def succeeded(self) -> None:
        self.end_probe()
        self.limit = min(self.limit + 1 / self.limit, float(self.ceiling))

    def throttled(self, sent_at: float) -> None:
        # Calls sent before the last cut were sent under the old limit, so they say nothing about the new one.
        if sent_at > self._last_cut and not self._probing:
            self.limit = max(min(self.limit, self._in_flight) / 2, 1.0)
            self._last_cut = time.monotonic()

    def _admit(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.done():
                self._in_flight += 1
                turn.set_result(None)
