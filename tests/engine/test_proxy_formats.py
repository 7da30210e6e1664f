"""The three wire formats, as the real SDKs send and parse them."""

import copy
import json
import random
from base64 import b64encode

import pytest
from pydantic import BaseModel

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.provider import ToolUse, providers
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.providers.tool_names import ToolNames
from evalhub.engine.proxy.chat import ChatWire
from evalhub.engine.proxy.messages import MessagesWire
from evalhub.engine.proxy.responses import ResponsesWire
from evalhub.engine.proxy.wire import Memory
from tests.support.pictures import RED, data_url
from tests.support.proxied import CITY, FORMATS, HELLO, outside_agent, said, text_of, tool
from tests.support.wire import PROVIDERS

CALLS = [ToolCall("c1", "weather", '{"city":"Oslo"}'), ToolCall("c2", "weather", '{"city":"Lima"}')]
BUSY = said("Two\u2028places.\n\ndata: é", CALLS, "tool_call", reasoning="Both, then.")
STRICT = {**CITY, "required": ["city"], "additionalProperties": False}
PICTURE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": b64encode(RED).decode()}}
each_way = pytest.mark.parametrize("streams", [False, True], ids=["whole", "streamed"])
each_format = pytest.mark.parametrize("kind", FORMATS)


@pytest.fixture
async def outside():
    async with outside_agent() as agent:
        yield agent


def parts(*given):
    return [{"role": "user", "content": list(given)}]


def assert_round_trip(call):
    """The reply and its two results came back as they went out."""
    results = [Message("tool", "Cold", tool_call_id="c1"), Message("tool", "Warm", tool_call_id="c2")]
    assert call.messages == [Message("user", "Hello"), BUSY.message, *results]


@each_way
async def test_chat_gives_parallel_calls_and_counts_cached_tokens_inside_the_prompt(outside, streams):
    outside.reply, tools = BUSY, [tool("chat", strict=True)]
    result = await outside.ask("chat", streams=streams, tools=tools)
    [choice], usage = result.choices, result.usage
    assert (result.model, choice.finish_reason) == ("their-model", "tool_calls")
    assert (usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) == (150, 9, 159)
    assert (usage.prompt_tokens_details.cached_tokens, usage.completion_tokens_details.reasoning_tokens) == (30, 4)
    results = [{"role": "tool", "tool_call_id": id, "content": text} for id, text in (("c1", "Cold"), ("c2", "Warm"))]
    await outside.ask("chat", [*HELLO, choice.message, *results], tools=tools)
    assert_round_trip(outside.calls[1])


@each_way
@pytest.mark.parametrize("history", ["items", "previous", "references"])
async def test_responses_goes_on_from_its_items_or_from_their_ids(outside, streams, history):
    outside.reply, settings = BUSY, {"tools": [tool("responses", strict=False)], "reasoning": {"effort": "low"}}
    result = await outside.ask("responses", streams=streams, instructions="Not carried over.", **settings)
    usage = result.usage
    assert [item.type for item in result.output] == ["reasoning", "message", "function_call", "function_call"]
    assert (usage.input_tokens, usage.output_tokens, usage.total_tokens) == (150, 9, 159)
    assert (usage.input_tokens_details.cached_tokens, usage.output_tokens_details.reasoning_tokens) == (30, 4)
    assert outside.calls[0].messages[0] == Message("system", "Not carried over.")
    results = [{"type": "function_call_output", "call_id": a, "output": b} for a, b in (("c1", "Cold"), ("c2", "Warm"))]
    if history == "previous":
        await outside.ask("responses", results, previous_response_id=result.id, **settings)
    else:
        items = result.output if history == "items" else [{"id": item.id} for item in result.output]
        await outside.ask("responses", [*HELLO, *items, *results], **settings)
    assert_round_trip(outside.calls[1])


