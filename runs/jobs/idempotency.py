"""Idempotency keys: a request that is sent again, after a lost reply or by a repeated job, starts nothing new."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from evalhub.accounts.scope import key_in, project_meant
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import digest, shorten
from runs.jobs.caller import Caller
from runs.models import IdempotencyKey

MAX_LENGTH = 255


def _new(key: str, caller: Caller, request: Options, run_id: int | None) -> IdempotencyKey:
    if len(key) > MAX_LENGTH:
        raise InputError(f"An idempotency key has at most {MAX_LENGTH} characters.")
    # A job that is repeated may find its working tree changed, and is still the same request.
    asked = digest([run_id, request.model_dump(mode="json", exclude_defaults=True, exclude={"git"})])
    return IdempotencyKey(digest=key_in(project_meant(), digest([caller.user and caller.user.pk, key])), request=asked)


def _same(stored: IdempotencyKey, new: IdempotencyKey, key: str) -> IdempotencyKey:
    if stored.request != new.request:
        raise ConflictError(f'The idempotency key "{shorten(key, 60)}" was used for another request. Use a new one.')
    return stored


def find(key: str, caller: Caller, request: Options) -> IdempotencyKey | None:
    new = _new(key, caller, request, None)
    stored = IdempotencyKey.objects.filter(pk=new.pk).first() if key else None
    return _same(stored, new, key) if stored else None


@contextmanager
def held(key: str, caller: Caller, request: Options, run_id: int | None = None) -> Iterator[IdempotencyKey]:
    """A transaction that yields the key's record, to fill in if it is new. A request with the same key waits."""
    record = new = _new(key, caller, request, run_id)
    with transaction.atomic():
        if key:
            stored, _ = IdempotencyKey.objects.get_or_create(pk=new.pk, defaults={"request": new.request})
            record = _same(stored, new, key)
        yield record
        if key:
            record.save()
