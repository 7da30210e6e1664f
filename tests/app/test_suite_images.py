"""A suite's images, from its file to the model, the pages, the exports and the suites that are made from it."""

import io
import json
import re
import zipfile
from base64 import b64decode
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.client.benchmarks import benchmark_request
from evalhub.client.http import HttpTransport
from evalhub.client.image_files import with_image_files
from evalhub.client.rows import suite_of as in_memory
from evalhub.engine.core.errors import InputError
from evalhub.operations.runs import ForkRollout
from evalhub.operations.suite_audits import SaveFromRun
from evalhub.operations.suites import StoredSuite, StoreSuite
from runs.audit.suites import save_from_run
from runs.execution.control import delete_run
from runs.execution.forks import fork_rollout
from runs.jobs.caller import Caller
from runs.models import Blob, Event, Scenario
from runs.results.lookup import find_run
from runs.suites.benchmarks import add_benchmark
from tests.support.pictures import BLUE, GREEN, RED, data_url, seen
from tests.support.runs import export_text, finished, imported, rubric_of, summary_of, work
from tests.support.traces import saved
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")
NAMES = {RED: "red", GREEN: "green", BLUE: "blue"}
ROWS = [
    {"id": name, "input": "Is <image 1> it?", "image": data_url(data), "target": name} for data, name in NAMES.items()
]


def sent(call):
    """The names of the colours that a call was sent."""
    return [NAMES[b64decode(each)] for each in re.findall(r"base64,([^\"]+)", json.dumps(call.body["messages"]))]


@pytest.fixture(autouse=True)
def sees(model):
    model.script = lambda call: sent(call)[-1]


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return SimpleUploadedFile("pictures.zip", file.getvalue())


def test_each_image_reaches_the_model_in_its_place_and_is_stored_once(model):
    runs = [finished(ROWS, samples=2, template="Look. {input}") for _ in range(2)]
    assert [summary_of(run)["score"]["mean"] for run in runs] == [1, 1]
    assert [part.get("text") for part in model.calls[0].prompt] == ["Look. Is ", None, " it?"]
    assert Blob.objects.count() == 3
    assert not any(table.objects.filter(body__contains="base64").exists() for table in (Event, Scenario))
    for run in runs:
        delete_run(run.pk, Caller())
    assert Blob.objects.count() == 3  # the suite still has them


def test_the_response_cache_tells_images_apart(model):
    runs = [finished(rows, cache=True, temperature=0) for rows in (ROWS[:1], ROWS)]
    assert (sorted(map(sent, model.calls)), summary_of(runs[1])["score"]["mean"]) == ([["blue"], ["green"], ["red"]], 1)


def test_a_fork_keeps_its_image(model):
    rollout = finished(ROWS).rollouts.get(row__name="green")
    fork_rollout(ForkRollout(rollout=rollout.pk, event=1, text="Say"), Caller())
    work()
    assert (len(model.calls), sent(model.calls[-1])) == (4, ["green"])


def test_a_suite_saved_from_an_imported_conversation_runs_again_with_its_images(model, tmp_path):
    def asking(data):
        return {"role": "user", "content": [{"type": "image_url", "image_url": {"url": data_url(data)}}]}

    reply = {"role": "assistant", "content": "Grey."}
    run_id = imported(saved(tmp_path, [{"messages": [asking(RED), reply, asking(BLUE), reply], "target": "blue"}]))[
        "id"
    ]
    suite = save_from_run(SaveFromRun(run=run_id, name="again"), Caller())
    delete_run(run_id, Caller())
    assert summary_of(finished(1, suite=suite.id))["score"]["mean"] == 1
    assert sent(model.calls[0]) == ["red", "blue"]


