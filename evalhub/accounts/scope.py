"""The scope of a request: the projects whose rows it may see, and the one project that it acts in.

The scope is a context variable, which `ScopedManager` applies to every query. Outside a request, as in a worker, it
hides nothing. `runs/scoping.py` works out a request's scope.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from django.db import models

from evalhub.engine.core.errors import ForbiddenError
from evalhub.engine.core.text import digest

M = TypeVar("M", bound=models.Model)
DEFAULT_ID = 1
"""The id of the project named "default", which every installation has."""
Ids = frozenset[int] | None
"""Some projects' ids. None stands for every project, and costs a query nothing."""


@dataclass(frozen=True)
class Scope:
    project: int | None = DEFAULT_ID
    """The project that is meant: new rows go there, names are looked up there, and the user's role there counts."""
    visible: Ids = None
    """The projects that the caller may see."""
    listed: Ids = None
    """Of those, the ones whose runs, suites, rubrics, imports and trainings a query finds."""
    reached: Ids = None
    """The ones whose other rows a query finds, such as rollouts and verdicts."""
    user: int | None = None
    roles: Mapping[int, str] = field(default_factory=dict)
    """The user's role in each visible project."""
    names: Mapping[int, str] = field(default_factory=dict)
    """The name of each visible project."""
    is_limited: bool = False
    """The request has a token that is limited to one project."""

    @property
    def name(self) -> str:
        """The name of the project that is meant."""
        return self.names.get(self.project or 0, "")


UNSCOPED = Scope()
CLOSED = Scope(None, frozenset(), frozenset(), frozenset())
"""The scope of a web request until its user is known."""
_scope = ContextVar("scope", default=UNSCOPED)


def current_scope() -> Scope:
    return _scope.get()


def enter(scope: Scope) -> None:
    """Change the scope until the `scoped` block around this call ends."""
    _scope.set(scope)


@contextmanager
def scoped(scope: Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def unscoped() -> Any:
    """A block for housekeeping, which must see every project. Nothing that it reads may reach a response."""
    return scoped(UNSCOPED)


def widened() -> Any:
    """A block in which queries find the rows of every project that the caller may see."""
    scope = current_scope()
    return scoped(replace(scope, listed=scope.visible, reached=scope.visible))


def working_in(project: int) -> Any:
    """A block for a worker's job, which looks names up and stores rows in the job's own project."""
    only = frozenset([project])
    return scoped(Scope(project, only, only, only))


def storing_in(project: int) -> Any:
    """As `working_in`, for work that reads only by id. Its queries are not filtered, so it costs them nothing."""
    return scoped(Scope(project))


def project_meant() -> int:
    """The id of the project that new rows go to."""
    if (project := current_scope().project) is None:
        raise ForbiddenError("You are in no project. Ask an admin to add you to one.")
    return project


def in_this_project() -> str:
    """Words that name the project that is meant, for a message. They are empty where there is only the default one."""
    scope = current_scope()
    return f" in the project {scope.name}" if scope.name and list(scope.names) != [DEFAULT_ID] else ""


def key_in(project: int, key: str) -> str:
    """A hash as it is stored for one project, so that what another has stored under it is never found."""
    return key if project == DEFAULT_ID else digest([project, key])


def project_key(**options: Any) -> Any:
    """The `project` column of a table whose rows belong to a project directly."""
    defaults = {"default": project_meant, "db_default": DEFAULT_ID, "related_name": "+", "editable": False}
    return models.ForeignKey("accounts.Project", **{"on_delete": models.PROTECT, **defaults, **options})


class ScopedManager(models.Manager[M]):
    """A manager that finds only the rows in the current scope. Its model's `PROJECT` is the path to a row's project."""

    def get_queryset(self) -> models.QuerySet[M]:
        rows, scope = super().get_queryset(), current_scope()
        if scope.listed is None and scope.reached is None:
            return rows
        parent, _, rest = self.model.PROJECT.partition("__")  # type: ignore[attr-defined]
        ids = scope.reached if rest else scope.listed
        # As `run.rollouts`, it starts from a row that has been found already.
        if ids is None or hasattr(getattr(self, "instance", None), "PROJECT"):
            return rows
        if not rest:
            return rows.filter(project__in=ids)
        # A join would let the database start from the project, and pass over the index that the query was written for.
        parents: Any = self.model._meta.get_field(parent).related_model
        return rows.filter(
            models.Exists(parents._base_manager.filter(pk=models.OuterRef(parent), **{f"{rest}__in": ids}))
        )
