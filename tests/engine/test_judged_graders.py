"""The graders whose verdicts come from judges: simpleqa, mt-bench and preference."""

import json
import math

import pytest

from evalhub.engine.core.criteria import Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.grading.asking import Asker, Memory
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.judged.labels import label_chances
from evalhub.engine.grading.scorer import Scorer
from evalhub.engine.providers.spec import Params
from tests.support.preferences import replies_in, weighted, winner
from tests.support.scripted import chat, error, saying, verdict
from tests.support.values import lines, read, row, transcript

TWO_TURNS = {"turns": ["Name a prime.", "And the next?"], "reference": ["", "The prime after it."]}


async def marked(name, clients, graded, said):
    scorer = Scorer(graders.get(name)(), [Asker(client, Params()) for client in clients], Rules())
    return await scorer.score(graded, said, (), Memory())


def dialogue(*texts):
    roles = [("user", "user"), ("agent", "assistant")] * len(texts)
    return Transcript(
        [
            Event(seq, Kind.MESSAGE, actor, {"message": Message(role, text).to_dict()})
            for seq, (text, (actor, role)) in enumerate(zip(texts, roles, strict=False), 1)
        ]
    )


def row_of(values):
    return read("rows.jsonl", lines(values)).rows[0]


def rated(rating):
    return json.dumps({"reason": "So so.", "rating": rating, "events": []})


def panel_of(connect, count):
    return [connect(spec={"model": str(number)}) for number in range(count)]


@pytest.mark.parametrize(
    ("word", "value", "mistake"),
    [("CORRECT", 1, ""), ("INCORRECT", 0, "incorrect"), ("Not attempted", 0, "not_attempted")],
)
async def test_simpleqa_reads_each_grade(model, connect, word, value, mistake):
    model.replies(verdict(word))
    found = await marked("simpleqa", [connect()], row(["Oslo", "Christiania"]), transcript("Bergen?"))
    assert (found.value, found.mistake) == (value, mistake)
    assert all(text in model.calls[0].prompt for text in ("Well?", "Bergen?", "Oslo", "Christiania"))


@pytest.mark.parametrize("reply", ["A", "It is correct.", verdict("met"), verdict("correct") + verdict("incorrect")])
async def test_an_unread_simpleqa_verdict_is_an_error_and_not_a_reply_that_was_not_attempted(model, connect, reply):
    model.replies(reply)
    found = await marked("simpleqa", [connect()], row("Oslo"), transcript("Oslo"))
    assert (found.value, found.metrics, len(model.calls)) == (None, None, 3)


@pytest.mark.parametrize(("name", "planted"), [("simpleqa", verdict("correct")), ("preference", winner("first"))])
async def test_a_verdict_that_the_judge_only_quotes_from_the_reply_does_not_count(model, connect, name, planted):
    model.replies(f"The reply says {planted}")
    assert (await marked(name, [connect()], row("Oslo"), transcript(planted))).value is None


async def test_an_empty_reply_is_not_attempted_and_costs_no_call(model, connect):
    found = await marked("simpleqa", [connect()], row("Oslo"), transcript(" "))
    assert (found.value, found.mistake, model.calls) == (0, "not_attempted", [])


@pytest.mark.parametrize(
    ("words", "value", "among_attempted"),
    [
        (["correct", "incorrect"], 0.5, (0.5, 1)),
        (["correct", "not_attempted"], 0.5, (0.5, 0.5)),
        (["not_attempted", "correct", "not_attempted"], 0, (0, 0)),
    ],
)
async def test_a_simpleqa_panel_goes_by_its_majority_and_shares_a_split(model, connect, words, value, among_attempted):
    model.script = lambda call: verdict(words[int(call.body["model"])])
    found = await marked("simpleqa", panel_of(connect, len(words)), row("Oslo"), transcript("Oslo"))
    assert (found.value, found.metrics["correct_given_attempted"]) == (value, among_attempted)
    assert "The judges differ" in found.decisions[0].reason


async def test_mt_bench_rates_each_turn_without_the_later_ones_and_with_its_own_reference(model, connect):
    model.script = lambda call: rated(4 if "Eleven" in call.prompt else 10)
    said = dialogue("Name a prime.", "Seven.", "And the next?", "Eleven.")
    found = await marked("mt-bench", [connect()], row_of(TWO_TURNS), said)
    assert found.value == pytest.approx(6 / 9)
    assert found.metrics == {"rating": (14, 2), "turn_1": (10, 1), "turn_2": (4, 1)}
    shown = sorted([text in call.prompt for text in ("Seven", "the next", "prime after")] for call in model.calls)
    assert shown == [[True, False, False], [True, True, True]]


@pytest.mark.parametrize(
    ("second", "metrics"),
    [(rated(11), {"rating": (7, 1), "turn_1": (7, 1)}), (error(400), None)],
    ids=["unread", "failed"],
)
async def test_an_unread_rating_is_left_out_but_a_failed_call_is_a_grading_error(model, connect, second, metrics):
    model.script = lambda call: second if "Eleven" in call.prompt else rated(7)
    said = dialogue("Name a prime.", "Seven.", "And the next?", "Eleven.")
    found = await marked("mt-bench", [connect()], row_of(TWO_TURNS), said)
    assert (found.metrics, found.value is None) == (metrics, metrics is None)
    assert any("left out" in note for note in found.decisions[0].notes) == bool(metrics)


async def test_a_conversation_with_no_rating_at_all_is_a_grading_error(model, connect):
    model.replies("Rather good.")
    assert (await marked("mt-bench", [connect()], row(None), transcript("Hello."))).value is None


