"""The parts of a rollout's page that show coding: commands, file edits, tests and changed files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from evalhub.engine.core import events
from evalhub.engine.core.commands import command_of, edit_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.task_reports import ChangedFile, changes_in, verification_in
from evalhub.engine.tasks.stored import StoredTask, stored_task
from frontend.terminal import diff_html
from runs.models import Event, Rollout, Verdict
from runs.results.events import FOLD_ABOVE_CHARACTERS
from runs.results.rollouts import find_rollout
from runs.results.task_reports import graded_tests, stored_reports
from runs.results.transcripts import events_of

FIRST_TESTS, FIRST_FILES, OPEN_FILES = 100, 1000, 20
MESSAGE_CHARACTERS, DIFF_CHARACTERS = 4000, 500_000


def task_in(world: dict[str, Any] | None) -> StoredTask | None:
    """The coding task that a scenario's world is, if it is one."""
    with suppress(InputError):
        return stored_task(world)
    return None


def reports_context(
    rollout: Rollout, world_kind: str | None, verdicts: Iterable[Verdict], lists_all: bool
) -> dict[str, Any]:
    """The context of the tests and changed files at the top of the page. `telling` is the first step that failed."""
    verifications, changes = stored_reports(rollout, world_kind)
    steps = [each.step for each in verifications] if len(verifications) == len(changes) else [""] * len(changes)
    graded = [] if verifications else graded_tests(verdicts)
    return {
        "verifications": verifications,
        "telling": next((each for each in verifications if each.has_failures), verifications and verifications[-1]),
        "change_sets": list(zip(steps, changes, strict=True)),
        "graded_tests": [(each, each.tests[: None if lists_all else FIRST_TESTS]) for each in graded],
        "message_limit": MESSAGE_CHARACTERS,
    }


def coding_context(stored: Event, body: Any, limit: int) -> dict[str, Any]:
    """The context of an event's command, edit, tests or changed files. One within `limit` characters is shown whole."""
    event = events.Event(stored.seq, stored.kind, stored.actor, body, stored.name)
    is_whole, report, changes = stored.size <= limit, verification_in(event), changes_in(event)
    files = changes.files[: None if is_whole else FIRST_FILES] if changes else []
    return {
        "command": command_of(event.name, event.body),
        "edit": edit_of(event.name, event.body),
        "report": report,
        "tests": report and report.tests[: None if is_whole else FIRST_TESTS],
        "message_limit": limit if is_whole else MESSAGE_CHARACTERS,
        "changes": changes,
        "files": list(zip(files, _states(files, is_whole), strict=True)),
        "file_url": f"/rollouts/{stored.rollout_id}/events/{event.seq}/files/",
    }


def _states(files: list[ChangedFile], is_whole: bool) -> Iterator[str]:
    """Whether each file's diff is open, closed, or lazy: closed, and fetched when it is opened."""
    room, opened = FOLD_ABOVE_CHARACTERS, 0
    for file in files:
        if opened < OPEN_FILES and 0 < len(file.diff) <= room:
            room, opened = room - len(file.diff), opened + 1
            yield "open"
        else:
            yield "closed" if is_whole else "lazy"


def file_diff(request: HttpRequest, rollout_id: int, seq: int, number: int) -> HttpResponse:
    changes = changes_in(get_object_or_404(events_of(find_rollout(rollout_id)), seq=seq).as_value())
    if not changes or not 1 <= number <= len(changes.files):
        raise Http404
    return HttpResponse(diff_html(changes.files[number - 1].diff, DIFF_CHARACTERS))
