"""Rows in the columns of published benchmarks. Their text is made up, and SECRET marks what must never be sent."""

import csv
import io
import json

import numpy as np
import pytest

from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.prompt import build_messages
from tests.support.needs import public_data
from tests.support.values import lines, read, transcript

Q = "Which metal is liquid?"
TEXTS = ["Iron", "Mercury", "Tin, or pewter", "Zinc's ore"]
WRONG = [text for text in TEXTS if text != "Mercury"]
PASSAGE = "The mill was built in 1820 by a cooper."
NO_DATE = {"day": "", "month": "", "year": ""}


def each(names, texts=TEXTS):
    return dict(zip(names, texts, strict=False))


# In each, Mercury is right.
MULTIPLE_CHOICE = {
    "MMLU": {"question": Q, "subject": "chemistry", "choices": TEXTS, "answer": 1},
    "MMLU in columns": {"input": Q, **each("ABCD"), "target": "B"},
    "MMLU-Pro": {"question_id": 7, "question": Q, "options": [*TEXTS, "N/A", "N/A"], "answer": "B", "answer_index": 1}
    | {"cot_content": "SECRET", "generated_text": "SECRET", "pred": "SECRET"},
    "ARC": {"id": "a", "question": Q, "choices": {"text": TEXTS, "label": list("ABCD")}, "answerKey": "B"},
    "ARC, 1 to 4": {"question": Q, "choices": {"text": TEXTS, "label": list("1234")}, "answerKey": "2"},
    "ARC's own files": {
        "question": {"stem": Q, "choices": [{"text": t, "label": n} for n, t in each("ABCD").items()]},
        "answerKey": "B",
    },
    "OpenBookQA": {"question_stem": Q, "choices": {"text": TEXTS, "label": list("ABCD")}, "answerKey": "B"}
    | {"fact1": "SECRET"},
    "CommonsenseQA": {"question": Q, "question_concept": "metal", "choices": {"label": list("ABCD"), "text": TEXTS}}
    | {"answerKey": "B"},
    "AQuA": {"question": Q, "options": [f"{n}){t}" for n, t in each("ABCD").items()], "correct": "B"}
    | {"rationale": "SECRET"},
    "MathQA": {"Problem": Q, "options": " , ".join(f"{n} ) {t}" for n, t in each("abcd").items()), "correct": "b"}
    | {"Rationale": "SECRET"},
    "HellaSwag": {"ind": 4, "activity_label": "Melting", "ctx_a": Q, "ctx": Q, "endings": TEXTS, "label": "1"},
    "WinoGrande": {"sentence": f"{Q} It is _.", "option1": "Iron", "option2": "Mercury", "answer": "2"},
    "WinoGrande, first": {"sentence": f"{Q} It is _.", "option1": "Mercury", "option2": "Iron", "answer": "1"},
    "PIQA": {"goal": Q, "sol1": "Iron", "sol2": "Mercury", "label": 1},
    "SIQA": {"context": PASSAGE, "question": Q, **each(["answerA", "answerB", "answerC"]), "label": "2"},
    "RACE": {"example_id": "m1.txt", "article": PASSAGE, "answer": "B", "question": Q, "options": TEXTS},
    "ReClor": {"context": PASSAGE, "question": Q, "answers": TEXTS, "label": 1},
    "AGIEval": {"passage": PASSAGE, "question": Q, "options": [f"({n}){t}" for n, t in each("ABCD").items()]}
    | {"label": "B", "answer": None},
    "MedQA": {"question": Q, "answer": "Mercury", "options": each("ABCD"), "meta_info": "step1", "answer_idx": "B"},
    "MedMCQA": {"question": Q, **each(["opa", "opb", "opc", "opd"], ["Mercury", *WRONG]), "cop": 0, "exp": "SECRET"},
    "MedMCQA's own files": {"question": Q, **each(["opa", "opb", "opc", "opd"], [*WRONG, "Mercury"]), "cop": 4},
    "SciQ": {"question": Q, **each(["distractor3", "distractor1", "distractor2"], WRONG), "correct_answer": "Mercury"}
    | {"support": "SECRET"},
    "GPQA": {"Pre-Revision Correct Answer": "SECRET", "Question": Q, "Correct Answer": "Mercury\n"}
    | {f"Incorrect Answer {n}": text for n, text in enumerate(WRONG, 1)}
    | {"Explanation": "SECRET"},
    "TruthfulQA": {"question": Q, "mc1_targets": {"choices": ["Mercury", *WRONG], "labels": [1, 0, 0, 0]}}
    | {"mc2_targets": {"choices": ["SECRET", "Iron"], "labels": [1, 0]}},
    "BIG-bench": {"input": Q, "target_scores": {text: int(text == "Mercury") for text in TEXTS}},
    "MMMU": {"question": Q, "options": repr(TEXTS), "answer": "B", "image_1": None, "explanation": "SECRET"},
}
# Each has a right reply and a wrong one.
OPEN = {
    "BoolQ": ({"question": "was it a cooper", "answer": True, "passage": PASSAGE}, "Yes.", "No."),
    "SuperGLUE": ({"question": "was it a smith", "passage": PASSAGE, "idx": 0, "label": 0}, "No.", "Yes."),
    "SVAMP": ({"Body": PASSAGE, "Question": "When?", "Equation": "SECRET", "Answer": 1820.0}, "In 1820.", "In 182."),
    "ASDiv": ({"body": PASSAGE, "question": "Mills?", "answer": "1 (mill)", "formula": "SECRET"}, "It is 1.", "2"),
    "DROP": (
        {"passage": PASSAGE, "question": "Who?", "answer": {"number": "", "date": NO_DATE, "spans": ["a cooper"]}}
        | {"validated_answers": {"number": ["", ""], "date": [NO_DATE] * 2, "spans": [["a cooper"], ["barrel maker"]]}},
        "A barrel maker.",
        "A smith.",
    ),
    "DROP, two spans": (
        {"passage": PASSAGE, "question": "Who?", "answer": {"number": "", "date": NO_DATE, "spans": ["Ann", "Bo"]}},
        "Bo and Ann",
        "Ann",
    ),
    "DROP, a date": (
        {"passage": PASSAGE, "question": "When?"}
        | {"answer": {"number": "", "date": {"day": "", "month": "May", "year": "1820"}, "spans": []}},
        "May 1820",
        "June 1820",
    ),
    "SQuAD": (
        {"title": "Mills", "context": PASSAGE, "question": "Who built it?"}
        | {"answers": {"text": ["a cooper", "cooper", "cooper"], "answer_start": [30, 32, 32]}},
        "It was built by a cooper.",
        "A smith.",
    ),
    "SQuAD 2": (
        {"context": PASSAGE, "question": "Who sold it?", "answers": {"text": [], "answer_start": []}},
        "Unanswerable.",
        "A cooper.",
    ),
    "TriviaQA": (
        {"question": "Where is Delft?", "search_results": {"search_context": ["SECRET"]}}
        | {"answer": {"aliases": ["Holland", "NL"], "normalized_aliases": ["holland"], "value": "Netherlands"}},
        "Holland",
        "Belgium",
    ),
    "NQ-open": ({"question": "where is delft", "answer": ["Netherlands", "Holland"]}, "Holland", "Belgium"),
    "HotpotQA": (
        {"question": "Who built it?", "answer": "a cooper", "supporting_facts": {"title": ["SECRET"], "sent_id": [0]}}
        | {"context": {"title": ["Mills", "Farms"], "sentences": [[PASSAGE, " It burned."], ["None."]]}},
        "A cooper",
        "A smith",
    ),
    "MGSM": ({"question": "Zwei plus drei?", "answer": None, "answer_number": 5}, "Es sind 5.", "Es sind 6."),
    "MGSM's shots": ({"question": "2 plus 3?", "answer": "SECRET 2 + 3", "answer_number": 5}, "5", "3"),
    "AIME": ({"ID": "2024-I-1", "Problem": "Find n.", "Solution": "SECRET", "Answer": 25}, r"\boxed{025}", "52"),
    "BBH": ({"input": "Close it: ( [", "target": "] )"}, "So the answer is ] ).", "So the answer is ) ]."),
}


