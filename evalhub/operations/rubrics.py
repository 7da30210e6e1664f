"""Storing and reading rubrics, and taking a version from draft to published to retired."""

from typing import Any, Literal

from evalhub.engine.core.criteria import About, Scoring, Verdicts
from evalhub.engine.core.options import Options
from evalhub.operations.base import DEFAULT_PROJECT, Download, Id, InProject, Listing, Operation, Result, Route, Time
from evalhub.operations.uploads import File, Upload

RubricStatus = Literal["draft", "published", "retired"]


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
    """The target that its grader uses in place of the row's."""
    depth: int = 0
    """Its level in a tree. A criterion that is followed by deeper ones is their group."""


class StoredCriterion(CriterionFields):
    id: int


class StoredRubric(Result):
    """One version of a rubric."""

    id: int
    project: str = DEFAULT_PROJECT
    name: str
    version: int
    status: RubricStatus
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


class StoreRubric(InProject, Operation[StoredRubric]):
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


class ListRubrics(InProject, Listing[StoredRubric]):
    """List every version of the stored rubrics."""

    route = Route("GET rubrics/", "runs.curation.operations:list_rubrics")
    name: str = ""
    status: RubricStatus | None = None


class FindRubric(InProject, Operation[StoredRubric]):
    """The version that a name stands for."""

    route = Route("GET rubrics/find/", "runs.curation.operations:look_up_rubric")
    reference: str
    """NAME@2, NAME@draft or NAME@latest. NAME alone is the newest published version."""


class OfRubric(Options):
    rubric: Id
    """A version's id."""


class GetRubric(OfRubric, Operation[StoredRubric]):
    route = Route("GET rubrics/{rubric}/", "runs.curation.operations:get_rubric")


class ExportRubric(OfRubric, Operation[Download]):
    """A version as YAML."""

    route = Route("GET rubrics/{rubric}/export/", "runs.curation.operations:export", media_types=["application/yaml"])


class PublishRubric(OfRubric, Operation[StoredRubric]):
    """Publish a draft, or a retired version again."""

    route = Route("POST rubrics/{rubric}/publish/", "runs.curation.operations:publish", "curator")


class RetireRubric(OfRubric, Operation[StoredRubric]):
    """Keep new gradings from using a version. Those that have used it stay."""

    route = Route("POST rubrics/{rubric}/retire/", "runs.curation.operations:retire", "curator")


class DiscardRubric(OfRubric, Operation[None]):
    """Throw a draft away."""

    route = Route("DELETE rubrics/{rubric}/", "runs.curation.operations:discard", "curator", 204)
    force: bool = False
    """Discard the draft even if somebody else made its last edit."""


class RubricDifference(Result):
    change: Literal["added", "removed", "changed", "moved"]
    number: int | None
    """The criterion's number, or null for the rubric's rules."""
    text: str
    fields: dict[str, list[Any]]
    """Each field that differs, as [old, new]."""
    summary: str


class RubricDiff(Result):
    before: str | None
    after: str
    changes: list[RubricDifference]


class DiffRubric(OfRubric, Operation[RubricDiff]):
    """What a version changed."""

    route = Route("GET rubrics/{rubric}/diff/", "runs.curation.operations:diff")
    before: Id | None = None
    """The id of the version to compare it with. By default the one before it."""


class RubricEvent(Result):
    version: int
    action: str
    details: list[str]
    author: str | None
    """Null for the local command line."""
    created_at: Time


class RubricHistory(Result):
    changes: list[RubricEvent]


class GetRubricHistory(OfRubric, Operation[RubricHistory]):
    """Who changed what, in every version of the rubric, newest first."""

    route = Route("GET rubrics/{rubric}/history/", "runs.curation.operations:history")
