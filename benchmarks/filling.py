"""Fills the installation that the environment names, for `benchmarks.pages` and `exports`. The services make the suites
and runs, and SQL their results, from a stock of transcripts.

For the pages, a fifth of the finished rollouts are in runs of 40, and the rest in three large runs, one half done.
"""

import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, product
from typing import Any

from django.db import connection, transaction
from django.db.models import Max

from benchmarks.pages import COMMON, OLD, RARE, UNCOMMON
from evalhub.engine.core import events
from evalhub.engine.core.bodies import ModelCallBody, ToolCallBody
from evalhub.engine.core.event_text import full_text
from evalhub.engine.core.events import Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.core.words import spaced_words
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.grading.decision import Decision
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.operations.runs import NewRun
from runs.db import bulk
from runs.db.columns import EVENT_COLUMNS, RESULT_COLUMNS, VERDICT_COLUMNS, event_values, result_values, verdict_values
from runs.execution.starting import create_run
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Job, Rollout, Run, Score, Status, Suite, Verdict
from runs.search.dialects import word_index
from runs.suites.storing import store_suite

SMALL_RUN, SAMPLES, STORIES, RARE_ROLLOUTS = 40, 2, 500, 5
_chance = random.Random(0)
_WORDS = [COMMON, *map("".join, product("bdgklmnprst", "aeiou", "bdgklmnprst", "aeiou", "lnrst"))]
_WORDS[250] = UNCOMMON
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def _text() -> str:
    return " ".join(_chance.choices(_WORDS, cum_weights=_ZIPF, k=20))


def _story(seed: int, extra: str) -> Recorder:
    """A transcript of ten events: a question, four calls of a tool, and an answer."""
    _chance.seed(seed)
    story = Recorder()
    story.add(Kind.MESSAGE, "user", {"message": Message("user", f"{_text()} {extra}").to_dict()})
    for turn in range(5):
        usage = Usage(_chance.randrange(100, 900), 0, 0, _chance.randrange(10, 200), 0)
        metered = {"usage": usage, "cost": Cost((usage.total or 0) / 1e6), "duration": _chance.random()}
        body: ModelCallBody = {"message": Message("assistant", _text()).to_dict(), "input": [[1, len(story.events)]]}
        story.add(Kind.MODEL_CALL, events.AGENT, body, name="scripted", **metered)
        if turn < 4:
            call: ToolCallBody = {"id": str(turn), "arguments": "{}", "result": _text()}
            story.add(Kind.TOOL_CALL, events.AGENT, call, name=_chance.choice(("read", "write", "look")), duration=0.1)
    return story


def _suite(size: int) -> Suite:
    tasks = (Scenario([Message("user", f"Task {n}: {_text()}")], str(4 + n % 2)) for n in range(size))
    rows = [Row(f"task-{n}", task, tags=[f"topic-{n % 8}"]) for n, task in enumerate(tasks)]
    return store_suite(SuiteFile(f"tasks-{size}", "benchmark", "JSON Lines", rows))


def _finish(run: Run, count: int, results: list[tuple[Any, ...]]) -> list[int]:
    """Give a run's first `count` rollouts results and scores, pause the rest, and return the ids of the first."""
    ids = list(run.rollouts.order_by("id").values_list("id", flat=True)[:count])
    bulk.update(Rollout, RESULT_COLUMNS, ((*results[id_ % STORIES], id_) for id_ in ids))
    scores = [(run.grading_id, id_, float(_chance.random() < 0.7)) for id_ in ids]
    columns = ("grading_id", "rollout_id", "value", "mistake", "error")
    bulk.insert(Score, columns, ((*each, "" if each[2] else "wrong", "") for each in scores))
    said = [verdict_values(Decision(value, "Compared as numbers.")) for value in (0.0, 1.0)]
    bulk.insert(Verdict, VERDICT_COLUMNS, ((grading, id_, None, *said[int(value)]) for grading, id_, value in scores))
    Job.objects.filter(stage__run=run, rollout__lte=ids[-1]).delete()
    stages.settle(run)
    stages.stop(run.stages.all(), Status.PAUSED, "Half done.")
    stages.settle(run)
    return ids


