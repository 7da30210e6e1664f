import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.spec import Params
from tests.support.scripted import Raw
from tests.support.values import ask

BLOCKS = [
    {"type": "thinking", "thinking": "Add them.", "signature": "sig"},
    {"type": "redacted_thinking", "data": "xyz"},
    {"type": "tool_use", "id": "t1", "name": "add", "input": {"b": 3, "a": 2}},
    {"type": "tool_use", "id": "t2", "name": "add", "input": {}},
]
USAGE = {"input_tokens": 200, "cache_read_input_tokens": 800, "cache_creation_input_tokens": 5, "output_tokens": 50}


def message(blocks, stop="end_turn"):
    return {"type": "message", "content": blocks, "stop_reason": stop, "usage": USAGE}


def block_delta(index, kind, **fields):
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}


def block_start(index, **changes):
    return {"type": "content_block_start", "index": index, "content_block": BLOCKS[index] | changes}


STREAM = [
    {"type": "message_start", "message": message([], None) | {"usage": USAGE | {"output_tokens": 1}}},
    block_start(0, thinking="", signature=""),
    block_delta(0, "thinking_delta", thinking="Add "),
    block_delta(0, "thinking_delta", thinking="them."),
    block_delta(0, "signature_delta", signature="sig"),
    block_start(1),
    block_start(2, input={}),
    block_delta(2, "input_json_delta", partial_json='{"b": 3,'),
    block_delta(2, "input_json_delta", partial_json=' "a": 2}'),
    block_start(3),
    {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use"},
        "usage": {"output_tokens": 50, "input_tokens": None},
    },
    {"type": "message_stop"},
]


async def test_the_system_prompt_budget_effort_and_schema_are_sent(connect, model):
    model.replies(Raw(message([{"type": "text", "text": "5"}])))
    request = ask(thinking_budget=2000, reasoning_effort="low", json_schema={"type": "object"})
    request.messages.insert(0, Message("system", "Be brief."))
    reply = await connect("anthropic").complete(request)
    body = model.calls[0].body
    assert (model.calls[0].path, body["system"], len(body["messages"])) == ("/v1/messages", "Be brief.", 1)
    assert body["thinking"] == {"type": "enabled", "budget_tokens": 2000, "display": "summarized"}
    assert body["max_tokens"] > 2000
    assert body["output_config"] == {"effort": "low", "format": {"type": "json_schema", "schema": {"type": "object"}}}
    assert (reply.message.content, reply.usage.total) == ("5", 1055)


@pytest.mark.parametrize("max_tokens", [1000, 30_000])
async def test_thinking_goes_back_intact_and_a_long_reply_is_streamed(connect, model, max_tokens):
    model.script = lambda call: Raw(STREAM if call.body.get("stream") else message(BLOCKS, "tool_use"))
    client, request = connect("anthropic"), ask(tools=[Tool("add")], max_tokens=max_tokens)
    reply = await client.complete(request)
    request.messages += [reply.message, *(Message("tool", "5", tool_call_id=name) for name in ("t1", "t2"))]
    await client.complete(request)
    _, turn, results = model.calls[1].body["messages"]
    assert model.calls[0].body.get("stream", False) == (max_tokens == 30_000)
    assert turn == {"role": "assistant", "content": BLOCKS}
    assert [result["tool_use_id"] for result in results["content"]] == ["t1", "t2"]
    assert (reply.message.reasoning, reply.usage) == ("Add them.", Usage(200, 800, 5, 50, None))


async def test_an_overload_in_the_middle_of_a_stream_is_retried(connect, model):
    overload = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    model.replies(Raw([*STREAM[:3], overload]), Raw(STREAM))
    reply = await connect("anthropic").complete(ask(max_tokens=30_000))
    assert (reply.retries, reply.message.reasoning) == (1, "Add them.")


async def test_calls_in_a_reply_that_failed_its_schema_are_discarded(connect, model):
    model.replies(Raw(message(BLOCKS, "schema_enforcement_failed")))
    reply = await connect("anthropic").complete(ask())
    assert (reply.stop_reason, reply.message.tool_calls) == ("bad_schema", [])


@pytest.mark.parametrize("params", [{"thinking_budget": 500}, {"thinking_budget": 2000, "max_tokens": 2000}])
async def test_a_thinking_budget_that_the_api_would_refuse_is_refused_first(connect, params):
    with pytest.raises(InputError, match="thinking budget"):
        connect("anthropic").provider.check(Params(**params), samples=1)
