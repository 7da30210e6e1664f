"""The commands that manage webhooks, test them, and list their deliveries."""

import sys
from typing import Any

import click

from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of, presents
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.cli.shared_flags import webhook_option
from evalhub.operations.webhooks import (
    AddWebhook,
    ListDeliveries,
    ListWebhooks,
    PingOwnWebhook,
    PingWebhook,
    RemoveWebhook,
    StoredWebhook,
)

command = click.Group()
RECENT = 20


@flags_of(AddWebhook, "url", group=command)
def add(**fields: Any) -> None:
    """Send a project's events to URL, such as a Slack incoming webhook. The address is never shown again.

    Give - for URL, or for the secret, to read it from a line of standard input, out of the shell's history.
    """
    typed = {name: sys.stdin.readline().strip() for name in ("url", "secret") if fields.get(name) == "-"}
    added = connect().call(AddWebhook.parse(fields | typed))
    result(added, f"Added webhook {added.id}, to {added.domain}. To try it: evalhub webhook test {added.id}")


@presents(ListWebhooks, only=(), key="webhooks", group=command, name="list")
def list_webhooks(webhooks: list[StoredWebhook]) -> None:
    cells = (
        (w.id, w.project, w.name, w.domain, ", ".join(w.events) or "all", "yes" if w.signed else "no") for w in webhooks
    )
    print_table(("Webhook", "Project", "Name", "Domain", "Events", "Signed"), cells)


@flags_of(RemoveWebhook, "webhook", group=command)
def remove(**fields: Any) -> None:
    """Remove a webhook, with its deliveries."""
    connect().call(request := RemoveWebhook.parse(fields))
    result({"removed": request.webhook}, f"Removed webhook {request.webhook}.")


@flags_of(PingOwnWebhook, group=command)
@click.argument("which", metavar="[WEBHOOK]", type=int, required=False)
@webhook_option
def test(which: int | None = None) -> int:
    """Send a test to the webhook with this id, or else to EVALHUB_WEBHOOK. The exit status is 3 if it fails."""
    sent = connect().call(PingOwnWebhook() if which is None else PingWebhook.parse({"webhook": which}))
    result(sent, f"The test failed. {sent.error}" if sent.error else "The test was delivered.")
    return UNFINISHED if sent.error else DONE


@flags_of(ListDeliveries, only=(), group=command)
@click.option("--limit", type=int, default=RECENT, help=f"Only this many, or with 0 all. By default {RECENT}.")
def deliveries(**fields: Any) -> None:
    """List the latest deliveries, with their errors."""
    found = connect().call(ListDeliveries.parse(fields))
    cells = (
        (d.created_at.isoformat(), d.webhook or "own", d.event, d.run or "", d.status, d.tries, d.error or "")
        for d in found
    )
    headers = ("Time", "Webhook", "Event", "Run", "Status", "Tries", "Error")
    result({"deliveries": found}, lambda: print_table(headers, cells))
