"""Images are stored once, by hash. A stored event body has a reference in the place of each data URL.

The references stay inside the database and its pages: the engine, the REST API, exports and bundles get data URLs.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

from django.db import models

from evalhub.engine.core.images import IMAGE_URL
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.traces.loose import as_list, dicts

REFERENCE = "evalhub-blob:"
"""Followed by a blob's digest."""


class Blob(models.Model):
    """A binary part of a message. It is deleted with the last run that uses it."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="SHA-256 of its data URL.")
    media_type = models.CharField(max_length=100)
    rollouts = models.ManyToManyField("runs.Rollout", related_name="+")
    data = models.BinaryField()

    def __str__(self) -> str:
        return REFERENCE + self.digest

    @classmethod
    def of(cls, url: str) -> Self | None:
        """None unless the blob gives this very URL back: base64 that is wrapped or damaged stays as it was recorded."""
        with suppress(ValueError):
            if match := IMAGE_URL.fullmatch(url):
                blob = cls(hashlib.sha256(url.encode()).hexdigest(), match[1], b64decode(match[2]))
                return blob if blob.url == url else None
        return None

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.data).decode()}"


_Use = Blob.rollouts.through


def store_images(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """Store the images in these rows of events, and return the rows with references. Call it in a transaction."""
    blobs: dict[str, Blob] = {}
    uses: set[tuple[int, str]] = set()

    def refer(rollout_id: int, url: str) -> str:
        if url.startswith(REFERENCE):  # an upload could name one large image a million times
            raise ValueError("an event names an image that it does not hold")
        if not (blob := Blob.of(url)):
            return url
        uses.add((rollout_id, blob.digest))
        return str(blobs.setdefault(blob.digest, blob))

    stored, rollout, at = list(rows), columns.index("rollout_id"), columns.index("body")
    for index, row in enumerate(rows):
        if "data:image/" in row[at] or REFERENCE in row[at]:
            stored[index] = (*row[:at], _map_images(row[at], partial(refer, row[rollout])), *row[at + 1 :])
    if blobs:
        # The lock keeps `delete_unused_blobs` from taking a known blob before its new uses are committed.
        known = Blob.objects.select_for_update().order_by("pk").only("pk").in_bulk(blobs)
        Blob.objects.bulk_create([blobs[key] for key in sorted(blobs.keys() - known)], ignore_conflicts=True)
        _Use.objects.bulk_create([_Use(rollout_id=id_, blob_id=key) for id_, key in uses], ignore_conflicts=True)
    return stored


def with_images(body: str) -> str:
    """A stored event's JSON as it was written, with a data URL for each reference."""

    def resolve(url: str) -> str:
        blob = Blob.objects.filter(pk=url.removeprefix(REFERENCE)).first() if url.startswith(REFERENCE) else None
        return blob.url if blob else url

    return _map_images(body, resolve) if REFERENCE in body else body


def delete_unused_blobs(most: int) -> int:
    """Delete up to `most` blobs that no rollout uses, and return how many it found. Call it in a transaction."""
    unused = Blob.objects.filter(~models.Exists(_Use.objects.filter(blob=models.OuterRef("pk"))))
    locked = list(unused.select_for_update().order_by("pk").values_list("pk", flat=True)[:most])
    unused.filter(pk__in=locked).only("pk").delete()  # asked again, since a writer may have held one of the locks
    return len(locked)


def _map_images(text: str, change: Callable[[str], str]) -> str:
    body, is_changed = json.loads(text), False
    for holder in dicts([body, body.get("message"), *as_list(body.get("input_messages"))]):
        urls = as_list(holder.get("images"))
        if (changed := [change(url) if isinstance(url, str) else url for url in urls]) != urls:
            holder["images"], is_changed = changed, True
    return dumps(body) if is_changed else text
