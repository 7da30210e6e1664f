"""Storing a suite that is made from another suite or from a run, without taking over a name that is in use."""

from collections.abc import Sequence

from django.db import transaction

from evalhub.accounts.models import User
from evalhub.engine.core.errors import ConflictError
from evalhub.engine.core.text import plural
from evalhub.engine.formats.suites import SuiteFile
from evalhub.examples import is_packaged
from evalhub.operations.suite_audits import HOW_TO_CONFIRM
from runs.models import Suite
from runs.suites.storing import find_suite, store_suite, suite_name


class NameTakenError(ConflictError):
    """A new suite would become the latest version of another. `problem` says so, and names no flag."""

    def __init__(self, suite: Suite) -> None:
        self.name = suite.name
        self.problem = (
            f'"{suite.name}" is the name of a suite of {plural(suite.size, "row")}. '
            "This would become its latest version, which every new run of that name uses."
        )
        super().__init__(f"{self.problem} {HOW_TO_CONFIRM}")


def require_free_name(name: str, new_version: bool) -> None:
    """Refuse a name that is in use, before a suite's rows are paid for."""
    if not new_version and (versions := _versions_of(name)):
        raise NameTakenError(versions[0])


@transaction.atomic
def store_derived(
    file: SuiteFile, source: Suite, new_version: bool, user: User | None, keys: Sequence[str] = ()
) -> Suite:
    """Store a derived suite. Without `new_version`, it may succeed only one that this user last made in this way."""
    known = {each.pk for each in _versions_of(file.name)}
    stored = store_suite(file, user=user, keys=keys, as_latest=True)
    # Looked up after storing, so that of two requests for one new name, the second sees the first.
    previous = Suite.objects.filter(name=stored.name, version__lt=stored.version).order_by("version").last()
    if not previous or new_version or stored.pk in known:
        return stored
    if stored.name == source.name or _origin(previous) != _origin(stored):
        raise NameTakenError(previous)
    return stored


def _versions_of(name: str) -> list[Suite]:
    """A name's versions, latest first. A packaged suite is stored on first use, and has its name before that."""
    if is_packaged(name := suite_name(name)):
        find_suite(name)
    return list(Suite.objects.filter(name=name).order_by("-version"))


def _origin(suite: Suite) -> tuple[str, str, int | None]:
    return suite.format, suite.source.partition("@")[0], suite.created_by_id
