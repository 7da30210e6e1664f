"""The graders f1, pattern and mmmu, and the numbers of MGSM's languages, on replies as chat models write them."""

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from tests.engine.test_reading import METALS, answered

FIRST_LETTER = {"pattern": r"answer is \(?([A-J])\b", "match": "first"}
LAST_WORDS = {"pattern": "the answer is (.*)"}
OPTIONS = "Which is liquid?\nOptions:\n(A) Iron\n(B) Mercury\n(C) Tin"


async def graded(name, settings, *case, **more):
    task, said = answered(*case, **more)
    grader = graders.get(name)(settings)
    return await grader.grade(grader.expect(task), said)


@pytest.mark.parametrize(
    ("style", "reply", "target", "f1", "exact"),
    [
        ("squad", "The Denver Broncos.", ["Denver Broncos"], 1, 1),
        ("squad", "Broncos", ["Denver Broncos", "the Broncos team won"], 2 / 3, 0),
        ("squad", "new new york", "New York", 0.8, 0),
        ("squad", "The passage names two teams.\n\n**Answer:** Denver Broncos", "Denver Broncos", 1, 1),
        ("squad", "It says so.\n**Answer: O\u2019Neil**", "O\u2019Neil", 1, 1),
        ("squad", r"So \boxed{\text{Denver Broncos}}", "Denver Broncos", 1, 1),
        ("squad", "Paris\n\nQuestion: And Spain?\nAnswer: Madrid", "Paris", 1, 1),
        ("squad", "The question is unanswerable from the passage.", "unanswerable", 1, 1),
        ("squad", "It is not unanswerable", "unanswerable", 0, 0),
        ("squad", "Answer: unanswerable", "Paris", 0, 0),
        ("squad", "", "unanswerable", 0, 0),
        ("drop", "new new york", "New York", 1, 0),
        ("drop", "3 + 9.5 = 12.5\nAnswer: 12.5%.", "12.5", 1, 1),
        ("drop", "125", "12.5", 0, 0),
        ("drop", "Answer: 1,200.0", "1200", 1, 1),
        ("drop", "Answer: 25 yards", "24-yard", 0, 0),
        ("drop", "Answer: 25 yards", "24 yards", 0, 0),
        ("drop", "Answer: 24 yards", "24", 0.67, 0),
        ("drop", "Answer: Jones; Smith", [["Smith", "Jones"]], 1, 1),
        ("drop", "Answer: Jones and Smith", [["Smith", "Jones"]], 1, 1),
        ("drop", "Answer:\n- Jones\n- Smith", [["Smith", "Jones"]], 1, 1),
        ("drop", "- Answer: Smith\n- Confidence: high", "Smith", 1, 1),
        ("drop", "Answer: Smith", [["Smith", "Jones"]], 0.5, 0),
        ("drop", "Answer: Al Smith; Lee; Jones", [["Smith", "Jones"], "Kim"], 0.56, 0),
        ("drop", "Answer: Trinidad and Tobago", "Trinidad and Tobago", 1, 1),
        ("drop", ";", "Smith", 0, 0),
    ],
)
async def test_f1_is_the_overlap_with_the_best_accepted_answer(style, reply, target, f1, exact):
    result = await graded("f1", {"style": style}, "Who won?", reply, target)
    assert (result.value, result.metrics) == (pytest.approx(f1), {"exact_match": (exact, 1)})


@pytest.mark.parametrize("target", [[], [""], [[]], [["a", ["b"]]], {"text": "a"}])
async def test_f1_refuses_a_target_that_holds_no_answer(target):
    with pytest.raises(ValueError, match="list of accepted answers"):
        await graded("f1", {}, "Who won?", "a", target)


@pytest.mark.parametrize(
    ("reply", "mistake"),
    [
        ("The answer is (B).\n\nQuestion: Next?\nThe answer is (C).", ""),
        ("The answer is (C). No, the answer is (B).", "wrong_answer"),
        ("Iron is solid. The answer is **(B)**.", ""),
        ("Iron is solid. The answer is (**B**).", ""),
        ("Iron is solid. **The answer is: B**", ""),
        ("Iron is solid.\n\nThe answer is $\\boxed{\\text{B}}$", ""),
        ("(A) is solid.\n\nAnswer: B", ""),
        ("Answer: B\n\nIron is solid, so (A) is out.", ""),
        ("The answer is Absolutely clear.\nAnswer: B", ""),
        ("B", ""),
        ("B. Mercury", ""),
        ("Iron is solid.\nAnswer: B or C", "no_answer"),
        ("Mercury melts at -39.\nTin melts at 232.\nThe answer is (", "no_answer"),
        ("I do not know.", "no_answer"),
    ],
)
async def test_pattern_reads_the_first_letter_or_else_a_marked_answer(reply, mistake):
    result = await graded("pattern", FIRST_LETTER, "Which is liquid?", reply, "B", METALS)
    assert (result.value, result.mistake) == (not mistake, mistake)


