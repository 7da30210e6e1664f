"""A run's summary: the one document that the CLI prints, the API returns and the pages draw."""

import json
from collections.abc import Sequence
from typing import Any, cast

import orjson
from django.db.models import QuerySet

from evalhub import __version__
from evalhub.display import agent_label, strategy_name
from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.core.text import dumps, plural
from evalhub.operations.summaries import Figures, RunStatus, Summary
from runs.jobs.spending import budget_in_force, estimate_warnings
from runs.jobs.stages import combine, stages_of, under
from runs.jobs.workers import missing_worker, no_worker_on, unattended_stages
from runs.models import ACTIVE, Grading, Run, Status
from runs.models.settings import protocol_of
from runs.results.cache import cached
from runs.results.coverage import covers, whole_size
from runs.results.figures import FIGURES_VERSION, compute_figures
from runs.results.lookup import all_runs, find_grading, find_run


def status_under(run: Run, grading: Grading | None) -> tuple[str, str]:
    if grading is None or grading.pk == run.grading_id:
        return run.status, run.reason
    return combine(under(stages_of(run.pk), grading.pk))


def summary_of(run_id: int, grading_id: int | None = None) -> Summary:
    """The summary of a run as it is stored now."""
    return summarise(run := find_run(run_id), find_grading(run, grading_id))


def summarise_all(runs: Sequence[Run]) -> list[Summary]:
    """The summaries of runs from `all_runs`. Only a run whose figures have changed costs queries of its own."""
    active = [run.pk for run in runs if run.is_active]
    waiting: dict[int, set[str]] = {id_: set() for id_ in active}
    for id_, queue in unattended_stages().filter(run__in=active).values_list("run", "queue") if active else ():
        waiting[id_].add(queue)
    return [summarise(run, unserved=waiting.get(run.pk)) for run in runs]


def summarise(run: Run, grading: Grading | None = None, unserved: set[str] | None = None) -> Summary:
    """A run's summary, under its primary grading, unless another is given.

    `unserved` is the queues without a worker on which it waits, if those are known already.
    """
    grading = grading or run.grading
    status, reason = status_under(run, grading)
    if unserved:
        reason = no_worker_on(unserved)
    elif status in ACTIVE and unserved is None:
        reason = missing_worker(run.pk, grading.pk if grading else None) or reason
    figures = _figures(run, grading)
    warnings = [*([reason] if reason else []), *run.notes, *(grading.notes if grading else []), *figures["warnings"]]
    ungraded = figures["finished"] - figures["errors"] - figures["scored"] - figures["grading_errors"]
    if grading and ungraded > 0 and grading.scorer:
        warnings.append(f"The source has no score for {plural(ungraded, 'rollout')}.")
    elif grading and ungraded > 0 and status not in ACTIVE and not grading.imported:
        warnings.append(f"Not graded yet: {plural(ungraded, 'finished rollout')}. Resume the run to grade them.")
        status = Status.PAUSED if status == Status.COMPLETED else status
    judge_cost, settings = None, {} if run.source else json.loads(run.settings)
    if grading and (grading.judge or grading.judge_spent_usd):
        if grading.judge_cost_known:
            judge_cost = round(grading.judge_spent_usd, 12)
        elif grading.judge_spent_usd:
            role = "extractor" if grading.settings.get("extractor") else "judge"
            warnings.append(f"The {role}'s cost is incomplete. It is at least ${grading.judge_spent_usd:.6g}.")
    payer = budget_in_force(run, grading)
    nothing_spent = run.budget_usd and (figures["cost_usd"] == 0 or not figures["model_calls"])
    is_spend_known = payer.spent_usd or payer is not run or nothing_spent
    warnings += estimate_warnings(run) + (estimate_warnings(grading.budget) if grading and grading.budget else [])
    return Summary(
        id=run.pk,
        name=run.name,
        project=run.project.name,
        status=cast(RunStatus, str(status)),
        reason=reason or None,
        model=run.model,
        agent=agent_label(settings["agent"]) if settings.get("agent") and run.model_spec else None,
        suite=str(run.suite),
        protocol=_protocol_under(run, grading),
        imported_from=run.source["format"] if run.source else None,
        url=run.get_absolute_url(),
        grading=grading.pk if grading else None,
        grader=str(grading) if grading else None,
        reference_free=bool(grading and grading.is_reference_free),
        strategy=strategy_name(settings) if settings else None,
        attempts=settings.get("attempts"),
        uses_feedback=bool(settings.get("uses_feedback")),
        extractor=grading.judge if grading and grading.settings.get("extractor") else None,
        scenarios=run.scenarios,
        suite_scenarios=whole_size(run)[0],
        rollouts=run.size,
        covers=covers(run, figures),
        judge_cost_usd=judge_cost,
        budget_usd=payer.budget_usd,
        spent_usd=round(payer.spent_usd, 12) if is_spend_known else None,
        estimated_usd=round(payer.estimated_usd, 12),
        created_at=run.created_at,
        owner=run.owner_name or None,
        labels=run.labels,
        git=run.git,
        archived=run.archived,
        rerun_of=run.rerun_of_id,
        trial=run.is_trial,
        warnings=warnings,
        **{name: figures[name] for name in Figures.model_fields.keys() & figures.keys() - {"warnings"}},
    )


def _protocol_under(run: Run, grading: Grading | None) -> RunProtocol | None:
    """A run's protocol, with the grader of the grading that it is read under."""
    protocol = protocol_of(run)
    if protocol and run.is_trial and not protocol.subsets and not protocol.differences(RunProtocol()):
        return None  # it only chose the trial's rows
    if not protocol or not grading:
        return protocol
    return protocol.model_copy(
        update={"grader": grading.name, "grader_options": grading.settings.get("grader_options") or {}}
    )


def _figures(run: Run, grading: Grading | None) -> dict[str, Any]:
    """A run's cached figures. The primary grading's are stored with the run too, so that they outlast the process."""
    is_primary = (grading.pk if grading else None) == run.grading_id
    if is_primary and (stored := _stored(run.figures, run.revision)):
        return stored

    def compute() -> dict[str, Any]:
        figures = compute_figures(run, grading)
        if is_primary and not run.is_active:
            stamped = dumps(figures | {"stamp": _stamp(run.revision)})
            Run.objects.filter(pk=run.pk, revision=run.revision).update(figures=stamped)
        return figures

    return cached(("figures", grading and grading.pk), [run], compute)


def figures_of(runs: QuerySet[Run]) -> dict[int, dict[str, Any]]:
    """The runs' figures by id, in their order. A run is loaded only if its stored figures are out of date."""
    stored = {id_: _stored(text, revision) for id_, text, revision in runs.values_list("id", "figures", "revision")}
    others = all_runs().in_bulk([id_ for id_, figures in stored.items() if not figures])
    found = stored | {id_: _figures(run, run.grading) for id_, run in others.items()}
    return {id_: figures for id_, figures in found.items() if figures}


def _stored(text: str, revision: int) -> dict[str, Any] | None:
    figures: dict[str, Any] = orjson.loads(text or "{}")
    return figures if figures.get("stamp") == _stamp(revision) else None


def _stamp(revision: int) -> str:
    return f"{__version__} v{FIGURES_VERSION} {revision}"
