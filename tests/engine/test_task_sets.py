"""Reading a folder or an archive of tasks as a suite, and as SWE-Bench Pro."""

import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from evalhub.engine.benchmarks.definition import shipped
from evalhub.engine.benchmarks.loading import load_benchmark
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path, suite_document
from evalhub.engine.formats.tasks.sending import packed
from evalhub.engine.formats.tasks.sets import read_tasks
from evalhub.engine.tasks.stored import task_of
from tests.support.tasks import write_task, zipped

GPU = "[environment]\ngpus = 1"


@pytest.fixture
def tasks(tmp_path):
    for name in ("b", "é"):
        write_task(
            tmp_path / "set" / name, instruction=f"Do {name}.", dockerfile="FROM a", toml="metadata.tags = ['x']"
        )
    return tmp_path / "set"


def facts(suite):
    return [(row.id, row.scenario.digest, row.tags, task_of(row.scenario).steps[0].tests.data) for row in suite.rows]


def tarred(*members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as tar:
        for name, fields in members:
            info = tarfile.TarInfo(name)
            for field, value in fields.items():
                setattr(info, field, value)
            tar.addfile(info)
    return file.getvalue()


def test_a_folder_its_archives_and_what_a_client_sends_are_one_suite(tasks, tmp_path):
    (tasks / "__MACOSX" / "b").mkdir(parents=True)
    (tasks / "__MACOSX" / "b" / "task.toml").write_text("litter")
    suite = read_path(tasks)
    assert (suite.name, suite.grader, [row.id for row in suite.rows], suite.notes) == (
        "set",
        "verifier",
        ["b", "é"],
        [],
    )
    made = [Path(shutil.make_archive(tmp_path / "set", kind, tmp_path, "set")) for kind in ("zip", "gztar", "tar")]
    with packed(suite) as sent:
        others = [*map(read_path, made), read_tasks("set.zip", zipped(tasks)), read_tasks("tasks.zip", sent)]
    assert [(each.name, facts(each)) for each in others] == [("set", facts(suite))] * 5


def test_one_task_is_named_by_its_folder_or_its_archive(tasks):
    assert [row.id for row in read_path(tasks / "b").rows] == ["b"]
    assert [row.id for row in read_tasks("lone.zip", zipped(tasks / "b")).rows] == ["lone"]


def test_tasks_are_found_below_other_folders_and_through_a_users_links(tasks, tmp_path):
    write_task(
        tmp_path / "all" / "v1" / "b", files={"environment/inner/task.toml": "", "environment/inner/tests/a": ""}
    )
    for name in ("task.toml", "registry.json"):
        (tmp_path / "all" / name).write_text("")
    (tmp_path / "all" / "b").symlink_to(tasks / "b")
    suite = read_path(tmp_path / "all")
    assert [row.id for row in suite.rows] == ["b", "v1/b"]
    assert suite.notes == ["Only its task folders were read, and not registry.json."]


def test_every_task_that_cannot_be_used_is_listed_with_a_way_to_go_on(tasks):
    for name in ("gpu-1", "gpu-2"):
        write_task(tasks / name, toml=GPU)
    write_task(tasks / "unnamed", files={"task.toml": None})
    write_task(tasks / "old", test=None, files={"task.toml": None, "task.yaml": "", "run-tests.sh": ""})
    with pytest.raises(InputError) as caught:
        read_path(tasks)
    head, gpus, old, unnamed, way_out = str(caught.value).splitlines()
    assert (head, way_out) == ("set: 4 of its 6 tasks cannot be used.", "To go on with the other 2: --skip-unsupported")
    assert gpus == "gpu-1, gpu-2: task.toml, environment.gpus: GPUs are not supported."
    assert (old[:40], unnamed) == ("old: task.yaml is Terminal-Bench 1's for", "unnamed: task.toml is missing.")
    rest = read_tasks("", tasks, skip_unsupported=True)
    assert ([row.id for row in rest.rows], rest.notes) == (["b", "é"], [f"Left out {x}" for x in (gpus, old, unnamed)])
    with pytest.raises(InputError, match=r"^gpu-1: task.toml"):
        read_tasks("", tasks / "gpu-1", skip_unsupported=True)


def test_tasks_with_a_canary_are_not_for_training(tasks):
    assert read_path(tasks).for_training
    write_task(tasks / "c", instruction="<!-- made-up canary GUID 0 -->\nDo it.")
    assert not read_path(tasks).for_training


def test_a_folder_of_ordinary_suites_is_not_taken_for_tasks(tmp_path):
    (tmp_path / "task.yaml").write_text("- {input: One}")
    (tmp_path / "task.toml").write_text("")
    assert [row.scenario.prompt for row in read_path(tmp_path).rows] == ["One"]


def test_tasks_are_not_written_as_json_without_their_files(tasks):
    with pytest.raises(InputError, match="Share the folder"):
        suite_document(read_path(tasks))


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (tarred(("../a/task.toml", {})), "leads out of the archive"),
        (tarred(("/a/task.toml", {})), "leads out of the archive"),
        (tarred(("a", {"type": tarfile.SYMTYPE, "linkname": "b"}), ("a/task.toml", {})), "lies inside a link"),
        (tarred(("tests/a", {}), ("task.toml", {"type": tarfile.SYMTYPE, "linkname": "/a"})), "a link that leads out"),
        (tarred(("a", {"size": 2**32})), '"a" is over the limit of 128 MiB'),
        (gzip.compress(tarred(("a" * 2**21, {}))), "a header is too long"),
        (tarred(("a/task.toml", {}), ("b/task.toml", {}))[:512], "cut short"),
        (gzip.compress(tarred(("task.toml", {})))[:-6], "cannot be read as a zip or tar file"),
        (tarred(("rows.jsonl", {})), "holds no task"),
        (b"PK broken", "cannot be read as a zip or tar file"),
        (b"", "cannot be read as a zip or tar file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsound_archive_is_refused(data, said):
    with pytest.raises(InputError, match=said):
        read_tasks("a.tar", data)


def test_an_archive_past_a_limit_is_refused(tasks, monkeypatch):
    monkeypatch.setattr("evalhub.engine.formats.tasks.unpacking.MAX_MEMBERS", 9)
    with pytest.raises(InputError, match="over the limit of 4,096 MiB or 9 files"):
        read_tasks("a.zip", zipped(tasks))


def test_what_a_client_sends_is_held_to_its_hashes(tasks):
    with packed(read_path(tasks)) as sent, zipfile.ZipFile(sent) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    _, first, second, *_ = members
    with zipfile.ZipFile(file := io.BytesIO(), "w") as swapped:
        for name, data in (members | {first: members[second]}).items():
            swapped.writestr(name, data)
    with pytest.raises(InputError, match="do not have their hash"):
        read_tasks("tasks.zip", file.getvalue())


@pytest.mark.parametrize("given", ["repo", "repo/v2", "repo/v2/tasks", "repo.zip"])
def test_swe_bench_pro_is_read_from_its_repository_by_subset(tmp_path, given):
    ids = [f"instance_acme__web-shop-{'a' * 40}-vnan", f"instance_b-c__db-{'b' * 40}"]
    for number, name in enumerate(ids):
        write_task(tmp_path / "repo/v2/tasks" / name, instruction=f"Fix {number}.", toml=f'task.name = "pro/{name}"')
    write_task(tmp_path / "repo/v2/tooling/probe")
    (tmp_path / "repo/v2/hard51_ids.txt").write_text(f"{ids[1]}\r\n")
    (tmp_path / "repo.zip").write_bytes(zipped(tmp_path / "repo", "repo-main/"))
    suite = load_benchmark(shipped("swe-bench-pro"), tmp_path / given).rows
    assert {row.id: row.tags for row in suite.rows} == {ids[0]: ["subset:web-shop"], ids[1]: ["subset:db", "hard"]}
    assert (suite.grader, suite.for_training) == ("verifier", False)
    assert "has 642 as published" in suite.notes[-1]
    assert not any("instance_" in repr(task_of(row.scenario)) for row in suite.rows)


def test_swe_bench_pro_says_what_to_get(tmp_path):
    (rows := tmp_path / "version-1.jsonl").write_text("{}")
    for data in (None, rows, tmp_path):
        with pytest.raises(InputError, match=r"git clone --depth 1 https://.*--data SWE-bench_Pro-os$"):
            load_benchmark(shipped("swe-bench-pro"), data)
