"""The folders of coding tasks, each stored once, by hash.

A scenario is linked to its archives only when an admin stores it, and they are found only through those links. So
a task that came in any other way cannot be run, even if it names archives that are here.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db import models

from evalhub.engine.core.errors import InputError


class TaskArchive(models.Model):
    """A folder of a task, such as its tests. It is deleted with the last scenario that uses it."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="SHA-256 of its tar file.")
    scenarios = models.ManyToManyField("runs.Scenario", related_name="+")
    data = models.BinaryField(help_text="A tar file, compressed with zstd.")

    def __str__(self) -> str:
        return f"Archive {self.digest[:8]}"


ArchiveUse = TaskArchive.scenarios.through


@dataclass(frozen=True)
class StoredArchives:
    """Fetches a stored scenario's archives, so it may be called only where the database may be used."""

    scenario_id: int

    def __call__(self, digest: str) -> bytes:
        from evalhub.engine.formats.traces import zstd

        if not ArchiveUse.objects.filter(scenario=self.scenario_id, taskarchive=digest).exists():
            raise InputError(f"The files {digest[:8]} of this task are not stored here.")
        return zstd.decompress(compressed_archive(digest))


def compressed_archive(digest: str) -> bytes:
    return bytes(TaskArchive.objects.values_list("data", flat=True).get(pk=digest))


def archive_uses(scenario_ids: Collection[int]) -> Iterator[tuple[int, str]]:
    """Each of these scenarios' ids with the digest of each of its archives."""
    return iter(ArchiveUse.objects.filter(scenario__in=scenario_ids).values_list("scenario", "taskarchive"))


def delete_unused_archives(most: int) -> int:
    """Delete up to `most` archives that nothing uses, and return how many it found. Call it in a transaction."""
    unused = TaskArchive.objects.filter(~models.Exists(ArchiveUse.objects.filter(taskarchive=models.OuterRef("pk"))))
    locked = list(unused.select_for_update().order_by("pk").values_list("pk", flat=True)[:most])
    unused.filter(pk__in=locked).only("pk").delete()  # asked again, since a writer may have held one of the locks
    return len(locked)
