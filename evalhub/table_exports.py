"""Writes the table of models against suites, and the trends, as CSV, Markdown, LaTeX or rows for a terminal."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evalhub import display
from evalhub.display import code_span
from evalhub.engine.core.text import plural
from evalhub.engine.formats.exporters.spreadsheet import BOM, csv_line
from evalhub.operations.base import Download
from evalhub.operations.overview import Cell, Drop, Heading, MissingEstimate, Point, Scored, Series, Table, Trend
from evalhub.operations.run_labels import label_texts

Rows = list[list[str]]
_FILES = {"csv": ("text/csv", "csv"), "markdown": ("text/markdown", "md"), "latex": ("application/x-latex", "tex")}
FORMATS = tuple(_FILES)
BY_SUFFIX = {f".{suffix}": name for name, (_, suffix) in _FILES.items()}
_FIGURES = ("run", "score", "low", "high", "stderr", "scenarios", "errors", "covers")
_TIES = "by paired tests with Holm's correction"
_LATEX = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "`": r"\`{}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "-": "-{}", "\u2026": r"\ldots{}", "\u2013": "--"}
_TYPESET = re.compile("[ -~\xc0-\xcf\xd1-\xd6\xd8-\xdd\xdf-\xef\xf1-\xf6\xf8-\xfd\xff]")
"""What every LaTeX sets without a package: ASCII, and Western accented letters."""


def download(found: Table | Trend, format: str) -> Download:
    media_type, suffix = _FILES[format]
    return Download([written(found, format).encode()], media_type, f"{type(found).__name__.lower()}.{suffix}")


def written(found: Table | Trend, format: str) -> str:
    if format == "csv":
        return BOM + "".join(map(csv_line, _cell_lines(found) if isinstance(found, Table) else _point_lines(found)))
    return _markdown(found) if format == "markdown" else _latex(found)


def plain_rows(found: Table | Trend) -> tuple[Rows, str]:
    """The heading and the rows for a terminal, and their legend."""
    return _rows(found, str, str, "{} *", "{} ="), _legend(found, "*", "=")


def title(heading: Heading) -> str:
    return heading.base + f" ({', '.join(heading.details)})" * bool(heading.details)


def drop_words(drop: Drop, point: Point) -> str:
    """Such as "down 12.5 points from 6000 (p = 0.002)". The p-value is the adjusted one."""
    size = display.gap_size(abs(drop.difference), is_share(point) and abs(drop.difference) <= 1)
    return f"down {size} {'since' if drop.gradual else 'from'} {drop.base_x} ({display.p_value(drop.adjusted_p_value)})"


def is_share(scored: Scored) -> bool:
    """Whether a score is shown in percent."""
    return display.mean(scored.score).endswith("%")


def notes(found: Table | Trend) -> list[str]:
    """What a reader should know of what is not there."""
    if isinstance(found, Trend):
        hidden = [plural(found.hidden_points, "more point")] * bool(found.hidden_points)
    else:
        counts = ((found.hidden_models, "more model"), (found.hidden_suites, "more suite"))
        hidden = [plural(count, noun) for count, noun in counts if count]
    return [f"Not shown: {' and '.join(hidden)}."] * bool(hidden) + found.warnings


def _figures(scored: Scored) -> list[Any]:
    score = scored.score
    return [scored.run, score.mean, score.low, score.high, score.stderr, scored.scenarios, scored.errors, scored.covers]


def _cell_lines(table: Table) -> Iterator[Sequence[Any]]:
    yield ("model", "suite", *_FIGURES, "best", "tied", "adjusted_p_value", "status", "labels")
    labels = {row.name: " ".join(label_texts(row.labels)) for row in table.rows}
    for cell in table.cells:
        marks = ["yes" * cell.best, "yes" * cell.tied, cell.adjusted_p_value]
        yield (cell.model, cell.suite, *_figures(cell), *marks, "completed", labels[cell.model])
    for gap in table.missing:
        yield (gap.model, gap.suite, gap.run, *[None] * (len(_FIGURES) + 2), gap.status or "missing", labels[gap.model])


def _point_lines(trend: Trend) -> Iterator[Sequence[Any]]:
    yield ("suite", "family", "x", *_FIGURES, "drop", "drop_from_run", "difference", "adjusted_p_value")
    for series in trend.series:
        for point in series.points:
            fall: list[Any] = [None] * 4
            if drop := point.drop:
                fall = ["gradual" if drop.gradual else "step", drop.base, drop.difference, drop.adjusted_p_value]
            yield (series.suite, series.family, point.x, *_figures(point), *fall)


def score_words(scored: Scored) -> str:
    return display.with_interval(scored.score) + f", {plural(scored.errors, 'error')}" * bool(scored.errors)


def _rows(found: Table | Trend, name: Callable[[str], str], own: Callable[[str], str], best: str, tied: str) -> Rows:
    """The heading and the rows. `name` makes users' text safe, and `own` ours. `best` and `tied` wrap a score."""
    if isinstance(found, Trend):
        has_families = any(series.family for series in found.series)

        def line(series: Series, point: Point) -> list[str]:
            family = [name(series.family) if series.family else ""] * has_families
            drop = name(drop_words(point.drop, point)) if point.drop else ""
            return [name(series.suite), *family, name(point.x), str(point.run), own(score_words(point)), drop]

        head = ["Suite", *["Family"] * has_families, name(found.by), "Run", "Score", "Drop"]
        return [head, *(line(series, point) for series in found.series for point in series.points)]

    def marked(cell: Cell) -> str:
        has_rivals = sum(other.suite == cell.suite for other in found.cells) > 1 if cell.best else True
        return (best if cell.best and has_rivals else tied if cell.tied else "{}").format(own(score_words(cell)))

    texts = {(cell.model, cell.suite): marked(cell) for cell in found.cells}
    for gap in found.missing:
        texts[gap.model, gap.suite] = own("no score" if gap.status == "completed" else gap.status or display.DASH)
    return [
        ["Model", *(name(title(column)) for column in found.columns)],
        *([name(title(row)), *(texts[row.name, suite] for suite in found.suites)] for row in found.rows),
    ]


