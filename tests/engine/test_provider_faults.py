"""Whose fault a failed call is: the model's, which is graded, or the service's, which is retried or halts the run."""

import json

import pytest

from evalhub.engine.core.errors import ContextOverflowError, HaltError, PostponeError, ProviderError
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.usage import Usage
from tests.engine.test_agent import roll_out
from tests.support.scripted import Raw, calling, chat, error, gemini_error, saying
from tests.support.values import ask, judged, transcript
from tests.support.wire import PROVIDERS, chunk, messages_body, responses_body

WORDS = "Stopped under rule 5"
CHAT = "openai-compatible"


def filtered(reason):
    return Raw({"choices": [{"index": 0, "finish_reason": f"content_filter: {reason}"}]})


def failed(code):
    return Raw(responses_body(status="failed", error={"code": code, "message": WORDS}))


def relayed(code, raw, status=200, headers=None):
    metadata = {"provider_name": "Acme", "raw": raw}
    return Raw(
        {"error": {"code": code, "message": "Provider returned error", "metadata": metadata}}, status, headers or {}
    )


BLOCKS = [
    *(
        (provider, error(400, WORDS, code=code), WORDS)
        for provider in ("openai", CHAT)
        for code in ("invalid_prompt", "content_policy_violation", "cyber_policy", "content_filter")
    ),
    ("openai", failed("bio_policy"), WORDS),
    ("openai", failed("misalignment_policy_violation"), WORDS),
    ("openai", Raw([{"type": "response.created"}, {"type": "error", "code": "bio_policy", "message": WORDS}]), WORDS),
    ("openai", Raw([{"type": "error", "error": {"code": "cyber_policy", "message": WORDS}}]), WORDS),
    (CHAT, Raw([chunk(content="5"), {"error": {"code": "content_filter", "message": WORDS}}]), WORDS),
    *((CHAT, filtered(reason), reason) for reason in ("PROHIBITED_CONTENT", "RECITATION", "OTHER")),
    (CHAT, error(403, "It requires moderation. Your input was flagged", code=403), "input was flagged"),
    (CHAT, error(200, WORDS, code=403, metadata={"reasons": ["violence"], "flagged_input": "x"}), WORDS),
    ("anthropic", Raw(messages_body(stop="refusal") | {"stop_details": {"explanation": WORDS}}), WORDS),
    ("anthropic", error(400, "Output blocked by content filtering policy"), "content filtering"),
]


@pytest.mark.parametrize(("provider", "block", "words"), BLOCKS)
async def test_a_blocked_prompt_is_one_call_that_ends_as_a_refusal(hosted, model, provider, block, words):
    model.replies(block)
    stop, said, _ = await roll_out(hosted(provider), Tool("weather", result="rain"))
    assert (stop, said.output, len(model.calls)) == ("refusal", "", 1)
    assert words in said.events[-1].body["refusal"]


async def test_a_blocked_prompt_is_free_and_a_blocked_reply_costs_what_the_server_counted(hosted, model):
    model.replies(error(400, code="invalid_prompt"), failed("bio_policy"))
    client = hosted("openai")
    assert [(await client.complete(ask())).usage.total for _ in range(2)] == [0, 100]


async def test_a_call_in_a_reply_that_a_filter_stopped_is_not_run(hosted, model):
    use = {"type": "tool_use", "id": "t", "name": "weather", "input": {}}
    model.replies(Raw(messages_body(use, stop="refusal")))
    stop, said, totals = await roll_out(hosted("anthropic"), Tool("weather", result="rain"))
    assert (stop, said.final_calls, totals.tool_calls) == ("refusal", [], 0)


@pytest.mark.parametrize(
    ("block", "words"),
    [
        (error(400, WORDS, code="invalid_prompt"), WORDS),
        (filtered("OTHER"), "OTHER"),
        (chat(None, refusal=WORDS), WORDS),
    ],
)
async def test_a_judges_refusal_is_a_grading_error_after_one_call(hosted, model, block, words):
    model.replies(block)
    [answer] = await judged(hosted(), transcript("Oslo."), ["A"])
    assert (answer.value, len(model.calls), words in answer.reason) == (None, 1, True)


async def test_a_flagged_account_is_not_a_refusal(connect, model):
    model.replies(error(403, "Your account has been flagged."))
    with pytest.raises(HaltError):
        await connect().complete(ask())


