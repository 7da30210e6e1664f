"""Fingerprints of what a judge or a reviewer is shown, to tell whether a live trace has changed for them."""

from dataclasses import dataclass, field
from typing import Any, Self

from evalhub.engine.audit.scanner import with_reasoning
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.text import digest
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.grading.marking import reference_is_shown
from rubrics.models import Criterion
from runs.models import Grading, Rollout
from runs.results.transcripts import load_transcripts

STALE = "stale"
"""What a sheet has in place of a fingerprint, for a label that is known to be out of date."""


@dataclass
class Fingerprinter:
    """Hashes views of one state of a rollout. No hash depends on events' numbers, or on spans that say nothing."""

    transcript: Transcript
    target: Any
    _cache: dict[tuple[Any, ...], str] = field(default_factory=dict)

    @classmethod
    def of(cls, rollout: Rollout) -> Self:
        return cls(load_transcripts([rollout.pk])[rollout.pk], rollout.row.as_value().scenario.target)

    def fingerprint(self, grading: Grading, criterion: Criterion | None = None, turn: int = 0) -> str:
        """A hash of what a verdict on this criterion rests on, or without a criterion of what a score rests on."""
        about = criterion.about if criterion else "trajectory"
        if not criterion and grading.settings.get("scoring") and not (grading.is_by_criterion or grading.ranks):
            about = "answer"  # a rating
        is_program = bool(grading.grader or (criterion and criterion.grader))
        view = (about, turn, is_program or bool(grading.purpose), is_program or reference_is_shown(grading.rules))
        if view not in self._cache:
            self._cache[view] = self._fingerprint(*view)
        return self._cache[view]

    def _fingerprint(self, about: str, turn: int, reads_more: bool, has_target: bool) -> str:
        """Hash one view. With `reads_more`, as for programs and audits, it has reasoning, calls and failures too."""
        events = shown_events(self.transcript, about, turn)
        entries = Evidence.of(map(with_reasoning, events) if reads_more else events, has_images=False).entries
        more = [[event.is_error, event.body.get("message")] for event in events] if reads_more else []
        # It starts with a letter, or a spreadsheet could take it for a number.
        return "v" + digest([[each[1:] for each in entries], more, self.target if has_target else None])[:16]
