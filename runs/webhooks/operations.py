"""The handlers of the operations on webhooks."""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime

from django.db.models import Q

from evalhub.accounts.models import Role
from evalhub.accounts.scope import DEFAULT_ID, current_scope, project_meant
from evalhub.engine import posting
from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError
from evalhub.operations.base import InProject, Rows
from evalhub.operations.webhooks import (
    AddWebhook,
    ListDeliveries,
    ListWebhooks,
    PingOwnWebhook,
    PingWebhook,
    RemoveWebhook,
    StoredDelivery,
    StoredWebhook,
)
from runs.jobs.caller import Caller
from runs.jobs.deliveries import new_delivery, own_webhook
from runs.models import Delivery, DeliveryStatus, Webhook
from runs.results.lookup import find_row
from runs.webhooks.payloads import TEST
from runs.webhooks.sending import CLAIM_SECONDS, attempt

MAX_WEBHOOKS = 10
MAX_SECRET_LENGTH = 500


def add_webhook(request: AddWebhook, caller: Caller) -> StoredWebhook:
    caller.require_project_admin("Adding a webhook")
    url, may_be_private = posting.read_address(request.url), _is_installation_admin(caller)
    if len(request.secret) > MAX_SECRET_LENGTH:
        raise InputError(f"A webhook's secret has at most {MAX_SECRET_LENGTH} characters.")
    others = Webhook.objects.filter(project=project_meant())
    if same := others.filter(url=request.url.strip()).first():
        raise ConflictError(f"Webhook {same.pk} of this project has that address. To change it, remove it first.")
    if others.count() >= MAX_WEBHOOKS:
        raise ConflictError(f"A project has at most {MAX_WEBHOOKS} webhooks. Remove one first.")
    with suppress(OSError):  # a name that is unknown now is checked, as all are, each time that it is sent to
        if not may_be_private and not asyncio.run(posting.public_addresses(url)):
            raise ForbiddenError(posting.PRIVATE)
    fields = {"name": request.name.strip(), "url": request.url.strip(), "events": sorted(set(request.events))}
    added_by = None if may_be_private else caller.user
    stored = Webhook.objects.create(secret=request.secret, may_be_private=may_be_private, added_by=added_by, **fields)
    return _webhook_result(stored)


def list_webhooks(request: ListWebhooks, caller: Caller) -> Rows[StoredWebhook]:
    managed = Webhook.objects.filter(project__in=_managed_projects(request, caller))
    return Rows(managed.select_related("project"), _webhook_result)


def remove_webhook(request: RemoveWebhook, caller: Caller) -> None:
    _managed(request.webhook, caller, "Removing a webhook").delete()


def ping_webhook(request: PingWebhook, caller: Caller) -> StoredDelivery:
    webhook = _managed(request.webhook, caller, "Testing a webhook")
    return _ping(webhook, webhook.project_id)


def ping_own_webhook(request: PingOwnWebhook, caller: Caller) -> StoredDelivery:
    if not (webhook := own_webhook()):
        raise ConflictError("EVALHUB_WEBHOOK is not set where EvalHub runs. To test a stored webhook, give its id.")
    return _ping(webhook, DEFAULT_ID)


def list_deliveries(request: ListDeliveries, caller: Caller) -> Rows[StoredDelivery]:
    shown = Q() if _is_installation_admin(caller) else Q(webhook__isnull=False)
    rows = Delivery.objects.filter(shown, project__in=_managed_projects(request, caller))
    return Rows(rows.defer("body", "details"), _delivery_result, "-id")


def _is_installation_admin(caller: Caller) -> bool:
    return not caller.user or caller.user.can_administer


def _managed_projects(request: InProject, caller: Caller) -> list[int]:
    if request.project:
        caller.require_project_admin("Seeing webhooks")
    return [project for project, role in current_scope().roles.items() if role == Role.ADMIN]


def _managed(webhook_id: int, caller: Caller, action: str) -> Webhook:
    caller.require_project_admin(action)
    return find_row(Webhook.objects.filter(project=project_meant()), webhook_id)


def _ping(webhook: Webhook, project: int) -> StoredDelivery:
    delivery = new_delivery(webhook, project, TEST, tries=1, not_before=time.time() + CLAIM_SECONDS)
    delivery.save()
    attempt([delivery])
    return _delivery_result(delivery)


def _webhook_result(webhook: Webhook) -> StoredWebhook:
    domain = posting.domain_of(posting.read_address(webhook.url))
    return StoredWebhook.of(webhook, project=webhook.project.name, domain=domain, signed=bool(webhook.secret))


def _delivery_result(delivery: Delivery) -> StoredDelivery:
    is_retried = delivery.status == DeliveryStatus.PENDING and delivery.error
    return StoredDelivery.of(
        delivery,
        id=delivery.uid,
        webhook=delivery.webhook_id,
        status=str(delivery.status),
        error=delivery.error or None,
        next_try_at=datetime.fromtimestamp(delivery.not_before, UTC) if is_retried else None,
    )