@pytest.mark.parametrize("tool", [Tool("weather", result="rain"), Tool("weather")])
@pytest.mark.parametrize("mid_stream", [False, True])
@pytest.mark.parametrize(
    ("written", "name", "arguments"),
    [
        ('{"name":"weather","arguments":{}}', "weather", "{}"),
        ("I will look.", "malformed_call", "I will look."),
        ("", "malformed_call", ""),
    ],
)
async def test_a_call_that_groq_rejects_is_recorded_and_the_model_is_told(
    connect, model, tool, mid_stream, written, name, arguments
):
    fields = {"type": "invalid_request_error", "code": "tool_use_failed", "failed_generation": written}
    rejection = error(400, "missing properties: 'city'", **fields)
    model.replies(Raw([chunk(role="assistant"), rejection.body]) if mid_stream else rejection, "No idea.")
    stop, said, _ = await roll_out(connect(), tool)
    call = said.events[2]
    assert (stop, call.name, call.body["arguments"], call.is_error) == ("stop", name, arguments, True)
    _, turn, result = model.calls[1].body["messages"]
    assert (result["tool_call_id"], "missing properties: 'city'" in result["content"]) == (
        turn["tool_calls"][0]["id"],
        True,
    )


async def test_a_call_that_gemini_cannot_parse_is_the_models_malformed_call(hosted, model):
    ending = {"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}
    model.replies(Raw(chat("").body | {"choices": [ending]}), calling("weather", "{}"))
    stop, said, totals = await roll_out(hosted(), Tool("weather"))
    assert (stop, said.events[2].is_error, totals.usage) == ("tool_call", True, Usage(120, None, None, 80))


@pytest.mark.parametrize("finish", ["insufficient_system_resource", "aborted"])
async def test_a_fragment_from_a_server_that_gave_up_is_retried_and_then_an_error(hosted, model, finish):
    model.replies(chat("It i", finish), "It is 5.", chat("It i", finish))
    client = hosted(max_retries=1)
    assert (await client.complete(ask())).message.content == "It is 5."
    with pytest.raises(ProviderError, match=f"{finish}.*Gave up after 2"):
        await client.complete(ask())


WINDOW = "This model's maximum context length is 8192 tokens. However, you requested "
NO_ROOM = [
    WINDOW + "8000 output tokens and your prompt contains at least 193 input tokens, for a total of at least 8193.",
    WINDOW + "8212 tokens (212 in the messages, 8000 in the completion).",
    WINDOW + "about 8300 tokens (200 of text input, 100 of tool input, 8000 in the output).",
    "Requested token count exceeds the model's maximum context length of 8192 tokens. You requested a total of 8212 "
    "tokens: 20 tokens from the input messages and 8192 tokens for the completion.",
    "'max_tokens' is too large: 8000. This model's maximum context length is 8192 tokens and your request has 200 "
    "input tokens",
    "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 200 `inputs` tokens and 8000 `max_new_tokens`",
]


@pytest.mark.parametrize("message", NO_ROOM)
async def test_a_limit_that_does_not_fit_beside_the_prompt_is_left_out_of_that_call_alone(hosted, model, message):
    model.replies(error(400, message), "5")
    client = hosted()
    first, second = [await client.complete(ask(max_tokens=8000, reasoning_effort="low")) for _ in range(2)]
    assert [call.body.get("max_completion_tokens") for call in model.calls] == [8000, None, 8000]
    assert (first.message.content, "no room for the token limit" in first.notes[0], second.notes) == ("5", True, [])


@pytest.mark.parametrize(
    "messages",
    [
        ["The input (9000 tokens) is longer than the model's context length (8192 tokens)."],
        [WINDOW + "17000 tokens (9000 in the messages, 8000 in the completion)."],
        [NO_ROOM[0], WINDOW + "0 output tokens and your prompt contains at least 8193 input tokens."],
    ],
)
async def test_a_prompt_that_does_not_fit_alone_is_an_overflow(hosted, model, messages):
    model.replies(*(error(400, message) for message in messages))
    with pytest.raises(ContextOverflowError):
        await hosted().complete(ask(max_tokens=8000))
    assert len(model.calls) == len(messages)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "message",
    [
        "max_completion_tokens=9000 cannot be greater than max_model_len=max_total_tokens=8192.",
        "max_tokens: 9000 > 8192, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model",
    ],
)
async def test_a_limit_above_the_models_ceiling_says_to_lower_it(connect, model, provider, message):
    model.replies(error(400, message))
    with pytest.raises(ProviderError, match="Lower --max-tokens") as caught:
        await connect(provider).complete(ask(max_tokens=9000))
    assert (isinstance(caught.value, ContextOverflowError), len(model.calls)) == (False, 1)


