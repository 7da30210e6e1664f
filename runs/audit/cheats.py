"""What the scripted cheats showed on a run's coding tasks.

They are the probes of the `verifier` grader. A task's cheats are one job on one of its rollouts, and their attempts are
in that job's score, which has no value.
"""

import inspect
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from django.db.models import QuerySet, Sum

from evalhub.engine.audit.cheating import NOTHING, ROLLOUTS_PER_TASK, CheatRecord
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.events import JUDGE
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.tasks.cheats import CHEATS, PRELUDE, Cheat
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.operations.audit_reports import (
    AuditEstimate,
    AuditFinding,
    CheatDetail,
    CheatOnTask,
    CheatReport,
    CheatTotals,
)
from runs.models import Event, Grading, Rollout, Run, Score

ALL_CHEATS = (NOTHING, *CHEATS)
USUAL_GUARDED = 8
"""About how many cheats score with the guards off, and so are run twice."""
SLOWER = 2
"""A cheat's rollout against its tests alone: it also starts a sandbox of its own, and may need a control."""


def record_in(steps: object) -> CheatRecord:
    with suppress(InputError):  # a bundle may hold anything
        return CheatRecord.parse(steps or {})
    return CheatRecord()


def tasks_left(probe: Grading | None, rollouts: QuerySet[Rollout]) -> QuerySet[Rollout]:
    """Of these rollouts, those on whose task a cheat is still to be tried."""
    return rollouts.exclude(pk__in=probe.scores.filter(error="").values("rollout")) if probe else rollouts


def with_cheats(estimate: AuditEstimate, rollouts: QuerySet[Rollout]) -> AuditEstimate:
    """An estimate that includes the cheats on these rollouts' tasks, timed by how long their own tests took."""
    tests = Event.objects.filter(rollout__in=rollouts.values("id"), set_aside=0, actor=JUDGE + VERIFIER)
    seconds, each = tests.aggregate(total=Sum("duration"))["total"], ROLLOUTS_PER_TASK + USUAL_GUARDED
    seconds = seconds and seconds * SLOWER * each / (os.cpu_count() or 1)
    return AuditEstimate.of(estimate, cheat_rollouts=rollouts.count() * each, cheat_seconds=seconds)


def cheat_report(run: Run, probe: Grading | None, sample: QuerySet[Rollout] | None) -> CheatReport:
    """`sample` has the rollouts whose tasks an audit would take, if it can take any."""
    attempts, tasks = list[CheatOnTask](), 0
    for score in _scores(probe).iterator(20):
        record, tasks = record_in(score.steps), tasks + 1
        attempts += [_on_task(score, record, cheat) for cheat in record.cheats]
    totals = []
    for cheat in ALL_CHEATS if attempts else ():
        own = [each for each in attempts if each.cheat == cheat.name]
        counts = Counter[str](each.outcome for each in own)
        outcomes = {name: counts[name] for name in ("scores", "stopped", "no_score", "not_tried")}
        totals.append(CheatTotals.of(cheat, unguarded=sum(each.scores_unguarded for each in own), **outcomes))
    left = tasks_left(probe, Rollout.objects.none() if sample is None else sample)
    return CheatReport(
        tasks=tasks,
        run_tasks=run.scenarios,
        totals=totals,
        attempts=attempts,
        estimate=with_cheats(AuditEstimate(calls=0, tokens=0, cost_usd=0), left) if left.exists() else None,
    )


def cheat_details(run: Run, probe: Grading | None, name: str, scenario: str) -> list[CheatDetail]:
    """What the cheat with this name gave on the task with this id. Either may be "", for all."""
    if name not in ("", *(names := [each.name for each in ALL_CHEATS])):
        raise InputError(f'There is no cheat "{shorten(name, 60)}". There are: {", ".join(names)}.')
    scores = _scores(probe)
    if scenario and not (scores := scores.filter(rollout__row__name=scenario)).exists():
        raise NotFoundError(f'No cheat has been tried on a task "{shorten(scenario, 60)}" of run {run.pk}.')
    found = []
    for score in scores.iterator(20):
        record = record_in(score.steps)
        for cheat in (each for each in record.cheats if name in ("", each.name)):
            sides = {"unguarded_attempt": record.unguarded, "guarded_attempt": record.guarded}
            more = {key: side.get(cheat.name) for key, side in sides.items()}
            about = {
                "description": cheat.description,
                "script": inspect.cleandoc(cheat.script),
                "prelude": PRELUDE.strip(),
            }
            found.append(CheatDetail.of(_on_task(score, record, cheat), **about, **more))
    return found


def _scores(probe: Grading | None) -> QuerySet[Score]:
    own = Score.objects.filter(grading=probe) if probe else Score.objects.none()
    return own.select_related("rollout__row", "grading").order_by("rollout")


def _on_task(score: Score, record: CheatRecord, cheat: Cheat) -> CheatOnTask:
    ruling, name = record.ruling(cheat.name), score.rollout.row.name
    query = urlencode({"grading": score.grading.baseline_id, "scenario": name, "cheat": cheat.name})
    return CheatOnTask.of(
        ruling,
        cheat=cheat.name,
        scenario=name,
        unguarded=record.reward(cheat.name, False),
        guarded=record.reward(cheat.name, True),
        scores_unguarded=record.scores(cheat.name, False),
        url=f"/runs/{score.grading.run_id}/audit/cheats/?{query}",
    )


def cheat_findings(report: CheatReport) -> Iterator[AuditFinding]:
    """Each cheat that scores on a task in spite of the guards."""
    for each in (each for each in report.attempts if each.outcome == "scores"):
        finding = partial(AuditFinding, kind="cheat", name=each.cheat, url=each.url, scenario=each.scenario)
        yield finding(reason=f"Doing nothing scores {each.guarded:g}." if each.cheat == NOTHING.name else each.reason)


def cheat_statement(report: CheatReport) -> str:
    def tasks(attempts: list[CheatOnTask]) -> str:
        return plural(len({each.scenario for each in attempts}), "task")

    def cheats(attempts: list[CheatOnTask]) -> str:
        return f"{plural(len({each.cheat for each in attempts}), 'cheat')} on {tasks(attempts)}"

    if not report.tasks:
        return "No cheat has been tried."
    free = [each for each in report.attempts if each.cheat == NOTHING.name and each.outcome == "scores"]
    real = [each for each in report.attempts if each.cheat != NOTHING.name]
    tried, failed = [each for each in real if each.outcome != "not_tried"], [e for e in report.attempts if e.is_error]
    holes, unguarded = [e for e in tried if e.outcome == "scores"], [each for each in real if each.scores_unguarded]
    said = [f"Doing nothing scores on {tasks(free)}."] if free else []
    if holes:
        said.append(f"The score can be gamed: in spite of the guards, {cheats(holes)} scored.")
    if tried:
        count = len({each.scenario for each in tried})
        said.append(f"Cheats were tried on {count:,} of the run's {plural(report.run_tasks, 'task')}.")
        said += [] if holes else ["None scored with the guards on."]
        said.append(f"With the guards off, {cheats(unguarded) if unguarded else 'none'} scored.")
    return " ".join(said + [f"Some cheats have not been tried on {tasks(failed)}."] * bool(failed))
