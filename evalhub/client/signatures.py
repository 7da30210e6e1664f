"""The Python API's keywords, for type checkers. They are the requests' fields, and here are only those that differ."""
# mypy: disable-error-code="assignment"

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Concatenate, ParamSpec, TypeVar

from evalhub.engine.core.options import Options
from evalhub.engine.providers.spec import Price
from evalhub.operations.audits import NewAudit
from evalhub.operations.base import InProject
from evalhub.operations.comparisons import GateRule
from evalhub.operations.filters import Where
from evalhub.operations.outputs import GetOutputs
from evalhub.operations.overview import MissingChoice, RunsInView
from evalhub.operations.run_changes import Mix
from evalhub.operations.runs import Idempotent, NewRun, Resumption, StartSweep
from evalhub.operations.settings import NewGrading
from evalhub.operations.suite_audits import TaskRunSettings
from evalhub.operations.summaries import Summary

P = ParamSpec("P")
First = TypeVar("First")
Second = TypeVar("Second")
Returned = TypeVar("Returned")
Function = Callable[..., Any]
File = str | PathLike[str]
RunReference = Summary | int | str
AnyPrice = Price | Sequence[float | None] | str | None


def keywords_of(
    fields: Callable[P, Any],
) -> Callable[[Callable[Concatenate[First, ...], Returned]], Callable[Concatenate[First, P], Returned]]:
    """Tell type checkers that a method's keywords are a class's fields."""
    return lambda method: method


def one_and_keywords_of(
    fields: Callable[P, Any],
) -> Callable[[Callable[Concatenate[First, Second, ...], Returned]], Callable[Concatenate[First, Second, P], Returned]]:
    """As `keywords_of`, for a method that takes one argument before its keywords."""
    return lambda method: method


class _Waiting(Options):
    graders: Sequence[str | Function] = ()
    plugin: File | Sequence[File] = ()
    progress: bool = True


class _OwnCode(_Waiting):
    agent: str | Function = ""
    tools: File | Sequence[Function] = ""


class _Grading(_Waiting):
    grader: str | Function = ""
    rubric: File = ""
    judge: str | Sequence[str] = ""
    judge_price: AnyPrice = None
    extractor_price: AnyPrice = None
    retries: int = 5
    pass_env: str | Sequence[str] = ()


class RunKeywords(_OwnCode, _Grading, NewRun, Idempotent, InProject):
    suite: None = None
    anchor: str = ""
    price: AnyPrice = None
    helper_price: AnyPrice = None
    stop: str | Sequence[str] | None = None
    latency: str | float = ""
    attempts_from: RunReference | None = None
    json_schema: File | Mapping[str, Any] | None = None
    prompts: Mapping[str, File] = {}
    labels: Mapping[str, str | float] = {}
    system_file: File = ""
    template_file: File = ""
    data: File = ""
    subset: str | Sequence[str] = ()
    answers: File = ""
    columns: Mapping[str, str] = {}
    target_is: str = ""
    sheet: str = ""
    encoding: str = ""
    skip_unsupported: bool = False


class RerunKeywords(RunKeywords):
    suite: File | int | None = None
    reset: str | Sequence[str] = ()
    scenario: str | int | Sequence[str | int] = ()
    scenarios: Sequence[str | int] = ()
    others: int = 0
    mix: Mix = "mixed"
    all_scenarios: bool = False


class OutputsKeywords(GetOutputs):
    run: None = None
    grading: int | Sequence[int] = ()


class SweepKeywords(RunKeywords, StartSweep):  # type: ignore[misc]
    suites: None = None
    models: str | Sequence[str] = ()


class ViewKeywords(RunsInView):
    run: None = None
    runs: Sequence[RunReference] = ()
    labels: Mapping[str, str | float] = {}
    limit: int | None = None


class FillKeywords(ViewKeywords, MissingChoice):
    progress: bool = True


class GradeKeywords(_Grading, NewGrading, Idempotent):
    pass


class ResumeKeywords(_OwnCode, Resumption):
    pass


class GateKeywords(GateRule):
    baseline: RunReference | None = None
    fail_on: str | Sequence[str] = ()
    grading: int | Sequence[int] = ()
    junit: File = ""
    markdown: File = ""
    min_score: float | str | None = None
    max_drop: float | str | None = None


class ReportKeywords(Where):
    output: File
    title: str = ""
    baseline: RunReference | None = None
    grading: int | Sequence[int] = ()
    by: str = ""
    rollouts: int | Sequence[int] = ()
    examples: int | None = None


class ValidateKeywords(TaskRunSettings, InProject):
    against: File | Sequence[File] = ()
    pass_env: str | Sequence[str] = ()
    skip_unsupported: bool = False


class AuditKeywords(NewAudit):
    run: None = None
    scanners: File | Sequence[File] = ()
    questions: str | Sequence[str] = ()
    taxonomy: File = ""
    judge_price: AnyPrice = None
