"""What Overview keeps of each run. Both tables are derived: any row can be deleted, and is made again."""

from typing import ClassVar

from django.db import models

from evalhub.accounts.scope import ScopedManager


class Placement(models.Model):
    """The row and the column that a run belongs in. Each is JSON, so runs that belong together have equal texts."""

    run = models.OneToOneField("runs.Run", models.CASCADE, primary_key=True, related_name="placement")
    grading = models.BigIntegerField(help_text="The id of the run's primary grading when it was placed, or 0.")
    layout = models.PositiveIntegerField(help_text="Changes with the code that wrote it.")
    system = models.TextField(help_text="What was evaluated: the model, its address, agent, effort and prompts.")
    variant = models.TextField(help_text="The settings that often differ by suite, such as a token limit.")
    column = models.TextField(help_text="What it was measured by. Empty for a run that Overview leaves out.")

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Placement"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Placement of run {self.run_id}"


class Standing(models.Model):
    """A completed run's score under its primary grading, and its paired tests against other runs."""

    run = models.OneToOneField("runs.Run", models.CASCADE, primary_key=True, related_name="standing")
    revision = models.PositiveBigIntegerField(help_text="The run's when it was read.")
    layout = models.CharField(max_length=100, help_text="Changes with the code that wrote it.")
    digest = models.CharField(max_length=32, help_text="Of the means and the clusters.")
    figures = models.TextField(help_text="JSON.")
    tests = models.TextField(help_text="JSON: tests of it against other runs, by the two runs' digests.")
    clusters = models.BinaryField(help_text="The hash of each scenario's cluster. Empty if none has one.")
    means = models.BinaryField(help_text="Each scenario's mean score, in the order of their keys' hashes.")

    PROJECT: ClassVar[str] = "run__project"
    objects: ClassVar[models.Manager["Standing"]] = ScopedManager()

    def __str__(self) -> str:
        return f"Run {self.run_id} at revision {self.revision}"
