from django.db import models


class Checkpoint(models.Model):
    """An event or a judge's answer in a strategy's unfinished step. It is deleted when the step is stored."""

    rollout = models.ForeignKey("runs.Rollout", models.CASCADE, related_name="checkpoints", db_index=False)
    part = models.CharField(max_length=80, help_text="The step, or the judging of a transcript, that it belongs to.")
    key = models.CharField(max_length=80, help_text="The event's sequence number, or the answer's key.")
    body = models.TextField(help_text="JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rollout", "part", "key"], name="checkpoint_is_unique")]

    def __str__(self) -> str:
        return f"Checkpoint {self.key} of rollout {self.rollout_id}, {self.part}"
