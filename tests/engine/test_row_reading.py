"""The general rules for options, passages, lists in cells, nested rows and images."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import digest
from evalhub.engine.formats import spool
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.rollouts.prompt import ASK_FOR_LETTER, build_messages, check_template_on
from tests.support.values import lines, read

METALS = ["Iron", "Mercury", "Tin"]
LISTED = "A. Iron\nB. Mercury\nC. Tin"
ASKED = {"question": "Which?", "choices": METALS, "answer": "B"}


@pytest.fixture(autouse=True)
def _rows_are_packed(monkeypatch):
    """As a large file's are, where a change to one would be lost."""
    monkeypatch.setattr(spool, "LOOSE", 1)


def suite_with(*answers, options=METALS, column="options", key="answer", **settings):
    rows = ({"question": f"Which? ({n})", column: options, key: answer} for n, answer in enumerate(answers))
    return read("a.jsonl", lines(*rows), **settings)


def targets(suite):
    return [row.scenario.target for row in suite.rows]


def sent(fields, template="", **settings):
    return build_messages(read("a.jsonl", lines(fields), **settings).rows[0], "", template)[-1].content


def test_an_answer_may_be_a_letter_in_any_dress_or_an_options_text():
    answers = ("B", "b", "(B)", "B)", "B. Mercury", "Option B", "Mercury", " mercury. ", ["A", "Tin"], [0, 1, 0])
    assert targets(suite_with(*answers)) == [*"BBBBBBBB", ["A", "C"], "B"]


@pytest.mark.parametrize(("answers", "letters"), [((1, 0, 2), "BAC"), ((1, 3, 2), "ACB"), (("1.0", "0.0"), "BA")])
def test_the_whole_file_decides_where_an_index_counts_from(answers, letters):
    suite = suite_with(*answers)
    assert (targets(suite), suite.notes) == (list(letters), [])


def test_an_index_that_agrees_with_another_column_needs_no_guess():
    row = {"question": "Which?", "options": METALS, "answer": 2, "answer_text": "Mercury"}
    suite = read("a.jsonl", lines(row))
    assert (targets(suite), suite.notes) == (["B"], [])


def test_mmlus_column_names_count_from_0_and_a_note_says_that_no_row_shows_it():
    rows = [ASKED | {"answer": 1}, {"question": "1 + 1?", "choices": ["0", "1", "3", "2"], "answer": 3}]
    suite = read("a.jsonl", lines(*rows))
    assert targets(suite) == ["B", "D"]
    assert "counted from 0, but no row shows" in suite.notes[0]
    assert "--target-is index1" in suite.notes[0]


def test_a_base_that_cannot_be_told_is_refused_until_the_user_or_the_file_says():
    with pytest.raises(InputError, match=r"no row shows which. Say which: --target-is index0 or --target-is index1"):
        suite_with(1, 2)
    assert targets(suite_with(1, 2, target_is="index1")) == ["A", "B"]
    document = {"target_is": "index0", "rows": [{"input": "Which?", "options": METALS, "target": 1}]}
    assert targets(read("a.json", json.dumps(document))) == ["B"]


def test_numbers_that_are_options_texts_are_not_taken_for_indices():
    assert targets(suite_with(2, 12, options=["12", "3", "2"])) == ["C", "A"]
    guessed = suite_with("3", options=["2", "3", "4"])
    assert (targets(guessed), "read as options' texts" in guessed.notes[0]) == (["B"], True)
    assert targets(suite_with("1", "0", options=["1", "0"], key="answer_index")) == ["B", "A"]
    with pytest.raises(InputError, match="--target-is text"):
        suite_with(2, options=["2", "3", "4"], column="choices")


def test_letters_that_are_options_texts_are_decided_by_the_file():
    assert targets(suite_with("A", "AB", options=["O", "A", "B", "AB"])) == ["B", "D"]
    assert targets(suite_with("A", "D", options=["O", "A", "B", "AB"])) == ["A", "D"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answer": "E"}, 'line 2: the answer "E" names none of the 3 options'),
        ({"answer": "A, F"}, "line 2: .*names none.*--column choices=none"),
        ({"answer": 3}, r"3 \(line 2\) rules out positions counted from 0; 0 \(line 1\) rules out"),
        ({"choices": "red, green"}, 'line 2: "choices" cannot be split'),
        ({"choices": "['a' 'b' ... 'z']"}, 'line 2: "choices" cannot be split'),
        ({"choices": list(range(27))}, "27 options"),
    ],
)
def test_options_or_answers_that_cannot_be_read_are_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        read("a.jsonl", lines(ASKED | {"answer": 0}, ASKED | fields))


