"""Reading multi-turn rows."""

import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import suite_document
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.grader import graders
from tests.support.needs import public_data
from tests.support.values import lines, read

TURNS = ["Name a prime.", "And the next?"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines({"turns": TURNS})),
        ("a.jsonl", lines({"prompt": TURNS})),
        ("a.jsonl", lines({"input": None, "Turns": [{"role": "user", "content": text} for text in TURNS]})),
        ("a.jsonl", lines({"input": TURNS[0], "world": {"kind": "turns", "turns": TURNS[1:]}})),
        ("a.csv", "id,turns\n1,['Name a prime.' 'And the next?']\n"),
        ("a.yaml", "- turns:\n  - Name a prime.\n  - And the next?\n"),
    ],
)
def test_every_form_of_a_multi_turn_row_is_the_same_task(name, content):
    [row] = read(name, content).rows
    assert ([row.scenario.prompt, *row.scenario.later_turns], row.metadata) == (TURNS, {})
    assert row.scenario.digest == read("b.jsonl", lines({"turns": TURNS})).rows[0].scenario.digest


def test_a_single_turn_is_the_same_task_as_a_plain_input():
    one, other = read("a.jsonl", lines({"turns": TURNS[:1]}, {"input": TURNS[0]})).rows
    assert one.scenario.digest == other.scenario.digest


@pytest.mark.parametrize(
    ("values", "sent", "note"),
    [
        ({"question": "Well?", "turns": 3}, ["Well?"], ""),
        ({"question": "Well?", "turns": TURNS}, ["Well?"], "--column input=turns"),
        ({"input": json.dumps(TURNS)}, [json.dumps(TURNS)], 'name the column "turns"'),
        ({"input": [{"role": "user", "content": text} for text in TURNS]}, TURNS, ""),
    ],
)
def test_a_row_with_an_input_of_its_own_is_one_turn(values, sent, note):
    suite = read("a.jsonl", lines(values))
    [row] = suite.rows
    assert ([message.content for message in row.scenario.input], row.scenario.world) == (sent, None)
    assert (row.metadata.get("turns"), note in " ".join(suite.notes)) == (values.get("turns"), True)


def test_options_and_a_passage_go_with_the_first_turn_and_survive_an_export():
    values = {"turns": ["Which is red?", "Sure?"], "choices": ["Sky", "Rose"], "answer": "B", "context": "Roses are."}
    suite = read("a.jsonl", lines(values))
    scenario = suite.rows[0].scenario
    assert (scenario.question, scenario.later_turns) == ("Roses are.\n\nWhich is red?\n\nA. Sky\nB. Rose", ["Sure?"])
    assert read("b.json", json.dumps(suite_document(suite))).rows[0].scenario == scenario


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        (["Hello.", " "], r'"turns" has an empty turn \(2\)'),
        (["Hello.", None], r'"turns" has an empty turn \(2\)'),
        ([], '"turns" is empty'),
        ('["Hello.", "Well?"] too', '"turns" is not a list'),
        (["Hello."] * 101, "101 turns, and the limit is 100"),
        (["Hello.", ["Well?"]], "not a message"),
    ],
)
def test_faulty_turns_are_refused_with_their_place(turns, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        read("a.jsonl", lines({"turns": TURNS}, {"turns": turns}))


def test_mt_benchs_questions_load_as_published():
    rows = read_suite(Source.from_path(public_data("mt_bench/question.jsonl"))).rows
    expected = [graders.get("mt-bench")().expect(row) for row in rows]
    assert (len(rows), rows[0].id, {each.turns for each in expected}) == (80, "81", {2})
    assert sum(any(each.references) for each in expected) == 39
    assert not any(row.scenario.choices or row.scenario.target for row in rows)
