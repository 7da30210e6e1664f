"""When a call is streamed, what a timeout leads to, and the streams that servers really send."""

import json

import pytest

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.messages import Message
from evalhub.engine.providers import transport
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.chat_stream import ChatAssembler
from evalhub.engine.providers.streams import BodyReader
from tests.support.scripted import Raw, chat, error, saying
from tests.support.values import ask
from tests.support.wire import PROVIDERS, chunk

COUNTS = {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}}


def streamed(model):
    return [call.body.get("stream", False) for call in model.calls]


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_call_is_streamed_unless_a_short_limit_and_no_effort_keep_it_brief(connect, model, provider):
    model.streams = True
    model.replies(saying(provider, "It is 5."))
    client = connect(provider)
    for params in ({}, {"max_tokens": 500, "reasoning_effort": "low"}, {"max_tokens": 30_000}, {"max_tokens": 500}):
        reply = await client.complete(ask(**params))
        assert (reply.message.content, reply.usage.total, reply.notes) == ("It is 5.", 100, [])
    assert streamed(model) == [True, True, True, False]


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_one_json_body_in_answer_to_a_streamed_request_is_the_reply(connect, model, provider):
    model.replies(Raw("\n \n" + json.dumps(saying(provider, "data: 5\n\n").body, indent=2)))
    reply = await connect(provider).complete(ask())
    assert (reply.message.content, reply.usage.total, reply.notes, streamed(model)) == ("data: 5\n\n", 100, [], [True])


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Your organization must be verified to use this feature.", param="stream"),
        error(400, "Streaming is off for this deployment."),
        error(501, "stream=true is not supported"),
        error(500, "This gateway does not support streaming"),
    ],
)
async def test_a_server_that_refuses_to_stream_is_asked_for_whole_replies(connect, model, provider, refusal):
    model.script = lambda call: refusal if call.body.get("stream") else saying(provider, "5")
    client = connect(provider)
    assert [(await client.complete(ask())).usage.total for _ in range(2)] == [100, 100]
    assert streamed(model) == [True, False, False]


async def test_streaming_that_the_user_chose_is_not_given_up(connect, model):
    model.replies(error(400, "stream is not supported"))
    with pytest.raises(ProviderError, match="stream is not supported"):
        await connect(spec={"options": {"stream": True}}).complete(ask())


