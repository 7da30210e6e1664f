"""Reads rollouts' last replies, and the answers that a grader found in them, in bulk."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Max, QuerySet

from evalhub.engine.core import events
from evalhub.engine.grading.checkers.final_answer import READ
from runs.db.bulk import in_chunks
from runs.models import Event, Verdict

CUT = "…"
"""How a preview ends if its text is longer."""


def replies_of(rollout_ids: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Each rollout's id and the text of its last reply. One that has none is left out."""
    for chunk in in_chunks(rollout_ids, 500):
        said = Event.objects.filter(rollout__in=chunk, set_aside=0, actor=events.AGENT, kind__in=events.SPOKEN)
        last = Event.objects.filter(pk__in=said.values("rollout").annotate(last=Max("id")).values("last"))
        for id_, kind, body in last.values_list("rollout", "kind", "body").iterator(100):
            event: events.Event = events.Event(0, kind, events.AGENT, json.loads(body))
            yield id_, event.text


def answers_in(verdicts: QuerySet[Verdict]) -> dict[int, str]:
    """By rollout, the words that these verdicts read as its answer."""
    whole = verdicts.filter(criterion=None, reviewer="", turn=0, details__isnull=False)
    return {id_: words for id_, details in whole.values_list("rollout", "details") if (words := _words(details))}


def _words(details: Any) -> str:
    """A bundle may hold anything in a verdict's details."""
    read = details.get(READ) if isinstance(details, dict) else None
    words = read.get("words") if isinstance(read, dict) else None
    return words if isinstance(words, str) else ""
