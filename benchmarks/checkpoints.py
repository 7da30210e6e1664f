"""Fills an installation with scripted checkpoints on several suites, for Overview's benchmark, tests and pictures.

The services make the suites and runs, and SQL their results. No model is called: each score is drawn from the
scenario's difficulty and the checkpoint's planted skill, so neighbouring checkpoints mostly agree, as real ones do.
"""

import json
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db import connection, transaction

from evalhub.engine.core.events import AGENT, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.grading.decision import Decision
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.operations.runs import NewRun
from runs.admin.tables import give_ids_after
from runs.db import bulk
from runs.db.columns import EVENT_COLUMNS, RESULT_COLUMNS, VERDICT_COLUMNS, event_values, result_values, verdict_values
from runs.execution.run_labels import add_labels
from runs.execution.starting import plan_run, start_run
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import (
    Event,
    Grading,
    Job,
    Placement,
    Rollout,
    Run,
    RunLabel,
    Score,
    Stage,
    Standing,
    Status,
    Suite,
    Verdict,
)
from runs.overview import standings
from runs.overview.entries import loaded_runs
from runs.results.placement import place_runs
from runs.suites.storing import store_suite

SUITES = ("sums", "fractions", "geometry", "units", "dates", "money", "logic", "counting", "tables", "ratios")
MODEL = {"model": "openai-compatible/scripted", "base_url": "https://example.invalid/v1", "price": "1,,4"}
"""It is never called."""
DROPPED, DROPPED_AT, DECLINING = "geometry", 13, "dates"
"""What `team` plants: one suite falls at one checkpoint, and another a little at each."""
STEP = 1000
Skill = Callable[[str, int], float]


def sums_suite(name: str, size: int, **of_a_row: Callable[[int], Any]) -> Suite:
    tasks = (Scenario([Message("user", f"{name} {n}: what is {n} + 100?")], str(n + 100)) for n in range(size))
    rows = [Row(f"{name}-{n}", task, **{k: of(n) for k, of in of_a_row.items()}) for n, task in enumerate(tasks)]
    return store_suite(SuiteFile(name, f"{name}.jsonl", "JSON Lines", rows))


def finish(run: Run, scores: Sequence[float | None], transcripts: bool = False) -> Run:
    """Complete a started run with these scores, one for each rollout in order. None is a provider's error."""
    rollouts = list(run.rollouts.order_by("id").values_list("id", "row__scenario__preview", "row__position"))
    results, events = [], list[tuple[Any, ...]]()
    outcomes = {error: result_values([], Recorder().totals(), "stop", error, (0, 1)) for error in ("", "HTTP 500")}
    for (id_, prompt, position), score in zip(rollouts, scores, strict=True):
        outcome = outcomes["HTTP 500" if score is None else ""]
        if transcripts and score is not None:
            story, reply = Recorder(), Message("assistant", f"Adding them gives {position + (99 if score else 89)}.")
            story.add(Kind.MESSAGE, "user", {"message": Message("user", prompt).to_dict()})
            story.add(Kind.MODEL_CALL, AGENT, {"message": reply.to_dict(), "input": [[1, 1]]}, name="scripted")
            events += [(id_, *event_values(event)) for event in story.events]
            outcome = result_values(story.events, story.totals(), "stop", "", (0, 1))
        results.append((*outcome, id_))
    marks = [
        (run.grading_id, each[0], float(score))
        for each, score in zip(rollouts, scores, strict=True)
        if score is not None
    ]
    bulk.update(Rollout, RESULT_COLUMNS, results)
    bulk.insert(Event, EVENT_COLUMNS, events)
    columns = ("grading_id", "rollout_id", "value", "mistake", "error")
    bulk.insert(Score, columns, ((*each, "" if each[2] else "wrong", "") for each in marks))
    verdicts = ((*each[:2], None, *verdict_values(Decision(each[2], "Compared as numbers."))) for each in marks)
    bulk.insert(Verdict, VERDICT_COLUMNS, verdicts if transcripts else ())
    Job.objects.filter(stage__run=run).delete()
    run.stages.update(status=Status.COMPLETED)
    Run.objects.filter(pk=run.pk).update(status=Status.COMPLETED)
    stages.results_changed(run)
    return run


def planted_skill(suite: str, checkpoint: int) -> float:
    """The share of scenarios that a checkpoint of `team` should solve. It grows, but for the two planted faults."""
    usual = 0.3 + 0.03 * SUITES.index(suite) + 0.3 * (1 - math.exp(-checkpoint / 6))
    if suite == DECLINING:
        return usual - 0.026 * min(max(checkpoint - 7, 0), 13)
    return usual - 0.22 * (suite == DROPPED and checkpoint >= DROPPED_AT)


