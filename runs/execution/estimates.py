"""A rough cost for a run that has not started."""

from dataclasses import dataclass

from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.rollouts.prompt import build_messages
from runs.execution.grading_plans import row_values
from runs.execution.starting import RunPlan
from runs.execution.strategy_plans import strategy_of

CHARACTERS_PER_TOKEN = 4
ASSUMED_OUTPUT_TOKENS = 500
ROWS_MEASURED = 500


@dataclass(frozen=True, slots=True)
class CostEstimate:
    rollouts: int
    input_tokens: int
    output_tokens: int
    usd: float | None


def estimate_cost(plan: RunPlan) -> CostEstimate:
    """Price one call an attempt, which uses all its tokens. The judge and a strategy's other steps are left out."""
    request = plan.request
    sizes = [
        sum(len(message.content) for message in build_messages(row, request.system, request.template))
        + sum(len(dumps(tool.to_dict())) for tool in row.scenario.tools)
        for row in row_values(plan.suite, min(plan.scenarios, ROWS_MEASURED))
    ]
    prompt = max(round(sum(sizes) / len(sizes) / CHARACTERS_PER_TOKEN), 1)
    reply = request.max_tokens or ASSUMED_OUTPUT_TOKENS + (request.thinking_budget or 0)
    pricer, rollouts = pricer_for(plan.model.spec) if plan.model else None, plan.scenarios * request.samples
    strategy = strategy_of(request)
    calls = strategy.attempts - (strategy.draws if plan.takes_from or request.attempts_from else 0)
    usd = pricer(Usage(input=prompt, output=reply)).known * rollouts * calls if pricer else None
    return CostEstimate(rollouts, prompt, reply, usd)
