"""Storing, previewing and reading suites."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from evalhub.engine.benchmarks.protocol import Continuations
from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.images.files import Archive, ImageFiles
from evalhub.engine.formats.read_options import FIELDS, NONE, ReadOptions
from evalhub.engine.formats.suite_files import is_data, read_path, suite_document
from evalhub.engine.formats.suites import SuiteFile, read_suite
from evalhub.engine.formats.tasks.finding import holds_tasks, is_task_archive
from evalhub.operations.base import DEFAULT_PROJECT, Id, InProject, Listing, Operation, Result, Route, Time
from evalhub.operations.uploads import File, Upload


class StoredSuite(Result):
    id: int
    project: str = DEFAULT_PROJECT
    name: str
    version: int
    description: str
    format: str
    grader: str
    """Used when a run names none. "scenario" is each row's own rubric."""
    size: int
    notes: list[str]
    """What was skipped or assumed."""
    for_training: bool
    file: str
    url: str
    created_at: Time


class ScenarioRow(Result):
    id: str
    key: str
    """A hash of the input, target, options, tools and world. Runs pair on it."""
    input: list[dict[str, Any]]
    """Its messages. One with images lists them in `images`, as data URLs."""
    target: Any
    tools: list[dict[str, Any]]
    world: Any
    choices: list[str]
    """Its options, without their letters."""
    tags: list[str]
    cluster: str
    hint: str
    metadata: dict[str, Any]
    rubric: list[Criterion]


class WorldProblem(Result):
    id: str
    place: str
    problem: str


class GradedAs(Result):
    kind: str
    description: str
    rows: int


class SuitePreview(Result):
    name: str
    format: str
    size: int
    grader: str
    graded_as: list[GradedAs]
    """Under the `answer` grader, the rows of each kind of target."""
    prompt: list[dict[str, Any]]
    """The first row's messages, as sent."""
    scored: list[str] = []
    """With likelihood scoring, the texts that are scored after it."""
    unsent: list[str]
    """Columns that the model is not sent."""
    notes: list[str]
    template_notes: list[str]
    problems: list[WorldProblem]
    """What is wrong with its worlds, as `evalhub check` finds it."""
    rows: list[ScenarioRow]


class SuiteRows(Result):
    """A suite as a JSON body."""

    name: str
    description: str = ""
    grader: str = ""
    target_is: str = ""
    rows: list[dict[str, Any]]


class SuiteUpload(Options):
    """A suite file, and what to say of it where the file alone is ambiguous."""

    file: File
    """Rows in any of the formats, or a .zip or .tar.gz file of coding tasks, which only an admin may store."""
    answers: File | None = None
    """A second file, with each id's target."""
    images: File | None = None
    """A zip file of the images that the rows name by path."""
    name: str = ""
    """By default the file's."""
    sheet: str = ""
    """The sheet of a workbook."""
    encoding: str = ""
    """For a file that is neither Unicode nor Windows-1252."""
    target_is: str = ""
    """How targets name options, where the file does not show it."""
    input_column: str = ""
    target_column: str = ""
    id_column: str = ""
    tags_column: str = ""
    cluster_column: str = ""
    tools_column: str = ""
    rubric_column: str = ""
    hint_column: str = ""
    choices_column: str = ""
    context_column: str = ""
    image_column: str = ""
    skip_unsupported: bool = False
    """Of several coding tasks, leave out those that cannot be used."""

    @cached_property
    def has_tasks(self) -> bool:
        """Whether the file is a folder or an archive of coding tasks."""
        return holds_tasks(path) if isinstance(path := self.file.content, Path) else is_task_archive(self.file.name)

    @cached_property
    def suite(self) -> SuiteFile:
        """The file's rows. It is read when they are first asked for."""
        return self.read(Archive(self.images.name, self.images.content) if self.images else self.file.image_files)

    def read(self, image_files: ImageFiles | None) -> SuiteFile:
        columns = {name: column for name in FIELDS if (column := getattr(self, f"{name}_column").strip())}
        said = {name: getattr(self, name).strip() for name in ("sheet", "encoding", "target_is")}
        options, answers = (
            ReadOptions.parse(said | {"columns": columns}),
            self.answers.source() if self.answers else None,
        )
        if self.has_tasks:
            from evalhub.engine.formats.tasks.sets import read_tasks  # other suites are read sooner without it

            if answers or options != ReadOptions():
                raise InputError("Coding tasks take no --answers, --column, --target-is, --sheet or --encoding.")
            suite = read_tasks(self.file.name, self.file.content, self.skip_unsupported)
        elif isinstance(self.file.content, Path) and not is_data(self.file.content):
            suite = read_path(self.file.content, options, answers)
        else:
            (source := self.file.source()).image_files = image_files
            suite = read_suite(source, options, answers)
        suite.name = self.name.strip() or suite.name
        return suite

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        file = Upload.of_json(body, "rows")
        if not all(isinstance(row, dict) for row in body["rows"]):
            raise InputError('Each of the "rows" should be an object like {"input": "..."}.')
        return {"file": file}

    def for_sending(self) -> Self:
        """A folder or a Python file is read here, and sent as one JSON file, or as a zip file of tasks."""
        if not isinstance(path := self.file.content, Path) or is_data(path):
            return self
        if self.has_tasks:
            return self.model_copy(update={"file": Upload.of_tasks(self.suite)})
        file = Upload(f"{path.resolve().stem}.json", dumps(suite_document(self.suite)).encode())
        applied = {name for name in SuiteUpload.model_fields if getattr(self, name) != NONE}
        return self.parse({name: getattr(self, name) for name in self.model_fields_set - applied} | {"file": file})


