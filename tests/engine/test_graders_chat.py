"""How the graders read an answer out of the prose, Markdown and LaTeX that chat models write."""

import time

import pytest

from evalhub.engine.grading.answers import TAIL
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.reading.expressions import Expressions
from evalhub.engine.grading.reading.reader import Reply, find_answer
from tests.support.values import grade, row, transcript

PUZZLE = {"numbers": [30, 100, 93], "target": 23}


def short(value):
    return str(value)[:40]


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ("**Final Answer:** After 4 weeks, he has saved **$120**.", "120"),
        ("Final answer: After 4 weeks, he has saved $120.", "120"),
        ("Answer: He saves $120 in 4 weeks.", "120"),
        ("Answer: It takes 3 hours to paint 2 walls.", "3"),
        ("Answer: **5** boxes hold 60 eggs.", "5"),
        ("Answer: She makes **$18** when she sells 9 eggs.", "18"),
        ("9 * 2 = 18\nAnswer: She makes $18. That is 9 eggs at $2.", "18"),
        ("Answer: She makes $18.\n\nShe sells 9 eggs at $2.", "18"),
        ("Final answer: She had 20 eggs which leaves 20 - 2 = 18.", "18"),
        ("Answer: She makes $18 (9 eggs).", "18"),
        ("The answer is $-5$.", "$-5"),
        ("Answer: 16 - 7 = 9 eggs are left.\n9 * 2 = 18 dollars.", "18"),
        ("The answer is 1. It took 2 steps.", "1"),
        ("#### 1. **Eggs left**\n16 - 7 = 9\n\n#### 2. **Money**\n9 * 2 = 18\n\nShe makes **$18**.", "18"),
        ("#### **2.** Money\nShe makes $18.", "18"),
        ("Answer:\n1. She has 9 eggs. So she makes $18.", "18"),
        ("Answer: 1. She has 9 eggs.\n2. She makes $18.", "18"),
        ("A: Janet has 16-3-4 = 9 eggs left. She makes 9*2 = 18 dollars.", "18"),
        ("Answer: Janet has 16 eggs and uses 7.\nShe sells 9 for $2 each, so she makes $18.", "18"),
        ("The answer is:\n\\[\n18\n\\]\nThis took 2 steps.", "18"),
        ("The answer is:\n$$\n9 \\times 2\n= 18\n$$\nThis took 2 steps.", "18"),
        ("Answer:\n```text\n18\n```\nThis took 2 steps.", "18"),
        (r"\boxed{2\frac{1}{2}}", "2.5"),
        ("The answer is -2 1/2 degrees.", "-2.5"),
        ("The area is 24 cm^2.", "24"),
        (r"The area is $24 \text{ cm}^{2}$.", "24"),
        (r"\boxed{90^\circ}", "90"),
        (r"\boxed{1.2 \times 10^3}", "1200"),
        (r"\boxed{2^{10}}", "1024"),
        (r"\boxed{10\ 000}", "10000"),
        ("It costs $1.5 million.", "1500000"),
        ("1500000", "1.5 million"),
        ("The answer is not 12. It is 15", "15"),
        ("It is 15, not 12.", "15"),
        ("The answer is 1/2 or 0.5.", "0.5"),
        ("The answer is 0.5 or 50%.", "0.5"),
        ("The answer is 120 minutes or 2 hours.", "120"),
    ],
    ids=short,
)
async def test_numeric_finds_the_answer_among_other_numbers(reply, target):
    result = await grade("numeric", target, reply)
    assert result.value == 1, result.reason


