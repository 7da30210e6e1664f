"""Webhooks, which tell of a project's runs and gates, and their deliveries."""

from typing import Literal

from pydantic import Field

from evalhub.operations.base import Id, InProject, Listing, Operation, Result, Route, Time

EventName = Literal["run.completed", "run.failed", "run.paused", "gate.failed"]
"""The events that a webhook can be sent. To add one, name it here and call `runs.jobs.deliveries.record`."""


class StoredWebhook(Result):
    id: int
    project: str
    name: str
    domain: str
    """The end of its host's name. The address can be a secret, so it is never shown."""
    events: list[str]
    """Empty for every event."""
    signed: bool
    created_at: Time


class AddWebhook(InProject, Operation[StoredWebhook]):
    """Send a project's events to an address, such as a Slack incoming webhook. The address is never shown again."""

    route = Route("POST webhooks/", "runs.webhooks.operations:add_webhook", status=201, for_project_admins=True)
    url: str = Field(repr=False)
    """Only an admin of the installation may give a private or loopback address."""
    name: str = Field(default="", max_length=100)
    """What to call it in lists."""
    secret: str = Field(default="", repr=False)
    """Signs each delivery with HMAC-SHA256."""
    events: list[EventName] = Field(default=[], max_length=100)
    """Send only this event. By default all are sent."""


class ListWebhooks(InProject, Listing[StoredWebhook]):
    """List the webhooks of the projects of which you are an admin, oldest first."""

    route = Route("GET webhooks/", "runs.webhooks.operations:list_webhooks")


class RemoveWebhook(Operation[None]):
    """Remove a webhook, with its deliveries."""

    route = Route(
        "DELETE webhooks/{webhook}/", "runs.webhooks.operations:remove_webhook", status=204, for_project_admins=True
    )
    webhook: Id


class StoredDelivery(Result):
    id: str
    """The `id` in its JSON, which is the same at each try."""
    webhook: int | None
    """Null for the address in EVALHUB_WEBHOOK."""
    event: str
    run: int | None
    status: Literal["pending", "sent", "failed"]
    tries: int
    error: str | None
    """Of the last try."""
    next_try_at: Time | None
    created_at: Time


class PingWebhook(Operation[StoredDelivery]):
    """Send a test to a webhook now. It is tried once, and the result says how that went."""

    route = Route("POST webhooks/{webhook}/test/", "runs.webhooks.operations:ping_webhook", for_project_admins=True)
    webhook: Id


class PingOwnWebhook(Operation[StoredDelivery]):
    """Send a test to the installation's own address, which is in EVALHUB_WEBHOOK."""

    route = Route("POST webhooks/own/test/", "runs.webhooks.operations:ping_own_webhook")


class ListDeliveries(InProject, Listing[StoredDelivery]):
    """List what was sent to the webhooks that you manage, or is waiting to be, newest first."""

    route = Route("GET webhooks/deliveries/", "runs.webhooks.operations:list_deliveries")
