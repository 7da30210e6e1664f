"""Refusing, before anything is paid for, a model or a judge that is known not to see the images it would be sent."""

import re
from collections.abc import Iterable

from django.db.models import QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.sight import why_blind
from runs.execution.endpoints import ChosenModel
from runs.execution.grading_plans import GradingPlan, rows_of
from runs.models import Event, Rollout, Suite
from runs.models.blobs import with_images_in

WITHOUT_IMAGES = "The judge is not shown the images, so its verdicts rest on the text alone."
FOR_AN_AGENT = "The rows have images. Your agent gets them beside the prompt's text, and must pass them on itself."
_HAS_IMAGES = re.compile(r'"images": ?\["(data:image|evalhub-blob)')
_WAY_OUT = "Name a judge that can, or if the verdicts do not depend on the images, add --judge-without-images."


def row_with_images(suite: Suite, count: int) -> str:
    """A sentence that names the first of a run's rows with an image, or "" if there is none."""
    row = with_images_in(rows_of(suite, count)).first()
    return f'{suite}, row "{row.name}" has an image.' if row else ""


def require_sight(models: Iterable[ChosenModel], found: str, way_out: str = "Name a model that can.") -> None:
    """Refuse the first model that cannot see. `found` says where the images are."""
    for model in models:
        if reason := why_blind(model.provider, model.spec):
            raise InputError(f"{found} {reason} {way_out}")


def check_judges(plan: GradingPlan, found: str) -> None:
    """Refuse a plan's judges if they cannot see, unless it keeps the images from them. An extractor gets none."""
    for each in _with_judges(plan):
        if each.request.judge_without_images:
            each.notes.append(WITHOUT_IMAGES)
        else:
            require_sight(each.judges, found, _WAY_OUT)


def check_judges_of(plan: GradingPlan, rollouts: QuerySet[Rollout]) -> None:
    """Like `check_judges`, if any of these stored rollouts has an image."""
    if not _with_judges(plan):
        return
    events = Event.objects.filter(rollout__in=rollouts, body__contains='"images"').values_list("rollout", "body")
    for rollout, body in events.iterator(100):
        if _HAS_IMAGES.search(body):
            check_judges(plan, f"Rollout {rollout} has an image.")
            return


def _with_judges(plan: GradingPlan) -> list[GradingPlan]:
    return [each for each in (plan, *plan.followers) if each.judges and not each.request.extractor]
