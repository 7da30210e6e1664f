"""Published files, as published, against their published answers."""

import asyncio
import json

import pytest

from evalhub.engine.formats.suites import answers_beside, read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.grader import graders
from tests.support.needs import public_data
from tests.support.values import transcript

SYSTEMS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


def load(name):
    path = public_data(name)
    answers = answers_beside(path)
    return read_suite(Source.from_path(path), answers=answers and Source.from_path(answers))


@pytest.mark.parametrize(
    ("name", "rows", "grader"),
    [
        ("gsm8k/test.jsonl", 1319, "numeric"),
        ("math/math500_test.jsonl", 500, "math"),
        ("countdown/cd3_test.jsonl", 256, "countdown"),
        ("bfcl/simple_python.jsonl", 400, "function-call"),
    ],
)
def test_a_data_set_loads_with_targets_that_its_grader_can_use(name, rows, grader):
    suite = load(name)
    assert (len(suite.rows), suite.grader) == (rows, grader)
    assert all(graders.get(grader)().expect(row) for row in suite.rows)


async def test_numeric_agrees_with_every_published_gsm8k_label():
    grader = graders.get("numeric")()
    pairs = [
        ((await grader.grade(grader.expect(row), transcript(given["solution"]))).value, given["is_correct"])
        for row in load("gsm8k/example_model_solutions.jsonl").rows
        for given in map(row.metadata.get, SYSTEMS)
    ]
    assert sum(score == label for score, label in pairs) == len(pairs) == 5276


@pytest.mark.parametrize(
    ("name", "column", "published"),
    [
        ("mmlu_pro/Meta-Llama-3-70B_5shots.jsonl.gz", "generated_text", 0.520),
        ("bbh/code-davinci-002_cot.jsonl.gz", "prediction", 0.740),
    ],
)
async def test_the_default_grader_gives_recorded_replies_their_published_score(name, column, published):
    grader, rows = graders.get("answer")(), load(name).rows
    scores = [(await grader.grade(grader.expect(row), transcript(row.metadata[column]))).value for row in rows]
    await grader.aclose()
    assert sum(scores) / len(rows) == pytest.approx(published, abs=0.002)


async def test_math_accepts_every_math500_solution_for_its_own_answer():
    grader = graders.get("math")({"timeout": 60})
    rows = load("math/math500_test.jsonl").rows
    try:
        results = await asyncio.gather(
            *(grader.grade(grader.expect(row), transcript(row.metadata["solution"])) for row in rows)
        )
    finally:
        await grader.aclose()
    assert sum(result.value for result in results) == 500


def first_accepted(value):
    if isinstance(value, dict):
        options = {
            key: [o for o in (item if isinstance(item, list) else [item]) if o != ""] for key, item in value.items()
        }
        return {key: first_accepted(items[0]) for key, items in options.items() if items}
    return [first_accepted(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", ["simple_python", "multiple", "parallel"])
async def test_function_call_accepts_bfcls_answers_and_not_an_extra_argument(name):
    grader = graders.get("function-call")()
    for row in load(f"bfcl/{name}.jsonl").rows:
        calls = [(tool, first_accepted(values)) for call in row.scenario.target[::-1] for tool, values in call.items()]
        assert (await grader.grade(grader.expect(row), transcript("", calls))).value == 1, row.id
        calls[0][1]["invented"] = 1
        assert (await grader.grade(grader.expect(row), transcript("", calls))).mistake == "wrong_parameter"
        assert '"type": "dict"' not in json.dumps([tool.parameters for tool in row.scenario.tools])
