import time
from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Max

EMPTYING = {
    "postgresql": ["TRUNCATE runs_passage"],
    # Without its trigger, SQLite empties the table at once and not a row at a time.
    "sqlite": [
        "DROP TRIGGER passage_deleted",
        "DELETE FROM runs_passage",
        "INSERT INTO runs_words (runs_words) VALUES ('delete-all')",
        "CREATE TRIGGER passage_deleted AFTER DELETE ON runs_passage BEGIN "
        "INSERT INTO runs_words (runs_words, rowid, words) VALUES ('delete', old.id, old.words); END",
    ],
}


def index_again(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    """Empty the word index and queue every event, since words are split in a new way. Workers and searches fill it."""
    if last := apps.get_model("runs", "Event").objects.aggregate(last=Max("id"))["last"]:
        for statement in EMPTYING[editor.connection.vendor]:
            editor.execute(statement)
        queue = apps.get_model("runs", "Unindexed").objects
        queue.all().delete()
        queue.create(after=0, last=last, queued_at=time.time())


class Migration(migrations.Migration):
    dependencies = [("runs", "0012_stale_labels_and_review_holds")]
    operations = [migrations.RunPython(index_again, index_again)]
