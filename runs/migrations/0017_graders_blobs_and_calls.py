import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0016_budgets")]

    operations = [
        migrations.AddField(
            model_name="grading",
            name="lead",
            field=models.ForeignKey(
                help_text="The first of several started at once.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="followers",
                to="runs.grading",
            ),
        ),
        migrations.CreateModel(
            name="Blob",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of its data URL.", max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("media_type", models.CharField(max_length=100)),
                ("data", models.BinaryField()),
                ("rollouts", models.ManyToManyField(related_name="+", to="runs.rollout")),
            ],
        ),
        migrations.RemoveIndex(model_name="job", name="job_next"),
        migrations.AddField(
            model_name="job",
            name="handle",
            field=models.TextField(
                db_default="", default="", help_text="What it waits on outside, such as a batch's id."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="not_before",
            field=models.FloatField(db_default=0, default=0, help_text="The end of that wait."),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["stage", "worker", "not_before", "id"], name="job_next"),
        ),
        migrations.CreateModel(
            name="FunctionCall",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("epoch", models.PositiveIntegerField(help_text="The stage's. A restart makes the call void.")),
                ("function", models.TextField()),
                ("request", models.TextField(help_text="A PendingCall, as JSON.")),
                ("result", models.TextField(blank=True, help_text="A CallResult, as JSON.")),
                ("session", models.CharField(blank=True, help_text="The client that has taken it.", max_length=40)),
                (
                    "lease_until",
                    models.FloatField(help_text="The client renews it. Once it has passed, the client counts as gone."),
                ),
                (
                    "stage",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.stage"),
                ),
            ],
        ),
    ]
