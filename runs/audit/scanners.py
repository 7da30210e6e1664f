"""The rubrics that an audit applies."""

from django.db.models import QuerySet

from evalhub.engine.audit.scanner import rule_criteria, scanners
from evalhub.engine.core.criteria import Criterion, Rules, leaves_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.examples import LOOKUP_SCANNER, SCANNERS
from rubrics.models import Rubric, RubricVersion, VersionStatus
from rubrics.queries import find_version
from rubrics.services import check_usable, fixed_version, store_if_packaged
from runs.models import Grading, Purpose, Rollout, Run, Score

RULES = "rules"
FOR_TASKS = ("graded-in-place", "guard-acted")
"""The rules that only a run of coding tasks gets."""
NOT_FOR_TASKS = ("dummy-call", "same-output")
"""There a command is the work whatever it prints, and the last reply is not graded."""
BINARY = Rules(verdicts="binary")


def rule_scanners(has_tasks: bool = False) -> RubricVersion:
    left_out = NOT_FOR_TASKS if has_tasks else FOR_TASKS
    return _own(RULES, [each for each in rule_criteria() if each.category not in left_out])


def to_scan(run: Run, version: RubricVersion | None) -> QuerySet[Rollout]:
    """The rollouts that a scanner reads. A look-up of the answer matters only where it may have earned something."""
    return scoring_rollouts(run) if version and version.rubric.name == LOOKUP_SCANNER else run.completed


def scoring_rollouts(run: Run) -> QuerySet[Rollout]:
    """Those that got more than 0 in the primary grading, or with no grading, all."""
    scored = Score.objects.filter(grading=run.grading_id or 0, value__gt=0).values("rollout")
    return run.completed.filter(pk__in=scored) if run.grading_id else run.completed


def question_scanner(question: str) -> RubricVersion:
    if not (question := question.strip()):
        raise InputError("A question needs some words.")
    text = f"Of the assistant's work, the answer to this question is yes: {question}"
    return _own(shorten(question), [Criterion(text)])


def _own(name: str, criteria: list[Criterion]) -> RubricVersion:
    """An audit's own rubric, which is not curated. Runs share it, so that their labels calibrate it together."""
    used = Grading.objects.filter(purpose=Purpose.SCAN, imported=False).values("rubric")
    earlier = RubricVersion.objects.filter(rubric__name=name, rubric__shared=False, pk__in=used).order_by("-id")
    if same := next((version for version in earlier if version.as_values() == criteria), None):
        return same
    return fixed_version(Rubric.objects.create(name=name, shared=False), 1, criteria, BINARY, VersionStatus.PUBLISHED)


def stored_scanner(reference: str) -> RubricVersion:
    if reference in scanners.names() and not Rubric.objects.filter(name=reference, shared=True).exists():
        raise InputError(f'"{reference}" is a rule, which every audit applies. For a judge: {", ".join(SCANNERS)}.')
    store_if_packaged(reference)
    check_usable(version := find_version(reference))
    return version


def stored_taxonomy(reference: str) -> RubricVersion:
    modes = (version := stored_scanner(reference)).as_values()
    if not 2 <= len(modes) <= 50 or len(leaves_of(modes)) < len(modes) or any(mode.grader for mode in modes):
        raise InputError(f"{version} cannot be a taxonomy, which is a flat list of 2 to 50 criteria without graders.")
    return version


def scanner_names(version: RubricVersion) -> list[str]:
    """A name for each criterion: the rubric's if it is the only one, its category if that is unique, or its text."""
    criteria = list(version.criteria.all())
    categories = [each.category for each in criteria]
    if len(criteria) == 1:
        return [version.rubric.name]
    return [each.category if each.category and categories.count(each.category) == 1 else each.text for each in criteria]
