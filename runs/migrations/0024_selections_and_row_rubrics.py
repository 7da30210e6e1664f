import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0023_projects"),
    ]

    operations = [
        migrations.AddField(
            model_name="grading",
            name="row_rubrics",
            field=models.JSONField(
                default=None,
                help_text="The ids of newer versions of rows' own rubrics, by the id of the row's.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="selected_from",
            field=models.ForeignKey(
                help_text="If a protocol chose its rows from one.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="runs.suite",
            ),
        ),
        migrations.AlterField(
            model_name="endpoint",
            name="name",
            field=models.CharField(
                help_text="What a run calls it.",
                max_length=100,
                unique=True,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[\\w.:+@=-]+\\Z",
                        "Use letters, digits and . - _ : + @ =, as in qwen2.5-7b. A slash would name a provider.",
                    )
                ],
            ),
        ),
    ]
