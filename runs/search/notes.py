"""Search in the text and tags of notes. They are few beside events, so they are read and have no index."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from evalhub.engine.core.words import Term, has_terms
from runs.models import Note


def text_of_note(text: str, tags: Sequence[str]) -> str:
    return " ".join([text, *tags])


def matching_notes(terms: Sequence[Term], least: int, below: int) -> Iterator[tuple[int, list[int]]]:
    """Each rollout id from `least` and under `below`, newest first, with the ids of its notes that have every term."""
    notes = Note.objects.filter(rollout__gte=least, rollout__lt=below).order_by("-rollout", "id")
    rows = notes.values_list("rollout", "id", "text", "tags")
    found = ((rollout, id_) for rollout, id_, text, tags in rows if has_terms(terms, text_of_note(text, tags)))
    return ((rollout, [id_ for _, id_ in group]) for rollout, group in groupby(found, itemgetter(0)))
