"""Options, passages and mixed targets, from the file to the score, and their preview."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.engine.audit.cues import cued_rows
from evalhub.engine.audit.overlap import Task, duplicates
from evalhub.engine.audit.soundness import checking_row
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path, suite_document
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.operations.runs import NewRun
from runs.execution.row_checks import NO_OPTIONS
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.results.lookup import find_run
from runs.suites.storing import store_suite
from tests.support.runs import finished, imported, start, suite_of, summary_of, work
from tests.support.scripted import calling
from tests.support.traces import saved
from tests.support.values import lines, read

pytestmark = pytest.mark.usefixtures("stored")
SAME_STEM = [
    {"id": "1", "question": "Which is true?", "choices": ["2+2=4", "2+2=5"], "answer": "A"},
    {"id": "2", "question": "Which is true?", "choices": ["Cats bark", "Cats purr"], "answer": "B"},
    {"id": "3", "question": "Which is true?", "choices": ["Ice is cold", "Ice is hot"], "answer": "A"},
]
MIXED = [
    {"context": "Ann has <b>tin</b>.", "question": "Which?", "options": ["Iron", "Tin"], "answer": 2, "why": "Ann's."},
    {"question": "Six times seven?", "answer": "42", "unit": "none"},
]


def run_of(suite, **fields):
    run = create_run(NewRun.parse({"suite": suite.pk, "model": "agent"} | fields), Caller())
    work()
    return find_run(run.pk)


def test_rows_that_differ_only_in_their_options_are_three_pairs(model, api):
    model.script = lambda call: "Answer: A"
    first, second = finished(SAME_STEM), finished(SAME_STEM)
    assert summary_of(first)["score"]["mean"] == pytest.approx(2 / 3)
    assert sum("A. Cats bark\nB. Cats purr" in call.prompt for call in model.calls) == 2
    compared = api.get(f"/api/v1/compare/?base={first.pk}&candidate={second.pk}").json()
    assert compared["pairs"] == 3


def test_each_row_is_graded_by_its_own_kind_of_target(model):
    replies = {
        "3 x 4?": ("12", "3 x 4 = 12, so the answer is 12."),
        "Sine of 60?": (r"\frac{\sqrt{3}}{2}", r"It is $\boxed{\sqrt{3}/2}$."),
        "3 - 5?": ("n/a", "N/A"),
        "Capital?": ("Paris", "The capital of France is Paris."),
        "Delft?": ("['Netherlands', 'Holland']", "Holland"),
        "JSON?": ('{""x"": 1}', '```json\n{ "x": 1 }\n```'),
    }
    model.script = lambda call: replies[call.prompt][1]
    table = "input,target\n" + "".join(f'{asked},"{target}"\n' for asked, (target, _) in replies.items())
    suite = store_suite(read("a.csv", table))
    assert (suite.grader, summary_of(run_of(suite))["score"]["mean"]) == ("answer", 1)


def test_the_default_grader_is_answer_unless_every_row_suits_a_better_one():
    calls = {"input": "a", "tools": [{"name": "f"}], "target": [{"name": "f", "arguments": {}}]}
    number, an_object = {"input": "b", "target": 1}, {"input": "c", "target": {"x": 1}}
    suites = ([number], [calls], [an_object], [number, an_object], [number, calls], [{"input": "d"}])
    assert [suite_of(rows).grader for rows in suites] == ["answer", "function-call", "json", "answer", "answer", ""]


def test_a_row_of_bfcls_irrelevance_set_passes_only_without_a_call(model):
    rows = [{"id": "irrelevance_0", "question": "Name a colour.", "function": [{"name": "add"}]}]
    model.replies("Red.", calling("add", "{}"))
    assert [summary_of(finished(rows))["score"]["mean"] for _ in range(2)] == [1, 0]


def test_a_preview_shows_what_a_run_sends_and_how_it_grades(model, api):
    prompts = {"system": "Be brief.", "template": "{input}\nGo. "}
    body = {"file": SimpleUploadedFile("a.jsonl", lines(*MIXED).encode())}
    preview = api.post("/api/v1/suites/preview/", body | prompts).json()
    model.script = lambda call: "B"
    finished(MIXED, limit=1, **prompts)
    assert preview["prompt"] == model.calls[0].body["messages"]
    assert preview["prompt"][1]["content"] == "Ann has <b>tin</b>.\n\nWhich?\n\nA. Iron\nB. Tin\nGo. "
    assert [(each["kind"], each["rows"]) for each in preview["graded_as"]] == [("choice", 1), ("number", 1)]
    assert (preview["unsent"], preview["rows"][0]["choices"]) == (["why", "unit"], ["Iron", "Tin"])
    document = {"name": "a", "rows": MIXED[1:], "template": "{input} {unit}"}
    preview = api.post("/api/v1/suites/preview/", document, content_type="application/json").json()
    assert (preview["prompt"][0]["content"], preview["unsent"], preview["notes"]) == ("Six times seven? none", [], [])


def test_every_door_can_say_where_indices_count_from(api, pages):
    rows = [{"question": "Which?", "options": ["Iron", "Tin", "Zinc"], "answer": 1}]

    def upload(**fields):
        return {"file": SimpleUploadedFile("a.jsonl", lines(*rows).encode())} | fields

    assert "--target-is index0" in api.post("/api/v1/suites/preview/", upload()).content.decode()
    assert api.post("/api/v1/suites/preview/", upload(target_is="index1")).json()["rows"][0]["target"] == "A"
    document = {"name": "a", "rows": rows, "target_is": "index0"}
    suite = api.post("/api/v1/suites/", document, content_type="application/json").json()
    assert api.get(f"/api/v1/suites/{suite['id']}/rows/").json()["results"][0]["target"] == "B"
    page = pages.post("/suites/new/", upload(target_is="index1", name="b"), follow=True).content.decode()
    assert '<td class="wrap">A</td>' in page
    assert "<li>Zinc</li>" in page


def test_the_upload_page_shows_the_first_prompt_as_text(pages):
    body = {"file": SimpleUploadedFile("a.jsonl", lines(*MIXED).encode()), "system": "Be brief."}
    page = pages.post("/suites/new/preview/", body).content.decode()
    assert "<pre>Be brief.</pre>" in page
    assert "<pre>Ann has &lt;b&gt;tin&lt;/b&gt;.\n\nWhich?\n\nA. Iron\nB. Tin\n\nGive" in page
    assert "the option picked (1 row), a number (1 row)" in page
    assert "Columns not sent:</strong> why, unit." in page


def test_a_run_says_when_its_suite_was_stored_with_options_or_a_passage_unsent():
    as_before = store_suite(read("a.jsonl", lines(*MIXED), columns={"choices": "none", "context": "none"}))
    notes = run_of(as_before, limit=1).notes
    assert [note.partition(" that")[0] for note in notes] == [
        'The column "context" holds a passage',
        'The column "options" holds options',
    ]
    assert "evalhub suite add FILE" in notes[0]
    assert run_of(as_before, limit=1, template="{context} {input} {options}").notes == []
    assert start(MIXED).notes == []


def test_a_run_repeats_a_guess_about_indices_and_warns_of_what_hides_the_letters():
    rows = [{"question": "Which?", "option1": "Iron", "option2": "Tin", "answer": 1}]
    notes = start(rows, template="{input} 1. {option1} 2. {option2}", grader="exact").notes
    assert len(notes) == 3
    assert all(map(str.__contains__, notes, ["--target-is index0", "--grader answer", "without their letters"]))


@pytest.mark.parametrize("address", ["data:image/png;base64,AAAA", "https://example.com/a.png"])
def test_an_imported_task_that_had_an_image_cannot_be_run_without_it(tmp_path, address):
    parts = [{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": address}}]
    chat = {"messages": [{"role": "user", "content": parts}, {"role": "assistant", "content": "A cat."}]}
    suite = find_run(imported(saved(tmp_path, lines(chat), "chat.jsonl"))["id"]).suite
    with pytest.raises(InputError, match="had an image that was not stored with it"):
        run_of(suite)


def test_a_suite_that_is_written_out_reads_back_as_the_same_tasks():
    shuffled = {"question": "Type?", "correct_answer": "A", "distractor1": "O", "distractor2": "B", "distractor3": "C"}
    unanswerable = {"context": "Ann.", "question": "Who else?", "answers": {"text": [], "answer_start": []}}
    file = read("a.jsonl", lines(*MIXED, shuffled, unanswerable))
    again = read("a.json", json.dumps(suite_document(file)))
    assert [row.scenario for row in again.rows] == [row.scenario for row in file.rows]


def test_a_file_that_is_not_for_training_keeps_its_mark_in_a_folder_and_when_written_out(tmp_path):
    (tmp_path / "open.json").write_text(json.dumps({"rows": [{"input": "1 + 1"}]}))
    assert read_path(tmp_path).for_training
    (tmp_path / "secret.json").write_text(json.dumps({"for_training": False, "rows": [{"input": "2 + 2"}]}))
    assert not (folder := read_path(tmp_path)).for_training
    assert not read("a.json", json.dumps(suite_document(folder))).for_training


def test_audits_and_cues_see_the_options_once():
    rows = read("a.jsonl", lines(*SAME_STEM)).rows
    assert list(duplicates([Task.of(row) for row in rows])) == []
    assert "B. Cats purr" in checking_row(rows[1]).scenario.prompt
    for cued in cued_rows(rows[1], 1, ["expert"]):
        [message] = build_messages(cued)
        assert (message.content.count("Cats purr"), message.content.count("Answer: ")) == (1, 1)


def test_a_run_says_when_its_targets_are_letters_and_its_prompts_list_no_options():
    unlisted, listed = ([{"input": text, "picks": "x / y", "target": "B"}] for text in ("Which?", "A) x or B) y?"))
    assert [NO_OPTIONS in finished(rows).notes for rows in (unlisted, listed)] == [True, False]
