"""Moving a run to another project. It takes copies of its suite and rubrics, so that it refers to nothing outside."""

import json
import secrets
from typing import Any

from django.db.models import OuterRef, Subquery

from evalhub.accounts.models import Project, Role, includes
from evalhub.accounts.scope import current_scope, unscoped, working_in
from evalhub.engine.core.errors import ConflictError, ForbiddenError
from evalhub.engine.core.text import dumps
from evalhub.operations.projects import MoveRun
from evalhub.operations.summaries import Summary
from rubrics.models import Criterion, Rubric, RubricVersion
from rubrics.services import store_foreign_version, store_scenario_rubrics
from runs.db import bulk
from runs.execution.hidden_runs import delete_hidden, new_claimed_import
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import (
    ACTIVE,
    Grading,
    Job,
    LogBatch,
    Placement,
    Run,
    Suite,
    SuiteRow,
    Trace,
    Training,
    TrainingRun,
    Verdict,
)
from runs.models.gradings import ReviewHold
from runs.results.lookup import find_run
from runs.results.summary import summary_of
from runs.scoping import project_named
from runs.suites.row_rubrics import keep_rubrics
from runs.suites.storing import save_version

_ROW_COLUMNS = ("scenario_id", "position", "name", "key", "place", "cluster", "hint", "metadata")


def move_run(request: MoveRun, caller: Caller) -> Summary:
    run, scope = find_run(request.run), current_scope()
    # What leaves a private project is shown to others, which is for its admins to decide.
    is_own = bool(caller.user and run.created_by_id == caller.user.pk and not run.project.is_private)
    caller.require_own_or_admin(is_own, "Moving this run")
    target = project_named(request.to, scope)
    if not includes(role := scope.roles[target], Role.RESEARCHER):
        raise ForbiddenError(
            f"Moving a run to {scope.names[target]} needs the researcher role there, and yours is {role}."
        )
    if target != run.project_id:
        with unscoped():
            _move(run.pk, run.project_id, target, may_curate=includes(role, Role.CURATOR))
    with working_in(target):
        return summary_of(run.pk)


def _move(run_id: int, source: int, target: int, may_curate: bool) -> None:
    with stages.locked_run(run_id) as run:
        _require_movable(run, source, target)
        old, job = run.suite, None
        Grading.with_previews.filter(run=run, baseline__isnull=False, purpose="").delete()  # of the source's drafts
        ReviewHold.objects.filter(rollout__run=run).delete()
        suite = _copy_suite(old, target)
        own = dict(suite.rows.exclude(rubric=None).values_list("position", "rubric"))
        of_rows = {rubric: own[at] for at, rubric in old.rows.values_list("position", "rubric") if at in own}
        of_rows |= _copy_newer_row_rubrics(run, of_rows)
        shared = _copy_rubrics(run, target, of_rows, may_curate)
        _repoint_verdicts(run, shared | of_rows)
        position = SuiteRow.objects.filter(pk=OuterRef(OuterRef("row"))).values("position")
        run.rollouts.update(row=Subquery(suite.rows.filter(position=Subquery(position)).values("id")))
        whole = run.selected_from and _copy_suite(run.selected_from, target)
        Run.objects.filter(pk=run_id).update(project=target, suite=suite, selected_from=whole, rerun_of=None)
        Run.with_drafts.filter(rerun_of=run).update(rerun_of=None)
        Placement.objects.filter(run=run).delete()  # it has the suite's name
        Trace.objects.filter(rollout__run=run).update(project=target)
        LogBatch.objects.filter(trace__rollout__run=run).update(project=target)
        Rubric.objects.filter(versions__in=list(shared), shared=False, versions__gradings=None).delete()
        stages.results_changed(run)
        if old.imported and not Run.with_drafts.filter(suite=old).exists() and not Training.objects.filter(suite=old):
            job = new_claimed_import(project_id=source, files=[])
            Suite.objects.filter(pk=old.pk).update(draft_of=job, name=secrets.token_hex(16))
    if job:
        delete_hidden(job)


def _require_movable(run: Run, source: int, target: int) -> None:
    is_held = Job.objects.filter(stage__run=run, lease_until__isnull=False).exists()
    if is_held or run.project_id != source or run.stages.filter(status__in=ACTIVE).exists():
        raise ConflictError(f"Run {run.pk} is still at work. Wait for it, or cancel it.")
    if link := TrainingRun.objects.filter(run=run).first():
        raise ConflictError(f"Run {run.pk} is a part of training {link.training_id}, and stays with it.")
    if run.drafts:  # resumed elsewhere, it would write into that project's rubric or suite of the same name
        raise ConflictError(f'Run {run.pk} drafts "{run.drafts}" for this project, and stays in it.')
    traces = Trace.objects.filter(rollout__run=run).values("trace_id")
    twin = run.origin and Run.with_drafts.filter(project=target, origin=run.origin).exists()
    if twin or Trace.objects.filter(project=target, trace_id__in=traces).exists():
        raise ConflictError(f"{Project.objects.get(pk=target)} has the same import, or live traces, already.")


