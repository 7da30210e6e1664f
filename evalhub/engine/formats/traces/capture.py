"""Marks a rollout whose source did not record the reply, so that grading leaves it unscored instead of failing it."""

from evalhub.engine.core.events import Transcript
from evalhub.engine.formats.importer import ImportedRollout

NO_REPLY = "The source did not capture the reply, so there is nothing to grade."
_STOPPED_EARLY = ("_limit", "length", "context_overflow", "prompt_too_long", "refusal", "content_filter")
"""The endings of the stop reasons which show that the model really gave no reply."""


def mark_missing_reply(rollout: ImportedRollout, reason: str = NO_REPLY) -> None:
    """Mark a rollout in which the agent says nothing. In a world, its actions are graded, and need no reply."""
    if not rollout.events or rollout.error or rollout.row.scenario.world:
        return
    if not Transcript(rollout.events).last_said and not rollout.stop_reason.endswith(_STOPPED_EARLY):
        rollout.events[-1].body.setdefault("not_captured", reason)
