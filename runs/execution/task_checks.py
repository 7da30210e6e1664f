"""What stored runs of the oracle and no-op agents show about a suite's coding tasks, and which they set aside.

Nothing here is stored: the runs are the record. A result holds only for the sandbox and network that it was seen with.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import QuerySet

from evalhub.engine.core.errors import NoSandboxError
from evalhub.engine.core.text import shorten
from evalhub.engine.sandboxes.choosing import FOR_IMAGES, choose_backend
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS, NOP, ORACLE, TASK, VERIFIER
from evalhub.engine.tasks.stored import stored_task
from evalhub.engine.worlds.options import WorldOptions
from runs.jobs.caller import Caller
from runs.models import ACTIVE, Rollout, RolloutStatus, Run, SuiteRow, Verdict
from runs.models.settings import CONTROL_MODELS, StoredRunSettings, run_settings
from runs.results.rollouts import ROUNDING

MIN_TRIES = 2
"""How often each agent must have tried a task before it is set aside."""
SETTING_ASIDE = ("oracle-fails", "nop-scores", "flaky", "harness-error")
_NAMES = {ORACLE: "Its solution", NOP: "Doing nothing"}


class Control(NamedTuple):
    """One rollout of the oracle or the no-op agent."""

    run: int
    rollout: int
    score: float | None
    """None for an error, and while it is pending."""
    reason: str
    details: dict[str, Any]
    is_pending: bool = False


class Fault(NamedTuple):
    kind: str
    reason: str
    rollout: int | None = None


@dataclass
class TaskCheck:
    row: SuiteRow
    has_solution: bool
    controls: dict[str, list[Control]] = field(default_factory=lambda: {ORACLE: [], NOP: []})
    """By agent, oldest first."""

    @property
    def agents(self) -> tuple[str, ...]:
        return BUILT_IN_AGENTS if self.has_solution else (NOP,)

    def scored(self, agent: str) -> list[Control]:
        return [each for each in self.controls[agent] if each.score is not None]

    def errors(self, agent: str) -> list[Control]:
        return [each for each in self.controls[agent] if each.score is None and not each.is_pending]

    def missing(self, agent: str, samples: int) -> int:
        """How many more rollouts it needs. An error shows nothing, and so is always tried again."""
        begun = len(self.controls[agent]) - len(self.errors(agent))
        return max(samples - begun, 0) if agent in self.agents else 0

    @property
    def is_validated(self) -> bool:
        return all(len(self.scored(agent)) + len(self.errors(agent)) >= MIN_TRIES for agent in self.agents)

    @property
    def set_aside_for(self) -> list[str]:
        """The kinds of fault for which runs leave it out."""
        kinds = {fault.kind for fault in self.faults()} if self.is_validated else set()
        return [kind for kind in SETTING_ASIDE if kind in kinds]

    def faults(self) -> Iterator[Fault]:
        if not self.has_solution:
            yield Fault("no-solution", "It has no solution, so nothing shows that its tests can be passed.")
        yield from filter(None, map(self._wrong_score, self.agents))
        failed = [self.errors(agent)[-1:] for agent in self.agents if len(self.scored(agent)) < MIN_TRIES]
        if error := next((each for own in failed for each in own), None):
            yield Fault("harness-error", shorten(error.reason, 1000), error.rollout)
        if online := next((each for each in self.scored(ORACLE) if each.details.get("hosts")), None):
            hosts = ", ".join(online.details["hosts"][:5])
            reason = f"Its solution connects to {hosts}. A model has no network, unless its run gives it one."
            yield Fault("needs-network", reason, online.rollout)

    def _wrong_score(self, agent: str) -> Fault | None:
        scored = self.scored(agent)
        is_wrong = (lambda score: score < 1 - ROUNDING) if agent == ORACLE else (lambda score: score > ROUNDING)
        if not (wrong := [each for each in scored if is_wrong(each.score)]):
            return None
        last, scores = wrong[-1], ", ".join(f"{each.score:g}" for each in scored[-10:])
        kind = "flaky" if len(wrong) < len(scored) else "oracle-fails" if agent == ORACLE else "nop-scores"
        reason = f"{_NAMES[agent]} scores {scores}. {shorten(last.reason, 500)}"
        if last.details.get("stand_in"):
            reason += " The host's system stood in for its image, so it may be sound in a container."
        return Fault(kind, reason, last.rollout)


class TaskChecks(NamedTuple):
    sandbox: str
    """The back end that they are about, or "" if that is not known."""
    tasks: list[TaskCheck]


def task_rows(rows: QuerySet[SuiteRow]) -> QuerySet[SuiteRow]:
    """The rows that may be coding tasks, which the database can tell without loading any."""
    return rows.filter(scenario__body__contains=f'"kind":"{TASK}"')


def check_tasks(rows: QuerySet[SuiteRow], options: WorldOptions, caller: Caller) -> TaskChecks:
    """What is known of the tasks among these rows, for a run with these options."""
    tasks = []
    for row in task_rows(rows).select_related("scenario").order_by("position"):
        if (scenario := row.as_value().scenario).is_task:
            tasks.append(TaskCheck(row, all(step.solution for step in stored_task(scenario.world).steps)))
    if not tasks:
        return TaskChecks("", [])
    runs = _control_runs(rows, options)
    controls = list(_controls(runs, rows))
    # A run that named no back end used the one that its rollouts report.
    used: dict[int, str] = {run: own.sandbox or "" for run, own in runs.items()}
    used |= {each.run: each.details["sandbox"] for _, each in controls if each.details.get("sandbox")}
    usual = next((used[run] for run in reversed(runs) if used[run] and not runs[run].sandbox), "")
    chosen = options.sandbox or backend_here(caller)
    by_key = defaultdict[tuple[str, str], list[Control]](list)
    for key, each in controls:
        if used[each.run] in ([chosen] if chosen else [usual, ""]):
            own = by_key[key, runs[each.run].agent]
            if runs[each.run].is_afresh and own and own[-1].run != each.run:
                own.clear()
            own.append(each)
    for task in tasks:
        task.controls = {agent: by_key[task.row.key, agent] for agent in BUILT_IN_AGENTS}
    return TaskChecks(chosen or usual, tasks)


def backend_here(caller: Caller) -> str:
    """The back end that a run of tasks would get. It is "" if there is none, or if Celery's workers choose it."""
    with suppress(NoSandboxError):
        if caller.owner or not settings.REDIS_URL:
            return choose_backend(None, FOR_IMAGES).name
    return ""


