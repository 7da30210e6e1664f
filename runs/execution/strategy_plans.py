"""Checking that a strategy makes sense with a run's model, suite and grading."""

import json
from typing import Any

from evalhub.engine.core.credentials import refuse_keys
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.reference_free import FEWEST_CRITERIA, WARNING
from evalhub.engine.grading.rubric import grader_of
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.rollouts.step_models import NO_MODEL
from evalhub.engine.rollouts.strategy import SINGLE, Strategy, strategies
from evalhub.engine.rollouts.strategy_prompts import check_prompts
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import RunSettings
from rubrics.models import RubricVersion
from rubrics.queries import find_version, load_versions
from rubrics.services import check_usable
from runs.execution.agent_plans import with_worlds
from runs.execution.endpoints import ChosenModel
from runs.execution.grading_plans import GradingPlan, rows_of, unused
from runs.models import Suite
from runs.models.settings import run_settings
from runs.results.lookup import find_run

SAMPLING_TEMPERATURE = 0.7
FEEDBACK = "The grader told this strategy which attempts failed. Where no grader is at hand, it cannot be used."
OWN_JUDGE = "It chooses by the rubric that grades it, which is the grader's feedback, and favours its score."
IDENTICAL = "At temperature 0 the attempts may all be the same. Raise --temperature."
BY_TEXT = (
    "This grading reads no answer out of a reply, so two agree only if they mark the same final answer, or are the "
    "same text. Ask for a marked answer (--template), or use a grader such as numeric or choice."
)
_OTHER_WAYS = "Use best-of:self or best-of:rubric."
SHAPE_A_REPLY = (
    *(Params.model_fields.keys() - {"logprobs"}),
    *WorldOptions.model_fields,
    *("system", "template", "environment", "max_steps", "agent", "tools", "mcp_server", "likelihood"),
)


def strategy_of(settings: RunSettings) -> Strategy:
    return strategies.get(settings.strategy)(settings.attempts, settings.strategy_options)


def spelled_out(request: NewRun, suite: Suite) -> NewRun:
    """The request, with all that follows from its strategy written in."""
    refuse_keys(request.strategy_options, "A strategy option", "Have the strategy read it from a variable.")
    name, _, way = request.strategy.partition(":")
    if way and request.strategy not in (ways := strategies.get(name).ways(name)):
        raise InputError(f'There is no strategy "{request.strategy}". Choose from: {", ".join(ways)}.')
    options, changes = request.strategy_options | ({"by": way} if way else {}), dict[str, Any]()
    if name == "synthesis" and not (request.grader or request.rubric or suite.grader) and request.needs_criteria:
        changes["grader"] = "synthesis-rubric" if request.judge else "synthesis-answer"
    if name == "synthesis" and "synthesis-rubric" in (changes.get("grader", request.grader), *request.graders):
        options = {"criteria": FEWEST_CRITERIA} | options
    strategy = strategies.get(name)(request.attempts, options)
    refused = f"--attempts {strategy.attempts}: the strategy {name}"
    if name == SINGLE and strategy.attempts != 1:
        raise InputError(f"{refused} makes one attempt. For more, use --samples or another --strategy.")
    if name != SINGLE and strategy.attempts == 1:
        raise InputError(f"{refused} needs 2 or more.")
    check_prompts(request.prompts)
    changes |= {"logprobs": True} if strategy.variant == "perplexity" else {}
    size = None if name == SINGLE else strategy.attempts
    options = strategy.settings.model_dump(exclude_none=True)
    return request.model_copy(update=changes | {"strategy": name, "attempts": size, "strategy_options": options})


def with_sampling(request: NewRun, model: ChosenModel | None) -> NewRun:
    """Set a temperature for a local model, which otherwise decodes greedily, if the run needs replies that vary."""
    if not model or not model.provider.in_process or request.temperature is not None:
        return request
    needs_variety = request.samples * (request.attempts or 1) > 1 or request.top_p is not None
    if request.attempts_from and not needs_variety and not (source := find_run(request.attempts_from)).is_imported:
        needs_variety = run_settings(source).temperature == SAMPLING_TEMPERATURE
    return request.model_copy(update={"temperature": SAMPLING_TEMPERATURE}) if needs_variety else request


