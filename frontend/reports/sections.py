"""A report's section on the runs of one suite: their set-up, scores, charts and paired differences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.stats.flips import holm
from evalhub.operations.analysis import RankRuns
from evalhub.operations.base import MAX_COMPARED
from evalhub.operations.comparisons import Comparison
from frontend.charts import heat_context, labelled
from frontend.reports import plots
from frontend.reports.redaction import Redactor
from runs.analysis.comparison import compare
from runs.analysis.leaderboard import rank_runs
from runs.analysis.pairing import Side, Tasks, pair_up, tasks_of
from runs.analysis.setup import difference_in, setup_rows, unknown_setup
from runs.jobs.caller import Caller

MAX_PAIRS, MAX_DETAILED = 60, 3
"""The paired differences in a report, and the most in a suite that each get their tags and flipped rows too."""
MAX_FLIPS = 20
MAX_SETUP_COLUMNS, MAX_SETUP_CHARACTERS = 4, 300


class SuiteRuns(NamedTuple):
    """Runs that share scenarios. The first is the one that the others are set against."""

    sides: list[Side]
    comparisons: list[Comparison]


def by_suite(everyone: Sequence[Side], baseline: int | None) -> list[SuiteRuns]:
    """The runs in groups that share scenarios, since imports of one benchmark each have a suite of their own."""
    ordered = sorted(everyone, key=lambda side: (side.run.pk != baseline, side.run.pk))
    groups: list[tuple[Tasks, list[Side]]] = []
    of_suite: dict[int, list[Side]] = {}
    for side in ordered:
        if side.run.suite_id not in of_suite:
            [own] = tasks_of([side])
            shared = (members for first, members in groups if pair_up(first, own).left_out.base_only < len(first.rows))
            if (members := next(shared, None)) is None:
                groups.append((own, members := []))
            of_suite[side.run.suite_id] = members
        (members := of_suite[side.run.suite_id]).append(side)
        if len(members) > MAX_COMPARED:
            raise InputError(f'A report holds at most {MAX_COMPARED} runs of a suite, and "{side.run.suite}" has more.')
    most = max(MAX_PAIRS // len(groups), 1)
    return [SuiteRuns(sides, [compare(sides[0], each)[0] for each in sides[1:][-most:]]) for _, sides in groups]


def section_context(group: SuiteRuns, redactor: Redactor, caller: Caller) -> dict[str, Any]:
    sides, comparisons = group
    named = [side.grading.pk for side in sides if side.grading and side.grading.pk != side.run.grading_id]
    board = rank_runs(RankRuns(run=[side.run.pk for side in sides], grading=named), caller)
    entries = labelled([redactor.fields(each, "name", "model", "endpoint", "setting") for each in board.runs])
    summaries = {side.run.pk: side.summary for side in sides}
    listed = list(entries.values())
    p_values = [each.p_value if each.clustered_p_value is None else each.clustered_p_value for each in comparisons]
    adjusted = holm([1.0 if each is None else each for each in p_values])
    is_detailed = len(comparisons) <= MAX_DETAILED
    return {
        "name": shorten(", ".join(dict.fromkeys(str(side.run.suite) for side in sides)), 100),
        "board": board,
        "runs": [(entry, summaries[entry.id]) for entry in listed],
        "base": sides[0].summary,
        "cheapest": entries.get(board.cheapest.run or 0) if len(sides) > 1 else None,
        "shares": all(0 <= (entry.score.mean or 0) <= 1 for entry in listed),
        "has_daggers": any(entry.tied_by_correction for entry in listed),
        "score_plot": plots.score_plot(listed),
        "spend_plot": plots.spend_plot(listed, board.frontiers),
        "tag_plot": plots.tag_plot(listed, board.tags),
        "pairs": [(each, p if each.pairs else None) for each, p in zip(comparisons, adjusted, strict=True)],
        "unpaired": len(sides) - 1 - len(comparisons),
        "detailed": [(each, each.flipped[:MAX_FLIPS]) for each in comparisons if is_detailed and each.pairs],
        **heat_context(board.tags, listed),
        **_setup(group, redactor),
    }


def _setup(group: SuiteRuns, redactor: Redactor) -> dict[str, Any]:
    """What the runs share, without defaults, and what differs: for two runs by words, and for more in a table."""
    rows = [row._replace(texts=[text and redactor.text(text) for text in row.texts]) for row in setup_rows(group.sides)]
    shared = [(row.title, next(filter(None, row.texts), "")) for row in rows if not (row.differs or row.is_default)]
    differing = [row for row in rows if row.differs]
    cells = [_referring(row.cells, group.sides) for row in differing]
    pair = None
    if len(group.sides) == 2:
        [found] = group.comparisons
        named = {role: redactor.fields(getattr(found, role), "name") for role in ("base", "candidate")}
        pair = found.model_copy(update=named | {"setup": list(map(difference_in, differing))})
    return {
        "shared": shared,
        "pair": pair,
        "summaries": [side.summary for side in group.sides],
        "differing": [(row.title, own) for row, own in zip(differing, cells, strict=True)],
        "by_run": [(side.summary, [own[n] for own in cells]) for n, side in enumerate(group.sides)]
        if len(group.sides) > MAX_SETUP_COLUMNS
        else [],
        "unknown_setup": unknown_setup([side.run for side in group.sides]),
    }


def _referring(texts: list[str], sides: list[Side]) -> list[str]:
    """The texts, in which a long one that is repeated names the first run that has it."""
    return [
        f"as run {sides[first].run.pk}"
        if (first := texts.index(text)) < n and len(text) > MAX_SETUP_CHARACTERS
        else text
        for n, text in enumerate(texts)
    ]
