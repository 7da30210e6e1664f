from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def name_owners(apps: Any, schema_editor: Any) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(pk=models.OuterRef("created_by"))
    runs = apps.get_model("runs", "Run")._base_manager.exclude(created_by=None)
    runs.update(owner_name=models.Subquery(users.values("username")))


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0021_task_archives"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="archived",
            field=models.BooleanField(db_default=False, default=False, help_text="It is left out of lists and menus."),
        ),
        migrations.AddField(
            model_name="run",
            name="git",
            field=models.JSONField(default=None, help_text="The commit that it was started from.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="owner_name",
            field=models.CharField(
                db_default="",
                default="",
                help_text="Text, which outlasts the user and goes into bundles.",
                max_length=150,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="requested",
            field=models.TextField(
                db_default="",
                default="",
                help_text="JSON: what a rerun needs of its request that `settings` does not say.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="rerun_of",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="runs.run"
            ),
        ),
        migrations.CreateModel(
            name="RunLabel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("value", models.CharField(max_length=200)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_rows",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["key", "value", "run"], name="run_by_label")],
                "constraints": [models.UniqueConstraint(fields=("run", "key"), name="run_label_is_unique")],
            },
        ),
        migrations.RunPython(name_owners, migrations.RunPython.noop),
    ]
