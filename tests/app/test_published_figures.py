"""Benchmarks, run by name on copies of their published rows, give recorded replies their published figures."""

import csv
import gzip
import json
import re
import unicodedata
from collections import defaultdict

import pytest

from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import lettered
from evalhub.engine.providers.provider import Provider, Reply, providers
from evalhub.operations.benchmarks import StoreBenchmark
from evalhub.operations.runs import NewRun
from evalhub.operations.uploads import Upload
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Score
from runs.suites.benchmarks import add_benchmark
from tests.support.needs import public_data
from tests.support.runs import subset, summary_of, work


def records(name):
    path = public_data(name)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def squeezed(text):
    return "".join(unicodedata.normalize("NFC", text).split())


@pytest.fixture
def played_back(monkeypatch):
    """Runs a benchmark on (question, reply) pairs. The provider is in this process, since HTTP would take minutes."""

    def run(name, data, pairs):
        recorded = defaultdict(list)
        for question, reply in pairs:
            recorded[squeezed(question)].append(reply)

        class Playback(Provider):
            def __init__(self, spec, timeout):
                self.spec = spec

            async def complete(self, request):
                whole = request.messages[-1].content.removeprefix("Question: " * (name == "mmlu-pro"))
                question = whole if name == "ifeval" else whole.rpartition("\n\n")[0]  # less the benchmark's request
                return Reply(Message("assistant", recorded[squeezed(question)].pop(0)), "stop")

        monkeypatch.setitem(providers._loaded, "playback", Playback)
        Endpoint.objects.get_or_create(name="recorded", provider="playback", model="recorded")
        suite = add_benchmark(StoreBenchmark(name=name, data=[Upload(data.name, data)]), Caller())
        started = create_run(NewRun.parse({"suite": suite.id, "model": "recorded", "concurrency": 256}), Caller())
        work()
        summary = summary_of(started)
        assert subset(summary, "status", "errors", "grading_errors") == ("completed", 0, 0), summary["warnings"]
        return summary

    return run


def right_of(summary, name="", total=None):
    return round((summary["scores"][name] if name else summary["score"])["mean"] * (total or summary["scored"]), 6)


def test_bbh_has_the_authors_figure_for_each_task_and_both_of_their_means(played_back):
    rows = records(name := "bbh/code-davinci-002_cot.jsonl.gz")
    summary = played_back("bbh", public_data(name), ((row["input"], row["prediction"]) for row in rows))
    assert (right_of(summary), summary["scored"], summary["unread"]) == (4816, 6511, 236)
    means = [100 * summary["scores"][name]["mean"] for name in ("macro", "macro_families")]
    assert means == pytest.approx([73.7116, 73.9281], abs=5e-5)
    by_task = defaultdict(list)
    for [tag], value in Score.objects.values_list("rollout__row__tags", "value"):
        by_task[tag.removeprefix("subset:")].append(value)
    published = json.loads(public_data("bbh/published_accuracy.json").read_text())["tasks"]
    assert {task: 100 * sum(values) / len(values) for task, values in by_task.items()} == pytest.approx(
        {task: figures["accuracy"] for task, figures in published.items()}
    )


def test_mmlu_pro_has_the_authors_verdict_on_each_row(played_back):
    rows = records(name := "mmlu_pro/Meta-Llama-3-70B_5shots.jsonl.gz")
    pairs = ((row["question"] + lettered(row["options"]), row["generated_text"]) for row in rows)
    summary = played_back("mmlu-pro", public_data(name), pairs)
    assert (right_of(summary), summary["scored"], summary["unread"]) == (6258, 12032, 814)
    with gzip.open(public_data("mmlu_pro/correct_by_model.csv.gz"), "rt") as file:
        published = {row["question_id"]: int(row["Meta-Llama-3-70B"]) for row in csv.DictReader(file)}
    assert dict(Score.objects.values_list("rollout__row__name", "value")) == published


@pytest.mark.parametrize("replies", ["raw", "final"])
def test_mmmu_has_330_right_without_a_guess(played_back, tmp_path, replies):
    """The recorded replies come without their questions or images, so each question here is only its id."""
    recorded = records("mmmu/llava1.5_13b_val_responses.jsonl")
    final = json.loads(public_data("mmmu/llava1.5_13b_val_final.json").read_text())
    answers = json.loads(public_data("mmmu/answer_dict_val.json").read_text())
    pairs, data = [], tmp_path / "validation.jsonl"
    with data.open("w") as file:
        for row in recorded:
            id_, options = row["id"], list(row.get("index2ans", {}).values())
            published = {
                "id": id_,
                "question": id_,
                "options": str(options),
                "answer": str(answers[id_]["ground_truth"]),
            }
            print(json.dumps(published | {"question_type": "multiple-choice" if options else "open"}), file=file)
            pairs.append((id_ + lettered(options), row["response"] if replies == "raw" else final[id_]))
    summary = played_back("mmmu", data, pairs)
    assert (right_of(summary), summary["scored"], summary["unread"]) == (330, 900, 0)


def test_ifeval_has_its_four_figures(played_back):
    rows = records(name := "ifeval/input_data.jsonl")
    replies = records("ifeval/input_response_data_gpt4_20231107_145030.jsonl")
    pairs = ((row["prompt"], reply["response"]) for row, reply in zip(rows, replies, strict=True))
    summary = played_back("ifeval", public_data(name), pairs)
    assert [right_of(summary, f"prompt_{way}", 541) for way in ("strict", "loose")] == [417, 431]
    assert [right_of(summary, f"instruction_{way}", 834) for way in ("strict", "loose")] == [698, 714]
    assert summary["score"] == summary["scores"]["prompt_strict"]


def test_mgsm_accepts_gsm8ks_answers_in_every_language(played_back):
    answers = [re.sub(r"(?s).*#### |,", "", row["answer"]) for row in records("gsm8k/test.jsonl")[:250]]
    folder = public_data("mgsm/mgsm_en.tsv").parent
    pairs = [
        (question, f"Answer: {answer}")
        for path in folder.glob("*.tsv")
        for line, answer in zip(path.read_text(encoding="utf-8").strip().split("\n"), answers, strict=True)
        for question in [line.rpartition("\t")[0]]
    ]
    summary = played_back("mgsm", folder, pairs)
    assert (right_of(summary), summary["scored"]) == (2750, 2750)
