"""Likelihood scoring: its prompts, its grader, and servers that echo. Local models are in test_local_likelihood.py."""

import math

import pytest

from evalhub.engine.core.errors import GaveUpError, HaltError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.likelihoods import option_scores
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.grading.checkers.likelihood import Likelihood
from evalhub.engine.providers.budget import Budget
from evalhub.engine.rollouts.likelihood import LikelihoodPrompt, example_turns, score_options
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.resume import Past, ResumingRecorder
from tests.support.echoing import echoing, only_written
from tests.support.scripted import Raw, error


def row(question="Which is a mammal?", choices=("Fish", "A blue whale"), target="B", before=()):
    return Row("r", Scenario([*before, Message("user", question)], target, choices=list(choices)))


TEXTS = LikelihoodPrompt.of(row(), "", "", "texts")


@pytest.mark.parametrize(
    ("asked", "template", "of", "context"),
    [
        (row(), "", "letters", "Which is a mammal?\nA. Fish\nB. A blue whale\nAnswer:"),
        (row(), "", "texts", "Question: Which is a mammal?\nAnswer:"),
        (row(), "{input}", "texts", "Which is a mammal?"),
        (row(), "{choices}\n{input}", "texts", "A. Fish\nB. A blue whale\nWhich is a mammal?"),
        (row(), "Q: {input}\nA:", "letters", "Q: Which is a mammal?\n\nA. Fish\nB. A blue whale\nA:"),
        (row("Which? (A) Fish (B) Whale", ()), "", "letters", "Which? (A) Fish (B) Whale\nAnswer:"),
        (row("Q: Which?\nAnswer:"), "", "texts", "Q: Which?\nAnswer:"),
    ],
)
def test_the_context_is_the_template_or_else_the_conventional_prompt(asked, template, of, context):
    prompt = LikelihoodPrompt.of(asked, "", template, of)
    assert prompt.context == context
    assert prompt.request.options == ([" A", " B"] if of == "letters" else [" Fish", " A blue whale"])


def test_examples_follow_the_system_prompt_each_with_its_answer_after_a_space():
    example = example_turns(row("Which flies?", ("Bat", "Cat"), ["A"]), "", "texts")
    assert LikelihoodPrompt.of(row(before=example), "On animals.", "", "texts").context == (
        "On animals.\n\nQuestion: Which flies?\nAnswer: Bat\n\nQuestion: Which is a mammal?\nAnswer:"
    )


async def graded(client, asked, **options):
    recorder = Recorder()
    await score_options(LikelihoodPrompt.of(asked, "", "", "texts"), client, recorder)
    grader = Likelihood(options)
    return await grader.grade(grader.expect(asked), Transcript(recorder.events))


async def test_acc_takes_the_highest_sum_and_acc_norm_the_highest_for_its_characters(connect, model):
    model.script = echoing({"Fish": -4.0, "whale": -4.0})  # -4 for 4 characters, and -6 for 12
    plain, by_length = await graded(connect(), row()), await graded(connect(), row(), metric="acc_norm")
    assert (plain.value, plain.mistake, plain.reason) == (0, "wrong_answer", "The likeliest option is A, not B.")
    assert (by_length.value, by_length.mistake) == (1, "")
    assert plain.metrics == {"acc": (0, 1), "acc_norm": (1, 1), "mass": (pytest.approx(1 / (1 + math.e**2)), 1)}


async def test_mass_is_the_share_of_all_right_options_even_where_probabilities_underflow(connect, model):
    model.script = echoing({"one": -900 + math.log(5), "two": -900 + math.log(3), "six": -900 + math.log(2)})
    result = await graded(connect(), row(choices=("one", "two", "six"), target=["B", "C"]), metric="mass")
    assert (result.value, result.metrics["acc"]) == (pytest.approx(0.5), (0, 1))


async def test_a_stored_call_is_replayed_and_not_paid_for_again(connect, model):
    model.script, first = echoing({}), Recorder()
    await score_options(TEXTS, connect(), first)
    again = ResumingRecorder(None, Past(first.events))
    assert await again.run(lambda: score_options(TEXTS, connect(), again)) == "stop"
    assert ([each.logprob for each in Transcript(again.events).likelihoods], len(model.calls)) == ([-1, -3], 1)


