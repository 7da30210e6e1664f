"""Emptying the response cache."""

from evalhub.operations.installation import ClearCache, ClearedCache
from runs.jobs.caller import Caller
from runs.models import CachedResponse


def clear_cache(request: ClearCache, caller: Caller) -> ClearedCache:
    return ClearedCache(cleared=CachedResponse.objects.all().delete()[0])
