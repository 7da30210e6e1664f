from typing import Any, ClassVar

from django.conf import settings as django_settings
from django.db import models

from evalhub.accounts.scope import ScopedManager
from evalhub.engine.core.criteria import RATED, WITHOUT_CRITERIA, Rules
from evalhub.engine.core.programs import client_functions
from evalhub.engine.stats.estimate import Estimate
from runs.models.metered import Metered

REFERENCE_FREE = ("synthesis-answer", "synthesis-rubric")


class Purpose(models.TextChoices):
    """The part that a grading plays in an audit, and its stage's kind. Such a grading is never the run's score."""

    SCAN = "scan"
    MODES = "modes"
    PROBE = "probe"


class WithoutPreviews(ScopedManager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(baseline=None)


class Grading(models.Model):
    """One pass of a grader or a rubric over a run."""

    run = models.ForeignKey("runs.Run", models.CASCADE, related_name="gradings")
    grader = models.CharField(max_length=100, blank=True, help_text="Empty for a rubric.")
    rubric = models.ForeignKey(
        "rubrics.RubricVersion",
        models.PROTECT,
        null=True,
        related_name="gradings",
        help_text="With no grader and no rubric, each scenario's own rubric is used.",
    )
    row_rubrics = models.JSONField(
        null=True, default=None, help_text="The ids of newer versions of rows' own rubrics, by the id of the row's."
    )
    scorer = models.CharField(max_length=200, blank=True, help_text="For another tool's scores, its name for them.")
    imported = models.BooleanField(default=False, help_text="It was made elsewhere, and cannot be carried on here.")
    purpose = models.CharField(max_length=16, blank=True, choices=Purpose, default="", db_default="")
    baseline = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="What a preview is set against, or probes try."
    )
    lead = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="followers", help_text="The first of several started at once."
    )
    judge = models.CharField(max_length=420, blank=True)
    judge_endpoint = models.ForeignKey("runs.Endpoint", models.SET_NULL, null=True, related_name="gradings")
    judge_spec = models.JSONField(null=True)
    panel = models.JSONField(default=list, help_text="The other judges' specs.")
    settings = models.JSONField(default=dict)
    threshold = models.FloatField(null=True, help_text="The score from which a rollout passes, if not 1.")
    budget = models.ForeignKey(
        "runs.SeparateBudget", models.PROTECT, null=True, related_name="gradings", help_text="In place of the run's."
    )
    judge_spent_usd = models.FloatField(default=0)
    judge_cost_known = models.BooleanField(default=True)
    notes = models.JSONField(default=list)
    package_version = models.CharField(max_length=40)
    created_by = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Grading"]] = WithoutPreviews()
    with_previews: ClassVar[models.Manager["Grading"]] = ScopedManager()

    def __str__(self) -> str:
        if self.purpose and self.rubric:
            return f"{self.purpose}: {self.rubric.rubric.name}" + (f", by {self.judge}" if self.judge else "")
        if self.is_reference_free:
            return f"{self.grader} (reference-free)"
        if self.scorer or self.grader:
            return self.name
        if self.ranks:
            return f"ranking by {self.judge}"
        name, scoring = str(self.rubric or "scenario rubrics"), self.rules.scoring
        if scoring in RATED:
            name = scoring if scoring in WITHOUT_CRITERIA else f"{name} as {scoring}"
        return f"{name}, judged by {self.judge}" if self.judge else name

    @property
    def name(self) -> str:
        """The key of its score in a summary's `scores`."""
        grader = next(iter(client_functions(self.grader)), self.grader)
        return self.scorer or grader or (self.rubric.rubric.name if self.rubric else str(self))

    @property
    def with_followers(self) -> list["Grading"]:
        """Itself, and the gradings of the further graders that were started with it."""
        return [self, *self.followers.order_by("id")]

    def rubric_for(self, own: int | None) -> int:
        """The id of the rubric version that grades a row whose own has this id, or 0 if there is none."""
        return self.rubric_id or (self.row_rubrics or {}).get(str(own), own) or 0

    @property
    def rules(self) -> Rules:
        return Rules(**{name: self.settings[name] for name in Rules.__slots__ if self.settings.get(name)})

    @property
    def is_reference_free(self) -> bool:
        return self.grader in REFERENCE_FREE

    @property
    def ranks(self) -> bool:
        return bool(self.settings.get("judge_mode") == "rank")

    @property
    def clips_means(self) -> bool:
        return self.rules.scoring == "healthbench"

    def reported(self, score: Estimate) -> Estimate:
        return score.clipped() if self.clips_means else score

    @property
    def is_by_criterion(self) -> bool:
        """Whether its scores come from a verdict on each of a rubric's criteria."""
        return bool(self.settings.get("scoring")) and self.rules.scoring not in RATED and not self.ranks

    @property
    def is_reviewable(self) -> bool:
        return bool(self.judge or self.purpose) and self.is_by_criterion


