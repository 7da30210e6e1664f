"""The failure modes of some runs, and their scanners' findings side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, QuerySet

from evalhub.engine.audit.modes import names_of
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.stats.estimate import Estimate, wilson
from evalhub.operations.audit_reports import (
    AuditsAcrossRuns,
    FailureMode,
    FailureModes,
    ModeInRun,
    ScannerInRuns,
    SortedRun,
)
from evalhub.operations.audits import CompareAudits
from evalhub.operations.summaries import Score
from runs.audit.findings import scanner_results
from runs.jobs.caller import Caller
from runs.models import Grading, Purpose, Run
from runs.results.audit_verdicts import latest
from runs.results.filters import NO_KIND
from runs.results.lookup import find_runs
from runs.results.rollouts import with_outcome, with_scores

BY_GRADER = "grader"
MAX_MODES = 50


def failures_of(run: Run, grading: Grading | None) -> QuerySet[Any]:
    return with_outcome(with_scores(run.rollouts.filter(parent=None), grading), "failed", grading)


def failure_modes(runs: Sequence[tuple[Run, Grading | None]], taxonomy: str = "") -> FailureModes:
    """A row for each mode, with a cell for each run. A share is of the run's failures that have been sorted."""
    passes = latest(Purpose.MODES).filter(run__in=[run for run, _ in runs]).select_related("rubric__rubric")
    sorts = {(each.run_id, each.rubric.rubric.name): each for each in passes.order_by("id") if each.rubric}
    choices = [*dict.fromkeys(name for _, name in reversed(sorts)), BY_GRADER]
    if (taxonomy := taxonomy or choices[0]) not in choices:
        raise NotFoundError(f'No failure here has been sorted by "{taxonomy}". There are: {", ".join(choices)}.')
    texts: dict[str, str] = {}
    columns, cells = [], []
    for run, grading in runs:
        failed, sort = failures_of(run, grading), sorts.get((run.pk, taxonomy))
        counts, filters = Counter[str](), dict[str, dict[str, Any]]()
        if taxonomy == BY_GRADER:
            counts.update({kind or NO_KIND: n for kind, n in failed.values_list("mistake").annotate(n=Count("id"))})
            filters = {kind: {"mistake": kind} for kind in counts}
            texts |= {kind: "The grader gives no kind of mistake." * (kind == NO_KIND) for kind in counts}
        elif sort and sort.rubric:
            chosen = sort.verdicts.filter(value=1, reviewer="", rollout__in=failed.values("id"))
            found, modes = dict(chosen.values_list("criterion").annotate(Count("id"))), sort.rubric.criteria.all()
            for name, mode in zip(names_of(sort.rubric.as_values()), modes, strict=True):
                counts[name], filters[name], texts[name] = found.get(mode.pk, 0), {"mode": mode.pk}, mode.text
        under = {"grading": grading.pk} if grading and grading.pk != run.grading_id else {}
        links = {name: urlencode({"outcome": "failed"} | own | under) for name, own in filters.items()}
        cells.append((run, counts, links))
        figures = {"grading": sort.pk if sort else None, "failed": failed.count(), "sorted": counts.total()}
        columns.append(SortedRun.of(run, **figures))
    order = sorted(texts, key=lambda name: (-sum(counts[name] for _, counts, _ in cells), name))[:MAX_MODES]
    rows = [FailureMode(name=name, text=texts[name], runs=[_cell(name, *each) for each in cells]) for name in order]
    return FailureModes(taxonomy=taxonomy, taxonomies=choices, runs=columns, modes=rows)


def _cell(name: str, run: Run, counts: Counter[str], links: dict[str, str]) -> ModeInRun:
    total, count = counts.total(), counts[name]
    share = Estimate(count / total, None, *wilson(count / total, total)) if total else Estimate()
    url = f"{run.get_absolute_url()}?{links[name]}#rollouts" if count else None
    return ModeInRun(run=run.pk, rollouts=count, share=Score.of(share), url=url)


def across_runs(request: CompareAudits, caller: Caller) -> AuditsAcrossRuns:
    runs = find_runs(request.run)
    rows = [{each.name: each for each in scanner_results(run, run.grading)} for run in runs]
    names = dict.fromkeys(name for own in rows for name in own)
    scanners = [ScannerInRuns(name=name, runs=[own.get(name) for own in rows]) for name in names]
    return AuditsAcrossRuns.of(failure_modes([(run, run.grading) for run in runs], request.taxonomy), scanners=scanners)