@each_way
async def test_messages_gives_thinking_and_counts_cached_tokens_outside_the_input(outside, streams):
    outside.reply, settings = BUSY, {"tools": [tool("messages")], "thinking": {"type": "adaptive"}}
    result = await outside.ask("messages", streams=streams, **settings)
    usage = result.usage
    assert [block.type for block in result.content] == ["thinking", "text", "tool_use", "tool_use"]
    assert (result.stop_reason, result.content[3].input) == ("tool_use", {"city": "Lima"})
    assert (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens) == (100, 30, 20)
    assert (usage.output_tokens, usage.output_tokens_details.thinking_tokens) == (9, 4)
    results = [{"type": "tool_result", "tool_use_id": a, "content": b} for a, b in (("c1", "Cold"), ("c2", "Warm"))]
    await outside.ask(
        "messages", [*HELLO, {"role": "assistant", "content": result.content}, *parts(*results)], **settings
    )
    assert_round_trip(outside.calls[1])


async def test_a_program_that_asked_for_no_reasoning_finds_its_text_first(outside):
    outside.reply = said(reasoning="Hm.", usage=Usage())
    assert (await outside.ask("messages")).content[0].text == "Hi"
    assert (await outside.ask("responses")).output[0].content[0].text == "Hi"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (said(), ("stop", None, "end_turn")),
        (said(stop_text="END"), ("stop", None, "stop_sequence")),
        (said(calls=CALLS), ("tool_calls", None, "tool_use")),
        (said(calls=[ToolCall("c", "f", '{"a')], stop_reason="length"), ("length", "max_output_tokens", "max_tokens")),
        (said("", stop_reason="refusal", refusal="Blocked."), ("content_filter", "content_filter", "refusal")),
    ],
)
async def test_each_stop_reason_has_the_formats_own_word(outside, reply, expected):
    outside.reply = reply
    chat, response, message = [await outside.ask(kind) for kind in FORMATS]
    incomplete = response.incomplete_details and response.incomplete_details.reason
    assert (chat.choices[0].finish_reason, incomplete, message.stop_reason) == expected
    assert message.stop_sequence == (reply.stop_text or None)


@each_way
async def test_the_models_own_refusal_is_not_given_as_its_answer(outside, streams):
    outside.reply = said("I will not.", stop_reason="refusal")
    message = (await outside.ask("chat", streams=streams)).choices[0].message
    assert (message.content, message.refusal) == (None, "I will not.")
    assert (await outside.ask("responses", streams=streams)).output[0].content[0].refusal == "I will not."


async def test_the_sdks_parse_structured_output(outside):
    class Place(BaseModel):
        city: str

    outside.reply, asked = said('{"city": "Oslo"}'), {"model": "m", "messages": HELLO}
    chat = await outside.openai.chat.completions.parse(**asked, response_format=Place)
    response = await outside.openai.responses.parse(model="m", input="Hello", text_format=Place)
    message = await outside.anthropic.messages.parse(**asked, max_tokens=9, output_format=Place)
    assert chat.choices[0].message.parsed == response.output_parsed == message.parsed_output == Place(city="Oslo")
    assert [call.params.json_schema["required"] for call in outside.calls] == [["city"]] * 3


@each_way
async def test_logprobs_come_back_when_asked_for(outside, streams):
    outside.reply = said(logprobs=[("Hi", -0.5)], top_logprobs=[("Hi", {"Yo": -2.0, "Hi": -0.5, "Oh": -3.0})])
    [token] = (await outside.ask("chat", streams=streams, logprobs=True, top_logprobs=2)).choices[0].logprobs.content
    assert (token.logprob, [each.token for each in token.top_logprobs]) == (-0.5, ["Hi", "Yo"])
    assert (await outside.ask("chat")).choices[0].logprobs is None


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("chat", {"tool_choice": {"type": "function", "function": {"name": "weather"}}, "parallel_tool_calls": False}),
        ("responses", {"tool_choice": {"type": "function", "name": "weather"}, "parallel_tool_calls": False}),
        ("messages", {"tool_choice": {"type": "tool", "name": "weather", "disable_parallel_tool_use": True}}),
    ],
)
async def test_a_tool_choice_is_read(outside, kind, settings):
    await outside.ask(kind, tools=[tool(kind, "clock"), tool(kind, schema=STRICT, strict=True)], **settings)
    assert outside.calls[0].tool_use == ToolUse("required", "weather", False, ("weather",))


