"""The proxy's server: keys, limits, errors, slow replies and retries."""

import asyncio
import gzip
import json
import zlib

import anthropic
import httpx2
import openai
import pytest

from evalhub.engine.core.errors import BudgetError, ContextOverflowError, GaveUpError, HaltError, ProviderError
from evalhub.engine.formats.traces.zstd import compress
from evalhub.engine.proxy import server
from evalhub.engine.proxy.call import RefusedCallError
from tests.support.proxied import FORMATS, HELLO, PATHS, STATUS_ERRORS, outside_agent, said, text_of

CHAT = PATHS["chat"]
BODY = json.dumps({"messages": HELLO}).encode()
each_format = pytest.mark.parametrize("kind", FORMATS)


@pytest.fixture
async def outside():
    async with outside_agent() as agent:
        yield agent


async def until(condition):
    async with asyncio.timeout(60):
        for _ in iter(lambda: bool(condition()), True):
            await asyncio.sleep(0.002)


def hold(outside):
    """Keep each call waiting until the event is set. The replies are numbered."""
    released = asyncio.Event()

    async def reply(call):
        number = len(outside.calls)
        await released.wait()
        return said(f"Reply {number}")

    outside.reply = reply
    return released


def content(response):
    return response.json()["choices"][0]["message"]["content"]


async def test_a_key_works_in_either_header_and_for_its_own_rollout_alone(outside):
    bearer = {"x-api-key": "other", "Authorization": f"Bearer {outside.access.key}"}
    assert (await outside.send(f"{CHAT}?beta=true", bearer, content=BODY)).status_code == 200
    async with outside_agent() as other:
        for key in (other.access.key, outside.access.key[:-1], "", "é".encode()):
            assert (await outside.send(CHAT, {"x-api-key": key}, content=BODY)).status_code == 401
    assert (await outside.http.get(f"{outside.access.url}/v1/models")).status_code == 401
    assert len(outside.calls) == 1


async def test_the_end_of_a_rollout_closes_its_port_and_cancels_its_calls():
    before = asyncio.all_tasks()
    async with httpx2.AsyncClient(verify=False, trust_env=False) as http:
        async with outside_agent() as outside:
            outside.http = http
            hold(outside)
            waiting = asyncio.create_task(outside.post("chat"))
            await until(lambda: outside.calls)
        with pytest.raises(httpx2.TransportError):
            await waiting
        with pytest.raises(httpx2.ConnectError):
            await outside.post("chat")
    await until(lambda: asyncio.all_tasks() == before)


async def test_any_other_route_is_a_404_in_the_callers_own_shape(outside):
    with pytest.raises(openai.NotFoundError, match="no POST /v1/embeddings") as raised:
        await outside.openai.embeddings.create(model="m", input="a")
    assert raised.value.type == "invalid_request_error"
    with pytest.raises(anthropic.NotFoundError) as raised:
        await outside.anthropic.messages.batches.list()
    assert raised.value.body["error"]["type"] == "not_found_error"


async def test_a_body_may_be_compressed_and_is_limited_once_it_is_not(monkeypatch):
    monkeypatch.setattr(server, "MAX_BODY_BYTES", 2**16)
    large = BODY + b" " * 2**17
    async with outside_agent() as outside:
        for name, pack in (("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", compress)):
            sent = [pack(BODY), pack(large), b"Not packed"]
            responses = [await outside.send(CHAT, {"Content-Encoding": name}, content=each) for each in sent]
            assert [each.status_code for each in responses] == [200, 413, 400]
        assert (await outside.send(CHAT, content=large)).status_code == 413


async def test_a_body_that_says_it_is_too_large_is_refused_unread(outside):
    reader, writer = await asyncio.open_connection("127.0.0.1", outside.access.port)
    head = f"POST {CHAT} HTTP/1.1\r\nHost: a\r\nx-api-key: {outside.access.key}\r\nContent-Length: {2**30}\r\n\r\n"
    writer.write(head.encode())
    assert b" 413 " in await reader.readline()
    writer.close()


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"a":' * 400 + b"1" + b"}" * 400, b"[" * 5000])
async def test_a_body_that_is_no_json_object_is_a_400(outside, body):
    response = await outside.send(CHAT, content=body)
    assert (response.status_code, "JSON" in response.text) == (400, True)


