"""What this process has seen of the database's failures."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from evalhub.engine.core.text import shorten
from runs.db.bulk import OUTAGE

T = TypeVar("T")
logger = logging.getLogger(__name__)
RETRY_SECONDS = 1.0
REMIND_SECONDS = 60.0
_failed_at = -math.inf
_logged_at: dict[str, float] = {}


def cause_of(error: Exception) -> str:
    return shorten(str(error).strip().partition("\n")[0], 300).rstrip(".")


def note(error: Exception) -> None:
    """Remember a failure, log each cause once a minute, and close this thread's connection. Its next use reconnects."""
    global _failed_at
    with suppress(DatabaseError, InterfaceError):
        connection.close()
    _failed_at, cause = time.monotonic(), cause_of(error)
    for earlier, at in list(_logged_at.items()):
        if _failed_at - at > REMIND_SECONDS:
            _logged_at.pop(earlier, None)
    if cause not in _logged_at:
        _logged_at[cause] = _failed_at
        logger.warning("The database failed (%s). Results are kept until it is back.", cause)


def is_recent() -> bool:
    """Whether the database failed less than a lease ago. Nobody could renew then, so no lease expires yet."""
    return bool(time.monotonic() - _failed_at < settings.LEASE_SECONDS)


def retry(work: Callable[[], T], should_stop: Callable[[], bool]) -> T:
    """Call `work`, which must be safe to repeat, until the database lets it through or `should_stop` says so."""
    while True:
        try:
            return work()
        except OUTAGE as error:
            if should_stop():
                raise
            note(error)
            time.sleep(RETRY_SECONDS)
