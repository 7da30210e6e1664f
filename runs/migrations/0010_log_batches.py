import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0009_word_index_merges"),
    ]

    operations = [
        migrations.CreateModel(
            name="LogBatch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "waits_for",
                    models.CharField(
                        blank=True, db_index=True, help_text="A trace id. Empty once joined.", max_length=200
                    ),
                ),
                ("waiting_since", models.FloatField(db_index=True, null=True)),
                ("size", models.PositiveBigIntegerField(help_text="Bytes of records, before compression.")),
                ("data", models.BinaryField(help_text="A JSON list, compressed with zstd.")),
                (
                    "trace",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log_batches",
                        to="runs.trace",
                    ),
                ),
            ],
        ),
    ]
