"""What hosted models charge for: hidden thinking, prompt caches and service tiers."""

import json

import pytest

from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.user import SimulatedUser
from tests.engine.test_agent import roll_out
from tests.support.scripted import Raw, chat, error, saying, verdict
from tests.support.values import ask, judged, transcript
from tests.support.wire import chunk, messages_body, responses_body

PRICE = {"price": {"input": 1000, "output": 1000}}
USE = {"type": "tool_use", "id": "t", "name": "weather", "input": {}}
MARK = {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("counts", "output", "reasoning"),
    [
        ({"completion_tokens": 12, "total_tokens": 109}, 74, 62),
        ({"completion_tokens": 12, "total_tokens": 109, "completion_tokens_details": {"reasoning_tokens": 62}}, 74, 62),
        ({"completion_tokens": 74, "total_tokens": 109, "completion_tokens_details": {"reasoning_tokens": 62}}, 74, 62),
        ({"completion_tokens": 12, "total_tokens": 47}, 12, None),
        ({"completion_tokens": 12, "total_tokens": 0}, 12, None),
        ({"completion_tokens": 12}, 12, None),
        ({"total_tokens": 109}, 74, None),
    ],
)
async def test_thinking_that_only_the_total_counts_is_output(hosted, model, counts, output, reasoning):
    model.replies(chat("5", usage={"prompt_tokens": 35} | counts))
    assert (await hosted().complete(ask())).usage == Usage(35, None, None, output, reasoning)


