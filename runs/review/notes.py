"""Notes and tags on rollouts and their events."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Self

from django.db.models import Exists, OuterRef, QuerySet
from pydantic import Field, field_validator, model_validator

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.options import Options
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Event, Note
from runs.results.filters import ANY_NOTE, with_tag
from runs.results.links import event_query, present_seq
from runs.results.rollouts import find_rollout

MAX_TAGS, LONGEST_TAG = 20, 100
_IDENTITY = ("kind", "started_at", "name", "preview")


class NewNote(Options):
    rollout: int = Field(ge=1, lt=2**63)
    event: int | None = Field(None, ge=1, lt=2**31)
    """An event's sequence number. Without it, the note is on the whole rollout."""
    text: str = Field("", max_length=20_000)
    tags: list[str] = Field([], max_length=MAX_TAGS)

    @field_validator("tags")
    @classmethod
    def _tidy(cls, tags: list[str]) -> list[str]:
        tidied = list(dict.fromkeys(filter(None, (" ".join(tag.split()) for tag in tags))))
        if any(len(tag) > LONGEST_TAG or tag == ANY_NOTE for tag in tidied):
            raise ValueError(f'a tag has {LONGEST_TAG} characters at most, and cannot be "{ANY_NOTE}"')
        return tidied

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text.strip() and not self.tags:
            raise ValueError("a note needs some text or a tag")
        return self


def add_note(request: NewNote, caller: Caller, edition: int | None = None) -> Note:
    """`edition` is that of the page on which the event was chosen. If the event has gone, it is on the rollout."""
    caller.require(Role.RESEARCHER, "Writing a note")
    rollout = find_rollout(request.rollout)
    with stages.locked_run(rollout.run_id):
        seq = request.event and present_seq(rollout.pk, request.event, edition)
        if seq and not rollout.events.filter(set_aside=0, seq=seq).exists():
            raise NotFoundError(f"Rollout {rollout.pk} has no event {request.event}.")
        by = {"author": caller.user.username, "created_by": caller.user} if caller.user else {}
        return Note.objects.create(rollout=rollout, seq=seq, text=request.text.strip(), tags=request.tags, **by)


def remove_note(note_id: int, caller: Caller) -> Note:
    if not (note := all_notes().filter(pk=note_id).first()):
        raise NotFoundError(f"There is no note {note_id}.")
    is_own = caller.user is not None and note.created_by_id == caller.user.pk
    caller.require(Role.RESEARCHER if is_own else Role.ADMIN, "Removing " + ("a note" if is_own else "another's note"))
    Note.objects.filter(pk=note_id).delete()
    return note


def all_notes(rollout: int | None = None, run: int | None = None, tag: str = "") -> QuerySet[Note]:
    wanted = {name: id_ for name, id_ in (("rollout", rollout), ("rollout__run", run)) if id_ is not None}
    notes = Note.objects.filter(rollout__run__draft_of=None, **wanted).select_related("rollout").order_by("id")
    notes = notes.prefetch_related("rollout__run")
    return with_tag(notes, tag) if tag else notes


def note_fields(note: Note) -> dict[str, Any]:
    return {
        "id": note.pk,
        "url": note.rollout.get_absolute_url() + (f"?{event_query(note.rollout, note.seq)}" if note.seq else ""),
        "run": note.rollout.run_id,
        "rollout": note.rollout_id,
        "event": note.seq,
        "text": note.text,
        "tags": note.tags,
        "author": note.author or None,
        "created_at": note.created_at.isoformat(timespec="seconds"),
    }


@contextmanager
def keeping_notes(rollout_ids: Collection[int]) -> Iterator[None]:
    """For a block that replaces these rollouts' events. A note follows its event, or else stays on the rollout."""
    notes = Note.objects.filter(rollout__in=rollout_ids, seq__isnull=False)
    current = Event.objects.filter(rollout__in=rollout_ids, set_aside=0).order_by("seq")
    noted = current.filter(Exists(notes.filter(rollout=OuterRef("rollout"), seq=OuterRef("seq"))))
    events = {(e.pop("rollout"), e.pop("seq")): e for e in noted.values("rollout", "seq", *_IDENTITY)}
    yield
    for note in notes if events else ():
        identity = events.get((note.rollout_id, note.seq or 0))
        same = current.filter(rollout=note.rollout_id, **identity) if identity else current.none()
        note.seq = min(same.values_list("seq", flat=True), key=lambda seq: abs(seq - (note.seq or 0)), default=None)
        note.save(update_fields=["seq"])