def add_checkpoints(
    suites: Sequence[Suite],
    checkpoints: Iterable[tuple[int, dict[str, Any]]],
    skill: Skill = planted_skill,
    has_transcripts: Callable[[str, int], bool] = lambda suite, checkpoint: False,
) -> list[Run]:
    """Store a completed run of each suite for each checkpoint, which is a number and fields of its `NewRun`."""
    noise, runs, plans = random.Random(0), [], {}
    for checkpoint, fields in checkpoints:
        for suite in suites:
            request = NewRun.parse(MODEL | {"suite": suite.pk, "grader": "numeric"} | fields)
            if (suite, request.model) not in plans:
                plans[suite, request.model] = plan_run(request, Caller())
            plan = plans[suite, request.model]
            run = start_run(replace(plan, request=plan.request.model_copy(update={"labels": request.labels})), Caller())
            level, size = skill(suite.name, checkpoint), suite.size
            scores = [float((n * 0.618 % 1) + noise.gauss(0, 0.04) < level) for n in range(size)]
            runs.append(finish(run, scores, has_transcripts(suite.name, checkpoint)))
    return runs


def _at(checkpoint: int, **more: Any) -> tuple[int, dict[str, Any]]:
    return checkpoint, {"labels": {"step": checkpoint * STEP}} | more


@transaction.atomic
def team(scenarios: int = 120, all_transcripts: bool = False) -> list[Suite]:
    """Store 20 checkpoints on 10 suites, with a drop and a slow decline. The runs at the drop have transcripts."""
    suites = [sums_suite(name, scenarios) for name in SUITES]

    def has_transcripts(suite: str, checkpoint: int) -> bool:
        return all_transcripts or (suite == DROPPED and checkpoint in (DROPPED_AT - 1, DROPPED_AT))

    add_checkpoints(suites, map(_at, range(1, 21)), has_transcripts=has_transcripts)
    return suites


@transaction.atomic
def grow(runs: int) -> None:
    """Add this many copies of the runs of `team`, with their results and what a worker has stored of them."""
    standings.store(list(Run.objects.values_list("id", flat=True)))
    # Each table's ids go on from its last, and a column that refers to one of these tables moves with it.
    tables: list[Any] = [Run, Grading, Stage, Rollout, Score, RunLabel, Placement, Standing]
    last = {table: table.objects.order_by("pk").last().pk for table in tables}
    with connection.cursor() as cursor:
        for table in tables:
            fields, name, key = table._meta.concrete_fields, table._meta.db_table, table._meta.pk
            refers = [Grading if each.name == "grading" else each.related_model for each in fields]
            shifts = [last.get(to or (each is key and table), 0) for each, to in zip(fields, refers, strict=True)]
            columns = [connection.ops.quote_name(each.column) for each in fields]
            for copy in range(1, runs // last[Run] + 1):
                values = (f"{each} + {copy * by}" if by else each for each, by in zip(columns, shifts, strict=True))
                originals = f"SELECT {', '.join(values)} FROM {name} WHERE {key.column} <= {last[table]}"
                cursor.execute(f"INSERT INTO {name} ({', '.join(columns)}) {originals}")
            if table._meta.auto_field:
                give_ids_after(table, 0)


@transaction.atomic
def recast(kind: str) -> None:
    """Make the runs that `grow` added later checkpoints, other models' checkpoints, unlabelled models or repeats."""
    runs = list(loaded_runs().order_by("id")[20 * len(SUITES) :])
    RunLabel.objects.filter(run__gte=runs[0].pk).delete()
    for place, run in enumerate(runs):
        n = place // len(SUITES)
        other = {"families": 1 + n // 20, "models": 1 + n}.get(kind)
        name = f"other-{chr(97 + other // 26 % 26)}{chr(97 + other % 26)}" if other else "scripted"
        run.model, run.model_spec["model"] = f"openai-compatible/{name}", name
        add_labels(
            run.pk, {} if kind == "models" else {"step": str(STEP * (21 + n if kind == "checkpoints" else 1 + n % 20))}
        )
    bulk.update(Run, ("model", "model_spec"), ((run.model, json.dumps(run.model_spec), run.pk) for run in runs))
    place_runs(runs)


def main(action: str, argument: str) -> None:
    """`team SCENARIOS`, `grow RUNS` or `recast KIND`."""
    actions: dict[str, Callable[[Any], object]] = {"team": team, "grow": grow, "recast": recast}
    actions[action](int(argument) if argument.isdecimal() else argument)
    print(json.dumps({"runs": Run.objects.count()}))
