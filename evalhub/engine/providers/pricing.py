"""What a call cost, or may cost: by the model's own price if it has one, or else by the list in genai-prices."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import UNKNOWN_COST, Cost, Usage
from evalhub.engine.providers.clouds.prices import PRICE_LISTS, is_named_exactly, listed_name
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.image_tokens import ImageTokens, image_tokens
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec, Price

Pricer = Callable[[Usage], Cost]
MILLION = 1_000_000
HALF_PRICE_TIERS = ("flex", "batch")
DEARER_TIERS = ("priority", "fast", "ultrafast")
DEARER_TIER = "costs more than the list price"
"""The words that mark the note on a call whose tier has no known price."""
BYTES_PER_TOKEN = 4
TEMPLATE_TOKENS = 100
"""The most that a chat template is taken to add to a prompt."""
TOOL_TEMPLATE_TOKENS = 700
"""The same for a vendor's own instructions about tools or a schema."""
USUAL_REPLY_TOKENS = 500
LONG_REPLY_TOKENS = 16_000
DEARER_TIER_FACTOR = 2.5
"""The assumed multiple of the list price for a tier such as priority, whose own price is not listed."""
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


def pricer_for(spec: ModelSpec) -> Pricer | None:
    """The function that prices a model's usage, or None for a model with no known price."""
    if spec.price:
        return partial(_own_price, spec.price)
    if spec.provider in ("openai", "anthropic"):
        return _list_price(spec.model, provider_id=spec.provider)
    if spec.provider == "azure":
        return _deployment_price(spec.model)
    if spec.provider in PRICE_LISTS:
        return _list_price(name, provider_id=PRICE_LISTS[spec.provider]) if (name := listed_name(spec)) else None
    # A compatible server is known by its address. A model's name says nothing of what a private server charges.
    if spec.base_url.startswith("https://"):
        return _list_price(spec.model, provider_api_url=spec.base_url)
    return None


@lru_cache(maxsize=256)
def _deployment_price(name: str) -> Pricer | None:
    return _list_price(name, exactly=True, provider_id=PRICE_LISTS["azure"])


def pricer_for_reply(reply: Reply, spec: ModelSpec, usual: Pricer) -> Pricer | None:
    """The pricer of the model that answered. On Azure, a deployment with one model's name may serve another."""
    if spec.provider != "azure" or spec.price or not reply.served_by:
        return usual
    if not is_named_exactly(spec.model, reply.served_by):
        reply.notes.append(f"{spec.label} was answered by {reply.served_by}, so its price is that model's, if known.")
    return _deployment_price(reply.served_by)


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


def _list_price(model: str, *, exactly: bool = False, **provider: str) -> Pricer | None:
    import genai_prices

    try:
        listed = genai_prices.calc_price(genai_prices.Usage(), model, **provider)  # type: ignore[call-overload]
    except LookupError:
        return None
    if exactly and not is_named_exactly(model, listed.model.id):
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


class Quote:
    """What one request may cost, in US dollars. Each figure is computed on first use."""

    def __init__(self, request: Request, spec: ModelSpec, pricer: Pricer) -> None:
        self._request, self._spec, self._pricer = request, spec, pricer

    @cached_property
    def size(self) -> int:
        """The prompt's bytes, with each image as a text of as many tokens."""
        return self._text_size + self._images.usual * BYTES_PER_TOKEN

    @cached_property
    def _images(self) -> ImageTokens:
        return image_tokens(images_in(self._request.messages), self._spec.model)

    @cached_property
    def _text_size(self) -> int:
        """The bytes of the prompt's text. No token is shorter than a byte, so this bounds its tokens in any script."""
        request = self._request
        if request.options:
            return _size(request.scored_texts)
        messages = (each.to_dict(references=True) for each in request.messages)
        parts = [*messages, *(each.to_dict() for each in request.tools)]
        return _size([*parts, request.params.json_schema, request.continuation, self._spec.options.extra_body])

    @cached_property
    def worst(self) -> float | None:
        """The most that it can cost. None if the reply has no token limit."""
        return None if self._token_limit is None else self._at_most(self._token_limit)

    @cached_property
    def long(self) -> float:
        """Its cost with a very long reply."""
        return self._at_most(LONG_REPLY_TOKENS)

    @cached_property
    def usual(self) -> float:
        """Its cost with a reply of ordinary length."""
        reply = min(self._token_limit or USUAL_REPLY_TOKENS, USUAL_REPLY_TOKENS)
        return self._price(Usage(input=self.size // BYTES_PER_TOKEN, output=reply))

    def beyond(self, size: int) -> float:
        """The cost of the part by which the prompt is longer than `size` bytes."""
        return self._price(Usage(input=(self.size - size) // BYTES_PER_TOKEN, output=0)) if self.size > size else 0.0

    def estimate(self, reply: Reply) -> float:
        """The whole cost of a reply that lacks token counts, or a price for some of them."""
        usage = reply.usage
        prompt = self.size // BYTES_PER_TOKEN if usage.input is None else usage.input + (usage.cache_read or 0)
        written = _size(reply.message.to_dict()) // BYTES_PER_TOKEN if usage.output is None else usage.output
        return self._price(Usage(input=prompt, cache_write=usage.cache_write, output=written), reply.tier)

    @cached_property
    def _token_limit(self) -> int | None:
        if self._request.options:
            return len(self._request.options) + 1  # a server writes one token for each text
        extra = self._spec.options.extra_body
        limits = [self._request.params.max_tokens, *map(extra.get, _LIMIT_FIELDS)]
        limit = max((int(each) for each in limits if isinstance(each, int | float) and each > 0), default=None)
        replies = extra["n"] if isinstance(extra.get("n"), int) else 1
        return limit and limit * max(replies, 1)

    def _at_most(self, reply_tokens: int) -> float:
        has_instructions = bool(self._request.tools) or self._request.params.json_schema is not None
        prompt = self._text_size + self._images.most + (TOOL_TEMPLATE_TOKENS if has_instructions else TEMPLATE_TOKENS)
        plain = Usage(input=prompt, output=reply_tokens)
        return max(self._price(plain), self._price(plain._replace(input=0, cache_write=prompt)))

    def _price(self, usage: Usage, tier: str = "") -> float:
        tier = tier or str(self._spec.options.extra_body.get("service_tier"))
        is_dearer = tier in DEARER_TIERS and not self._spec.price
        return self._pricer(usage).known * (DEARER_TIER_FACTOR if is_dearer else 1)


def _size(value: Any) -> int:
    return len(dumps(value).encode())
