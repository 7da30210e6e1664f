"""What the Python API returns: the operations' results, which here print as tables, and a run's own methods."""

import json
from html import escape
from io import BytesIO
from typing import Any

from pydantic import PrivateAttr

from evalhub.client.installation import Installation
from evalhub.client.keywords import rerun_keywords
from evalhub.client.progress import inert
from evalhub.client.rows import suite_of
from evalhub.client.signatures import GradeKeywords, RerunKeywords, ResumeKeywords, keywords_of
from evalhub.client.tables import comparison_lines, summary_lines
from evalhub.client.transport import Transport
from evalhub.client.work import Work
from evalhub.engine.core.errors import InputError
from evalhub.operations import comparisons, outputs
from evalhub.operations.gradings import ListGradings
from evalhub.operations.run_changes import Rerun
from evalhub.operations.runs import GradeRun, ResumeRun
from evalhub.operations.summaries import Summary
from evalhub.operations.transfer import ExportRun


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("to_pandas needs pandas. Install it: pip install pandas") from None
    return pandas


class Printed:
    """Shows a result as a table of labels and values, in a terminal and in a notebook."""

    def _lines(self) -> list[tuple[str, str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        width = max(len(label) for label, _ in self._lines())
        return inert("\n".join(f"{label:<{width}}  {value}" for label, value in self._lines()))

    __str__ = __repr__

    def _repr_html_(self) -> str:
        rows = []
        for label, value in self._lines():
            is_link = label == "Page" and value.startswith(("http://", "https://"))
            cell = f'<a href="{escape(value)}">{escape(value)}</a>' if is_link else escape(value)
            rows.append(
                f'<tr><th style="text-align:left">{escape(label)}</th><td style="text-align:left">{cell}</td></tr>'
            )
        # The classes keep a notebook from reading what stands between two dollar signs as a formula.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


class Run(Printed, Summary):
    """A run's summary as it stood when it was read, with the ways to go on from it."""

    _installation: Installation = PrivateAttr()
    _pages: str = PrivateAttr()
    _gradings: dict[str, int | None] = PrivateAttr()
    """The grading behind each of its scores, which a later one of the same name does not replace."""

    @classmethod
    def at(cls, installation: Installation, summary: Summary, transport: Transport) -> "Run":
        run = cls.of(summary, url=transport.address + summary.url)
        others = transport.call(ListGradings(run=run.id)) if len(run.scores) > 1 else []
        run._gradings = {each.name: each.id for each in others if not each.purpose} | {run.grader or "": run.grading}
        run._installation, run._pages = installation, transport.address
        return run

    def to_pandas(self, grader: str = "") -> Any:
        """A frame with a row for each rollout. Its scores are this summary's, or those of another of its graders."""
        pandas = _pandas()
        if grader and grader not in self._gradings:
            raise InputError(f'Run {self.id} has no grader "{grader}". It has: {"; ".join(self._gradings) or "none"}.')
        request = ExportRun(run=self.id, grading=self._gradings.get(grader, self.grading), format="rollouts")
        lines = map(json.loads, BytesIO(b"".join(self._installation.connect().call(request).pieces)))
        frame = pandas.DataFrame(line | {"url": self._pages + line["url"]} for line in lines)
        return frame.astype({name: float for name in ("score", "cost_usd", "seconds") if name in frame})

    @keywords_of(ResumeKeywords)
    def resume(self, **keywords: Any) -> "Run":
        """Carry on with what is unfinished, and wait. Give the run's functions again, as `run` was given them."""
        return self._after(ResumeRun, {"grading": self.grading} | keywords)

    @keywords_of(GradeKeywords)
    def grade(self, graders: Any = None, **keywords: Any) -> "Run":
        """Grade the stored rollouts again, without calling the model, and wait. The new grading is the primary one."""
        return self._after(GradeRun, keywords | {"graders": graders})

    @keywords_of(RerunKeywords)
    def rerun(self, **keywords: Any) -> "Run":
        """Start this run again, with every setting that it had but for those given, and wait for the new run.

        None resets a setting to its default. Give the run's functions again, as `run` was given them.
        """
        if (rows := keywords.get("suite")) is not None:
            keywords["suite"] = suite_of(rows)
        if isinstance(source := keywords.get("attempts_from"), Summary | str):
            connect = self._installation.connect
            keywords["attempts_from"] = connect().run_id(source, self.project) if isinstance(source, str) else source.id
        return self._after(Rerun, rerun_keywords(keywords))

    def _after(self, kind: type[Rerun | GradeRun | ResumeRun], keywords: dict[str, Any]) -> "Run":
        return Run.at(self._installation, *Work(self._installation, kind, keywords | {"run": self.id}).wait())

    def _lines(self) -> list[tuple[str, str]]:
        return summary_lines(self) + [("Reason", self.reason or "")] * bool(self.reason)


class Comparison(Printed, comparisons.Comparison):
    """Two runs, paired on the scenarios that both have scored."""

    def _lines(self) -> list[tuple[str, str]]:
        return comparison_lines(self)


class GateVerdict(Printed, comparisons.GateVerdict):
    """A gate's answer. It is true only if the outcome is "pass", so a test can assert it."""

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def _lines(self) -> list[tuple[str, str]]:
        return [("Outcome", self.outcome), ("Reason", self.reason), *(("Warning", each) for each in self.warnings)]


class Outputs(Printed, outputs.Outputs):
    """Several runs' replies: a row for each scenario, with a cell for each run."""

    def to_pandas(self) -> Any:
        """A frame with a row for each reply, and its scenario and run. `pivot` gives a column for each run."""
        return _pandas().DataFrame(
            {"scenario": row.scenario, "input": row.input, "target": row.target, "run": cell.run} | dict(rollout)
            for row in self.rows
            for cell in filter(None, row.cells)
            for rollout in cell.rollouts
        )

    def _lines(self) -> list[tuple[str, str]]:
        heads = [(f"Run {each.run}", each.name) for each in self.columns]
        return [*heads, ("Rows", f"{len(self.rows):,} of {self.scenarios:,}"), *(("Warning", w) for w in self.warnings)]
