"""The Python API's table and trends, and the work of a request that starts several runs."""

import asyncio
from contextlib import ExitStack
from html import escape
from typing import Any, Literal

from evalhub import table_exports
from evalhub.client.git import current_commit
from evalhub.client.http import HttpTransport
from evalhub.client.progress import inert, say
from evalhub.client.results import Run
from evalhub.client.waiting import wait_for_runs
from evalhub.client.work import Work
from evalhub.engine.core.errors import InputError
from evalhub.operations import overview
from evalhub.operations.summaries import ACTIVE, Summary


class Tabulated:
    """Shows a table or a trend in rows, in a terminal and in a notebook, and writes it for other programs."""

    def export(self: Any, format: Literal["csv", "markdown", "latex"]) -> str:
        if format not in table_exports.FORMATS:
            raise InputError(f'There is no format "{format}". Choose from: {", ".join(table_exports.FORMATS)}.')
        return table_exports.written(self, format)

    def __repr__(self: Any) -> str:
        rows, legend = table_exports.plain_rows(self)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return inert("\n".join([*lines, legend, *table_exports.notes(self)]))

    __str__ = __repr__

    def _repr_html_(self: Any) -> str:
        [head, *rows], legend = table_exports.plain_rows(self)
        lines = [f"<tr>{''.join(f'<th>{escape(cell)}</th>' for cell in head)}</tr>"]
        lines += [f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows]
        caption = escape(" ".join([legend, *table_exports.notes(self)]))
        return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>{"".join(lines)}</table>'


class Table(Tabulated, overview.Table):
    """Models against suites."""


class Trend(Tabulated, overview.Trend):
    """Each suite's score against a label or the date."""


class Several(Work):
    """One call of `sweep`."""

    def wait_for_all(self) -> list[Run]:
        self._ended: list[Summary] = []
        _, transport = self.wait()
        return [Run.at(self._installation, summary, transport) for summary in self._ended]

    def _carry_out(self, loop: asyncio.AbstractEventLoop) -> tuple[Any, HttpTransport]:
        started, transport = self._start()
        if not (ids := [run.id for run in started.runs]):
            return started, transport
        if self._is_shown:
            say(f"Runs {', '.join(map(str, ids))}")
        with ExitStack() as stack:
            for run in started.runs:
                stack.enter_context(self._serving(transport, run, loop))
            ended = wait_for_runs(transport, ids, None, self._interrupted, self._is_shown)
            is_own = self._functions.named or not self._installation.server
            self._ended = [self._pause(transport, run) if run.status in ACTIVE and is_own else run for run in ended]
        for run in self._ended:
            self._report(run)
        return started, transport


class Filling(Several):
    """One call of `fill`, whose suites are columns and never files."""

    def _start(self) -> tuple[Any, HttpTransport]:
        transport = self._installation.connect(self._plugins, afresh=bool(self._plugins))
        fields = {name: value for name, value in self._keywords.items() if value != []}
        started = transport.call(overview.RunMissing.parse(fields).model_copy(update={"git": current_commit()}))
        say(*(f"{cell.suite} on {cell.model} cannot be run. {cell.problem}" for cell in started.skipped))
        return started, transport