async def test_an_empty_option_never_wins_per_character(connect, model):
    model.script = echoing({"Whale": -50.0})
    result = await graded(connect(), row(choices=("", "Whale")))
    assert (result.metrics["acc"], result.metrics["acc_norm"]) == ((0, 1), (1, 1))


@pytest.mark.parametrize("stored", [7, [7], [{"letter": "A"}], [dict.fromkeys(["letter", "text", "logprob"], "x")]])
def test_malformed_scores_from_a_bundle_are_no_scores(stored):
    assert option_scores({"likelihoods": stored}) == []


@pytest.mark.parametrize("written", [" so", " whale", ""])
async def test_a_server_gives_the_tokens_between_the_context_and_what_it_wrote(connect, model, written):
    model.script = echoing({"Fish": -4.0, "blue": -0.25, "so": -99.0}, written)
    reply = await connect(spec={"options": {"extra_body": {"stream": True, "route": "a"}}}).complete(TEXTS.request)
    assert reply.likelihoods == [(-4.0, 1), (-2.25, 3)]
    [call] = model.calls
    prompts = [TEXTS.context + each for each in ("", " Fish", " A blue whale")]
    asked = {"prompt": prompts, "max_tokens": 1, "temperature": 0, "echo": True, "logprobs": 1}
    assert (call.path, call.body) == ("/v1/completions", {"model": "scripted", "route": "a"} | asked)


async def test_white_space_that_ends_the_context_is_scored_with_the_option(connect, model):
    model.script = echoing({})
    reply = await connect().complete(LikelihoodPrompt("Answer:\n", {"A": "Yes"}).request)
    assert (model.calls[0].body["prompt"], reply.likelihoods) == (["Answer:", "Answer:\n Yes"], [(-2.0, 2)])


def changed(change):
    def script(call):
        answer = echoing({})(call)
        for choice in answer.body["choices"]:
            choice["logprobs"] |= change(choice["logprobs"])
        return answer

    return script


CANNOT = {
    "only the written token": only_written,
    "only the last tokens": changed(lambda given: {name: each[-5:] for name, each in given.items()}),
    "null for the prompt": changed(lambda given: {"token_logprobs": [None] * (len(given["tokens"]) - 1) + [-1.0]}),
    "zero for the prompt": changed(lambda given: {"token_logprobs": [0.0] * len(given["tokens"])}),
    "one choice": lambda call: Raw({"choices": echoing({})(call).body["choices"][:1]}),
    "a list of replies": lambda call: Raw('[{"choices": []}]'),
    "no route": lambda call: Raw({"detail": "Not Found"}, 404),
    "no lists": lambda call: error(400, "cannot unmarshal array into a string"),
    "no echo": lambda call: error(500, "Only no echo is supported"),
}


@pytest.mark.parametrize("fault", CANNOT)
async def test_a_server_that_cannot_score_stops_at_its_first_call(connect, model, fault):
    model.script, client = CANNOT[fault], connect()
    for _ in range(2):
        with pytest.raises(HaltError, match="such as vLLM, or a local/ model"):
            await client.complete(TEXTS.request)
    assert len(model.calls) == 1


async def test_a_reply_without_an_echo_is_still_paid_for(connect, model):
    model.script, budget = only_written, Budget()
    with pytest.raises(HaltError):
        await connect(spec={"price": "1000,,1000"}, budget=budget).complete(TEXTS.request)
    assert budget.unreported.known == pytest.approx(0.1)


async def test_a_server_that_has_worked_is_retried_and_fails_only_the_one_row(connect, model):
    client, good = connect(max_retries=1), echoing({})
    scripts = iter([lambda call: error(503, headers={"Retry-After": 0.01}), good, only_written, only_written, good])
    model.script = lambda call: next(scripts)(call)
    assert (await client.complete(TEXTS.request)).retries == 1
    with pytest.raises(GaveUpError, match="do not cover the prompt"):
        await client.complete(TEXTS.request)
    assert (await client.complete(TEXTS.request)).likelihoods == [(-1.0, 1), (-3.0, 3)]


@pytest.mark.parametrize(
    "answer", [error(400, "This model's maximum context length is 8 tokens."), error(400, code="content_filter")]
)
async def test_a_prompt_that_is_too_long_or_blocked_scores_nothing(connect, model, answer):
    model.replies(answer)
    result = await graded(connect(), row())
    assert (result.value, result.mistake, result.metrics["acc_norm"]) == (0, "no_answer", (0, 1))
