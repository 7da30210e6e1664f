import json
from dataclasses import replace
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.utils import timezone

from evalhub.accounts.scope import ScopedManager
from evalhub.engine.core import events
from evalhub.engine.core.usage import Cost
from runs.models.blobs import with_images
from runs.models.metered import Metered


class RolloutStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    ERROR = "error"
    CANCELLED = "cancelled"


class Rollout(Metered):
    """One sample of one scenario. It has only summary columns: the text is in its events."""

    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="rollouts", db_index=False)
    row = models.ForeignKey("runs.SuiteRow", models.PROTECT, related_name="rollouts")
    sample = models.PositiveIntegerField(help_text="From 1.")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="attempts", db_index=False)
    step = models.PositiveIntegerField(db_default=0, help_text="Its number among its parent's attempts.")
    role = models.CharField(max_length=40, default="", db_default="", help_text="For a strategy's step, what it is.")
    facts = models.JSONField(null=True, default=None, help_text="What a step saw, or what a strategy chose.")

    status = models.CharField(max_length=16, choices=RolloutStatus, db_default=RolloutStatus.QUEUED)
    starts = models.PositiveIntegerField(db_default=0, help_text="How often a worker has begun it.")
    stop_reason = models.TextField(db_default="")
    error = models.TextField(db_default="")
    preview = models.TextField(db_default="", help_text="The start of the output.")

    model_calls = models.PositiveIntegerField(db_default=0)
    cached_calls = models.PositiveIntegerField(db_default=0)
    tool_calls = models.PositiveIntegerField(db_default=0)
    latency = models.FloatField(null=True, help_text="Seconds in the model and its tools.")
    waited = models.FloatField(null=True, help_text="Seconds in queues, rate limits and failed attempts.")
    started_at = models.FloatField(null=True, help_text="Seconds since the epoch.")
    finished_at = models.FloatField(null=True)

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Rollout"]] = ScopedManager()

    class Meta:
        indexes = [
            models.Index(fields=["run", "status"], name="rollout_by_status"),
            models.Index(fields=["run", "id"], name="rollout_in_order"),
        ]
        # Two constraints, because nulls never collide.
        constraints = [
            models.UniqueConstraint(
                fields=["run", "row", "sample"], condition=models.Q(parent=None), name="rollout_is_unique"
            ),
            models.UniqueConstraint(
                fields=["parent", "step"], condition=models.Q(parent__isnull=False), name="attempt_is_unique"
            ),
        ]

    def __str__(self) -> str:
        return f"Rollout {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/rollouts/{self.pk}/"


class Event(Metered):
    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="events", db_index=False)
    set_aside = models.PositiveIntegerField(db_default=0, help_text="0, or the interrupted start that it belongs to.")
    seq = models.PositiveIntegerField()
    parent_seq = models.PositiveIntegerField(null=True)
    kind = models.CharField(max_length=16, choices=[(kind.value, kind.value) for kind in events.Kind])
    actor = models.TextField()
    name = models.TextField(blank=True)
    started_at = models.FloatField(null=True, help_text="Seconds since the epoch.")
    duration = models.FloatField(null=True)
    waited = models.FloatField(null=True, default=None, help_text="Seconds in queues and retries, before it started.")
    sim_time = models.FloatField(null=True, help_text="Seconds on a simulated clock.")
    sim_duration = models.FloatField(null=True, default=None, help_text="What it took on that clock.")
    is_error = models.BooleanField()
    size = models.PositiveBigIntegerField(help_text="Characters in the body.")
    preview = models.TextField(blank=True)
    # Last, because SQLite reads through a large column to reach those after it.
    body = models.TextField(help_text="JSON. Text, so that it replays exactly.")

    PROJECT: ClassVar[str] = "rollout__run__project"
    objects: ClassVar[models.Manager["Event"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rollout", "set_aside", "seq"], name="event_is_unique")]

    def __str__(self) -> str:
        return f"Event {self.seq} of rollout {self.rollout_id}"

    def as_value(self) -> events.Event:
        body = json.loads(with_images(self.body))
        return events.Event(self.seq, self.kind, self.actor, body, self.name, is_error=self.is_error)

    def as_metered_value(self) -> events.Event:
        cost = None if self.cost_floor_usd is None else Cost(self.cost_floor_usd, self.cost_usd is not None)
        timing = {name: getattr(self, name) for name in ("started_at", "duration", "sim_time", "sim_duration")}
        return replace(self.as_value(), parent=self.parent_seq, usage=self.usage, cost=cost, **timing)


class Checkpoint(models.Model):
    """An event or a judge's answer in a strategy's unfinished step. It is deleted when the step is stored."""

    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="checkpoints", db_index=False)
    part = models.CharField(max_length=80, help_text="The step, or the judging of a transcript, that it belongs to.")
    key = models.CharField(max_length=80, help_text="The event's sequence number, or the answer's key.")
    body = models.TextField(help_text="JSON.")

    PROJECT: ClassVar[str] = "rollout__run__project"
    objects: ClassVar[models.Manager["Checkpoint"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rollout", "part", "key"], name="checkpoint_is_unique")]

    def __str__(self) -> str:
        return f"Checkpoint {self.key} of rollout {self.rollout_id}, {self.part}"


class Note(models.Model):
    """Someone's remark on a rollout, or on one of its events: some text, some tags, or both."""

    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="notes")
    seq = models.PositiveIntegerField(null=True, help_text="The event that it is about.")
    text = models.TextField(blank=True)
    tags = models.JSONField(default=list)
    author = models.CharField(max_length=150, blank=True, help_text="A name, which outlasts its account.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    PROJECT: ClassVar[str] = "rollout__run__project"
    objects: ClassVar[models.Manager["Note"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Note {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/rollouts/{self.rollout_id}/" + (f"?event={self.seq}" if self.seq else "")
