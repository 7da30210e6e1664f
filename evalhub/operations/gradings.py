"""Reading gradings, which are the passes of a grader or a rubric over a run. `GradeRun` adds one."""

from typing import Any

from evalhub.operations.base import Id, Listing, Operation, Result, Route, RunId, Time
from evalhub.operations.summaries import RunStatus


class StoredGrading(Result):
    id: int
    run: int
    name: str
    status: RunStatus
    primary: bool
    grader: str
    scorer: str
    """For an imported grading, its name in the source."""
    rubric: int | None
    """A rubric version's id."""
    judge: str
    judge_spec: dict[str, Any] | None
    purpose: str
    """Its part in an audit. Empty for a grading that scores the run."""
    panel: list[dict[str, Any]]
    settings: dict[str, Any]
    threshold: float | None
    package_version: str
    created_at: Time


class ListGradings(Listing[StoredGrading]):
    """Gradings, oldest first. To add one, post to the run's `grade`."""

    route = Route("GET gradings/", "runs.execution.operations:list_gradings")
    run: RunId | None = None


class GetGrading(Operation[StoredGrading]):
    route = Route("GET gradings/{grading}/", "runs.execution.operations:get_grading")
    grading: Id


class MakePrimary(Operation[StoredGrading]):
    """Make this the grading that the run's summary reads."""

    route = Route("POST gradings/{grading}/primary/", "runs.execution.operations:set_primary", "researcher")
    grading: Id
