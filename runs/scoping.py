"""Works out a request's scope: which projects its user can see, and which one it means.

The project that is meant is that of the id in the request's path, or else the one that it names, or else that of the
first id among its fields, or else the usual one. A request that changes something sees that project alone, so nothing
that it stores can refer to another. One that reads also sees the other projects whose ids it gives, as Compare does.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import OuterRef, Subquery

from evalhub.accounts.models import Member, Project, Role, Token, User
from evalhub.accounts.scope import DEFAULT_ID, Scope, current_scope, widened
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text, shorten
from rubrics.models import Rubric, RubricVersion
from runs.models import Event, Grading, Import, Note, Rollout, Run, Suite, Training, Verdict, Webhook

MAX_IDS = 2000
FIELDS: dict[str, Any] = {
    **dict.fromkeys(["run", "runs", "base", "candidate", "baseline"], Run),
    **dict.fromkeys(["suite", "suites", "against"], Suite),
    **dict.fromkeys(["rollout", "rollouts", "other"], Rollout),
    **dict.fromkeys(["from", "like", "from_run", "attempts_from"], Run),
    "grading": Grading,
    "training": Training,
}
"""The tables of the ids that requests and pages take, by the field's name, in the order in which they decide."""
IN_PATHS: dict[str, Any] = {
    **FIELDS,
    **{f"{name}_id": table for name, table in FIELDS.items()},
    **dict.fromkeys(["job", "import_id"], Import),
    **dict.fromkeys(["label", "verdict"], Verdict),
    **dict.fromkeys(["project", "project_id"], Project),
    "rubric": RubricVersion,
    "rubric_id": Rubric,
    "event": Event,
    "note": Note,
    "webhook": Webhook,
}


def scope_for(user: User | None, token: Token | None = None) -> Scope:
    """The scope that holds all that a user can see. No user is the local command line, which sees everything."""
    own = Member._base_manager.filter(project=OuterRef("pk"), user=user.pk if user else 0).values("role")
    rows = list(Project._base_manager.order_by("name").values_list("id", "name", "is_private", Subquery(own)))
    limit, usual = token.project_id if token else None, user.role if user else Role.ADMIN
    roles = {
        id_: usual if usual == Role.ADMIN else role or usual
        for id_, _, is_private, role in rows
        if limit in (None, id_) and (role or not is_private or usual == Role.ADMIN)
    }
    visible = frozenset(roles) if limit or len(roles) < len(rows) else None
    names = {id_: name for id_, name, _, _ in rows if id_ in roles}
    project = DEFAULT_ID if DEFAULT_ID in roles else next(iter(roles), None)
    return Scope(project, visible, visible, visible, user.pk if user else None, roles, names, bool(limit))


def project_named(name: str, scope: Scope) -> int:
    """The id of a visible project. The error for a private one is that for one which does not exist."""
    for id_, known in scope.names.items():
        if known == name.strip():
            return id_
    known = ", ".join(list(scope.names.values())[:20]) or "none"
    raise NotFoundError(f'There is no project "{shorten(clean_text(name), 100)}". Yours are: {known}.')


def narrowed(path: Mapping[str, Any], fields: Mapping[str, Any], name: str, is_read: bool, usual: int | None) -> Scope:
    """The current scope, narrowed for a request with these ids in its path and fields, which may name a project.

    A read that has neither means the `usual` project, or with None lists all that are visible.
    """
    scope = current_scope()
    named = [project_named(name, scope)] if name else []
    if len(scope.names) < 2:
        return scope
    with widened():
        in_path = list(_projects_of(path, IN_PATHS))
        in_fields = list(_projects_of(fields, FIELDS)) if is_read or not (in_path or named) else []
    if not (meant := [*in_path, *named, *in_fields, *filter(None, [usual])]) and is_read:
        return scope
    project = meant[0] if meant else scope.project or DEFAULT_ID
    listed = frozenset([project, *in_fields] if is_read else [project])
    # Rows that are read through an id are not narrowed, which would slow the pages of a large run.
    return replace(
        scope, project=project, listed=listed, reached=scope.visible if is_read and (in_path or in_fields) else listed
    )


def _projects_of(given: Mapping[str, Any], tables: Mapping[str, Any]) -> Iterator[int]:
    """The projects of the visible rows with these ids."""
    for name, table in tables.items():
        if ids := _ids_in(given.get(name)):
            found = dict(table.objects.filter(pk__in=ids).values_list("pk", getattr(table, "PROJECT", "pk")))
            yield from (found[id_] for id_ in ids if id_ in found)


def _ids_in(value: Any) -> list[int]:
    values: Iterable[Any] = value[:MAX_IDS] if isinstance(value, list | tuple) else [value]
    return [each for each in values if type(each) is int and 0 < each < 2**63]
