"""The data behind the score, cost and time chart."""

from collections.abc import Iterable
from typing import Any

from evalhub import display
from evalhub.engine.core.text import shorten
from evalhub.operations.summaries import Summary
from frontend.colours import distinct_series
from runs.models import Grading, Run, without_steps
from runs.results.lookup import all_runs
from runs.results.summary import summarise

MAX_OTHERS = 11


def chart_points(run: Run, grading: Grading | None, summary: Summary) -> list[dict[str, Any]]:
    """A point for this run, and for the latest others that had the same scenarios, protocol and grading."""
    summaries = [summary]
    if grading:
        alike = without_steps(all_runs()).filter(
            suite=run.suite_id,
            scenarios=run.scenarios,
            grading__grader=grading.grader,
            grading__scorer=grading.scorer,
            grading__rubric=grading.rubric_id,
            grading__judge=grading.judge,
        )
        others = alike.exclude(pk=run.pk)[:MAX_OTHERS]
        summaries += [summarise(each) for each in others if each.grading and _setup(each.grading) == _setup(grading)]
    scored = [each for each in summaries if each.score.mean is not None and not each.protocol_differences(summary)]
    looks = looks_of(each.model for each in scored)
    return [_point(each, each is summary) | looks[each.model] for each in scored]


def looks_of(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each model's colour, and a short name without the words that they all begin and end with."""
    colours = distinct_series(models)
    words = {model: model.rpartition("/")[2].split("-") for model in colours}
    for end in (-1, 0):
        # A short name is left whole: "mini" says less than "gpt-4.1-mini", and saves little.
        while (
            len(words) > 1
            and all(len(w) > 1 and len("-".join(w)) > 12 for w in words.values())
            and len({w[end] for w in words.values()}) == 1
        ):
            words = {model: each[:-1] if end else each[1:] for model, each in words.items()}
    return {
        model: {"series": colour, "short": shorten("-".join(words[model]), 24)} for model, colour in colours.items()
    }


def _setup(grading: Grading) -> tuple[Any, ...]:
    return grading.settings.get("grader_options"), grading.rules, grading.ranks


def _point(summary: Summary, is_current: bool) -> dict[str, Any]:
    return {
        **summary.model_dump(include={"id", "name", "model", "status", "url", "reference_free", "covers"}),
        **summary.score.model_dump(exclude={"stderr"}),
        "interval": display.interval(summary.score),
        "scenarios": summary.scored_scenarios,
        "current": is_current,
        **summary.each.model_dump(),
    }