def check_strategy(
    request: NewRun, suite: Suite, count: int, model: ChosenModel | None, grading: GradingPlan | None
) -> list[str]:
    """Refuse a strategy that cannot work with this model, suite or grading. Returns notes for the run."""
    strategy, name = strategy_of(request), request.strategy
    check_reference_free(grading, request)
    if strategy.compares_text and (found := next(with_worlds(request, suite, count), None)):
        task = "has several turns" if found[1].scenario.later_turns else "is to act"
        raise InputError(
            f"The strategy {name} compares answers, and in {suite} the task {task}. "
            "Use retry, reflect, iterate, guided or best-of:rubric."
        )
    if strategy.variant == "perplexity" and not (model and model.provider.gives_logprobs):
        raise InputError(f"Choosing by perplexity needs a model that gives logprobs. {_OTHER_WAYS}")
    if strategy.variant == "predictability" and not (model and model.provider.scores_text):
        raise InputError(f"Choosing by predictability needs a local/ model, to score given text. {_OTHER_WAYS}")
    if strategy.calls_models and not model and not request.helper_model:
        raise InputError(NO_MODEL)
    if request.attempts_from:
        _check_source(request, suite, count, model, strategy)
    notes = [IDENTICAL] * (request.temperature == 0 and (strategy.draws > 1 or name == "retry"))
    notes += unused(request, ["prompts"], "the strategy single has none") if name == SINGLE else []
    if not strategy.uses_feedback:
        grader = graders.get(grading.grader)(grading.request.grader_options) if grading and grading.grader else None
        is_voted = name == "majority" or (grading and grading.grader == "synthesis-answer")
        return [*notes, BY_TEXT] if is_voted and not (grader and grader.reads_answers) else notes
    if grading is None or grading.request.judge_mode == "rank":
        raise InputError(f"The strategy {name} needs to be told whether an attempt passed. Name a grader or a rubric.")
    is_all_or_nothing = not grading.grader and grading.request.threshold is None
    return [*notes, FEEDBACK, *["Without --threshold, only a full score counts as a pass."] * is_all_or_nothing]


def check_reference_free(grading: GradingPlan | None, settings: RunSettings | None) -> None:
    """Refuse a reference-free grader where there is no synthesis. `settings` is None for another tool's run."""
    for follower in grading.followers if grading else ():
        check_reference_free(follower, settings)
    if not grading or not grading.grader or not graders.get(grading.grader).reference_free:
        return
    if not settings or settings.strategy != "synthesis":
        raise InputError(
            f"The {grading.grader} grader is for a run of --strategy synthesis. To grade attempts that you already "
            "have, start one with --attempts-from RUN."
        )
    if graders.get(grading.grader).takes_judge:
        if not grading.judges:
            raise InputError(f"The {grading.grader} grader needs a model to judge. Name one (--judge).")
        if not settings.strategy_options.get("criteria"):
            raise InputError("This run derived no criteria. Start one with this grader and --attempts-from RUN.")
    grading.notes.insert(0, WARNING)


def selecting_rubric(request: NewRun, suite: Suite, count: int, grading: GradingPlan | None) -> RubricVersion | None:
    """The rubric by which best-of:rubric chooses. None stands for each row's own."""
    if strategy_of(request).variant != "rubric":
        return None
    version = find_version(name) if (name := request.strategy_options.get("rubric")) else grading and grading.rubric
    if version:
        check_usable(version)
    elif rows_of(suite, count).filter(rubric=None).exists():
        raise InputError("best-of:rubric needs a rubric to choose by. Name one: --strategy-option rubric=NAME")
    for loaded in load_versions([version.pk] if version else rows_of(suite, count).values("rubric")).values():
        # A shared rubric's own target is the same for every row, as for a check of format. A row's may be its answer.
        for criterion in (each for each in loaded.criteria if each.grader and (each.target is None or not version)):
            if (grader := grader_of(criterion)).needs_target or grader.uses_sandbox:  # its tests are its target
                raise InputError(f'"{criterion.text}" compares with the target, which may not be used to choose.')
    return version or None


def _check_source(request: NewRun, suite: Suite, count: int, model: ChosenModel | None, strategy: Strategy) -> None:
    source = find_run(request.attempts_from or 0)
    if source.is_imported or (theirs := run_settings(source)).fork:
        raise ConflictError(f"Run {source.pk} was imported or forked, so its rollouts may not be independent attempts.")
    own = model.spec.model_dump(include={"provider", "model", "base_url", "options"}) if model else {}
    # Parsing fills in the options that did not exist when the source was stored.
    stored = ModelSpec.parse(source.model_spec).model_dump() if source.model_spec else {}
    differing = ["model"] * any(stored.get(name) != value for name, value in own.items())
    differing += [name for name in SHAPE_A_REPLY if getattr(theirs, name) != getattr(request, name)]
    if differing:
        was = source.model if differing[0] == "model" else json.dumps(getattr(theirs, differing[0]))
        raise InputError(
            f"Run {source.pk} has another {differing[0].replace('_', ' ')} ({was}), so its attempts cannot be used."
        )
    if strategy.variant == "perplexity" and not theirs.logprobs:
        raise InputError(
            f"Run {source.pk} stored no logprobs (--logprobs), so perplexity cannot choose among its attempts."
        )
    if not rows_of(source.suite, source.scenarios).filter(key__in=rows_of(suite, count).values("key")).exists():
        raise InputError(f"Run {source.pk} has none of these scenarios.")
