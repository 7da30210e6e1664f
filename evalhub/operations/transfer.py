"""Exporting runs."""

from typing import Self

from evalhub.engine.core.text import plural
from evalhub.operations.base import Download, Operation, Result, Route, Share
from evalhub.operations.filters import Where
from evalhub.operations.runs import OfRun
from evalhub.operations.training import DataQuery

COUNTS_HEADER = "EvalHub-Export"


class ExportRun(OfRun, DataQuery, Where, Operation[Download]):
    """A run as a file. Training data comes with the header EvalHub-Export: what it holds and leaves out, in JSON."""

    route = Route(
        "GET runs/{run}/export/", "runs.transfer.exports:export_run", media_types=("application/x-ndjson", "text/csv")
    )
    format: str
    """rollouts (JSON Lines), csv, or bundle (all of the run). For training: sft, preference, grpo or failures."""
    sort: str = ""
    """For rollouts and csv, in place of suite order: id, or score, tokens, cost or latency, which a minus sign turns
    to highest first, as in -cost."""
    min_score: Share | None = None
    max_score: Share | None = None


class ExportCounts(Result):
    """What an export of training data holds, and what it leaves out."""

    lines: int
    rollouts: int
    left_out: dict[str, int]
    """The number of rollouts, by reason."""
    audit_probes: int

    @classmethod
    def sent_with(cls, export: Download) -> Self | None:
        """The counts of an export, or None if it is not training data."""
        text = export.headers().get(COUNTS_HEADER)
        return cls.model_validate_json(text) if text else None

    def __str__(self) -> str:
        left = [f"{number:,} {reason}" for reason, number in self.left_out.items()]
        left += [f"{self.audit_probes:,} audit probes"] * bool(self.audit_probes)
        held = f"{plural(self.lines, 'line')} from {plural(self.rollouts, 'rollout')}"
        return f"{held}. Left out: {'; '.join(left) or 'none'}."
