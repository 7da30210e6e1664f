"""Imports as whole runs: their samples, their metadata, and how they are graded again."""

import gzip
import json
from itertools import islice

import pytest

from evalhub.operations.imports import StartImport
from evalhub.operations.uploads import Upload
from runs.models import Run, SuiteRow
from runs.transfer.imports import files, runs
from runs.transfer.imports.jobs import import_local, import_result
from tests.support.needs import public_data
from tests.support.runs import import_files, imported, regrade, subset
from tests.support.traces import FIXTURES, saved, scored_rows

FILES = FIXTURES / "imports"


def regraded(path):
    return regrade(Run.objects.get(pk=imported(path)["id"]), grader="answer")


def test_the_attempts_of_a_best_of_n_episode_are_samples_of_one_scenario():
    summary = imported(FILES / "verifiers-best-of-n.jsonl")
    assert (*subset(summary, "scenarios", "rollouts"), summary["score"]["mean"]) == (1, 4, 0.75)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("think-rows.jsonl", (1, 1, 1)),
        ("think-chat.jsonl", (1, 1, 1)),
        ("rows-output-list.jsonl", (2, 3, 0.75)),
        ("rows-ragas.csv", (1, 1, 0)),
        ("rows-ragas2.csv", (1, 1, 0)),
        ("lm-eval-samples.jsonl", (1, 1, 1)),
        ("otel-vercel.json", (1, 1, 1)),
    ],
)
def test_an_import_is_graded_again_by_its_answers(name, expected):
    summary = regraded(FILES / name)
    assert (*subset(summary, "scenarios", "scored"), summary["score"]["mean"]) == expected


def test_a_reply_may_name_an_imported_rows_option_by_its_letter_or_its_text(tmp_path):
    replies = ("The answer is (C).", "blue", "A", "red")
    rows = [{"question": "Sky?", "choices": ["red", "green", "blue"], "answer": "blue", "output": replies}]
    assert regraded(saved(tmp_path, rows))["score"]["mean"] == 0.5


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("mmlu_pro/Meta-Llama-3-70B_5shots.jsonl.gz", "generated_text"),
        ("bbh/code-davinci-002_cot.jsonl.gz", "prediction"),
    ],
)
def test_published_replies_import_as_rows_with_outputs(tmp_path, api, name, output):
    with gzip.open(public_data(name), "rt") as lines:
        rows = [json.loads(line) for line in islice(lines, 20)]
    export = api.get(f"/api/v1/runs/{imported(saved(tmp_path, rows))['id']}/export/?format=rollouts")
    found = [json.loads(line) for line in b"".join(export.streaming_content).splitlines()]
    assert [(each["output"].strip(), each["target"], each.get("choices")) for each in found] == [
        (row[output].strip(), row.get("answer") or row["target"], row.get("options")) for row in rows
    ]


def test_lm_evals_results_name_the_model_and_agree_with_its_samples():
    named = [Upload(f"out/{path.name}", path) for path in sorted(FILES.glob("lm_eval/*"))]
    job = import_result(import_local(StartImport(file=named))).model_dump(mode="json")
    assert [(run["name"], run["grader"], run["score"]["mean"]) for run in job["runs"] if run["scored"]] == [
        ("capitals on tiny", "acc", 0.5),
        ("last_word on tiny", "acc", 0.5),
        ("sums on tiny", "exact_match,strict-match", 0),
    ]
    assert not [warning for run in job["runs"] for warning in run["warnings"] if "claims" in warning]


@pytest.mark.parametrize("batch", [1, 500])
def test_extra_columns_are_metadata_where_a_scenarios_samples_agree(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(runs, "BATCH_ROLLOUTS", batch)
    imported(saved(tmp_path, [{"input": "Q", "output": "A", "topic": "maps", "seed": seed} for seed in (1, 2, 1)]))
    assert json.loads(SuiteRow.objects.get().metadata) == {"topic": "maps"}


def test_a_file_that_newer_importers_read_as_before_adds_nothing(tmp_path, monkeypatch):
    first = imported(path := saved(tmp_path, scored_rows([1, 0])))
    monkeypatch.setattr(files, "READERS_VERSION", files.READERS_VERSION + 1)
    job = import_files(path)
    assert (job["files"][0]["outcome"], job["runs"]) == ("known", [first])