def control_runs_of(rows: QuerySet[SuiteRow]) -> QuerySet[Run]:
    """The runs of the oracle and the no-op that were made here, on any suite that has some of these rows."""
    same_key = SuiteRow.objects.filter(key__in=rows.values("key"))
    sharing = same_key.filter(suite__project__in=rows.values("suite__project")).values("suite")
    return Run.objects.filter(model__in=CONTROL_MODELS, suite__in=sharing, source__isnull=True, origin=None)


def _control_runs(rows: QuerySet[SuiteRow], options: WorldOptions) -> dict[int, StoredRunSettings]:
    """The settings of those runs, oldest first, but for any whose own settings could have made a sound task fail."""
    runs = {run.pk: run_settings(run) for run in control_runs_of(rows).only("settings").order_by("id")}
    return {
        run: own
        for run, own in runs.items()
        if own.agent in BUILT_IN_AGENTS and (own.network == "none") == (options.network == "none")
        if not (own.has_steps or own.max_steps or own.fork)
    }


def _controls(runs: dict[int, StoredRunSettings], rows: QuerySet[SuiteRow]) -> Iterator[tuple[str, Control]]:
    """Those runs' rollouts of these rows, each with its row's key, oldest first."""
    rollouts = Rollout.objects.filter(run__in=list(runs), row__key__in=rows.values("key"), parent=None)
    verdicts = Verdict.objects.filter(rollout__in=rollouts, grading__grader=VERIFIER, grading__purpose="", reviewer="")
    marks = {each[0]: each[1:] for each in verdicts.order_by("id").values_list("rollout", "value", "reason", "details")}
    columns = rollouts.order_by("run", "id").values_list("run", "id", "row__key", "status", "error", "run__status")
    for run, id_, key, status, error, run_status in columns:
        if id_ in marks:
            value, reason, details = marks[id_]
            yield key, Control(run, id_, value, reason, details or {})
        elif status == RolloutStatus.ERROR:
            yield key, Control(run, id_, None, error, {})
        elif run_status in ACTIVE:
            yield key, Control(run, id_, None, "", {}, is_pending=True)
