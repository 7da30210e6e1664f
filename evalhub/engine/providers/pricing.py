"""What a call cost: by the model's own price if it has one, and otherwise by the list that genai-prices bundles."""

from collections.abc import Callable
from functools import partial

from evalhub.engine.core.usage import UNKNOWN_COST, Cost, Usage
from evalhub.engine.providers.spec import ModelSpec, Price

Pricer = Callable[[Usage], Cost]
MILLION = 1_000_000
HALF_PRICE_TIERS = ("flex", "batch")
DEARER_TIERS = ("priority", "fast", "ultrafast")
DEARER_TIER = "costs more than the list price"
"""The words that mark the note on a call whose tier has no known price."""


def pricer_for(spec: ModelSpec) -> Pricer | None:
    """The function that prices a model's usage, or None for a model with no known price."""
    if spec.price:
        return partial(_own_price, spec.price)
    if spec.provider in ("openai", "anthropic"):
        return _list_price(spec.model, provider_id=spec.provider)
    # A compatible server is known by its address. A model's name says nothing of what a private server charges.
    if spec.base_url.startswith("https://"):
        return _list_price(spec.model, provider_api_url=spec.base_url)
    return None


def at_tier(cost: Cost, tier: str, spec: ModelSpec) -> tuple[Cost, str]:
    """The cost of a call at the service tier that answered it, and a note if that differs from the standard cost."""
    if tier in HALF_PRICE_TIERS:
        return Cost(cost.known / 2, cost.complete), f"{spec.label} answered at its {tier} tier, charged at half price."
    if tier in DEARER_TIERS and not spec.price:
        advice = "Give that tier's price (--price, or --judge-price for a judge)."
        return Cost(cost.known, False), f"{spec.label} answered at its {tier} tier, which {DEARER_TIER}. {advice}"
    return cost, ""


def _own_price(price: Price, usage: Usage) -> Cost:
    if usage.input is None or usage.output is None:
        return UNKNOWN_COST
    write_price = price.input if price.cache_write is None else price.cache_write
    dollars = (
        usage.input * price.input
        + (usage.cache_read or 0) * (price.cached or 0)
        + (usage.cache_write or 0) * write_price
        + usage.output * price.output
    )
    return Cost(dollars / MILLION, complete=not usage.cache_read or price.cached is not None)


def _list_price(model: str, **provider: str) -> Pricer | None:
    import genai_prices

    try:
        listed = genai_prices.calc_price(genai_prices.Usage(), model, **provider)  # type: ignore[call-overload]
    except LookupError:
        return None
    has_cache_price = listed.model_price.cache_read_mtok is not None

    def price(usage: Usage) -> Cost:
        if usage.input is None or usage.output is None:
            return UNKNOWN_COST
        read = (usage.cache_read or 0) if has_cache_price else 0
        written = usage.cache_write or 0
        counted = genai_prices.Usage(
            input_tokens=usage.input + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=usage.output,
        )
        dollars = listed.model.calc_price(counted, listed.provider).total_price
        return Cost(float(dollars), complete=has_cache_price or not usage.cache_read)

    return price
