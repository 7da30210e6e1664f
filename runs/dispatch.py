"""Carries out an operation in this process, by calling the handler that its route names."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from evalhub.accounts.models import Project, Role, Token
from evalhub.accounts.projects import create_project
from evalhub.accounts.scope import current_scope, enter, scoped
from evalhub.engine.core.errors import InputError
from evalhub.operations.base import InProject, Operation
from rubrics.models import Rubric
from runs.jobs.caller import Caller
from runs.models import Import, Suite, Webhook
from runs.scoping import narrowed, project_named, scope_for


@cache
def handler_of(kind: type[Operation[Any]]) -> Callable[[Any, Caller], Any]:
    return resolve_name(kind.route.handler)


def dispatch(request: Operation[Any], caller: Caller) -> Any:
    """The handler's own return value, which for a listing is `Rows`. The handler runs in the project that is meant."""
    route, name = request.route, request.project if isinstance(request, InProject) else ""
    is_read = route.method == "GET"
    whole = current_scope() if caller.user and current_scope().user == caller.user.pk else scope_for(caller.user)
    if is_new := bool(name and not caller.user and not is_read and name.strip() not in whole.names.values()):
        create_project(name)
        whole = scope_for(None)
    with scoped(whole):
        # What only an admin of the installation may do is about no one project.
        if route.least_role != Role.ADMIN or route.for_project_admins:
            path = {each: getattr(request, each) for each in request.fields_in("path")}
            enter(narrowed(path, dict(request), name, is_read, None))
        if route.for_project_admins:
            caller.require_project_admin()
        else:
            caller.require(route.least_role)
        try:
            result = handler_of(type(request))(request, caller)
        except InputError:
            if is_new:
                _forget_if_unused(project_named(name, whole))
            raise
        if is_new:
            _forget_if_unused(project_named(name, whole))
        return result


def _forget_if_unused(project: int) -> None:
    """Delete a project that the local command line has just made, if the request stored nothing in it."""
    if not any(
        table._base_manager.filter(project=project).exists() for table in (Suite, Rubric, Import, Token, Webhook)
    ):
        Project._base_manager.filter(pk=project).delete()
