from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0006_training")]
    operations = [migrations.AddIndex("rollout", models.Index(fields=["run", "id"], name="rollout_in_order"))]
