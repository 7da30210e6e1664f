"""Stores what an interrupted rollout needs to go on, and loads it when the rollout is claimed again.

A plain rollout goes on from its own events. A strategy's step becomes a child rollout only when it ends, so until then
its events, and its judge's answers, are kept as `Checkpoint` rows.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from django.db.models import QuerySet

from evalhub.engine.core import events
from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.grading.asking import Answer
from evalhub.engine.rollouts.resume import Log, Past
from runs.db import bulk
from runs.jobs.handler import Outbox, Progress
from runs.models import Checkpoint, Event, Note
from runs.models.jobs import MAX_LOSSES
from runs.review.notes import keeping_notes

TAG = "interrupted"
AUTHOR = "EvalHub"
STEP = "step "
Parts = dict[str, dict[str, str]]
"""A rollout's checkpoints: the body of each, by part and key, in the order in which they were stored."""


@dataclass(frozen=True, slots=True)
class SetAside:
    """An outbox item: set the events from before this try aside, under this number."""

    number: int


@dataclass(frozen=True, slots=True)
class ClearCheckpoints:
    """An outbox item: delete a part's checkpoints."""

    part: str


@dataclass(frozen=True, slots=True)
class Revision:
    """An outbox item: store this event's actor again, and its `thread` if it is a model call."""

    event: events.Event


@dataclass(frozen=True, slots=True)
class RunWarning:
    """An outbox item: add a warning to the run."""

    text: str


class RolloutLog(Log):
    """The log of a plain rollout, whose events are stored as they come."""

    def __init__(self, outbox: Outbox, starts: int = 0) -> None:
        self.outbox, self._starts = outbox, starts
        self._noted: set[str] = set()

    def add(self, event: events.Event) -> None:
        self.outbox.append(event)

    def hurry(self) -> None:
        self.outbox.flush()

    async def wait(self) -> None:
        await self.outbox.wait()

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self.outbox.append(Note(text=text))

    def revise(self, event: events.Event) -> None:
        self.outbox.append(Revision(event))

    def warn(self, text: str) -> None:
        self.outbox.append(RunWarning(text))

    def start_over(self) -> None:
        self.outbox.append(SetAside(self._starts))


