"""Finds the rollouts that have some words in a step or a note, newest first, each with a snippet of its first match."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from evalhub.accounts.scope import current_scope
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.event_text import text_of
from evalhub.engine.core.text import plural
from evalhub.engine.core.words import Term, has_terms, snippet_of, terms_of
from evalhub.operations.rollouts import SearchHit, SearchResults, SearchRollouts
from runs.db import bulk
from runs.jobs.caller import Caller
from runs.models import Event, Note, Passage, Rollout
from runs.results.filters import narrow
from runs.results.links import event_query
from runs.results.lookup import find_run
from runs.results.rollouts import ROUNDING, find_rollout, pass_mark, rollout_summary, with_scores
from runs.search.dialects import word_index
from runs.search.indexing import OVERLAP, catch_up
from runs.search.windows import windows

CATCH_UP_SECONDS = 10.0
"""How long a search on a server indexes new events before it answers. A local command indexes them all."""
NOT_SYSTEM = "not-system"
CHECKED_AT_ONCE = 500
NOTE = "note"


class Hit(NamedTuple):
    """A rollout's first matching event and note, by id, and how many of both match."""

    event: int | None = None
    matches: int = 0
    note: int | None = None


class Excerpt(NamedTuple):
    """Where a rollout's first match is, and the text around it."""

    url: str
    snippet: str
    marks: Sequence[tuple[int, int]] = ()
    event: int | None = None
    kind: str | None = None
    actor: str | None = None


def search(request: SearchRollouts, caller: Caller) -> SearchResults:
    terms, warnings = terms_of(request.q), []
    if request.is_empty:
        raise InputError("Give some words to search for, or a filter.")
    if sum(len(term.words) for term in terms) > OVERLAP:
        raise InputError(f"A search can have {OVERLAP} words at most. Leave some out.")
    if request.q and not terms:
        warnings.append("Search finds letters and digits, and not signs.")
        return SearchResults(rollouts=[], next_before=None, warnings=warnings)
    if terms and (left := catch_up(CATCH_UP_SECONDS if caller.user else math.inf)):
        some = f"About {plural(left, 'new event')}" if current_scope().visible is None else "Some new events"
        warnings.append(f"{some} were not searched. Try again when they are indexed.")
    hits = _hits(terms, request)
    shown = dict(list(hits.items())[: request.limit])
    found = with_scores(Rollout.objects.filter(pk__in=shown).select_related("run__grading"), None).order_by("-id")
    events = Event.objects.filter(pk__in=[hit.event for hit in shown.values() if hit.event])
    notes = Note.objects.filter(pk__in=[hit.note for hit in shown.values() if hit.note and not hit.event])
    live = {rollout.pk for rollout in found if rollout.run.is_live}
    steps = {event.rollout_id: _step(event, terms, event.rollout_id in live) for event in events.iterator(20)}
    steps |= {note.rollout_id: _note(note, terms) for note in notes}
    return SearchResults(
        rollouts=[_result(rollout, steps.get(rollout.pk), shown[rollout.pk].matches) for rollout in found],
        next_before=min(shown) if len(hits) > len(shown) else None,
        warnings=warnings,
    )


def _hits(terms: list[Term], request: SearchRollouts) -> dict[int, Hit]:
    """The hits by rollout id: one more than the page holds, if there are so many."""
    run, limit = find_run(request.run) if request.run else None, request.limit + 1
    rollouts = Rollout.objects.filter(run__draft_of=None, **{"run": run} if run else {})
    if request.model:
        rollouts = rollouts.filter(run__model__icontains=request.model)
    rollouts = narrow(request, with_scores(rollouts, None), None)
    ids = (run.rollouts if run else Rollout.objects).order_by("id").values_list("id", flat=True)
    least, below = ids.first() or 0, min((ids.last() or 0) + 1, request.before or 2**63)
    if not terms:
        found = rollouts.filter(parent=None, pk__lt=below).order_by("-id").values_list("id", flat=True)
        return dict.fromkeys(found[:limit], Hit())
    listed = (hit for each in windows(terms, least, below) for hit in _listed(each, terms, rollouts, request.actor))
    hits = dict(islice(listed, limit))
    if request.actor in ("", NOT_SYSTEM):
        oldest = min(hits) if len(hits) == limit else least
        for rollout_id, note_ids in islice(_noted(terms, oldest, below, rollouts), limit):
            hit = hits.get(rollout_id, Hit())
            hits[rollout_id] = Hit(hit.event, hit.matches + len(note_ids), note_ids[0])
    return {rollout_id: hits[rollout_id] for rollout_id in sorted(hits, reverse=True)[:limit]}