async def test_the_older_function_calling_keeps_the_id_of_its_call(outside):
    outside.reply, functions = said("", CALLS[:1]), [{"name": "weather", "parameters": CITY}]
    [choice] = (await outside.ask("chat", functions=functions)).choices
    assert (choice.finish_reason, choice.message.function_call.name) == ("function_call", "weather")
    result = {"role": "function", "name": "weather", "content": "Cold"}
    await outside.ask("chat", [*HELLO, choice.message, result], functions=functions)
    assert outside.calls[1].messages[1:] == [outside.reply.message, Message("tool", "Cold", tool_call_id="c1")]


@each_way
async def test_custom_and_namespaced_tools_are_functions_to_the_model(outside, streams):
    grammar = {"type": "grammar", "syntax": "lark", "definition": "start: PATCH"}
    members = [tool("responses", "find", strict=False), {"type": "custom", "name": "patch", "format": grammar}]
    tools = [{"type": "namespace", "name": "files", "description": "The repository.", "tools": members}]
    calls = [ToolCall("c1", "files__find", "{}"), ToolCall("c2", "files__patch", '{"input":"+a\\n"}')]
    outside.reply = said("", calls)
    find, patch = output = (await outside.ask("responses", streams=streams, tools=tools)).output
    assert (find.namespace, find.name, patch.type, patch.name, patch.input) == (
        *("files", "find", "custom_tool_call"),
        *("patch", "+a\n"),
    )
    offered = {each.name: each.description for each in outside.calls[0].tools}
    assert "The repository." in offered["files__find"] and "start: PATCH" in offered["files__patch"]
    result = {"type": "custom_tool_call_output", "call_id": "c2", "output": "Done"}
    await outside.ask("responses", [*HELLO, *output, result], tools=tools)
    assert outside.calls[1].messages[1:] == [outside.reply.message, Message("tool", "Done", tool_call_id="c2")]


async def test_messages_keeps_system_text_in_place_and_images_in_results(outside):
    texts = ["x-anthropic-billing-header: cch=1", "Be brief.", "Be right."]
    system = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}} for text in texts]
    pdf = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBE"}}
    result = {"type": "tool_result", "tool_use_id": "c1", "is_error": True, "content": [PICTURE, pdf]}
    messages = [*parts(result, {"type": "text", "text": "Well?"}), {"role": "system", "content": "It is late."}]
    await outside.ask("messages", messages, system=system, tools=[{"type": "bash_20250124", "name": "bash"}])
    [call] = outside.calls
    assert call.messages == [
        Message("system", "Be brief.\nBe right."),
        Message("tool", parts=[Image.of(RED), "[content removed]"], tool_call_id="c1", is_error=True),
        Message("user", "Well?"),
        Message("system", "It is late."),
    ]
    assert (call.caches_system, call.caches_messages) == (True, False)
    assert "application/pdf" in call.notes[0]
    assert "command" in call.tools[0].parameters["properties"]


@each_format
async def test_remote_images_and_provider_tools_are_removed_and_named(outside, model, kind):
    url = f"{model.url}/cat.png?signature=secret"
    images = {
        "chat": [{"type": "image_url", "image_url": {"url": each}} for each in (data_url(RED), url)],
        "responses": [{"type": "input_image", "image_url": each} for each in (data_url(RED), url)],
        "messages": [PICTURE, {"type": "image", "source": {"type": "url", "url": url}}],
    }
    searches = {
        "chat": {"web_search_options": {}},
        "responses": {"tools": [{"type": "web_search"}, {"type": "mcp", "server_label": "m", "server_url": url}]},
        "messages": {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
    }
    assert text_of(await outside.ask(kind, parts(*images[kind]), **searches[kind])) == "Hi"
    [call] = outside.calls
    assert (call.messages[0].parts, call.tools) == ([Image.of(RED), "[image removed]"], [])
    notes = " ".join(call.notes)
    assert "cat.png" in notes and "web_search" in notes and "secret" not in notes


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("chat", {"n": 2}, "n = 2"),
        ("chat", {"modalities": ["text", "audio"]}, "audio"),
        ("chat", {"messages": parts({"type": "input_audio"})}, "messages[0]: content[0]: EvalHub's proxy cannot"),
        ("chat", {"messages": parts({"type": "image_url", "image_url": data_url(RED[:20])})}, "a whole PNG"),
        ("chat", {"messages": [*HELLO, {"role": "tool", "content": "4"}]}, 'messages[1]: "tool_call_id" should be'),
        ("chat", {"messages": []}, "no messages"),
        ("chat", {"temperature": "hot"}, "temperature: should be a number"),
        ("responses", {"background": True}, '"background"'),
        ("responses", {"previous_response_id": "resp_1"}, '"resp_1"'),
        ("responses", {"tools": [{"type": "computer"}]}, 'the tool "computer"'),
        ("responses", {"tools": [{"type": "web_search"}], "tool_choice": "required"}, '"tool_choice" requires a tool'),
        ("messages", {"messages": [{"role": "tool", "content": "4"}]}, 'and is "tool"'),
    ],
)
async def test_what_cannot_be_honoured_is_refused_by_name(outside, kind, body, words):
    response = await outside.post(kind, **body)
    assert (response.status_code, outside.calls) == (400, [])
    assert words in response.json()["error"]["message"]
    assert outside.access.refusals == [response.json()["error"]["message"]]


