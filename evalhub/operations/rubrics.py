"""Storing, reading and curating rubrics."""

from typing import Any, Literal

from pydantic import Field

from evalhub.engine.core.criteria import About, Scoring, Verdicts
from evalhub.engine.core.options import Options
from evalhub.operations.base import Budget, Operation, Result, Route
from evalhub.operations.settings import InternalRun
from evalhub.operations.uploads import File, Upload


class CriterionFields(Result):
    text: str
    weight: float = 1.0
    """Negative for something that should not happen."""
    tags: list[str] = []
    category: str = ""
    must_pass: bool = False
    about: About = "trajectory"
    grader: str = ""
    """The program that decides it. Empty for a judge."""
    grader_options: dict[str, Any] = {}
    target: Any = None
    """For its grader, in place of the row's."""
    depth: int = 0
    """One that deeper ones follow is their group."""


class StoredCriterion(CriterionFields):
    id: int


class StoredRubric(Result):
    """One version of a rubric."""

    id: int
    name: str
    version: int
    status: Literal["draft", "published", "retired"]
    description: str
    scoring: Scoring
    verdicts: Verdicts
    criteria: list[StoredCriterion]

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


class RubricBody(Result):
    """A rubric as a JSON body."""

    name: str
    description: str = ""
    scoring: Scoring = "points"
    verdicts: Verdicts = "three-way"
    criteria: list[CriterionFields]
    draft: bool = False
    force: bool = False
    reuse: bool = False


class StoreRubric(Operation[StoredRubric]):
    """Publish a rubric, or store it as a draft. Under a name that is taken, it is the next version."""

    route = Route("POST rubrics/", "runs.curation.operations:add_rubric", "curator", 201)
    json_body = RubricBody
    file: File
    name: str = ""
    """By default the one in the file, or the file's."""
    draft: bool = False
    """Make it the rubric's draft, and do not publish it."""
    force: bool = False
    """Replace a draft even if somebody else made its last edit."""
    reuse: bool = False
    """Return an earlier version that equals it, if one does."""

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        # A mistyped "draft" would publish it, which cannot be undone. What was read can be sent back.
        cls.require_options(body.keys() - StoredRubric.model_fields.keys(), list(RubricBody.model_fields))
        flags = {name: body[name] for name in ("draft", "force", "reuse") if body.get(name)}
        return flags | {"file": Upload.of_json(body, "criteria")}


class NewDraft(InternalRun):
    name: str
    """The rubric's. If there is one, the criteria are added to its draft."""
    reference: str = Field(min_length=1, max_length=200_000)
    """A good answer."""
    task: str = Field(default="", max_length=200_000)
    count: int = Field(default=8, ge=1, le=30)


class NewPreview(Options):
    scenarios: int = Field(default=20, ge=1, le=1000)
    """How many to try in each run. A draft that needs no call is tried on every rollout."""
    budget: Budget | None = None
    """US dollars, for the whole preview. Without one, it spends from each run's budget."""
