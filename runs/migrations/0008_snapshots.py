import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0007_rollout_order"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveBigIntegerField(help_text="With the status, the run's when it was read.")),
                ("status", models.CharField(max_length=16)),
                ("layout", models.CharField(help_text="Changes with the code that wrote it.", max_length=100)),
                ("breakdown", models.TextField(help_text="JSON.")),
                ("tags", models.TextField(help_text="JSON: each distinct list of tags.")),
                ("rows", models.BinaryField()),
                ("rollouts", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="revised_at",
            field=models.FloatField(help_text="Seconds since the epoch.", null=True),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["size"], name="run_by_size"),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="snapshot", to="runs.run"
            ),
        ),
    ]