def _legend(found: Table | Trend, best: str, tied: str) -> str:
    if isinstance(found, Trend):
        return f"Scores with 95% intervals. Drops are found {_TIES}, over {plural(found.tests, 'step')}."
    return f"Scores with 95% intervals. {best} marks a suite's best, and {tied} those tied with it {_TIES}."


def _markdown(found: Table | Trend) -> str:
    head, *body = _rows(found, code_span, lambda text: text.replace("<", "&lt;"), "**{}**", "_{}_")
    lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)]
    said = [code_span(note, in_table=False) if note in found.warnings else note for note in notes(found)]
    return "\n\n".join(["\n".join(lines), _legend(found, "Bold", "italics"), *said]) + "\n"


def _tex(text: str) -> str:
    """Text that LaTeX sets as it is. A character that needs a package or a font is given by its number."""
    signs = (
        _LATEX.get(each) or (each if _TYPESET.match(each) else f"{{[}}U+{ord(each):04X}{{]}}")
        for each in " ".join(text.split())
    )
    return re.sub(r"-\{\}(?!-)", "-", "".join(signs))


def _latex(found: Table | Trend) -> str:
    head, *body = _rows(found, _tex, _tex, r"\textbf{{{}}}", r"\underline{{{}}}")
    rows = [" & ".join(row) + r" \\" for row in (head, *body)]
    comments = [f"% {' '.join(each.split())}" for each in (_legend(found, "Bold", "underlining"), *notes(found))]
    lines = [rf"\begin{{tabular}}{{{'l' * len(head)}}}", r"\hline", rows[0], r"\hline", *rows[1:], r"\hline"]
    return "\n".join([*comments, *lines, r"\end{tabular}", ""])


def total_of(estimate: MissingEstimate) -> str:
    """What running some missing cells comes to, in a sentence."""
    if not estimate.runs:
        return "None of the missing cells can be run." if estimate.cells else "No cell is missing."
    cost = "no price is known" if estimate.cost_usd is None else f"about {display.dollars(estimate.cost_usd)}"
    if estimate.unpriced and estimate.cost_usd is not None:
        cost += f", without {plural(estimate.unpriced, 'run')} of no known price"
    return f"{plural(estimate.runs, 'run')} of {plural(estimate.rollouts, 'rollout')} in all: {cost}."