def _noted(terms: list[Term], least: int, below: int, rollouts: QuerySet[Any]) -> Iterator[tuple[int, list[int]]]:
    """Each of the rollouts with an id from `least` and under `below`, newest first, with its matching notes' ids."""
    # Notes are few beside events, so they are read and have no index.
    notes = Note.objects.filter(rollout__gte=least, rollout__lt=below).order_by("-rollout", "id")
    rows = notes.values_list("rollout", "id", "text", "tags")
    found = ((rollout, id_) for rollout, id_, text, tags in rows if has_terms(terms, _text_of_note(text, tags)))
    grouped = ((rollout, [id_ for _, id_ in group]) for rollout, group in groupby(found, itemgetter(0)))
    for chunk in bulk.in_chunks(grouped, CHECKED_AT_ONCE):
        listed = set(rollouts.filter(pk__in=dict(chunk)).values_list("id", flat=True))
        yield from (each for each in chunk if each[0] in listed)


def _listed(
    passages: QuerySet[Passage], terms: list[Term], rollouts: QuerySet[Any], actor: str
) -> Iterator[tuple[int, Hit]]:
    # A system prompt is the same in every rollout, so it makes the snippet only where nothing else matches.
    first = Coalesce(Min("event", filter=~Q(event__actor="system")), Min("event"))
    grouped = _of_actor(passages, actor).values_list("rollout").annotate(first=first, n=Count("event", distinct=True))
    # A strategy's steps repeat their task, so one is listed only where its rollout's own text has no match.
    of_parent = _of_actor(Passage.objects.filter(word_index().reading(terms), rollout=OuterRef("parent")), actor)
    listed = rollouts.filter(Q(parent=None) | ~Exists(of_parent))
    for chunk in bulk.in_chunks(grouped.order_by("-rollout"), CHECKED_AT_ONCE):
        hits = {rollout_id: Hit(event_id, steps) for rollout_id, event_id, steps in chunk}
        for rollout_id in sorted(listed.filter(pk__in=hits).values_list("id", flat=True), reverse=True):
            yield rollout_id, hits[rollout_id]


def _of_actor(passages: QuerySet[Passage], actor: str) -> QuerySet[Passage]:
    passages = passages.filter(event__set_aside=0)
    if actor == NOT_SYSTEM:
        return passages.exclude(event__actor="system", event__kind="message")
    return passages.filter(Q(event__actor=actor) | Q(event__actor__startswith=f"{actor}:")) if actor else passages


def _step(event: Event, terms: list[Term], is_live: bool) -> Excerpt:
    snippet, marks = snippet_of(terms, text_of(event.kind, event.name, event.body))
    longest = max((snippet[start:end] for start, end in marks), key=len, default="")
    query = {"event": event.seq, "find": longest} | ({"edition": event.pk} if is_live else {})
    url = f"/rollouts/{event.rollout_id}/?{urlencode(query)}"
    return Excerpt(url, snippet, marks, event.seq, event.kind, event.actor)


def _note(note: Note, terms: list[Term]) -> Excerpt:
    snippet, marks = snippet_of(terms, _text_of_note(note.text, note.tags))
    event = f"{event_query(note.rollout, note.seq)}&" if note.seq else ""
    url = f"/rollouts/{note.rollout_id}/?{event}notes=open"
    return Excerpt(url, snippet, marks, note.seq, NOTE, note.author or None)


def _result(rollout: Any, excerpt: Excerpt | None, matches: int) -> SearchHit:
    if rollout.parent_id:
        rollout = find_rollout(rollout.pk)
        rollout.scenario_name += f" / {rollout.step} {rollout.role}"
    return SearchHit.of(
        rollout_summary(rollout),
        run_name=rollout.run.name,
        model=rollout.run.model,
        matches=matches,
        threshold=round(pass_mark(rollout.run.grading) + ROUNDING, 9),
        **(excerpt or Excerpt(rollout.get_absolute_url(), rollout.preview or rollout.task))._asdict(),
    )


def _text_of_note(text: str, tags: Sequence[str]) -> str:
    return " ".join([text, *tags])
