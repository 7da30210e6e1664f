"""Records of submitted forms, by which a form that is sent twice is carried out once."""

import time
from typing import Any

from django.db import IntegrityError, transaction

from evalhub.engine.core.errors import ConflictError
from runs.models import IdempotencyKey

KEEP_SECONDS = 24 * 3600
WAIT_SECONDS = 120
POLL_SECONDS = 0.05


def claim(digest: str) -> dict[str, Any] | None:
    """Returns None if the caller is to carry the form out, and then `finish` or `release` it.

    Otherwise returns the first submission's response, and waits for that if need be. No transaction is held
    meanwhile, so a slow form does not keep SQLite's write lock.
    """
    while True:
        record = IdempotencyKey.objects.filter(pk=digest).first()
        if record is None:
            if _insert(digest):
                return None
        elif record.response is not None:
            return dict(record.response)
        elif time.time() - (record.sent_at or 0) > WAIT_SECONDS:
            raise ConflictError(
                "This form was sent before, and that request has not ended. It may have been carried out, so look at "
                "the runs first. To send it again, reload the form."
            )
        else:
            time.sleep(POLL_SECONDS)


def _insert(digest: str) -> bool:
    now = time.time()
    try:
        with transaction.atomic():
            IdempotencyKey.objects.create(digest=digest, sent_at=now)
            IdempotencyKey.objects.filter(sent_at__lt=now - KEEP_SECONDS).delete()
    except IntegrityError:
        return False
    return True


def finish(digest: str, response: dict[str, Any]) -> None:
    IdempotencyKey.objects.filter(pk=digest).update(response=response)


def release(digest: str) -> None:
    """Forget a submission that was refused, so that the same form can be sent again."""
    IdempotencyKey.objects.filter(pk=digest).delete()
