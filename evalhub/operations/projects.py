"""Projects, their members, and moving a run between them."""

from typing import Annotated

from pydantic import Field

from evalhub.operations.base import Id, Listing, Operation, Result, RoleName, Route, RunId, Time
from evalhub.operations.summaries import Summary

Name = Annotated[str, Field(min_length=1, max_length=100)]
Description = Annotated[str, Field(max_length=2000)]


class StoredProject(Result):
    id: int
    name: str
    description: str
    private: bool
    """Only its members and the installation's admins can see it. Otherwise every user can, at their own role."""
    role: RoleName
    """Yours, in it."""
    runs: int
    url: str
    created_at: Time


class AddProject(Operation[StoredProject]):
    """Add a project. It is private unless you say otherwise."""

    route = Route("POST projects/", "runs.admin.projects:add_project", status=201)
    name: Name
    description: Description = ""
    private: bool = True
    """Only its members and the installation's admins can see it. Otherwise every user can, at their own role."""


class ListProjects(Listing[StoredProject]):
    """The projects that you can see, oldest first."""

    route = Route("GET projects/", "runs.admin.projects:list_projects")
    name: str = ""


class GetProject(Operation[StoredProject]):
    route = Route("GET projects/{project}/", "runs.admin.projects:get_project")
    project: Id


class ChangeProject(Operation[StoredProject]):
    """Describe a project, make it private or open, or rename it. What is left out stays as it is."""

    route = Route("PATCH projects/{project}/", "runs.admin.projects:change_project", for_project_admins=True)
    project: Id
    name: Name | None = None
    """A new name. For admins of the installation only."""
    description: Description | None = None
    private: bool | None = None


class DeleteProject(Operation[None]):
    """Delete a project that has no runs or trainings, with its suites, its rubrics and the tokens limited to it."""

    route = Route(
        "DELETE projects/{project}/", "runs.admin.projects:delete_project", status=204, for_project_admins=True
    )
    project: Id


class StoredMember(Result):
    user: str
    role: RoleName


class ListMembers(Listing[StoredMember]):
    """A project's members, in the order in which they were added."""

    route = Route("GET projects/{project}/members/", "runs.admin.projects:list_members")
    project: Id


class SetMember(Operation[StoredMember]):
    """Add a user to a project, or change their role in it."""

    route = Route("POST projects/{project}/members/", "runs.admin.projects:set_member", for_project_admins=True)
    project: Id
    user: str = Field(min_length=1, max_length=150)
    role: RoleName = "researcher"
    """In this project. Its admins manage its members, and may delete anyone's work in it."""


class RemoveMember(Operation[None]):
    """Remove a user from a project. Their work stays."""

    route = Route(
        "DELETE projects/{project}/members/", "runs.admin.projects:remove_member", status=204, for_project_admins=True
    )
    project: Id
    user: str = Field(min_length=1, max_length=150)


class MoveRun(Operation[Summary]):
    """Move a run to another project, with copies of its suite and rubrics. It keeps its id, and its links work."""

    route = Route("POST runs/{run}/move/", "runs.admin.moving:move_run", "researcher")
    run: RunId
    to: Name
    """The project's name."""
