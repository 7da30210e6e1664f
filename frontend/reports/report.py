"""Puts a report together from its sections, its rollouts and the dashboard's style sheets."""

from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from evalhub import __version__, table_exports
from evalhub.engine.core.errors import TooLargeError
from evalhub.engine.core.text import plural, shorten
from evalhub.environment import package_folder
from evalhub.operations.base import Download
from evalhub.operations.filters import Where
from evalhub.operations.overview import GetTrend, TableView, Trend
from evalhub.operations.reports import MakeReport
from frontend.overview import table_context, trend_context
from frontend.reports.choosing import choose_rollouts
from frontend.reports.redaction import Redactor
from frontend.reports.rollouts import Pictures, rollout_html
from frontend.reports.sealing import sealed
from frontend.reports.sections import by_suite, section_context
from runs.analysis.pairing import Side, sides
from runs.jobs.caller import Caller
from runs.overview.entries import view_of
from runs.overview.table import table_of
from runs.overview.trend import get_trend
from runs.results.lookup import find_runs

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
"""The file's own Content-Security-Policy: no script runs, and nothing is loaded."""
ROLLOUT_BYTES = 6 * 2**20
"""The room that a report's rollouts share, without their images."""
MAX_BYTES = 16 * 2**20
STYLES = ("tokens", "base", "components", "coding", "compare", "overview", "report")


def make_report(request: MakeReport, caller: Caller) -> Download:
    everyone = sides(find_runs(request.run), request.grading)
    groups, redactor, pictures = by_suite(everyone, request.baseline), Redactor(everyone), Pictures()
    chosen = choose_rollouts(request, groups)
    title = redactor.text(request.title.strip()) or _title(everyone, len(groups), redactor)
    context: dict[str, Any] = {
        "title": title,
        "made": timezone.now().strftime("%Y-%m-%d %H:%M UTC"),
        "version": __version__,
        "ids": sorted(side.run.pk for side in everyone),
        "projects": sorted({side.summary.project for side in everyone}),
        "filters": request.part(Where).model_dump(exclude_defaults=True),
        **_overview(request, len(groups) > 1, caller),
        "sections": [section_context(group, redactor, caller) for group in groups],
        "shown": {each.rollout for each in chosen},
        "rollouts": [
            mark_safe(rollout_html(each, redactor, pictures, ROLLOUT_BYTES // len(chosen))) for each in chosen
        ],
    }
    body = sealed(render_to_string("frontend/report/body.html", context), redactor)
    folder = package_folder("frontend") / "static/frontend/css"
    styles = "".join((folder / f"{name}.css").read_text("utf-8") for name in STYLES)
    page = {"title": title, "policy": POLICY, "styles": mark_safe(styles), "body": mark_safe(body)}
    if len(file := render_to_string("frontend/report/file.html", page).encode()) > MAX_BYTES:
        raise TooLargeError(
            f"This report would be {len(file) / 2**20:.0f} MiB, over the limit of {MAX_BYTES // 2**20}. "
            "Choose fewer runs or rollouts."
        )
    return Download([file], "text/html", f"{slugify(title)[:80].strip('-') or 'report'}.html")


def _overview(request: MakeReport, has_several_suites: bool, caller: Caller) -> dict[str, Any]:
    """What Overview's templates draw: the table for runs on several suites, and the trend if it is asked for."""
    context: dict[str, Any] = {}
    if has_several_suites:
        table = table_of(wanted := TableView(run=request.run), view_of(wanted))
        context |= table_context(table) | {"table_notes": table_exports.notes(table)}
    if request.by:
        trend = get_trend(GetTrend(run=request.run, by=request.by), caller)
        assert isinstance(trend, Trend)
        context |= trend_context(trend) | {"trend_notes": table_exports.notes(trend)}
    return context


def _title(everyone: list[Side], suites: int, redactor: Redactor) -> str:
    if len(names := [shorten(redactor.text(side.run.name), 80) for side in everyone]) == len(set(names)) <= 2:
        return " and ".join(names)
    about = plural(suites, "suite") if suites > 1 else redactor.text(everyone[0].summary.suite)
    return f"{plural(len(everyone), 'run')} on {about}"
