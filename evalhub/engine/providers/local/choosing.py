"""The probability of each of a few one-word replies, from one forward pass over what is new in the prompt."""

from collections.abc import Sequence
from typing import Any

import torch

from evalhub.engine.core.text import shared_start


class Chooser:
    """Weighs one-word replies. It keeps the last KV cache: prompts about one transcript differ only at their end."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self._network, self._tokenizer = network, tokenizer
        self.forget()

    def forget(self) -> None:
        self._tokens: list[int] = []
        self._cache: Any = None

    @torch.inference_mode()
    def chances(self, prompt: list[int], choices: Sequence[str]) -> tuple[list[float], int]:
        """Each choice's probability, and how many of the prompt's tokens came from the cache."""
        cache, reused = self._rewound(prompt)
        self.forget()  # a pass that fails leaves the cache half written
        ids = torch.tensor([prompt[reused:]], device=self._network.device)
        step = self._network(input_ids=ids, cache=cache, use_cache=True, logits_to_keep=1)
        self._tokens, self._cache = prompt, step.cache
        return self.chances_in(step.logits[0, -1].float(), choices), reused

    def chances_in(self, logits: Any, choices: Sequence[str]) -> list[float]:
        chances = torch.softmax(logits, dim=-1)
        return [float(chances[self._openers(choice)].sum()) for choice in choices]

    def _rewound(self, prompt: list[int]) -> tuple[Any, int]:
        shared = shared_start(self._tokens, prompt[:-1])
        if not shared or not self._cache.is_croppable:
            return None, 0
        try:
            self._cache.crop(shared - len(self._tokens))
        except RuntimeError:  # a sliding window has dropped what it would need
            return None, 0
        return self._cache, shared

    def _openers(self, word: str) -> list[int]:
        """The first token of each way to write a word."""
        spellings = (lead + form for lead in ("", " ") for form in (word, word.lower(), word.upper()))
        firsts = {self._tokenizer(text, add_special_tokens=False)["input_ids"][0] for text in spellings}
        return [token for token in firsts if len(self._tokenizer.decode([token]).strip()) > 1]