class StepLog(RolloutLog):
    """The log of a strategy's step. It writes checkpoints only when hurried, so a step of one call writes none."""

    def __init__(self, outbox: Outbox, number: int, parts: Parts) -> None:
        super().__init__(outbox)
        self._part = f"{STEP}{number}"
        self.stored = [_read_event(body) for body in parts.pop(self._part, {}).values()]
        self._has_rows = bool(self.stored)
        self._unwritten: list[events.Event] = []

    def add(self, event: events.Event) -> None:
        self._unwritten.append(event)

    def hurry(self) -> None:
        for event in self._unwritten:
            self.outbox.append(Checkpoint(part=self._part, key=str(event.seq), body=_event_text(event)))
        self._has_rows, self._unwritten = self._has_rows or bool(self._unwritten), []
        self.outbox.flush()

    def revise(self, event: events.Event) -> None:
        """The step's events are stored when it ends, as they are by then."""

    def start_over(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Have the step's checkpoints deleted."""
        if self._has_rows:
            self.outbox.append(ClearCheckpoints(self._part))


class AnswerLog(list[tuple[str, Answer]]):
    """The answers to one judging inside a strategy, each of which is stored as a checkpoint when it is added."""

    def __init__(self, outbox: Outbox, part: str, parts: Parts) -> None:
        super().__init__((key, _read_answer(body)) for key, body in parts.pop(part, {}).items())
        self._outbox, self._part = outbox, part

    def append(self, learned: tuple[str, Answer]) -> None:
        super().append(learned)
        key, answer = learned
        self._outbox.append(Checkpoint(part=self._part, key=key, body=dumps([answer.to_text(), answer.seconds])))
        self._outbox.flush()

    def finish(self) -> None:
        """Turn the checkpoints into the rollout's stored answers, for which no later step is charged."""
        if self:
            self._outbox += [*self, ClearCheckpoints(self._part)]


def _event_text(event: events.Event) -> str:
    values = {each.name: getattr(event, each.name) for each in fields(event)}
    return dumps(values | {"cost": event.cost and asdict(event.cost)})


def _read_event(text: str) -> events.Event:
    data = json.loads(text)
    return events.Event(**data | {"usage": Usage(*data["usage"]), "cost": data["cost"] and Cost(**data["cost"])})


def _read_answer(text: str) -> Answer:
    answer, seconds = json.loads(text)
    return replace(Answer.from_text(answer, reused=False), seconds=seconds)


def load_pasts(starts: dict[int, int]) -> dict[int, Past]:
    """The stored events of rollouts that were begun before. `starts` says how often. A retry's error is set aside."""
    stored = defaultdict(list)
    for event in _current(starts).order_by("rollout", "seq") if starts else ():
        stored[event.rollout_id].append(event.as_metered_value())
    pasts = {}
    for rollout_id, count in starts.items():
        own = stored[rollout_id]
        is_retry = bool(own) and (own[-1].kind, own[-1].actor) == (events.Kind.ERROR, "system")
        if is_retry:
            if not (goes_on := own[-1].body.get("resumable")):
                Checkpoint.objects.filter(rollout=rollout_id, part__startswith=STEP).delete()
            own = own[:-1] if goes_on else []
            _set_aside(rollout_id, count, after=len(own))
        # Starting over looks like progress, so without a limit a rollout that kills its worker could do so for ever.
        pasts[rollout_id] = Past(own, is_retry, may_start_over=is_retry or count < MAX_LOSSES)
    return pasts


def load_checkpoints(rollout_ids: list[int]) -> dict[int, Parts]:
    found: dict[int, Parts] = defaultdict(dict)
    rows = Checkpoint.objects.filter(rollout__in=rollout_ids).order_by("id")
    for rollout_id, part, key, body in rows.values_list("rollout", "part", "key", "body"):
        found[rollout_id].setdefault(part, {})[key] = body
    return found


def _current(rollout_ids: Iterable[int]) -> QuerySet[Event]:
    return Event.objects.filter(rollout__in=list(rollout_ids), set_aside=0)


def _set_aside(rollout_id: int, number: int, after: int = 0) -> None:
    with keeping_notes([rollout_id]):
        _current([rollout_id]).filter(seq__gt=after).update(set_aside=number)


def _revise(rollout_id: int, event: events.Event) -> None:
    """Update a stored event. One that is not stored yet will be stored as it is now."""
    fields: dict[str, Any] = {"actor": event.actor}
    if events.is_model_call(event):  # a reply has no images, which a stored body would hold as references
        fields |= {"body": (body := dumps(event.body)), "size": len(body)}
    _current([rollout_id]).filter(seq=event.seq).update(**fields)


def save_resume_items(batch: list[Progress]) -> list[str]:
    """Store the outbox items that serve resuming. Call it before storing the events. Returns notes for the run.

    It can be repeated, as it is after a commit whose outcome was lost.
    """
    saved: dict[tuple[int, str], list[tuple[Any, ...]]] = defaultdict(list)
    notes = []
    for rollout_id, item in ((each.work.rollout_id, item) for each in batch for item in each.fresh):
        if isinstance(item, events.Event):
            continue
        if isinstance(item, Checkpoint):
            saved[rollout_id, item.part].append((rollout_id, item.part, item.key, item.body))
        elif isinstance(item, ClearCheckpoints):
            saved.pop((rollout_id, item.part), None)
            Checkpoint.objects.filter(rollout=rollout_id, part=item.part).delete()
        elif isinstance(item, SetAside):
            if not Event.objects.filter(rollout=rollout_id, set_aside=item.number, seq=1).exists():
                _set_aside(rollout_id, item.number)
        elif isinstance(item, Revision):
            _revise(rollout_id, item.event)
        elif isinstance(item, RunWarning):
            notes.append(item.text)
        elif isinstance(item, Note):
            if not Note.objects.filter(rollout=rollout_id, text=item.text).exists():
                Note.objects.create(rollout_id=rollout_id, text=item.text, author=AUTHOR, tags=[TAG])
            notes.append(f'A rollout was interrupted, and has a note with the tag "{TAG}". {item.text}')
    bulk.insert(Checkpoint, ("rollout_id", "part", "key", "body"), (row for rows in saved.values() for row in rows))
    return notes
