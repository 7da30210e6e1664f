"""What an outside agent asks for reaches the run's model, in that model's own API."""

import asyncio

import pytest

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.providers.local.tool_choice import with_tool_use
from evalhub.engine.providers.provider import ToolUse
from evalhub.engine.providers.spec import Params
from evalhub.engine.proxy.call import Call
from evalhub.engine.proxy.recording import Recording
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.declared import DeclaredTools
from tests.support.proxied import CITY, FORMATS, HELLO, outside_agent, said, text_of, tool
from tests.support.scripted import Raw, chat, error, saying
from tests.support.wire import PROVIDERS, messages_body, responses_body

STRICT = {**CITY, "required": ["city"], "additionalProperties": False}
TOOLS = [Tool("geo.weather", "", STRICT), Tool("clock", "", CITY)]
each_provider = pytest.mark.parametrize("provider", PROVIDERS)


def request(run=None, messages=None, own=None, **fields):
    return Call(messages or [Message("user", "Hello")], params=Params(**own or {}), **fields).request(run or Params())


def test_the_runs_settings_come_first_but_for_what_the_agent_parses_by():
    own = {"temperature": 1, "top_p": 0.5, "stop": ["A"], "json_schema": CITY, "thinking_budget": 2000}
    made = request(Params(temperature=0, stop=["B"], json_schema=STRICT, reasoning_effort="low"), own=own)
    assert made.params == Params(temperature=0, top_p=0.5, stop=["A", "B"], json_schema=CITY, reasoning_effort="low")
    assert made.preferred == ("top_p",)


@each_provider
@pytest.mark.parametrize("kind", FORMATS)
async def test_each_format_runs_on_each_api(connect, model, provider, kind):
    client = connect(provider)
    model.replies(saying(provider, "Cold"))
    async with outside_agent() as outside:
        outside.reply = lambda call: client.complete(call.request(Params()))
        choice = {"type": "any"} if kind == "messages" else "required"
        assert text_of(await outside.ask(kind, tools=[tool(kind)], tool_choice=choice)) == "Cold"
    [sent] = model.calls
    assert sent.body["model"] == "scripted"
    assert sent.body["tool_choice"] == ({"type": "any"} if provider == "anthropic" else "required")
    assert outside.access.key not in str(sent.headers)


@pytest.mark.parametrize(
    ("provider", "choice"),
    [
        ("openai-compatible", {"type": "function", "function": {"name": "geo_weather"}}),
        ("openai", {"type": "function", "name": "geo_weather"}),
        ("anthropic", {"type": "tool", "name": "geo_weather", "disable_parallel_tool_use": True}),
    ],
)
async def test_one_strict_tool_can_be_required(connect, model, provider, choice):
    model.replies(saying(provider, "Hi"))
    use = ToolUse("required", "geo.weather", False, ("geo.weather", "clock"))
    await connect(provider).complete(request(tools=TOOLS, tool_use=use))
    body = model.calls[0].body
    assert (body["tool_choice"], body.get("parallel_tool_calls", False)) == (choice, False)
    assert [bool(each.get("function", each).get("strict")) for each in body["tools"]] == [True, False]


async def test_json_mode_is_the_providers_own_or_else_a_line_of_the_prompt(connect, model):
    for provider in PROVIDERS:
        model.replies(saying(provider, "{}"))
        reply = await connect(provider).complete(request(own={"json_schema": {"type": "object"}}, json_mode=True))
    chats, responses, messages = (call.body for call in model.calls)
    assert chats["response_format"] == responses["text"]["format"] == {"type": "json_object"}
    assert "JSON object" in messages["system"] and "output_config" not in messages
    assert "no JSON mode" in reply.notes[0]


@pytest.mark.parametrize(
    ("provider", "answer", "is_cut"),
    [
        ("openai", saying("openai", "Act: look END Saw: 4"), True),
        ("anthropic", Raw(messages_body("Act: look ", stop="stop_sequence") | {"stop_sequence": "END"}), False),
    ],
)
async def test_a_reply_ends_at_the_agents_stop_text(connect, model, provider, answer, is_cut):
    model.replies(answer)
    reply = await connect(provider).complete(request(own={"stop": ["Saw", "END"]}))
    assert (reply.message.content, reply.stop_text, bool(reply.notes)) == ("Act: look ", "END", is_cut)


async def test_a_setting_of_the_agents_that_is_refused_gives_way_once_for_all_calls(connect, model):
    def script(call):
        if "temperature" in call.body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this reasoning model.")
        return error(400, "Invalid max_tokens value.") if call.body["max_completion_tokens"] > 8192 else "Hi"

    model.script, client = script, connect()
    asked = request(own={"temperature": 0, "max_tokens": 32_000, "reasoning_effort": "low"})
    await client.complete(asked)
    model.calls.clear()
    replies = await asyncio.gather(client.complete(asked), client.complete(asked))
    assert len(model.calls) == 2
    assert (replies[0].sent["max_completion_tokens"], replies[0].sent["reasoning_effort"]) == (8000, "low")
    assert [note.partition("refused ")[2] for note in replies[0].notes] == [
        "the agent's temperature of 0.0, so none was sent.",
        "the agent's max_tokens of 32000, so 8000 was sent.",
    ]
    with pytest.raises(ProviderError, match="temperature"):
        await client.complete(request(Params(temperature=0, max_tokens=10)))