class StoreSuite(SuiteUpload, InProject, Operation[StoredSuite]):
    """Store a suite. Under a name that is taken it becomes the next version, unless it equals a stored one."""

    route = Route("POST suites/", "runs.suites.operations:add_suite", "researcher", 201, query=["latest"])
    json_body = SuiteRows
    latest: bool = False
    """Rows that equal only an earlier version make a new one."""


class PreviewedRows(SuiteRows):
    system: str = ""
    template: str = ""
    likelihood: bool = False
    likelihood_of: Continuations | None = None


class PreviewSuite(SuiteUpload, Operation[SuitePreview]):
    """Show how a file would be read, sent and graded. Nothing is stored."""

    route = Route("POST suites/preview/", "runs.suites.operations:preview_suite", "researcher", query=["rows"])
    json_body = PreviewedRows
    rows: int = Field(default=10, ge=0)
    """How many rows to show."""
    system: str = ""
    """A system prompt."""
    template: str = ""
    """Wraps the last user message. {input} and {COLUMN} are filled in."""
    likelihood: bool = False
    """Show the prompt of a run that scores the options by likelihood."""
    likelihood_of: Continuations | None = None
    """What that run scores: each option's letter, or its text. By default letters."""

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> dict[str, Any]:
        prompt = {name: body[name] for name in ("system", "template", "likelihood", "likelihood_of") if name in body}
        return prompt | super().from_json({name: value for name, value in body.items() if name not in prompt})


class ListSuites(InProject, Listing[StoredSuite]):
    """List stored suites, newest first."""

    route = Route("GET suites/", "runs.suites.operations:list_suites")
    name: str = ""


class GetSuite(Operation[StoredSuite]):
    route = Route("GET suites/{suite}/", "runs.suites.operations:get_suite")
    suite: Id


class FindSuite(InProject, Operation[StoredSuite]):
    """The suite that a name stands for. A packaged suite is stored on first use."""

    route = Route("GET suites/find/", "runs.suites.operations:look_up_suite")
    reference: str
    """NAME for the latest version, or NAME@VERSION."""


class ListRows(Listing[ScenarioRow]):
    """A suite's rows, in its order."""

    route = Route("GET suites/{suite}/rows/", "runs.suites.operations:list_rows")
    suite: Id


class MarkSuite(Operation[StoredSuite]):
    """Mark every version of a suite's name as for training, or not. Only a curator may take the mark off."""

    route = Route("PATCH suites/{suite}/", "runs.suites.operations:mark_suite", "researcher", takes_form=True)
    suite: Id
    for_training: bool


class DeleteSuite(Operation[None]):
    """Delete a version of a suite: your own, or as an admin anyone's. One that a run or training uses is refused."""

    route = Route("DELETE suites/{suite}/", "runs.execution.suite_deletion:delete_suite", "researcher", 204)
    suite: Id
