from typing import ClassVar

from django.conf import settings
from django.db import models

from evalhub.accounts.scope import ScopedManager
from runs.models.runs import ACTIVE, Status

MAX_LOSSES = 3
ORPHANED = "The process that was running it ended."


class Queue(models.TextChoices):
    DEFAULT = "default"
    GRADING = "grading"
    SANDBOX = "sandbox"
    GPU = "gpu"


class StageKind(models.TextChoices):
    GENERATE = "generate"
    GRADE = "grade"
    SCAN = "scan"
    MODES = "modes"
    PROBE = "probe"


class Stage(models.Model):
    """Jobs that start, pause and finish together: generating a run's rollouts, or one of its gradings."""

    kind = models.CharField(max_length=16, choices=StageKind)
    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="stages")
    grading = models.OneToOneField("runs.Grading", models.CASCADE, null=True, related_name="stage")
    queue = models.CharField(max_length=16, choices=Queue)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    reason = models.TextField(blank=True)
    after = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="It waits for this one, whose attempts it takes.",
    )
    epoch = models.PositiveIntegerField(default=0, help_text="Counts restarts, so that a stale failure pauses nothing.")
    owner = models.CharField(max_length=40, blank=True, help_text="The one process that may work on it, if any.")
    owner_seen_at = models.FloatField(default=0)
    not_before = models.FloatField(default=0, help_text="The end of a long wait that the provider asked for.")
    postponements = models.PositiveIntegerField(default=0, help_text="Such waits since the last result.")
    mean_call_usd = models.FloatField(default=0, db_default=0, help_text="What its calls have cost, roughly.")
    dearest_call_usd = models.FloatField(default=0, db_default=0)

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Stage"]] = ScopedManager()

    def __str__(self) -> str:
        return f"{self.kind} run {self.run_id}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_audit(self) -> bool:
        """Whether it is a part of an audit, whose spend counts toward neither the run's spend nor its budget."""
        return self.kind not in (StageKind.GENERATE, StageKind.GRADE)


class Leased(models.Model):
    """Work that one process holds at a time, under the lease in `runs/jobs/lease.py`."""

    LEASE_FACTOR: ClassVar[int] = 1
    """The length of its lease, as a multiple of `LEASE_SECONDS`."""
    HELD: ClassVar[models.Q] = models.Q(lease_until__isnull=False)
    """The rows that some process holds, in terms that an index serves."""
    KEPT_IF_SUSPENDED: ClassVar[models.Q] = models.Q(pk__in=[])
    """The rows that stay with their holder after the lease has ended, if it is known to be alive."""

    worker = models.CharField(max_length=40, db_default="", help_text="Empty while it is free.")
    claim = models.PositiveIntegerField(db_default=0, help_text="Goes up at each claim. Every write must show it.")
    lease_until = models.FloatField(null=True)
    losses = models.PositiveIntegerField(db_default=0, help_text="How often a worker was lost while holding it.")

    class Meta:
        abstract = True


class LongJob(Leased):
    """An import or a training: work with a status of its own, whose row stays when it is done."""

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    def after_loss(self) -> dict[str, str]:
        """The fields to set when its holder is lost."""
        return {"status": Status.QUEUED} if self.is_active else {}


class Job(Leased):
    """Work that is still to be done. The transaction that stores its result deletes it."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="jobs", db_index=False)
    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="jobs")
    handle = models.TextField(default="", db_default="", help_text="What it waits on outside, such as a batch's id.")
    not_before = models.FloatField(default=0, db_default=0, help_text="The end of that wait.")

    PROJECT: ClassVar[str] = "stage__run__project"
    objects: ClassVar[models.Manager["Job"]] = ScopedManager()

    class Meta:
        indexes = [
            models.Index(fields=["stage", "worker", "not_before", "id"], name="job_next"),
            models.Index(fields=["lease_until"], condition=models.Q(lease_until__isnull=False), name="job_leased"),
        ]
        constraints = [models.UniqueConstraint(fields=["stage", "rollout"], name="job_is_unique")]

    def __str__(self) -> str:
        return f"Job {self.pk}"


class FunctionCall(models.Model):
    """A call of a function in a client's process, for which a worker waits. The worker deletes it with its result."""

    id = models.CharField(primary_key=True, max_length=32)
    stage = models.ForeignKey("runs.Stage", models.CASCADE, related_name="+")
    epoch = models.PositiveIntegerField(help_text="The stage's. A restart makes the call void.")
    function = models.TextField()
    request = models.TextField(help_text="A PendingCall, as JSON.")
    result = models.TextField(blank=True, help_text="A CallResult, as JSON.")
    session = models.CharField(max_length=40, blank=True, help_text="The client that has taken it.")
    lease_until = models.FloatField(help_text="The client renews it. Once it has passed, the client counts as gone.")

    def __str__(self) -> str:
        return f"A call of {self.function}"