def test_imported_exports_and_results_pair_with_the_suite(tmp_path):
    run = finished(ROWS)
    tasks = set(run.suite.rows.values_list("scenario", flat=True))
    for name, content in (("a.jsonl", export_text(run, "rollouts")), ("b.jsonl", [r | {"output": "?"} for r in ROWS])):
        again = find_run(imported(saved(tmp_path, content, name))["id"])
        assert set(again.suite.rows.values_list("scenario", flat=True)) == tasks
        assert Event.objects.filter(rollout__run=again, body__contains='"image_offsets":[3]').count() == 3
    assert not Event.objects.filter(body__contains="base64").exists()
    assert "base64" not in str([*again.suite.rows.values_list("metadata")])


def test_an_imported_result_keeps_an_image_that_only_its_explanation_marks(tmp_path):
    row = ROWS[0] | {"image_2": data_url(BLUE), "explanation": "Not <image 2>.", "output": "?"}
    exported = export_text(find_run(imported(saved(tmp_path, [row], "a.jsonl"))["id"]), "rollouts")
    assert data_url(BLUE) in exported


def test_training_data_has_its_images_as_trl_takes_them():
    line = json.loads(export_text(finished(ROWS[:1]), "sft"))
    texts = [{"type": "text", "text": text} for text in ("Is ", " it?", "red")]
    assert [each["content"] for each in line["messages"]] == [[texts[0], {"type": "image"}, texts[1]], [texts[2]]]
    assert line["images"] == [data_url(RED)]


def test_each_page_has_a_thumbnail_that_opens_the_image(pages, judge):
    judge.replies('{"reason": "Fine.", "verdict": "met", "events": []}')
    run = finished(ROWS[:1], samples=2, rubric=rubric_of(right=1).rubric.name, judge="judge")
    first, second = run.rollouts.all()
    whole = f"/images/{Blob.objects.get().digest}/"
    diff, review = f"/rollouts/{first.pk}/diff/?other={second.pk}", f"/review/{run.grading_id}/"
    for path in (run.suite.get_absolute_url(), run.get_absolute_url(), first.get_absolute_url(), diff, review):
        page = pages.get(path).text
        assert re.search(f'<a href="{whole}"[^>]*><img class="picture" src="{whole}thumbnail/"', page), path
        assert "base64" not in page


def test_a_server_opens_no_path_but_takes_the_images_in_a_zip_file(api, pages, tmp_path):
    def post(client, path, name, **files):
        suite = SimpleUploadedFile("a.jsonl", lines({"input": "What?", "image": name}).encode())
        return client.post(path, {"file": suite, **files})

    (tmp_path / "red.png").write_bytes(RED)
    for files, cause in (({}, "a server opens none"), ({"images": zipped(a=BLUE)}, "is not in pictures.zip")):
        assert cause in post(api, "/api/v1/suites/", str(tmp_path / "red.png"), **files).json()["error"]["message"]
    large = post(api, "/api/v1/suites/", "a", images=zipped(a=bytes(21 * 2**20)))
    assert "over the limit of 20 MiB" in large.json()["error"]["message"]
    assert data_url(BLUE) in post(pages, "/suites/new/preview/", "a.png", images=zipped(**{"all/a.png": BLUE})).text
    assert not Blob.objects.exists()
    stored = post(api, "/api/v1/suites/", "./all/a.png", images=zipped(**{"all/a.png": BLUE})).json()
    assert api.get(f"/api/v1/suites/{stored['id']}/rows/").json()["results"][0]["input"][0]["images"] == [
        data_url(BLUE)
    ]


