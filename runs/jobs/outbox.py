"""What a job has produced, with a way for the job to wait until the paid part of it is in the database."""

import asyncio
from collections.abc import Callable
from typing import Any


class Outbox(list[Any]):
    """A job's `produced` list. Plain items are stored with the next periodic exchange, and urgent ones at once."""

    def __init__(self) -> None:
        super().__init__()
        self.on_urgent: Callable[[], object] = bool
        """Asks for an exchange. The runner that holds the job sets it."""
        self._urgent = self._stored = 0
        self._changed: asyncio.Event | None = None

    @property
    def is_urgent(self) -> bool:
        return self._urgent > self._stored

    def flush(self) -> None:
        """Make every item so far urgent, so that it is stored at once. This does not wait."""
        was_urgent, self._urgent = self.is_urgent, len(self)
        if self.is_urgent and not was_urgent:
            self.on_urgent()

    async def wait(self) -> None:
        """Return once everything that was urgent at this call is stored."""
        wanted = self._urgent
        while self._stored < wanted:
            self._changed = self._changed or asyncio.Event()
            await self._changed.wait()

    def confirm(self, stored: int) -> None:
        """Record that the first `stored` items are committed."""
        self._stored = stored
        if self._changed:
            self._changed.set()
            self._changed = None
        if self.is_urgent:
            self.on_urgent()
