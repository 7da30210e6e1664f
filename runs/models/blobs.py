"""Images are stored once, by hash. A stored scenario or event has a reference in the place of each data URL.

Events reach the engine, the REST API and exports with data URLs. A scenario's images are fetched when they are needed.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, Self

from django.db import models

from evalhub.accounts.scope import current_scope
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.images import IMAGE_URL, REFERENCE, Image
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.traces.loose import as_list, dicts

BATCH_BYTES = 4 * 2**20


class InUseHere(models.Manager[Any]):
    """A manager that finds only the images of rollouts and suites which the caller may see."""

    def get_queryset(self) -> models.QuerySet[Any]:
        if (visible := current_scope().visible) is None:
            return super().get_queryset()
        own = {"blob": models.OuterRef("pk")}
        in_rollouts = _RolloutUse.objects.filter(**own, rollout__run__project__in=visible)
        in_suites = _ScenarioUse.objects.filter(**own, scenario__rows__suite__project__in=visible)
        return super().get_queryset().filter(models.Exists(in_rollouts) | models.Exists(in_suites))


class Blob(models.Model):
    """A binary part of a message. It is deleted with the last scenario or rollout that uses it."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="SHA-256 of its data URL.")
    media_type = models.CharField(max_length=100)
    rollouts = models.ManyToManyField("runs.Rollout", related_name="+")
    scenarios = models.ManyToManyField("runs.Scenario", related_name="+")
    data = models.BinaryField()

    objects: ClassVar[models.Manager["Blob"]] = InUseHere()

    def __str__(self) -> str:
        return REFERENCE + self.digest

    @classmethod
    def of(cls, url: str) -> Self | None:
        """None unless the blob gives this very URL back: base64 that is wrapped or damaged stays as it was recorded."""
        with suppress(ValueError):
            if match := IMAGE_URL.fullmatch(url):
                blob = cls(Image(url).digest, match[1], b64decode(match[2]))
                return blob if blob.url == url else None
        return None

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.data).decode()}"


_RolloutUse, _ScenarioUse = Blob.rollouts.through, Blob.scenarios.through


def fetch_image(digest: str) -> str:
    """A stored image's data URL."""
    if blob := Blob.objects.filter(pk=digest).first():
        return blob.url
    raise NotFoundError(f"The image {digest[:8]} is not stored any more.")


def urls_of(digests: Collection[str]) -> dict[str, str]:
    """The data URLs of those of these images that are stored."""
    return {digest: blob.url for digest, blob in Blob.objects.in_bulk(digests).items()} if digests else {}


def with_images_in(rows: models.QuerySet[Any]) -> models.QuerySet[Any]:
    """Those of these rows of a suite whose scenarios have images."""
    return rows.filter(models.Exists(_ScenarioUse.objects.filter(scenario=models.OuterRef("scenario"))))


def scenarios_with_images(scenario_ids: Iterable[int]) -> set[int]:
    return set(_ScenarioUse.objects.filter(scenario__in=list(scenario_ids)).values_list("scenario", flat=True))


def store_blobs(images: Mapping[str, Image]) -> set[str]:
    """Store those of these images, by digest, that are new. Returns the digests that are stored.

    Call it in the transaction that stores their uses.
    """
    # The lock keeps `delete_unused_blobs` from taking a known blob before its new uses are committed.
    stored = set(Blob._base_manager.select_for_update().order_by("pk").only("pk").in_bulk(images))
    if current_scope().visible is not None:  # to name another project's image by its hash is not to have it
        named = [digest for digest in stored if images[digest].is_reference and not images[digest].fetch]
        stored -= set(named) - set(Blob.objects.only("pk").in_bulk(named))
    batch, size = [], 0
    for digest in sorted(images.keys() - stored):
        if blob := Blob.of(images[digest].url):
            stored.add(digest)
            batch.append(blob)
            if (size := size + len(blob.data)) > BATCH_BYTES:
                Blob.objects.bulk_create(batch, ignore_conflicts=True)
                batch, size = [], 0
    Blob.objects.bulk_create(batch, ignore_conflicts=True)
    return stored


def store_scenario_images(uses: Sequence[tuple[int, Image]]) -> None:
    """Store images, each given with the id of a scenario that refers to it. Call it in a transaction."""
    if not uses:
        return
    images = {image.digest: image for _, image in uses}
    if store_blobs(images) != images.keys():
        raise ValueError("a scenario names an image that it does not hold")
    pairs = {(scenario, image.digest) for scenario, image in uses}
    _ScenarioUse.objects.bulk_create([_ScenarioUse(scenario_id=s, blob_id=b) for s, b in pairs], ignore_conflicts=True)


def store_images(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """Store the images in these rows of events, and return the rows with references. Call it in a transaction."""
    rollout, at, size = map(columns.index, ("rollout_id", "body", "size"))
    holders = [index for index, row in enumerate(rows) if "data:image/" in row[at] or REFERENCE in row[at]]
    images = {image.digest: image for index in holders for image in map(Image, image_urls(rows[index][at]))}
    if not images:
        return list(rows)
    digests, uses, stored = store_blobs(images), set[tuple[int, str]](), list(rows)

    def refer(rollout_id: int, url: str) -> str:
        if (digest := Image(url).digest) not in digests:
            return url
        uses.add((rollout_id, digest))
        return REFERENCE + digest

    for index, row in ((index, rows[index]) for index in holders):
        body = _map_images(row[at], partial(refer, row[rollout]))
        stored[index] = [body if n == at else len(body) if n == size else value for n, value in enumerate(row)]
    _RolloutUse.objects.bulk_create([_RolloutUse(rollout_id=r, blob_id=b) for r, b in uses], ignore_conflicts=True)
    return stored


def with_images(body: str) -> str:
    """A stored event's JSON as it was written, with a data URL for each reference."""
    if REFERENCE not in body:
        return body
    urls = urls_of(digests_in(body))
    return _map_images(body, lambda url: urls.get(url.removeprefix(REFERENCE), url))


def delete_unused_blobs(most: int) -> int:
    """Delete up to `most` blobs that nothing uses, and return how many it found. Call it in a transaction."""
    uses = (each.objects.filter(blob=models.OuterRef("pk")) for each in (_RolloutUse, _ScenarioUse))
    unused = Blob._base_manager.filter(*(~models.Exists(each) for each in uses))
    locked = list(unused.select_for_update().order_by("pk").values_list("pk", flat=True)[:most])
    unused.filter(pk__in=locked).only("pk").delete()  # asked again, since a writer may have held one of the locks
    return len(locked)


def _holders(body: Any) -> list[dict[str, Any]]:
    """The objects in an event's or a scenario's body that may list images."""
    return dicts([body, body.get("message"), *as_list(body.get("input_messages")), *as_list(body.get("input"))])


def image_urls(body: str) -> Iterator[str]:
    """The data URLs and references in an event's or a scenario's JSON."""
    listed = (url for holder in _holders(json.loads(body)) for url in as_list(holder.get("images")))
    return (url for url in listed if isinstance(url, str))


def digests_in(body: str) -> list[str]:
    """The stored images that an event's or a scenario's JSON refers to."""
    urls = image_urls(body) if REFERENCE in body else ()
    return [url.removeprefix(REFERENCE) for url in urls if url.startswith(REFERENCE)]


def _map_images(text: str, change: Callable[[str], str]) -> str:
    body, is_changed = json.loads(text), False
    for holder in _holders(body):
        urls = as_list(holder.get("images"))
        if (changed := [change(url) if isinstance(url, str) else url for url in urls]) != urls:
            holder["images"], is_changed = changed, True
    return dumps(body) if is_changed else text
