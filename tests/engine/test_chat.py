import pytest

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.usage import Usage
from tests.support.scripted import Raw, calling, chat, error
from tests.support.values import ask


async def test_nothing_is_sent_that_was_not_set(connect, model):
    reply = await connect(spec={"options": {"stream": False}}).complete(ask())
    assert model.calls[0].path == "/v1/chat/completions"
    assert model.calls[0].body == {"model": "scripted", "messages": [{"role": "user", "content": "What is 2 + 3?"}]}
    assert (reply.message.content, reply.stop_reason, reply.served_by) == ("It is 5.", "stop", "scripted-1")


async def test_settings_are_sent_under_the_apis_names_and_recorded(connect, model):
    reply = await connect().complete(ask(max_tokens=9, temperature=0, seed=5, reasoning_effort="low", sample=3))
    sent = {"model": "scripted", "max_completion_tokens": 9, "temperature": 0, "seed": 7, "reasoning_effort": "low"}
    assert reply.sent == sent | {"stream": True, "stream_options": {"include_usage": True}}
    assert sent.items() <= model.calls[0].body.items()


async def test_a_server_that_knows_only_max_tokens_gets_that_and_the_change_is_recorded(connect, model):
    refusal = error(400, "Unrecognized request argument supplied: max_completion_tokens")
    model.script = lambda call: refusal if "max_completion_tokens" in call.body else "ok"
    client = connect()
    replies = [await client.complete(ask(max_tokens=9)) for _ in range(2)]
    assert [call.body.get("max_tokens") for call in model.calls] == [None, 9, 9]
    assert "max_tokens was sent" in replies[1].notes[0]


async def test_a_refused_temperature_is_an_error_and_is_neither_retried_nor_dropped(connect, model):
    model.replies(error(400, "Unsupported parameter: temperature"))
    with pytest.raises(ProviderError, match="Unsupported parameter: temperature"):
        await connect().complete(ask(temperature=0.5))
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("usage", "expected", "total"),
    [
        (
            {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 800}},
            Usage(200, 800, 0, 50, None),
            1050,
        ),
        (
            {"prompt_tokens": 20, "completion_tokens": 300, "completion_tokens_details": {"reasoning_tokens": 250}},
            Usage(20, None, None, 300, 250),
            320,
        ),
        ({"prompt_tokens": 0, "completion_tokens": 0}, Usage(), None),
        (None, Usage(), None),
    ],
)
async def test_token_buckets_are_disjoint_and_unknown_is_not_zero(connect, model, usage, expected, total):
    model.replies(chat("ok", usage=usage))
    reply = await connect().complete(ask())
    assert (reply.usage, reply.usage.total) == (expected, total)


async def test_a_dotted_tool_name_is_renamed_on_the_wire_and_restored(connect, model):
    model.replies(calling("math_sum_2", "{}"))
    reply = await connect().complete(ask(tools=[Tool("math.sum"), Tool("math_sum")]))
    assert [tool["function"]["name"] for tool in model.calls[0].body["tools"]] == ["math_sum_2", "math_sum"]
    assert reply.message.tool_calls[0].name == "math.sum"


async def test_reasoning_goes_back_under_the_name_it_came_with(connect, model):
    model.replies(chat("Five.", reasoning_content="2 and 3."))
    client, request = connect(), ask()
    reply = await client.complete(request)
    request.messages += [reply.message, Message("user", "Sure?")]
    await client.complete(request)
    assert reply.message.reasoning == "2 and 3."
    assert model.calls[1].body["messages"][1]["reasoning_content"] == "2 and 3."


async def test_a_think_block_is_reasoning_and_not_the_answer(connect, model):
    model.replies("<think>Maybe 6.</think>\n5")
    message = (await connect().complete(ask())).message
    assert (message.reasoning, message.content) == ("Maybe 6.", "5")


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


async def test_a_stream_is_put_together_and_one_that_breaks_off_is_tried_again(connect, model):
    whole = [
        delta(content="Hi \ud83d"),
        delta(content="\ude00", tool_calls=[{"index": 0, "id": "a", "function": {"name": "f", "arguments": '{"x"'}}]),
        delta(tool_calls=[{"index": 0, "function": {"arguments": ": 1}"}}]),
        delta("tool_calls"),
        {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}},
    ]
    model.replies(Raw(whole[:2]), Raw(whole))
    reply = await connect(spec={"options": {"stream": True}}).complete(ask())
    assert model.calls[0].body["stream_options"] == {"include_usage": True}
    assert (reply.message.content, reply.retries, reply.usage.total) == ("Hi 😀", 1, 7)
    assert reply.message.tool_calls[0].parse_arguments() == {"x": 1}


async def test_logprobs_and_a_schema_are_asked_for_and_read(connect, model):
    answer = chat("{}")
    answer.body["choices"][0]["logprobs"] = {"content": [{"token": "{}", "logprob": -0.25}]}
    model.replies(answer)
    schema = {"type": "object", "properties": {"a": {"type": "string"}}}
    reply = await connect().complete(ask(logprobs=True, json_schema=schema))
    assert reply.logprobs == [("{}", -0.25)]
    assert model.calls[0].body["response_format"]["json_schema"] == {"name": "reply", "schema": schema, "strict": False}


@pytest.mark.parametrize(
    ("sent", "kept"), [("a\0b", "a␀b"), ("typed \\u0000", "typed \\u0000"), ("cut \ud83d", "cut \ufffd")]
)
async def test_a_reply_is_made_storable_and_otherwise_left_alone(connect, model, sent, kept):
    model.replies(sent)
    assert (await connect().complete(ask())).message.content == kept


async def test_reasoning_that_the_chat_template_opened_is_not_part_of_the_answer(connect, model):
    model.replies("Is it 7? No.\n</think>\n\n101")
    message = (await connect().complete(ask())).message
    assert (message.reasoning, message.content) == ("Is it 7? No.", "101")


async def test_a_signature_on_a_tool_call_goes_back_with_it(connect, model):
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": {"s": "1"}}
    model.replies(chat(None, "tool_calls", tool_calls=[call]), "ok")
    client, request = connect(), ask()
    request.messages.append((await client.complete(request)).message)
    await client.complete(request)
    assert model.calls[1].body["messages"][1] == {"role": "assistant", "content": "", "tool_calls": [call]}