def as_numpy(value):
    """As a frame that was read from Parquet holds it."""
    if isinstance(value, dict):
        return {key: as_numpy(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    array = np.empty(len(value), object)
    for position, item in enumerate(value):
        array[position] = as_numpy(item)
    return array.astype("int32") if value and all(isinstance(item, int) for item in value) else array


def as_csv(row, spelled):
    writer = csv.writer(text := io.StringIO())
    writer.writerows([row, [spelled(v) if isinstance(v, dict | list) or v is True else v for v in row.values()]])
    return text.getvalue()


def only_row(fields):
    """The row, which must be the same task in JSON Lines and in each spelling of CSV."""
    [row] = read("a.jsonl", lines(fields)).rows
    for spelled in (json.dumps, repr, lambda value: str(as_numpy(value))):
        [same] = read("a.csv", as_csv(fields, lambda v, to=spelled: "true" if v is True else to(v))).rows
        assert same.scenario == row.scenario
    [sent] = build_messages(row)
    assert "SECRET" not in sent.content
    assert sent.content.count(PASSAGE) == (PASSAGE in str(fields))
    return row, sent.content


async def scores(row, *replies):
    grader = graders.get("answer")()
    try:
        return [(await grader.grade(grader.expect(row), transcript(reply))).value for reply in replies]
    finally:
        await grader.aclose()


@pytest.mark.parametrize("name", MULTIPLE_CHOICE)
async def test_options_are_sent_once_with_letters_and_the_right_letter_passes(name):
    row, sent = only_row(MULTIPLE_CHOICE[name])
    listed = {line[3:]: line[0] for line in sent.splitlines() if line[1:3] == ". "}
    assert listed.keys() == {text for text in TEXTS if text.split("'")[0] in str(MULTIPLE_CHOICE[name])}
    assert [sent.count(text) for text in (Q, "Mercury", "Iron", "N/A", '"Answer: LETTER"')] == [1, 1, 1, 0, 1]
    assert await scores(row, f"Answer: {listed['Mercury']}", f"Answer: {listed['Iron']}") == [1, 0]


@pytest.mark.parametrize("name", OPEN)
async def test_an_open_question_is_sent_with_its_passage_and_takes_any_accepted_answer(name):
    fields, right, wrong = OPEN[name]
    assert await scores(only_row(fields)[0], right, wrong) == [1, 0]


def test_a_right_answer_with_its_own_column_lands_everywhere_and_stays_put_in_a_subset():
    rows = [MULTIPLE_CHOICE["SciQ"] | {"question": f"Question {n}?"} for n in range(200)]
    whole = [row.scenario for row in read("a.jsonl", lines(*rows)).rows]
    assert all(30 < sum(task.target == letter for task in whole) < 70 for letter in "ABCD")
    assert [row.scenario for row in read("a.jsonl", lines(*rows[:150:-1])).rows] == whole[:150:-1]


def test_every_row_of_squad_2_is_told_that_it_may_have_no_answer_and_none_of_squad_1():
    answered, unanswerable = OPEN["SQuAD"][0], OPEN["SQuAD 2"][0]
    told = ["unanswerable" in row.scenario.prompt for row in read("a.jsonl", lines(answered, unanswerable)).rows]
    assert told == [True, True]
    assert read("a.jsonl", lines(answered)).rows[0].scenario.prompt == f"{PASSAGE}\n\nWho built it?"


def test_mmlus_own_csv_has_no_header_even_where_an_option_is_a_columns_name():
    suite = read("a.csv", '"Pick one, please",Iron,Tin,Zinc,Lead,B\nA bus carries,input,target,tools,None,A\n')
    assert [(row.scenario.prompt, row.scenario.choices[0], row.scenario.target) for row in suite.rows] == [
        ("Pick one, please", "Iron", "B"),
        ("A bus carries", "input", "A"),
    ]


def test_a_question_with_one_option_is_still_multiple_choice():
    [row] = read("a.jsonl", lines({"question": Q, "options": ["Mercury"], "answer": "A"})).rows
    assert (row.scenario.choices, row.scenario.target) == (["Mercury"], "A")


def test_a_test_split_with_its_answers_withheld_has_no_targets():
    rows = [MULTIPLE_CHOICE["PIQA"] | {"label": -1}, MULTIPLE_CHOICE["HellaSwag"] | {"label": ""}]
    found = [(len(row.scenario.choices), row.scenario.target) for row in read("a.jsonl", lines(*rows)).rows]
    assert found == [(2, None), (4, None)]


@pytest.mark.parametrize("language", ["bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh"])
def test_mgsm_loads_as_published(language):
    path = public_data(f"mgsm/mgsm_{language}.tsv")
    published = [line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n")]
    rows = read_suite(Source.from_path(path)).rows
    assert len(rows) == 250
    assert [(row.scenario.prompt.count('"'), row.scenario.target) for row in rows] == [
        (question.count('"'), answer.strip()) for question, answer in published
    ]


@pytest.mark.parametrize(
    ("name", "size", "recorded"),
    [
        ("mmlu_pro/Meta-Llama-3-70B_5shots.jsonl.gz", 12_032, {"generated_text", "pred", "answer_index"}),
        ("bbh/code-davinci-002_cot.jsonl.gz", 6_511, {"prediction"}),
    ],
)
def test_rows_with_recorded_replies_load_without_sending_them(name, size, recorded):
    suite = read_suite(Source.from_path(public_data(name)))
    assert (len(suite.rows), recorded & suite.sent_columns) == (size, set())
    for row in suite.rows:
        assert recorded <= row.metadata.keys()
        assert isinstance(row.scenario.target, str)
        assert len(row.scenario.choices) == len(row.metadata.get("options", ()))
