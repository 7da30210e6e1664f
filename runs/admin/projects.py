"""The handlers of the operations on projects and their members."""

from django.db import IntegrityError, transaction
from django.db.models import Count, OuterRef, ProtectedError, QuerySet, Subquery

from evalhub.accounts.models import Member, Project, Role
from evalhub.accounts.projects import check_project_name, create_project
from evalhub.accounts.scope import DEFAULT_ID, current_scope, widened, working_in
from evalhub.accounts.services import find_user
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.core.text import plural
from evalhub.operations.base import Rows
from evalhub.operations.projects import (
    AddProject,
    ChangeProject,
    DeleteProject,
    GetProject,
    ListMembers,
    ListProjects,
    RemoveMember,
    SetMember,
    StoredMember,
    StoredProject,
)
from rubrics.models import Rubric
from runs.db import space
from runs.execution.hidden_runs import delete_hidden, new_claimed_import
from runs.jobs.caller import Caller
from runs.models import ACTIVE, Import, Run, Suite, Training, without_steps
from runs.results.lookup import find_row


def all_projects() -> QuerySet[Project]:
    """The visible projects, each with its `run_count`."""
    with widened():
        runs = without_steps(Run.objects.filter(project=OuterRef("pk"))).values("project").annotate(n=Count("id"))
    return Project.objects.annotate(run_count=Subquery(runs.values("n")))


def project_result(project: Project, role: str) -> StoredProject:
    about = {"private": project.is_private, "runs": getattr(project, "run_count", None) or 0}
    return StoredProject.of(project, role=str(role), url=project.get_absolute_url(), **about)


def _found(project_id: int) -> StoredProject:
    return project_result(find_row(all_projects(), project_id), current_scope().roles.get(project_id, Role.ADMIN))


def _name_taken(name: str) -> ConflictError:
    return ConflictError(f'There is a project "{name}" already. Choose another name.')


def add_project(request: AddProject, caller: Caller) -> StoredProject:
    caller.require(Role.ADMIN, "Adding a project")
    project, is_new = create_project(request.name, request.description.strip(), request.private)
    if not is_new:
        raise _name_taken(project.name)
    return project_result(project, Role.ADMIN)


def list_projects(request: ListProjects, caller: Caller) -> Rows[StoredProject]:
    roles = current_scope().roles
    projects = all_projects().filter(pk__in=list(roles), **{"name": request.name} if request.name else {})
    return Rows(projects, lambda project: project_result(project, roles[project.pk]))


def get_project(request: GetProject, caller: Caller) -> StoredProject:
    return _found(request.project)


def _managed(project_id: int, caller: Caller, action: str) -> Project:
    project = find_row(Project.objects.all(), project_id)
    caller.require_project_admin(action)
    return project


def change_project(request: ChangeProject, caller: Caller) -> StoredProject:
    project = _managed(request.project, caller, "Changing a project")
    changes = {"description": request.description and request.description.strip(), "is_private": request.private}
    if request.name is not None and (name := check_project_name(request.name)) != project.name:
        caller.require(Role.ADMIN, "Renaming a project")  # or a refusal would tell which names others' projects have
        if project.pk == DEFAULT_ID:
            raise ConflictError("The default project keeps its name. Add another, and move runs to it.")
        changes["name"] = name
    try:
        with transaction.atomic():
            Project.objects.filter(pk=project.pk).update(
                **{key: new for key, new in changes.items() if new is not None}
            )
    except IntegrityError:
        raise _name_taken(str(changes["name"])) from None
    return _found(project.pk)


def delete_project(request: DeleteProject, caller: Caller) -> None:
    project = _managed(request.project, caller, "Deleting a project")
    if project.pk == DEFAULT_ID:
        raise ConflictError("The default project cannot be deleted.")
    with working_in(project.pk):
        with transaction.atomic():
            counts = {"run": without_steps(Run.objects.all()).count(), "training": Training.objects.count()}
            if held := " and ".join(plural(count, noun) for noun, count in counts.items() if count):
                raise ConflictError(f"{project} has {held}. Move or delete those first.")
            if Import.objects.filter(status__in=ACTIVE).exists():
                raise ConflictError(f"Something is being imported into {project}, or deleted from it. Try again later.")
            job = new_claimed_import(files=[])
            Suite.objects.update(draft_of=job)
        delete_hidden(job)
        try:
            with transaction.atomic():
                Rubric.objects.all().delete()
                project.delete()
        except ProtectedError:
            raise ConflictError(f"Something was added to {project} while it was being deleted. Try again.") from None
    space.give_back()


def _member_result(member: Member) -> StoredMember:
    return StoredMember.of(member, user=member.user.username, role=str(member.role))


def list_members(request: ListMembers, caller: Caller) -> Rows[StoredMember]:
    return Rows(find_row(Project.objects.all(), request.project).members.select_related("user"), _member_result)


def set_member(request: SetMember, caller: Caller) -> StoredMember:
    project = _managed(request.project, caller, "Adding a member")
    if not (name := request.user.strip()):
        raise InputError("Name a user.")
    member, _ = Member.objects.update_or_create(project=project, user=find_user(name), defaults={"role": request.role})
    return _member_result(member)


def remove_member(request: RemoveMember, caller: Caller) -> None:
    project = _managed(request.project, caller, "Removing a member")
    if not project.members.filter(user__username=request.user.strip()).delete()[0]:
        raise NotFoundError(f'"{request.user}" is not a member of {project}.')
