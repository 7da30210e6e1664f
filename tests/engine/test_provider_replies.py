"""Token limits and thinking: what is asked for, and what is made of a reply that was cut off."""

import pytest

from evalhub.engine.core.errors import ContextOverflowError, HaltError
from evalhub.engine.core.messages import Message, Tool
from tests.engine.test_agent import roll_out
from tests.support.scripted import Raw, chat, error, saying
from tests.support.values import ask
from tests.support.wire import PROVIDERS, messages_body, responses_body

FIVE = saying("anthropic", "5")
THINKING = {"type": "thinking", "thinking": "Hm", "signature": "sig"}
TEXT = {"type": "text", "text": "So"}


def sent(model, field):
    return [call.body.get(field) for call in model.calls]


async def test_anthropics_default_limit_leaves_room_for_thinking_and_is_streamed(connect, model):
    model.replies(FIVE)
    client = connect("anthropic")
    for effort in (None, "high", "xhigh", "max"):
        await client.complete(ask(reasoning_effort=effort))
    assert (sent(model, "max_tokens"), sent(model, "stream")) == ([32_000, 32_000, 64_000, 64_000], [True] * 4)


@pytest.mark.parametrize(
    ("message", "limits"),
    [
        ("max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens", [32_000, 8192, 8192]),
        ("The maximum tokens you requested exceeds the model limit of 8192.", [32_000, 8192, 8192]),
        ("max_tokens is out of range", [32_000, 16_000, 8000, 8000]),
    ],
)
async def test_the_default_limit_falls_to_the_models_ceiling(hosted, model, message, limits):
    model.script = lambda call: error(400, message) if call.body["max_tokens"] > 8192 else FIVE
    client = hosted("anthropic")
    assert [(await client.complete(ask())).message.content for _ in range(2)] == ["5", "5"]
    assert sent(model, "max_tokens") == limits