async def test_a_server_that_refuses_stream_options_still_gives_token_counts(connect, model):
    refusal = Raw({"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}, 422)
    model.streams, model.script = True, lambda call: refusal if "stream_options" in call.body else "5"
    client = connect()
    assert (await client.complete(ask())).usage.total == 100
    assert (await client.complete(ask(max_tokens=30_000))).message.content == "5"
    assert streamed(model) == [True, False, True]


async def test_a_stream_without_token_counts_is_the_last_and_does_not_stop_a_budget(connect, model):
    model.script = lambda call: Raw([chunk("stop", content="5"), "[DONE]"]) if call.body.get("stream") else "5"
    client = connect(spec={"price": {"input": 1000, "output": 1000}}, budget=Budget(1))
    first, second = [await client.complete(ask()) for _ in range(2)]
    assert (first.cost.usd, second.cost.usd, streamed(model)) == (None, pytest.approx(0.1), [True, False])


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_an_unstreamed_call_that_times_out_is_repeated_as_a_stream(connect, model, provider):
    def script(call):
        if not call.body.get("stream"):
            model.released.wait()
        return saying(provider, "5")

    model.streams, model.script = True, script
    reply = await connect(provider, timeout=1).complete(ask(max_tokens=500))
    assert (reply.message.content, streamed(model)) == ("5", [False, True])
    assert "may be billed" in reply.notes[-1]


async def test_a_call_that_gets_no_reply_at_all_is_sent_twice_at_most(hosted, model):
    model.hold_after(0)
    with pytest.raises(ProviderError, match=r"Gave up after 2 attempts.*Raise --timeout"):
        await hosted(timeout=0.3).complete(ask())
    assert len(model.calls) <= 2


async def test_a_connection_that_stays_open_after_the_last_event_does_not_hold_the_reply(connect, model, monkeypatch):
    monkeypatch.setattr(transport, "DRAIN_SECONDS", 0.01)
    model.replies(Raw([chunk("stop", content="5"), COUNTS, "[DONE]", " " * 1000], breaks_off="hang"))
    reply = await connect().complete(ask())
    assert (reply.message.content, reply.retries) == ("5", 0)


async def test_a_stream_that_ends_with_neither_a_finish_reason_nor_counts_is_not_graded(connect, model):
    model.replies(Raw([chunk(content="It i"), "[DONE]"]), Raw([chunk(content="It is 5."), COUNTS, "[DONE]"]))
    assert (await connect().complete(ask())).message.content == "It is 5."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_events_are_read_however_the_bytes_are_divided(newline, size):
    first, last = (
        json.dumps(each, ensure_ascii=False) for each in (chunk(content="Ø\u2028"), chunk("stop", content="😀"))
    )
    lines = [": keep-alive", "", "event: x", f"data:{first}", "", f"data: {last[:11]}", f"data: {last[11:]}"]
    data, reader = newline.join(lines).encode(), BodyReader(ChatAssembler())
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    reader.close()
    assert reader.payload()["choices"][0]["message"]["content"] == "Ø\u2028😀"


def piece(name=None, arguments="", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


X, Y = '{"x":1}', '{"y":2}'


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([piece("a", X, index=0, id="1"), piece("b", X, index=0, id="2")], [("a", X), ("b", X)]),
        ([piece("a", X, index=0, id=""), piece("b", X, index=0, id="")], [("a", X), ("b", X)]),
        ([piece("a", X, index=0, id=""), piece("a", X, index=0, id="")], [("a", X), ("a", X)]),
        ([piece("a", X, index=0, id="1"), piece("a", Y, index=0, id="1")], [("a", X), ("a", Y)]),
        ([piece("a", X), piece("b", Y)], [("a", X), ("b", Y)]),
        ([piece("a", index=0, type="function"), piece("b", index=0, type="function")], [("a", ""), ("b", "")]),
        (
            [
                piece("a", index=0, id="1"),
                piece("b", index=1, id="2"),
                piece(None, Y, index=1),
                piece(None, X, index=0),
            ],
            [("a", X), ("b", Y)],
        ),
        ([piece("a", X[:3], index=0, id="1"), piece("a", X[3:], index=0, id="1"), piece("a", index=0)], [("a", X)]),
        ([piece("look", index=0, id="1"), piece("_up", X, index=0)], [("look_up", X)]),
    ],
)
async def test_streamed_tool_calls_are_told_apart_even_when_they_share_an_index(connect, model, pieces, calls):
    model.replies(Raw([*(chunk(tool_calls=[each]) for each in pieces), chunk("tool_calls"), COUNTS]))
    made = (await connect().complete(ask())).message.tool_calls
    assert [(call.name, call.arguments) for call in made] == calls
    assert len({call.id for call in made} - {""}) == len(calls)


def thinking(text):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}


async def second_turn(client, model):
    """The first reply, and how it is sent back."""
    request = ask()
    message = (await client.complete(request)).message
    request.messages += [message, Message("user", "Sure?")]
    await client.complete(request)
    return message, model.calls[1].body["messages"][1]


PARTS = [thinking("hm"), {"type": "text", "text": "42"}]


@pytest.mark.parametrize(
    "reply",
    [
        chat(PARTS),
        Raw(
            [*(chunk(content=each) for each in ("", [thinking("h")], [thinking("m")], "4", "2")), chunk("stop"), COUNTS]
        ),
    ],
)
async def test_mistrals_thinking_parts_are_reasoning_and_go_back(connect, model, reply):
    model.replies(reply)
    message, sent_back = await second_turn(connect(), model)
    assert (message.reasoning, message.content, sent_back["content"], len(model.calls)) == ("hm", "42", PARTS, 2)


async def test_streamed_reasoning_details_go_back_as_whole_signed_blocks(connect, model):
    block = {"type": "reasoning.text", "index": 0}
    pieces = [block | {"text": "h"}, block | {"text": "m"}, block | {"signature": "s"}]
    model.replies(Raw([*(chunk(reasoning_details=[each]) for each in pieces), chunk("stop", content="5"), COUNTS]))
    _, sent_back = await second_turn(connect(), model)
    assert sent_back["reasoning_details"] == [block | {"text": "hm", "signature": "s"}]
