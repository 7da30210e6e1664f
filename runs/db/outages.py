"""What this process has seen of the database's failures."""

import logging
import math
import time

from django.conf import settings

from evalhub.engine.core.text import shorten

logger = logging.getLogger(__name__)
RETRY_SECONDS = 1.0
REMIND_SECONDS = 60.0
_failed_at = -math.inf
_logged_at: dict[str, float] = {}


def cause_of(error: Exception) -> str:
    return shorten(str(error).strip().partition("\n")[0], 300).rstrip(".")


def note(error: Exception) -> None:
    """Remember a failure, and log each cause once a minute."""
    global _failed_at
    _failed_at, cause = time.monotonic(), cause_of(error)
    for earlier, at in list(_logged_at.items()):
        if _failed_at - at > REMIND_SECONDS:
            _logged_at.pop(earlier, None)
    if cause not in _logged_at:
        _logged_at[cause] = _failed_at
        logger.warning("The database failed (%s). Results are kept until it is back.", cause)


def is_recent() -> bool:
    """Nobody could renew a lease while it lasted, so one that has run out says nothing of its worker yet."""
    return bool(time.monotonic() - _failed_at < settings.LEASE_SECONDS)