@pytest.mark.parametrize(
    ("message", "details", "kind", "said"),
    [
        ("API key not valid. Please pass a valid API key.", [], HaltError, "refused the key"),
        ("No.", [{"reason": "API_KEY_INVALID"}], HaltError, "refused the key"),
        (
            "The input token count (34000) exceeds the maximum number of tokens allowed (32768).",
            [],
            ContextOverflowError,
            "",
        ),
        ("The input token count exceeds the maximum number of tokens allowed.", [], ContextOverflowError, ""),
        ("Bad topK.", [], ProviderError, r"\(HTTP 400, INVALID_ARGUMENT\): Bad topK\.$"),
    ],
)
async def test_geminis_errors_are_taken_out_of_their_list(hosted, model, message, details, kind, said):
    model.replies(gemini_error(400, "INVALID_ARGUMENT", message, *details))
    with pytest.raises(kind, match=said or "does not fit") as caught:
        await hosted().complete(ask())
    assert ("{" in str(caught.value), len(model.calls)) == (False, 1)


def exhausted(period, ending="", *details):
    message = f"You exceeded your current quota. {'See the documentation. ' * 30}{ending}"
    quota = {"violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}]}
    return gemini_error(429, "RESOURCE_EXHAUSTED", message, quota, *details)


@pytest.mark.parametrize("ending", ["", "limit: 10. Please retry in 0.01s.", "Please retry in 5.2ms."])
async def test_geminis_quota_for_a_minute_is_waited_for(hosted, model, ending):
    model.replies(exhausted("PerMinute", ending), "5")
    assert (await hosted().complete(ask())).retries == 1


@pytest.mark.parametrize(
    "failure",
    [
        exhausted("PerMinute", "Please retry in 120.5s."),
        exhausted("PerMinute", "", {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "120.5s"}),
    ],
)
async def test_the_wait_in_geminis_body_is_obeyed(connect, model, failure):
    model.replies(failure)
    with pytest.raises(PostponeError) as caught:
        await connect().complete(ask())
    assert caught.value.seconds == 120.5


@pytest.mark.parametrize(("period", "limit"), [("PerDay", 250), ("PerMinute", 0)])
async def test_geminis_quota_for_a_day_or_of_nothing_halts_despite_a_short_wait(hosted, model, period, limit):
    model.replies(exhausted(period, f"limit: {limit}\nPlease retry in 0.01s."))
    with pytest.raises(HaltError, match="no quota left"):
        await hosted().complete(ask())
    assert len(model.calls) == 1


@pytest.mark.parametrize("arrives", ["as the status", "inside a 200", "mid-stream", "in the choice"])
@pytest.mark.parametrize(
    ("code", "raw", "kind", "said", "calls"),
    [
        (400, "top_k is out of range", ProviderError, r"rejected.*\(Acme\): top_k is out of range", 1),
        (400, json.dumps({"error": {"message": "prompt is too long: 9"}}), ContextOverflowError, "too long: 9", 1),
        (502, "This model's maximum context length is 8192 tokens", ContextOverflowError, "8192", 1),
        (402, "Add credits", HaltError, "no quota left.*Add credits", 1),
        (429, "Busy upstream", HaltError, "rate limited.*Busy upstream", 2),
        (502, "Down", ProviderError, "Down.*Gave up", 2),
    ],
)
async def test_openrouters_numeric_code_and_raw_cause_decide(connect, model, arrives, code, raw, kind, said, calls):
    failure = relayed(code, raw, status=code if arrives == "as the status" else 200)
    if arrives == "mid-stream":
        failure = Raw([chunk(content="It"), chunk("error") | failure.body])
    elif arrives == "in the choice":
        failure = Raw({"choices": [chat("It", "error").body["choices"][0] | failure.body]})
    model.replies(failure)
    with pytest.raises(kind, match=said):
        await connect(max_retries=1).complete(ask())
    assert len(model.calls) == calls


async def test_a_402_waits_if_it_says_for_how_long_and_otherwise_halts(hosted, model):
    fields = {"code": 402, "metadata": {"limit_source": "openrouter_in_flight_budget"}}
    model.replies(error(402, headers={"Retry-After": 0}, **fields), "5", error(402, **fields))
    client = hosted()
    assert (await client.complete(ask())).retries == 1
    with pytest.raises(HaltError, match="no quota left"):
        await client.complete(ask())


async def test_a_spent_quota_that_openai_reports_inside_a_stream_halts(connect, model):
    spent = {"type": "error", "code": "insufficient_quota", "message": "You exceeded your current quota."}
    model.replies(Raw([{"type": "response.created"}, spent]), saying("openai", "5"))
    with pytest.raises(HaltError, match="no quota left"):
        await connect("openai").complete(ask())
