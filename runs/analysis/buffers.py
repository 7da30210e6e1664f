"""Stores an iterating run's most informative histories as a suite of single improvement steps."""

from dataclasses import replace

from evalhub.accounts.models import Role
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.steps import with_last_message
from evalhub.engine.rollouts.strategy_prompts import filled
from evalhub.operations.strategies import SaveBuffer
from evalhub.operations.suites import StoredSuite
from runs.analysis.step_trees import trees_of
from runs.analysis.strategy import buffer_of, settings_with_strategy
from runs.db import bulk
from runs.jobs.caller import Caller
from runs.models import Rollout
from runs.models.settings import run_settings
from runs.results.lookup import run_and_grading
from runs.results.transcripts import load_steps
from runs.suites.derived import store_derived
from runs.suites.operations import suite_result


def save_buffer(request: SaveBuffer, caller: Caller) -> StoredSuite:
    caller.require(Role.RESEARCHER, "Adding a suite")
    run, grading = run_and_grading(request)
    if settings_with_strategy(run)["strategy"] != "iterate":
        raise InputError(f"Run {run.pk} did not iterate, so it has no buffer.")
    if not (buffer := buffer_of(trees_of(run, grading), request.size)):
        raise ConflictError("The buffer is empty: no history has continuations with different rewards.")
    settings, rows = run_settings(run), []
    for chunk in bulk.in_chunks(buffer, 200):
        rollouts = Rollout.objects.filter(pk__in=[each.rollout for each in chunk])
        steps, stored = load_steps(rollouts, by="id"), rollouts.select_related("row__scenario", "row__rubric").in_bulk()
        for each in chunk:
            source, [step] = stored[each.rollout], steps[each.rollout]
            row = source.row.as_whole_value()
            messages = build_messages(row, settings.system, settings.template)
            prompt = filled(
                "improve", settings.prompts, task=replace(row.scenario, input=messages).prompt, previous=step.story
            )
            row.scenario.input, row.cluster = with_last_message(messages, prompt), row.cluster or row.id
            row.id = f"{shorten(row.id, 150)}/sample {source.sample}/step {each.step}"
            row.place = f"rollout {source.pk}"
            row.metadata |= {"reward_variance": each.variance}
            rows.append(row)
    grader = (grading.grader if grading else "") or run.suite.grader.replace(PER_SCENARIO, "")
    about = f"Single improvement steps from run {run.pk}, by falling reward variance."
    file = SuiteFile(request.name, f"run {run.pk}", "a buffer", rows, about, grader)
    return suite_result(store_derived(file, run.suite, request.new_version, caller.user))
