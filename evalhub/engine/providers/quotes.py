"""Prices a call before it is sent, and estimates the cost of one whose token counts never arrive."""

from functools import cached_property
from typing import Any

from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.pricing import DEARER_TIERS, Pricer
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec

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


class Quote:
    """What one request may cost, in US dollars. Each figure is computed on first use."""

    def __init__(self, request: Request, spec: ModelSpec, pricer: Pricer) -> None:
        self._request, self._spec, self._pricer = request, spec, pricer

    @cached_property
    def size(self) -> int:
        """The prompt's bytes. No token is shorter than a byte, so this bounds its tokens in any script."""
        request = self._request
        parts = [*(each.to_dict() for each in request.messages), *(each.to_dict() for each in request.tools)]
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
        extra = self._spec.options.extra_body
        limits = [self._request.params.max_tokens, *map(extra.get, _LIMIT_FIELDS)]
        limit = max((int(each) for each in limits if isinstance(each, int | float) and each > 0), default=None)
        replies = extra["n"] if isinstance(extra.get("n"), int) else 1
        return limit and limit * max(replies, 1)

    def _at_most(self, reply_tokens: int) -> float:
        has_instructions = bool(self._request.tools) or self._request.params.json_schema is not None
        prompt = self.size + (TOOL_TEMPLATE_TOKENS if has_instructions else TEMPLATE_TOKENS)
        plain = Usage(input=prompt, output=reply_tokens)
        return max(self._price(plain), self._price(plain._replace(input=0, cache_write=prompt)))

    def _price(self, usage: Usage, tier: str = "") -> float:
        tier = tier or str(self._spec.options.extra_body.get("service_tier"))
        is_dearer = tier in DEARER_TIERS and not self._spec.price
        return self._pricer(usage).known * (DEARER_TIER_FACTOR if is_dearer else 1)


def _size(value: Any) -> int:
    return len(dumps(value).encode())
