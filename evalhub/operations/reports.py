"""A report on some runs, as one HTML file."""

from typing import Any, Self

from pydantic import Field, model_validator

from evalhub.operations.base import Download, Id, Operation, Route, RunId
from evalhub.operations.filters import Where

MAX_RUNS = 500
MAX_ROLLOUTS = 50
EXAMPLES = 6


class MakeReport(Where, Operation[Download]):
    """One HTML file on some runs, which opens with no server and no network. The filters choose its rollouts."""

    route = Route("GET reports/export/", "frontend.reports.report:make_report", media_types=("text/html",))
    run: list[RunId] = Field(min_length=1, max_length=MAX_RUNS)
    title: str = Field(default="", max_length=200)
    """By default the runs' names."""
    baseline: RunId | None = None
    """The run that the others of its suite are set against. By default the oldest."""
    grading: list[Id] = Field(default=[], max_length=MAX_RUNS)
    """A grading of one of the runs, to read in place of its primary one."""
    by: str = Field(default="", max_length=64)
    """A label's key, such as step, or date: adds the score against it."""
    rollouts: list[Id] = Field(default=[], max_length=MAX_ROLLOUTS)
    """A rollout to show in full. By default a few failures and flips are."""
    examples: int | None = Field(default=None, ge=0, le=MAX_ROLLOUTS)
    """The most rollouts to show beside those that are named. By default 6, or none if some are named."""

    @model_validator(mode="before")
    @classmethod
    def _within_limits(cls, given: Any) -> Any:
        for name, noun, most in (("run", "runs", MAX_RUNS), ("rollouts", "rollouts", MAX_ROLLOUTS)):
            if isinstance(given, dict) and isinstance(ids := given.get(name), list | tuple) and len(ids) > most:
                raise ValueError(f"a report holds at most {most} {noun}, and these are {len(ids):,}. Choose fewer")
        return given

    @model_validator(mode="after")
    def _baseline_is_a_run(self) -> Self:
        if self.baseline and self.baseline not in self.run:
            raise ValueError(f"the baseline, run {self.baseline}, is not one of the report's runs. Add it to them")
        return self
