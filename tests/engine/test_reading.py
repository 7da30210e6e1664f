"""How a reply's final answer is found. The cases in tests/fixtures/graders are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.reasoning import ends_in_thinking, split_thinking
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.grading.checkers.by_target import kind_of
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.voting import classes_of
from tests.support.values import grade, row, transcript

CASES = Path(__file__).parents[1] / "fixtures" / "graders"
METALS = ["Iron", "Mercury", "Tin", "Zinc"]


def answered(question, reply, target, choices=(), stop_reason="stop"):
    target = json.dumps(target) if isinstance(target, int | float) else target
    scenario = Scenario([Message("user", question)], target, choices=list(choices))
    asked = {"message": Message("user", scenario.question).to_dict()}
    said = {"message": Message("assistant", reply).to_dict(), "stop_reason": stop_reason}
    return Row("1", scenario), Transcript(
        [Event(1, Kind.MESSAGE, "user", asked), Event(2, Kind.MODEL_CALL, "agent", said)]
    )


async def by_default(*case, **more):
    task, said = answered(*case, **more)
    grader = graders.get("answer")()
    return await grader.grade(grader.expect(task), said)


async def test_every_recorded_case_gets_its_score_from_its_own_grader_and_from_the_default():
    cases = [
        json.loads(line) for path in sorted(CASES.glob("*.jsonl")) for line in path.read_text().split("\n") if line
    ]
    made = {name: graders.get(name)() for name in {case["grader"] for case in cases}}
    wrong = []
    try:
        for case in cases:
            task, said = answered(case["input"], case["output"], case["target"], case.get("choices", ()))
            for name in {case["grader"], "answer" if case["grader"] in ("choice", "numeric", "math") else None} - {
                None
            }:
                result = await made[name].grade(made[name].expect(task), said)
                if result.value != case["expected"]:
                    wrong.append((name, case["output"], case["target"], result.reason))
    finally:
        for grader in made.values():
            await grader.aclose()
    assert wrong == []
    assert len(cases) >= 1300


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        *((target, "choice") for target in ("B", "(C)")),
        *((target, "number") for target in ("42", "-3.5", "2,125", "025", "3/4", "$18", "25%", "5 km", "4.5e33")),
        *((target, "expression") for target in (r"\frac{\sqrt{3}}{2}", "x^2 + 1", "(2, 3)", "p - q", "2x", "3√2")),
        *((target, "boolean") for target in ("Yes", "false")),
        *((target, "text") for target in ("Paris", "n/a", "2024-01-05", "1990s", "H2O", "R2-D2", "] )", "C++")),
        *((target, "text") for target in ("3 Musketeers", "4th of July", r"C:\Users\ana", "10:30", "1.2.3")),
        ("1, 2, 3", "sequence"),
        ({"x": 1}, "json"),
    ],
)
def test_the_default_grader_takes_each_row_by_its_own_target(target, kind):
    assert kind_of(row(target)) == kind


@pytest.mark.parametrize(
    ("reply", "target", "choices", "words"),
    [
        ("Step 1 gives 18 eggs.\nThe answer is **18** dollars.", "18", (), "18"),
        ("Es sind 70 000 Euro.", "70000", (), "70 000"),
        ("A is solid. So the answer is (B).", "B", METALS, "B"),
        ("It is mercury, of course.", "B", METALS, "mercury"),
        ("The capital of France is Lyon.", "Paris", (), "Lyon"),
        ('{"why": "7 is prime", "answer": "7"}', "7", (), "7"),
    ],
)
async def test_the_verdict_says_which_words_were_read(reply, target, choices, words):
    read = (await by_default("Well?", reply, target, choices)).details["read"]
    assert read == {"words": words, "start": reply.rindex(words)}


@pytest.mark.parametrize(
    ("reply", "target", "mistake"),
    [
        ("I do not know.", "Paris", "no_answer"),
        ("Paris or Lyon.", "Paris", "no_answer"),
        ("It is Lyon.", "Paris", "wrong_answer"),
        ("12 or 15", "12", "no_answer"),
        ("15", "12", "wrong_answer"),
        ("", "B", "no_answer"),
    ],
)
async def test_a_reply_with_no_single_answer_is_told_from_a_wrong_one(reply, target, mistake):
    result = await by_default("Well?", reply, target)
    assert (result.value, result.mistake) == (0, mistake)


async def test_working_that_the_token_limit_cut_off_has_no_answer():
    working = "She has 16 eggs. She eats 7 of them. That leaves 9. Each sells for"
    assert (await by_default("Well?", working, "9", stop_reason="length")).mistake == "no_answer"
    assert (await by_default("Well?", f"The answer is 9. {working}", "9", stop_reason="length")).value == 1


async def test_a_restated_question_is_not_taken_for_a_new_one():
    question = "A jar has 4 red and 3 blue beads. How many beads are there?"
    reply = "There are 4 red beads.\n\nQuestion: How many beads are there?\nAnswer: 7"
    assert (await by_default(question, reply, "7")).value == 1


async def test_the_default_grader_takes_the_options_of_the_others():
    assert (await grade("answer", "3.14", "3.1416", tolerance=0.01)).value == 1
    assert (await grade("answer", "Paris", "paris", case_sensitive=True)).value == 0


@pytest.mark.parametrize(
    ("target", "choices", "replies"),
    [
        ("B", METALS, ["Answer: B", "It is mercury.", "Answer: C", "No idea."]),
        ("7", (), ["The answer is 7.0", "seven", "8", "No idea."]),
        ("Paris", (), ["The capital is Lyon.", "**lyon**", "Paris", "No idea."]),
    ],
)
async def test_a_vote_reads_answers_as_the_grader_does(target, choices, replies):
    cases = [answered("Which is it?", reply, target, choices) for reply in replies]
    reader = graders.get("answer")().reader_for(cases[0][0])
    assert await classes_of([said for _, said in cases], reader) == [0, 0, 2, None]


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>hm</think>\n4", "hm", "4"),
        ("[THINK]hm[/THINK]4", "hm", "4"),
        ("<thinking>\nhm\n</thinking>\n\n4", "hm", "4"),
        ("hm</think>4", "hm", "4"),
        ("<think>hm, 4", "hm, 4", ""),
        ("<think>a</think>\n<think>b</think>4", "a\n\nb", "4"),
        ("Sure.\n<thinking>hm</thinking>\n4", "hm", "Sure.\n\n4"),
        ("<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>4", "hm", "4"),
        ("End it with `</think>`.", "", "End it with `</think>`."),
        ("Use the <think> tag.", "", "Use the <think> tag."),
        ("```\n<think>x</think>\n```", "", "```\n<think>x</think>\n```"),
    ],
)
def test_reasoning_is_split_off_unless_the_reply_only_speaks_of_its_tags(text, reasoning, answer):
    assert split_thinking(text) == (reasoning, answer)
    assert transcript(text).output == answer


def test_a_reply_to_a_prompt_that_opened_the_reasoning_starts_inside_it():
    assert ends_in_thinking("<|im_start|>assistant\n<think>\n")
    assert split_thinking("It may be 4", opened=True) == ("It may be 4", "")
