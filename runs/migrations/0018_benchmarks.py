import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0017_graders_blobs_and_calls"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="metrics",
            field=models.JSONField(
                default=None,
                help_text="A grader's further figures by name, each as a numerator and a denominator.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="suite",
            name="benchmark",
            field=models.JSONField(
                default=None, help_text="The benchmark file whose rows it holds, if any.", null=True
            ),
        ),
        migrations.AddField(
            model_name="suite",
            name="examples",
            field=models.ForeignKey(
                help_text="A benchmark's rows for few-shot prompts.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="runs.suite",
            ),
        ),
    ]