@pytest.mark.parametrize(("data", "most_files"), [("copy/test/rows.jsonl", 9), ("copy", 9), ("copy", 2)])
@pytest.mark.parametrize("is_remote", [False, True])
def test_a_benchmarks_copy_may_name_its_images_by_path(api, model, tmp_path, monkeypatch, data, most_files, is_remote):
    def post(transport, request):
        files = {name: getattr(request, name) for name in ("file", "data", "images")}
        form = {name: each if isinstance(each, list) else [each] for name, each in files.items() if each}
        form = {name: list(map(as_form_file, uploads)) for name, uploads in form.items()}
        if "error" in (answer := api.post("/api/v1/benchmarks/", form | {"path": request.path}).json()):
            raise InputError(answer["error"]["message"])
        return StoredSuite.model_validate(answer)

    for split, picture in (("test", RED), ("dev", BLUE)):
        (folder := tmp_path / "copy" / split).mkdir(parents=True)
        (folder / "1.png").write_bytes(picture)
        (folder / "rows.jsonl").write_text(lines({"q": f"Is it {split}?", "image": "1.png", "a": NAMES[picture]}))
    source, columns = {"path": "copy", "split": "test", "examples": "dev"}, {"input": "q", "target": "a"}
    benchmark = {"name": "pictures", "source": source, "columns": columns, "shots": 1}
    (file := tmp_path / "pictures.json").write_text(json.dumps({"benchmark": benchmark}))
    monkeypatch.setattr("evalhub.operations.benchmarks.MAX_DATA_FILES", most_files)
    monkeypatch.setattr(HttpTransport, "_result", post)
    request = benchmark_request(file, {"data": tmp_path / data})
    suite = HttpTransport("http://127.0.0.1", "token").call(request) if is_remote else add_benchmark(request, Caller())
    assert summary_of(finished(1, suite=suite.id))["score"]["mean"] == 1
    assert sent(model.calls[0]) == ["blue"] * (data == "copy") + ["red"]


def as_form_file(upload):
    if isinstance(content := upload.content, Path):
        return SimpleUploadedFile(upload.name, content.read_bytes())
    content.seek(0)
    return SimpleUploadedFile(upload.name, content.read())


def test_an_uploaded_copy_of_a_benchmark_opens_no_path_but_takes_a_zip_file(api, pages, tmp_path):
    def form(image):
        row = {"id": "1", "question": "What?", "options": [], "answer": "red", "image_1": image}
        return {"name": "mmmu", "data": SimpleUploadedFile("rows.jsonl", lines(row).encode())}

    (tmp_path / "red.png").write_bytes(RED)
    message = api.post("/api/v1/benchmarks/", form(str(tmp_path / "red.png"))).json()["error"]["message"]
    assert ("a server opens none" in message, "--column" in message) == (True, False)
    pages.post("/benchmarks/", form("a.png") | {"images": zipped(**{"a.png": BLUE})})
    assert Blob.objects.get().url == data_url(BLUE)


def colours_on_a_server(rows):
    request = with_image_files(StoreSuite(file=in_memory(rows)))
    arrived = StoreSuite(file=type(request.file)("rows.jsonl", request.file.content), images=request.images)
    return [seen(image.data).getpixel((0, 0)) for row in arrived.suite.rows for image in row.scenario.images]


def test_rows_in_memory_may_hold_pillow_images_bytes_and_paths(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name in ("here/red.png", "outside.png"):
        (tmp_path / name).write_bytes(RED)
    cells = [{"image": each} for each in (seen(RED), RED, "red.png", tmp_path / "outside.png")]
    part = {"input": [{"role": "user", "content": [{"type": "image", "image": seen(RED)}]}]}
    assert colours_on_a_server([{"input": "What?"} | each for each in (*cells, part)]) == [(255, 0, 0)] * 5
    with pytest.raises(InputError, match=r"outside the suite's folder.*Give it as a pathlib\.Path"):
        colours_on_a_server([{"input": "What?", "image": "../outside.png"}])


def test_a_data_sets_image_columns_are_sent(tmp_path):
    datasets = pytest.importorskip("datasets")
    (tmp_path / "red.png").write_bytes(RED)
    kinds = {"input": datasets.Value("string"), "image": datasets.Image(), "images": [datasets.Image()]}
    columns = {"input": ["What?"], "image": [str(tmp_path / "red.png")], "images": [[seen(BLUE)]]}
    rows = datasets.Dataset.from_dict(columns, datasets.Features(kinds))
    assert colours_on_a_server(rows) == [(255, 0, 0), (0, 0, 255)]