async def test_tokens_are_counted_and_the_model_listed_without_a_call(outside):
    counted = await outside.anthropic.messages.count_tokens(
        model="m", messages=[{"role": "user", "content": "a" * 4000}]
    )
    assert 1000 <= counted.input_tokens < 1010
    for client in (outside.openai, outside.anthropic):
        assert [each.id async for each in client.models.list()] == ["local/ours"]
        assert (await client.models.retrieve("theirs")).id == "theirs"
    assert outside.calls == []


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def test_a_damaged_request_is_refused_or_sent_and_never_a_fault():
    calls = [each.to_dict() for each in CALLS]
    schema, text = {"type": "json_schema", "schema": STRICT}, {"type": "text", "text": "a"}
    bodies = {
        ChatWire: {
            "messages": [*parts(text), {"role": "assistant", "tool_calls": calls}],
            "tools": [tool("chat", schema=STRICT, strict=True), {"type": "custom", "custom": {"name": "c"}}],
            "tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [tool("chat")]}},
            "response_format": {"type": "json_schema", "json_schema": schema},
            "seed": 1,
            "stop": ["a"],
            "stream_options": {},
            "reasoning_effort": "low",
            "top_p": 0,
        },
        ResponsesWire: {
            "input": [
                {"type": "reasoning", "summary": [text]},
                {"type": "function_call", "call_id": "c", "name": "f", "namespace": "n", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "c", "output": [text]},
            ],
            "tools": [{"type": "namespace", "name": "n", "description": "d", "tools": [tool("responses")]}],
            "tool_choice": {"name": "weather", "namespace": "n"},
            "text": {"format": schema},
            "include": ["a"],
        },
        MessagesWire: {
            "system": [text],
            "messages": [
                {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}]},
                *parts({"type": "tool_result", "tool_use_id": "c", "content": [PICTURE]}),
                *parts({"type": "document", "title": "t", "source": {"type": "text", "data": "a"}}),
            ],
            "tools": [tool("messages")],
            "tool_choice": {"type": "any"},
            "thinking": {"type": "enabled"},
            "output_config": {"format": schema},
        },
    }
    adapters = [providers.get(name)(ModelSpec(provider=name, model="m"), 1) for name in PROVIDERS]
    chance, outcomes = random.Random(1), set()
    for kind, sound in bodies.items():
        for _ in range(400):
            holder, key = chance.choice(list(_places(body := json.loads(json.dumps(sound)))))
            holder[key] = copy.deepcopy(chance.choice([None, True, -1, 0.5, "", "a", [], [[]], [1], {}, {"type": {}}]))
            try:
                wire = kind(body, Memory())
            except InputError:
                outcomes.add((kind, "refused"))
                continue
            request = wire.call.request(Params())
            assert all(adapter.build(request, ToolNames(request.tools)) for adapter in adapters)
            assert "".join(wire.events(BUSY)).endswith("\n\n")
            outcomes.add((kind, "sent"))
    assert len(outcomes) == 6