def _add_events(stories: list[Recorder], told: list[tuple[int, int]]) -> None:
    """Store and index the events of rollouts. `told` has each one's id, and its index in `stories`."""
    columns, index = ", ".join(EVENT_COLUMNS[1:]), word_index()
    steps: list[tuple[Any, ...]] = [
        (number, index.stored(spaced_words(full_text(event))), *event_values(event))
        for number, story in enumerate(stories)
        for event in story.events
    ]
    with connection.cursor() as cursor:
        shape = f"SELECT CAST(0 AS integer) AS story, words, {columns} FROM runs_event, runs_passage LIMIT 0"
        cursor.execute(f"CREATE TEMP TABLE step AS {shape}")
        cursor.executemany(f"INSERT INTO step VALUES ({', '.join(['%s'] * len(steps[0]))})", steps)
        cursor.execute("CREATE INDEX step_by_story ON step (story, seq)")
        cursor.execute("CREATE TEMP TABLE told (id bigint PRIMARY KEY, story integer)")
        cursor.executemany("INSERT INTO told VALUES (%s, %s)", told)
        # SQLite takes the tables of a cross join in the order given.
        cursor.execute(
            f"INSERT INTO runs_event (rollout_id, {columns}) "
            f"SELECT id, {columns} FROM told CROSS JOIN step WHERE step.story = told.story ORDER BY id, seq"
        )
        cursor.execute(
            "INSERT INTO runs_passage (event_id, rollout_id, part, words) SELECT e.id, e.rollout_id, 0, words "
            "FROM runs_event e CROSS JOIN told CROSS JOIN step "
            "WHERE told.id = e.rollout_id AND step.story = told.story AND step.seq = e.seq ORDER BY e.id"
        )


@contextmanager
def _in_bulk() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with transaction.atomic():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_get_indexdef('runs_words'::regclass)")
        [word_index_again] = cursor.fetchone()
        # A replica checks no foreign keys.
        cursor.execute("DROP INDEX runs_words; SET session_replication_role = replica; SET work_mem = '256MB'")
        with transaction.atomic():
            yield
        cursor.execute("SET maintenance_work_mem = '512MB'")
        cursor.execute(word_index_again)
        cursor.execute("VACUUM ANALYZE")  # as autovacuum soon would. Nothing analyses a SQLite file.


def fill(rollouts: int, base_url: str, per_minute: int) -> dict[str, Any]:
    """Store the runs for the pages' benchmark, and return the ids that its URLs need."""
    large = int(rollouts * 0.32)
    stories = [*(_story(seed, extra) for extra in ("", OLD) for seed in range(STORIES)), _story(0, RARE)]
    results = [result_values(story.events, story.totals(), "stop", "", (0, 1)) for story in stories[:STORIES]]
    model = {"model": "openai-compatible/scripted", "base_url": base_url, "price": {"input": 1, "output": 1}}
    request = model | {"grader": "numeric", "samples": SAMPLES, "requests_per_minute": per_minute, "concurrency": 8}
    told: list[tuple[int, int]] = []
    with _in_bulk():
        few, many = _suite(SMALL_RUN // SAMPLES), _suite(large // SAMPLES)
        plan = [(few, SMALL_RUN)] * (rollouts // 5 // SMALL_RUN) + [(many, large), (many, large), (many, large // 2)]
        for number, (suite, count) in enumerate(plan, -len(plan)):
            run = create_run(NewRun.parse(request | {"suite": suite.pk}), Caller())
            told += [(id_, id_ % STORIES + STORIES * (number == -3)) for id_ in _finish(run, count, results)]
        for place in range(0, len(told), len(told) // RARE_ROLLOUTS):
            told[place] = (told[place][0], len(stories) - 1)
        _add_events(stories, told)
    writing, newer, older = Run.objects.order_by("-id").values_list("id", flat=True)[:3]
    last = Rollout.objects.filter(run=newer).aggregate(last=Max("id"))["last"]
    return {"older": older, "newer": newer, "writing": writing, "rollout": last - large // 2}


def one_run(rollouts: int) -> Run:
    """Store a finished and graded run of one call a rollout."""
    stories = [_story(seed, "") for seed in range(STORIES)]
    results = [result_values(story.events, story.totals(), "stop", "", (0, 1)) for story in stories]
    for story in stories:
        del story.events[2:]
    model = {"model": "openai-compatible/scripted", "base_url": "https://example.invalid/v1"}  # it is never called
    with _in_bulk():
        request = model | {"suite": _suite(rollouts // 2).pk, "grader": "numeric", "samples": 2}
        run = create_run(NewRun.parse(request), Caller())
        _add_events(stories, [(id_, id_ % len(stories)) for id_ in _finish(run, rollouts, results)])
    run.refresh_from_db()
    return run


def main(rollouts: str, base_url: str, per_minute: str) -> None:
    print(json.dumps(fill(int(rollouts), base_url, int(per_minute))))
