"""One rollout in a report: its task, verdicts and every step, as plain text with its images inline."""

import json
from typing import Any

from django.template.loader import render_to_string

from evalhub.engine.core import events
from evalhub.engine.core.commands import FileEdit, command_of, edit_of
from evalhub.engine.core.images import IMAGE_URL, Image
from evalhub.engine.core.likelihoods import option_scores, summary_line
from evalhub.engine.core.messages import parts_of
from evalhub.engine.core.task_reports import changes_in, verification_in
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict
from frontend.pictures import shrunk
from frontend.reports.choosing import Choice
from frontend.reports.redaction import Redactor
from frontend.terminal import RAW_HINT
from runs.models import Event
from runs.models.blobs import urls_of
from runs.results.rollouts import find_rollout, pass_mark, verdicts_of
from runs.results.task_reports import graded_tests
from runs.results.transcripts import events_of

MAX_STEPS, MAX_CHARACTERS, MAX_ITEMS = 500, 20_000, 1000
"""A rollout's steps, a text's characters, and a list's items, such as tests. Of more steps or text, both ends stay."""
SHRINKINGS = 6
MARGIN = 2000
"""A text is redacted this far past where it is cut, so that no key is cut into a part that does not look like one."""
IMAGE_PIXELS, IMAGE_BYTES = 800, 4 * 2**20
_SHOWN = ("id", "message", "arguments", "result", "text", "error", "terminal", "changes", "verification", "likelihoods")
_IMAGE_FIELDS = ("images", "image_offsets", "image_numbers")


class Pictures:
    """A report's images as data URLs, until they fill `IMAGE_BYTES`. Each is drawn anew, without metadata."""

    def __init__(self) -> None:
        self.room = IMAGE_BYTES
        self._urls: dict[str, str] = {}

    def url_of(self, image: Image) -> str:
        """A data URL, or "" if there is no room or it is no image."""
        if image.digest not in self._urls and self.room > 0:
            source = urls_of([image.digest]).get(image.digest, "") if image.is_reference else image.source
            try:
                data = IMAGE_URL.fullmatch(source) and shrunk(Image(source).data, IMAGE_PIXELS)
            except ValueError:  # it is not base64
                data = None
            self._urls[image.digest] = Image.of(data).url if data else ""
        self.room -= len(url := self._urls.get(image.digest, ""))
        return url if self.room >= 0 else ""


def rollout_html(choice: Choice, redactor: Redactor, pictures: Pictures, most_bytes: int) -> str:
    """A rollout whole, or with ever shorter texts and fewer steps until it fits `most_bytes` beside its images."""
    room = pictures.room
    for times in range(SHRINKINGS + 1):
        pictures.room = room
        context = _Excerpt(redactor, pictures, times).context(choice)
        html = render_to_string("frontend/report/rollout.html", context).replace(RAW_HINT, "")
        if len(html.encode()) - (room - max(pictures.room, 0)) <= most_bytes:
            break
    return html


class _Excerpt:
    """Reads a rollout within limits that have been shrunk some `times`."""

    def __init__(self, redactor: Redactor, pictures: Pictures, times: int) -> None:
        self._redactor, self._pictures = redactor, pictures
        self._characters = max(MAX_CHARACTERS // 3**times, 100)
        self._steps, self._items = MAX_STEPS >> max(times - 1, 0), MAX_ITEMS >> times

    def context(self, choice: Choice) -> dict[str, Any]:
        grading = choice.side.grading
        rollout = find_rollout(choice.rollout, grading)
        row, verdicts = rollout.row.as_value(), list(verdicts_of([rollout.pk], grading).filter(turn=0))
        for verdict in verdicts:
            verdict.reason, verdict.details = self._text(verdict.reason), self._value(verdict.details)
            verdict.votes = self._value(verdict.votes)
        ids, half = list(events_of(rollout).values_list("id", flat=True)), self._steps // 2
        left_out = max(len(ids) - 2 * half, 0)
        shown = events_of(rollout).filter(pk__in=ids[:half] + ids[-half:])
        steps = [self._step(event) for event in shown.iterator(20)]
        answered = [step["body"].get("id") for step in steps if step["event"].kind == events.Kind.TOOL_CALL]
        return {
            "answered": answered,
            "rollout": rollout,
            "why": choice.why,
            "grading": grading,
            "pass_mark": pass_mark(grading),
            "tags": row.tags[:20],
            "task": self._text(row.scenario.question),
            "target": self._text(as_text(row.scenario.target)),
            "errors": [self._text(each) for each in (rollout.error, rollout.grading_error) if each],
            "verdicts": verdicts[: self._items],
            "graded_tests": [] if any(step["report"] for step in steps) else graded_tests(verdicts),
            "steps": steps,
            "gap_after": half if left_out else None,
            "left_out": left_out,
            "limit": 2 * MAX_CHARACTERS,
            "message_limit": 2 * MAX_CHARACTERS,
        }

    def _step(self, stored: Event) -> dict[str, Any]:
        whole = as_dict(json.loads(stored.body))
        body = self._value({name: whole[name] for name in (*_SHOWN, *_IMAGE_FIELDS) if name in whole})
        # An edit or a command is read from its whole arguments, which are no longer JSON once they are cut.
        edit, command = edit_of(stored.name, whole), command_of(stored.name, whole)
        event = events.Event(stored.seq, stored.kind, stored.actor, body, stored.name)
        message, changes, scores = as_dict(body.get("message")), changes_in(event), option_scores(body)
        holder, text = (message, message.get("content")) if message else (body, body.get("result"))
        parts = parts_of("" if command or (changes and message) else as_text(text), holder)  # type: ignore[arg-type]
        return {
            "event": stored,
            "body": body,
            "message": message,
            "parts": [{"image": self._pictures.url_of(p)} if isinstance(p, Image) else {"text": p} for p in parts],
            "command": command and command._replace(line=self._text(command.line), output=self._value(command.output)),
            "edit": edit and FileEdit(*map(self._text, edit)),
            "options": scores and summary_line(scores),
            "report": verification_in(event),
            "changes": changes,
            "files": [(file, "open") for file in changes.files] if changes else [],
        }

    def _value(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """A JSON value with its texts redacted and cut. Its images stay as they are."""
        if isinstance(value, str):
            return self._text(value, name)
        if name in _IMAGE_FIELDS or not isinstance(value, list | dict):
            return value
        if depth > 20:
            return self._text(as_text(value))
        if isinstance(value, dict):
            return {key: self._value(each, key, depth + 1) for key, each in value.items()}
        return [self._value(each, name, depth + 1) for each in value]

    def _text(self, text: str, name: str = "") -> str:
        half = self._characters // 2
        if len(text) <= self._characters + 2 * MARGIN:
            start = end = safe = self._redactor.field(name, text)
            if len(safe) <= self._characters:
                return safe
        else:
            start, end = self._redactor.text(text[: half + MARGIN]), self._redactor.text(text[-half - MARGIN :])
        return f"{start[:half]}\n[… {max(len(text) - 2 * half, 1):,} characters are left out …]\n{end[-half:]}"
