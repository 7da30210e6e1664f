"""Short excerpts that tell similar texts apart."""

from collections.abc import Iterable

from evalhub.engine.core.text import shared_start, shorten


def own_words(text: str, others: Iterable[str], limit: int) -> str:
    """A text in at most `limit` characters. One that starts as another does is quoted from where they part."""
    line = " ".join(text.split())
    lines = {" ".join(other.split()) for other in others} - {line}
    shared = max((shared_start(line, other) for other in lines), default=0)
    if len(line) <= limit or shared < limit // 2 or shared == len(line):
        return shorten(line, limit)
    start = line.find(" ", shared - limit // 2, shared) + 1 or shared
    return "…" + shorten(line[start:], limit - 1)
