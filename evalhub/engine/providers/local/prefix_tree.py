"""Log-probabilities of the last tokens of many sequences, in which each shared start is computed once.

The sequences form a prefix tree. Its nodes go through the network in depth-first order, some hundreds in each forward
pass, as one row with no padding. The attention mask lets a node see its ancestors alone. Those from earlier passes all
lie on one path, so only that path's KV cache is kept, also from one call to the next.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from transformers.cache_utils import DynamicCache

from evalhub.engine.core.text import shared_start
from evalhub.engine.providers.local.kv_cache import is_mergeable

CPU_PASS_TOKENS = 256  # masked attention costs as much as unmasked, so a wider pass only wastes more
GPU_PASS_TOKENS = 1024
_FULL, _SLIDING = "full_attention", "sliding_attention"


@dataclass(eq=False)
class Ending:
    """A sequence whose last `count` tokens are scored."""

    tokens: list[int]
    count: int
    logprobs: list[float] = field(default_factory=list)

    @property
    def is_scored(self) -> bool:
        return len(self.logprobs) == self.count

    @property
    def first(self) -> int:
        """The position whose logits predict the first scored token."""
        return len(self.tokens) - 1 - self.count


@dataclass(slots=True)
class _Node:
    token: int
    depth: int
    wanted: list[tuple[Ending, int]] = field(default_factory=list)
    """The endings that its logits serve, each with the token that comes next there."""


def _nodes(endings: list[Ending], cached: list[int]) -> list[_Node]:
    """The tree's nodes in depth-first order, starting where most of the `cached` path can be used."""
    inputs = {ending: ending.tokens[:-1] for ending in endings}
    # A cached position has no logits any more, so the cache serves only as far as the first that any ending needs.
    reach = {ending: shared_start(cached, tokens) for ending, tokens in inputs.items()}
    usable = min((ending.first for ending in endings if ending.first < reach[ending]), default=len(cached))
    nodes: list[_Node] = []
    path, last = [_Node(token, depth) for depth, token in enumerate(cached[:usable])], cached[:usable]
    for ending in sorted(endings, key=lambda ending: (-min(reach[ending], usable), inputs[ending])):
        tokens = inputs[ending]
        shared = shared_start(last, tokens)
        if shared < len(tokens):
            added = [_Node(token, depth) for depth, token in enumerate(tokens[shared:], shared)]
            path, last = path[:shared] + added, tokens
            nodes += added
        for depth in range(ending.first, len(tokens)):
            path[depth].wanted.append((ending, ending.tokens[depth + 1]))
    return nodes


def _logprobs(logits: Any, rows: list[int], tokens: list[int]) -> list[float]:
    logits = logits.float()
    return list((logits[rows, tokens] - torch.logsumexp(logits, dim=-1)[rows]).tolist())


class PrefixTree:
    def __init__(self, network: Any) -> None:
        self._network, self._config = network, network.config.get_text_config()
        self.pass_tokens = CPU_PASS_TOKENS if network.device.type == "cpu" else GPU_PASS_TOKENS
        self._windows = self._attention_windows()
        rope = getattr(self._config, "rope_parameters", None) or {}
        # LongRoPE scales every position by the furthest in its pass.
        self._longest = rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else 2**31
        self.forget()

    def forget(self) -> None:
        self._path: list[int] = []
        self._cache: Any = None

    @torch.inference_mode()
    def _attention_windows(self) -> dict[str, int | None]:
        """The window of each kind of layer. Empty for a network that cannot be given a mask and positions."""
        network = self._network
        takes = inspect.signature(network.forward).parameters.keys() >= {"position_ids", "logits_to_keep"}
        if not takes or not network.is_backend_compatible():
            return {}
        cache = network(input_ids=torch.zeros(1, 1, dtype=torch.long, device=network.device), use_cache=True).cache
        if not is_mergeable(cache):
            return {}
        windows = [layer.sliding_window if layer.is_sliding else None for layer in cache.layers]
        kinds = getattr(self._config, "layer_types", None) or [_SLIDING if each else _FULL for each in windows]
        is_plain = len(kinds) == len(windows) and set(kinds) <= {_FULL, _SLIDING}
        return dict(zip(kinds, windows, strict=True)) if is_plain else {}

    def score(self, endings: list[Ending]) -> Iterator[None]:
        """Fill in the endings' logprobs. It yields after each forward pass, and may be dropped there."""
        whole: dict[tuple[int, ...], list[Ending]] = {}
        in_tree = []
        for ending in endings:
            ending.logprobs = []
            if self._windows and len(ending.tokens) <= self._longest + 1:
                in_tree.append(ending)
            else:
                whole.setdefault(tuple(ending.tokens[:-1]), []).append(ending)
        nodes = _nodes(in_tree, self._path)
        for start in range(0, len(nodes), self.pass_tokens):
            self._pass(nodes[start : start + self.pass_tokens])
            yield
        for tokens, alike in whole.items():
            self._whole_pass(tokens, alike)
            yield

    @torch.inference_mode()
    def _pass(self, nodes: list[_Node]) -> None:
        device, held = self._network.device, nodes[0].depth
        tokens, cache = self._path[:held] + [node.token for node in nodes], self._cache if held else DynamicCache()
        self.forget()  # a pass that fails leaves the cache half written
        for layer in cache.layers:
            layer.keys, layer.values = layer.keys[:, :, :held], layer.values[:, :, :held]
        depths = np.array([*range(held), *(node.depth for node in nodes)])
        sees, path = np.zeros((len(nodes), len(tokens)), dtype=bool), np.arange(len(tokens))
        for row, node in enumerate(nodes):
            path[node.depth] = held + row
            sees[row, path[: node.depth + 1]] = True
        masks = {kind: self._mask(sees, depths, window) for kind, window in self._windows.items()}
        needed = [row for row, node in enumerate(nodes) if node.wanted]
        logits = self._network(
            input_ids=torch.tensor([tokens[held:]], device=device),
            position_ids=torch.tensor(depths[None, held:], device=device),
            attention_mask=masks if len(masks) > 1 else masks.popitem()[1],
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(needed or [0], device=device),
        ).logits[0]
        wanted = [(place, *each) for place, row in enumerate(needed) for each in nodes[row].wanted]
        found = _logprobs(logits, [place for place, _, _ in wanted], [token for _, _, token in wanted])
        for (_, ending, _), logprob in zip(wanted, found, strict=True):
            ending.logprobs.append(logprob)
        kept = torch.tensor(path[: nodes[-1].depth + 1], device=device)
        for layer in cache.layers:
            layer.keys, layer.values = layer.keys.index_select(2, kept), layer.values.index_select(2, kept)
        self._path, self._cache = [tokens[column] for column in kept.tolist()], cache

    def _mask(self, sees: Any, depths: Any, window: int | None) -> Any:
        """An additive mask, which eager attention and SDPA both take."""
        if window:
            sees = sees & (depths[-len(sees) :, None] - depths < window)
        dtype, hidden = self._network.dtype, torch.tensor(~sees[None, None], device=self._network.device)
        return torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, torch.finfo(dtype).min)

    @torch.inference_mode()
    def _whole_pass(self, tokens: tuple[int, ...], endings: list[Ending]) -> None:
        """Score endings that differ in their last token alone, by an ordinary forward pass."""
        most = max(ending.count for ending in endings)
        ids = torch.tensor([tokens], device=self._network.device)
        logits = self._network(input_ids=ids, use_cache=False, logits_to_keep=most).logits[0, -most:]
        for ending in endings:
            ending.logprobs = _logprobs(logits, [*range(most - ending.count, most)], ending.tokens[-ending.count :])
