"""Each suite's score against a label or the date, with the real drops marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from evalhub import table_exports
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.ordering import natural_key, positions_of
from evalhub.engine.core.text import plural, shorten
from evalhub.engine.stats.many import find_drops
from evalhub.operations.base import Download
from evalhub.operations.overview import DATE, Drop, GetTrend, Point, Series, Trend, TrendView
from runs.db.bulk import in_chunks
from runs.jobs.caller import Caller
from runs.models import Run
from runs.overview.entries import DATED, KEPT_VIEWS, Entry, View, facets_in, view_of
from runs.overview.families import Family, checkpoints_of, families_of
from runs.overview.standings import Standings
from runs.overview.table import COMPLETED, details_of, named_columns

FEWEST_POINTS = 10
"""Under a limit on points, suites and families are left out so that each series has room for this many."""
MAX_FAMILIES = 7
"""Under a limit, a suite has no more series than a chart has colours."""
Line = dict[float, list[Entry]]
"""A series' runs by position, newest first."""
Lines = dict[tuple[str, str], Line]
"""By column and family."""


class _Layout(NamedTuple):
    lines: Lines
    columns: dict[str, str]
    """Those that have a line, by the names that the table gives them."""
    is_by_date: bool
    hidden: int
    lacking: int
    """How many completed runs do not have the label."""


def get_trend(request: GetTrend, caller: Caller) -> Trend | Download:
    trend = trend_of(request, view := view_of(request))
    if request.by != DATE and view.entries and request.by not in (keys := label_keys(view.entries)):
        choices = shorten(", ".join([DATE, *keys]), 400)
        raise InputError(f'None of these runs has the label "{request.by}". Choose from: {choices}.')
    return trend if request.format == "json" else table_exports.download(trend, request.format)


def label_keys(entries: Iterable[Entry]) -> list[str]:
    return sorted({key for labels in {entry.labels for entry in entries} for key, _ in labels})


def trend_of(request: TrendView, view: View, standings: Standings | None = None) -> Trend:
    standings, by = standings or Standings(), request.by
    kept, columns, is_by_date, hidden, lacking = _layout(view, by, request.limit)
    lines = dict(kept)
    while unscored := standings.load(runs[0] for line in lines.values() for runs in line.values()):
        for key, line in lines.items():
            lines[key] = {x: left for x, runs in line.items() if (left := runs[runs[0].id in unscored :])}
    shown = {runs[0].id: (x, runs[0]) for line in lines.values() for x, runs in line.items()}
    spots = _times(list(shown)) if is_by_date else {id_: (dict(run.labels)[by], x) for id_, (x, run) in shown.items()}
    means = {
        key: {runs[0].id: standings.mean(runs[0].id) for runs in line.values()} for key, line in lines.items() if line
    }
    drops = _drops(list(means.values()), spots, standings)
    series = [
        Series(
            suite=suite,
            details=details_of(facets_in(column)),
            family=family,
            points=[
                Point(x=spots[id_][0], position=spots[id_][1], drop=drops.get(id_), **standings.figures(id_))
                for id_ in means[column, family]
            ],
        )
        for suite, column in columns.items()
        for family in sorted((family for own, family in means if own == column), key=natural_key)
    ]
    warnings = [*view.warnings, *_passed_over(lines, by)]
    if lacking:
        warnings.append(f'Left out for want of the label "{by}": {plural(lacking, "run")}.')
    tests = sum(len(each.points) - 1 for each in series)
    return Trend(by=by, series=series, tests=tests, hidden_points=hidden, warnings=warnings)


@lru_cache(maxsize=KEPT_VIEWS)
def _layout(view: View, by: str, limit: int | None) -> _Layout:
    completed = [entry for entry in view.entries if entry.status == COMPLETED]
    # A label that is itself called date is the date, as for runs of old snapshots.
    is_by_date = by == DATE and DATE not in label_keys(completed)
    placed = _placed(completed, by, is_by_date)
    families = families_of(checkpoints_of(placed, by), is_by_date)
    every = _lines(families, {entry.id: age for age, entry in enumerate(completed)})
    lines = _limited(every, limit) if limit else every
    hidden = sum(map(len, every.values())) - sum(map(len, lines.values()))
    named, drawn = named_columns(list({entry.column for entry in completed})), {column for column, _ in lines}
    columns = {name: column for name, column in named.items() if column in drawn}
    return _Layout(lines, columns, is_by_date, hidden, len(completed) - len(placed))


