"""The data behind the score, cost and time chart."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from evalhub import display
from evalhub.engine.core.text import shorten
from evalhub.operations.analysis import RankedRun
from evalhub.operations.summaries import Summary
from frontend.colours import distinct_series, served_series
from runs.analysis.served_by import endpoint_names
from runs.models import Grading, Run
from runs.results.run_filters import listed_runs
from runs.results.summary import summarise

MAX_OTHERS = 11
MAX_HEAT_COLUMNS = 8


def chart_points(run: Run, grading: Grading | None, summary: Summary) -> list[dict[str, Any]]:
    """A point for this run, and for the latest others that had the same scenarios, protocol and grading."""
    sides = [(run, summary)]
    if grading:
        alike = listed_runs().filter(
            suite=run.suite_id,
            scenarios=run.scenarios,
            grading__grader=grading.grader,
            grading__scorer=grading.scorer,
            grading__rubric=grading.rubric_id,
            grading__judge=grading.judge,
        )
        others = alike.exclude(pk=run.pk)[:MAX_OTHERS]
        sides += [
            (each, summarise(each)) for each in others if each.grading and _setup(each.grading) == _setup(grading)
        ]
    scored = [each for _, each in sides if each.score.mean is not None and not each.protocol_differences(summary)]
    looks, endpoints = looks_of(each.model for each in scored), endpoint_names([each for each, _ in sides])
    colours, points = served_series((each.model, endpoints.get(each.id)) for each in scored), []
    for each in scored:
        endpoint = endpoints.get(each.id)
        short = looks[each.model]["short"] + f" at {endpoint}" * bool(endpoint)
        points.append(_point(each, each is summary) | {"series": colours[each.model, endpoint], "short": short})
    return points


class Entry(RankedRun):
    """A leaderboard's run, as tables and charts label it."""

    series: int
    short: str
    """A label with only what tells this run from the others."""
    shown_id: str
    aside: str
    """What follows its name: its endpoint, or its setting if another run has that name."""

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.shown_id, self.short, self.setting]))


def labelled(runs: list[RankedRun]) -> dict[int, Entry]:
    looks, alike = looks_of(run.model for run in runs), Counter((run.model, run.setting) for run in runs)
    colours, names = served_series((run.model, run.endpoint) for run in runs), Counter(run.name for run in runs)
    is_one_name, entries = len(looks) == len({run.name for run in runs}) == 1, {}
    for run in runs:
        short = "" if len(looks) == 1 and run.setting else looks[run.model]["short"]
        if alike[run.model, run.setting] > 1:
            short = "" if is_one_name else shorten(run.name, 24)
        shown_id = str(run.id) if short or run.setting else f"Run {run.id}"
        aside = run.setting if names[run.name] > 1 else f"at {run.endpoint}" * bool(run.endpoint)
        series = colours[run.model, run.endpoint]
        entries[run.id] = Entry.of(run, series=series, short=short, shown_id=shown_id, aside=aside)
    return entries


def heat_context(tags: list[str], entries: list[Entry]) -> dict[str, Any]:
    """The table of scores by tag. It has a column for each run, or with many runs a row for each."""
    if is_tall := len(entries) > MAX_HEAT_COLUMNS:
        rows = [[(tag, entry, entry.tags.get(tag)) for tag in tags] for entry in entries if tags]
    else:
        rows = [[(tag, entry, entry.tags.get(tag)) for entry in entries] for tag in tags]
    return {"heat": rows, "is_tall": is_tall}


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