class Score(models.Model):
    """What a rollout's verdicts come to under one grading. Lists and statistics read this, and not the verdicts."""

    grading = models.ForeignKey(Grading, models.CASCADE, related_name="scores", db_index=False)
    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="scores")
    value = models.FloatField(null=True, help_text="Null for a grading error.")
    mistake = models.TextField(blank=True)
    error = models.TextField(blank=True)
    steps = models.JSONField(
        null=True, default=None, help_text="Under a strategy, each answer's value, mistake and reason, by its step."
    )
    metrics = models.JSONField(
        null=True, default=None, help_text="A grader's further figures by name, each as a numerator and a denominator."
    )

    PROJECT: ClassVar[str] = "grading__run__project"
    objects: ClassVar[models.Manager["Score"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["grading", "rollout"], name="score_is_unique")]

    def __str__(self) -> str:
        return str(self.value)


class VerdictStatus(models.TextChoices):
    OK = "ok"
    ERROR = "error"


class VerdictSource(models.TextChoices):
    PROGRAM = "program"
    MODEL = "model"
    PERSON = "person"


class Sampling(models.TextChoices):
    """How a verdict came to be labelled. Only a random sample can correct a score."""

    RANDOM = "random"
    DISAGREEMENT = "disagreement"
    CHOSEN = "chosen"


class Verdict(Metered):
    """One decision on a rollout. With a `reviewer` it is a label, which checks the judge and is in no score."""

    grading = models.ForeignKey(Grading, models.CASCADE, related_name="verdicts")
    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="verdicts")
    criterion = models.ForeignKey("rubrics.Criterion", models.PROTECT, null=True, related_name="verdicts")
    turn = models.PositiveIntegerField(
        default=0, help_text="The event that opens its turn, or 0 for the whole rollout."
    )
    source = models.CharField(max_length=16, choices=VerdictSource)
    status = models.CharField(max_length=16, choices=VerdictStatus)
    value = models.FloatField(null=True)
    label = models.TextField(blank=True, help_text="met, partial or not_met, or a program's kind of mistake.")
    reason = models.TextField(blank=True)
    events = models.JSONField(default=list, help_text="The sequence numbers that it cites.")
    confidence = models.FloatField(null=True, default=None, help_text="Its probability, from a local judge.")
    votes = models.JSONField(default=list, help_text="Each judge's own answer, for a panel.")
    disagreement = models.FloatField(null=True, default=None, help_text="The panel's highest value less its lowest.")
    reused = models.BooleanField(default=False, help_text="An earlier grading paid for it.")
    details = models.JSONField(null=True, default=None, help_text="A program's account, such as the oracle's graph.")

    reviewer = models.CharField(max_length=150, blank=True, default="", db_default="")
    sampling = models.CharField(max_length=16, blank=True, choices=Sampling, default="", db_default="")
    created_by = models.ForeignKey(
        django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    drawn_from = models.PositiveIntegerField(null=True, default=None, help_text="How many rollouts had a score then.")
    labelled_at = models.FloatField(null=True, default=None, help_text="Seconds since the epoch.")
    stale = models.BooleanField(default=False, db_default=False, help_text="What was labelled has changed since.")

    PROJECT: ClassVar[str] = "grading__run__project"
    objects: ClassVar[models.Manager["Verdict"]] = ScopedManager()

    class Meta:
        indexes = [models.Index(fields=["grading"], condition=models.Q(reviewer__gt=""), name="label_by_grading")]
        constraints = [
            models.UniqueConstraint(
                fields=["grading", "rollout", "criterion", "turn", "reviewer", "sampling"],
                condition=models.Q(criterion__isnull=False, stale=False),
                name="decided_once",
            )
        ]

    def __str__(self) -> str:
        return self.label or self.status


class JudgeAnswer(models.Model):
    """What a judge said of a rollout. It is stored as it comes, and any grading that asks the same takes it."""

    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="+")
    key = models.CharField(max_length=40, help_text="A hash of the judge, its settings and all that it was asked.")
    paid_by = models.BigIntegerField(help_text="A grading's id. A preview's answers outlast it.")
    body = models.TextField(help_text="JSON.")

    PROJECT: ClassVar[str] = "rollout__run__project"
    objects: ClassVar[models.Manager["JudgeAnswer"]] = ScopedManager()

    def __str__(self) -> str:
        return self.key


class ReviewHold(models.Model):
    """A rollout that a reviewer has open, or on a sheet. Other reviewers' queues pass over it until it expires."""

    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="+", db_index=False)
    rubric = models.BigIntegerField(help_text="The id of the rubric under review, or 0 for the scenarios' own.")
    reviewer = models.CharField(max_length=150)
    on_sheet = models.BooleanField()
    expires_at = models.FloatField(help_text="Seconds since the epoch.")

    PROJECT: ClassVar[str] = "rollout__run__project"
    objects: ClassVar[models.Manager["ReviewHold"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rollout", "rubric"], name="review_hold_is_unique")]

    def __str__(self) -> str:
        return f"Rollout {self.rollout_id}, held by {self.reviewer}"
