from django.db import models


class Heartbeat(models.Model):
    """A worker, or under Celery a server with no queues. It has lost no work by falling silent: leases decide that."""

    process = models.CharField(max_length=40, primary_key=True)
    host = models.TextField()
    pid = models.PositiveIntegerField()
    queues = models.JSONField()
    can_train = models.BooleanField(default=False)
    seen_at = models.FloatField(help_text="Seconds since the epoch.")
    alive_until = models.FloatField(help_text="When it counts as silent, by its own lease.")

    def __str__(self) -> str:
        return f"Process {self.pid} on {self.host}"