def _copy_suite(old: Suite, target: int) -> Suite:
    """The target's suite with the same name and rows, which is stored if there is none."""
    copy = Suite(**{f.attname: getattr(old, f.attname) for f in Suite._meta.concrete_fields if not f.primary_key})
    copy.project_id, copy.examples = target, old.examples and _copy_suite(old.examples, target)
    namesakes = Suite.objects.filter(project=target, name=old.name)
    if namesakes.filter(imported=False).exists() and not namesakes.filter(digest=old.digest).exists():
        # As the latest version of somebody's suite, these rows would go to every new run of that name.
        copy.name = f"{old.name[:180]} (moved)"
    if (stored := save_version(copy, wanted=old.version)) is not copy:
        Suite.objects.filter(pk=stored.pk).update(for_training=stored.for_training and old.for_training)
        return stored
    rows = old.rows.select_related("rubric__rubric").prefetch_related("rubric__criteria").order_by("position")
    for chunk in bulk.in_chunks(rows.iterator(bulk.CHUNK)):
        own = [(row.rubric.rubric.name, row.rubric.as_values(), row.rubric.rules) for row in chunk if row.rubric]
        with working_in(target):
            rubrics = iter(store_scenario_rubrics(own))
        values = [
            (
                copy.pk,
                next(rubrics).pk if row.rubric else None,
                json.dumps(row.tags),
                *(getattr(row, n) for n in _ROW_COLUMNS),
            )
            for row in chunk
        ]
        bulk.insert(SuiteRow, ("suite_id", "rubric_id", "tags", *_ROW_COLUMNS), values, skip_conflicts=False)
    return copy


def _copy_newer_row_rubrics(run: Run, of_rows: dict[int, int]) -> dict[int, int]:
    """Copy the later versions of rows' own rubrics by which the run was graded. Returns the copies' ids by the old."""
    copies: dict[int, int] = {}
    for grading in Grading.with_previews.filter(run=run).exclude(row_rubrics=None):
        newer = {of_rows[int(old)]: new for old, new in (grading.row_rubrics or {}).items()}
        kept = keep_rubrics(newer) or {}
        copies |= {new: kept[str(own)] for own, new in newer.items()}
        Grading.with_previews.filter(pk=grading.pk).update(row_rubrics=kept)
    return copies


def _copy_rubrics(run: Run, target: int, of_rows: dict[int, int], may_curate: bool) -> dict[int, int]:
    """Give a run's gradings and settings the target's copies of their rubrics. Returns the copies' ids by the old."""
    gradings, settings = Grading.with_previews.filter(run=run), json.loads(run.settings)
    selection = None if run.is_imported else settings.get("selection")
    decided = Verdict.objects.filter(grading__run=run).values_list("criterion__version", flat=True).distinct()
    used: set[Any] = {*gradings.values_list("rubric", flat=True), selection, *set(decided).difference(of_rows)} - {None}
    copies = {}
    for old in RubricVersion.objects.filter(pk__in=used, rubric__project=run.project_id).order_by("-number"):
        name, criteria = old.rubric.name, old.as_values()
        with working_in(target):
            copy = store_foreign_version(name, old.rubric.description, old.number, criteria, old.rules)
            if may_curate and old.rubric.shared and not Rubric.objects.filter(name=name, shared=True).exists():
                Rubric.objects.filter(pk=copy.rubric_id).update(shared=True)
        gradings.filter(rubric=old).update(rubric=copy)
        copies[old.pk] = copy.pk
    if selection in copies:
        Run.objects.filter(pk=run.pk).update(settings=dumps(settings | {"selection": copies[selection]}))
    return copies


def _repoint_verdicts(run: Run, versions: dict[int, int]) -> None:
    copies: dict[tuple[int, int], int] = {}
    for chunk in bulk.in_chunks(set(versions.values())):
        found = Criterion.objects.filter(version__in=chunk).values_list("version", "position", "id")
        copies |= {(version, position): id_ for version, position, id_ in found}
    verdicts = Verdict.objects.filter(grading__run=run, criterion__isnull=False)
    rows = list(verdicts.values_list("criterion__version", "criterion__position", "id"))
    bulk.update(Verdict, ("criterion_id",), ((copies[versions[old], position], id_) for old, position, id_ in rows))
