"""One reply as it is written, with its own settings, grammar and random stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

from evalhub.engine.providers.spec import Params


@dataclass(eq=False)
class Sequence:
    prompt: list[int]
    max_tokens: int
    params: Params
    seed: int
    grammar: Any
    is_abandoned: Callable[[], bool]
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
        if self.grammar is None and not self.params.temperature:
            return likeliest
        logits = logits.cpu()
        if self.grammar is not None:
            allowed = torch.frombuffer(bytearray(self.grammar.compute_logit_bias()), dtype=torch.uint8)
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        token = self._sample(logits, self.params.temperature) if self.params.temperature else int(logits.argmax())
        if self.grammar is not None:
            self.grammar.consume_token(token)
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
        token = self._choose(logits, likeliest)
        self.tokens.append(token)
        if logprobs is not None:
            self.logprobs.append(float(logprobs[token]))
        stops = self.params.stop or ()
        # A stop text spans at most as many tokens as it has bytes.
        if token in end_tokens or any(stop in tokenizer.decode(self.tokens[-len(stop.encode()) :]) for stop in stops):
            self.stop_reason = "stop"
        elif len(self.tokens) >= self.max_tokens:
            self.stop_reason = "length"

    def text(self, tokenizer: Any, end_tokens: set[int]) -> str:
        # Special tokens are kept: some models write <tool_call> and <think> with them.
        text: str = tokenizer.decode([token for token in self.tokens if token not in end_tokens])
        for stop in self.params.stop or ():
            text = text.partition(stop)[0]
        return text
