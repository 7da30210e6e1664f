"""Sweeps of several suites, and running the cells that a table lacks."""

import json

import pytest

from benchmarks.checkpoints import sums_suite
from evalhub.operations.benchmarks import StoreBenchmark
from evalhub.operations.uploads import Upload
from runs.dispatch import dispatch
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run
from runs.models.settings import run_settings
from runs.overview.missing import SERVED_SINCE
from runs.suites.storing import find_suite
from tests.support.overview import cells, scored, table
from tests.support.runs import suite_of, work
from tests.support.scripted import sums

pytestmark = pytest.mark.usefixtures("stored")


def post(api, path, **body):
    return api.post(f"/api/v1/{path}", body, "application/json")


def benchmark(folder, name, **protocol):
    (data := folder / name).mkdir()
    for split, rows in (("test", sums(6)), ("dev", sums(9)[7:])):
        (data / f"{split}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    source = {"path": name, "split": "test", "examples": "dev"}
    definition = {"name": name, "source": source, "columns": {"input": "input", "target": "target"}, **protocol}
    file = Upload(f"{name}.json", json.dumps({"benchmark": definition}).encode())
    return find_suite(dispatch(StoreBenchmark(file=file, data=[Upload.at(data)]), Caller()).id)


def test_a_sweep_runs_every_suite_on_every_model_or_nothing(api, pages):
    suites = [sums_suite(f"s{n}", 1).name for n in range(9)]
    ungradable = suite_of([{"input": "No target."}]).pk
    refused = post(api, "sweeps/", suites=[*suites, ungradable], models=["agent", "judge"], grader="numeric")
    assert (refused.status_code, Run.objects.count()) == (400, 0)
    assert '"target" is empty' in refused.json()["error"]["message"]
    assert "at most 500" in post(api, "sweeps/", suites=suites, models=list(map(str, range(60)))).text
    assert "name at least one suite" in post(api, "sweeps/", models=["agent"]).text.lower()

    started = post(api, "sweeps/", suites=[*suites, "s0@1"], models=["agent", "judge"], name="ci").json()
    assert len({run["name"] for run in started["runs"]}) == len(started["runs"]) == 18
    assert pages.get(started["url"]).text.count('class="status queued"') == 18


def test_a_sweeps_judge_goes_to_the_suites_that_need_one(api):
    judged = suite_of([{"input": "Greet.", "rubric": ["It is kind"]}])
    runs = post(api, "sweeps/", suites=[judged.pk, sums_suite("sums", 1).pk], models=["agent"], judge="judge").json()
    assert [run["grader"] for run in runs["runs"]] == ["scenario rubrics, judged by openai-compatible/judge", "answer"]


def test_a_missing_cell_is_run_with_its_rows_model_and_its_columns_settings(api, model):
    first, second = sums_suite("first", 4), sums_suite("second", 4)
    scored(first, 1, "agent", {"step": 1}, system="Add.", temperature=0.3)
    scored(first, 1, "judge")
    scored(second, 1, "judge", grader="contains", samples=2, limit=3, max_tokens=50)

    estimate = post(api, "table/missing/estimate/").json()
    [cell] = estimate["cells"]
    assert (cell["suite"], cell["labels"], cell["rollouts"], Run.objects.count()) == ("second", {"step": "1"}, 6, 3)
    assert estimate["cost_usd"] == pytest.approx(6 * (50 + 8) / 1000, rel=0.05)
    [run] = post(api, "table/missing/").json()["runs"]
    assert post(api, "table/missing/").json()["runs"] == []  # it is under way
    work()
    assert (run["labels"], run["grader"], table().missing) == ({"step": "1"}, "contains", [])
    assert cells()["agent", "second"] == run["id"]
    sent = [
        (call.body["messages"][0]["content"], call.body["temperature"], call.body["max_completion_tokens"])
        for call in model.calls
    ]
    assert sent == [("Add.", 0.3, 50)] * 6


def test_benchmarks_own_prompts_and_selections_make_no_rows_and_keep_their_names(api, tmp_path):
    one = benchmark(tmp_path, "one", prompt="One: {input}", system="Hi.", shots=1, stop=["\n\n"], temperature=0)
    two = benchmark(tmp_path, "two", prompt="Two: {input}")
    for suite, name, fields in ((one, "agent", {"limit": 3}), (two, "agent", {}), (two, "judge", {})):
        scored(suite, 1, name, **fields)
    assert list(cells()) == [("agent", "one"), ("agent", "two"), ("judge", "two")]
    assert table().columns[0].details == ["3 of 6 rows", "1 shot"]
    [run] = post(api, "table/missing/").json()["runs"]
    assert (run["protocol"]["shots"], run["scenarios"], run_settings(Run.objects.get(pk=run["id"])).system) == (
        1,
        3,
        "Hi.",
    )
    scored(one, 1, "agent", limit=3, shots=2)
    assert table().suites == ["one (1 shot)", "one (2 shots)", "two"]


def test_templates_on_a_benchmark_are_rows_of_its_one_column(api, tmp_path):
    one = benchmark(tmp_path, "one", prompt="One: {input}")
    usual, own = scored(one, 6, "agent"), scored(one, 0, "agent", template="Mine: {input}")
    assert cells() == {("agent", "one"): usual, ('agent (template "Mine: {input}")', "one"): own}
    assert [cell.difference for cell in table().cells] == [None, -1]
    scored(sums_suite("sums", 1), 1, "judge")
    started = post(api, "table/missing/", suites=["one"]).json()["runs"]
    assert [run["protocol"]["prompt"] for run in started] == ["One: {input}"]


def test_cells_that_cannot_be_run_say_why_and_the_others_start(api_as, signed_in_as):
    first, second = sums_suite("first", 2), sums_suite("second", 2)
    for name, labels in (("private", {}), ("judge", {}), ("agent", {"step": 1}), ("agent", {"step": 2})):
        scored(first, 1, name, labels)
    scored(second, 1, "agent", {"step": 2})
    Endpoint.objects.filter(name="judge").update(base_url="https://moved.invalid/v1")
    assert post(api_as("viewer"), "table/missing/").status_code == 403

    pages = signed_in_as("researcher")
    assert "Run 3 missing cells" in pages.get("/overview/").text
    shown = pages.get("/overview/missing/")
    old, moved, private = shown.context["estimate"].cells
    assert old.notes == [SERVED_SINCE]
    assert "would have at moved.invalid/v1" in moved.problem
    assert "An admin can run this cell" in private.problem
    assert pages.get("/overview/missing/?only=first").context["estimate"].cells == []
    assert "Tick at least one" in pages.post("/overview/missing/").text
    done = pages.post("/overview/missing/", {"cells": [old.key, private.key], "budget": "2"}, follow=True)
    assert "Started 1 run." in done.text
    assert "was not started" in done.text
    assert list(Run.objects.filter(status="queued").values_list("suite", "budget_usd")) == [(second.pk, 2)]