def test_the_user_can_name_the_options_and_the_passage_or_turn_them_off():
    row = {"question": "Which?", "x": "Iron", "y": "Tin", "text": "Read me.", "context": "Not me.", "answer": "Tin"}
    prompt = sent(row, columns={"choices": "x, y", "context": "text"})
    assert prompt == f"Read me.\n\nWhich?\n\nA. Iron\nB. Tin\n\n{ASK_FOR_LETTER}"
    assert sent(ASKED | {"context": "Not me."}, columns={"choices": "none", "context": "none"}) == "Which?"


@pytest.mark.parametrize(
    "fields",
    [
        {"input": "Add a and b.", "a": 1, "b": 1, "target": "2"},
        {"input": "Hi", "options": {"verbose": True, "fast": False}, "target": "Hello"},
        {"input": "Where?", "answer1": "UK", "answer2": "Britain", "target": "UK"},
        {"input": "Which? (A) Iron (B) Mercury (C) Tin", "choices": METALS, "target": "(B)"},
        {"input": "The mill is old and red. What colour?", "context": "The mill is old and red.", "target": "red"},
        {"input": "Who?", "passage": "It was Ann.", "quote": "It was Ann.", "target": "Ann"},
        {"input": '{"x": 1}', "target": "['a', 'b']"},
        {"input": "As JSON?", "target": {"text": "hi", "value": 1}},
    ],
)
def test_a_row_that_needs_nothing_added_keeps_its_hash(fields):
    stored = {"input": [{"role": "user", "content": fields["input"]}], "target": fields["target"]}
    assert read("a.jsonl", lines(fields)).rows[0].scenario.digest == digest(stored | {"tools": [], "world": None})


@pytest.mark.parametrize(
    ("template", "wanted"),
    [
        ("", f"Text.\n\nWhich?\n\n{LISTED}\n\n{ASK_FOR_LETTER}"),
        ("Q: {input} Go.", f"Q: Text.\n\nWhich?\n\n{LISTED} Go."),
        ("{input} {choices}", f"Text.\n\nWhich? {LISTED}"),
        ("{options}\n{question}\n<{context}>", f"{LISTED}\nWhich?\n<Text.>"),
        ("{input} (A) {A} (B) {B} (C) {C}", "Text.\n\nWhich? (A) Iron (B) Mercury (C) Tin"),
        (r"{input} \frac{a}{b}", f"Text.\n\nWhich?\n\n{LISTED} \\frac{{a}}{{b}}"),
        ("{context}", f"Text.\n\n{LISTED}"),
    ],
)
def test_options_and_passages_are_sent_once_whatever_the_template_places(template, wanted):
    assert sent(ASKED | {"context": "Text."}, template) == wanted


def test_options_that_the_question_lists_are_not_sent_again():
    row = ASKED | {"question": "Which?\na) Iron\nb) Mercury\nc) Tin", "answer": "Tin"}
    assert sent(row) == f"{row['question']}\n\n{ASK_FOR_LETTER}"
    assert sent(ASKED | {"question": "Iron, Mercury or Tin?"}).count(LISTED) == 1


def test_a_template_reaches_into_a_metadata_object():
    suite = read("a.csv", 'input,metadata\nHello,"{""lang"": ""fr""}"\n')
    assert check_template_on("{input} in {lang}", suite.rows, "a.csv") == []
    assert build_messages(suite.rows[0], "", "{input} in {lang}")[0].content == "Hello in fr"
    assert sent({"input": "Hello", "metadata": {"lang": "fr"}}, "{input} in {lang}") == "Hello in fr"


