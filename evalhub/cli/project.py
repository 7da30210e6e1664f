"""The commands that manage projects and their members, and move runs."""

from typing import Any

import click

from evalhub.cli import options
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_table, result
from evalhub.client.projects import find_project
from evalhub.operations.projects import (
    AddProject,
    ChangeProject,
    DeleteProject,
    ListMembers,
    ListProjects,
    MoveRun,
    RemoveMember,
    SetMember,
    StoredProject,
)
from evalhub.operations.summaries import Summary

command = click.Group()
project_argument = click.argument("which", metavar="PROJECT")
privacy_option = click.option("--private/--open", default=None, help=AddProject.model_fields["private"].description)


def _id_of(name: str) -> int:
    return find_project(connect(), name).id


def _described(project: StoredProject) -> str:
    return f"{project.name} is " + ("private." if project.private else "open to every user, at their own role.")


@presents(AddProject, "name", group=command)
@privacy_option
def add(project: StoredProject) -> str:
    return f"{_described(project)} To add a member: evalhub project add-member PROJECT USER"


@presents(ListProjects, only=(), key="projects", group=command, name="list")
def list_projects(projects: list[StoredProject]) -> None:
    cells = ((p.name, "private" if p.private else "open", p.role, f"{p.runs:,}", p.description) for p in projects)
    print_table(("Project", "Access", "Your role", "Runs", "Description"), cells)


@flags_of(ChangeProject, group=command)
@project_argument
@privacy_option
def change(which: str, **fields: Any) -> None:
    """Describe a project, make it private or open, or rename it."""
    changed = connect().call(ChangeProject.parse(fields | {"project": _id_of(which)}))
    result(changed, _described(changed))


@flags_of(DeleteProject, group=command)
@project_argument
@options.yes_option
def delete(which: str, yes: bool = False) -> None:
    """Delete a project that has no runs or trainings, with its suites, its rubrics and the tokens limited to it."""
    project = find_project(connect(), which)
    if not yes:
        click.confirm(f"Delete {project.name}, with its suites and rubrics?", abort=True, err=True)
    connect().call(DeleteProject(project=project.id))
    result({"deleted": project.name}, f"Deleted {project.name}.")


@flags_of(ListMembers, only=(), group=command)
@project_argument
def members(which: str) -> None:
    """List a project's members."""
    found = connect().call(ListMembers(project=_id_of(which)))
    result({"members": found}, lambda: print_table(("User", "Role"), ((each.user, each.role) for each in found)))


@flags_of(SetMember, without=("user",), group=command, name="add-member")
@project_argument
@click.argument("user")
def add_member(which: str, **fields: Any) -> None:
    """Add a user to a project, or change their role in it."""
    member = connect().call(SetMember.parse(fields | {"project": _id_of(which)}))
    result(member, f"{member.user} has the {member.role} role in {which}.")


@flags_of(RemoveMember, only=(), group=command, name="remove-member")
@project_argument
@click.argument("user")
def remove_member(which: str, user: str) -> None:
    """Remove a user from a project. Their work stays."""
    connect().call(RemoveMember.parse({"project": _id_of(which), "user": user}))
    result({"removed": user}, f"Removed {user} from {which}.")


@presents(MoveRun, "run", "to", group=command)
def move(run: Summary) -> str:
    return f"Run {run.id} is in {run.project}. A stored suite or rubric that it used also stays where it was."
