"""Renaming, labelling and archiving runs. Any researcher may, since all of it can be undone."""

import re

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.accounts.scope import current_scope, widened
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.core.text import shorten
from evalhub.operations.base import DEFAULT_PROJECT
from evalhub.operations.run_changes import MAX_EDITED, EditedRun, EditedRuns, EditRun, EditRuns, RunEdit, SomeRuns
from evalhub.operations.summaries import Summary
from runs.db.bulk import in_chunks
from runs.execution.run_labels import change_labels
from runs.jobs.caller import Caller
from runs.models import ACTIVE, Run, Stage
from runs.results.lookup import all_runs, find_run
from runs.results.run_filters import search_runs
from runs.results.summary import summary_of

_PLACEHOLDER = re.compile(r"\{(name|id|model|suite|label\.[^{}]+)\}")


def chosen_ids(request: SomeRuns, limit: int) -> list[int]:
    """The ids of the runs that a request chooses: in its own order, or oldest first under a filter."""
    if request.where is None:
        ids = list(dict.fromkeys(request.runs))
        _require_in_project(ids)
    elif not (ids := sorted(search_runs(request.where).values_list("id", flat=True)[: limit + 1])):
        raise NotFoundError(f'No run of the project "{current_scope().name or DEFAULT_PROJECT}" matches the filter.')
    if len(ids) > limit:
        raise InputError(f"That is more runs than the limit of {limit:,} at once. Choose fewer.")
    return ids


def _require_in_project(ids: list[int]) -> None:
    scope = current_scope()
    with widened():
        for chunk in in_chunks(ids) if len(scope.names) > 1 else ():
            for id_, project in (
                Run.objects.filter(pk__in=chunk).exclude(project=scope.project).values_list("id", "project")
            ):
                raise InputError(
                    f'Run {id_} is in the project "{scope.names[project]}", and this request is for "{scope.name}". '
                    "Take one project's runs at a time."
                )


def edit_run(request: EditRun, caller: Caller) -> Summary:
    run = find_run(request.run)
    if request.name:
        run.name = shorten(request.name)
    _store([run], request, caller)
    return summary_of(run.pk)


def edit_runs(request: EditRuns, caller: Caller) -> EditedRuns:
    ids = chosen_ids(request, MAX_EDITED)
    runs = brief_runs(ids)
    if request.name:
        if len(runs) > 1 and not _PLACEHOLDER.search(request.name):
            raise InputError(
                f"{len(runs):,} runs would have one name. Put {{name}}, {{id}}, {{model}}, {{suite}} or "
                "{label.KEY} in it, for each run's own."
            )
        for run in runs:
            run.name = _filled_in(request.name, run, run.labels | request.labels)
    _store(runs, request, caller)
    return EditedRuns(runs=list(map(EditedRun.of, brief_runs(ids))))


def brief_runs(ids: list[int]) -> list[Run]:
    """The runs with these ids, without their long columns."""
    runs = all_runs().select_related(None).select_related("suite")
    runs = runs.defer("figures", "settings", "requested", "model_spec", "notes", "suite__benchmark")
    found = {run.pk: run for chunk in in_chunks(ids) for run in runs.filter(pk__in=chunk)}
    return [found.get(id_) or find_run(id_) for id_ in ids]


def _filled_in(pattern: str, run: Run, labels: dict[str, str]) -> str:
    values = {"name": run.name, "id": str(run.pk), "model": run.model.rpartition("/")[2], "suite": str(run.suite)}
    values |= {f"label.{key}": value for key, value in labels.items()}
    if missing := [name for name in _PLACEHOLDER.findall(pattern) if name not in values]:
        raise InputError(f'Run {run.pk} has no label "{missing[0].removeprefix("label.")}" to put in its name.')
    if (name := shorten(_PLACEHOLDER.sub(lambda found: values[found[1]], pattern))).isdecimal():
        raise InputError(f'Run {run.pk} would be named "{name}", which would be read as an id. Add a letter.')
    return name


@transaction.atomic
def _store(runs: list[Run], edit: RunEdit, caller: Caller) -> None:
    """Store an edit of these runs, which have their new names already."""
    caller.require(Role.RESEARCHER, "Changing a run")
    ids = sorted(run.pk for run in runs)
    for chunk in in_chunks(ids):
        # Locked in the order of their ids, so that two edits of many runs cannot wait for each other.
        list(Run.objects.select_for_update(no_key=True, of=["self"]).filter(pk__in=chunk).order_by("id").only("id"))
        if edit.archived and (busy := Stage.objects.filter(run__in=chunk, status__in=ACTIVE).first()):
            raise ConflictError(
                f"Run {busy.run_id} is still at work, and archived it would go on unseen. Wait for it or cancel it."
            )
        if edit.archived is not None:
            Run.objects.filter(pk__in=chunk).update(archived=edit.archived)
    if edit.name:
        Run.objects.bulk_update(runs, ["name"], batch_size=200)
    if edit.labels or edit.remove_labels:
        change_labels(ids, edit.labels, edit.remove_labels)