async def test_deepseeks_two_names_for_cached_tokens_are_not_added(hosted, model):
    cached = {"prompt_cache_hit_tokens": 64, "prompt_tokens_details": {"cached_tokens": 64}}
    model.replies(chat("5", usage={"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105} | cached))
    assert (await hosted().complete(ask())).usage == Usage(36, 64, 0, 5, None)


async def test_an_openai_judge_gets_a_breakpoint_between_the_evidence_and_the_criterion(hosted, model):
    model.replies(saying("openai", verdict("met")))
    await judged(hosted("openai"), transcript("long " * 500), ["A", "B"])
    (evidence, first), (same, second) = (call.body["input"][-1]["content"] for call in model.calls)
    assert (same, evidence["type"], evidence["prompt_cache_breakpoint"]) == (
        evidence,
        "input_text",
        {"mode": "explicit"},
    )
    assert [first, second] == [{"type": "input_text", "text": f"\n\nCriterion: {name}"} for name in "AB"]
    assert model.calls[0].body["prompt_cache_options"] == {"mode": "explicit"}


@pytest.mark.parametrize("field", ["prompt_cache_options", "prompt_cache_breakpoint"])
async def test_a_model_that_refuses_breakpoints_is_asked_without_them(hosted, model, field):
    refusal = error(400, f"{field} is not supported on this model")
    model.script = lambda call: refusal if field in json.dumps(call.body) else saying("openai", verdict("met"))
    answers = await judged(hosted("openai"), transcript("long " * 500), ["A", "B"])
    assert ([answer.value for answer in answers], len(model.calls)) == ([1, 1], 3)
    assert [key for key in model.calls[2].body if "cache" in key] == ["prompt_cache_key"]
    assert model.calls[2].body["input"][-1]["content"].endswith("Criterion: B")


def marks(call):
    return [block.get("cache_control") for turn in call.body["messages"] for block in turn["content"]]


async def test_anthropic_caches_an_agents_history_at_each_step_but_the_last(hosted, model):
    model.replies(Raw(messages_body(USE, stop="tool_use")))
    await roll_out(hosted("anthropic"), Tool("weather", result="rain"), max_steps=3)
    assert [marks(call) for call in model.calls] == [[MARK], [None, None, MARK], [None] * 5]
    assert all("cache_control" not in call.body for call in model.calls)


@pytest.mark.parametrize("tools", [[], [Tool("weather")]])
async def test_anthropic_does_not_cache_a_single_question(hosted, model, tools):
    model.replies(saying("anthropic", "Rain."))
    await roll_out(hosted("anthropic"), *tools)
    assert [marks(call) for call in model.calls] == [[None]]


async def test_anthropic_caches_both_sides_of_a_dialogue(connect, model):
    model.replies(*(saying("anthropic", text) for text in ("Where?", "Oslo.", "Rain.", "[END]")))
    scenario = Scenario([Message("user", "Weather?")], world={"kind": "user", "persona": "In Oslo."})
    await Agent(connect("anthropic"), Params(), SimulatedUser(scenario), Recorder()).run(scenario.input)
    assert [marks(call) for call in model.calls] == [[MARK], [MARK], [None, None, MARK], [None, None, MARK]]


async def test_examples_before_a_single_question_are_not_cached(connect, model):
    model.replies(saying("anthropic", "4"))
    scenario = Scenario([Message("user", "1 + 1?"), Message("assistant", "2"), Message("user", "2 + 2?")])
    await Agent(connect("anthropic"), Params(), DeclaredTools(scenario), Recorder()).run(scenario.input)
    assert marks(model.calls[0]) == [None] * 3


async def test_a_gateway_that_refuses_the_cache_mark_is_asked_without_it(connect, model):
    model.replies(error(400, "cache_control: Extra inputs are not permitted"), saying("anthropic", "Rain."))
    stop, _, _ = await roll_out(connect("anthropic"), Tool("weather", result="rain"))
    assert (stop, marks(model.calls[1])) == ("stop", [None])


def at_tier(provider, **tier):
    if provider == "anthropic":
        return Raw(messages_body("5", **tier))
    return Raw(responses_body("5", **tier) if provider == "openai" else chat("5").body | tier)


@pytest.mark.parametrize(
    ("provider", "tier", "dollars"),
    [
        ("openai", "flex", 0.05),
        ("openai-compatible", "flex", 0.05),
        ("anthropic", "batch", 0.05),
        ("openai", "default", 0.1),
        ("anthropic", "standard", 0.1),
        ("openai", "priority", 0.1),
    ],
)
async def test_flex_and_batch_halve_a_users_price_and_other_tiers_leave_it(hosted, model, provider, tier, dollars):
    model.replies(at_tier(provider, service_tier=tier))
    assert (await hosted(provider, PRICE).complete(ask())).cost.usd == pytest.approx(dollars)


async def test_flex_halves_the_list_price(hosted, model):
    model.replies(at_tier("openai", service_tier="flex"))
    reply = await hosted("openai", {"model": "gpt-5"}).complete(ask())
    assert reply.cost.usd == pytest.approx((60 * 1.25 + 40 * 10) / 2e6)


@pytest.mark.parametrize(
    ("provider", "name", "tier"),
    [
        ("openai", "gpt-5", {"service_tier": "priority"}),
        ("openai", "gpt-5", {"service_tier": "ultrafast"}),
        ("anthropic", "claude-haiku-4-5", {"service_tier": "priority"}),
        ("anthropic", "claude-haiku-4-5", {"service_tier": "standard", "speed": "fast"}),
    ],
)
async def test_a_dearer_tier_makes_the_list_price_a_lower_bound(hosted, model, provider, name, tier):
    model.replies(at_tier(provider, **tier))
    reply = await hosted(provider, {"model": name}).complete(ask())
    assert (reply.cost.usd, reply.cost.known > 0) == (None, True)
    assert f"its {[*tier.values()][-1]} tier, which costs more" in reply.notes[0]


async def test_groqs_stream_has_its_counts_in_a_field_of_its_own_and_its_flex_is_no_cheaper(connect, model):
    groq = {"service_tier": "flex", "x_groq": {"usage": {"prompt_tokens": 60, "completion_tokens": 40}}}
    model.replies(Raw([chunk(content="5"), chunk("stop") | groq, "[DONE]"]))
    assert (await connect(spec=PRICE).complete(ask())).cost.usd == pytest.approx(0.1)
