"""The catalogue of benchmarks: those that are shipped, and those that users have stored."""

from evalhub.engine.benchmarks.definition import Benchmark, shipped, shipped_names
from evalhub.engine.benchmarks.protocol import Protocol, RunProtocol
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.usage import Usage
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.pricing import Pricer, pricer_for
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.benchmarks import Catalogue, CatalogueEntry, ListBenchmarks
from runs.execution.endpoints import choose_model
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.suites.benchmarks import OWN, downloaded
from runs.suites.storing import suites_here


def list_benchmarks(request: ListBenchmarks, caller: Caller) -> Catalogue:
    pricer = _pricer(request, caller)
    entries = [_entry(benchmark, downloaded(benchmark), pricer) for benchmark in map(shipped, shipped_names())]
    latest = {each.name: each for each in suites_here().filter(benchmark__origin=OWN).order_by("name", "version")}
    entries += [_entry(Benchmark.parse((each.benchmark or {})["file"]), each, pricer) for each in latest.values()]
    return Catalogue(benchmarks=entries)


def _pricer(request: ListBenchmarks, caller: Caller) -> Pricer | None:
    if price := request.given_price:
        return pricer_for(ModelSpec(provider="any", model="any", price=price))
    if request.model and not (pricer := pricer_for(choose_model(request.model, caller).spec)):
        raise InputError(f"{request.model} has no known price. Give one (--price IN,CACHED,OUT).")
    return pricer if request.model else None


def _entry(benchmark: Benchmark, suite: Suite | None, pricer: Pricer | None) -> CatalogueEntry:
    size, each = suite.size if suite else benchmark.size, benchmark.tokens
    usage = Usage(input=each.input, output=each.output) if each and size else None
    grader = suite.grader if suite else benchmark.grader
    has_rubrics = grader == PER_SCENARIO or bool(benchmark.columns and benchmark.columns.rubric)
    return CatalogueEntry.of(
        benchmark,
        source=str(benchmark.source),
        size=size,
        protocol=benchmark.part(Protocol),
        method=str(RunProtocol.parse(benchmark.model_dump(include={"shots", "shuffle_options", "metric", "average"}))),
        needs_judge=has_rubrics or (grader in graders.names() and graders.get(grader).needs_judge),
        tokens=usage and (usage.total or 0) * (size or 0),
        cost_usd=pricer(usage).known * (size or 0) if usage and pricer else None,
        suite=suite and suite.pk,
    )
