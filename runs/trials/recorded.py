"""Makes a request out of an imported run, whose model, address and judges are never taken from its file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from django.db.models import F, Min, QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.spec import Params
from evalhub.engine.worlds.options import WorldOptions
from runs.audit.regressions import RegressionRows
from runs.execution.run_requests import Fields, grading_fields
from runs.models import Grading, Rollout, Run, Suite
from runs.models.settings import grades_with_code, run_settings
from runs.suites.storing import SELECTION, KeyedRow, store_suite

_BARE = f"{SELECTION}without system prompts)"
"""How the source of a suite ends whose rows have lost their recorded system prompts."""
_ONLY_DATA = {
    *(*Params.model_fields, *WorldOptions.model_fields.keys() - {"sandbox", "network", "pass_env"}),
    *("system", "template", "samples", "max_steps", "likelihood", "likelihood_of"),
    *("strategy", "attempts", "prompts"),
}
"""The settings of a bundle's run that are repeated. None names a program, a file or an address."""


def imported_request(run: Run) -> Fields:
    """The fields of a `NewRun` that asks an imported run's rows as it did, and grades them as far as that is safe."""
    fields: Fields = {"suite": run.suite_id, "labels": run.labels}
    if not run.source:
        fields |= run_settings(run).model_dump(mode="json", include=_ONLY_DATA, exclude_defaults=True)
        fields |= {"limit": run.scenarios} | ({"shots": 0} if run.suite.benchmark else {})
    return fields | (_grading(run, run.grading) if run.grading else {})


def _grading(run: Run, grading: Grading) -> Fields:
    if not grading.imported:
        return {name: value for name, value in grading_fields(run, grading).items() if name != "sandbox"}
    if grading.rubric and grading.rubric.rubric.shared:
        return {"rubric": str(grading.rubric), "threshold": grading.threshold}
    if grading.grader not in graders.names() or grades_with_code(grading.grader, grading.settings):
        return {}
    options = grading.settings.get("grader_options") or {}
    return {"grader": grading.grader, "grader_options": options, "threshold": grading.threshold}


def recorded_rows(run: Run, rollouts: QuerySet[Rollout], is_bare: bool) -> list[KeyedRow]:
    """A row for each conversation of another tool's, up to its last reply, with the key of the row that it is of."""
    asked = rollouts.filter(parent=None).exclude(row__scenario__preview="").annotate(position=F("row__position"))
    rows = RegressionRows(run, None).of(asked, keep_keys=True)
    return [KeyedRow.of(_without_system(each.row), each.key) for each in rows] if is_bare else rows


def _without_system(row: Row) -> Row:
    messages = list(dropwhile(lambda message: message.role == "system", row.scenario.input))
    return replace(row, scenario=replace(row.scenario, input=messages))


def recorded_system(row: Row) -> str:
    """The system prompt that a row has of its own."""
    messages = row.scenario.input
    opening = next((n for n, message in enumerate(messages) if message.role != "system"), len(messages))
    return "\n\n".join(message.content for message in messages[:opening])


def lacks_system(suite: Suite) -> bool:
    return suite.source.endswith(_BARE)


def recorded_suite(run: Run, scenarios: Sequence[str], is_bare: bool, rollout: Rollout | None = None) -> Suite:
    """Store the suite of another tool's run: all of it, or these scenarios' first samples, or else `rollout`."""
    rollouts = run.rollouts.filter(parent=None)
    if scenarios:
        firsts = dict(rollouts.filter(row__name__in=scenarios).values_list("row__name").annotate(Min("id")))
        if missing := [name for name in scenarios if name not in firsts]:
            raise InputError(f'Run {run.pk} has no scenario "{shorten(missing[0], 100)}". Name one by its id.')
        firsts |= {rollout.row.name: rollout.pk} if rollout and rollout.row.name in firsts else {}
        rollouts = rollouts.filter(pk__in=firsts.values())
    if not (rows := recorded_rows(run, rollouts, is_bare)):
        raise InputError(f"Run {run.pk} recorded no input for these scenarios, so there is nothing to ask.")
    whole = run.suite
    name = f"{whole.name[:90]}, {plural(len(rows), 'chosen row' if scenarios else 'recorded row')}"
    name += ", no system prompts" * is_bare
    source = whole.source + (_BARE if is_bare else f"{SELECTION}of run {run.pk})")
    file = SuiteFile(name, source, whole.format, [each.row for each in rows], "", whole.grader, [], whole.for_training)
    return store_suite(file, keys=[each.key for each in rows], with_its_runs=True)
