"""The first call that a run would make, and how it would be graded. It is made by the run's own code, and not sent."""

import asyncio
from dataclasses import dataclass, field
from typing import cast

from evalhub.engine.core.criteria import RATED, WITHOUT_CRITERIA, leaves_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.rollouts.agent import Agent, Model
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.likelihood import LikelihoodPrompt, check_row
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.environment import environment_for
from evalhub.operations.runs import NewRun
from runs.execution.grading_plans import GradingPlan
from runs.execution.likelihood_plans import with_likelihood
from runs.execution.protocols import plan_protocol
from runs.execution.selections import selected_rows
from runs.execution.starting import has_protocol
from runs.execution.strategy_plans import spelled_out
from runs.models import Suite

IN_A_SANDBOX = "Once its sandbox has started, the system prompt also names the working folder and the network."
OF_AN_EXTENSION = "Its environment is an extension, which adds its own instructions and tools when the run starts."
OF_AN_AGENT = "Your own agent is given this, and decides what its model is sent."


@dataclass
class FirstPrompt:
    row: Row
    request: NewRun
    """With all that its benchmark, its strategy and likelihood scoring give it."""
    messages: list[Message]
    tools: list[Tool] = field(default_factory=list)
    scored: list[str] = field(default_factory=list)
    """With likelihood scoring, the texts that are scored after the message."""
    caveat: str = ""
    """What is added later, where that cannot be known without starting something."""


class _AskedError(Exception):
    def __init__(self, request: Request) -> None:
        self.request = request


class _Listener:
    """Stands where the model would, and ends the rollout at its first call."""

    spec = ModelSpec(provider="none", model="none")

    async def complete(self, request: Request) -> Reply:
        raise _AskedError(request)


def first_prompt(request: NewRun, suite: Suite) -> FirstPrompt:
    """Nothing is stored, and no model, sandbox or program is started. No prompt depends on the request's model."""
    row = None
    if has_protocol(request, suite):
        request, protocol, index, examples, _ = plan_protocol(request, suite, None)
        row = next(selected_rows(suite, index[:1], protocol, examples))[2][0] if index else None
        request = request.model_copy(update={"samples": request.samples // protocol.orders})
    if not row:
        if not (stored := suite.rows.select_related("scenario").order_by("position").first()):
            raise InputError(f"{suite} has no rows.")
        row = stored.as_value()
    request = spelled_out(with_likelihood(request, suite), suite)
    if of := request.likelihood_of:
        check_row(row, of, suite.source)
        call = LikelihoodPrompt.of(row, request.system, request.template, of).request
        return FirstPrompt(row, request, call.messages, scored=list(call.options))
    return prompt_of(row, request)


def prompt_of(row: Row, request: NewRun) -> FirstPrompt:
    """The first call on one row, for a planned request that generates replies."""
    # Images are read now, since the database cannot be used from the event loop.
    built = build_messages(row, request.system, request.template)
    messages = [Message.from_dict(each.to_dict()) if each.images else each for each in built]
    kind = environment_for(row.scenario, request.environment)
    if request.agent or not kind.__module__.startswith("evalhub."):
        return FirstPrompt(row, request, messages, caveat=OF_AN_AGENT if request.agent else OF_AN_EXTENSION)
    environment = kind(row.scenario)
    if kind.uses_sandbox:
        episode = Episode(environment, Recorder(), in_text=request.protocol == "react")
        told = [event.message for event in episode.tell(messages, is_first=True) if event.message]
        return FirstPrompt(row, request, told, [] if episode.in_text else episode.tools, caveat=IN_A_SANDBOX)
    agent = Agent(cast(Model, _Listener()), request.params(), environment, Recorder(), 1, request.max_steps, request)
    try:
        asyncio.run(agent.run(messages))
    except _AskedError as asked:
        return FirstPrompt(row, request, asked.request.messages, list(asked.request.tools))
    raise InputError(f'"{row.id}" is over before the model is asked anything.')


def grading_in_words(plan: GradingPlan | None, row: Row) -> str:
    """A sentence or two on how a run would be graded, with one of its rows as the example."""
    if not plan:
        return "It is not graded, since the suite has no targets or rubrics."
    said = _of_a_grader(plan, row) if plan.grader else _of_a_rubric(plan)
    said += f" Also graded by {', '.join(each.grader for each in plan.followers)}." * bool(plan.followers)
    return said if plan.request.threshold is None else f"{said} It passes from {plan.request.threshold:.0%}."


def _of_a_grader(plan: GradingPlan, row: Row) -> str:
    from evalhub.engine.grading.checkers.by_target import KINDS, kind_of  # its patterns take a while to compile

    said = f"By the {plan.grader} grader. " + (graders.get(plan.grader).__doc__ or "").partition("\n")[0]
    if plan.grader == "answer" and row.scenario.target is not None:
        said = f"Each reply's final answer is checked against the target: here as {KINDS[kind_of(row)]}."
    models = " and ".join(judge.label for judge in plan.judges)
    if plan.request.extractor:
        return f"{said} Where no answer is found, {models} looks for one."
    return f"{said} The judge is {models}." if models else said


def _of_a_rubric(plan: GradingPlan) -> str:
    by = " and ".join(judge.label for judge in plan.judges) or "programs"
    if plan.request.judge_mode == "rank":
        return f"Each scenario's samples are ranked by {by}."
    if (scoring := plan.rules.scoring if plan.rules else "") in WITHOUT_CRITERIA:
        return f"Each rollout is rated from 1 to 10 by {by}, with no rubric."
    criteria = "the criteria of its row's own rubric"
    if plan.rubric:
        number = len(leaves_of(plan.rubric.as_values()))
        criteria = f"the {f'{number:,} criteria' if number > 1 else 'one criterion'} of {plan.rubric}"
    return f"Each rollout is {'rated from 1 to 10' if scoring in RATED else 'judged'} by {by}, on {criteria}."
