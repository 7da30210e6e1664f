"""What the page that edits a prompt starts from, and what a trial and its run on all rows would cost."""

from typing import Any, NamedTuple

from django.db.models import Count, Sum

from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.scenario import Row
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from runs.audit.regressions import REPLACE_SYSTEM
from runs.execution.run_requests import request_of, why_not_repeatable
from runs.execution.tried_rollouts import recent_trials
from runs.models import Rollout, Run
from runs.models.settings import grades_with_code, protocol_of, run_settings
from runs.trials.planning import origin_of
from runs.trials.recorded import lacks_system, recorded_rows, recorded_system


def why_not_triable(rollout: Rollout) -> str:
    """Why a rollout's prompt cannot be edited and tried from a page, with the way out, or "" if it can."""
    run = rollout.run
    if not rollout.row.scenario.preview:
        return "Its source recorded no input, so there is nothing to ask again."
    if run.source and not run.is_training_step:
        return ""
    if (run.is_training_step or not run.is_imported) and (reason := why_not_repeatable(run)):
        return reason
    settings, gradings = run_settings(run), run.grading.with_followers if run.grading else []
    if settings.agent in BUILT_IN_AGENTS:
        return f"The agent {settings.agent} calls no model, so it has no prompt."
    if settings.agent:
        return "It was made by your own agent, which decides what its model is sent. Edit that, and use evalhub rerun."
    if settings.likelihood:
        return (
            "Its options were scored by likelihood, so there are no replies to read, and a few rows would say little. "
            "To compare templates, start a new run with several."
        )
    if client_functions(settings.tools, *(each.grader for each in gradings)):
        return f"It needs functions of your Python program. Try it there: evalhub.rerun({run.pk}, scenario=ID, ...)"
    if settings.runs_code or any(grades_with_code(each.grader, each.settings) for each in gradings):
        return "It runs your own code, which only the command line may do. Try it there, with evalhub rerun."
    return ""


def own_row(rollout: Rollout, is_bare: bool = False) -> Row:
    """A rollout's row as a trial asks it. That of another tool's rollout has its conversation up to the last reply."""
    if not rollout.run.source:
        return rollout.row.as_value()
    return recorded_rows(rollout.run, Rollout.objects.filter(pk=rollout.parent_id or rollout.pk), is_bare)[0].row


def starting_texts(run: Run, rollout: Rollout) -> dict[str, str]:
    """The system prompt, template and model of a rollout's run, or of a trial of it. An imported run has no model."""
    row = own_row(rollout, lacks_system(run.suite))
    recorded = recorded_system(row) if row.metadata.get(REPLACE_SYSTEM) is True else ""
    if run.source:
        return {"system": recorded, "template": "", "model": ""}
    settings, model = run_settings(run), "" if run.is_imported else request_of(run)["model"]
    return {"system": settings.system or recorded, "template": settings.template, "model": model}


class WholeRun(NamedTuple):
    """The run that would take a trial to all rows."""

    rollouts: int
    reused: int
    """At least this many of them are taken from trials."""
    usd: float | None
    """For the others, at the trial's mean cost, with its judges."""


def whole_run(trial: Run) -> WholeRun:
    rollouts, protocol = origin_of(trial).size, protocol_of(trial)
    if protocol and trial.selected_from_id:
        asked = request_of(trial)
        rollouts = min(asked.get("limit") or protocol.questions, protocol.questions) * asked.get("samples", 1)
    done: dict[str, Any] = trial.completed.aggregate(all=Count("id"), priced=Count("cost_usd"), usd=Sum("cost_usd"))
    reused = min(done["all"], rollouts) if trial in recent_trials(trial) else 0
    gradings = trial.grading.with_followers if trial.grading else []
    if not done["all"] or done["priced"] < done["all"] or not all(each.judge_cost_known for each in gradings):
        return WholeRun(rollouts, reused, None)
    spent = done["usd"] + sum(each.judge_spent_usd for each in gradings)
    return WholeRun(rollouts, reused, spent / done["all"] * (rollouts - reused))
