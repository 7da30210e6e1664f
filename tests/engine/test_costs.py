import asyncio

import pytest

from evalhub.engine.core.errors import HaltError, InputError
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.pricing import pricer_for
from evalhub.engine.providers.spec import ModelSpec, Price
from tests.support.scripted import chat
from tests.support.values import ask

A_DIME_A_CALL = {"price": {"input": 1000, "output": 1000}}


def priced(text):
    return pricer_for(ModelSpec(provider="openai", model="gpt-5", price=Price.parse(text)))


def test_each_bucket_is_charged_at_the_models_own_price():
    assert priced("2,0.5,8")(Usage(200, 800, 0, 50, 30)).usd == pytest.approx(0.0012)


def test_cache_reads_with_no_price_make_the_cost_incomplete():
    cost = priced("2,,8")(Usage(100, 500, 0, 50))
    assert (cost.usd, cost.known) == (None, pytest.approx(0.0006))


def test_a_listed_model_is_priced_with_its_cache_discount():
    cost = pricer_for(ModelSpec(provider="openai", model="gpt-5"))(Usage(200, 800, 0, 50, 30))
    assert cost.usd == pytest.approx((200 * 1.25 + 800 * 0.125 + 50 * 10) / 1e6)


@pytest.mark.parametrize(
    ("provider", "name"), [("openai", "unheard-of"), ("openai-compatible", "gpt-5"), ("local", "x")]
)
def test_an_unknown_or_privately_served_model_has_no_price(provider, name):
    assert pricer_for(ModelSpec(provider=provider, model=name)) is None


@pytest.mark.parametrize("text", ["2,8", "a,b,c", "-1,0,1", "nan,0,1", ",,"])
def test_a_malformed_price_is_refused(text):
    with pytest.raises(InputError):
        Price.parse(text)


async def test_a_budget_is_not_overshot_by_high_concurrency(connect, model):
    client = connect(spec=A_DIME_A_CALL, concurrency=100, budget=Budget(0.45))
    outcomes = await asyncio.gather(*(client.complete(ask()) for _ in range(100)), return_exceptions=True)
    assert len(model.calls) == 4
    assert sum(isinstance(outcome, HaltError) for outcome in outcomes) == 96


async def test_a_reply_without_token_counts_is_counted_by_its_length(connect, model):
    model.replies(chat("word" * 1000, usage=None))
    client = connect(spec=A_DIME_A_CALL, budget=Budget(2.5))
    outcomes = await asyncio.gather(*(client.complete(ask()) for _ in range(10)), return_exceptions=True)
    assert (len(model.calls), outcomes[0].cost.usd) == (2, None)
    assert client.budget.spent == pytest.approx(2, rel=0.05)


async def test_one_cheap_reply_does_not_let_many_dear_calls_out(connect, model):
    model.replies(chat("short", usage=(1, 0)), "a dime")
    client = connect(spec=A_DIME_A_CALL, concurrency=64, budget=Budget(0.25))
    await asyncio.gather(*(client.complete(ask()) for _ in range(64)), return_exceptions=True)
    assert client.budget.spent == pytest.approx(0.201)