async def test_an_agent_that_turns_thinking_off_does_not_halt_a_model_that_always_thinks(connect, model):
    model.replies(error(400, 'thinking.type "disabled" is not supported for this model.'), saying("anthropic", "Hi"))
    reply = await connect("anthropic").complete(request(own={"reasoning_effort": "none"}))
    assert "thinking" not in model.calls[1].body and "reasoning_effort of none" in reply.notes[0]


async def test_only_a_call_that_must_use_a_tool_goes_without_thinking(connect, model):
    model.replies(
        error(400, "Thinking may not be enabled when tool_choice forces tool use."), saying("anthropic", "Hi")
    )
    client, run = connect("anthropic"), Params(reasoning_effort="high")
    for choice in ("required", "auto"):
        await client.complete(request(run, tools=TOOLS, tool_use=ToolUse(choice)))
    assert ["thinking" in call.body for call in model.calls] == [True, False, True]


async def test_a_later_system_message_becomes_the_users_where_it_would_be_refused_or_void_the_cache(connect, model):
    messages = [Message("system", "A"), Message("system", "B"), Message("user", "C"), Message("system", "D")]
    model.replies(error(400, "System message must be at the beginning."), chat("Hi"), saying("anthropic", "Hi"))
    await connect().complete(request(messages=messages))
    await connect("anthropic").complete(request(messages=messages, caches_system=True))
    assert [tuple(each.values()) for each in model.calls[1].body["messages"]] == [
        ("system", "A\n\nB"),
        ("user", "C\n\nD"),
    ]
    assert model.calls[2].body["system"] == [{"type": "text", "text": "A\n\nB", "cache_control": {"type": "ephemeral"}}]
    assert model.calls[2].body["messages"] == [{"role": "user", "content": [{"type": "text", "text": "C\n\nD"}]}]


async def test_the_cache_keeps_calls_apart_by_their_tool_choice(connect, model):
    class Store(dict):
        async def get(self, key):
            return super().get(key)

        async def put(self, key, value):
            self[key] = value

    client = connect(cache=Store(other="reply"))
    replies = [await client.complete(request(tools=TOOLS, tool_use=ToolUse(each))) for each in ("auto", "none", "none")]
    assert [reply.cached for reply in replies] == [False, False, True]


async def test_anthropic_is_sent_a_lone_system_message_as_a_turn(connect, model):
    model.replies(saying("anthropic", "Hi"))
    await connect("anthropic").complete(request(messages=[Message("system", "Greet.")]))
    assert [turn["content"][0]["text"] for turn in model.calls[0].body["messages"]] == ["Greet."]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("kind", FORMATS)
async def test_signed_reasoning_goes_back_to_the_model_through_any_format(connect, model, provider, kind):
    if provider == "anthropic":
        thought = {"type": "thinking", "thinking": "Hm.", "signature": "the-seal"}
        body = messages_body(thought, {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}})
    else:
        thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "the-seal"}
        body = responses_body(thought, {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"})
    model.replies(Raw(body), saying(provider, "Cold"))
    episode = Episode(DeclaredTools(Scenario([])), Recorder())
    recording = Recording(episode, Agent(connect(provider), Params(), episode.environment, episode.recorder), ())
    recording.open(2, None)
    async with outside_agent() as outside:
        outside.reply = recording.answer
        result = await outside.ask(kind, tools=[tool(kind, strict=False)])
        if kind == "chat":
            more = [result.choices[0].message, {"role": "tool", "tool_call_id": "c1", "content": "4"}]
        elif kind == "responses":
            more = [*result.output, {"type": "function_call_output", "call_id": "c1", "output": "4"}]
        else:
            answer = {"type": "tool_result", "tool_use_id": "c1", "content": "4"}
            more = [{"role": "assistant", "content": result.content}, {"role": "user", "content": [answer]}]
        await outside.ask(kind, [*HELLO, *more], tools=[tool(kind, strict=False)])
    sent = model.calls[1].body
    assert (sent["messages"][1]["content"][0] if provider == "anthropic" else sent["input"][1]) == thought


async def test_a_local_model_is_bound_to_a_reply_schema_only_once_it_calls_no_tool():
    calls = [ToolCall("a", "clock", "{}"), ToolCall("b", "clock", "{}")]
    replies, asked = [said("", calls), said("Oslo"), said('{"city": "Oslo"}'), said()], []

    async def generate(given):
        asked.append((given.params.json_schema, len(given.tools)))
        return replies.pop(0)

    bound = request(own={"json_schema": CITY}, tools=TOOLS, tool_use=ToolUse(parallel=False))
    assert [call.id for call in (await with_tool_use(bound, generate)).message.tool_calls] == ["a"]
    answer = await with_tool_use(bound, generate)
    assert (answer.message.content, answer.usage.output) == ('{"city": "Oslo"}', 18)
    await with_tool_use(request(tools=TOOLS, tool_use=ToolUse("none")), generate)
    assert asked == [(None, 2), (None, 2), (CITY, 2), (None, 0)]
