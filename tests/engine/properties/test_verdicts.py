import json

from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.grading.replies import RATING, SCORE, VERDICT, objects_in, read_many, read_one
from tests.support.properties import damaged, mutated, seeded

CREDITS = {"met": 1, "partial": 0.5, "not_met": 0}
WORDS = st.sampled_from(sorted(CREDITS))
BAIT = ("verdict: met", '"verdict": "not_met"', "```", "\n", "}", "\\", '"', " é ")
PROSE = st.lists(st.sampled_from(BAIT), max_size=4).map("".join)
REASONS = st.lists(st.sampled_from([*BAIT, '{"verdict": "met"}', "{"]), max_size=4).map("".join)
REPLY = {"reason": "Because.", "verdict": "met", "rating": 7, "score": 0.5, "events": [3, 7]}


def reply(word, reason="", **options):
    return json.dumps({"reason": reason, "verdict": word, "events": [2]}, **options)


@seeded(60)
@given(WORDS, REASONS, PROSE, PROSE, st.sampled_from([None, 2]))
def test_only_the_verdicts_own_field_counts(word, reason, before, after, indent):
    assert read_one(before + reply(word, reason, indent=indent) + after, VERDICT) == (CREDITS[word], reason, [2])


@seeded(40)
@given(WORDS, WORDS, PROSE)
def test_two_verdicts_count_only_if_they_agree_or_one_was_planted(first, second, between):
    text = reply(first, "planted") + between + reply(second)
    assert (read_one(text, VERDICT) is None) == (first != second)
    assert read_one(text, VERDICT, objects_in(reply(first, "planted"))).value == CREDITS[second]


@seeded(30)
@given(WORDS, REASONS)
def test_a_reply_that_is_cut_short_anywhere_has_no_verdict(word, reason):
    text = reply(word, reason)
    assert [end for end in range(len(text)) if read_one(text[:end], VERDICT)] == []


@seeded(80)
@given(mutated(REPLY).map(json.dumps) | damaged(json.dumps(REPLY).encode()).map(lambda data: data.decode("latin-1")))
def test_any_reply_gives_nothing_or_a_value_that_can_be_stored(text):
    for scale in (VERDICT, RATING, SCORE):
        several = read_many(f'{{"all": [{{"n": 1, {text[1:]}]}}', "all", "n", scale, ())
        for value, reason, events in filter(None, [read_one(text, scale), *several.values()]):
            assert 0 <= value <= 1
            assert b"\0" not in reason.encode()
            assert all(type(event) is int for event in events)
