"""The forward passes of a batch that sequences join and leave between steps.

transformers' `generate` and its continuous batching both draw on one random stream for a whole batch, and the second
takes no grammar for a request.
"""

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import torch

from evalhub.engine.providers.local.kv_cache import SharedLayer, is_mergeable
from evalhub.engine.providers.local.sequence import Sequence

PADDING_TOKENS = 32  # about what one more forward pass costs on a CPU


def _of_like_length(sequences: list[Sequence]) -> Iterator[list[Sequence]]:
    group: list[Sequence] = []
    for sequence in sorted(sequences, key=lambda sequence: -sequence.length):
        tokens = sum(each.length for each in group) + sequence.length
        if group and (len(group) + 1) * group[0].length - tokens > max(PADDING_TOKENS, tokens // 16):
            yield group
            group = []
        group.append(sequence)
    yield group


class Batch:
    """Sequences decoded together. An exception leaves the cache half written: `clear` it, and they can join again."""

    def __init__(self, network: Any, tokenizer: Any, end_tokens: set[int]) -> None:
        self._network, self._tokenizer, self._end_tokens = network, tokenizer, end_tokens
        self._takes_positions = "position_ids" in inspect.signature(network.forward).parameters
        rope = getattr(network.config.get_text_config(), "rope_parameters", None) or {}
        self._rescales_at = rope.get("rope_type") == "longrope" and rope.get("original_max_position_embeddings")
        self.clear()

    def clear(self) -> None:
        self._rows: list[Sequence] = []
        self._cache: Any = None
        self._width = 0

    @cached_property
    def _merges(self) -> bool:
        ids = torch.zeros(1, 1, dtype=torch.long, device=self._network.device)
        return is_mergeable(self._network(input_ids=ids, use_cache=True).cache)

    @property
    def is_open(self) -> bool:
        """Whether sequences can join now. A cache that cannot be merged takes all of its rows at the start."""
        return not self._rows or self._merges

    def can_share(self, sequences: list[Sequence]) -> bool:
        """Whether these sequences would come out the same in one batch as each would alone."""
        if limit := self._rescales_at:  # LongRoPE scales every row by the position of the longest
            return all(s.max_length <= limit for s in sequences) or all(s.length > limit for s in sequences)
        return self._takes_positions  # or padding may count as position

    @torch.inference_mode()
    def join(self, sequences: list[Sequence]) -> None:
        """Add sequences to the batch: read each one's prompt and tokens so far, and give it its next token."""
        for group in _of_like_length(sequences) if self._merges else [sequences]:
            if all(sequence.is_abandoned() for sequence in group):
                continue
            width = max(sequence.length for sequence in group)
            cache = self._extend(group, [[0] * (width - s.length) + s.prompt + s.tokens for s in group], width, None)
            if self._rows:
                for layer, source in zip(self._cache.layers, cache.layers, strict=True):
                    layer.add_rows(source)
            else:
                self._cache = cache
                if self._merges:
                    cache.layers = [SharedLayer(layer) for layer in cache.layers]
            self._rows, self._width = self._rows + group, max(self._width, width)

    @torch.inference_mode()
    def step(self) -> None:
        self._width += 1
        self._cache = self._extend(self._rows, [row.tokens[-1:] for row in self._rows], self._width, self._cache)

    @torch.inference_mode()
    def keep(self, sequences: list[Sequence]) -> None:
        kept = [index for index, row in enumerate(self._rows) if row in sequences]
        if not kept:
            self.clear()
        elif len(kept) < len(self._rows):
            # The last rows fill the gaps, so that the others need not be copied.
            order = [place if place in kept else kept.pop() for place in range(len(kept))]
            self._rows = [self._rows[index] for index in order]
            if self._merges:
                self._width = max(row.length for row in self._rows) - 1
                for layer in self._cache.layers:
                    layer.keep_rows(order, self._width)
            else:
                self._cache.reorder_cache(torch.tensor(order, device=self._network.device))

    def _extend(self, rows: list[Sequence], ids: list[list[int]], width: int, cache: Any) -> Any:
        device = self._network.device
        padding = torch.tensor([[width - row.length] for row in rows], device=device)
        positions = torch.arange(width, device=device) - padding
        step = self._network(
            input_ids=torch.tensor(ids, device=device),
            # A model without positions is never padded, and Mamba misreads a mask that is wider than its input.
            attention_mask=(positions >= 0).long() if self._takes_positions else None,
            position_ids=positions[:, -len(ids[0]) :].clamp(min=0),
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        )
        logits = step.logits[:, -1].float()
        for row, own, likeliest in zip(rows, logits, logits.argmax(-1).tolist(), strict=True):
            row.extend(own, likeliest, self._tokenizer, self._end_tokens)
        return step.cache
