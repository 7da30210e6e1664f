"""The tables of rubrics, their versions and criteria, and their history."""

from typing import Any, ClassVar

from django.conf import settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key
from evalhub.engine.core import criteria as values
from evalhub.engine.core.errors import ConflictError


def _choices(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class Rubric(models.Model):
    project = project_key()
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    shared = models.BooleanField(default=True, editable=False, help_text="False for a scenario's or a bundle's own.")
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Rubric"]] = ScopedManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name", "project"], condition=models.Q(shared=True), name="rubric_name_is_unique"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/admin/rubrics/rubric/{self.pk}/change/"


class VersionStatus(models.TextChoices):
    DRAFT = "draft"
    PUBLISHED = "published"
    RETIRED = "retired"
    PREVIEW = "preview"
    """The status of version 0, a copy of the draft as it stood when it was last previewed."""


class RubricVersion(models.Model):
    """One version of a rubric. Only a draft can change, and only a published version can grade.

    A rubric's draft is always its last version.
    """

    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=16, choices=VersionStatus, default=VersionStatus.PUBLISHED)
    scoring = models.CharField(max_length=20, choices=_choices(values.SCORINGS), default=values.Rules().scoring)
    verdicts = models.CharField(max_length=20, choices=_choices(values.VERDICTS), default=values.Rules().verdicts)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "rubric__project"
    objects: ClassVar[models.Manager["RubricVersion"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rubric", "number"], name="rubric_version_is_unique")]

    def __str__(self) -> str:
        return f"{self.rubric.name}@{self.number}"

    @property
    def rules(self) -> values.Rules:
        return values.Rules(self.scoring, self.verdicts)

    def as_values(self) -> list[values.Criterion]:
        return [criterion.as_value() for criterion in self.criteria.all()]


class Criterion(models.Model):
    version = models.ForeignKey(RubricVersion, models.CASCADE, related_name="criteria")
    position = models.PositiveIntegerField(help_text="From 1.")
    identity = models.CharField(max_length=32, help_text="The same in every version in which it asks the same thing.")
    depth = models.PositiveSmallIntegerField(default=0, help_text="How many groups it is in.")
    text = models.TextField()
    weight = models.FloatField(default=1.0)
    tags = models.JSONField(default=list, blank=True)
    category = models.CharField(max_length=200, blank=True)
    must_pass = models.BooleanField(default=False)
    about = models.CharField(max_length=16, choices=_choices(values.ABOUTS), default=values.ABOUTS[0])
    grader = models.TextField(blank=True)
    grader_options = models.JSONField(default=dict, blank=True)
    target = models.JSONField(null=True, blank=True)

    PROJECT: ClassVar[str] = "version__rubric__project"
    objects: ClassVar[models.Manager["Criterion"]] = ScopedManager()

    class Meta:
        ordering = ["position"]
        verbose_name_plural = "criteria"
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="criterion_position_is_unique")]

    def __str__(self) -> str:
        return self.text

    def save(self, *args: Any, **kwargs: Any) -> None:
        self._refuse_unless_draft()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self._refuse_unless_draft()
        return super().delete(*args, **kwargs)

    def _refuse_unless_draft(self) -> None:
        if not RubricVersion.objects.filter(pk=self.version_id, status=VersionStatus.DRAFT).exists():
            raise ConflictError(f"{self.version} has been published, so it cannot change. Edit a draft.")

    def as_value(self) -> values.Criterion:
        fields: Any = {name: getattr(self, name) for name in values.Criterion.__slots__}
        return values.Criterion(**fields | {"tags": tuple(self.tags)})


class RubricChange(models.Model):
    """One line of a rubric's history."""

    rubric = models.ForeignKey(Rubric, models.CASCADE, related_name="changes")
    number = models.PositiveIntegerField(help_text="The version's.")
    action = models.TextField()
    details = models.JSONField(default=list, help_text="A line for each difference.")
    author = models.CharField(max_length=150, blank=True, help_text="A name, which outlasts its account.")
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "rubric__project"
    objects: ClassVar[models.Manager["RubricChange"]] = ScopedManager()

    def __str__(self) -> str:
        return self.action
