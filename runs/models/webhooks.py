from typing import ClassVar

from django.conf import settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key


class Webhook(models.Model):
    """An address that is told of one project's events. `url` and `secret` are never shown or logged."""

    project = project_key(on_delete=models.CASCADE)
    name = models.CharField(max_length=100, blank=True)
    url = models.TextField()
    secret = models.TextField(blank=True)
    events = models.JSONField(default=list, help_text="Empty for every event.")
    may_be_private = models.BooleanField(default=False, help_text="An admin of the installation gave the address.")
    added_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="A project's admin. It is told nothing once they cannot see the project.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Webhook"]] = ScopedManager()

    def __str__(self) -> str:
        return self.name or f"Webhook {self.pk}"


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"


class Delivery(models.Model):
    """One event on its way to one address."""

    project = project_key(on_delete=models.CASCADE)
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    target = models.CharField(max_length=64, help_text="The webhook's id, or a hash of the address in EVALHUB_WEBHOOK.")
    uid = models.CharField(max_length=32, help_text="Its id for the receiver.")
    key = models.CharField(max_length=64, help_text="An event with the same key is not sent to the target again.")
    event = models.CharField(max_length=40)
    run = models.BigIntegerField(null=True, help_text="An id. The record outlasts the run.")
    grading = models.BigIntegerField(null=True, help_text="The id of the grading that the run is summarised under.")
    details = models.JSONField(default=dict, help_text="What happened, as it was then.")
    body = models.TextField(blank=True, help_text="JSON, kept from the first try until the last.")

    status = models.CharField(max_length=16, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    tries = models.PositiveIntegerField(default=0, help_text="Raised by each claim.")
    not_before = models.FloatField(default=0, help_text="Seconds since the epoch.")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Delivery"]] = ScopedManager()

    class Meta:
        indexes = [models.Index(fields=["status", "not_before"], name="delivery_by_time")]
        constraints = [models.UniqueConstraint(fields=["target", "key"], name="delivery_is_unique")]

    def __str__(self) -> str:
        return f"{self.event} {self.uid}"
