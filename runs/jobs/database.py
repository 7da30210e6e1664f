"""The worker's single writer: one thread that owns its database connection."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, transaction

from evalhub.accounts.scope import key_in
from evalhub.engine.core.text import digest
from evalhub.engine.providers.spec import ModelSpec
from runs.db import outages
from runs.db.bulk import OUTAGE
from runs.models import CachedResponse, RateLimit

T = TypeVar("T")
MIN_IDLE_SECONDS = 5.0


class Database:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "database")

    async def __call__(self, function: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, function, args)

    @staticmethod
    def _run(function: Callable[..., T], args: tuple[Any, ...]) -> T:
        try:
            if connection.connection is None:
                _connect()
            return function(*args)
        except OUTAGE as error:
            outages.note(error)
            raise

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, lambda: connection.close())
        self._thread.shutdown()


def _connect() -> None:
    if connection.vendor == "postgresql":
        # A worker that freezes inside a transaction stalls the others on its run, and must not cost them their leases.
        limit = min(max(settings.LEASE_SECONDS / 2, MIN_IDLE_SECONDS), 3600)
        with connection.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = {limit * 1000:.0f}")


class StoredResponses:
    """One project's part of the response cache. The cache only saves money, so an outage just makes it miss."""

    def __init__(self, database: Database, project: int) -> None:
        self._database, self._project = database, project

    async def get(self, key: str) -> str | None:
        key = key_in(self._project, key)
        with suppress(*OUTAGE):
            return await self._database(CachedResponse.objects.filter(key=key).values_list("reply", flat=True).first)
        return None

    async def put(self, key: str, value: str) -> None:
        rows = [CachedResponse(key=key_in(self._project, key), reply=value)]
        with suppress(*OUTAGE):
            await self._database(lambda: CachedResponse.objects.bulk_create(rows, ignore_conflicts=True))


class SharedPace:
    """Spaces calls to one model evenly, across every run and worker."""

    def __init__(self, database: Database, spec: ModelSpec, per_minute: int) -> None:
        self._database = database
        self._key = digest([spec.provider, spec.model, spec.base_url])
        self._interval = 60 / per_minute

    async def next_slot(self) -> float:
        """Book a call, and return the seconds until its turn. An outage only delays it, and uses up no retry."""
        while True:
            with suppress(*OUTAGE):
                return max(await self._database(self._book) - time.time(), 0.0)
            await asyncio.sleep(outages.RETRY_SECONDS)

    @transaction.atomic
    def _book(self) -> float:
        limit, _ = RateLimit.objects.select_for_update().get_or_create(key=self._key, defaults={"next_at": 0})
        slot = max(limit.next_at, time.time())
        limit.next_at = slot + self._interval
        limit.save(update_fields=["next_at"])
        return slot
