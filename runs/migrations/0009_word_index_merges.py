from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def tune(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    """FTS5 then writes one segment for a batch of passages, and rewrites each less often."""
    if editor.connection.vendor == "sqlite":
        for name, value in (("hashsize", 8 * 2**20), ("automerge", 12)):
            editor.execute(f"INSERT INTO runs_words (runs_words, rank) VALUES ('{name}', {value})")


class Migration(migrations.Migration):
    dependencies = [("runs", "0008_snapshots")]
    operations = [migrations.RunPython(tune, migrations.RunPython.noop)]
