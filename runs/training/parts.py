"""The gradings that make up a training job's reward."""

from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from evalhub.engine.training.recipe import Recipe
from evalhub.operations.settings import CallSettings, GradingChoice, NewGrading
from evalhub.operations.training_jobs import StartTraining
from runs.execution.grading_plans import GradingPlan, check_extractor, plan_grading
from runs.execution.gradings import planned_grading
from runs.jobs.caller import Caller
from runs.models import Endpoint, Grading, Run, Suite
from runs.models.gradings import REFERENCE_FREE
from runs.models.settings import pick

_STORED = ("grader", "rubric_id", "judge", "judge_endpoint_id", "judge_spec", "panel", "settings", "threshold")


def plan_parts(
    request: StartTraining, recipe: type[Recipe], suite: Suite, caller: Caller
) -> list[tuple[GradingPlan, float]]:
    """The reward's gradings and weights. One of weight 0 is only recorded. The judges serve each that can use them."""
    own = pick(request, GradingChoice) | pick(request, CallSettings)

    def planned(name: str, options: dict[str, Any], is_rubric: bool = False, **changes: Any) -> GradingPlan:
        if is_rubric or name not in graders.names():
            changes |= {"grader": "", "rubric": name}
        else:
            changes |= {"grader": name, "rubric": "", "scoring": None, "verdicts": None, "judge_mode": "each"}
            changes |= {} if graders.get(name).takes_judge else {"judge": "", "panel": []}
        if not changes["grader"] or not graders.get(name).takes_extractor:
            changes["extractor"] = ""
        choice = NewGrading.parse(own | changes | {"grader_options": options})
        plan = plan_grading(choice, suite, suite.size, 1, caller)
        assert plan
        return plan

    if request.judge_mode == "rank":
        raise InputError("Training scores each sample by itself, so it cannot rank.")
    if request.grader:
        graders.get(request.grader)
    name, parts = request.grader or request.rubric or suite.grader, []
    if name or not request.needs_criteria:
        parts.append((planned(name, request.grader_options, bool(request.rubric)), 1.0))
    if recipe.is_reference_free and name in REFERENCE_FREE:
        parts += [(planned(suite.grader, {}), 0.0)] if suite.grader else []
    elif recipe.is_reference_free:
        agreeing = planned("synthesis-answer", {"read_as": parts[0][0].grader if parts else ""})
        parts = [(agreeing, 1.0), *((plan, 0.0) for plan, _ in parts)]
    elif name in REFERENCE_FREE or not parts:
        raise InputError(f"{suite} needs targets or a rubric to reward by. Without them, use --recipe synthesis.")
    for part in request.rewards:
        if part.name in REFERENCE_FREE:
            raise InputError(f"{part.name} can only be the main grader (--grader).")
        parts.append((planned(part.name, part.grader_options, threshold=None, scoring=None), part.weight))
    if name == "synthesis-rubric" and not request.judge:
        raise InputError("The synthesis-rubric grader needs a model to judge. Name one (--judge).")
    if request.judge and not any(plan.judges for plan, _ in parts):
        raise InputError("No part of this reward needs a judge. Name a rubric (--rubric), or leave the judge out.")
    if request.extractor and not any(plan.judges for plan, _ in parts):
        check_extractor(request, request.grader)
    return parts


def stored_part(plan: GradingPlan, weight: float, caller: Caller) -> dict[str, Any]:
    """A part of the reward as the JSON that `Training.parts` holds."""
    grading = planned_grading(Run(), plan, caller)
    return {name: getattr(grading, name) for name in _STORED} | {"weight": weight, "name": str(grading)}


def grading_of(part: dict[str, Any]) -> Grading:
    """The unsaved grading that a stored part describes. Its judge's stored model may have been deleted since."""
    grading = Grading(**{name: value for name, value in part.items() if name not in ("weight", "name")})
    grading.judge_endpoint = Endpoint.objects.filter(pk=grading.judge_endpoint_id or 0).first()
    return grading
