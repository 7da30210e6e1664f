from pathlib import Path
from typing import Any, ClassVar, TypeVar

from django.conf import settings as django_settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key
from runs.models.jobs import MAX_LOSSES, ORPHANED, LongJob
from runs.models.runs import Run, Status

HELD_OUT = " held out"
"""The suffix of the name of a training's held-out suite."""
Runs = TypeVar("Runs", bound=models.QuerySet[Run, Any])


class Training(LongJob):
    """A training job. What it samples, and what is measured of its checkpoints, are runs."""

    LEASE_FACTOR = 2
    HELD = ~models.Q(worker="")  # a command reserves its training before it takes the lease
    KEPT_IF_SUSPENDED = models.Q()  # every one: the process still has the model in memory

    project = project_key()
    name = models.CharField(max_length=200)
    suite = models.ForeignKey("runs.Suite", models.PROTECT, related_name="+")
    model = models.CharField(max_length=420, help_text="The base.")
    model_spec = models.JSONField()
    anchor_spec = models.JSONField()
    settings = models.JSONField()
    parts = models.JSONField(help_text="The gradings that make up the reward, each with its weight.")
    rows = models.JSONField(help_text="The ids of the suite's rows that it trains on.")
    evaluate_on = models.JSONField(default=list, help_text="Suites' ids. The held-out one, if any, is first.")
    held_out = models.PositiveIntegerField(default=0, help_text="Scenarios.")
    notes = models.JSONField(default=list)

    reason = models.TextField(blank=True)
    is_owned = models.BooleanField(default=False, help_text="It belongs to the command that started it.")
    step = models.PositiveIntegerField(default=0, help_text="The last that is stored.")
    saved_step = models.PositiveIntegerField(default=0, help_text="The one that it can go on from.")
    checkpoints = models.JSONField(default=list, help_text="Each one's step, and the name of its stored model.")
    token = models.CharField(max_length=16, help_text="Keeps its folder apart from another installation's.")
    budget_usd = models.FloatField(null=True)
    spent_usd = models.FloatField(default=0, help_text="On judges and the anchor, as far as their prices are known.")

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Training"]] = ScopedManager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/trainings/{self.pk}/"

    @property
    def folder(self) -> Path:
        return Path(django_settings.HOME) / "checkpoints" / f"{self.pk}-{self.token}"

    @property
    def model_step(self) -> int:
        return int(self.checkpoints[-1]["step"]) if self.checkpoints else 0

    def after_loss(self) -> dict[str, str]:
        """A command's training is paused, and so is one that keeps losing its workers."""
        if self.is_active and self.is_owned:
            return {"status": Status.PAUSED, "reason": ORPHANED}
        if self.is_active and self.losses + 1 >= MAX_LOSSES:
            return {"status": Status.PAUSED, "reason": f"Its process ended {MAX_LOSSES} times. Is it short of memory?"}
        return super().after_loss()


class TrainingRole(models.TextChoices):
    STEP = "step"
    HINTED = "hinted"
    EVALUATION = "evaluation"


class TrainingRun(models.Model):
    training = models.ForeignKey(Training, models.CASCADE, related_name="runs")
    run = models.OneToOneField("runs.Run", models.CASCADE, related_name="training")
    role = models.CharField(max_length=16, choices=TrainingRole)
    step = models.PositiveIntegerField(help_text="For an evaluation, the checkpoint's, or 0 for the base.")
    figures = models.JSONField(default=dict, help_text="The step's point on each curve.")

    PROJECT: ClassVar[str] = "training__project"
    objects: ClassVar[models.Manager["TrainingRun"]] = ScopedManager()

    def __str__(self) -> str:
        return f"{self.role} {self.step} of training {self.training_id}"


def without_steps(runs: Runs) -> Runs:
    """The runs that are not steps of a training, since only the training's own page lists those."""
    steps = TrainingRun.objects.filter(run=models.OuterRef("pk")).exclude(role=TrainingRole.EVALUATION)
    return runs.filter(~models.Exists(steps))
