"""Notes and tags on rollouts and their events."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from evalhub.operations.base import Id, InProject, Listing, Operation, Result, Route, RunId, Time
from evalhub.operations.filters import ANY_NOTE

MAX_TAGS, LONGEST_TAG = 20, 100


class StoredNote(Result):
    id: int
    url: str
    run: int
    rollout: int
    event: int | None
    """A sequence number, or null for the whole rollout."""
    text: str
    tags: list[str]
    author: str | None
    """Null for the local command line."""
    created_at: Time


class AddNote(Operation[StoredNote]):
    """Add some text, some tags, or both."""

    route = Route("POST notes/", "runs.review.notes:add_note", "researcher", 201)
    rollout: Id
    event: int | None = Field(default=None, ge=1, lt=2**31)
    """An event's sequence number. Without it, the note is on the whole rollout."""
    text: str = Field(default="", max_length=20_000)
    tags: list[str] = Field(default=[], max_length=MAX_TAGS)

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


class ListNotes(InProject, Listing[StoredNote]):
    """List notes, oldest first."""

    route = Route("GET notes/", "runs.review.notes:list_notes")
    rollout: Id | None = None
    run: RunId | None = None
    tag: str = ""


class GetNote(Operation[StoredNote]):
    route = Route("GET notes/{note}/", "runs.review.notes:get_note")
    note: Id


class RemoveNote(Operation[None]):
    """Remove a note: your own, or as an admin anyone's."""

    route = Route("DELETE notes/{note}/", "runs.review.notes:remove_note", "researcher", 204)
    note: Id
