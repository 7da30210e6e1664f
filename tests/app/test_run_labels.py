"""Runs' labels, names, owners and archive, through the API, bundles and the pages."""

import csv
import gzip
import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.operations.run_labels import MAX_LABELS
from runs.admin.backup import Backup
from runs.admin.restore import restore
from runs.execution.control import delete_run
from runs.jobs.caller import Caller
from runs.models import Run
from runs.results.lookup import find_run
from runs.transfer.imports.jobs import claimable, work_on
from tests.support.needs import ROOT
from tests.support.runs import export_text, finished, import_files, imported, start, subset, suite_of, summary_of, work
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")
GIT = {"commit": "0123abcd" * 5, "branch": "main", "dirty": True}
RELEASED = ROOT / "tests/fixtures/frozen/0.1.0/run-1.bundle.jsonl.gz"
CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}


def patch(api, path="", status=200, **body):
    response = api.patch(f"/api/v1/runs/{path}", body, "application/json")
    assert response.status_code == status, response.json()
    return response.json() if status == 200 else response.json()["error"]["message"]


def listed(api, query=""):
    return [run["id"] for run in api.get(f"/api/v1/runs/?{query}").json()["results"]]


def test_a_run_records_its_labels_owner_and_commit_and_a_retry_from_a_changed_tree_is_the_same_run(api):
    body = {"suite": suite_of(1).pk, "model": "agent", "labels": {"step": 100, "lr": "1e-4"}, "idempotency_key": "k"}
    first, again = (
        api.post("/api/v1/runs/", body | {"git": git}, "application/json").json()
        for git in (GIT, GIT | {"dirty": False})
    )
    assert (first["labels"], first["owner"], first["git"]) == ({"lr": "1e-4", "step": "100"}, "api-admin", GIT)
    assert (again["id"], again["git"]) == (first["id"], GIT)


def test_a_filter_needs_every_label_exactly_and_leaves_archived_runs_out(api):
    labels = [{"step": "1", "q": "a=b"}, {"step": "10", "q": "a=b"}, {"step": "1"}]
    one, ten, bare = (start(1, labels=each, name="nightly").pk for each in labels)
    assert listed(api, "labels=step=1") == listed(api, 'labels={"step": 1}') == [bare, one]
    assert listed(api, "labels=step=1&labels=q=a=b") == [one]
    assert "still at work" in patch(api, status=409, runs=[one, bare], archived=True)
    work()
    patch(api, where={"labels": {"step": "1"}}, archived=True)
    assert (listed(api), listed(api, "archived=true")) == ([ten], [bare, one])
    assert api.get(f"/api/v1/runs/{bare}/").json()["archived"]
    assert find_run("nightly").pk == ten
    patch(api, f"{ten}/", archived=True)
    assert find_run("nightly").pk == bare


def test_bad_labels_and_names_are_refused_by_name_and_change_no_run(api, api_as):
    full, other = start(1, labels={f"k{n}": n for n in range(MAX_LABELS)}).pk, start(1).pk
    for body, words in [
        ({"labels": {"two words": "x"}}, 'the key "two words"'),
        ({"labels": {"step": " "}}, '"step" has no value'),
        ({"labels": {"step": "x" * 201}}, "at most 200 characters"),
        ({"labels": {"step": "a\nb"}}, "one line"),
        ({"labels": {"step": ["1"]}}, "text or a number"),
        ({"labels": {"note": "sk-" + "A1b2" * 8}}, "holds a key"),
        ({"labels": {"more": "1"}, "name": "{id}!"}, f"Run {full} would have 33 labels"),
        ({"name": "same"}, "2 runs would have one name"),
        ({"name": "{id}"}, "would be read as an id"),
        ({"name": "at {label.k1}"}, f'Run {other} has no label "k1"'),
        ({"where": {"model": "x"}, "archived": False}, "but not both"),
    ]:
        assert words in (message := patch(api, status=400, runs=[other, full], **body))
        assert "A1b2" not in message
    assert "would choose every run" in patch(api, status=400, where={"suite": ""}, archived=True)
    assert "There is no run 999999" in patch(api, status=404, runs=[other, 999_999], labels={"a": "1"})
    assert "no project" in patch(api, status=404, where={"project": "absent"}, labels={"a": "1"})
    assert "researcher" in patch(api_as("viewer"), f"{other}/", status=403, name="mine")
    assert (find_run(other).labels, find_run(other).name) == ({}, "suite on agent")


def test_a_researcher_labels_and_renames_anyones_runs_and_other_labels_stay(api_as):
    api, ids = api_as("researcher"), [start(1, labels={"step": step, "old": "x"}).pk for step in (1, 2)]
    found = patch(api, runs=ids, name="{model} at {label.step} {x}", labels={"team": "a"}, remove_labels=["old"])
    assert [(run["name"], run["labels"]) for run in found["runs"]] == [
        (f"agent at {step} {{x}}", {"step": step, "team": "a"}) for step in "12"
    ]
    assert patch(api, f"{ids[0]}/", name="{name}", labels={"step": "3"})["name"] == "{name}"


