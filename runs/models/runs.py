from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings as django_settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key

if TYPE_CHECKING:
    from runs.models.rollouts import Rollout


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    FAILED = "failed"


ACTIVE = (Status.QUEUED, Status.RUNNING)
TRAINING = "training"
"""The format in a training step's `source`."""


class WithoutDrafts(ScopedManager[Any]):
    """A manager that leaves out hidden rows: those that are still being imported or deleted."""

    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(draft_of=None)


class Run(models.Model):
    """A suite, a model and settings. Whatever changes a run's work locks this row first."""

    project = project_key()
    name = models.CharField(max_length=200)
    suite = models.ForeignKey("runs.Suite", models.PROTECT, related_name="runs")
    selected_from = models.ForeignKey(
        "runs.Suite", models.SET_NULL, null=True, related_name="+", help_text="If a protocol chose its rows from one."
    )
    model = models.CharField(max_length=420)
    endpoint = models.ForeignKey("runs.Endpoint", models.SET_NULL, null=True, related_name="runs")
    model_spec = models.JSONField(help_text="The model as it was called. Empty if another tool called it.")
    settings = models.TextField(help_text="JSON. Text, because the key order of a JSON schema shapes the reply.")
    scenarios = models.PositiveIntegerField()
    size = models.PositiveIntegerField(help_text="Top-level rollouts.")
    package_version = models.CharField(max_length=40)

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True, help_text="Why it is paused, waiting or failed.")
    grading = models.ForeignKey("runs.Grading", models.SET_NULL, null=True, related_name="+", help_text="The primary.")
    notes = models.JSONField(default=list, help_text="Warnings, and ways in which calls differed from the settings.")
    budget_usd = models.FloatField(null=True)
    drafts = models.CharField(max_length=200, blank=True, help_text="The rubric or suite that its replies make.")
    spent_usd = models.FloatField(default=0, help_text="Judges, interrupted rollouts and `estimated_usd` too.")
    estimated_usd = models.FloatField(db_default=0, default=0, help_text="For calls whose cost never arrived.")
    withheld_usd = models.FloatField(db_default=0, default=0, help_text="How much more those calls may have cost.")

    revision = models.PositiveBigIntegerField(default=0, help_text="Counts changes to results.")
    revised_at = models.FloatField(null=True, help_text="Seconds since the epoch.")
    figures = models.TextField(blank=True, help_text="JSON: the figures at one revision, so lists need not add up.")

    source = models.JSONField(null=True, help_text="For another tool's run: its format, file and own token total.")
    origin = models.CharField(max_length=64, null=True, help_text="For an import, a hash of its content.")  # noqa: DJ001
    file_digest = models.CharField(max_length=64, blank=True, db_index=True)
    file_runs = models.PositiveIntegerField(default=0, help_text="How many runs its file makes.")
    draft_of = models.ForeignKey("runs.Import", models.PROTECT, null=True, related_name="+")

    archived = models.BooleanField(db_default=False, default=False, help_text="It is left out of lists and menus.")
    git = models.JSONField(null=True, default=None, help_text="The commit that it was started from.")
    rerun_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_trial = models.BooleanField(db_default=False, default=False, help_text="It has a few chosen rows of `rerun_of`.")
    requested = models.TextField(
        db_default="", default="", help_text="JSON: what a rerun needs of its request that `settings` does not say."
    )

    owner_name = models.CharField(
        max_length=150, db_default="", default="", help_text="Text, which outlasts the user and goes into bundles."
    )
    created_by = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Run"]] = WithoutDrafts()
    with_drafts: ClassVar[models.Manager["Run"]] = ScopedManager()

    class Meta:
        indexes = [models.Index(fields=["size"], name="run_by_size")]
        constraints = [models.UniqueConstraint(fields=["origin", "project"], name="run_origin_is_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/runs/{self.pk}/"

    @property
    def labels(self) -> dict[str, str]:
        """Its KEY=VALUE labels, by key. They cost a query unless `label_rows` was prefetched, as `all_runs` does."""
        return dict(sorted((each.key, each.value) for each in self.label_rows.all()))

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def completed(self) -> "models.QuerySet[Rollout]":
        """The run's rollouts that ended without an error, without a strategy's steps."""
        return self.rollouts.filter(parent=None, status=Status.COMPLETED)

    @property
    def is_training_step(self) -> bool:
        return (self.source or {}).get("format") == TRAINING

    @property
    def reach(self) -> int:
        """The last position in its suite that it may have. Only a training step has other rows than the first."""
        return self.suite.size if self.is_training_step else self.scenarios

    @property
    def is_live(self) -> bool:
        """Whether its rollouts are live traces, which may still grow."""
        return bool((self.source or {}).get("live"))

    @property
    def is_imported(self) -> bool:
        return self.origin is not None


class RunLabel(models.Model):
    """One of a run's KEY=VALUE labels. A reviewer's label is a `Verdict`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="label_rows", db_index=False)
    key = models.CharField(max_length=64)
    value = models.CharField(max_length=200)

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["RunLabel"]] = ScopedManager()

    class Meta:
        indexes = [models.Index(fields=["key", "value", "run"], name="run_by_label")]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="run_label_is_unique")]

    def __str__(self) -> str:
        return f"{self.key}={self.value}"


class IdempotencyKey(models.Model):
    """Makes an API request or a form that is sent twice start one run or grading."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="Of the user and the key.")
    request = models.CharField(max_length=64)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    grading = models.ForeignKey("runs.Grading", models.CASCADE, null=True, related_name="+")
    sent_at = models.FloatField(null=True, db_index=True, help_text="Of a form, in seconds since the epoch.")
    response = models.JSONField(null=True, help_text="To a form. Null while it is being carried out.")

    def __str__(self) -> str:
        return self.digest


class Snapshot(models.Model):
    """A large run's results under its primary grading, ready for its pages. Any can be deleted, and is made again."""

    run = models.OneToOneField("runs.Run", models.CASCADE, related_name="snapshot")
    revision = models.PositiveBigIntegerField(help_text="With the status, the run's when it was read.")
    status = models.CharField(max_length=16)
    layout = models.CharField(max_length=100, help_text="Changes with the code that wrote it.")
    breakdown = models.TextField(help_text="JSON.")
    tags = models.TextField(help_text="JSON: each distinct list of tags.")
    rows = models.BinaryField()
    rollouts = models.BinaryField()

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Snapshot"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Run {self.run_id} at revision {self.revision}"
