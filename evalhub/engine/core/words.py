"""Text as search sees it. Words are split here, and not by the database, so that both databases find the same things.

A change to `spaced_words` or `full_text` needs a migration that empties the index and queues every event again.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import regex

from evalhub.engine.core.events import SPOKEN, Event, Kind
from evalhub.engine.core.text import as_text, clean_text

LONGEST_WORD = 64
SNIPPET_BEFORE, SNIPPET_LENGTH = 70, 260
# In a script that is written without spaces, each character is a word, and so any run of them is a phrase.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"(?V1)[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*"
)
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+")
_ASCII_FOLDED = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()
_ASCII_SHAPE = bytes(code if code == ord(" ") else ord("x") for code in range(256))
_TOO_LONG = b"x" * (LONGEST_WORD + 1)
_PLAIN = {"role", "content"}
_ACCENT = re.compile("[\u0300-\u036f]")
_TERM = re.compile(r'["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+)')
_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')


class Term(NamedTuple):
    """Words that must stand together, in this order."""

    words: tuple[str, ...]
    is_prefix: bool = False


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()[:LONGEST_WORD]
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold())
    # A few letters, such as ½, unfold to text with signs in it, which the databases would read as syntax.
    return "".join(each for each in plain if each.isalnum() or not each.isascii())[:LONGEST_WORD] or word


def _pattern(text: str) -> Any:
    return _ASCII_WORD if text.isascii() else _WORD


def words_of(text: str) -> list[str]:
    """Without case or accents. Any sign parts two words, an underscore too."""
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """The same words in one text, with one space or more between them. For ASCII, that is far quicker than a list."""
    if text.isascii():
        plain = text.encode().translate(_ASCII_FOLDED)
        if _TOO_LONG in plain.translate(_ASCII_SHAPE):
            plain = b" ".join(word[:LONGEST_WORD] for word in plain.split())
        return plain.strip().decode()
    return " ".join(map(_folded, _WORD.findall(text)))


def terms_of(query: str) -> list[Term]:
    """Quotes make a phrase, and a star at the end a prefix. Nothing else is syntax."""
    found = ((quoted or bare, bool(star) or bare.endswith("*")) for quoted, star, bare in _TERM.findall(query))
    return list(dict.fromkeys(Term(words, prefix) for text, prefix in found if (words := tuple(words_of(text)))))


def full_text(event: Event) -> str:
    """All that a reader can see of a step."""
    body, parts = event.body, []
    if event.kind in SPOKEN:
        message = body["message"]
        if message.keys() == _PLAIN and type(message["content"]) is str and body.get("error") is None:
            return unescaped(message["content"])
        calls = [call["function"] for call in message.get("tool_calls") or ()]
        parts = [message.get("content"), message.get("reasoning"), *([c["name"], c.get("arguments")] for c in calls)]
    elif event.kind == Kind.TOOL_CALL:
        parts = [event.name, body.get("arguments"), body.get("result")]
    else:
        parts = [event.name, body.get("text"), body.get("attributes")]
    return "\n".join(_texts([*parts, body.get("error")]))


def _texts(values: list[Any]) -> list[str]:
    waiting, texts = values[::-1], []
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            if each:
                texts.append(unescaped(each) if "\\" in each else each)
        elif isinstance(each, dict):
            for key in reversed(each):
                waiting += each[key], key
        elif isinstance(each, list):
            waiting += reversed(each)
        elif each is not None:
            texts.append(unescaped(as_text(each)))
    return texts


def unescaped(text: str) -> str:
    """Tools often return JSON, in which a line break would join an "n" to the next word."""
    if "\\" not in text or not text.lstrip().startswith(("{", "[", '"')):
        return text
    return clean_text(_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text))


def places_of(terms: Sequence[Term], text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each match, in the order of their ends."""
    longest = max((len(term.words) for term in terms), default=0)
    words: list[str] = []
    starts: list[int] = []
    for match in _pattern(text).finditer(text):
        words.append(_folded(match[0]))
        starts.append(match.start())
        del words[:-longest], starts[:-longest]
        for wanted, is_prefix in terms:
            ends_well = words[-1].startswith(wanted[-1]) if is_prefix else words[-1] == wanted[-1]
            if ends_well and len(words) >= len(wanted) and tuple(words[-len(wanted) : -1]) == wanted[:-1]:
                yield starts[-len(wanted)], match.end()


def snippet_of(terms: Sequence[Term], text: str) -> tuple[str, list[tuple[int, int]]]:
    """One line around the first match of the longest term, and where the matches are in that line."""
    longest = sorted(terms, key=lambda term: -sum(map(len, term.words)))[:1]
    first = next(places_of(longest, text), (0, 0))[0] if terms else 0
    start = max(first - SNIPPET_BEFORE, 0)
    if start and (space := text.find(" ", start, first)) >= 0:
        start = space
    end = start + SNIPPET_LENGTH
    line = "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    marks: list[tuple[int, int]] = []
    for begin, finish in sorted(places_of(terms, line)) if terms else ():
        if marks and begin <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(finish, marks[-1][1]))
        else:
            marks.append((begin, finish))
    return line, marks