def test_a_bundle_keeps_labels_commit_and_owner_and_is_known_after_a_rename(api, tmp_path):
    run = finished(1, labels={"step": "7"}, git=GIT)
    Run.objects.update(owner_name="ana")
    (path := tmp_path / "run.jsonl").write_text(text := export_text(find_run(run.pk), "bundle"))
    head = json.loads(text.splitlines()[0])
    released = json.loads(gzip.decompress(RELEASED.read_bytes()).splitlines()[0])
    assert head["version"] == 1
    assert head["run"]["model_spec"].keys() == released["run"]["model_spec"].keys()
    assert json.loads(head["run"]["settings"]).keys() <= json.loads(released["run"]["settings"]).keys()
    patch(api, f"{run.pk}/", name="renamed", labels={"step": "8"})
    assert (imported(path)["id"], summary_of(run)["labels"]) == (run.pk, {"step": "8"})
    delete_run(run.pk, Caller())
    path.with_name("bad.jsonl").write_text(text.replace('"step":"7"', '"step":[]'))
    assert "damaged" in import_files(path.with_name("bad.jsonl"))["files"][0]["message"]
    back = imported(path, labels={"from": "ci"})
    assert (back["labels"], back["git"], back["owner"]) == ({"from": "ci", "step": "7"}, GIT, "ana")


def test_a_backup_keeps_labels_commit_owner_and_archive(api):
    run = start(1, labels={"step": "7"}, git=GIT)
    Run.objects.update(owner_name="ana", archived=True)
    data = b"".join(Backup().pieces())
    patch(api, f"{run.pk}/", archived=False, remove_labels=["step"])
    restore(io.BytesIO(data), "copy", replace=True)
    assert subset(summary_of(run), "labels", "git", "owner", "archived") == ({"step": "7"}, GIT, "ana", True)


def test_an_import_takes_labels_from_a_form_and_a_second_one_only_adds_those_that_are_missing(api, tmp_path):
    file = SimpleUploadedFile("chat.jsonl", text := lines(CHAT).encode())
    api.post("/api/v1/imports/", {"file": file, "labels": ["step=1", "a=x\r\nb=y"]})
    work_on(*claimable())
    (path := tmp_path / "chat.jsonl").write_bytes(text)
    again = imported(path, labels={"step": "2", "new": "z"})
    assert (again["labels"], again["owner"]) == ({"a": "x", "b": "y", "new": "z", "step": "1"}, "api-admin")


def names_on(pages, query=""):
    return re.findall(r"data-row>([^<]*)</a>", pages.get(f"/runs/?{query}").text)


def test_the_list_filters_by_label_suite_model_owner_and_archive_and_exports_what_it_shows(pages):
    start(1, name="a", labels={"step": "=1+1"}, git=GIT)
    second = start(2, name="b", model="judge")
    Run.objects.filter(name="b").update(owner_name="ana")
    Run.objects.filter(pk=start(1, name="c").pk).update(archived=True)
    assert (names_on(pages), names_on(pages, "archived=true")) == (["b", "a"], ["c"])
    assert names_on(pages, "labels=step%3D%3D1%2B1&labels=") == ["a"]
    for query in ("owner=ana", f"suite={second.suite_id}", "model=openai-compatible/judge"):
        assert names_on(pages, query) == ["b"]
    assert "should be KEY=VALUE" in pages.get("/runs/?labels=step").text
    assert ">c<" not in pages.get("/search/").text
    text = b"".join(pages.get("/runs/list.csv?sort=name").streaming_content).decode("utf-8-sig")
    rows = [(row["name"], row["label.step"], row["commit"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("a", "'=1+1", GIT["commit"]), ("b", "", "")]


def test_the_lists_queries_do_not_grow_with_queued_or_finished_runs(pages):
    def count():
        pages.get("/runs/")  # which works out the new runs' figures, once
        with CaptureQueriesContext(connection) as queries:
            pages.get("/runs/")
        return len(queries)

    finished(1, labels={"n": 0}), start(1)
    few = count()
    finished(1, labels={"n": 1}), *(start(1, labels={"n": n}) for n in range(4))
    assert count() == few


def test_the_pages_change_the_ticked_runs_or_all_that_match_and_keep_what_was_typed(pages, signed_in_as):
    ids = [start(1, labels={"step": n, "x": "1"}).pk for n in (1, 2)]
    work()
    page = pages.get("/runs/label/?list=labels%3Dx%3D1&all=true").text
    form = {"ids": re.search('name="ids" value="([^"]*)"', page)[1], "remove": "x"}
    refused = pages.post("/runs/label/?list=labels%3Dx%3D1", form | {"labels": "team"})
    assert (refused.status_code, ">team</textarea>" in refused.text) == (400, True)
    assert pages.post("/runs/label/?list=q%3Dsuite", form | {"labels": "team=a"}).url == "/runs/?q=suite"
    # Another has added "team" since this page was drawn.
    pages.post(f"/runs/label/?run={ids[0]}", {"before": "step=1", "labels": "lr=3"})
    assert [find_run(id_).labels for id_ in ids] == [{"lr": "3", "team": "a"}, {"step": "2", "team": "a"}]
    assert pages.post(f"/runs/archive/?run={ids[0]}").url == f"/runs/{ids[0]}/"
    assert "Unarchive" in pages.get(f"/runs/{ids[0]}/").text
    assert pages.get(f"/runs/rerun/?run={ids[0]}").url == f"/runs/new/?from={ids[0]}"
    pages.post(f"/runs/rerun/?run={ids[0]}&run={ids[1]}", {"model": "judge"})
    assert list(Run.objects.filter(model__endswith="judge").order_by("id").values_list("rerun_of", flat=True)) == ids
    assert signed_in_as("viewer").post(f"/runs/unarchive/?run={ids[0]}").status_code == 403