def test_a_passage_is_sent_without_the_labels_beside_it_and_other_prose_is_pointed_out():
    context = {"contexts": ["One.", "Two."], "reasoning_required_pred": ["y", "e", "s"]}
    assert sent({"question": "So?", "context": context}) == "One.\n\nTwo.\n\nSo?"
    assert sent({"instruction": "Translate.", "input": "Hund"}) == "Translate.\n\nHund"
    assert sent({"instruction": "Say hi.", "input": ""}) == "Say hi."
    prose = "The mill was built in 1820 by a cooper."
    [note] = read("a.jsonl", lines({"question": "Who?", "text": prose, "solution": prose, "answer": "x"})).notes
    assert note.startswith("Sent only if a template places them: text. ")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("['Netherlands', 'Holland']", ["Netherlands", "Holland"]),
        ('["Britain", "UK"]', ["Britain", "UK"]),
        ("['a' \"b's\"\n 'caf\\xe9']", ["a", "b's", "café"]),
        ("[np.str_('a'), np.int64(3)]", ["a", 3]),
        ('{"x": 1, "y": [1.50, null]}', {"x": 1, "y": [1.5, None]}),
        ("{'x': True}", {"x": True}),
        ("[2, -2]", [2, -2]),
        *((text, text) for text in ("[ ]", "( )", "{ }", "[]", "] ]", "[2, 5)", "[0-9]+", "{1, 2}", "[ [ ] ]", "[x]")),
    ],
)
def test_a_cell_is_the_same_task_as_its_value_in_json_lines(cell, value):
    in_csv = read("a.csv", 'input,target\nWell?,"{}"\n'.format(cell.replace('"', '""'))).rows[0].scenario
    assert in_csv.digest == read("a.jsonl", lines({"input": "Well?", "target": value})).rows[0].scenario.digest


def test_numbers_in_brackets_are_text_among_texts_or_when_the_user_says():
    assert targets(read("a.csv", 'input,target\na,"[1, 2]"\nb,7\n')) == ["[1, 2]", "7"]
    assert targets(read("a.csv", 'input,target\na,"[1, 2]"\n', target_is="text")) == ["[1, 2]"]
    assert "--target-is text" in read("a.csv", 'input,target\na,"[1, 2]"\n').notes[0]
    assert structure_in("[" * 100_000) == "[" * 100_000


@pytest.mark.parametrize(
    "fields",
    [
        {"input": {"question": "Two plus two?"}, "output": {"answer": "4"}},
        {"inputs": {"text": "Two plus two?"}, "outputs": {"output": "4"}},
        {"input": {"messages": [{"role": "user", "content": "Two plus two?"}]}, "expected": {"answer": 4}},
        {"input": {"role": "user", "content": "Two plus two?"}, "target": "4"},
        {"input": "[{'role': 'user', 'content': 'Two plus two?'}]", "target": "4"},
    ],
)
def test_a_nested_input_and_its_answer_are_read(fields):
    task = read("a.jsonl", lines(fields)).rows[0].scenario
    assert (task.prompt, task.target) == ("Two plus two?", "4")


def test_a_nested_key_that_is_not_sent_is_pointed_out_and_can_be_chosen():
    row = {"input": {"question": "Translate.", "word": "Hund"}, "target": "dog"}
    assert "places them: word." in read("a.jsonl", lines(row)).notes[0]
    assert sent(row, columns={"context": "word"}) == "Hund\n\nTranslate."


def test_a_table_of_questions_needs_no_header_and_keeps_its_quotation_marks():
    suite = read("a.tsv", '"Zwei", sagt er, plus drei?\t5\nWas ist "vier mal zwei\t8\nWas ist das?\ttarget\n')
    assert [row.scenario.prompt for row in suite.rows][:2] == ['"Zwei", sagt er, plus drei?', 'Was ist "vier mal zwei']
    assert (targets(suite), "no header row" in suite.notes[-1]) == (["5", "8", "target"], True)
    with pytest.raises(InputError, match=r"there is no input.*Found: Frage, Antwort"):
        read("a.tsv", "Frage\tAntwort\nZwei plus drei?\t5\n")
    assert len(read("a.csv", "Exported by the team,2024\ninput,target\nWell?,5\n").rows) == 1


def test_in_bfcls_irrelevance_set_the_right_answer_is_no_call():
    row = {"question": [[{"role": "user", "content": "Name a colour."}]], "function": [{"name": "add"}]}
    suite = read("a.json", lines(row | {"id": "irrelevance_0"}, row | {"id": "live_relevance_0"}))
    assert (targets(suite), suite.grader) == ([[], None], "function-call")


def test_an_answer_file_may_give_options_by_their_index():
    answers = lines({"id": "a", "answer": 0})
    assert targets(read("a.jsonl", lines({"id": "a", "input": "Which?", "options": METALS}), answers)) == ["A"]


def test_an_image_column_that_is_empty_or_turned_off_is_no_obstacle():
    assert sent({"input": "What?", "image": "", "images": []}) == "What?"
    assert sent({"input": "What?", "image": "python:3.11"}, columns={"image": "none"}) == "What?"


def test_decoding_leaves_a_code_fence_in_place():
    assert decode(b"```python\r\nprint(1)\r\n```\r\n", "", []) == "```python\nprint(1)\n```\n"
