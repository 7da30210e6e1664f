"""The columns and the order of the rollouts and CSV exports."""

import csv
import html
import io
import json
import re

import pytest

from runs.results.lookup import find_run
from tests.support.runs import finished, imported

pytestmark = pytest.mark.usefixtures("stored")
BRIEFED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "What is 1 + 2?"}]
ROWS = [
    {"id": "a", "input": "What is 2 + 3?", "target": "5", "tags": ["easy"], "metadata": {"lang": "en", "level": -2}},
    {"id": "b", "input": "What is 2 + 2?", "target": "4", "metadata": {"=cmd": "@SUM(A1)", "Score": [1], "model": "m"}},
    {"id": "c", "input": "What is 3 + 3?", "choices": ["seven", "six"], "target": "B"},
    {"id": "d", "input": BRIEFED, "target": "3"},
]


def text_of(response):
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content).decode("utf-8-sig")


def export(api, run, query):
    return text_of(api.get(f"/api/v1/runs/{run.pk}/export/?{query}"))


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_rollouts_line_has_its_row_and_what_it_spent(api):
    run = finished(ROWS, template="Q: {input}")
    first, _, choice, briefed = map(json.loads, export(api, run, "format=rollouts").splitlines())
    expected = {"input": "What is 2 + 3?", "target": "5", "tags": ["easy"], "metadata": {"lang": "en", "level": -2}}
    assert {name: first[name] for name in expected} == expected
    assert (first["tokens"]["total"], first["cost_usd"], "5" in first["reason"]) == (100, pytest.approx(0.1), True)
    assert first["seconds"] == run.rollouts.get(pk=first["id"]).latency > 0
    assert ("choices" in first, choice["choices"], briefed["input"]) == (False, ["seven", "six"], BRIEFED)


def test_the_csv_has_an_inert_column_for_each_metadata_key_of_the_rows_exported(api):
    run = finished(ROWS)
    first, second, choice, _ = table(export(api, run, "format=csv"))
    assert list(first)[-6:] == ["lang", "level", "'=cmd", "metadata.Score", "metadata.model", "metadata.choices"]
    assert list(first.values())[-6:] == ["en", "-2", "", "", "", ""]
    assert list(second.values())[-6:] == ["", "", "'@SUM(A1)", "[1]", "m", ""]
    assert json.loads(choice["choices"]) == ["seven", "six"]
    assert list(table(export(api, run, "format=csv&tag=easy"))[0])[-1] == "level"
    assert export(api, run, "format=csv&tag=none").count("\n") == 1


def test_metadata_keys_past_the_limit_share_a_column(api, monkeypatch):
    monkeypatch.setattr("evalhub.engine.formats.exporters.spreadsheet.MAX_METADATA_COLUMNS", 1)
    [row] = table(export(api, finished(ROWS[:1]), "format=csv"))
    assert (row["lang"], row["metadata"]) == ("en", '{"level": -2}')


@pytest.mark.parametrize(
    ("query", "order"),
    [("sort=score", [4, 8, 1, 2, 3, 5, 6, 7]), ("sort=-score", [1, 2, 3, 5, 6, 7, 4, 8]), ("outcome=failed", [4, 8])],
)
def test_the_run_pages_export_has_the_rows_shown_in_their_order(pages, query, order):
    page = pages.get(f"/runs/{finished(8).pk}/?{query}")
    link = html.unescape(re.search(r'href="([^"]*format=csv[^"]*)"', page.text)[1])
    exported = [row["scenario"] for row in table(text_of(pages.get(link)))]
    assert exported == [each.scenario_name for each in page.context["page"]] == [f"s{n}" for n in order]


def test_a_sort_that_cannot_be_kept_is_refused(api):
    url = f"/api/v1/runs/{finished(1).pk}/export/"
    assert "cannot be sorted by" in api.get(f"{url}?format=csv&sort=colour").text
    assert "an order of its own" in api.get(f"{url}?format=sft&sort=score").text


@pytest.mark.parametrize(("name", "rows"), [("rollouts.jsonl", ROWS), ("csv.csv", ROWS[:3])])
def test_an_export_imports_again_as_the_same_scenarios(api, tmp_path, name, rows):
    run = finished(rows)
    (path := tmp_path / name).write_text(export(api, run, f"format={path.stem}"))
    again = find_run(imported(path)["id"])
    before, after = (
        [
            {key: line.get(key) for key in ("scenario", "input", "choices", "target", "tags", "output", "score")}
            for line in map(json.loads, export(api, each, "format=rollouts").splitlines())
        ]
        for each in (run, again)
    )
    assert after == before
