from django.db import models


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
