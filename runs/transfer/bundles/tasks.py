"""A bundle's coding tasks. Each of their archives has a line of its own."""

from base64 import b64decode, b64encode
from collections.abc import Iterable

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.tasks.held import HeldArchives
from evalhub.engine.tasks.stored import stored_task
from runs.models import Run
from runs.models.archives import ArchiveUse, compressed_archive
from runs.suites.tasks import store_tasks


def archives_of(run: Run) -> list[str]:
    """The digests of the archives in a run's rows."""
    uses = ArchiveUse.objects.filter(scenario__rows__suite=run.suite_id)
    return sorted(uses.values_list("taskarchive", flat=True).distinct())


def archive_record(digest: str) -> dict[str, str]:
    return {"archive": b64encode(compressed_archive(digest)).decode()}


class BundleTasks:
    """The archives of a bundle that is being read. Unless it `may_store` them, its tasks can be read and not run."""

    def __init__(self, may_store: bool) -> None:
        self._may_store, self._held = may_store, HeldArchives()

    def add(self, encoded: Iterable[str]) -> None:
        for each in encoded if self._may_store else ():
            self._held.add_compressed(b64decode(each, validate=True))

    def store(self, rows: Iterable[Row]) -> None:
        """Store the archives of those of these stored rows that came with all of theirs."""
        whole = [row for row in rows if row.scenario.is_task and self._holds(row)] if self._held.size else []
        for row in whole:
            row.scenario.archives = self._held
        store_tasks(whole)

    def _holds(self, row: Row) -> bool:
        try:
            return all(digest in self._held for digest in stored_task(row.scenario.world).digests)
        except InputError:
            return False
