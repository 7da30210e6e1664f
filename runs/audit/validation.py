"""What may be wrong with a suite's scenarios. Nothing here calls a model or is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple, get_args

from django.db.models import F

from evalhub.engine.audit.cues import FORMAT as CUED
from evalhub.engine.audit.overlap import Task, duplicates, overlaps
from evalhub.engine.core.text import digest, plural
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.reading.reader import final_words
from evalhub.engine.grading.voting import answer_of
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.suite_audits import ScenarioFlag, SuiteValidation, TaskFlag, ValidateSuite
from runs.audit.task_validation import task_validation
from runs.db import bulk
from runs.execution.grading_plans import row_values
from runs.execution.task_checks import TaskChecks, check_tasks
from runs.jobs.caller import Caller
from runs.models import ACTIVE, Rollout, Run, Suite, SuiteRow, Verdict, without_steps
from runs.models.settings import CONTROL_MODELS
from runs.results.lookup import all_runs
from runs.results.rollouts import ROUNDING
from runs.results.transcripts import last_replies
from runs.suites.storing import find_suite

MAX_RUNS = 20
SOUNDNESS = "soundness"


class Flagged(NamedTuple):
    position: int
    kind: str
    reason: str
    rollout: int | None = None
    set_aside: bool = False

    @property
    def url(self) -> str | None:
        return Rollout(pk=self.rollout).get_absolute_url() if self.rollout else None


class Attempt(NamedTuple):
    rollout: int
    score: float
    is_solved: bool


Attempts = dict[Run, dict[str, list[Attempt]]]
"""Each run's scored rollouts, by the scenario's key."""


def check_key(key: str) -> str:
    """The key of the row that asks a model whether the row with this key is sound."""
    return digest([SOUNDNESS, key])


def validate(request: ValidateSuite, caller: Caller) -> SuiteValidation:
    suite = find_suite(request.suite)
    places = suite.rows.order_by("position").values_list("position", "name", "key", "scenario__preview")
    rows = {position: (name, key, preview) for position, name, key, preview in places}
    keys, results = {position: key for position, (_, key, _) in rows.items()}, _results(suite)
    others, checks = [find_suite(name) for name in request.against], _checks(keys, suite.project_id)
    flags = [*_unsolved(keys, results), *_disputed(suite, keys, results), *_repeated(suite, others)]
    flags += [Flagged(n, "mismatch", each.reason, each.rollout_id) for n, each in checks.items() if each.value == 0]
    controls = check_tasks(suite.rows.all(), request.part(WorldOptions), caller)
    flags += _of_tasks(controls)
    counts, tasks = Counter(flag.kind for flag in flags), task_validation(controls) if controls.tasks else None
    looked: dict[str, object] = {
        "unsolved": results,
        "disputed": len(results) > 1,
        "duplicate": True,
        "overlap": others,
        "mismatch": checks,
    }
    if tasks:
        looked = {kind: tasks.runs or kind == "no-solution" for kind in get_args(TaskFlag)} | looked
    checking = all_runs().filter(grading__grader=SOUNDNESS, suite__source=suite.reference).first()
    return SuiteValidation(
        suite=suite.pk,
        scenarios=suite.size,
        runs=sorted(run.pk for run in results),
        against=[other.reference for other in others],
        checked=len(checks),
        checking_run=checking.pk if checking else None,
        counts={kind: counts[kind] if is_looked_for else None for kind, is_looked_for in looked.items()},
        flags=[
            ScenarioFlag.of(flag, scenario=rows[flag.position][0], input=rows[flag.position][2])
            for flag in sorted(flags, key=lambda flag: flag[:2])
        ],
        tasks=tasks,
    )


def _of_tasks(controls: TaskChecks) -> Iterator[Flagged]:
    for task in controls.tasks:
        kinds = task.set_aside_for
        yield from (Flagged(task.row.position, *fault, set_aside=fault.kind in kinds) for fault in task.faults())


def _results(suite: Suite) -> Attempts:
    """The attempts at a suite's scenarios in the latest runs of any suite that has some of them."""
    own = suite.rows.values("key")
    sharing = SuiteRow.objects.filter(key__in=own).values("suite")
    runs = without_steps(all_runs()).filter(suite__in=sharing, is_trial=False).exclude(status__in=ACTIVE)
    runs = runs.exclude(model__in=CONTROL_MODELS)
    results: Attempts = {}
    for run in runs.exclude(grading=None)[:MAX_RUNS]:
        if (grading := run.grading) and not grading.ranks and not grading.is_reference_free:
            # Without a threshold, any credit at all shows that the scenario can be done.
            mark = ROUNDING if grading.threshold is None else grading.threshold - ROUNDING
            found, scored = defaultdict(list), grading.scores.filter(rollout__row__key__in=own).exclude(value=None)
            for key, rollout, value in scored.order_by("rollout").values_list("rollout__row__key", "rollout", "value"):
                found[key].append(Attempt(rollout, value or 0.0, (value or 0.0) >= mark))
            results |= {run: dict(found)} if found else {}
    return results


