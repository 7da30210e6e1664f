"""Checking that a run's options can be scored by their likelihood, and that its grading can read the result."""

from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.likelihood import GRADER, LikelihoodPrompt, check_row
from evalhub.engine.rollouts.strategy import SINGLE
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import SeveralGraders
from runs.execution.endpoints import ChosenModel
from runs.execution.grading_plans import row_values, unused
from runs.models import Suite

_OF_WRITING = (
    *("agent", "tools", "mcp_server", "environment", "attempts_from"),
    *("reasoning_effort", "thinking_budget", "json_schema"),
)
_OF_SAMPLING = ("max_tokens", "temperature", "top_p", "stop", "logprobs", "max_steps", "rollout_tokens")


def with_likelihood(request: NewRun, suite: Suite) -> NewRun:
    """The request with the defaults of likelihood scoring written in. Settings that need a reply are refused."""
    if request.likelihood_of and not request.likelihood:
        raise InputError(f"--likelihood-of {request.likelihood_of} is for likelihood scoring. Add --likelihood.")
    if request.likelihood:
        given = [f"--{name.replace('_', '-')}" for name in _OF_WRITING if getattr(request, name)]
        given += [f"--strategy {request.strategy}"] * (request.strategy != SINGLE)
        if given:
            raise InputError(f"With --likelihood the model writes nothing, so {given[0]} cannot apply. Leave one out.")
        if request.samples > 1:
            raise InputError(f"--samples {request.samples}: a likelihood is the same every time. Leave --samples out.")
        grader = request.grader or (GRADER if suite.grader and not request.rubric else "")
        request = request.model_copy(update={"grader": grader, "likelihood_of": request.likelihood_of or "letters"})
    check_likelihood_grading(request, request.likelihood)
    return request


def check_likelihood_grading(request: SeveralGraders, is_scored: bool) -> None:
    """Refuse to grade replies in a run that has only scored options, and the other way round."""
    names = request.graders or [request.grader] * bool(request.grader)
    for name in names:
        if graders.get(name).reads_likelihoods and not is_scored:
            raise InputError(f"The {name} grader is for a run that scores its options. Start one with --likelihood.")
    others = [f"the {name} grader" for name in names if not graders.get(name).reads_likelihoods]
    others += ["a judge or a rubric"] * bool(request.rubric or request.judge or not request.needs_criteria)
    if is_scored and others:
        raise InputError(
            f"With --likelihood the model writes no reply for {others[0]} to read. Use --grader {GRADER}, "
            "whose option metric is acc, acc_norm or mass."
        )


def check_likelihood(request: NewRun, suite: Suite, count: int, model: ChosenModel | None) -> list[str]:
    """Refuse a model that cannot score options, and rows that cannot be scored. Returns notes for the run."""
    if not (of := request.likelihood_of) or not model:
        return []
    if not model.provider.scores_options:
        raise InputError(
            f"{model.spec.label} cannot give the likelihood of a given text. Use a local/ model, or "
            "openai-compatible/ with a server such as vLLM, or run without --likelihood."
        )
    for row in row_values(suite, count):
        check_row(row, of, suite.source)
        if not LikelihoodPrompt.of(row, request.system, request.template, of).context.strip():
            raise InputError(f"{suite.source}, {row.place}: nothing comes before its options. Change --template.")
    return unused(request, _OF_SAMPLING, "the model writes nothing")
