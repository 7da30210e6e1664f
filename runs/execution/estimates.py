"""A rough cost for a run that has not started."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import fmean

from django.db import transaction

from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.image_tokens import image_tokens
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.rollouts.likelihood import LikelihoodPrompt
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.operations.runs import StartSweep
from evalhub.operations.settings import RunSettings
from runs.execution.grading_plans import row_values, rows_of
from runs.execution.starting import RunPlan, has_protocol, plan_run, suite_for
from runs.execution.strategy_plans import strategy_of
from runs.execution.sweeps import Planner, by_suite, plan_sweep
from runs.jobs.caller import Caller
from runs.models.blobs import with_images_in

CHARACTERS_PER_TOKEN = 4
ASSUMED_OUTPUT_TOKENS = 500
ROWS_MEASURED = 500
SAMPLED_ROWS = 100
IMAGES_MEASURED = 20


@dataclass(frozen=True, slots=True)
class CostEstimate:
    rollouts: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    has_turns: bool = False


def estimate_sweep(request: StartSweep, caller: Caller, plan: Planner = plan_run) -> list[tuple[RunPlan, CostEstimate]]:
    """Each run's plan and cost."""
    return [each for _, part in by_suite(request, caller) for each in _estimate_suite(part, caller, plan)]


def _estimate_suite(request: StartSweep, caller: Caller, planner: Planner) -> list[tuple[RunPlan, CostEstimate]]:
    """A protocol's rows have to be stored to be checked, so a sample is, and then undone."""
    if not has_protocol(request, suite := suite_for(request, caller)):
        with transaction.atomic() if suite.grader == VERIFIER else nullcontext():
            found = [(plan, estimate_cost(plan)) for plan in plan_sweep(request, caller, planner)]
            if suite.grader == VERIFIER:  # leaving out the tasks that were set aside stores the rest as a suite
                transaction.set_rollback(True)
        return found
    sample = request.model_copy(update={"limit": min(request.limit or SAMPLED_ROWS, SAMPLED_ROWS)})
    with transaction.atomic():
        found = [(plan, estimate_cost(plan)) for plan in plan_sweep(sample, caller, planner)]
        transaction.set_rollback(True)
    estimates = []
    for plan, estimate in found:
        assert plan.protocol
        rollouts = min(request.limit or plan.protocol.questions, plan.protocol.questions)
        rollouts = (rollouts - plan.protocol.set_aside) * request.samples
        usd = estimate.usd and estimate.usd * rollouts / estimate.rollouts
        plan.name = plan.name.replace(str(plan.suite), str(suite))
        estimates.append((plan, replace(estimate, rollouts=rollouts, usd=usd)))
    return estimates


def _estimate_likelihood(plan: RunPlan) -> CostEstimate:
    """A local model reads a context once. A server reads it alone and with each option, and writes a token each."""
    request, model = plan.request, plan.model
    assert model and request.likelihood_of
    is_local, characters, written = model.provider.in_process, 0, 0
    rows = list(row_values(plan.suite, min(plan.scenarios, ROWS_MEASURED)))
    for row in rows:
        call = LikelihoodPrompt.of(row, request.system, request.template, request.likelihood_of).request
        texts = call.scored_texts
        characters += sum(map(len, [texts[0], *call.options] if is_local else texts))
        written += 0 if is_local else len(texts)
    prompt, reply = max(round(characters / len(rows) / CHARACTERS_PER_TOKEN), 1), round(written / len(rows))
    pricer = pricer_for(model.spec)
    usd = pricer(Usage(input=prompt, output=reply)).known * plan.scenarios if pricer else None
    return CostEstimate(plan.scenarios, prompt, reply, usd)


def estimate_cost(plan: RunPlan) -> CostEstimate:
    """Price one call a turn, which uses all its tokens. The judge and a strategy's other steps are left out."""
    request = plan.request
    if request.likelihood:
        return _estimate_likelihood(plan)
    limit = request.max_tokens or ASSUMED_OUTPUT_TOKENS + (request.thinking_budget or 0)
    rows, per_image = row_values(plan.suite, min(plan.scenarios, ROWS_MEASURED)), _tokens_per_image(plan)
    inputs = [_input_sizes(row, request, limit, per_image) for row in rows]
    prompt, turns = max(round(fmean(map(sum, inputs))), 1), fmean(map(len, inputs))
    reply = round(limit * turns)
    pricer, rollouts = pricer_for(plan.model.spec) if plan.model else None, plan.scenarios * request.samples
    strategy = strategy_of(request)
    calls = strategy.attempts - (strategy.draws if plan.takes_from or request.attempts_from else 0)
    usd = pricer(Usage(input=prompt, output=reply)).known * rollouts * calls if pricer else None
    return CostEstimate(rollouts, prompt, reply, usd, turns > 1)


def _tokens_per_image(plan: RunPlan) -> float:
    """The mean over the first images of the run's rows."""
    rows = with_images_in(rows_of(plan.suite, plan.scenarios)).select_related("scenario")[:IMAGES_MEASURED]
    images = [image for row in rows for image in row.as_value().scenario.images][:IMAGES_MEASURED]
    return image_tokens(images, plan.model.spec.model if plan.model else "").usual / (len(images) or 1)


def _input_sizes(row: Row, request: RunSettings, reply_tokens: int, per_image: float) -> list[float]:
    """The tokens that each turn of a row sends, with the turns and the replies before it."""
    messages = build_messages(row, request.system, request.template)
    first = sum(len(message.content) for message in messages)
    first += sum(len(dumps(tool.to_dict())) for tool in row.scenario.tools)
    later = (reply_tokens + len(turn) / CHARACTERS_PER_TOKEN for turn in row.scenario.later_turns)
    return list(accumulate(later, initial=first / CHARACTERS_PER_TOKEN + len(images_in(messages)) * per_image))
