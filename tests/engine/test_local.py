"""The real 135M model. What needs no sense from a model is in test_batching.py."""

import asyncio

import pytest

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.messages import Tool
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.batcher import shared_batcher
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.provider import ToolUse
from evalhub.engine.providers.spec import ModelSpec
from tests.support.needs import small_model
from tests.support.values import ask, judged, transcript

FRANCE = "What is the capital of France?"


@pytest.fixture
def local():
    return ModelClient(ModelSpec(provider="local", model=small_model()))


async def test_a_batch_gives_each_request_what_transformers_gives_it_alone(local):
    asked = {FRANCE: 20, "Hi": 3, "Name three rivers in Europe, and say which is the longest.": 5}
    replies = await asyncio.gather(*(local.complete(ask(text, max_tokens=limit)) for text, limit in asked.items()))
    [loaded] = (each for each in shared_batcher().models.values() if each.label == local.spec.label)
    for (text, limit), reply in zip(asked.items(), replies, strict=True):
        chat = [{"role": "user", "content": text}]
        prompt = loaded.tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        prompt = prompt.to(loaded.device)
        length = prompt["input_ids"].shape[1]
        tokens = loaded.network.generate(**prompt, max_new_tokens=limit, do_sample=False)[0, length:]
        assert reply.message.content == loaded.tokenizer.decode(tokens, skip_special_tokens=True)
        assert (reply.usage.input, reply.usage.output) == (length, len(tokens))
    assert "Paris" in replies[0].message.content
    assert [reply.stop_reason for reply in replies[:2]] == ["stop", "length"]
    assert len(replies[0].served_by) == 40


async def test_stop_texts_and_logprobs(local):
    reply = await local.complete(ask(FRANCE, stop=[" is"], logprobs=True, max_tokens=20))
    assert (reply.message.content, reply.stop_text) == ("The capital of France", " is")
    assert "".join(token for token, _ in reply.logprobs) == "The capital of France is"
    assert all(-5 < logprob < 0 for _, logprob in reply.logprobs)


async def test_tools_are_prompted_where_the_template_drops_them(local):
    city = {"type": "object", "properties": {"city": {"type": "string"}}}
    tool = Tool("get_weather", "Gives the weather in a city.", city)
    reply = await local.complete(ask("What is the weather in Oslo?", [tool], max_tokens=48))
    (call,) = reply.message.tool_calls
    assert (call.name, call.parse_arguments()) == ("get_weather", {"city": "Oslo"})
    assert "tools were prompted" in reply.notes[0]


async def test_a_required_tool_is_called_and_an_agents_effort_is_no_obstacle(local):
    schema = {"properties": {"day": {"$ref": "#/$defs/Day"}}, "required": ["day"], "additionalProperties": False}
    tool = Tool("book", "", {"type": "object", "$defs": {"Day": {"enum": ["Monday"]}}, **schema})
    request = ask("Hi", [Tool("clock"), tool], max_tokens=40, reasoning_effort="low")
    request.tool_use, request.preferred = ToolUse("required", "book"), ("reasoning_effort",)
    reply = await local.complete(request)
    (call,) = reply.message.tool_calls
    assert (reply.stop_reason, call.name, call.parse_arguments()) == ("tool_call", "book", {"day": "Monday"})


def test_a_malformed_prompted_call_is_kept_as_malformed():
    text, (call,) = read_calls('Sure. <tool_call>{"name": "f", "arguments": {"city": "Os', "c")
    assert (text, call.name) == ("Sure.", "f")
    with pytest.raises(ValueError, match="not valid JSON"):
        call.parse_arguments()


async def test_a_local_judge_reads_the_transcript_once_and_its_probabilities_are_the_same_for_that(local):
    said, criteria = transcript("Paris is the capital. " * 8), ["It names a city.", "It is in verse.", "It is rude."]
    together = await judged(local, said, criteria)
    [loaded] = (each for each in shared_batcher().models.values() if each.label == local.spec.label)
    loaded.chooser.forget()
    [alone] = await judged(local, said, criteria[:1])
    assert (together[0].value, together[0].confidence) == (alone.value, pytest.approx(alone.confidence, abs=1e-3))
    assert (together[0].usages[0].input < 30, alone.usages[0].cache_read) == (True, 0)
    assert together[0].usages[0].total == alone.usages[0].total


async def test_a_model_that_cannot_be_loaded_halts_with_the_reason(local, tmp_path):
    with pytest.raises(HaltError, match="could not be loaded"):
        await ModelClient(ModelSpec(provider="local", model=str(tmp_path))).complete(ask())
