"""Finding and loading versions of rubrics."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import QuerySet

from evalhub.accounts.scope import current_scope, in_this_project
from evalhub.engine.core import criteria as values
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text
from rubrics.models import Criterion, Rubric, RubricVersion, VersionStatus

DRAFT, LATEST = "draft", "latest"
"""The words that a reference may have in place of a version's number."""


def curated(versions: Any) -> QuerySet[RubricVersion]:
    """These versions by name and then newest first, without the copy of the draft that a preview uses."""
    return versions.exclude(status=VersionStatus.PREVIEW).select_related("rubric").order_by("rubric__name", "-number")


def shared_versions() -> QuerySet[RubricVersion]:
    """The versions of every named rubric, as opposed to a scenario's or a bundle's own."""
    return curated(RubricVersion.objects.filter(rubric__shared=True)).prefetch_related("criteria")


def reference_to(version: RubricVersion) -> str:
    """What `find_version` finds a version by. A moved run's own copy needs its id, since another may have its name."""
    return str(version) if version.rubric.shared else f"{version}#{version.pk}"


def find_version(reference: str) -> RubricVersion:
    """The version named NAME@2, NAME@draft or NAME@latest. NAME alone is the newest published one, if any is."""
    name, _, number = clean_text(reference).partition("@")
    if exact := re.fullmatch(r"[0-9]+#([0-9]{1,18})", number):
        copies = RubricVersion.objects.filter(rubric__project=current_scope().project or 0, rubric__name=name)
        if copy := curated(copies).filter(pk=int(exact[1])).first():
            return copy
    named = Rubric.objects.filter(project=current_scope().project or 0, shared=True)
    versions = found = curated(RubricVersion.objects.filter(rubric__in=named.filter(name=name)))
    if number == DRAFT:
        found = versions.filter(status=VersionStatus.DRAFT)
    elif number not in ("", LATEST):
        found = versions.filter(number=int(number[:9]) if number.isdecimal() else 0)
    if version := (not number and found.filter(status=VersionStatus.PUBLISHED).first()) or found.first():
        return version
    if listed := ", ".join(f"{each.number} ({each.status})" for each in versions[:20]):
        raise NotFoundError(f'The rubric "{name}" has no version "{number}". It has: {listed}.')
    stored = ", ".join(named.order_by("name").values_list("name", flat=True)[:20])
    problem = f'"{reference}" is neither a file nor a stored rubric{in_this_project()}.'
    raise NotFoundError(f"{problem} Stored: {stored or 'none'}.")


class LoadedVersion(NamedTuple):
    """A version's criteria in order, both as database rows and as the engine's values."""

    rows: list[Criterion]
    criteria: list[values.Criterion]


def load_versions(ids: Collection[int] | QuerySet[Any]) -> dict[int, LoadedVersion]:
    loaded: dict[int, LoadedVersion] = defaultdict(lambda: LoadedVersion([], []))
    for row in Criterion.objects.filter(version__in=ids).iterator():
        loaded[row.version_id].rows.append(row)
        loaded[row.version_id].criteria.append(row.as_value())
    return loaded
