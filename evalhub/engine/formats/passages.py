"""Columns that a question cannot be answered without, which go before it, and columns that give its answer away."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.tables import column_key
from evalhub.engine.formats.values import is_blank

NAMES = (
    *("instruction", "background", "story", "narrative", "article", "document", "documents", "passage", "passages"),
    *("flores_passage", "para", "paragraph", "paragraphs", "excerpt", "context", "contexts", "retrieved_contexts"),
    *("retrieval_context", "table", "vignette", "dialogue", "premise", "hypothesis", "body"),
)
"""The columns that hold a passage, in the order in which they are sent."""
_TEXT_KEYS = ("contexts", "sentences", "text", "paragraph_text", "passage_text", "content", "page_content")
_NUMBER_OR_FILE = re.compile(r"\d{1,9}|[\w./:-]{1,200}\.(?:pdf|txt|md|docx?|html?|json|csv|xlsx)")
_GIVEAWAY = re.compile(
    r"(?:^|_)(?:answers?|solutions?|rationale|explanation|exp|reasoning|cot|support|facts?\d?|equation|formula"
    r"|correct|gold|label|pred|prediction|generated|outputs?|response|completion|reference|ideal|quote)(?:_|$)"
)


def gives_answer_away(column: str) -> bool:
    """Whether a column's name is that of an answer, its working or a recorded reply."""
    return bool(_GIVEAWAY.search(column))


@lru_cache(maxsize=256)
def passage_columns(names: tuple[str, ...]) -> tuple[str, ...]:
    # A question that `suite draft` wrote stands alone: its "passage" is the source that its "quote" is checked in.
    left_out = {"passage": "quote" in names, "hypothesis": "premise" not in names}
    return tuple(name for name in NAMES if name in names and not left_out.get(name))


def passages_in(values: Mapping[str, Any], target: Any) -> dict[str, str]:
    """By column, the passages to send. A number, a file's name, and whatever holds the answer as such are left out."""
    found = {}
    for name in passage_columns(tuple(values)):
        value = structure_in(values[name])
        if isinstance(value, dict) and not _paragraphs(value):
            value = {key: item for key, item in value.items() if not _names_answer(key)}
        text = passage_text(value if isinstance(value, dict) else values[name])
        if text and not _NUMBER_OR_FILE.fullmatch(text) and text != as_text(target).strip():
            found[name] = text
    return found


def _names_answer(key: str) -> bool:
    return gives_answer_away(column_key(key)) or column_key(key).startswith(("target", "expected", "ground_truth"))


def passage_text(value: Any) -> str:
    """A passage as it is sent. Several become paragraphs, without the labels that data sets put beside them."""
    if is_blank(value) or value in ([], {}):
        return ""
    return "\n\n".join(filter(None, _paragraphs(structure_in(value)))) or as_text(value).strip()


def _paragraphs(value: Any) -> list[str]:
    """A value's paragraphs. Empty for a value that is not text, which is then sent whole, as JSON."""
    if isinstance(value, str):
        return [value.strip()]
    if isinstance(value, list):
        parts = [_paragraphs(item) for item in value]
        return [paragraph for part in parts for paragraph in part] if all(parts) else []
    if not isinstance(value, dict) or not (key := next((key for key in _TEXT_KEYS if key in value), None)):
        return []
    titles, texts = value.get("title"), value[key]
    if isinstance(titles, list) and isinstance(texts, list):  # as in HotpotQA
        return [_titled(title, text) for title, text in zip(titles, texts, strict=False)]
    return [_titled(titles, texts)] if titles else _paragraphs(texts)


def _titled(title: Any, text: Any) -> str:
    return f"{as_text(title)}\n{' '.join(_paragraphs(text))}"


def is_sent(passage: str, messages: list[Message]) -> bool:
    """Whether the input holds the passage already. A word or two may be there by chance, and must stand apart."""
    if len(passage) > 20:
        return any(passage in message.content for message in messages)
    return any(passage in message.content.split("\n\n") for message in messages)


def with_passages(messages: list[Message], passages: list[str]) -> list[Message]:
    """The input with each passage that it lacks before the user's last message."""
    if not (missing := [text for text in dict.fromkeys(passages) if text and not is_sent(text, messages)]):
        return messages
    last = max(index for index, message in enumerate(messages) if message.role == "user")
    joined = messages[last].with_text("\n\n".join([*missing, messages[last].content]))
    return [*messages[:last], joined, *messages[last + 1 :]]
