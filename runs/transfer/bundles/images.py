"""A bundle's images. From format 2, each has a line of its own, and rows and events refer to it by its hash."""

from collections.abc import Iterable

from django.db.models import Q

from evalhub.engine.core.images import Image
from evalhub.engine.formats.images.reader import StoredImages
from evalhub.engine.formats.traces.limits import MAX_DOCUMENT_BYTES
from runs.models import Blob, Run
from runs.models.blobs import digests_in, store_blobs


def images_of(run: Run) -> list[str]:
    """The digests of the images in a run's rows and rollouts."""
    uses = (Q(rollouts__run=run), Q(scenarios__rows__suite=run.suite_id))
    return sorted(
        {digest for use in uses for digest in Blob.objects.filter(use).values_list("pk", flat=True).distinct()}
    )


class BundleImages:
    """The images of a bundle that is being read. They wait in a temporary file until something refers to them."""

    def __init__(self) -> None:
        self._stored, self._images = StoredImages(), dict[str, Image]()

    def add(self, urls: Iterable[str]) -> None:
        for url in urls:
            if not (blob := Blob.of(url)):
                raise ValueError("an image is not a data URL")
            self._images[blob.digest] = self._stored.add(Image(url))

    def fetch(self, digest: str) -> str:
        return self._images[digest].url

    def named_in(self, bodies: Iterable[str]) -> dict[str, Image]:
        """The images that one row's or one rollout's bodies refer to. It cannot reach those of other runs."""
        digests = [digest for body in bodies for digest in digests_in(body)]
        if not self._images.keys() >= set(digests):
            raise ValueError("it names an image that it does not hold")
        # Or it could name one large image a million times.
        if sum(self._stored.size_of(self._images[digest]) for digest in digests) > MAX_DOCUMENT_BYTES:
            raise ValueError(f"a rollout's or a row's images are over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
        return {digest: self._images[digest] for digest in digests}

    def store(self, bodies: Iterable[str]) -> None:
        """Store the images that a rollout's events refer to, in the transaction that stores those."""
        if images := self.named_in(bodies):
            store_blobs(images)
