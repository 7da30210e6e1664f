import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import print_table, result
from evalhub.operations.notes import AddNote, ListNotes, RemoveNote, StoredNote

command = click.Group()


@presents(AddNote, "rollout", "text", group=command)
def add(note: StoredNote) -> str:
    return f"Added note {note.id}."


@presents(ListNotes, key="notes", group=command, name="list")
def list_notes(notes: list[StoredNote]) -> None:
    rows = ((n.id, n.rollout, n.event or "", n.author or "", ", ".join(n.tags), n.text) for n in notes)
    print_table(("Note", "Rollout", "Event", "Author", "Tags", "Text"), rows)


@flags_of(RemoveNote, "note", group=command)
def remove(note: int) -> None:
    """Remove a note, given by its id."""
    connect().call(RemoveNote.parse({"note": note}))
    result({"removed": note}, f"Removed note {note}.")
