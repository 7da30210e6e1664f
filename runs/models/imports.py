from pathlib import Path
from typing import ClassVar

from django.conf import settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key
from runs.models.jobs import LongJob
from runs.models.runs import ACTIVE


class Import(LongJob):
    """Some files that are being imported. Each is stored whole or not at all."""

    LEASE_FACTOR = 10  # parsing one large document cannot be interrupted to renew the lease
    HELD = models.Q(status__in=ACTIVE) & ~models.Q(worker="")
    KEPT_IF_SUSPENDED = models.Q(upload="")  # no other process can read a command's files

    project = project_key(on_delete=models.CASCADE)
    upload = models.CharField(max_length=40, blank=True, help_text="Its folder of uploads. Empty for local files.")
    files = models.JSONField(help_text="Each one's name and size, and once it is read, its outcome.")
    options = models.JSONField(default=dict)
    progress = models.FloatField(default=0)
    by_admin = models.BooleanField(db_default=False, help_text="Only then can the tasks in its bundles be run.")

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Import"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/imports/{self.pk}/"

    @property
    def folder(self) -> Path:
        return Path(settings.HOME) / "uploads" / self.upload


class Trace(models.Model):
    """A live trace. Its spans are kept as they came, so that its rollout can be built again when more arrive."""

    project = project_key(db_index=False)
    trace_id = models.CharField(max_length=200)
    rollout = models.OneToOneField("runs.Rollout", models.CASCADE, related_name="+")
    size = models.PositiveBigIntegerField(help_text="Bytes of spans, before compression.")
    stale_since = models.FloatField(null=True, db_index=True, help_text="Set while its rollout lacks some spans.")
    renumberings = models.TextField(db_default="", help_text="A line of JSON for each rebuild that moved its events.")

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Trace"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trace_id", "project"], name="trace_is_unique")]

    def __str__(self) -> str:
        return self.trace_id


class SpanBatch(models.Model):
    """One trace's spans from one request."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="batches")
    data = models.BinaryField(help_text="A JSON list, compressed with zstd.")

    def __str__(self) -> str:
        return f"Spans of trace {self.trace_id}"


class LogBatch(models.Model):
    """One trace's log records from one request. Until the trace's first span comes, it waits."""

    project = project_key(on_delete=models.CASCADE, db_index=False)
    trace = models.ForeignKey(Trace, models.CASCADE, null=True, related_name="log_batches")
    waits_for = models.CharField(max_length=200, blank=True, db_index=True, help_text="A trace id. Empty once joined.")
    waiting_since = models.FloatField(null=True, db_index=True)
    size = models.PositiveBigIntegerField(help_text="Bytes of records, before compression.")
    data = models.BinaryField(help_text="A JSON list, compressed with zstd.")

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["LogBatch"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Log records of trace {self.trace_id or self.waits_for}"
