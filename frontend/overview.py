"""Lays out the table of models against suites, and draws the trends' small charts, for Overview and for reports."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import groupby, pairwise
from typing import Any

from evalhub import display, table_exports
from evalhub.engine.core.text import plural, shorten
from evalhub.operations.overview import DATE, Cell, Point, Series, Table, Trend
from frontend.colours import COLOURS

LEFT, RIGHT, TOP, BOTTOM = 36, 230, 14, 118
"""The edges of the plot, in a chart of 240 by 150."""
DASHES = ("none", "5 2", "1.5 2", "7 2 1.5 2")
CROWDED = 4
"""Points are evenly spaced where two would otherwise be this many times as close as that."""
Scale = Callable[[float], float]


def table_context(table: Table) -> dict[str, Any]:
    """What overview/table.html draws."""
    rivals = Counter(cell.suite for cell in table.cells)
    cells: dict[tuple[str, str], dict[str, Any]] = {(gap.model, gap.suite): {"gap": gap} for gap in table.missing}
    cells |= {(cell.model, cell.suite): _cell(cell, rivals[cell.suite] > 1) for cell in table.cells}
    is_one_provider = len({row.base.partition("/")[0] for row in table.rows}) == 1
    rows = [
        {
            "title": table_exports.title(row),
            "short": shorten((is_one_provider and row.base.partition("/")[2]) or row.base, 60),
            "details": ", ".join(row.details),
            "cells": [cells[row.name, suite] for suite in table.suites],
        }
        for row in table.rows
    ]
    return {"table": table, "rows": rows}


def _cell(cell: Cell, has_rivals: bool) -> dict[str, Any]:
    said = [
        f"Run {cell.run}: {display.with_interval(cell.score)} over {cell.covers or plural(cell.scenarios, 'scenario')}"
    ]
    if cell.difference is not None:
        gap = display.gap(cell.difference, table_exports.is_share(cell))
        said.append(f"{gap} against the best, adjusted {display.p_value(cell.adjusted_p_value)}")
    said += [", ".join(cell.settings)] * bool(cell.settings) + [plural(cell.earlier, "older run")] * bool(cell.earlier)
    low, high = cell.score.low, cell.score.high
    scale, style = (100, ".0f") if table_exports.is_share(cell) else (1, ".3g")
    if low is not None and high is not None and scale == 100 and high - low < 0.03:
        style = ".1f"
    return {
        "url": cell.url,
        "score": display.mean(cell.score),
        "range": "" if low is None or high is None else f"{low * scale:{style}}{display.DASH}{high * scale:{style}}",
        "mark": "best" if cell.best and has_rivals else "tied" if cell.tied else "",
        "lack": plural(cell.errors, "error") if cell.errors else "partial" if cell.unscored else "",
        "title": ". ".join(said),
    }


def trend_context(trend: Trend) -> dict[str, Any]:
    """What overview/drops.html and overview/charts.html draw. A suite with no series of two points has no chart."""
    suites = [list(own) for _, own in groupby(trend.series, lambda series: series.suite)]
    suites = [own for own in suites if any(len(series.points) > 1 for series in own)]
    drawn = [series for own in suites for series in own]
    families = list(dict.fromkeys(series.family for series in sorted(drawn, key=lambda each: len(each.points) < 2)))
    looks = {name: {"colour": n % COLOURS, "dashes": DASHES[n % len(DASHES)]} for n, name in enumerate(families)}
    is_time = trend.by == DATE and all(point.x.endswith("+00:00") for series in drawn for point in series.points)
    shared = None if is_time else _x_axis([point for series in drawn for point in series.points], is_time)
    return {
        "trend": trend,
        "charts": [_chart(own, trend.by, looks, shared, is_time) for own in suites],
        "legend": [{"name": name, **look} for name, look in looks.items() if name],
        "drops": [
            {"series": series, "url": drop.url, "where": _where(trend.by, point, is_time), "is_gradual": drop.gradual}
            | {"words": _drop_words(point, is_time)}
            for series, point, drop in trend.drops
        ],
    }


def _chart(
    lines: list[Series], by: str, looks: dict[str, Any], shared: tuple[Scale, list[Any]] | None, is_time: bool
) -> dict[str, Any]:
    points = [point for series in lines for point in series.points]
    (across, x_ticks), (up, y_ticks) = shared or _x_axis(points, is_time), _y_axis(points)

    def at(point: Point, value: float | None = None) -> str:
        return f"{across(point.position):.1f},{up((point.score.mean or 0) if value is None else value):.1f}"

    drawn, drops = [], []
    for series in lines:
        own, family = series.points, f"{series.family}, " * bool(series.family)
        edges = [*(at(each, each.score.high) for each in own), *(at(each, each.score.low) for each in reversed(own))]
        marks = [
            (each.url, *at(each).split(","), f"{family}{_where(by, each, is_time)}: {table_exports.score_words(each)}")
            for each in own
        ]
        drawn.append(looks[series.family] | {"band": " ".join(edges), "path": " ".join(map(at, own)), "marks": marks})
        for end, point in enumerate(own):
            if drop := point.drop:
                start = next(n for n, each in enumerate(own) if each.run == drop.base)
                x, y = across(point.position), up(point.score.mean or 0)
                words = f"{series.suite}, {family}{_where(by, point, is_time)}: {_drop_words(point, is_time)}"
                shape = {"path": " ".join(map(at, own[start : end + 1])), "x": f"{x:.1f}", "y": f"{y - 15:.1f}"}
                drops.append(shape | {"url": drop.url, "words": words, "is_gradual": drop.gradual})
    details = ", ".join(each for each in lines[0].details if each not in lines[0].suite)
    return {
        "suite": lines[0].suite,
        "details": details,
        "lines": drawn,
        "drops": drops,
        "x_ticks": x_ticks,
        "y_ticks": y_ticks,
    }


def _where(by: str, point: Point, is_time: bool) -> str:
    return _moment(point.x) if is_time else f"{by} {point.x}"


def _moment(time: str) -> str:
    return time[:16].replace("T", " ")


def _drop_words(point: Point, is_time: bool) -> str:
    assert point.drop
    words = table_exports.drop_words(point.drop, point)
    return words.replace(point.drop.base_x, _moment(point.drop.base_x)) if is_time else words


def _x_axis(points: Sequence[Point], is_time: bool) -> tuple[Scale, list[tuple[str, str, str]]]:
    """The scale, and each tick's place, anchor and text."""
    texts = {point.position: point.x for point in points}
    order = sorted(texts) or [0.0]
    span = order[-1] - order[0]
    is_crowded = any((b - a) * CROWDED * len(order) < span for a, b in pairwise(order))
    shares = {
        x: n / (len(order) - 1) if is_crowded else (x - order[0]) / span if span else 0.5 for n, x in enumerate(order)
    }
    places = {x: LEFT + 6 + share * (RIGHT - LEFT - 12) for x, share in shares.items()}
    middle = min(order, key=lambda x: abs(shares[x] - 0.5))
    anchors = ({middle: "middle"} if abs(shares[middle] - 0.5) < 0.1 else {}) | {order[0]: "start", order[-1]: "end"}
    style = "%H:%M" if span < 12 * 3600 else "%d %b" if span < 300 * 86400 else "%b %Y"
    ticks = [
        (
            f"{places[x] + {'start': -6, 'middle': 0, 'end': 6}[anchor]:.1f}",
            anchor,
            datetime.fromtimestamp(x, UTC).strftime(style) if is_time else shorten(texts.get(x, ""), 11),
        )
        for x, anchor in anchors.items()
    ]
    return places.__getitem__, ticks


def _y_axis(points: Sequence[Point]) -> tuple[Scale, list[tuple[str, str]]]:
    """A scale that holds every interval and ends on round numbers, and each tick's place and text."""
    values = [
        each for point in points for each in (point.score.low, point.score.mean, point.score.high) if each is not None
    ]
    least, most, are_shares = min(values), max(values), all(map(table_exports.is_share, points))
    rough = max(most - least, abs(most) * 1e-3, 0.01) / 3
    power = 10 ** math.floor(math.log10(rough))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough * 0.8)
    last = math.ceil(most / step - 1e-9)
    first = min(math.floor(least / step + 1e-9), last - 1)

    def up(value: float) -> float:
        return float(BOTTOM - (value / step - first) / (last - first) * (BOTTOM - TOP))

    ticks = (n * step for n in range(first, last + 1))
    return up, [(f"{up(each):.1f}", f"{each * 100:.4g}%" if are_shares else f"{each:.4g}") for each in ticks]
