"""The Outputs grid: what each of some runs said on each scenario."""

from typing import Literal

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.operations.base import MAX_COMPARED, Download, Id, Operation, Result, Route, RunId
from evalhub.operations.summaries import RunStatus, Score

RowKind = Literal["scores-differ", "answers-differ", "all-fail", "errors"]
MAX_ROWS = 1000
MAX_REPLIES = 20_000
"""The most replies on one page, which is its rows times its runs' samples."""


class Output(Result):
    """One rollout's last reply, and its verdict."""

    id: int
    url: str
    sample: int
    status: str
    reply: str
    """A reply that only calls tools is written as those calls."""
    characters: int
    """The length of the whole reply, of which `reply` may be the start."""
    answer: str | None
    """The words that the grader read as its answer."""
    score: float | None
    passed: bool | None
    reason: str | None
    """Why it fell short, in the grader's words."""
    stop_reason: str | None
    error: str | None
    grading_error: str | None


class OutputCell(Result):
    run: int
    scenario: str
    """Its id in that run."""
    score: float | None
    """The mean over the samples that have one."""
    samples: int
    scored: int
    passed: int
    rollouts: list[Output]
    """The first samples, and always one that passed and one that failed if there are both."""


class OutputRow(Result):
    scenario: str
    """Its id in the first run that has it."""
    input: str
    characters: int
    target: str | None
    tags: list[str]
    images: int
    """How many images its input has."""
    url: str
    cells: list[OutputCell | None]
    """One for each column, which is null where that run lacks the scenario."""


class ColumnSetting(Result):
    name: str
    title: str
    value: str
    excerpt: str
    """The part of the value that tells it from the other columns'."""


class OutputColumn(Result):
    run: int
    name: str
    url: str
    model: str
    status: RunStatus
    reason: str | None
    grading: int | None
    pass_mark: float
    trial: bool
    score: Score
    """Of the whole run. A trial has none, since its rows were chosen."""
    covers: str | None
    """The part of its suite that the score is over."""
    scored: int
    passed: int
    """Of the grid's rollouts before any filter, those with a score, and those that passed."""
    differs: list[ColumnSetting]
    """Its values of the settings in which the runs differ."""


class Outputs(Result):
    columns: list[OutputColumn]
    rows: list[OutputRow]
    scenarios: int
    """The rows of the whole grid."""
    matching: int
    """Those that pass the filters, on all pages."""
    page: int
    pages: int
    tags: list[str]
    """The commonest tags."""
    warnings: list[str]
    url: str

    @property
    def has_trials(self) -> bool:
        return any(each.trial for each in self.columns)


class OutputChoice(Options):
    """The runs of a grid, and the filters on its rows."""

    run: list[RunId] = Field(min_length=1, max_length=MAX_COMPARED)
    grading: list[Id] = Field(default_factory=list, max_length=MAX_COMPARED)
    """A grading's id, in place of its run's primary one."""
    only: RowKind | None = None
    """Only the rows whose scores or answers differ between the runs, that every rollout fails, or with an error."""
    tag: str = Field(default="", max_length=1000)
    """Only the rows with this tag."""
    text: str = Field(default="", max_length=1000)
    """Only the rows whose id, input or replies have this text, in any letter case."""
    first: str = Field(default="", max_length=200)
    """The id of a scenario to put first."""


class GetOutputs(OutputChoice, Operation[Outputs]):
    """What each run said: a row for each scenario, and a column for each run. With a trial, only its rows."""

    route = Route("GET outputs/", "runs.outputs.grid:get_outputs")
    page: int = Field(default=1, ge=1, le=10**9)
    limit: int = Field(default=25, ge=1, le=MAX_ROWS)
    """Rows on a page."""
    samples: int = Field(default=8, ge=1, le=1000)
    """The most replies in a cell."""
    characters: int = Field(default=20_000, ge=1, le=10**8)
    """The most of each input and reply."""


class ExportOutputs(OutputChoice, Operation[Download]):
    """The grid as CSV: every row that passes the filters, with a line for each sample, and whole texts."""

    route = Route("GET outputs/export/", "runs.outputs.grid:export_outputs", media_types=("text/csv",))
