"""Claims deliveries that are due, posts them outside any transaction, and stores how each try went."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db.models import F, Min
from django.utils import timezone

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.posting import Failure, post
from runs.jobs.deliveries import due, own_webhook
from runs.models import Delivery, DeliveryStatus
from runs.webhooks.payloads import TEST, body_of, headers_of

logger = logging.getLogger(__name__)
RETRY_SECONDS = (1, 10, 60, 300, 1800, 7200)
CLAIM_SECONDS = 120
"""After this, a delivery whose sender has died is due again."""
AT_ONCE = 20
STALE = timedelta(days=1)
KEPT = timedelta(days=90)


def send_due(should_stop: Callable[[], bool] = lambda: False) -> None:
    """Send what is due: to several addresses at once, and to each in order. An address that fails is left for later.

    The first retry is waited for, because a command that is about to exit may be the only sender there is.
    """
    _tidy()
    tried, failing = set[int](), set[str]()
    while not should_stop():
        firsts = due().exclude(target__in=failing).values("target").annotate(first=Min("id")).values("first")
        if batch := list(Delivery._base_manager.filter(pk__in=firsts).order_by("id")[:AT_ONCE]):
            claimed = list(filter(claim, batch))
            failing |= {each.target for each in attempt(claimed) if each.status == DeliveryStatus.PENDING}
            tried |= {each.pk for each in claimed if each.status == DeliveryStatus.PENDING and each.tries == 1}
        elif soon := list(due(within=RETRY_SECONDS[0]).filter(pk__in=tried)):
            time.sleep(max(max(each.not_before for each in soon) - time.time(), 0))
            failing -= {each.target for each in soon}
            tried.clear()
        else:
            return


def claim(delivery: Delivery) -> bool:
    """Take a delivery for one try. Of several processes that read it, one succeeds."""
    unchanged = Delivery._base_manager.filter(pk=delivery.pk, tries=delivery.tries, status=DeliveryStatus.PENDING)
    delivery.tries += 1
    return bool(unchanged.update(tries=F("tries") + 1, not_before=time.time() + CLAIM_SECONDS))


def attempt(deliveries: Sequence[Delivery]) -> Sequence[Delivery]:
    """Try claimed deliveries once, side by side. Returns them, with how it went."""
    ready, posts = [], []
    for delivery in deliveries:
        try:
            webhook = delivery.webhook or own_webhook()
            assert webhook
            delivery.body = delivery.body or body_of(delivery)
            body = delivery.body.encode()
            posts.append((webhook.url, body, headers_of(delivery, body, webhook.secret), webhook.may_be_private))
            ready.append(delivery)
        except NotFoundError:
            _store(delivery, Failure("Its run was deleted, or moved to another project, before it was sent.", True))
        except Exception as error:  # it must not hold up the others
            _store(delivery, Failure(f"Its JSON could not be made ({type(error).__name__})."))

    async def post_all() -> list[Failure | None]:
        return await asyncio.gather(*(post(*each) for each in posts))

    for delivery, failure in zip(ready, asyncio.run(post_all()), strict=True):
        _store(delivery, failure)
    return deliveries


def _store(delivery: Delivery, failure: Failure | None) -> None:
    delivery.error = failure.message if failure else ""
    if failure and not failure.is_permanent and delivery.event != TEST and delivery.tries <= len(RETRY_SECONDS):
        delivery.not_before = time.time() + max(RETRY_SECONDS[delivery.tries - 1], failure.wait)
    else:
        delivery.status, delivery.body = DeliveryStatus.FAILED if failure else DeliveryStatus.SENT, ""
    fields = {name: getattr(delivery, name) for name in ("status", "error", "body", "not_before")}
    Delivery._base_manager.filter(pk=delivery.pk, tries=delivery.tries).update(**fields)
    if failure and delivery.event != TEST:
        which = f"webhook {delivery.webhook_id}" if delivery.webhook_id else "the webhook"
        logger.warning("Try %s at sending %s to %s failed. %s", delivery.tries, delivery.event, which, failure.message)


def _tidy() -> None:
    """Give up on stale news, and forget old records, but for those that keep an event from being sent again."""
    rows, now = Delivery._base_manager, timezone.now()
    if (stale := rows.filter(status=DeliveryStatus.PENDING, created_at__lt=now - STALE)).exists():
        stale.update(status=DeliveryStatus.FAILED, body="", error="It could not be sent within a day.")
    if (old := rows.filter(created_at__lt=now - KEPT, key=F("uid"))).exists():
        old.delete()
