"""Where a project stands: the table of models against suites, the trends, and running what is missing."""

from typing import Literal

from pydantic import Field

from evalhub.operations.base import Budget, Operation, Result, Route, RunId
from evalhub.operations.run_labels import MAX_KEY_LENGTH, FromCommit, RunFilter
from evalhub.operations.runs import MAX_SWEPT
from evalhub.operations.summaries import RunStatus, Score, Summary

DATE = "date"
Format = Literal["json", "csv", "markdown", "latex"]
_MEDIA_TYPES = ("text/csv", "text/markdown", "application/x-latex")


class RunsInView(RunFilter):
    run: list[RunId] = Field(default_factory=list, max_length=MAX_SWEPT)
    """Only these runs, whether archived or not."""


class Scored(Result):
    """A completed run's score, with what keeps it from being a whole one."""

    run: int
    score: Score
    scenarios: int
    """The count behind the interval."""
    errors: int
    """Rollouts that the provider or the grader failed on, which the score leaves out."""
    unscored: float
    """The share of the run's rollouts that have no score."""
    covers: str | None
    """What part of its suite the score is over. Null if it is all."""
    url: str


class Cell(Scored):
    model: str
    suite: str
    best: bool
    tied: bool
    """The data cannot tell it from the best."""
    difference: float | None
    """Its score less the best's, on the scenarios that both have scored."""
    adjusted_p_value: float | None
    earlier: int
    """How many older completed runs it stands in front of."""
    settings: list[str]
    """Its own limits and sampling settings, in words."""


class MissingCell(Result):
    model: str
    suite: str
    run: int | None
    """Its newest run, if it has one that is not completed or has no score."""
    status: RunStatus | None

    @property
    def is_under_way(self) -> bool:
        return self.status in ("queued", "running", "paused")


class Heading(Result):
    """A row or a column."""

    name: str
    """As `models` or `suites` has it: the base, and in brackets what tells it from others with that base."""
    base: str
    """The model, or the suite or benchmark."""
    details: list[str]
    """What is in those brackets, and whatever else bears on reading its scores."""
    labels: dict[str, str] = {}


class Table(Result):
    models: list[str]
    suites: list[str]
    cells: list[Cell]
    missing: list[MissingCell]
    rows: list[Heading]
    columns: list[Heading]
    hidden_models: int
    hidden_suites: int
    """How many more there are than `limit` allows."""
    warnings: list[str]


class TableView(RunsInView):
    limit: int | None = Field(default=None, ge=1, le=10**9)
    """At most this many cells, of the models that ran last."""


class GetTable(TableView, Operation[Table]):
    """Models against suites. A cell is the newest completed run, and each column's best and its ties are marked."""

    route = Route("GET table/", "runs.overview.table:get_table", media_types=_MEDIA_TYPES)
    format: Format = "json"


class Drop(Result):
    """A fall in score that chance does not explain."""

    base: int
    """The run that it fell from."""
    base_x: str
    difference: float
    """On the scenarios that both have scored."""
    pairs: int
    p_value: float
    adjusted_p_value: float
    gradual: bool
    """It is a decline from an earlier peak, which no single step shows."""
    url: str
    """The page that compares the two runs."""


class Point(Scored):
    x: str
    """The label's value, or the time."""
    position: float
    """Its number, its rank where the values are not numbers, or seconds since the epoch."""
    drop: Drop | None


class Series(Result):
    suite: str
    details: list[str]
    """As its column has them in the table."""
    family: str
    """What tells it from the suite's other series. Empty if runs form one family."""
    points: list[Point]


class Trend(Result):
    by: str
    series: list[Series]
    tests: int
    """How many steps were tested, all of which the correction allows for."""
    hidden_points: int
    """How many more there are than `limit` allows."""
    warnings: list[str]

    @property
    def drops(self) -> list[tuple[Series, Point, Drop]]:
        return [(series, point, point.drop) for series in self.series for point in series.points if point.drop]


class TrendView(RunsInView):
    by: str = Field(min_length=1, max_length=MAX_KEY_LENGTH)
    """A label's key, such as step, or date."""
    limit: int | None = Field(default=None, ge=1, le=10**9)
    """At most this many points: the last ones, of the families that ran last."""


class GetTrend(TrendView, Operation[Trend]):
    """Each suite's score against a label or the date, with the real drops marked."""

    route = Route("GET trend/", "runs.overview.trend:get_trend", media_types=_MEDIA_TYPES)
    format: Format = "json"


class MissingChoice(TableView):
    """Some of a table's missing cells. By default all of them."""

    models: list[str] = Field(default_factory=list, max_length=MAX_SWEPT)
    """Only this row, by its name in the table or its model."""
    suites: list[str] = Field(default_factory=list, max_length=MAX_SWEPT)
    """Only this column, by its name in the table or its suite."""
    cells: list[str] = Field(default_factory=list, max_length=MAX_SWEPT)
    """Only these, by the `key` that an estimate gave each."""
    budget: Budget | None = None
    """The most US dollars for each run. By default as much as the column's run was given."""


class PlannedCell(Result):
    key: str
    model: str
    suite: str
    labels: dict[str, str]
    rollouts: int | None
    cost_usd: float | None
    """If each rollout is one call that uses all its tokens. Judges and a strategy's other steps are extra."""
    notes: list[str]
    problem: str | None
    """Why it cannot be run."""


class MissingEstimate(Result):
    cells: list[PlannedCell]
    runs: int
    """How many of them can be run."""
    rollouts: int
    cost_usd: float | None
    """Of those whose price is known. Null if none is."""
    unpriced: int


class EstimateMissing(MissingChoice, Operation[MissingEstimate]):
    """What it would take to run a table's missing cells. Nothing is started."""

    route = Route("POST table/missing/estimate/", "runs.overview.missing:estimate_missing", "researcher")


class StartedCells(Result):
    runs: list[Summary]
    skipped: list[PlannedCell]
    """The cells that cannot be run, each with its `problem`."""


class RunMissing(MissingChoice, FromCommit, Operation[StartedCells]):
    """Run a table's missing cells, each with its row's model and labels and its column's settings."""

    route = Route("POST table/missing/", "runs.overview.missing:run_missing", "researcher", 201)
