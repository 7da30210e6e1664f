"""Storing the files of coding tasks, which only an admin may do, and finding out whether a task has them."""

import json
from collections.abc import Callable, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.tasks.held import HeldArchives
from evalhub.engine.tasks.stored import NOT_STORED, stored_task
from runs.db import bulk
from runs.models import Scenario, SuiteRow
from runs.models.archives import ArchiveUse, StoredArchives, TaskArchive, archive_uses


def _is_new(row: Row) -> bool:
    """Whether a task comes from outside, and is not the world of a stored scenario, as in a subset."""
    if not isinstance(origin := row.scenario.archives, StoredArchives):
        return True
    body = Scenario.objects.values_list("body", flat=True).get(pk=origin.scenario_id)
    return bool(json.loads(body)["world"] != row.scenario.world)


def store_tasks(rows: Sequence[Row], require_admin: Callable[[], None] | None = None) -> None:
    """Link these tasks' stored scenarios to their archives, storing those that are new. Call it in a transaction.

    `require_admin` is called for each task that comes from outside.
    """
    for chunk in bulk.in_chunks(rows, 100):
        digests = [row.scenario.digest for row in chunk]
        ids = dict(Scenario.objects.filter(digest__in=digests).values_list("digest", "id"))
        uses: list[tuple[int, str]] = []
        for row, digest in zip(chunk, digests, strict=True):
            if isinstance(origin := row.scenario.archives, StoredArchives) and not _is_new(row):
                uses += [(ids[digest], archive) for _, archive in archive_uses([origin.scenario_id])]
            else:
                if require_admin:
                    require_admin()
                uses += [(ids[digest], archive) for archive in _store_archives(row)]
        links = [ArchiveUse(scenario_id=scenario, taskarchive_id=archive) for scenario, archive in uses]
        ArchiveUse.objects.bulk_create(links, ignore_conflicts=True)


def _store_archives(row: Row) -> set[str]:
    held, digests = row.scenario.archives, stored_task(row.scenario.world).digests
    # The lock keeps `delete_unused_archives` from taking a known archive before its new uses are committed.
    known = TaskArchive.objects.select_for_update().filter(pk__in=digests).order_by("pk").values_list("pk", flat=True)
    for digest in sorted(digests - set(known)):
        if not isinstance(held, HeldArchives) or digest not in held:
            raise InputError(f'The task "{row.id}" names files that are not stored here. Add it from its folder.')
        TaskArchive.objects.bulk_create([TaskArchive(digest, held.compressed(digest))], ignore_conflicts=True)
    return digests


def require_stored(rows: QuerySet[SuiteRow]) -> None:
    """Refuse rows among which is a task that no admin has stored."""
    unlinked = rows.filter(~Exists(ArchiveUse.objects.filter(scenario=OuterRef("scenario"))))
    for row in unlinked.filter(scenario__body__contains='"kind":"task"').select_related("scenario").iterator(20):
        if row.as_value().scenario.is_task:
            raise InputError(f'"{row.name}": {NOT_STORED}')