def _placed(entries: list[Entry], by: str, is_by_date: bool) -> list[tuple[float, Entry]]:
    """The runs that have a place on the axis, each with it. By date, that is only their order as yet."""
    if is_by_date:
        return [(-age, entry) for age, entry in enumerate(entries)]
    values = [(value, entry) for entry in entries for key, value in entry.labels if key == by]
    positions = positions_of(value for value, _ in values)
    return [(positions[value], entry) for value, entry in values]


def _lines(families: list[Family], ages: dict[int, int]) -> Lines:
    """Every series, in the order of their newest runs."""
    named = []
    for family in families:
        name = ", ".join(filter(None, family.facets.values())) or "the others" * (len(families) > 1)
        named += [(ages[run.id], name, spot, run) for each in family.checkpoints for spot, run in each.runs]
    lines = defaultdict[tuple[str, str], Line](dict)
    for _, name, (column, position), run in sorted(named):
        lines[column, name].setdefault(position, []).append(run)
    return {key: dict(sorted(line.items())) for key, line in lines.items()}


def _limited(lines: Lines, limit: int) -> Lines:
    """At most `limit` points: the last ones of the series that ran last. Those of one point come after the others."""
    if (
        sum(map(len, lines.values())) <= limit
        and max(Counter(key[0] for key in lines).values(), default=0) <= MAX_FAMILIES
    ):
        return lines
    keys = sorted(lines, key=lambda key: len(lines[key]) < 2)
    columns = list(dict.fromkeys(column for column, _ in keys))[: max(limit // FEWEST_POINTS, 1)]
    room, kept = limit // len(columns), {}
    for column in columns:
        own = [key for key in keys if key[0] == column][:MAX_FAMILIES]
        while len(own) > 1 and sum(min(len(lines[key]), FEWEST_POINTS) for key in own) > room:
            own.pop()
        left = room
        for taken, key in enumerate(sorted(own, key=lambda key: len(lines[key]))):
            kept[key] = dict(list(lines[key].items())[-max(left // (len(own) - taken), 1) :])
            left -= len(kept[key])
    return kept


def _times(ids: list[int]) -> dict[int, tuple[str, float]]:
    times: dict[int, datetime] = {}
    for chunk in in_chunks(ids):
        times |= Run.with_drafts.filter(pk__in=chunk).values_list("id", DATED)
    return {id_: (time.isoformat(timespec="seconds"), time.timestamp()) for id_, time in times.items()}


def _drops(
    series: Sequence[dict[int, float]], spots: dict[int, tuple[str, float]], standings: Standings
) -> dict[int, Drop]:
    found = find_drops(series, standings.test)
    changes = standings.test([(base, candidate) for base, candidate, *_ in found])
    return {
        candidate: Drop(
            base=base,
            base_x=spots[base][0],
            adjusted_p_value=p_value,
            gradual=is_gradual,
            url=f"/compare/?base={base}&candidate={candidate}#flipped",
            **changes[base, candidate]._asdict(),
        )
        for base, candidate, p_value, is_gradual in found
    }


def _passed_over(lines: Lines, by: str) -> list[str]:
    """A warning of the runs that a newer one hides, although they are no repeats of it."""
    hidden = ((run, runs[0]) for line in lines.values() for runs in line.values() for run in runs[1:])
    count = sum((run.system, run.variant) != (shown.system, shown.variant) for run, shown in hidden)
    if not count:
        return []
    return [
        f"Not shown: {plural(count, 'run')} whose {by} a newer run of another model or set-up has too. "
        "Give each family of runs a label of its own, such as arm=a."
    ]