async def test_anthropic_is_given_what_is_left_of_the_window_beside_a_long_prompt(hosted, model):
    full = error(400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000, decrease one")
    model.replies(full, FIVE, FIVE, full)
    client = hosted("anthropic")
    for _ in range(2):
        await client.complete(ask())
    assert sent(model, "max_tokens") == [32_000, 10_000, 32_000]
    with pytest.raises(ContextOverflowError):
        await client.complete(ask(thinking_budget=12_000))


@pytest.mark.parametrize(
    ("blocks", "sent_back"),
    [
        ([THINKING], []),
        ([{"type": "redacted_thinking", "data": "x"}], []),
        ([THINKING, TEXT | {"text": ""}], []),
        ([TEXT, THINKING], [[TEXT, THINKING, {"type": "text", "text": "(cut off)"}]]),
        ([THINKING, TEXT, THINKING | {"signature": ""}], [[THINKING, TEXT]]),
    ],
)
async def test_a_turn_cut_off_in_its_thinking_does_not_go_back_ending_there(hosted, model, blocks, sent_back):
    model.replies(Raw(messages_body(*blocks, stop="max_tokens")))
    client, request = hosted("anthropic"), ask()
    request.messages += [(await client.complete(request)).message, Message("user", "Go on.")]
    await client.complete(request)
    assert [turn["content"] for turn in model.calls[1].body["messages"] if turn["role"] == "assistant"] == sent_back


async def test_a_summary_of_the_thinking_is_asked_for_only_while_thinking_is_on(hosted, model):
    model.replies(FIVE)
    client = hosted("anthropic")
    for params in ({"reasoning_effort": "low"}, {"thinking_budget": 2000}, {"reasoning_effort": "none"}, {}):
        await client.complete(ask(**params))
    assert sent(model, "thinking") == [
        {"type": "adaptive", "display": "summarized"},
        {"type": "enabled", "budget_tokens": 2000, "display": "summarized"},
        {"type": "disabled"},
        None,
    ]


async def test_a_server_that_refuses_display_still_thinks(connect, model):
    model.replies(error(400, "thinking.adaptive.display: Extra inputs are not permitted"), FIVE)
    await connect("anthropic").complete(ask(reasoning_effort="low"))
    assert model.calls[1].body["thinking"] == {"type": "adaptive"}


async def test_effort_none_is_between_tools_where_the_model_names_that(hosted, model):
    refusal = error(400, '"thinking.type.disabled" is not supported. Use "between_tools" or "adaptive".')
    model.script = lambda call: refusal if call.body["thinking"]["type"] == "disabled" else FIVE
    client = hosted("anthropic")
    replies = [await client.complete(ask(reasoning_effort="none")) for _ in range(2)]
    assert sent(model, "thinking") == [{"type": "disabled"}, {"type": "between_tools"}, {"type": "between_tools"}]
    assert ["between_tools" in note for note in replies[1].notes] == [True]


async def test_effort_none_halts_and_suggests_low_where_thinking_cannot_be_turned_off(hosted, model):
    model.replies(error(400, '"thinking.type.disabled" is not supported for this model. Use "thinking.type.adaptive".'))
    client = hosted("anthropic")
    for _ in range(2):
        with pytest.raises(HaltError, match="--reasoning-effort low"):
            await client.complete(ask(reasoning_effort="none"))
    assert len(model.calls) == 1


def cut_off(provider, *paths):
    """A reply that reaches the token limit in the last of its calls of `write`."""
    if provider == "anthropic":
        uses = [{"type": "tool_use", "id": path, "name": "write", "input": {"path": path}} for path in paths]
        return Raw(messages_body(*uses, stop="max_tokens"))
    functions = {path: {"name": "write", "arguments": f'{{"path": "{path}"}}'} for path in paths}
    if provider == "openai":
        items = [{"type": "function_call", "call_id": path} | function for path, function in functions.items()]
        return Raw(responses_body(*items, status="incomplete", incomplete_details={"reason": "max_output_tokens"}))
    return chat(None, "length", tool_calls=[{"id": path, "function": function} for path, function in functions.items()])


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_the_last_call_of_a_reply_cut_at_the_limit_is_not_run(hosted, model, provider):
    model.replies(cut_off(provider, "a", "b"), saying(provider, "Done."))
    stop, said, _ = await roll_out(hosted(provider), Tool("write", result="written"))
    whole, cut = (event.body["result"] for event in said.events[2:4])
    assert (stop, whole, cut.startswith("Error: this call was cut off")) == ("stop", "written", True)
    assert "cut off" in str(model.calls[1].body)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_call_cut_at_the_limit_is_not_the_answer(hosted, model, provider):
    model.replies(cut_off(provider, "a"))
    stop, said, _ = await roll_out(hosted(provider), Tool("write"), max_steps=2)
    assert (stop, len(model.calls)) == ("step_limit", 2)
    with pytest.raises(ValueError, match="cut off"):
        said.final_calls[0].parse_arguments()


async def test_a_call_that_used_the_whole_limit_is_cut_off_whatever_the_server_says(connect, model):
    model.replies(chat(None, "tool_calls", tool_calls=[{"id": "c", "function": {"name": "write", "arguments": ""}}]))
    assert (await connect().complete(ask(max_tokens=40))).stop_reason == "length"


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(("text", "answer"), [("<think>Maybe 6.</think>\n5", "5"), ("<think>Maybe 6.", "")])
async def test_reasoning_left_in_the_text_is_split_off_by_every_adapter(hosted, model, provider, text, answer):
    model.replies(saying(provider, text))
    client, request = hosted(provider), ask()
    message = (await client.complete(request)).message
    request.messages += [message, Message("user", "Sure?")]
    await client.complete(request)
    assert (message.reasoning, message.content) == ("Maybe 6.", answer)
    assert "<think>Maybe 6." in str(model.calls[1].body)


async def test_a_server_that_writes_past_max_completion_tokens_is_sent_max_tokens(hosted, model):
    model.script = lambda call: chat("1 2 3", usage=(60, call.body.get("max_tokens", 40)))
    client = hosted()
    replies = [await client.complete(ask(max_tokens=9, reasoning_effort="low")) for _ in range(2)]
    assert (sent(model, "max_completion_tokens"), sent(model, "max_tokens")) == ([9, None], [None, 9])
    assert "later calls sent max_tokens" in replies[0].notes[0]


async def test_thinking_outside_the_limit_is_no_sign_that_the_limit_was_dropped(connect, model):
    model.replies(chat("5", usage={"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109}))
    assert (await connect().complete(ask(max_tokens=20))).notes == []


async def test_a_model_that_overshoots_and_refuses_max_tokens_keeps_the_new_name(connect, model):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    model.script = lambda call: refusal if "max_tokens" in call.body else "5"
    client = connect()
    for _ in range(3):
        await client.complete(ask(max_tokens=39))
    assert sent(model, "max_completion_tokens") == [39, None, 39, 39]