@pytest.mark.parametrize(
    ("reply", "target", "score"),
    [
        ("So the answer is (B) Mercury.", "(B)", 1),
        ("So the answer is **B**.", "(B)", 1),
        ("So the answer is Mercury.", "(B)", 1),
        ("So the answer is (A) or (B).", "(B)", 0),
        ("At first the answer is unclear.\n\nAnswer: (B)", "(B)", 1),
        ("If so, the answer is (B).\nIt is not so.\n\nFinal answer: (A)", "(B)", 0),
        ("So the answer is (B).\n\nI hope that this helps.", "(B)", 1),
        ("So the answer is (B).\n\nQ: Which is hardest?\nA: So the answer is (A).", "(B)", 1),
        ("So the answer is (A).<|endoftext|>Name a metal. So the answer is (B).", "(B)", 0),
        ("Let me put it in my own words.\n\nQuestion: What flows?\nSo the answer is (B).", "(B)", 1),
        ("**So the answer is yes.**", "Yes", 1),
        ("No.", "Yes", 0),
        ("So the answer is **-1,152**.", "-1152", 1),
        ("So the answer is 8 objects.", "8", 1),
        ("So the answer is `] )`.", "] )", 1),
        ("So the answer is **])**", "] )", 1),
        ("So the answer is:\n```\n} >\n```", "} >", 1),
        ("So the answer is ) ].", "] )", 0),
        ("So the answer is ] ) ).", "] )", 0),
        ("So the answer is Invalid, because it affirms the consequent.", "invalid", 1),
        ("So the answer is invalid.", "valid", 0),
        ('So the answer is "ant, bee, cat".', "ant bee cat", 1),
        ("So the answer is ant bee cat dog.", "ant bee cat", 0),
        ("So the answer is ant cat bee.", "ant bee cat", 0),
        ("So the answer is 2*3*4.", "2*3*4", 1),
    ],
)
async def test_pattern_compares_the_last_match_apart_from_its_formatting(reply, target, score):
    question = OPTIONS if target == "(B)" else "Well?"
    assert (await graded("pattern", LAST_WORDS, question, reply, target)).value == score


async def test_pattern_names_the_words_that_it_read_and_refuses_a_broken_expression():
    reply = "**Well**, the answer is **(B)**."
    assert (await graded("pattern", FIRST_LETTER, OPTIONS, reply, "B")).details == {
        "read": {"words": "B", "start": reply.index("B")}
    }
    with pytest.raises(InputError, match=r'pattern: "\(" is not a regular expression'):
        graders.get("pattern")({"pattern": "("})


@pytest.mark.parametrize(
    ("reply", "target", "mistake"),
    [
        ("(A) is solid, and so is (C).\n\nAnswer: B", "B", ""),
        ("Answer: B\n\nBoth (A) and (C) are solid.", "B", ""),
        ("(A) Iron\n(C) Tin\n(B) Mercury", "B", ""),
        ("Answer: (A) or (B)", "B", "no_answer"),
        ("A picture is needed.", "A", "no_answer"),
        ("The current is 2.828 A.", "2.83", ""),
        ("The first is 2.83.\nAnswer: 5.66", "2.83", "wrong_answer"),
        ("Answer: $7,243,000", "7243000", ""),
        ("Answer: 120 V", "-120", "wrong_answer"),
        (r"Answer: $\frac{1}{64}$", "1/64", ""),
        ("Answer: 1/640", "1/64", "wrong_answer"),
        ("Answer: **Tampa** Bay", "['Tampa', 'Florida']", ""),
        ("Step c", "C", ""),
        ("Answer: the acid", "C", "wrong_answer"),
    ],
)
async def test_mmmu_reads_options_and_open_answers_and_never_guesses(reply, target, mistake):
    is_open = target not in ("A", "B")
    result = await graded("mmmu", {}, "What is shown?", reply, target, () if is_open else METALS)
    assert (result.value, result.mistake) == (not mistake, mistake)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("কত?", "উত্তর হল ৭০,০০০। (৩ + ৪ = ৭)"),
        ("ఎంత?", "3 దశలు. సమాధానం 70000."),
        ("เท่าไร", "ตอบ: ๗๐,๐๐๐ บาท ใน 2 วัน"),
        ("Ngapi?", "Jibu la mwisho ni 70,000. Tulitumia 3 + 4."),
        ("いくらですか", "答えは7万ドルです。"),
        ("多少", "答案是 7 万美元。"),
        ("Сколько он заработал?", "Ответ: 70 000 долларов"),
        ("Combien ?", "Réponse : 70\u202f000,00 $"),
        ("Wie viel Gewinn hat er gemacht?\n\nEnd with the answer.", "That is the profit.\nAnswer: 70.000"),
        ("¿Cuánto ganó por la casa?\n\nEnd with the answer.", "Answer: 70.000"),
    ],
)
async def test_numeric_reads_the_languages_of_mgsm(question, reply):
    assert (await graded("numeric", {}, question, reply, "70,000")).value == 1
