"""The Outputs grid."""

import csv
import io
import json

import pytest

from runs.models import Rollout
from tests.support.browser import MARKUP
from tests.support.page_text import chat_with, texts_in
from tests.support.pictures import data_url, picture
from tests.support.runs import finished, imported, start, work
from tests.support.scripted import error, sums

pytestmark = pytest.mark.usefixtures("stored")
LONG = "Let me think about it. " * 30
REPLIES = {  # by question, the replies without and with a system prompt
    "same": ("The answer is 1.", "So, answer: **1.0**"),
    "fixed": ("The answer is 7.", "The answer is 1."),
    "other wrong": ("The answer is 7.", f"{LONG}Zürich. The answer is 8."),
    "same wrong": ("The answer is 1,000.", "It must be 1000"),
    "broken": ("The answer is 1.", error(400, "No such thing.")),
}


def grid(api, *runs, **query):
    response = api.get("/api/v1/outputs/", {"run": [getattr(run, "pk", run) for run in runs], **query})
    assert response.status_code == 200, response.json()
    return response.json()


def listed(api, *runs, **query):
    return [row["scenario"] for row in grid(api, *runs, **query)["rows"]]


@pytest.fixture
def pair(model):
    model.script = lambda call: REPLIES[call.prompt][len(call.body["messages"]) - 1]
    rows = [{"id": name, "input": name, "target": "1", "tags": name.split()} for name in REPLIES]
    runs = start(rows), start([*rows[::-1], {"id": "extra", "input": "same", "target": "2"}], system="Be brief.")
    work()
    return runs


def test_rows_pair_in_any_order_and_each_filter_finds_its_own(api, pair):
    found = grid(api, *pair)
    assert [row["scenario"] for row in found["rows"]] == [*REPLIES, "extra"]
    assert [[cell and cell["score"] for cell in row["cells"]] for row in found["rows"]] == [
        *([1, 1], [0, 1], [0, 0], [0, 0], [1, None], [None, 0])
    ]
    assert found["rows"][5]["cells"][0] is None
    [wrong], [failed] = found["rows"][1]["cells"][0]["rollouts"], found["rows"][4]["cells"][1]["rollouts"]
    assert (wrong["reply"], wrong["answer"], wrong["reason"]) == ("The answer is 7.", "7", "The answer is 7, not 1.")
    assert "No such thing." in failed["error"]
    assert [column["differs"][0]["value"] for column in found["columns"]] == ["not set", "Be brief."]
    assert listed(api, *pair, only="scores-differ") == ["fixed"]
    assert listed(api, *pair, only="answers-differ") == ["fixed", "other wrong"]
    assert listed(api, *pair, only="all-fail") == ["other wrong", "same wrong"]
    assert listed(api, *pair, only="errors") == ["broken"]
    assert (
        listed(api, *pair, tag="wrong", only="answers-differ") == listed(api, *pair, text="ZÜRICH") == ["other wrong"]
    )
    assert listed(api, *pair, text="content") == []
    assert listed(api, *pair, limit=4, page=2) == ["broken", "extra"]
    assert listed(api, *pair, first="broken", limit=2) == ["broken", "same"]


def test_ungraded_replies_differ_by_their_whole_text(api, model):
    rows = [{"id": name, "input": name} for name in ("alike", "parts late")]
    model.script = lambda call: LONG + (str(len(call.body["messages"])) if "late" in call.prompt else "")
    runs = start(rows), start(rows, system="Go.")
    work()
    assert (listed(api, *runs, only="answers-differ"), listed(api, *runs, only="all-fail")) == (["parts late"], [])


def test_a_cell_of_many_samples_shows_its_one_failure(api, model):
    model.replies(*["It is 101."] * 4, "It is 5.")
    run = finished(1, samples=5, concurrency=1)
    [row] = grid(api, run, samples=2, only="scores-differ")["rows"]
    [cell] = row["cells"]
    assert (cell["passed"], cell["samples"], cell["score"]) == (4, 5, 0.8)
    assert [(each["sample"], each["passed"]) for each in cell["rollouts"]] == [(1, True), (5, False)]


def test_rows_with_one_key_pair_by_id_and_an_import_pairs_by_content(api, tmp_path):
    twins = [sums(1)[0] | {"id": name} for name in "ab"]
    rows = grid(api, start(twins), start(twins[1:]))["rows"]
    assert [[cell and cell["scenario"] for cell in row["cells"]] for row in rows] == [["a", None], ["b", "b"]]
    (path := tmp_path / "chats.jsonl").write_text(json.dumps(chat_with(reply="Gone.")))
    [row] = grid(api, imported(path)["id"], start([{"input": "Go"}]))["rows"]
    assert [(each["rollouts"][0]["reply"], each["rollouts"][0]["status"]) for each in row["cells"]] == [
        *(("Gone.", "completed"), ("", "queued"))
    ]


def test_the_page_and_the_csv_keep_text_as_text_and_lead_to_diffs(pages, model):
    rows = [{"id": "=a", "input": "Colour?", "image": data_url(picture()), "target": "red"}]
    model.script = lambda call: f"=1+1 {LONG * 9}" if len(call.body["messages"]) > 1 else MARKUP
    runs = {"run": [start(rows).pk, start(rows, system=MARKUP).pk]}
    work()
    first, second = Rollout.objects.order_by("id").values_list("id", flat=True)
    html = pages.get("/outputs/", runs).text
    assert (texts_in(html, "said")[1], "<script>alert" in html) == (MARKUP, False)
    assert all(each in html for each in ("/thumbnail/", "Read the rest", f"/rollouts/{first}/diff/?other={second}"))
    assert pages.get("/outputs/diff/", {"rollout": [second, first]}).url == f"/rollouts/{second}/diff/?other={first}"
    assert "You ticked 1." in pages.get("/outputs/diff/", runs | {"rollout": first}, follow=True).text
    assert "There is no run 99." in pages.get("/outputs/?run=99").text
    _, line = csv.reader(io.StringIO(pages.get("/outputs.csv", runs).getvalue().decode("utf-8-sig")))
    assert (line[0], line[5], line[10].strip()) == ("'=a", MARKUP, f"'=1+1 {LONG * 9}".strip())
