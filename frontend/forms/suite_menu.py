"""What New run offers to run: stored suites, benchmarks and packaged suites, and which settings apply to each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q

from evalhub.engine.benchmarks.definition import shipped, shipped_names
from evalhub.engine.benchmarks.protocol import BENCHMARK, HUB
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.scenario import TURNS
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.likelihood import row_options
from evalhub.engine.tasks.spec import TASK
from evalhub.examples import GENERATED, SUITES, is_packaged
from evalhub.operations.benchmarks import CatalogueEntry, ListBenchmarks
from runs.execution.catalogue import list_benchmarks
from runs.execution.sandbox_plans import grades_in_sandbox
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.suites.usage import listed_suites

TOOLS, WORLDS, SANDBOX, OPTIONS, PROTOCOL, JUDGE = "tools", "worlds", "sandbox", "options", "protocol", "judge"
"""The traits of a suite or a grading, each of which makes a group of settings apply."""
STORED, BENCHMARKS, PACKAGED = "Stored", "Benchmarks", "Packaged"


@dataclass
class Offer:
    value: str
    """A stored suite's id, or else the reference that fetches it."""
    name: str
    heading: str
    size: int | None = None
    suite: Suite | None = None
    benchmark: CatalogueEntry | None = None

    @property
    def reference(self) -> int | str:
        return self.suite.pk if self.suite else self.value

    @property
    def grader(self) -> str:
        if self.benchmark and not self.suite:
            return PER_SCENARIO if self.benchmark.needs_judge else self.benchmark.protocol.grader
        return self.suite.grader if self.suite else ""

    def traits(self) -> set[str]:
        if self.suite:
            return _traits_of(self.suite)
        if not self.benchmark:
            return {TOOLS, WORLDS} if self.value.partition(":")[0] in GENERATED else {PROTOCOL}
        has = {OPTIONS: self.benchmark.protocol.likelihood, PROTOCOL: True}
        has |= dict.fromkeys((TOOLS, SANDBOX), shipped(self.name).has_tasks)
        return {trait for trait, is_there in has.items() if is_there}


def _stored(suite: Suite) -> Offer:
    return Offer(str(suite.pk), str(suite), BENCHMARKS if suite.benchmark else STORED, suite.size, suite)


def offers_for(caller: Caller, wanted: Iterable[str]) -> tuple[list[Offer], list[Offer], list[str]]:
    """Every offer, those that these ids and names stand for, and the names that stand for nothing.

    A name is offered in its latest version. An older one, or a suite that is not listed, is there if it is wanted.
    """
    latest = {suite.name: suite for suite in reversed(listed_suites())}
    offers = {each.value: each for each in map(_stored, sorted(latest.values(), key=lambda suite: -suite.pk))}
    for entry in list_benchmarks(ListBenchmarks(), caller).benchmarks:
        if not entry.suite and entry.name in shipped_names():
            offers[BENCHMARK + entry.name] = Offer(
                BENCHMARK + entry.name, entry.name, BENCHMARKS, entry.size, None, entry
            )
    offers |= {name: Offer(name, name, PACKAGED) for name in SUITES if name not in latest}
    found = {reference: _named(reference, offers) for reference in wanted}
    chosen = {each.value: offers.setdefault(each.value, each) for each in found.values() if each}
    return list(offers.values()), list(chosen.values()), [reference for reference, each in found.items() if not each]


def _named(reference: str, offers: dict[str, Offer]) -> Offer | None:
    """The offer of an id, NAME, NAME@VERSION or a benchmark's name. Unlike `find_suite`, it stores nothing."""
    if reference in offers:
        return offers[reference]
    name, _, version = reference.removeprefix(BENCHMARK).partition("@")
    if reference.isascii() and reference.isdecimal():
        suites = Suite.objects.filter(pk=int(reference[:18]))
    elif reference.startswith(BENCHMARK):
        suites = Suite.objects.filter(name__in=(name, reference), benchmark__isnull=False)
    else:
        suites = Suite.objects.filter(name=name)
    if suite := (suites.filter(version=int(version[:9])) if version.isdecimal() else suites).order_by("version").last():
        return _stored(suite)
    if is_packaged(reference) or reference.startswith(HUB):
        return Offer(reference, reference, PACKAGED if is_packaged(reference) else BENCHMARKS)
    return offers.get(BENCHMARK + reference)


def _traits_of(suite: Suite) -> set[str]:
    """They are read from the text of the rows' bodies, since to parse a suite's worlds would take seconds."""
    rows, first = suite.rows.all(), suite.rows.select_related("scenario").order_by("position").first()

    def holding(text: str) -> Q:
        return Q(scenario__body__contains=text)

    has_world, is_task = ~Q(scenario__body__endswith='"world":null}'), holding(f'"world":{{"kind":"{TASK}"')
    conditions = {
        TOOLS: has_world | holding('"tools":[{'),
        WORLDS: has_world & ~is_task & ~holding(f'"world":{{"kind":"{TURNS}"'),
        SANDBOX: is_task,
        OPTIONS: holding('"choices":["'),
        PROTOCOL: ~Q(tags=[]) | holding('"choices":["'),
    }
    traits = {trait for trait, condition in conditions.items() if rows.filter(condition).exists()}
    traits |= {OPTIONS} if first and TOOLS not in traits and row_options(first.as_value()) else set()
    traits |= {SANDBOX} if suite.grader == PER_SCENARIO and grades_in_sandbox("", None, rows) else set()
    return traits | ({PROTOCOL} if suite.benchmark else set())


def traits_of_graders(names: Collection[str]) -> set[str]:
    """`PER_SCENARIO` among the names stands for any rubric."""
    kinds = [graders.get(name) for name in names if name in graders.names()]
    has = {JUDGE: PER_SCENARIO in names or any(kind.takes_judge for kind in kinds)}
    has[SANDBOX] = any(kind.uses_sandbox for kind in kinds)
    return {trait for trait, is_there in has.items() if is_there}
