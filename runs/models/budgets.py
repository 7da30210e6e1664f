from django.db import models


class SeparateBudget(models.Model):
    """The budget and spend of a regrading, an audit or a preview, apart from its run's. `Run` has the same fields."""

    budget_usd = models.FloatField(null=True)
    spent_usd = models.FloatField(default=0, help_text="`estimated_usd` included.")
    estimated_usd = models.FloatField(default=0, help_text="For calls whose cost never arrived.")
    withheld_usd = models.FloatField(default=0, help_text="How much more those calls may have cost.")

    def __str__(self) -> str:
        return f"Budget {self.pk}"


class BudgetShare(models.Model):
    """The money that one worker may spend on a stage, and has in flight. It is charged if the worker is lost."""

    id = models.UUIDField(primary_key=True)
    stage = models.ForeignKey("runs.Stage", models.CASCADE, related_name="shares")
    worker = models.CharField(max_length=40)
    lease_until = models.FloatField(null=True, db_index=True, help_text="Null once it has been charged.")
    usd = models.FloatField(help_text="No other worker may spend this. 0 where there is no budget.")
    in_flight_usd = models.FloatField(help_text="The likely cost of the calls that it has not reported yet.")
    is_bounded = models.BooleanField(help_text="Its calls have a token limit, so they cost `usd` at most.")

    def __str__(self) -> str:
        return f"Share of {self.worker}"
