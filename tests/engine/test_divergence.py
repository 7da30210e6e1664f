"""Where two things first differ: two rollouts' steps, and an argument's two values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.grading.oracle.prose import difference
from evalhub.engine.rollouts.diff import Step, align, steps_of
from tests.engine.test_diff import steps
from tests.support.properties import seeded

TURNS = st.lists(st.sampled_from(["Hm.", "So.", ("a", "{}"), ("b", "{}"), ("b", "[1]")]), max_size=14)


def shared(left, right):
    return next((n for n in range(99) if left[n : n + 1] != right[n : n + 1]), None)


@seeded(300)
@given(TURNS, TURNS)
def test_the_marks_fall_on_the_first_step_and_the_first_call_that_differ(left, right):
    pairs = align(steps(*left), steps(*right))
    assert [[pair.left for pair in pairs if pair.left], [pair.right for pair in pairs if pair.right]] == [
        steps(*left),
        steps(*right),
    ]
    first = next((index for index, pair in enumerate(pairs[1:]) if not pair.is_same), None)
    assert first == shared(left, right)
    calls = [pair for pair in pairs if (pair.left or pair.right).is_action]
    first_call = next((index for index, pair in enumerate(calls) if pair.differs_in_action), None)
    assert first_call == shared(*([turn for turn in side if isinstance(turn, tuple)] for side in (left, right)))


@pytest.mark.parametrize(("period", "added"), [(9999, 700), (7, 3)])
def test_long_rollouts_stay_aligned_after_they_part(period, added):
    calls = [Step(n, "read", True, f"[{n % period}]", "", False, f"[{n % period}]") for n in range(5000)]
    pairs = align(calls, [*calls[:6], *[calls[0]._replace(label="retry")] * added, *calls[6:]])
    assert [index for index, pair in enumerate(pairs) if not pair.is_same] == list(range(6, 6 + added))


def test_a_call_that_has_no_event_of_its_own_and_an_image_are_compared():
    def only(message):
        (talk := Conversation()).reply(message, expand=False)
        return steps_of(Transcript(talk.events))

    calls = (only(Message("assistant", "", [ToolCall("c", "book", seat)])) for seat in "12")
    pictures = (only(Message("assistant", parts=["See", Image(image)])) for image in "ab")
    assert [[pair.is_same for pair in align(*sides)] for sides in (calls, pictures)] == [[False], [False]]


@pytest.mark.parametrize("length", [0, 150, 5000])
def test_the_verifiers_reason_shows_both_values_where_they_differ(length):
    given_text, wanted_text = difference("path", "x" * length + "/a b.txt", "x" * length + "/a  b.txt").split(", and")
    assert ('/a  b.txt"' in given_text, '/a b.txt"' in wanted_text, len(given_text) < 450) == (True, True, True)


def test_the_verifiers_reason_names_the_items_in_which_long_lists_differ():
    people = [f"person{n}@example.com" for n in range(60)]
    reason = difference("recipients", [*people, "ana@example.com"], [*reversed(people), "bo@example.com"])
    assert reason.endswith('it lacks ["ana@example.com"]; it should not have ["bo@example.com"]')


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (("{}", "timeout"), ("{}", "permission denied"), False),
        (('{"id": 12345678901234567890.1}', ""), ('{"id": 12345678901234567890.9}', ""), False),
        (('{"to": "a", "to": "b"}', ""), ('{"to": "b"}', ""), False),
        (('{"a": 1.50, "b": 2}', ""), ('{"b":2,"a":1.5}', ""), True),
    ],
)
def test_calls_differ_by_their_errors_and_their_exact_arguments(one, other, is_same):
    def called(arguments, error):
        body = {"id": "1", "arguments": arguments, "result": "partial", "error": error}
        return steps_of(Transcript([Event(1, Kind.TOOL_CALL, "agent", body, name="read", is_error=bool(error))]))

    assert align(called(*one), called(*other))[0].is_same == is_same