@each_format
@pytest.mark.parametrize("error", [RefusedCallError("No more steps."), BudgetError("Spent."), GaveUpError("Down.")])
async def test_no_sdk_retries_a_refused_call(outside, kind, error):
    outside.reply = error
    with pytest.raises(STATUS_ERRORS) as raised:
        await outside.ask(kind, streams=True)
    assert raised.value.status_code == (502 if type(error) is GaveUpError else 400 if kind == "responses" else 403)
    assert len(outside.calls) == 1


@each_format
async def test_a_full_context_is_given_in_the_words_that_agents_know(outside, kind):
    outside.reply = ContextOverflowError("It does not fit.")
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError)) as raised:
        await outside.ask(kind)
    assert ("prompt is too long" if kind == "messages" else "model's maximum context length is") in str(raised.value)
    assert kind == "messages" or raised.value.code == "context_length_exceeded"


@pytest.mark.parametrize("kind", [HaltError, GaveUpError, ProviderError])
async def test_an_error_has_neither_the_real_key_nor_the_real_address(outside, monkeypatch, kind):
    monkeypatch.setenv("OUR_API_KEY", "sk-the-real-key")
    outside.reply = kind("Refused sk-the-real-key at https://gateway.example/account-77/v1.")
    text = (await outside.post("chat")).text
    assert "real-key" not in text and "account-77" not in text and "gateway" not in text


async def test_a_fault_of_ours_is_hidden_from_the_agent_and_raised_at_the_end():
    with pytest.raises(KeyError, match="ours"):
        async with outside_agent() as outside:
            outside.reply = KeyError("ours")
            response = await outside.post("chat")
    assert (response.status_code, "ours" in response.text) == (500, False)


@each_format
async def test_a_slow_stream_is_kept_alive_and_still_ends_in_its_reply_or_its_error(outside, monkeypatch, kind):
    monkeypatch.setattr(server, "SILENT_SECONDS", 0)
    monkeypatch.setattr(server, "KEEP_ALIVE_SECONDS", 0.001)
    endings = [said(), said(), RefusedCallError("No more steps.")]

    async def slowly(call):
        for _ in range(10):
            await asyncio.sleep(0.002)
        if isinstance(ending := endings.pop(0), Exception):
            raise ending
        return ending

    outside.reply = slowly
    sign = {"chat": ": keep-alive", "responses": "event: response.in_progress", "messages": "event: ping"}[kind]
    assert (await outside.post(kind, stream=True)).text.count(sign) > 1
    assert text_of(await outside.ask(kind, streams=True)) == "Hi"
    with pytest.raises((openai.APIError, anthropic.APIError), match="No more steps"):
        await outside.ask(kind, streams=True)


@pytest.mark.parametrize(
    ("first", "second", "calls"),
    [
        ({}, {}, 2),
        ({"X-Stainless-Retry-Count": "0"}, {"X-Stainless-Retry-Count": "0"}, 2),
        ({"X-Stainless-Retry-Count": "0"}, {"X-Stainless-Retry-Count": "1"}, 1),
        ({"Idempotency-Key": "a"}, {"Idempotency-Key": "a"}, 1),
        ({"Idempotency-Key": "a"}, {"Idempotency-Key": "b"}, 2),
    ],
)
async def test_a_retry_gets_the_first_answer_and_a_repeat_gets_another(outside, first, second, calls):
    responses = [await outside.post("chat", headers) for headers in (first, second)]
    assert len(outside.calls) == len({each.text for each in responses}) == calls


async def test_a_retry_of_another_body_or_of_a_failure_is_a_new_call(outside):
    outside.reply = GaveUpError("Down.")
    await outside.post("chat", {"Idempotency-Key": "a"})
    outside.reply = said()
    assert content(await outside.post("chat", {"Idempotency-Key": "a"})) == "Hi"
    await outside.post("chat", {"Idempotency-Key": "a", "X-Stainless-Retry-Count": "1"}, temperature=1)
    assert len(outside.calls) == 3


@pytest.mark.parametrize("headers", [{}, {"X-Stainless-Retry-Count": "1"}])
async def test_equal_calls_whose_clients_hung_up_go_on_and_each_answers_one_retry(outside, headers):
    released, before = hold(outside), asyncio.all_tasks()
    attempts = [asyncio.create_task(outside.post("chat")) for _ in range(2)]
    await until(lambda: len(outside.calls) == 2)
    for attempt in attempts:
        attempt.cancel()
    await until(lambda: len(asyncio.all_tasks() - before) == 2)  # only the two calls are left
    released.set()
    assert sorted([content(await outside.post("chat", headers)) for _ in range(2)]) == ["Reply 1", "Reply 2"]
    assert len(outside.calls) == 2
