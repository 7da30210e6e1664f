"""One reply as it is written, with its own settings, grammar and random stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

from evalhub.engine.core.reasoning import ends_in_thinking, split_thinking
from evalhub.engine.providers.local.chat import TAG_TOKENS
from evalhub.engine.providers.spec import Params

LOOP_TOKENS = 512
LOOP_REPEATS = 4
LOOP_CHECK_EVERY = 64


def ends_in_loop(tokens: list[int]) -> bool:
    """Whether one stretch of tokens, repeated at least LOOP_REPEATS times, fills the last LOOP_TOKENS or more."""
    for period in range(1, min(len(tokens) // LOOP_REPEATS, LOOP_TOKENS) + 1):
        span = max(LOOP_TOKENS, period * LOOP_REPEATS)
        if (
            span <= len(tokens)
            and tokens[-1] == tokens[-1 - period]
            and tokens[-span:-period] == tokens[period - span :]
        ):
            return True
    return False


@dataclass(eq=False)
class Sequence:
    prompt: list[int]
    max_tokens: int
    params: Params
    seed: int
    grammar: Any
    is_abandoned: Callable[[], bool]
    may_think: bool = False
    """It may reason before its grammar applies."""
    is_thinking: bool = False
    """It is inside its reasoning. Kept up only where there is a grammar, which waits until that ends."""
    has_looped: bool = False
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    stop_reason: str = ""
    error: Exception | None = None
    began: float = 0.0
    restarts: int = 0
    """How often its cache was dropped for lack of memory."""

    def __post_init__(self) -> None:
        self._random = torch.Generator().manual_seed(self.seed)

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)

    @property
    def max_length(self) -> int:
        return len(self.prompt) + self.max_tokens

    @property
    def is_over(self) -> bool:
        return bool(self.stop_reason or self.error) or self.is_abandoned()

    def _choose(self, logits: Any, likeliest: int) -> int:
        grammar = None if self.is_thinking else self.grammar
        if grammar is None and not self.params.temperature:
            return likeliest
        logits = logits.cpu()
        if grammar is not None:
            allowed = torch.frombuffer(bytearray(grammar.compute_logit_bias()), dtype=torch.uint8)
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        token = self._sample(logits, self.params.temperature) if self.params.temperature else int(logits.argmax())
        if grammar is not None:
            grammar.consume_token(token)
        return token

    def _sample(self, logits: Any, temperature: float) -> int:
        chances = torch.softmax((logits - logits.max()) / max(temperature, 1e-6), dim=-1)
        if self.params.top_p and self.params.top_p < 1:
            ranked, order = chances.sort(descending=True)
            chances[order[ranked.cumsum(0) - ranked >= self.params.top_p]] = 0
        cumulative = chances.double().cumsum(0)
        draw = torch.rand(1, generator=self._random, dtype=torch.float64) * cumulative[-1]
        return int(torch.searchsorted(cumulative, draw, right=True))

    def extend(self, logits: Any, likeliest: int, tokenizer: Any, end_tokens: set[int]) -> None:
        # First, so that running out of memory cannot leave the random stream or the grammar a token ahead.
        logprobs = torch.log_softmax(logits, dim=-1) if self.params.logprobs else None
        if self.may_think and not self.tokens and ends_in_thinking(tokenizer.decode([likeliest])):
            token, self.is_thinking = likeliest, True
        else:
            token = self._choose(logits, likeliest)
        self.tokens.append(token)
        if self.is_thinking:
            _, answer = split_thinking(f"{tokenizer.decode(self.tokens[-TAG_TOKENS:])} answer", opened=True)
            self.is_thinking = not answer
        if logprobs is not None:
            self.logprobs.append(float(logprobs[token]))
        stops = self.params.stop or ()
        # A stop text spans at most as many tokens as it has bytes.
        if token in end_tokens or any(stop in tokenizer.decode(self.tokens[-len(stop.encode()) :]) for stop in stops):
            self.stop_reason = "stop"
        elif len(self.tokens) >= self.max_tokens:
            self.stop_reason = "length"
        if self.stop_reason != "stop" and not self.params.max_tokens and len(self.tokens) % LOOP_CHECK_EVERY == 0:
            self.has_looped = ends_in_loop(self.tokens)
            self.stop_reason = "length" if self.has_looped else self.stop_reason

    def text(self, tokenizer: Any, end_tokens: set[int]) -> str:
        # Special tokens are kept: some models write <tool_call> and <think> with them.
        text: str = tokenizer.decode([token for token in self.tokens if token not in end_tokens])
        for stop in self.params.stop or ():
            text = text.partition(stop)[0]
        return text
