"""Counts and explains the replies in which the grader found no answer."""

from django.db.models import QuerySet

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import NO_ANSWER, graders
from runs.models import Grading, Score

EXTRACTOR_FLAG = "(--extractor)"
EXTRACTOR_CONTROL = '("Extractor", under Grade again)'
"""What a page says in place of `EXTRACTOR_FLAG`."""


def count_unread(grading: Grading | None, mistakes: dict[str, int]) -> int | None:
    """How many rollouts had no answer found. None where the grading does not read answers."""
    if grading is None or grading.scorer or not grading.grader:
        return None
    if count := mistakes.get(NO_ANSWER):
        return count
    try:
        return 0 if graders.get(grading.grader).reads_answers else None
    except InputError:  # its plugin is not loaded here
        return None


def unread_warning(grading: Grading, scores: QuerySet[Score], unread: int) -> str:
    cut_off = scores.filter(mistake=NO_ANSWER, value__isnull=False, rollout__stop_reason="length").count()
    said = [f"No answer was found in {plural(unread, 'rollout')}, which count{'s' * (unread == 1)} as 0."]
    if cut_off:
        said.append(f"The token limit cut off {cut_off:,} of them: run again with a higher one.")
    if cut_off < unread:
        which = "the others" if cut_off else "them"
        said.append(
            f"The extractor found none in {which} either."
            if grading.settings.get("extractor")
            else f"An extractor model may read {which}: grade again with one {EXTRACTOR_FLAG}."
        )
    return " ".join(said)