def _unsolved(keys: dict[int, str], results: Attempts) -> Iterator[Flagged]:
    for position, key in keys.items():
        tries = [each for own in results.values() for each in own.get(key, ())]
        if len(tries) > 1 and not any(each.is_solved for each in tries):
            runs = plural(sum(key in own for own in results.values()), "run")
            reason = f"None of {len(tries):,} rollouts in {runs} solved it."
            yield Flagged(position, "unsolved", reason, tries[0].rollout)


def _strong(results: Attempts) -> list[Run]:
    """The better half of the runs, and two at least. Where models differ, each counts once."""
    ranked = sorted(results, key=lambda run: -fmean(fmean(r.score for r in each) for each in results[run].values()))
    bests = [run for n, run in enumerate(ranked) if all(run.model != other.model for other in ranked[:n])]
    ranked = bests if len(bests) > 1 else ranked
    return ranked[: max((len(ranked) + 1) // 2, 2)]


def _disputed(suite: Suite, keys: dict[int, str], results: Attempts) -> Iterator[Flagged]:
    strong = _strong(results)
    targets = dict(suite.rows.exclude(scenario__target_preview="").values_list("position", "scenario__target_preview"))
    tries = {key: [results[run][key] for run in strong if key in results[run]] for key in map(keys.get, targets) if key}
    failed = {key: own for key, own in tries.items() if len(own) > 1 and not any(r.is_solved for rs in own for r in rs)}
    name = strong[0].grading.grader if strong and strong[0].grading else ""
    grader = graders.get(name)() if name in graders.names() and graders.get(name).reads_answers else None
    key_of = {each.rollout: key for key, own in failed.items() for tried in own for each in tried}
    rows = (row for row in suite.rows.select_related("scenario").iterator(500) if row.key in failed)
    readers = {row.key: grader.reader_for(row.as_value()) for row in rows} if grader and failed else {}
    answers, endings = {}, {}
    for rollout, reply in last_replies(key_of):
        answers[rollout] = answer_of(reply, readers.get(key_of[rollout]))
        endings[rollout] = final_words(reply.output)[-100:] or answers[rollout]
    for position, target in targets.items():
        own = failed.get(keys[position], [])
        usual = {Counter(answers.get(each.rollout) for each in tried).most_common(1)[0][0] for tried in own}
        if len(usual) == 1 and (answer := usual.pop()):
            one = next(each.rollout for each in own[0] if answers.get(each.rollout) == answer)
            reason = f"The {len(own)} strongest runs agree on {quoted(endings[one])}. The target is {quoted(target)}."
            yield Flagged(position, "disputed", reason, one)


def _tasks(suite: Suite) -> list[tuple[int, str, Task]]:
    """The position, id and task of each row that has an input. Imported scores may come without one."""
    rows = enumerate(row_values(suite, suite.size), 1)
    return [(position, row.id, Task.of(row)) for position, row in rows if row.scenario.prompt or row.scenario.world]


def _repeated(suite: Suite, others: list[Suite]) -> Iterator[Flagged]:
    ours = _tasks(suite)
    tasks = [task for *_, task in ours]
    for own, first, is_same in duplicates(tasks) if suite.format != CUED else ():
        clash = " Their targets differ." * (tasks[own].target != tasks[first].target)
        reason = f"It is {'the' if is_same else 'nearly the'} same as {ours[first][1]}.{clash}"
        yield Flagged(ours[own][0], "duplicate", reason)
    for other in others:
        theirs = _tasks(other)
        for own, found, is_same in overlaps(tasks, [task for *_, task in theirs]):
            how = "is the same as" if is_same else "shares a passage of 13 words with"
            yield Flagged(ours[own][0], "overlap", f"It {how} {theirs[found][1]} in {other}.")


def _checks(keys: dict[int, str], project: int) -> dict[int, Verdict]:
    """A model's latest verdict in a project on each row's soundness, by the row's position."""
    asked, latest = {position: check_key(key) for position, key in keys.items()}, dict[str, Verdict]()
    verdicts: Any = Verdict.objects.filter(grading__grader=SOUNDNESS, grading__baseline=None, value__isnull=False)
    for chunk in bulk.in_chunks(set(asked.values())):
        found = verdicts.filter(rollout__row__key__in=chunk, grading__run__project=project, grading__run__draft_of=None)
        latest |= {verdict.key: verdict for verdict in found.annotate(key=F("rollout__row__key")).order_by("id")}
    return {position: latest[key] for position, key in asked.items() if key in latest}
