"""Stored rows and events, as the engine's values."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db.models import F, Max, QuerySet

from evalhub.engine.core import events
from evalhub.engine.core.scenario import Row
from evalhub.engine.rollouts.steps import Step
from evalhub.engine.tasks.held import HeldArchives
from runs.db import bulk
from runs.models import Event, Rollout, SuiteRow
from runs.models.archives import archive_uses, compressed_archive
from runs.models.blobs import digests_in, urls_of, with_images


def events_of(rollout: Rollout) -> QuerySet[Event]:
    return Event.objects.filter(rollout=rollout, set_aside=0).order_by("seq")


def load_rows(row_ids: Collection[int], with_archives: bool = True) -> dict[int, Row]:
    """Rows by id, with their images and their tasks' archives, so that they can be used where the database cannot."""
    stored = list(SuiteRow.objects.filter(pk__in=row_ids).select_related("scenario"))
    urls = urls_of({digest for row in stored for digest in digests_in(row.scenario.body)})
    rows = {row.pk: row.as_value(urls.__getitem__) for row in stored}
    if with_archives and (tasks := [row for row in stored if rows[row.pk].scenario.is_task]):
        held, uses = HeldArchives(), list(archive_uses({row.scenario_id for row in tasks}))
        for digest in {digest for _, digest in uses}:
            held.keep(digest, compressed_archive(digest))
        linked = {scenario for scenario, _ in uses}
        for row in tasks:
            rows[row.pk].scenario.archives = held if row.scenario_id in linked else None
    return rows


def load_transcripts(rollout_ids: Collection[int]) -> dict[int, events.Transcript]:
    """The rollouts' transcripts by id, without times and token counts."""
    transcripts = {rollout_id: events.Transcript([]) for rollout_id in rollout_ids}
    stored = Event.objects.filter(rollout__in=rollout_ids, set_aside=0).order_by("rollout", "seq")
    columns = stored.values_list("rollout", "seq", "kind", "actor", "body", "name", "is_error")
    for rollout_id, seq, kind, actor, body, name, is_error in columns:
        event: events.Event = events.Event(seq, kind, actor, json.loads(with_images(body)), name, is_error=is_error)
        transcripts[rollout_id].events.append(event)
    return transcripts


def load_steps(rollouts: QuerySet[Rollout], by: str = "parent_id") -> dict[Any, list[Step]]:
    """Rollouts as a strategy's steps with their tokens, costs and times, in order, grouped by the column `by`."""
    found = list(rollouts.annotate(listed_by=F(by)).order_by("step", "id"))
    own = defaultdict(list)
    for event in Event.objects.filter(rollout__in=rollouts, set_aside=0).order_by("rollout", "seq") if found else ():
        own[event.rollout_id].append(event.as_metered_value())
    steps = defaultdict(list)
    for each in found:
        facts = each.facts or {"draw": each.sample}
        steps[each.listed_by].append(
            Step(each.step, each.role, own[each.pk], each.stop_reason, facts, stored_as=each.pk)
        )
    return steps


def last_replies(rollout_ids: Iterable[int]) -> Iterator[tuple[int, events.Transcript]]:
    """Each rollout's id and last reply, as a transcript of that one event. One with no reply is left out."""
    for chunk in bulk.in_chunks(rollout_ids, 500):
        said = Event.objects.filter(rollout__in=chunk, set_aside=0, actor=events.AGENT, kind__in=events.SPOKEN)
        last = said.values("rollout").annotate(last=Max("id")).values("last")
        yield from (
            (each.rollout_id, events.Transcript([each.as_value()])) for each in Event.objects.filter(pk__in=last)
        )
