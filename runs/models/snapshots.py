from django.db import models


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

    def __str__(self) -> str:
        return f"Run {self.run_id} at revision {self.revision}"
