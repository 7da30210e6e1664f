"""Keeps the word index up to date.

Indexing an event costs more than storing it, so writers only queue a range of ids. A worker takes the queue in when
writing pauses or the queue is long, and a search takes in what is left before it answers.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Max, Min, Sum

from evalhub.engine.core.event_text import text_of
from evalhub.engine.core.words import spaced_words
from runs.db import bulk
from runs.models import Event, Unindexed
from runs.models.blobs import store_images
from runs.search.dialects import word_index

PASSAGE_WORDS = 2000
"""Words in one passage. A tsvector keeps no position past 16,383."""
OVERLAP = 64
"""Words that a passage shares with the next, so that a phrase is whole in one of them."""
BATCH, BATCH_CHARACTERS = 2000, 2_000_000
QUIET_SECONDS, OVERDUE_SECONDS, STAY_SECONDS = 2.0, 60.0, 0.5
BACKLOG = 500
"""The number of queued events from which indexing does not wait for writing to pause."""
_EVENTS = Sum(F("last") - F("after"))
_one_thread = threading.Lock()
_batch_stored = threading.Event()


def store_events(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The one way to add events. Call it in a transaction."""
    if rows:
        after = bulk.last_id(Event)
        bulk.insert(Event, columns, store_images(columns, rows))
        bulk.insert(Unindexed, ("after", "last", "queued_at"), [(after, bulk.last_id(Event), time.time())])
        if len(rows) > BACKLOG:
            transaction.on_commit(_batch_stored.set)


def is_due() -> bool:
    queued = Unindexed.objects.aggregate(oldest=Min("queued_at"), newest=Max("queued_at"), events=_EVENTS)
    if not queued["oldest"]:
        return False
    is_quiet = queued["newest"] < time.time() - QUIET_SECONDS
    return bool(is_quiet or queued["oldest"] < time.time() - OVERDUE_SECONDS or queued["events"] > BACKLOG)


def catch_up(seconds: float = math.inf, should_stop: Callable[[], bool] = lambda: False) -> int:
    """Index what is queued now. Returns about how many events were left when the time ran out."""
    queue = Unindexed.objects.filter(pk__lte=bulk.last_id(Unindexed)).order_by("id")
    until = time.monotonic() + seconds
    while queue.exists():
        if time.monotonic() > until or should_stop():
            return int(queue.aggregate(left=_EVENTS)["left"] or 0)
        # Or a search and the worker beside it would each do all the work.
        if _one_thread.acquire(timeout=0.05):
            try:
                if ranges := list(queue[:200]):
                    _index_some(ranges)
            finally:
                _one_thread.release()
    return 0


def keep_up(should_stop: Callable[[], bool]) -> None:
    """Keep indexing while this process stores large batches, so that one is indexed while the next is prepared."""
    while True:
        _batch_stored.clear()
        catch_up(should_stop=should_stop)
        if should_stop() or not _batch_stored.wait(STAY_SECONDS):
            return


def _index_some(ranges: list[Unindexed]) -> None:
    """Index one batch. Two processes may do so at once: a passage is stored only once, and a range only shrinks."""
    after, last, joined = ranges[0].after, ranges[0].last, []
    for each in ranges:
        if not after <= each.after <= last:
            break
        last = max(last, each.last)
        joined.append(each.pk)
    index, last = word_index(), _end_of_batch(after, last)
    passages = [
        (event_id, rollout_id, part, index.stored(words))
        for event_id, rollout_id, kind, name, body in index.events(after, last)
        for part, words in enumerate(_parts(text_of(kind, name, body), index.max_repeats))
    ]
    with transaction.atomic():
        index.add(passages)
        Unindexed.objects.filter(pk__in=joined, last__lte=last).delete()
        Unindexed.objects.filter(pk__in=joined, after__lt=last).update(after=last)


def _end_of_batch(after: int, last: int) -> int:
    """The last event id of the next batch, which holds at least one event if there is any."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT min(id) FROM (SELECT id, row_number() OVER w AS number, sum(size) OVER w AS characters "
            "FROM (SELECT id, size FROM runs_event WHERE id > %s AND id <= %s ORDER BY id LIMIT %s) AS next "
            "WINDOW w AS (ORDER BY id)) AS counted WHERE number = %s OR characters > %s",
            [after, last, BATCH, BATCH, BATCH_CHARACTERS],
        )
        return int(cursor.fetchone()[0] or last)


def _parts(text: str, max_repeats: int | None) -> list[str]:
    line = spaced_words(text)
    if line.count(" ") < (max_repeats or PASSAGE_WORDS):
        return [line] if line else []
    parts = _overlapping(line.split(), PASSAGE_WORDS)
    if max_repeats:  # a phrase with a word that is repeated too often, as 0 is in a table, is found in a shorter part
        crowded = [part for part in parts if max(Counter(part).values()) > max_repeats]
        parts += [short for part in crowded for short in _overlapping(part, max_repeats - OVERLAP)]
    return [" ".join(part) for part in parts]


def _overlapping(words: list[str], step: int) -> list[list[str]]:
    return [words[start : start + step + OVERLAP] for start in range(0, len(words), step)]
