import pytest

from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.grading.checkers import text
from evalhub.engine.grading.grader import graders
from tests.support.values import grade, row, transcript

CASES = {
    "exact": [
        ("Paris", " paris.\n", 1),
        ("café", "cafe\u0301", 1),
        (["one", "1"], "1", 1),
        ("Paris", "It is Paris", 0),
        (".", "", 0),
    ],
    "contains": [
        ("Paris", "It is PARIS, I think", 1),
        ("15", "It is 15.", 1),
        ("15", "It is 15.00", 1),
        ("15", "It is 150, 115, 1.15 or 15.5", 0),
        ("a.c", "abc", 0),
    ],
    "regex": [(r"^\d{3}$", "123\n", 1), (r"^\d{3}$", "1234", 0), ("Yes", "yes", 0)],
    "choice": [
        ("B", "b", 1),
        ("(b)", "**B**.", 1),
        ("B", "A cat is not it. The answer is (B).", 1),
        ("C", "I think it is C", 1),
        ("A", "A) Paris, unlike B", 1),
        ("A", "Answer: A because B is wrong", 1),
        ("B", r"So \boxed{\text{B}}", 1),
        ("A", "A good question.", 0),
        ("A", "The answer is a prime number.", 0),
        ("A", "The answer is A or B", 0),
        ("A", "A) one\nB) two\nC) three", 0),
        ("B", "The answer is B. No, wait: the answer is C.", 0),
    ],
    "numeric": [
        ("1234.5", "That makes $1,234.50.", 1),
        ("18", "9 * 2 = 18\n#### 18", 1),
        ("Work: 3 + 4.\n#### 1,000", "1000", 1),
        ("7", "The answer is 3 + 4 = 7 apples for 2 people.", 1),
        ("7", "The answer is 7, because 14 / 2 leaves 0.", 1),
        ("7", "#### Step 1: add\n3 and 4 make 7", 1),
        ("0.5", r"\boxed{\frac{1}{2}} of 8", 1),
        ("-3", "It falls to \u22123.", 1),
        ("-3", "10-3", 0),
        ("1/3", "0.3333333", 1),
        ("$5", "5 dollars", 1),
        ("1e3", "1000", 1),
        ("3", "-3", 0),
        ("1000000", "1000001", 0),
        ("12345678901234567891", "12345678901234567890", 0),
        ("0.0000001", "0", 0),
        ("5", "9" * 10_000, 0),
        ("5", "No idea.", 0),
    ],
    "json": [
        ({"a": 1, "b": [2]}, 'See [1]:\n```json\n{"b": [2.0], "a": 1}\n```', 1),
        ('{"a": null}', '{"a": null}', 1),
        ("42", "42", 1),
        ({"a": 1}, '{"a": true}', 0),
        ({"a": 1}, '{"a": 1, "b": 2}', 0),
        ({"a": 1}, '{"outer": {"a": 1}, "cut', 0),
    ],
}


@pytest.mark.parametrize(
    ("name", "target", "reply", "score"),
    [pytest.param(name, *case, id=f"{name}:{case[1][:30]}") for name, cases in CASES.items() for case in cases],
)
async def test_a_reply_gets_its_score(name, target, reply, score):
    assert (await grade(name, target, reply)).value == score


async def test_options_change_what_passes():
    assert (await grade("numeric", "3.14", "3.1416", tolerance=0.01)).value == 1
    assert (await grade("exact", "Paris", "paris", case_sensitive=True)).value == 0
    assert (await grade("json", {"a": 1}, '{"a": 1, "b": 2}', extra_keys=True)).value == 1


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("numeric", "Paris"),
        ("numeric", "3,5"),
        ("numeric", "3 or 4"),
        ("numeric", "2024-01-05"),
        ("choice", "Paris"),
        ("regex", "("),
        ("json", "{a}"),
        ("exact", {"a": 1}),
        ("countdown", "23"),
        ("function-call", '["f"]'),
    ],
)
def test_a_target_that_a_grader_cannot_use_is_found_before_any_call(name, target):
    with pytest.raises(ValueError, match=r"should be|is not"):
        graders.get(name)().expect(row(target))


