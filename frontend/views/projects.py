"""The pages that list and manage projects and their members, and that move a run."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Role
from evalhub.accounts.scope import DEFAULT_ID
from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError
from evalhub.operations.projects import (
    AddProject,
    ChangeProject,
    DeleteProject,
    GetProject,
    ListMembers,
    ListProjects,
    MoveRun,
    RemoveMember,
    SetMember,
)
from frontend.views.common import caller_of, posted
from runs.admin import projects
from runs.admin.moving import move_run
from runs.http import status_of
from runs.results.lookup import find_run


def project_list(request: HttpRequest) -> HttpResponse:
    caller, problem = caller_of(request), None
    if request.method == "POST":
        caller.require(Role.ADMIN, "Adding a project")
        fields = posted(request, "name", "description") | {"private": request.POST.get("access") != "open"}
        try:
            return redirect(projects.add_project(AddProject.parse(fields), caller).url)
        except InputError as error:
            problem = error
    rows = projects.list_projects(ListProjects(), caller)
    context = {"projects": list(map(rows.result_of, rows.queryset.order_by("name"))), "problem": problem}
    return render(request, "frontend/projects/list.html", context, status=status_of(problem) if problem else 200)


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    caller, problem = caller_of(request), None
    project = projects.get_project(GetProject.parse({"project": project_id}), caller)
    if request.method == "POST":
        caller.require_project_admin("Changing a project")
        try:
            return _change(request, project_id)
        except ForbiddenError:
            raise
        except InputError as error:
            problem = error
    members = projects.list_members(ListMembers(project=project_id), caller).queryset.order_by("user__username")
    context = {"project": project, "members": members, "roles": Role.values, "problem": problem}
    context["is_default"] = project_id == DEFAULT_ID
    return render(request, "frontend/projects/page.html", context, status=status_of(problem) if problem else 200)


def _change(request: HttpRequest, project_id: int) -> HttpResponse:
    caller, own = caller_of(request), {"project": project_id}
    match request.POST.get("action"):
        case "member":
            member = projects.set_member(SetMember.parse(posted(request, "user", "role") | own), caller)
            messages.success(request, f"{member.user} has the {member.role} role here.")
        case "remove":
            projects.remove_member(wanted := RemoveMember.parse(posted(request, "user") | own), caller)
            messages.success(request, f"{wanted.user} is no longer a member.")
            if wanted.user == request.user.get_username():
                return redirect("projects")
        case "delete":
            projects.delete_project(DeleteProject.parse(own), caller)
            messages.success(request, "The project is deleted.")
            return redirect("projects")
        case "save":
            fields = {
                "description": request.POST.get("description", ""),
                "private": request.POST.get("access") != "open",
            }
            projects.change_project(ChangeProject.parse(fields | posted(request, "name") | own), caller)
            messages.success(request, "The project is saved.")
    return redirect("project", project_id)


@require_POST
def move(request: HttpRequest, run_id: int) -> HttpResponse:
    try:
        moved = move_run(MoveRun.parse(posted(request, "to") | {"run": find_run(run_id).pk}), caller_of(request))
        messages.success(request, f"Run {run_id} is now in {moved.project}.")
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("run", run_id)
