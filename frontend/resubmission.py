"""Middleware that carries a form out once, however often it is sent: by a double click, a reload or the Back button.

Django masks the CSRF token anew each time it renders a form. So a post with the same user, address, token, fields and
files is the same submission, and a changed or reloaded form is a new one. A view needs to do nothing but answer with a
`Location` when it succeeds, as a redirect does. Any other response, or one with an error message, is a refusal.
"""

import hashlib
import time
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.base import BaseStorage
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin

from evalhub.engine.core.errors import ConflictError
from evalhub.engine.core.text import digest
from frontend.middleware import error_page, needs_researcher
from runs.models import IdempotencyKey

KEEP_SECONDS = 24 * 3600
WAIT_SECONDS = 120
POLL_SECONDS = 0.05
REPEATED = "This form was sent more than once, and was carried out once. To repeat it, reload the form first."


class SubmitOnce(MiddlewareMixin):
    """This middleware must come after those for CSRF, sign-in and messages."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if claimed := getattr(request, "submission", None):
            key, earlier_messages = claimed
            if outcome := _outcome(request, response, earlier_messages):
                IdempotencyKey.objects.filter(pk=key).update(response=outcome)
            else:  # it was refused, so the same form can be sent again
                IdempotencyKey.objects.filter(pk=key).delete()
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        # htmx posts only to redraw a part of a page, such as the estimate at each key press.
        if request.method != "POST" or not needs_researcher(view) or request.headers.get("HX-Request"):
            return None
        if not (token := request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken")):
            return None
        key = _key(request, token)
        try:
            outcome = _claim(key)
        except ConflictError as error:
            return error_page(request, error)
        if outcome:
            return _replay(request, outcome)
        request.submission = key, len(_waiting_messages(request))  # type: ignore[attr-defined]
        return None


def _key(request: HttpRequest, token: str) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            files.append([field, upload.name, hashlib.file_digest(upload, "sha256").hexdigest()])
            upload.seek(0)
    return digest(["form", request.user.pk, request.get_full_path(), token, dict(request.POST.lists()), files])


def _waiting_messages(request: HttpRequest) -> list[list[Any]]:
    """The level and text of each message that the next page will show."""
    storage = messages.get_messages(request)
    assert isinstance(storage, BaseStorage)
    waiting = [[message.level, str(message)] for message in storage]
    storage.used = False
    return waiting


def _outcome(request: HttpRequest, response: HttpResponse, earlier_messages: int) -> dict[str, Any] | None:
    """What a repeat of this submission is answered with, or None if it was refused."""
    if "Location" not in response:
        return None
    added = _waiting_messages(request)[earlier_messages:]
    if any(level >= messages.ERROR for level, _ in added):
        return None
    sent = {"status": response.status_code, "content_type": response["Content-Type"], "content": response.text}
    return {"location": response["Location"], "response": sent, "messages": added}


def _replay(request: HttpRequest, outcome: dict[str, Any]) -> HttpResponse:
    # A browser drops the first response of a double click, and may drop its messages with it.
    waiting = _waiting_messages(request)
    for message in [*outcome["messages"], [messages.INFO, REPEATED]]:
        if message not in waiting:
            messages.add_message(request, *message)
    return HttpResponseRedirect(outcome["location"], **outcome["response"])


def _claim(key: str) -> dict[str, Any] | None:
    """Claim a submission. Returns None if the caller is to carry the form out, and then record its outcome.

    Otherwise returns the first submission's response, and waits for that if need be. No transaction is held
    meanwhile, so a slow form does not keep SQLite's write lock.
    """
    while True:
        record = IdempotencyKey.objects.filter(pk=key).first()
        if record is None:
            if _insert(key):
                return None
        elif record.response is not None:
            return dict(record.response)
        elif time.time() - (record.sent_at or 0) > WAIT_SECONDS:
            raise ConflictError(
                "This form was sent before, and that request has not ended. It may have been carried out, so look at "
                "the runs first. To send it again, reload the form."
            )
        else:
            time.sleep(POLL_SECONDS)


def _insert(key: str) -> bool:
    now = time.time()
    try:
        with transaction.atomic():
            IdempotencyKey.objects.create(digest=key, sent_at=now)
            IdempotencyKey.objects.filter(sent_at__lt=now - KEEP_SECONDS).delete()
    except IntegrityError:
        return False
    return True
