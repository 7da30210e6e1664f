import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from evalhub.accounts.models import User
from evalhub.accounts.scope import scoped
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.formats.traces.zstd import compress, decompress
from runs.admin import tables
from runs.admin.backup import Backup
from runs.admin.restore import restore
from runs.execution.control import delete_run
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.models import Rollout, Run, Stage, Training
from runs.operations.models import Heartbeat
from runs.scoping import scope_for
from tests.support.frozen import RELEASES, expected_of, facts_of, lost_between
from tests.support.runs import finished, imported, resume, start, subset, summary_of
from tests.support.traces import saved, scored_rows

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def backup():
    return b"".join(Backup().pieces())


def restored(data):
    Heartbeat.objects.all().delete()  # this process has been a worker
    return restore(io.BytesIO(data), "copy", replace=True)


def edited(data, change):
    lines = [json.loads(line) for line in decompress(data).splitlines()]
    change(lines)
    return compress("".join(f"{json.dumps(line)}\n" for line in lines).encode())


@each_release
def test_a_frozen_backup_comes_back_whole(release):
    frozen, expected = (release / "backup.zst").read_bytes(), expected_of(release)
    restore(io.BytesIO(frozen), "frozen", replace=False)
    assert lost_between(frozen, backup()) == set()
    assert {id_: facts_of(id_) for id_ in expected["runs"]} == expected["runs"]
    api = Client(headers={"Authorization": f"Bearer {expected['token']}"})
    assert [hit["id"] for hit in api.get("/api/v1/search/", {"q": "cafe 東京"}).json()["rollouts"]] == [2, 1]
    [project] = api.get("/api/v1/projects/").json()["results"]
    assert (project["name"], project["private"]) == ("default", False)
    for user in User.objects.all():  # each sees all that they saw, at the role that they had
        with scoped(scope_for(user)):
            assert (Run.objects.count(), user.role_here) == (len(expected["runs"]), user.role)


@each_release
def test_every_frozen_bundle_comes_back_whole(release):
    for id_, facts in expected_of(release)["runs"].items():
        summary = imported(release / f"run-{id_}.bundle.jsonl.gz")
        assert (facts_of(summary["id"]), summary["project"]) == (facts, "default")


def test_a_backup_is_of_one_moment_and_holds_no_writer_up(stored, monkeypatch):
    unfinished, last_id_given = start(4), tables.last_id_given
    specs = {name: {} for name in ("model_spec", "anchor_spec", "settings", "parts", "rows")}
    Training.objects.create(suite=unfinished.suite, status="running", worker="far", lease_until=1e12, **specs)

    def finish_meanwhile(model):
        if model is Rollout:  # the events and jobs have been read, and the scores have not
            with ThreadPoolExecutor(1) as thread:
                thread.submit(lambda: (finished(2), connection.close())).result()
        return last_id_given(model)

    monkeypatch.setattr(tables, "last_id_given", finish_meanwhile)
    gone = start(1)
    Run.objects.filter(pk=gone.pk).delete()
    data = backup()
    assert Rollout.objects.filter(status="completed").count() == 6
    restored(data)
    assert (Run.objects.count(), *Training.objects.values_list("status", "worker").get()) == (1, "paused", "")
    assert subset(summary_of(unfinished), "status", "reason", "finished") == (
        *("paused", "It was restored from a backup.", 0),
    )
    summary = resume(unfinished)
    assert (summary["status"], summary["scored"], summary["score"]["mean"]) == ("completed", 4, 0.75)
    assert start(1).pk > gone.pk


@pytest.mark.skipif(connection.vendor != "sqlite", reason="tests/system restores into a PostgreSQL with no tables")
def test_a_backup_from_before_a_migration_is_migrated_and_no_id_is_given_twice(tmp_path):
    kept, gone = (imported(saved(tmp_path, scored_rows(scores)))["id"] for scores in ([1, 0], [1]))
    delete_run(gone, Caller())
    facts = facts_of(kept)

    def without_heartbeats(lines):
        lines[0]["migrations"] = [each for each in lines[0]["migrations"] if each[0] != "operations"]

    restored(edited(backup(), without_heartbeats))
    assert (facts_of(kept), Heartbeat.objects.count()) == (facts, 0)
    assert imported(saved(tmp_path, scored_rows([0])))["id"] == gone + 1


def test_a_restore_needs_leave_to_replace_data_and_no_worker_running(stored):
    finished(1)
    data = backup()
    with pytest.raises(ConflictError, match="Stop its servers and workers"):
        restore(io.BytesIO(data), "copy", replace=True)
    Heartbeat.objects.all().delete()
    with pytest.raises(ConflictError, match="already has data"):
        restore(io.BytesIO(data), "copy", replace=False)
    Stage.objects.update(status="running", owner=this_process())
    with pytest.raises(ConflictError, match="A command is working on run"):
        restored(data)


def test_a_damaged_foreign_or_later_file_is_refused_and_changes_nothing(tmp_path):
    imported(saved(tmp_path, scored_rows([1, 0])))
    data = backup()
    imported(saved(tmp_path, scored_rows([1])))
    before = decompress(backup()).splitlines()[1:]

    def without_the_last_row(lines):
        del lines[max(n for n, line in enumerate(lines) if isinstance(line, list))]

    def without_the_run(lines):
        del lines[
            next(n for n, line in enumerate(lines) if isinstance(line, dict) and line.get("table") == "runs_run") + 1
        ]
        lines[-1]["rows"] -= 1

    for damaged, message in (
        (b"", "empty or cut short"),
        (data[: len(data) // 2], "cut short"),
        (data[:-1], "cut short"),
        (data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        (edited(data, lambda lines: lines.pop()), "cut short"),
        (edited(data, without_the_last_row), "damaged"),
        (edited(data, without_the_run), "cannot take"),
        (edited(data, lambda lines: lines[0].update(version=2)), "later release"),
        (edited(data, lambda lines: lines[0]["migrations"].append(["runs", "0999_next"])), "later release"),
        (b"SQLite format 3\x00", "not a file that `evalhub backup` wrote"),
        (compress(b"[1]\n"), "not a file that `evalhub backup` wrote"),
    ):
        with pytest.raises(InputError, match=message):
            restored(damaged)
    assert decompress(backup()).splitlines()[1:] == before
