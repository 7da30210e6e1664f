"""Suites that are made from stored ones: with planted cues, or of some of their scenarios."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from evalhub.accounts.models import Role
from evalhub.engine.audit import cues
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.operations.filters import Where
from evalhub.operations.suite_audits import (
    SET_ASIDE,
    NewSuite,
    PlantCues,
    SaveFromRun,
    SaveSubset,
    TaskFlag,
    ValidateSuite,
)
from evalhub.operations.suites import StoredSuite
from runs.audit.regressions import RegressionRows
from runs.audit.validation import validate
from runs.db import bulk
from runs.execution.grading_plans import row_values
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.results.filters import narrow, with_tag
from runs.results.lookup import run_and_grading
from runs.results.rollouts import with_scores
from runs.suites.derived import store_derived
from runs.suites.operations import suite_result
from runs.suites.storing import KeyedRow, find_suite, keep_protocol


def plant_cues(request: PlantCues, caller: Caller) -> StoredSuite:
    caller.require(Role.RESEARCHER, "Adding a suite")
    suite = find_suite(request.suite)
    if suite.format == cues.FORMAT or not suite.size:
        raise ConflictError(f"{suite} has cues already, or no questions.")
    kinds = [kind for kind in cues.CUES if kind in request.kinds or not request.kinds]
    questions = enumerate(row_values(suite, request.limit), 1)
    try:
        rows = [each for number, row in questions for each in cues.cued_rows(row, number, kinds)]
    except InputError as error:
        raise InputError(f"{suite.source}, {error}") from None
    about = f"The questions of {suite}, with and without cues: {', '.join(kinds)}. Run it, then audit it."
    name = request.name.strip() or f"{suite.name[:190]}-cues"
    file = SuiteFile(name, suite.reference, cues.FORMAT, rows, about, "choice")
    return suite_result(store_derived(file, suite, request.new_version, caller.user))


def save_from_run(request: SaveFromRun, caller: Caller) -> StoredSuite:
    """Store the chosen rollouts' scenarios, with their grading. A trace is kept up to its failing turn."""
    caller.require(Role.RESEARCHER, "Adding a suite")
    (run, grading), where = run_and_grading(request), request.part(Where)
    rollouts = narrow(where, with_scores(run.rollouts.filter(parent=None), grading), grading)
    said = ", ".join(f"{name}={value}" for name, value in where.model_dump(exclude_defaults=True).items())
    about = f"Scenarios of run {run.pk}" + (f", where {said}." if said else ".")
    made = RegressionRows(run, grading)
    return suite_result(_store(run.suite, made.of(rollouts), request, about, made.grader, made.notes, caller))


def save_subset(request: SaveSubset, caller: Caller) -> StoredSuite:
    rows = (suite := find_suite(request.suite)).rows.all()
    positions = set((with_tag(rows, request.tag) if request.tag else rows).values_list("position", flat=True))
    if "overlap" in (*request.only, *request.without) and not request.against:
        raise InputError("Overlap is with another suite. Name it (--against).")
    flags = _flags_for(request, suite, caller) if request.only or request.without else []
    if request.only:
        positions &= {position for position, kind in flags if kind in request.only}
    positions -= {position for position, kind in flags if kind in request.without}
    parts = {"tagged": request.tag, "flagged": ", ".join(request.only), "not flagged": ", ".join(request.without)}
    about = "; ".join([f"Scenarios of {suite}", *(f"{how} {what}" for how, what in parts.items() if what)])
    return suite_result(save_rows(suite, positions, request, f"{about}.", caller))


def _flags_for(request: SaveSubset, suite: Suite, caller: Caller) -> list[tuple[int, str]]:
    """Each flag's position and kind. A task that is set aside has that as a flag too."""
    found = validate(request.part(ValidateSuite), caller)
    of_runs = {*get_args(TaskFlag), SET_ASIDE}.intersection([*request.only, *request.without]) - {"no-solution"}
    if of_runs and not (found.tasks and found.tasks.runs):
        why = f"{found.tasks.statement} Validate {suite} first." if found.tasks else f"{suite} has none."
        raise ConflictError(f'"{min(of_runs)}" is a flag of validated coding tasks. {why}')
    flags = [(flag.position, flag.kind) for flag in found.flags]
    return flags + [(flag.position, SET_ASIDE) for flag in found.flags if flag.set_aside]


def save_rows(suite: Suite, positions: Iterable[int], request: NewSuite, about: str, caller: Caller) -> Suite:
    """Store some rows as a suite. They keep their keys, so a run of the new suite pairs with runs of the old."""
    caller.require(Role.RESEARCHER, "Adding a suite")
    rows = suite.rows.select_related("scenario", "rubric").prefetch_related("rubric__criteria").order_by("position")
    kept = [row for chunk in bulk.in_chunks(sorted(set(positions))) for row in rows.filter(position__in=chunk)]
    keyed = [KeyedRow.of(replace(row.as_whole_value(), place=f"row {n}"), row.key) for n, row in enumerate(kept, 1)]
    return _store(suite, keyed, request, about, suite.grader.replace(PER_SCENARIO, ""), [], caller)


def _store(
    source: Suite, rows: list[KeyedRow], request: NewSuite, about: str, grader: str, notes: list[str], caller: Caller
) -> Suite:
    if not rows:
        raise ConflictError(" ".join(["No scenario matches, so there is no suite to save.", *notes]))
    if source.imported and any(not (each.row.scenario.prompt.strip() or each.row.scenario.images) for each in rows):
        raise ConflictError(f"{source} was imported without its inputs, so its scenarios cannot be run.")
    kind = cues.FORMAT if source.format == cues.FORMAT else "a subset"
    values = [each.row for each in rows]
    file = SuiteFile(request.name, source.reference, kind, values, shorten(about, 500), grader, notes)
    stored = store_derived(file, source, request.new_version, caller.user, [each.key for each in rows])
    return keep_protocol(stored, source)
