"""Runs of benchmarks: their subsets, samples, shots and shuffled options, and the protocol that each records."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.core.errors import InputError
from evalhub.operations.analysis import RankRuns
from evalhub.operations.benchmarks import StoreBenchmark
from evalhub.operations.comparisons import CompareRuns, GateRun
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import NewGrading
from evalhub.operations.suite_audits import SaveFromRun, SaveSubset
from evalhub.operations.uploads import Upload
from runs.dispatch import dispatch
from runs.execution.starting import create_run, plan_run
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.results.lookup import find_run
from runs.suites.storing import allow_training, find_suite
from runs.training.evaluation import evaluation_request
from runs.training.scenarios import barred_rows
from tests.support.runs import export_text, finished, imported, regrade, suite_of, summary_of, work
from tests.support.values import lines

pytestmark = pytest.mark.usefixtures("stored")
DEFINITION = {
    "name": "colours",
    "source": {"path": "data", "split": "test", "examples": "dev"},
    "columns": {"input": "q", "choices": "options", "target": "right", "target_is": "index0", "subset": "topic"},
    "prompt": "Question: {input}\nChoose.",
    "shots": 2,
    "stop": ["\n\nQuestion:"],
    "temperature": 0,
    "grader": "pattern",
    "grader_options": {"pattern": r"Answer: ([A-D])"},
}


def rows(topic, count, word="test"):
    return [
        {"q": f"{topic} {word} {n}?", "options": ["right", "w", "x", "y"], "right": 0, "topic": topic}
        for n in range(count)
    ]


def knows_art(call):
    """Right on art, wherever the option stands, and otherwise B."""
    return f"Answer: {re.search(r'([A-D]). right', call.prompt)[1] if 'art test' in call.prompt else 'B'}"


@pytest.fixture
def store(api, model):
    model.script = knows_art

    def store(dev=True, **changes):
        files = {"data/test.jsonl": lines(*rows("art", 4), *rows("law", 12))}
        files |= {"data/dev.jsonl": lines(*rows("art", 3, "dev"), *rows("law", 3, "dev"))} if dev else {}
        file = SimpleUploadedFile("colours.json", json.dumps({"benchmark": DEFINITION | changes}).encode())
        data = [
            SimpleUploadedFile("rows", text if isinstance(text, bytes) else text.encode()) for text in files.values()
        ]
        response = api.post("/api/v1/benchmarks/", {"file": file, "data": data, "path": list(files)})
        assert response.status_code == 201, response.json()

    return store


def run_of(suite="colours", **fields):
    run = create_run(NewRun.parse({"suite": suite, "model": "agent"} | fields), Caller())
    work()
    return find_run(run.pk)


def test_a_benchmark_gives_its_prompt_shots_and_grader_and_both_means(store, model):
    store()
    summary = summary_of(run_of())
    assert (summary["score"]["mean"], summary["scores"]["macro"]["mean"]) == (0.25, 0.5)
    assert (summary["protocol"]["benchmark"], summary["protocol"]["shots"]) == ("colours", 2)
    body = next(call.body for call in model.calls if "law test 0" in call.prompt)
    options = "\n\nA. right\nB. w\nC. x\nD. y\nChoose."
    assert [each["content"] for each in body["messages"]] == [
        *(f"Question: law dev 0?{options}", "Answer: A", f"Question: law dev 1?{options}", "Answer: A"),
        f"Question: law test 0?{options}",
    ]
    assert (body["stop"], body["temperature"]) == (["\n\nQuestion:"], 0)


def test_a_macro_benchmark_scores_the_mean_of_its_subsets(store):
    store(average="macro")
    summary = summary_of(run_of(shots=0))
    assert (summary["score"]["mean"], summary["scores"]["micro"]["mean"]) == (0.5, 0.25)


def test_a_limit_is_a_stratified_sample_that_says_what_it_covers_and_is_stored_once(store):
    store()
    first, second = run_of(limit=8), run_of(limit=8)
    assert (summary_of(first)["score"]["mean"], summary_of(first)["covers"]["score"]) == (
        0.25,
        "8 of the suite's 16 scenarios",
    )
    assert first.suite == second.suite != run_of(limit=8, data_seed=1).suite


def test_a_subset_is_chosen_in_any_spelling_and_an_unknown_one_lists_them(store):
    store()
    summary = summary_of(run_of(subsets=["Art"]))
    assert (summary["scenarios"], summary["score"]["mean"], summary["covers"]) == (4, 1, {})
    with pytest.raises(InputError, match=r'no subset "maths"\. Choose from: art, law\.'):
        run_of(subsets=["maths"])


def test_a_copy_without_examples_runs_with_none_unless_some_were_asked_for(store):
    store(dev=False)
    summary = summary_of(run_of())
    assert summary["protocol"]["shots"] == 0
    assert any("has 2 shots, but this copy has no development split" in each for each in summary["warnings"])
    with pytest.raises(InputError, match="--shots 1: colours has no development split"):
        run_of(shots=1)


def test_a_refused_run_leaves_no_suite_of_its_rows(store):
    store()
    before = Suite.objects.count()
    with pytest.raises(InputError, match="no grader"):
        run_of(limit=4, grader="absent")
    assert Suite.objects.count() == before


def test_shuffling_any_suite_shows_a_model_that_always_picks_one_letter(model):
    model.script = lambda call: "Answer: A"
    questions = [{"question": f"Which {n}?", "choices": ["right", "w"], "answer": "A"} for n in range(10)]
    plain, run = finished(questions), finished(questions, shuffle_options=True, samples=6)
    summary = summary_of(run)
    order = summary["option_order"]
    assert {letter: each["mean"] for letter, each in order["by_position"].items()} == {"A": 1, "B": 0}
    assert (summary["rollouts"], order["spread"]) == (60, 1)
    assert order["changed"]["mean"] >= 0.8
    found = dispatch(CompareRuns(base=plain.pk, candidate=run.pk), Caller())
    assert (found.pairs, found.protocol_differences) == (10, ["the shuffling of options"])
    assert found.difference == pytest.approx(summary["score"]["mean"] - 1)


def test_a_suite_without_options_cannot_be_shuffled():
    with pytest.raises(InputError, match="has options that can be shuffled"):
        finished(3, shuffle_options=True)


def test_runs_of_different_protocols_are_paired_but_not_gated_or_ranked_together(store):
    store()
    two, again, none = (run_of(**fields).pk for fields in ({}, {"limit": 16}, {"shots": 0}))
    assert dispatch(GateRun(run=again, baseline=two), Caller()).outcome == "pass"
    verdict = dispatch(GateRun(run=none, baseline=two), Caller())
    assert (verdict.outcome, verdict.comparison.pairs) == ("inconclusive", 16)
    assert "protocols differ in the number of shots" in verdict.reason
    assert dispatch(GateRun(run=none, baseline=two, across_protocols=True), Caller()).outcome == "pass"
    board = dispatch(RankRuns(run=[two, again, none]), Caller())
    assert {each.id: (each.rank, each.comparable) for each in board.runs} == {
        two: (1, True),
        again: (1, True),
        none: (None, False),
    }


def test_regrading_takes_the_benchmarks_options_and_a_bundle_keeps_the_protocol(store, tmp_path):
    store()
    run = run_of(limit=4)
    assert regrade(run, grader="pattern")["score"]["mean"] == 0.25
    (bundle := tmp_path / "run.jsonl").write_text(export_text(run, "bundle"))
    protocol = summary_of(run)["protocol"]
    run.created_at = run.created_at.replace(year=2020)
    run.save()
    assert imported(bundle)["protocol"] == protocol


def test_the_options_of_a_benchmarks_grader_serve_a_run_that_began_with_another(store):
    store()
    options = regrade(run_of(limit=4, grader="choice"), grader="pattern")["protocol"]["grader_options"]
    assert options == DEFINITION["grader_options"]


def test_a_benchmark_file_cannot_name_a_program_to_run(store, tmp_path):
    store(grader="command", grader_options={"command": f"touch {tmp_path}/ran"})
    with pytest.raises(InputError, match="cannot give options to the command grader"):
        plan_run(NewRun.parse({"suite": "colours", "model": "agent"}), Caller.local())


def test_a_suite_made_from_a_benchmark_is_asked_and_graded_as_the_benchmark_is(store, model):
    store()
    whole = run_of(subsets=["art"])
    asked = sorted(str(call.body["messages"]) for call in model.calls)
    dispatch(SaveSubset(suite=find_suite("colours").pk, tag="subset:art", name="tagged"), Caller())
    dispatch(SaveFromRun(run=whole.pk, name="saved"), Caller())
    for suite in ("tagged", "saved", whole.suite_id):
        model.calls.clear()
        summary = summary_of(run_of(suite))
        assert sorted(str(call.body["messages"]) for call in model.calls) == asked
        assert summary["score"]["mean"] == 1
    assert summary["protocol"]["grader_options"] == DEFINITION["grader_options"]
    evaluation = evaluation_request(NewGrading(), find_suite("colours"), "agent", is_own_task=False)
    assert evaluation.template == DEFINITION["prompt"]


def test_a_mark_for_training_reaches_the_samples_of_a_suite(store):
    store(for_training=False)
    sample = run_of(limit=4, shuffle_options=True).suite
    assert len(barred_rows(sample)) == 4
    allow_training(find_suite("colours"), True)
    assert not barred_rows(sample)


def test_a_sample_whose_options_all_name_others_runs_unshuffled():
    run = finished([{"question": "Which?", "choices": ["x", "y", "A and B"], "answer": "C"}], shuffle_options=True)
    assert any("Not shuffled" in each for each in summary_of(run)["warnings"])


def test_a_stored_suite_keeps_a_name_that_a_benchmark_has_too(model):
    Suite.objects.filter(pk=suite_of(3).pk).update(name="gsm8k")
    summary = summary_of(run_of("gsm8k"))
    assert (summary["scenarios"], summary["protocol"]) == (3, None)


def test_the_catalogue_lists_own_benchmarks_and_prices_the_shipped_ones(store, api, pages):
    store()
    listed = {each["name"]: each for each in api.get("/api/v1/benchmarks/?price=1,,10").json()["benchmarks"]}
    gsm8k = listed["gsm8k"]
    assert gsm8k["source"].startswith("hf:openai/gsm8k@")
    assert gsm8k["tokens"] / 1e6 < gsm8k["cost_usd"] < gsm8k["tokens"] / 1e5
    assert (listed["colours"]["size"], listed["colours"]["method"]) == (16, "2 shots, accuracy")
    assert "colours" in pages.get("/benchmarks/?model=agent").text


def test_the_forms_estimate_stores_nothing(store, pages):
    store()
    before = Suite.objects.count()
    form = {"suite": Suite.objects.get(name="colours").pk, "models": "agent", "shuffle_options": "on", "samples": 3}
    assert "48 rollouts" in pages.post("/runs/new/estimate/", form).text
    assert Suite.objects.count() == before


@pytest.mark.parametrize("path", ["../test.jsonl", "/test.jsonl"])
def test_an_uploaded_copy_stays_inside_its_folder(api, path):
    body = {"name": "gsm8k", "data": SimpleUploadedFile("test.jsonl", b"{}"), "path": path}
    assert "should be a path inside" in api.post("/api/v1/benchmarks/", body).json()["error"]["message"]


CALL = {"id": "parallel_0", "question": [[{"role": "user", "content": "Go."}]], "function": [{"name": "go"}]}
ANSWER = {"id": "parallel_0", "ground_truth": [{"go": {}}]}


@pytest.mark.parametrize(
    ("name", "files", "tag"),
    [
        ("bfcl", {"calls.jsonl": CALL, "calls.answers.jsonl": ANSWER}, "subset:parallel"),
        ("mgsm", {"de/train.jsonl": {"question": "Wie viele?", "answer_number": 3}}, "subset:de"),
    ],
)
def test_a_server_is_sent_one_files_answers_and_the_subset_that_its_folder_names(api, tmp_path, name, files, tag):
    for path, record in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(json.dumps(record))
    sent = StoreBenchmark(name=name, data=[Upload.at(tmp_path / next(iter(files)))]).for_sending()
    data = [SimpleUploadedFile(each.name, each.content.read_bytes()) for each in sent.data]
    stored = api.post("/api/v1/benchmarks/", {"name": name, "data": data, "path": sent.path}).json()
    row = find_suite(stored["id"]).rows.get()
    assert row.tags == [tag]
    assert row.as_value().scenario.target
