"""Records events for webhooks, in the transaction that makes them true. `runs/webhooks` sends them after its commit."""

import logging
import os
import secrets
import threading
import time
from pkgutil import resolve_name
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet

from evalhub.engine.core.text import digest, loads
from evalhub.operations.webhooks import EventName
from runs.models import Delivery, DeliveryStatus, Run, Status, Webhook, without_steps
from runs.scoping import scope_for

logger = logging.getLogger(__name__)
SEND = "runs.webhooks.sending:send_due"
EXIT_SECONDS = 10.0
"""The longest that a command waits for its deliveries before it exits."""
_RUN_EVENTS: dict[str, tuple[EventName, str]] = {
    Status.COMPLETED: ("run.completed", "finished"),
    Status.FAILED: ("run.failed", "failed"),
    Status.PAUSED: ("run.paused", "paused"),
}


def own_webhook() -> Webhook | None:
    """The webhook of EVALHUB_WEBHOOK or --webhook, which tells of every project. It is never stored."""
    if not (url := os.environ.get("EVALHUB_WEBHOOK", "").strip()):
        return None
    return Webhook(project_id=None, url=url, secret=os.environ.get("EVALHUB_WEBHOOK_SECRET", ""), may_be_private=True)


def target_of(webhook: Webhook) -> str:
    return str(webhook.pk) if webhook.pk else digest(webhook.url.encode(errors="replace").hex())


def new_delivery(webhook: Webhook, project: int, event: str, key: str = "", **fields: Any) -> Delivery:
    uid = f"dlv_{secrets.token_hex(14)}"
    fields |= {"target": target_of(webhook), "uid": uid, "key": key or uid}
    return Delivery(project_id=project, webhook_id=webhook.pk, event=event, **fields)


def record(
    event: EventName, run: Run, happened: str, grading: int | None = None, once: Any = None, **more: Any
) -> None:
    """Queue an event of a run for each webhook that wants it. A failure to do so is logged, and stops nothing.

    `happened` follows the run's name in the line of text, and `more` goes into the JSON. An event with the same
    `once` as an earlier one of the run's is not sent again.
    """
    stored = Webhook._base_manager.filter(project=run.project_id)
    allowed = filter(_is_allowed, stored)
    webhooks = [each for each in (*allowed, own_webhook()) if each and event in (each.events or [event])]
    if not webhooks or _is_silent(run):
        return
    key = "" if once is None else digest([event, run.pk, once])
    fields = {"run": run.pk, "grading": grading, "details": {"happened": happened, **more}}
    try:
        with transaction.atomic():
            # The lock keeps a webhook from being removed before the commit, which its foreign key would then fail.
            kept = {None, *stored.select_for_update(no_key=True).order_by("id").values_list("id", flat=True)}
            rows = [new_delivery(each, run.project_id, event, key, **fields) for each in webhooks if each.pk in kept]
            Delivery._base_manager.bulk_create(rows, ignore_conflicts=True)
    except DatabaseError as error:
        logger.warning("The event %s of run %s was not recorded for webhooks: %s", event, run.pk, error)
    else:
        transaction.on_commit(sender.start, robust=True)


def record_status(run: Run) -> None:
    """Record a run's new status, if it is one that webhooks are told of."""
    if run.status in _RUN_EVENTS:
        event, happened = _RUN_EVENTS[run.status]
        record(event, run, happened, reason=run.reason or None)


def _is_allowed(webhook: Webhook) -> bool:
    """Whether the user who added a webhook can still see its project."""
    user = webhook.added_by
    return user is None or (user.is_active and webhook.project_id in scope_for(user).roles)


def _is_silent(run: Run) -> bool:
    """Whether a run is a trial, live traces, a task of EvalHub's own for a model, or a step of a training."""
    is_own_task = run.suite.imported and not run.is_imported and loads(run.settings or "{}").get("json_schema")
    if run.is_trial or run.is_live or run.drafts or is_own_task:
        return True
    return not without_steps(Run._base_manager.filter(pk=run.pk)).exists()


def due(within: float = 0) -> QuerySet[Delivery]:
    """The deliveries that this process can send now, or in some seconds. Another's own address is unknown to it."""
    own = own_webhook()
    known = Q(webhook__isnull=False) | Q(target=target_of(own) if own else "")
    return Delivery._base_manager.filter(known, status=DeliveryStatus.PENDING, not_before__lte=time.time() + within)


class Sender:
    """Sends what is due on a thread of its own, which ends when nothing is."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._has_news = False

    def start(self) -> None:
        with self._lock:
            self._has_news = True
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="webhooks", daemon=True)
                self._thread.start()

    def start_if_due(self) -> None:
        if due().exists():
            self.start()

    def finish(self) -> None:
        """Wait for what is being sent, as a process does before it exits. What is left stays pending."""
        if thread := self._thread:
            thread.join(EXIT_SECONDS)

    def _run(self) -> None:
        while self._take_news():
            try:
                resolve_name(SEND)()
            except Exception:
                logger.exception("Sending to webhooks failed")
            finally:
                connection.close()

    def _take_news(self) -> bool:
        with self._lock:
            had_news, self._has_news = self._has_news, False
            if not had_news:
                self._thread = None
            return had_news


sender = Sender()
