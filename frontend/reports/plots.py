"""The geometry of a report's charts, which its templates draw as SVG."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from evalhub import display
from evalhub.engine.core.text import shorten
from evalhub.operations.summaries import Score
from frontend.charts import Entry

WIDTH, LABELS, RIGHT = 520, 190, 24
ROW, TAG_ROW, FOOT = 20, 12, 40
HEIGHT, LEFT, TOP = 280, 56, 14
CHARACTER = 6.2
"""The width of a label's letter, roughly."""
MAX_TAGS, MAX_RUNS_BY_TAG = 12, 6
SPENDS = {"cost": "Cost per rollout (US dollars)", "tokens": "Tokens per rollout", "latency": "Latency per rollout"}


class Axis(NamedTuple):
    title: str
    place: Callable[[float], float]
    """Gives a value's coordinate."""
    ticks: list[tuple[float, str]]


def _axis(title: str, least: float, most: float, start: float, end: float, show: Callable[[float], str]) -> Axis:
    """A linear axis, widened to round ticks."""
    span = (most - least) or abs(most) or 1.0
    unit = 10.0 ** math.floor(math.log10(span / 5))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times * 5 >= span * (1 - 1e-9))
    first = math.floor(least / step + 1e-9)
    last = max(math.ceil(most / step - 1e-9), first + 1)

    def place(value: float) -> float:
        return round(start + (value / step - first) / (last - first) * (end - start), 1)

    return Axis(title, place, [(place(n * step), show(n * step)) for n in range(first, last + 1)])


def _spend_axis(measure: str, values: list[float]) -> Axis:
    """From zero, or by powers of ten where the smaller values would pile up there."""
    title, show, end = SPENDS[measure], display.MEASURES[measure], WIDTH - RIGHT
    if not 0 < 30 * min(values) < max(values):
        most = max(*values, 5 * (measure == "tokens"))
        return _axis(title, 0, most, LEFT, end, lambda value: show(value) if value else "0")
    first, last = math.floor(math.log10(min(values))), math.ceil(math.log10(max(values)))

    def place(value: float) -> float:
        return round(LEFT + (math.log10(value) - first) / (last - first) * (end - LEFT), 1)

    powers = (10.0**n for n in range(first, last + 1, math.ceil((last - first) / 6)))
    return Axis(f"{title}, log scale", place, [(place(each), show(each)) for each in powers])


def _score_axis(scores: Sequence[Score], start: float, end: float) -> Axis:
    values = [each for score in scores for each in (score.low, score.mean, score.high) if each is not None]
    if all(0 <= (score.mean or 0) <= 1 for score in scores):
        return _axis("Score", min(values), max(values), start, end, lambda share: f"{share * 100:.6g}%")
    return _axis("Score", min(values), max(values), start, end, lambda value: f"{value:.6g}")


def _mark(entry: Entry, score: Score, axis: Axis) -> dict[str, Any]:
    mean = score.mean or 0
    low, high = (axis.place(mean if each is None else each) for each in (score.low, score.high))
    title = f"{entry.id} {entry.name}: {display.with_interval(score)}"
    return {"at": axis.place(mean), "low": low, "high": high, "series": entry.series, "title": title}


def _rows(groups: Sequence[tuple[str, Sequence[tuple[Entry, Score]]]], row: int) -> dict[str, Any] | None:
    """A chart with a line for each score, in groups that may have a heading."""
    if not (scores := [score for _, members in groups for _, score in members]):
        return None
    axis, marks, headings, y = _score_axis(scores, LABELS, WIDTH - RIGHT), [], [], 4
    for heading, members in groups:
        if heading:
            headings.append((y := y + ROW, shorten(heading, 28)))
            y += 2
        for entry, score in members:
            marks.append(_mark(entry, score, axis) | {"y": (y := y + row), "label": shorten(entry.label, 28)})
    bottom = y + 12
    return {"axis": axis, "marks": marks, "headings": headings, "bottom": bottom, "height": bottom + FOOT}


def score_plot(entries: Sequence[Entry]) -> dict[str, Any] | None:
    return _rows([("", [(entry, entry.score) for entry in entries if entry.score.mean is not None])], ROW)


def tag_plot(entries: Sequence[Entry], tags: Sequence[str]) -> dict[str, Any] | None:
    """The first runs' scores on the largest tags."""
    drawn = entries[:MAX_RUNS_BY_TAG]
    largest = sorted(tags, key=lambda tag: -sum(each.tags[tag].scenarios for each in drawn if tag in each.tags))
    groups = [(tag, [(e, e.tags[tag].score) for e in drawn if tag in e.tags]) for tag in sorted(largest[:MAX_TAGS])]
    plot = _rows([group for group in groups if group[1]], TAG_ROW)
    return plot and plot | {"is_part": len(entries) > len(drawn) or len(tags) > MAX_TAGS}


def spend_plot(entries: Sequence[Entry], frontiers: dict[str, list[int]]) -> dict[str, Any] | None:
    """Score against cost, or where no cost is known against tokens, or else latency."""
    scored = [entry for entry in entries if entry.score.mean is not None]
    if not (measure := next((name for name in SPENDS if any(getattr(e.each, name) for e in scored)), None)):
        return None
    spends = {entry.id: spend for entry in scored if (spend := getattr(entry.each, measure)) is not None}
    drawn, frontier = [entry for entry in scored if entry.id in spends], frontiers[measure]
    across = _spend_axis(measure, list(spends.values()))
    axis = _score_axis([entry.score for entry in drawn], HEIGHT - FOOT, TOP)
    marks = {entry.id: _mark(entry, entry.score, axis) | {"x": across.place(spends[entry.id])} for entry in drawn}
    named = sorted(drawn, key=lambda entry: entry.id not in frontier)
    return {
        "noun": measure,
        "axis": axis,
        "across": across,
        "marks": list(marks.values()),
        "labels": list(_labels([(marks[entry.id], entry) for entry in named])),
        "frontier": _staircase([marks[id_] for id_ in frontier]),
        "missing": [entry.id for entry in scored if entry.id not in spends],
    }


def _staircase(marks: list[dict[str, Any]]) -> str:
    """The path through a frontier's points."""
    steps = "".join(f"H{mark['x']}V{mark['at']}" for mark in marks[1:])
    return steps and f"M{marks[0]['x']} {marks[0]['at']}{steps}"


def _labels(points: list[tuple[dict[str, Any], Entry]]) -> Iterator[dict[str, Any]]:
    """Each point's label, or else its run's id, at the first free place beside it, if there is one."""
    taken = [(mark["x"] - 4, mark["x"] + 4, mark["at"]) for mark, _ in points]
    for mark, entry in points:
        texts = (shorten(entry.label, 26), str(entry.id))
        for text, shift, side in ((t, shift, side) for t in texts for shift in (0, -12, 12) for side in (1, -1)):
            width, y = len(text) * CHARACTER, mark["at"] + shift
            left = mark["x"] + 8 if side > 0 else mark["x"] - 8 - width
            is_inside = left >= LEFT and left + width <= WIDTH and 6 <= y <= HEIGHT - FOOT
            if is_inside and not any(left < b and a < left + width and abs(y - at) < 11 for a, b, at in taken):
                taken.append((left, left + width, y))
                yield {"x": mark["x"] + 8 * side, "y": y, "text": text, "anchor": "start" if side > 0 else "end"}
                break
