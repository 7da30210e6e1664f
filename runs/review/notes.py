"""Notes and tags on rollouts and their events."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db.models import Exists, OuterRef, QuerySet

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import NotFoundError
from evalhub.operations.base import Rows
from evalhub.operations.notes import AddNote, GetNote, ListNotes, RemoveNote, StoredNote
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Event, Note
from runs.results.filters import with_tag
from runs.results.links import event_query, present_seq
from runs.results.lookup import find_row
from runs.results.rollouts import find_rollout

_IDENTITY = ("kind", "started_at", "name", "preview")


def add_note(request: AddNote, caller: Caller, edition: int | None = None) -> StoredNote:
    """Store a note, on the rollout if its event has gone. `edition` is that of the page where the event was chosen."""
    caller.require(Role.RESEARCHER, "Writing a note")
    rollout = find_rollout(request.rollout)
    with stages.locked_run(rollout.run_id):
        seq = request.event and present_seq(rollout.pk, request.event, edition)
        if seq and not rollout.events.filter(set_aside=0, seq=seq).exists():
            raise NotFoundError(f"Rollout {rollout.pk} has no event {request.event}.")
        by = {"author": caller.user.username, "created_by": caller.user} if caller.user else {}
        note = Note.objects.create(rollout=rollout, seq=seq, text=request.text.strip(), tags=request.tags, **by)
    return _result(note)


def remove_note(request: RemoveNote, caller: Caller) -> None:
    note = find_row(all_notes(), request.note)
    is_own = caller.user is not None and note.created_by_id == caller.user.pk
    caller.require_own_or_admin(is_own, "Removing " + ("a note" if is_own else "another's note"))
    note.delete()


def get_note(request: GetNote, caller: Caller) -> StoredNote:
    return _result(find_row(all_notes(), request.note))


def list_notes(request: ListNotes, caller: Caller) -> Rows[StoredNote]:
    return Rows(all_notes(request.rollout, request.run, request.tag), _result)


def all_notes(rollout: int | None = None, run: int | None = None, tag: str = "") -> QuerySet[Note]:
    wanted = {name: id_ for name, id_ in (("rollout", rollout), ("rollout__run", run)) if id_ is not None}
    notes = Note.objects.filter(rollout__run__draft_of=None, **wanted).select_related("rollout").order_by("id")
    notes = notes.prefetch_related("rollout__run")
    return with_tag(notes, tag) if tag else notes


def _result(note: Note) -> StoredNote:
    url = note.rollout.get_absolute_url() + (f"?{event_query(note.rollout, note.seq)}" if note.seq else "")
    place = {"run": note.rollout.run_id, "rollout": note.rollout_id, "event": note.seq}
    return StoredNote.of(note, url=url, author=note.author or None, **place)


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
