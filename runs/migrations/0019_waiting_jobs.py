from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0018_blobs")]

    operations = [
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
    ]