def test_an_unknown_grader_or_option_lists_the_valid_ones():
    with pytest.raises(InputError, match="exact, f1, function-call"):
        graders.get("exakt")
    with pytest.raises(InputError, match="options are: tolerance"):
        graders.get("numeric")({"tol": 1})


async def test_a_pattern_that_never_ends_is_a_grading_error(monkeypatch):
    monkeypatch.setattr(text, "REGEX_SECONDS", 0.05)
    with pytest.raises(GradingError):
        await grade("regex", r"^(a|aa)+$", "a" * 80 + "b")


@pytest.mark.parametrize(
    ("reply", "mistake"),
    [
        ("30-(100-93)", ""),
        (r"So <answer>\boxed{30 - \left(100 - 93\right) = 23}</answer>", ""),
        ("I tried 30 + 100.\nThe expression is: 93 + 30 - 100 = 23.", ""),
        ("30+100-93", "missed_target"),
        ("30-7", "wrong_numbers"),
        ("23", "wrong_numbers"),
        ("30-(100", "invalid_equation"),
        ("30**100**93", "invalid_equation"),
        ("30/(93-93)", "invalid_equation"),
        ("__import__('os').getpid()", "invalid_equation"),
        ("(" * 5000, "invalid_equation"),
        ("", "invalid_equation"),
    ],
    ids=lambda value: value[:20],
)
async def test_countdown_names_the_mistake(reply, mistake):
    result = await grade("countdown", {"numbers": [30, 100, 93], "target": 23}, reply)
    assert (result.value, result.mistake) == (not mistake, mistake)


async def test_countdown_divides_exactly():
    assert (await grade("countdown", {"numbers": [8, 8, 3, 3], "target": 24}, "8/(3-8/3)")).value == 1


PLAY = [{"name": "play", "arguments": {"song": "A", "times": 2}}, {"name": "stop", "arguments": {}}]


@pytest.mark.parametrize(
    ("calls", "mistake"),
    [
        ([("stop", {}), ("play", {"times": 2.0, "song": "A"})], ""),
        ([("play", {"song": "A", "times": 2})], "wrong_tool"),
        ([("stop", {}), ("stop", {}), ("play", {"song": "A", "times": 2})], "wrong_tool"),
        ([("stop", {}), ("play", {"song": "A", "times": "2"})], "wrong_parameter"),
        ([("stop", {"now": True}), ("play", {"song": "A", "times": 2})], "wrong_parameter"),
        ([("stop", {}), ("play", '{"song": "A')], "bad_format"),
        ([], "bad_format"),
    ],
)
async def test_function_call_names_the_mistake(calls, mistake):
    result = await grade("function-call", PLAY, "", calls)
    assert (result.value, result.mistake) == (not mistake, mistake)


async def test_calls_written_as_json_count():
    reply = 'Calling: [{"name": "stop", "arguments": {}}, {"name": "play", "arguments": {"song": "A", "times": 2}}]'
    assert (await grade("function-call", PLAY, reply)).value == 1


async def test_bfcl_answers_allow_alternatives_and_are_paired_however_they_can_be():
    target = [{"f": {"x": [1, 2], "unit": ["", "New York"]}}, {"f": {"x": [1]}}]
    assert (await grade("function-call", target, "", [("f", {"x": 1}), ("f", {"x": 2, "unit": "new york"})])).value == 1
    assert (await grade("function-call", target, "", [("f", {"x": 2}), ("f", {"x": 2})])).value == 0


async def test_math_compares_by_value_and_survives_an_answer_that_never_evaluates():
    grader = graders.get("math")({"timeout": 3})

    async def score(target, reply):
        return (await grader.grade(grader.expect(row(target)), transcript(reply))).value

    try:
        with pytest.raises(GradingError, match="no verdict in 3 s"):
            await score("2", r"\boxed{9^{9^{9^{9}}}}")
        assert await score(r"\frac{1}{2}", r"So it is \boxed{0.5}.") == 1
        assert await score("(x+1)^2", "x^2 + 2x + 1") == 1
        assert await score("12", "The answer is 12.") == 1
        assert await score(r"\sqrt{2}", r"\boxed{2}") == 0
        assert await score("2", "") == 0
    finally:
        await grader.aclose()
