"""Which columns are options or passages, and which only look so."""

import pytest

from evalhub.engine.formats.rows import NOT_OPTIONS
from evalhub.engine.grading.grader import graders
from evalhub.engine.rollouts.prompt import ASK_FOR_LETTERS, build_messages
from tests.support.traces import rollouts_in, saved
from tests.support.values import lines, read, transcript

CITIES = ["Rome", "Paris", "Oslo"]


def scenario_of(**fields):
    return read("a.jsonl", lines({"question": "Which?"} | fields)).rows[0].scenario


@pytest.mark.parametrize(
    "fields",
    [
        {"answers": CITIES, "correct_answer": "Paris"},
        {"answers": CITIES, "correct_index": 1},
        {"answers": CITIES, "answer": "B"},
        {"possible_answers": CITIES, "label": 1},
        {"answers": dict(zip("ABC", CITIES, strict=True)), "correct": "B"},
        {"candidates": CITIES, "answer": "Paris"},
        *(
            {header.format(mark): city for mark, city in zip(marks, CITIES, strict=True)} | {"answer": "B"}
            for header, marks in [
                ("{})", "ABC"),
                ("({})", "ABC"),
                ("{}.", "ABC"),
                ("Option ({})", "ABC"),
                ("{}", "123"),
            ]
        ),
    ],
)
def test_options_are_found(fields):
    scenario = scenario_of(**fields)
    assert (scenario.choices, scenario.target) == (CITIES, "B")


@pytest.mark.parametrize(
    ("fields", "target"),
    [
        ({"answers": ["USA", "America"]}, ["USA", "America"]),
        ({"answers": ["USA", "America"], "answer": "USA"}, "USA"),
        ({"alternatives": ["USA", "America"], "answer": "USA"}, "USA"),
        ({"a": 1, "b": 2, "c": 3, "d": 4, "answer": 10}, "10"),
    ],
)
def test_other_spellings_and_operands_are_not_options(fields, target):
    scenario = scenario_of(**fields)
    assert (scenario.choices, scenario.target) == ([], target)


def test_a_suite_says_when_its_answers_name_nothing_in_its_options():
    [note] = read("a.jsonl", lines({"question": "Which?", "candidates": CITIES, "answer": "Bern"})).notes
    assert note.startswith(f"{NOT_OPTIONS} candidates.")


@pytest.mark.parametrize(("question", "answer"), [("Select all primes.", ["A", "C"]), ("Primes?", "A,C"), ("?", "AC")])
async def test_a_question_with_several_right_options_needs_them_all(question, answer):
    [row] = read("a.jsonl", lines({"question": question, "choices": ["2", "4", "5", "6"], "answer": answer})).rows
    assert build_messages(row)[-1].content.endswith(ASK_FOR_LETTERS)
    right = ["Answer: A, C", "Answer: **C** and **A**", "Answer: AC", "Answer: A. 2, C. 5", "A and C are prime."]
    wrong = ["Answer: A", "Answer: A or C", "Answer: A, B, C", "Answer: not A, C", "I do not know."]
    grader = graders.get("answer")()
    passing = [reply for reply in right + wrong if (await grader.grade(grader.expect(row), transcript(reply))).value]
    assert passing == right


@pytest.mark.parametrize(
    ("fields", "prompt"),
    [
        ({"context": {"user": 7, "expected_answer": "tin"}}, '{"user": 7}\n\nWhich?'),
        ({"body": "tin"}, "Which?"),
        ({"context": 4096, "document": "contract.pdf"}, "Which?"),
        ({"premise": "Ann sleeps.", "hypothesis": "She runs."}, "Ann sleeps.\n\nShe runs.\n\nWhich?"),
    ],
)
def test_a_passage_is_sent_without_the_answer(fields, prompt):
    assert scenario_of(answer="tin", **fields).prompt == prompt


def test_json_that_the_model_is_to_read_is_sent_whole():
    text = '{"query": "weather in Oslo", "user": "bob"}'
    assert scenario_of(question=text).prompt == text


def test_imported_rows_have_the_scenarios_of_a_suite_whatever_was_retrieved(tmp_path):
    rows = [{"context": f"{name} has tin.", "question": "What?", "target": "tin"} for name in ("Ann", "Bo")]
    found = rollouts_in(saved(tmp_path, [row | {"output": "tin", "retrieved_contexts": ["Tin."]} for row in rows]))
    in_suite = [row.scenario.digest for row in read("a.jsonl", lines(*rows)).rows]
    assert [rollout.row.scenario.digest for rollout in found] == in_suite


@pytest.mark.parametrize(("column", "targets", "scored"), [([2, 1], ["C", "B"], False), ([0, 1], [None, None], True)])
def test_an_imported_correct_column_is_the_right_option_or_a_score(tmp_path, column, targets, scored):
    rows = [{"question": f"{n}?", "choices": CITIES, "correct": n, "output": "A"} for n in [*column, 0]]
    found = rollouts_in(saved(tmp_path, rows))[:2]
    assert [(each.row.scenario.target, bool(each.scores)) for each in found] == [(each, scored) for each in targets]


def test_an_imported_list_is_one_reply_where_the_target_is_a_list(tmp_path):
    assert len(rollouts_in(saved(tmp_path, [{"input": "Primes?", "target": "2, 3, 5", "output": [2, 3, 7]}]))) == 1


def test_an_imported_target_beside_decimal_commas_is_read_as_a_suites_is(tmp_path):
    (path := tmp_path / "a.csv").write_text(text := "input;target;output\nHalf of 7?;3,5;x\nHow many?;12.500;x\n")
    in_suite = [row.scenario.target for row in read("a.csv", text).rows]
    assert [rollout.row.scenario.target for rollout in rollouts_in(path)] == in_suite == ["3.5", "12500"]
