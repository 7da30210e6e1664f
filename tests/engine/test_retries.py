import asyncio
import threading
import time
from email.utils import formatdate

import pytest

from evalhub.engine.core.errors import ContextOverflowError, HaltError, PostponeError, ProviderError
from evalhub.engine.providers import gate
from evalhub.engine.providers.error_bodies import retry_after
from tests.support.scripted import Raw, chat, error
from tests.support.services import free_port
from tests.support.values import ask


async def test_retry_after_is_obeyed_and_is_not_latency(connect, model):
    model.replies(error(429, headers={"Retry-After": 2}), "ok")
    began = time.monotonic()
    reply = await connect().complete(ask())
    assert (reply.message.content, reply.retries) == ("ok", 1)
    assert reply.waited >= 2
    assert reply.latency <= time.monotonic() - began - 2


def test_retry_after_may_be_a_date_milliseconds_or_nonsense():
    assert retry_after({"retry-after": formatdate(time.time() + 1000, usegmt=True)}) == pytest.approx(1000, abs=60)
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert retry_after({"retry-after": "soon"}) is None
    assert retry_after({"retry-after": "nan"}) is None


@pytest.mark.parametrize(
    "failure", [error(500), error(529), error(408), Raw("<html>Bad gateway"), Raw({"choices": []})]
)
async def test_a_passing_failure_is_retried_a_bounded_number_of_times(connect, model, failure):
    model.replies(failure)
    with pytest.raises(ProviderError, match="Gave up after 3 attempts"):
        await connect(max_retries=2).complete(ask())
    assert len(model.calls) == 3


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (error(401, "Incorrect API key"), "refused the key"),
        (error(429, "Pay up", code="insufficient_quota"), "no quota left"),
        (error(400, "Your credit balance is too low"), "no quota left"),
        (error(404, "No such model"), "not found"),
        (error(429, "Slow down"), "rate limited"),
    ],
)
async def test_what_would_meet_every_call_halts_at_once(connect, model, monkeypatch, provider, failure, reason):
    monkeypatch.setattr(gate, "PROBE_SECONDS", 60)
    model.replies(failure)
    client = connect(provider, max_retries=0, concurrency=50)
    outcomes = await asyncio.gather(*(client.complete(ask()) for _ in range(50)), return_exceptions=True)
    assert all(isinstance(outcome, HaltError) and reason in str(outcome) for outcome in outcomes)
    assert len(model.calls) == (3 if failure.status == 400 else 1)  # a 400 may be about one prompt


@pytest.mark.parametrize("provider", ["openai-compatible", "anthropic"])
async def test_a_server_that_is_not_there_halts_and_names_its_address(connect, provider):
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(HaltError, match=f"cannot be reached at {url}"):
        await connect(provider, {"base_url": url}, max_retries=1).complete(ask())


async def test_silence_is_a_timeout(connect, model):
    model.hold_after(0)
    with pytest.raises(ProviderError, match=r"sent nothing for 0\.2 s"):
        await connect(timeout=0.2, max_retries=0).complete(ask())


async def test_a_long_wait_is_handed_to_the_caller(connect, model):
    model.replies(error(429, headers={"Retry-After": 300}))
    with pytest.raises(PostponeError) as raised:
        await connect().complete(ask())
    assert raised.value.seconds == 300


@pytest.mark.parametrize(
    "failure",
    [
        error(400, "Too much", code="context_length_exceeded"),
        error(400, "request exceeds the available size", type="exceed_context_size_error"),
        error(400, "prompt is too long: 300000 tokens"),
        Raw({"detail": "This model's maximum context length is 8192"}, 400),
    ],
)
async def test_context_overflow_is_recognised_however_it_is_worded(connect, model, failure):
    model.replies(failure)
    with pytest.raises(ContextOverflowError):
        await connect().complete(ask())


async def test_concurrency_falls_to_what_the_server_takes(connect, model):
    seats = threading.Semaphore(4)

    def script(call):
        if not seats.acquire(blocking=False):
            return error(429)
        time.sleep(0.03)
        seats.release()
        return "ok"

    model.script = script
    client = connect(concurrency=64)
    replies = await asyncio.gather(*(client.complete(ask()) for _ in range(150)))
    assert [reply.message.content for reply in replies] == ["ok"] * 150
    assert client.gate.limit < 32


async def test_a_burst_of_429s_halves_the_limit_once_and_successes_win_it_back():
    limit = gate.Gate(16, probe=False)
    sent_at = time.monotonic()
    for _ in range(16):
        await limit.enter()
    for _ in range(10):
        limit.throttled(sent_at)
    assert limit.limit == 8
    for _ in range(200):
        limit.succeeded()
    assert limit.limit == 16


@pytest.mark.parametrize("refusal", [error(403), error(400, 'Invalid prompt: "What is my credit balance?"')])
async def test_one_refused_prompt_among_answered_ones_is_its_own_error_even_if_it_goes_first(connect, model, refusal):
    model.script = lambda call: refusal if call.prompt == "filtered" else "ok"
    client = connect()
    calls = (client.complete(ask(text)) for text in ("filtered", "a", "b"))
    first, *rest = await asyncio.gather(*calls, return_exceptions=True)
    assert type(first) is ProviderError
    assert [reply.message.content for reply in rest] == ["ok", "ok"]


async def test_a_403_for_every_prompt_halts_after_a_few_calls(connect, model):
    model.replies(error(403))
    client = connect()
    outcomes = await asyncio.gather(*(client.complete(ask()) for _ in range(20)), return_exceptions=True)
    assert all(isinstance(outcome, HaltError) for outcome in outcomes)
    assert len(model.calls) < 20


async def test_a_rate_limit_soon_after_a_success_outlasts_the_retries(connect, model):
    model.replies("first", *[error(429, headers={"retry-after-ms": 1})] * 8, "second")
    client = connect(max_retries=2)
    await client.complete(ask())
    assert (await client.complete(ask())).retries == 8


async def test_a_quota_that_says_when_to_come_back_is_a_rate_limit(connect, model):
    model.replies(error(429, "You exceeded your current quota.", {"retry-after-ms": 1}), "ok")
    assert (await connect().complete(ask())).retries == 1


async def test_a_reply_that_the_server_aborted_is_retried_and_not_graded(connect, model):
    model.replies(chat("It i", "abort"), "It is 5.")
    assert (await connect().complete(ask())).message.content == "It is 5."


async def test_a_token_limit_larger_than_the_context_is_an_error_and_not_the_models_overflow(connect, model):
    model.replies(error(400, "'max_tokens' is too large: 8000. This model's maximum context length is 4096 tokens"))
    with pytest.raises(ProviderError, match="Lower --max-tokens") as caught:
        await connect().complete(ask())
    assert not isinstance(caught.value, ContextOverflowError)