@pytest.mark.parametrize(
    "reply",
    [
        r"\boxed{2\sqrt{3}}",
        r"It is $2\sqrt{3}$.",
        r"\boxed{\sqrt{2}}",
        r"\boxed{2\pi}",
        r"It is \frac{\pi}{2}",
        r"\boxed{2^{3}}",
        r"\boxed{2 + 3}",
        "The answer is 2 or 3",
        "It is 2 apples, or 3 apples.",
        "The answer is not 2.",
        "The answer is 3 million.",
        "0^-2",
    ],
)
async def test_numeric_takes_no_part_of_an_expression_a_hedge_or_a_denial_for_the_answer(reply):
    assert (await grade("numeric", ["2", "3"], reply)).value == 0


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B\n\nOption A is wrong because it is in Spain.", "B"),
        ("**B**\n\nOption A is in Spain.", "B"),
        ("The correct option is B. Option A is a common misconception.", "B"),
        ("The correct choice is (B) Vitamin C.", "B"),
        ("(A) red or (B) green or (C) blue", None),
        ("Answer: A) red, B) green", None),
        ("The answer is A since the others are wrong.", "A"),
        ("Answer: C\n\nA: B cells make antibodies, so no.\nB: no.", "C"),
        ("Answer: C\nA: B. subtilis, no.\nB: no.", "C"),
        ("Answer: Option B, x = 2. Option A gives x = 3.", "B"),
        ("Answer: B\n\n#### Option A\nToo small.", "B"),
        ("A: B cells", "A"),
        ("A: (B) Paris", "B"),
        ("Q: Which?\nA: B", "B"),
        ("The answer is:\n\\[\n\\text{B}\n\\]\nUnlike C.", "B"),
        ("It is not B, it is C.", "C"),
        ("It is definitely not B.", None),
        ("It can't be option **B**.", None),
        ("It is not A or B.", None),
        ("B is incorrect.", None),
    ],
    ids=short,
)
async def test_choice_tells_the_pick_from_options_that_are_only_discussed(reply, letter):
    passing = [each for each in "ABC" if (await grade("choice", each, reply)).value]
    assert passing == ([letter] if letter else [])


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("So we reach $\\boxed{23}$.\n<answer>30 - (100 - 93)</answer>", 1),
        ("30 - (100 - 93) = 23\nThe answer is 23.", 1),
        ("30 - (100 - 93) = 23. The answer is **23**.", 1),
        ("The answer is:\n\\[\n30 - (100 - 93)\n\\]", 1),
        ("Answer:\n```\n30 - (100 - 93)\n```", 1),
        ("The answer is **30 - (100 - 93)**, which equals 23.", 1),
        ("With 30, 100 and 93, I get this: 30 - (100 - 93) equals 23.", 1),
        ("<answer>\n30 - (100 - 93) = 30 - 7 = 23\n</answer>", 1),
        ("30 - (100 - 93) = 23\nThe answer is 25.", 0),
        ("30 - (100 - 93)\n30 + 100 - 93\nThe answer is 23.", 0),
        ("\\boxed{30 + 100 - 93}\n<answer>30 - (100 - 93)</answer>", 0),
        ("The answer is 30 - (100 - 93) or 30 + 100 - 93", 0),
        ("Answer:\n```\n30 - (100 - 93)\n30 + 100 - 93\n```", 0),
    ],
    ids=short,
)
async def test_countdown_grades_the_one_expression_that_the_reply_settles_on(reply, score):
    result = await grade("countdown", PUZZLE, reply)
    assert result.value == score, result.reason


@pytest.mark.parametrize(
    ("target", "reply", "score"),
    [
        ("500", "1,500", 0),
        ("15", "15,000", 0),
        ("5", "x = -5", 0),
        ("5", "\u2212$5", 0),
        ("5", "It is .5", 0),
        (".5", "1.5", 0),
        ("-5", "10-5", 0),
        ("-5", "x = -5", 1),
        ("1,500", "It is 1,500, I think", 1),
        ("2", "1,2,3", 1),
        ("5", "pages 3-5", 1),
        ("5", "No.5", 1),
    ],
)
async def test_contains_finds_only_whole_numbers(target, reply, score):
    assert (await grade("contains", target, reply)).value == score


MATH = [
    (r"2\sqrt{3}", r"The answer is 2\sqrt{3}", 1),
    ("2", r"The answer is 2\sqrt{3}", 0),
    (r"2\sqrt{3}", "Work.\nAnswer: 2\\sqrt{3}", 1),
    (r"2\sqrt{3}", "Work.\n#### 2\\sqrt{3}", 1),
    (r"2\sqrt{3}", r"The answer is **2\sqrt{3}** metres, since 12 = 4 * 3.", 1),
    (r"2\sqrt{3}", "Its square is 12.\nSo the side is 2\\sqrt{3}.", 1),
    (r"\frac{\pi}{2}", "Work.\n<answer>\\frac{\\pi}{2}</answer>", 1),
    (r"\frac{\pi}{2}", "Take $x = 1$.\n<answer>$\\frac{\\pi}{2}$</answer>", 1),
    ("x^2+1", "The answer is:\n\\[\nx^2+1\n\\]\nThis took $2$ steps.", 1),
    ("18", "The answer is $18.", 1),
    ("p - q", "The answer is p - q.", 1),
    ("11111", r"The answer is $11,\! 111$.", 1),
    ("12", "The answer is not 12. It is 15", 0),
    ("5", "I first got \\boxed{4}. Wait, that is wrong.\nThe final answer is \\boxed{5}", 1),
    ("5", "Step 1 gives\n\\[\\boxed{2}\\]\nAdding 3:\n\\[\\boxed{5}\\]", 1),
    ("1,2", r"The roots are $x = \boxed{1}$ and $x = \boxed{2}$.", 1),
    ("5", r"It is \boxed{4} or \boxed{5}.", 0),
]


async def test_math_reads_undelimited_latex_and_only_the_boxes_that_end_the_reply():
    # One grader for all, because its process takes seconds to start.
    grader = graders.get("math")({"timeout": 60})
    try:
        results = [await grader.grade(grader.expect(row(target)), transcript(reply)) for target, reply, _ in MATH]
    finally:
        await grader.aclose()
    assert [(case, result.reason) for case, result in zip(MATH, results, strict=True) if result.value != case[2]] == []


@pytest.mark.parametrize("unit", ["1", " ", "\n", "*", "1,", "1 or ", "1)", "$", "\\[", "\\boxed{", "A: ", "not B or "])
async def test_a_runaway_reply_is_read_in_linear_time(unit):
    reply = f"<answer>1{unit * (TAIL // len(unit) - 20)}x"
    started = time.process_time()
    for name, target in [("numeric", "5"), ("choice", "C"), ("contains", "1"), ("countdown", PUZZLE)]:
        await grade(name, target, reply)
    await grade("answer", "Paris", reply)
    find_answer(Reply(reply), Expressions())
    assert time.process_time() - started < 10  # quadratic work would take minutes
