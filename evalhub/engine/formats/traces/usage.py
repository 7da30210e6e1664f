"""Turns other tools' token counts, which overlap in various ways, into disjoint buckets."""

from collections.abc import Iterable
from typing import Any

from evalhub.engine.core.usage import Usage, add_usages
from evalhub.engine.formats.traces.loose import as_dict, count, dig, first_of


def split_usage(
    input: Any,
    output: Any,
    cache_read: Any = None,
    cache_write: Any = None,
    reasoning: Any = None,
    total: Any = None,
    *,
    cache_inside: bool = True,
) -> Usage:
    """Counts as disjoint buckets. `cache_inside` says if `input` includes the cache, unless `total` shows otherwise."""
    given = (input, output, cache_read, cache_write, reasoning, total)
    fresh, written, read, stored, thought, whole = [None if each is None else count(each) for each in given]
    if not (fresh or written or read or stored):
        return Usage()  # replays and runs driven by people record zeros
    fresh, written, cached = fresh or 0, written or 0, (read or 0) + (stored or 0)
    if not cached and not thought:
        return Usage(fresh, read, stored, written, thought)
    if thought and whole not in (fresh + written, fresh + cached + written):
        written += thought if whole in (fresh + written + thought, fresh + cached + written + thought) else 0
    if whole in (fresh + written, fresh + cached + written):
        cache_inside = whole == fresh + written
    return Usage(fresh - cached if cache_inside and cached <= fresh else fresh, read, stored, written, thought)


def api_usage(value: Any) -> Usage:
    """The `usage` of a reply from Chat Completions, Responses or Anthropic's Messages."""
    usage = as_dict(value)
    details = as_dict(first_of(usage, "prompt_tokens_details", "input_tokens_details"))
    return split_usage(
        first_of(usage, "prompt_tokens", "input_tokens"),
        first_of(usage, "completion_tokens", "output_tokens"),
        first_of(details | usage, "cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens"),
        usage.get("cache_creation_input_tokens"),
        dig(first_of(usage, "completion_tokens_details", "output_tokens_details"), "reasoning_tokens"),
        usage.get("total_tokens"),
        cache_inside="prompt_tokens" in usage or bool(details),
    )


def known_sum(usages: Iterable[Usage]) -> Usage:
    return add_usages([usage for usage in usages if usage.input is not None and usage.output is not None])


def without(whole: Usage, part: Usage) -> Usage:
    left = Usage(*(None if a is None else max(a - (b or 0), 0) for a, b in zip(whole, part, strict=True)))
    return left if left.total else Usage()
