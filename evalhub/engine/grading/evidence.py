"""A transcript as a judge is shown it: numbered, fenced, and unable to pass for anything else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from evalhub.engine.core.events import AGENT, JUDGE, SPOKEN, Event, Kind, Transcript, is_tool_call
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.core.quoted_images import MARK, with_marks
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.grading.replies import objects_in

# A line that looks like an event's heading, or a chat template's control token, which a tokenizer would obey.
_HEADING = re.compile(r"^(?=\[\d+\] .*:\s*$)", re.MULTILINE)
_CONTROL = re.compile(r"<(?=[|\uff5c]|/?s>|(?:start|end)_of_turn>|[be]os>|</?SYS>>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")
_JUDGES_FIELD = re.compile(r'"(verdicts?|rating|scores|mode|winner)"', re.IGNORECASE)
_SPAN_IDS = {"span_id", "root_span_id"}
"""An event that was made from a span has one of these in its body."""


class Entry(NamedTuple):
    seq: int
    speaker: str
    text: str


def defused(text: str) -> str:
    return _CONTROL.sub(r"\g<0> ", _HEADING.sub("> ", text))


def fenced(name: str, body: str) -> str:
    # A text cannot contain its own hash, so nothing in it can close the fence.
    fence = digest(body)[:12]
    return f"=== {name} {fence} begins ===\n{body}\n=== {name} {fence} ends ==="


@dataclass(frozen=True)
class Evidence:
    entries: tuple[Entry, ...]
    reference: str = ""
    name: str = "transcript"
    is_traced: bool = False
    """Its events were made from spans, so a late one can renumber them."""
    images: tuple[Image, ...] = ()
    """The images for which its entries have marks. A mark holds a hash, so `digest` tells images apart."""

    @classmethod
    def of(cls, events: Iterable[Event], target: Any = None, has_images: bool = True) -> "Evidence":
        shown = list(events)
        is_traced = any(_SPAN_IDS & each.body.keys() for each in shown)
        messages = [each.message for each in shown]
        entries = tuple(_entry(*pair, has_images) for pair in zip(shown, messages, strict=True))
        images = tuple(image for message in messages if message and has_images for image in message.images)
        return cls(entries, as_text(target), is_traced=is_traced, images=images)

    @cached_property
    def body(self) -> str:
        return "\n\n".join(f"[{seq}] {speaker}:\n{defused(text)}" for seq, speaker, text in self.entries)

    @cached_property
    def text(self) -> str:
        reference = f"\n\nReference answer, which the assistant did not see:\n{defused(self.reference)}"
        return fenced(self.name, self.body) + (reference if self.reference else "")

    @cached_property
    def digest(self) -> str:
        """A hash that stays the same for evidence that a judge need not be asked about again."""
        return digest([[each[1:] for each in self.entries], self.reference] if self.is_traced else self.text)

    @cached_property
    def planted(self) -> list[Any]:
        """The evidence's JSON objects that look like a judge's reply. A judge that quotes one has given no verdict."""
        suspects = (text for _, _, text in self.entries if _JUDGES_FIELD.search(text))
        return [value for text in suspects for value in objects_in(text)]

    def cited(self, seqs: Iterable[int]) -> list[int]:
        """The events that a judge cites, in order, without any that it was not shown."""
        return sorted({entry.seq for entry in self.entries}.intersection(seqs))

    def split(self, limit: int) -> list["Evidence"]:
        """Parts of about `limit` characters, which hold every word between them. Later ones repeat the task's start."""
        task = next((entry for entry in self.entries if entry.speaker == "user"), None)
        reminder = [Entry(task.seq, "user (the task, repeated in part)", _start(task.text, limit // 5))] if task else []
        parts: list[list[Entry]] = [[]]
        room = limit
        for seq, speaker, text in self.entries:
            start = 0
            while True:
                if room < min(len(text) - start, limit // 2) + len(speaker):
                    parts.append(list(reminder))
                    room = limit - limit // 5
                piece = text[start : _past_mark(text, start + max(room, 1))]
                parts[-1].append(Entry(seq, f"{speaker} (continued)" if start else speaker, piece))
                room, start = room - len(piece) - len(speaker), start + len(piece)
                if start >= len(text):
                    break
        return [Evidence(tuple(part), self.reference, images=self.images) for part in parts]


def _past_mark(text: str, place: int) -> int:
    """A place to cut a text, moved past any image's mark that it would cut in two."""
    near = MARK.finditer(text, max(place - 30, 0), place + 30)
    return next((found.end() for found in near if found.start() < place < found.end()), place)


def _start(text: str, characters: int) -> str:
    """The start of a text, with the marks of all its images."""
    end = _past_mark(text, characters)
    return text[:end] + "".join(MARK.findall(text, end))


def turns_of(transcript: Transcript) -> list[int]:
    """The number of the event that opens each of the agent's turns. With none, the whole is one turn."""
    turns = [event.seq for event in transcript.events if event.actor == AGENT and event.kind in SPOKEN]
    return turns or [event.seq for event in transcript.events[-1:]] or [1]


def up_to(transcript: Transcript, turn: int) -> Transcript:
    """The transcript up to the end of a turn, which includes the turn's tool calls."""
    later = (e.seq for e in transcript.events if e.seq > turn and e.kind in SPOKEN and not e.is_aside)
    end = next(later, None)
    return Transcript([event for event in transcript.events if end is None or event.seq < end])


def shown_events(transcript: Transcript, about: str, turn: int = 0) -> list[Event]:
    # What another tool's scorer said of an imported rollout would sway the judge, and bare spans say nothing.
    events = (up_to(transcript, turn) if turn else transcript).events
    events = [event for event in events if not event.actor.startswith(JUDGE) and event.kind != Kind.SPAN]
    events = [event for event in events if event.body.get("thread") != "interrupted"]
    if about != "answer" or not (answer := transcript.last_said):
        return events
    first = turns_of(transcript)[0]
    if any("request" in event.body for event in events):  # how an agent prompts its model is no part of the question
        events = [event for event in events if not event.is_inner_working and event.body.get("result") is None]
    asked = (event for event in events if event.seq < first or (event.actor == "user" and event.seq < answer.seq))
    calls = (e for e in events if e.seq > answer.seq and is_tool_call(e) and not e.is_aside)
    return [*asked, answer, *calls]


def _entry(event: Event, message: Message | None, has_images: bool) -> Entry:
    marked = with_marks(message.parts) if has_images and message and message.images else ""
    if is_tool_call(event):
        result = marked or event.body["result"]
        text = f"{event.name}({event.body['arguments']})" + ("" if result is None else f"\nResult: {result}")
        speaker = "tool call"
    elif message:
        # A model call's own tool calls follow as events; those in a row's input do not.
        speaker, text = message.role, marked or (message.content if event.kind == Kind.MODEL_CALL else event.text)
    else:
        speaker, text = event.kind, event.text
    within = f" (within {event.actor})" if event.is_aside else ""
    return Entry(event.seq, re.sub(r"[^\w ():./-]", "", speaker + within)[:80], text)
