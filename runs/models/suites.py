import json
from typing import ClassVar

from django.conf import settings
from django.db import models

from evalhub.accounts.scope import ScopedManager, project_key
from evalhub.engine.core import scenario as values
from evalhub.engine.core.images import Fetch
from evalhub.engine.core.messages import Message, Tool
from runs.models.archives import StoredArchives
from runs.models.blobs import fetch_image
from runs.models.runs import WithoutDrafts


class Suite(models.Model):
    """A named list of tasks. It never changes: another file under the same name is the next version."""

    project = project_key()
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, blank=True, help_text="Empty for live traces, the one kind that grows.")
    description = models.TextField(blank=True)
    source = models.TextField(blank=True, help_text="The name of the file that it came from.")
    format = models.CharField(max_length=100, blank=True)
    grader = models.CharField(max_length=100, blank=True, help_text="The grader used when a run names none.")
    size = models.PositiveIntegerField()
    notes = models.JSONField(default=list)
    for_training = models.BooleanField(default=True, help_text="If not, no export or job trains on its scenarios.")
    imported = models.BooleanField(default=False, help_text="It came with a run, and goes with its last one.")
    benchmark = models.JSONField(null=True, default=None, help_text="The benchmark file whose rows it holds, if any.")
    examples = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="A benchmark's rows for few-shot prompts."
    )
    draft_of = models.ForeignKey("runs.Import", models.PROTECT, null=True, related_name="+")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    PROJECT: ClassVar[str] = "project"
    objects: ClassVar[models.Manager["Suite"]] = WithoutDrafts()
    with_drafts: ClassVar[models.Manager["Suite"]] = ScopedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "version", "project"], name="suite_version_is_unique")]

    def __str__(self) -> str:
        return self.name if self.version == 1 else self.reference

    def get_absolute_url(self) -> str:
        return f"/suites/{self.pk}/"

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


class Scenario(models.Model):
    """A task, stored once however many suites have it. It never changes."""

    digest = models.CharField(max_length=64, unique=True)
    preview = models.TextField()
    target_preview = models.TextField(blank=True)
    body = models.TextField(help_text="JSON: input, target, tools and world. Text, so that key order survives.")

    def __str__(self) -> str:
        return self.preview


class SuiteRow(models.Model):
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="rows", db_index=False)
    scenario = models.ForeignKey(Scenario, models.PROTECT, related_name="rows")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=200, help_text="The row's own id.")
    key = models.CharField(max_length=64, help_text="What runs pair on.")
    place = models.CharField(max_length=40, blank=True, help_text="Where it stood in its file.")
    tags = models.JSONField(default=list)
    cluster = models.CharField(max_length=200, blank=True)
    rubric = models.ForeignKey("rubrics.RubricVersion", models.PROTECT, null=True, related_name="+")
    hint = models.TextField(blank=True)
    metadata = models.TextField(default="{}", help_text="JSON: the file's other columns.")

    PROJECT: ClassVar[str] = "suite__project"
    objects: ClassVar[models.Manager["SuiteRow"]] = ScopedManager()

    class Meta:
        indexes = [models.Index(fields=["key", "suite"], name="row_by_key")]
        constraints = [models.UniqueConstraint(fields=["suite", "position"], name="suite_position_is_unique")]

    def __str__(self) -> str:
        return self.name

    def as_value(self, fetch: Fetch = fetch_image) -> values.Row:
        """The row as the engine takes it, without its rubric, which is a query of its own, as is each image's data."""
        body = json.loads(self.scenario.body)
        task = values.Scenario(
            input=[Message.from_dict(message, fetch) for message in body["input"]],
            target=body["target"],
            tools=[Tool(**tool) for tool in body["tools"]],
            world=body["world"],
            choices=body.get("choices", []),
        )
        if task.is_task:
            task.archives = StoredArchives(self.scenario_id)
        metadata = json.loads(self.metadata)
        return values.Row(self.name, task, self.place, self.tags, self.cluster, hint=self.hint, metadata=metadata)

    def as_whole_value(self) -> values.Row:
        row = self.as_value()
        if self.rubric:
            row.rubric, row.rules = self.rubric.as_values(), self.rubric.rules
        return row