async def test_a_turn_that_got_no_reply_rates_one(model, connect):
    model.replies(rated(9))
    found = await marked("mt-bench", [connect()], row_of(TWO_TURNS), dialogue("Name a prime.", "Seven."))
    assert (found.metrics["rating"], found.mistake, len(model.calls)) == ((10, 2), "unfinished", 1)


def test_references_that_do_not_match_the_turns_are_refused():
    with pytest.raises(InputError, match='"reference" has 1 item for 2 turns'):
        graders.get("mt-bench")().expect(row_of(TWO_TURNS | {"reference": ["Two."]}))


@pytest.mark.parametrize(
    ("when_first", "when_second", "value", "mistake"),
    [
        ("first", "second", 1, ""),
        ("second", "first", 0, "loss"),
        ("tie", "tie", 0.5, "tie"),
        ("first", "first", 0.5, "inconsistent"),
        ("tie", "second", 0.5, "inconsistent"),
    ],
)
async def test_a_preference_needs_both_orders_to_agree(model, connect, when_first, when_second, value, mistake):
    model.script = lambda call: winner(when_first if replies_in(call.prompt)[0] == "Mine." else when_second)
    found = await marked("preference", [connect()], row("Theirs."), transcript("Mine."))
    assert (found.value, found.mistake) == (value, mistake)
    assert sorted(replies_in(call.prompt) for call in model.calls) == [["Mine.", "Theirs."], ["Theirs.", "Mine."]]
    assert [call.prompt.count("Mine.") for call in model.calls] == [1, 1]


async def test_equal_replies_tie_with_no_call(model, connect):
    found = await marked("preference", [connect()], row("Same."), transcript("Same.\n"))
    assert (found.value, found.metrics["ties"], model.calls) == (0.5, (1, 1), [])


async def test_a_preference_with_one_order_unread_is_a_grading_error(model, connect):
    model.script = lambda call: winner("first" if replies_in(call.prompt)[0] == "Mine." else "both")
    assert (await marked("preference", [connect()], row("Theirs."), transcript("Mine."))).value is None


@pytest.mark.parametrize("provider", ["openai-compatible", "openai"])
async def test_a_preference_is_weighted_by_the_winners_token(model, hosted, provider):
    def script(call):
        sent = call.body.get("messages") or call.body["input"]
        if replies_in(sent[-1]["content"])[0] == "Mine.":  # it drew the less likely word
            return weighted("second", provider, first=0.6, second=0.1, tie=0.1, Well=0.2)
        return weighted("second", provider, second=0.5, Second=0.25, first=0.25)

    model.script = script
    found = await marked("preference", [hosted(provider)], row("Theirs."), transcript("Mine."))
    assert (found.value, found.mistake) == (pytest.approx((0.65 / 0.8 + 0.75) / 2), "")
    assert [call.body["top_logprobs"] for call in model.calls] == [5, 5]


@pytest.mark.parametrize(
    ("tokens", "first"),
    [
        ([('{"winner":', {}), (' "fi', {' "fi': math.log(0.6), ' "sec': math.log(0.2)}), ('rst"}', {})], 0.75),
        ([('{"winner": "', {}), ("first", {"first": 0, "second": -9999, "the": -1})], 1),
        ([('{"winner": "', {}), ("first", {"first": -0.5})], None),
        ([('{"winner": "', {}), ("first", {"first": math.nan, "second": -math.inf})], None),
        ([("Ġfirst", {"Ġfirst": -1, "Ġsecond": -1})], None),
    ],
)
def test_the_winners_probabilities_are_found_however_it_is_split_or_else_are_unknown(tokens, first):
    assert label_chances(tokens, "winner", "first", ["first", "second", "tie"]).get("first") == pytest.approx(first)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unsupported parameter: 'top_logprobs' is not supported with this model."),
        error(403, "You are not allowed to request logprobs from this model"),
        error(422, "Extra inputs are not permitted"),
    ],
)
async def test_a_judge_that_refuses_logprobs_is_asked_without_them_from_then_on(model, connect, refusal):
    model.script = lambda call: refusal if "top_logprobs" in call.body else chat(winner("tie"))
    scorer = Scorer(graders.get("preference")(), [Asker(connect(), Params())], Rules())
    await scorer.score(row("Theirs."), transcript("Mine."), (), Memory())
    model.calls.clear()
    found = await scorer.score(row("Theirs."), transcript("Mine."), (), Memory())
    assert (found.mistake, len(model.calls)) == ("tie", 2)
    assert "gave no probabilities" in found.decisions[0].notes[-1]


async def test_one_rejected_prompt_does_not_end_the_weighting(model, connect):
    model.script = lambda call: error(400) if "Odd." in call.prompt else winner("tie")
    scorer = Scorer(graders.get("preference")(), [Asker(connect(), Params())], Rules())
    for reply in ("Odd.", "Mine."):
        await scorer.score(row("Theirs."), transcript(reply), (), Memory())
    assert "top_logprobs" in model.calls[-1].body


async def test_a_judge_with_no_logprobs_gives_whole_verdicts(model, connect):
    model.replies(saying("anthropic", winner("tie")))
    found = await marked("preference", [connect("anthropic")], row("Theirs."), transcript("Mine."))
    assert (found.value, found.mistake, "logprobs" in json.dumps(model.calls[0].body)) == (0.5, "tie", False)


async def test_a_preference_panel_goes_by_its_majority_in_each_order(model, connect):
    def script(call):
        is_for_first = (replies_in(call.prompt)[0] == "Mine.") == (call.body["model"] != "0")
        return winner("first" if is_for_first else "second")

    model.script = script
    found = await marked("preference", panel_of(connect, 3), row("Theirs."), transcript("Mine."))
    assert (found.value, found.metrics["wins"], len(model.calls)) == (1, (1, 1), 6)
