"""Labelling, renaming, archiving and repeating runs, one or many at once."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evalhub.engine.core.options import Options
from evalhub.engine.core.text import shorten
from evalhub.operations.base import Id, InProject, Operation, Result, Route, RunId
from evalhub.operations.run_labels import MAX_KEY_LENGTH, MAX_LABELS, RunLabels
from evalhub.operations.runs import Idempotent, NewRun, RunChoice, RunName, RunSearch
from evalhub.operations.summaries import Summary

MAX_EDITED = 10_000
MAX_RERUNS = 100
MAX_TRIED = 100
Mix = Literal["mixed", "failed", "passed"]


class SomeRuns(InProject):
    """Runs of one project that are chosen by their ids, or by a filter."""

    runs: list[RunId] = Field(default_factory=list, max_length=MAX_EDITED)
    where: RunSearch | None = None
    """In place of `runs`, all those that a list with this filter has."""

    @model_validator(mode="before")
    @classmethod
    def _in_the_filters_project(cls, given: Any) -> Any:
        where = given.get("where") if isinstance(given, dict) else None
        named = where.get("project") if isinstance(where, dict) else getattr(where, "project", "")
        if named and given.get("project") not in (None, "", named):
            raise ValueError("the request and its filter name different projects")
        return given | {"project": named} if named else given

    @model_validator(mode="after")
    def _ids_or_a_filter(self) -> Self:
        if bool(self.runs) == (self.where is not None):
            raise ValueError("name some runs, or give a filter (--where), but not both")
        if self.where is not None and not self.where.model_dump(exclude_defaults=True):
            raise ValueError("the filter is empty, and would choose every run. Give it a label, a suite or a model")
        return self


class RunEdit(Options):
    """What may change about a run after it has started. None of it changes a result."""

    name: RunName | None = None
    labels: RunLabels = Field(default_factory=dict)
    """Labels to add, or to give another value. The run's other labels stay."""
    remove_labels: list[Annotated[str, Field(max_length=MAX_KEY_LENGTH)]] = Field(default=[], max_length=MAX_LABELS)
    """The keys of labels to remove."""
    archived: bool | None = None
    """An archived run is left out of lists, tables and menus. Its links and its id still work."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.name is not None and not self.name.strip():
            raise ValueError("a run's name cannot be empty")
        if both := self.labels.keys() & set(self.remove_labels):
            raise ValueError(f'the label "{min(both)}" cannot be both set and removed')
        if self.name is None and self.archived is None and not self.labels and not self.remove_labels:
            raise ValueError("there is nothing to change. Give a label as KEY=VALUE, one to remove, or a name")
        return self


class EditRun(RunEdit, Operation[Summary]):
    """Rename, label or archive a run."""

    route = Route("PATCH runs/{run}/", "runs.execution.run_edits:edit_run", "researcher")
    run: RunId


class EditedRun(Result):
    id: int
    name: str
    labels: dict[str, str]
    archived: bool


class EditedRuns(Result):
    runs: list[EditedRun]


class EditRuns(SomeRuns, RunEdit, Operation[EditedRuns]):
    """Rename, label or archive many runs. If one is refused, none changes."""

    route = Route("PATCH runs/", "runs.execution.run_edits:edit_runs", "researcher")
    name: RunName | None = None
    """A pattern, in which {name}, {id}, {model}, {suite} and {label.KEY} stand for each run's own."""


class RunChanges(RunChoice):
    """How a rerun differs from its run. A field that is given counts even at its default, and any other is repeated."""

    suite: Id | str = ""
    """Another suite, or another version of it. By default the very version that the run had."""
    model: str = ""
    """Another model. Under the same PROVIDER/ it keeps the run's own address, key variable and options."""
    name: RunName = ""
    """By default the run's own, marked as a rerun."""
    labels: RunLabels = Field(default_factory=dict)
    """Labels to add to the run's own, or to give another value."""
    reset: list[str] = Field(default_factory=list, max_length=100)
    """A setting to put back to its default, such as temperature, budget or labels."""

    @field_validator("reset")
    @classmethod
    def _as_fields(cls, given: list[str]) -> list[str]:
        known, names = NewRun.model_fields.keys() - {"suite", "git", "name"}, []
        for text in given:
            name = text.lstrip("-").replace("-", "_")
            if name not in known and (name := f"{name}s") not in known:
                raise ValueError(
                    f'"{shorten(text, 60)}" is not a setting to reset. Choose from: {", ".join(sorted(known))}'
                )
            names.append(name)
        return names


class Rerun(RunChanges, Idempotent, InProject, Operation[Summary]):
    """Start a run that repeats another, but for the fields that are given. It returns at once."""

    route = Route("POST runs/{run}/rerun/", "runs.trials.planning:rerun", "researcher", 201)
    run: RunId
    scenarios: list[Annotated[str, Field(max_length=250, coerce_numbers_to_str=True)]] = Field(
        default=[], max_length=MAX_TRIED
    )
    """Only the scenarios with these ids. That makes it a trial, which lists and tables leave out."""
    others: int = Field(default=0, ge=0, le=MAX_TRIED)
    """A trial on this many more of the run's rows, which are the same each time."""
    mix: Mix = "mixed"
    """Whether those others are rows that failed, rows that passed, or both."""
    all_scenarios: bool = False
    """Take a trial to all of its run's rows. Those that were tried in the last day are not paid for again."""

    @model_validator(mode="after")
    def _some_or_all(self) -> Self:
        if self.all_scenarios and (self.scenarios or self.others):
            raise ValueError("choose some rows (--scenario, --others) or all (--all-scenarios), but not both")
        if self.mix != "mixed" and not self.others:
            raise ValueError("a mix is of the other rows. Say how many (--others)")
        return self


class Reruns(Result):
    runs: list[Summary]


class RerunMany(SomeRuns, RunChanges, Operation[Reruns]):
    """Repeat up to 100 runs, each with the same changes. If one is refused, none starts."""

    route = Route("POST reruns/", "runs.execution.reruns:rerun_many", "researcher", 201)
