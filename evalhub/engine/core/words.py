"""Text as search sees it. Words are split here, and not by the database, so that both databases find the same things.

A change to `spaced_words` needs a migration that empties the index and queues every event again.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from evalhub.engine.core.escapes import decoded

LONGEST_WORD = 64
SNIPPET_BEFORE, SNIPPET_LENGTH = 70, 260
# In a script that is written without spaces, each character is a word, and so any run of them is a phrase. Korean has
# spaces, but joins its particles to the word before them.
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\p{Bopomofo}\p{Hangul}\p{Yi}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Javanese}\p{Balinese}"
)
_JOINERS = r"\u00ad\u200d\u2060"
_SYLLABLE_ENDS = r"\u1160-\u11ff\uff9e\uff9f"  # of decomposed Hangul and half-width kana
_WORD = regex.compile(
    rf"(?V1)[[{_UNSPACED}]--\p{{P}}][\p{{M}}{_SYLLABLE_ENDS}]*"
    rf"|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}{_JOINERS}]--[{_UNSPACED}]]*"
)
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+")
_ASCII_FOLDED = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()
_ASCII_SHAPE = bytes(code if code == ord(" ") else ord("x") for code in range(256))
_TOO_LONG = b"x" * (LONGEST_WORD + 1)
# Marks that writers leave out at will: accents, the vowel points of Hebrew, Arabic and Syriac, the tatweel and nuktas.
_OPTIONAL = regex.compile(
    r"(?V1)[[\p{Mn}&&[\u0300-\u036f\u0483-\u0489\u0591-\u074a\u08d3-\u08ff]]"
    rf"\u0640\u093c\u09bc\u0a3c\u0abc\u0b3c\p{{Variation_Selector}}{_JOINERS}]"
)
# Letters with a stroke, the dotless i, and the Arabic and Persian forms of alef, yeh, kaf and heh.
_VARIANTS = str.maketrans("øłđħ\u0131\u0671\u0649\u06cc\u06a9\u0629", "oldhi\u0627\u064a\u064a\u0643\u0647")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
# "al-", alone or after "and", "with", "as", "so" or "to", which Arabic writes as a part of the noun.
_ARABIC_ARTICLE = re.compile("^[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644)(?=..)")
_TERM = re.compile(r'["“”]([^"“”]*)["“”](\*?)|([^\s"“”]+)')
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:,\d\d){0,8},\d{3}|(?:[,'\u2019\u202f]\d{3}){1,8})(?!,?\d)")
_UNGROUPED = re.compile(r"(?<![\w.,])[1-9]\d{3,17}(?!\w)", re.ASCII)
_GROUP_BREAKS = (re.compile(r"\B(?=(?:\d{3})+$)"), re.compile(r"\B(?=(?:\d\d)*\d{3}$)"))  # 125,000 and 1,25,000


class Term(NamedTuple):
    """A search term: words that must stand together, in this order."""

    words: tuple[str, ...]
    is_prefix: bool = False
    alternatives: tuple[tuple[str, ...], ...] = ()
    """Other words that will do in their place, such as those of 1,250 for 1250."""

    @property
    def spellings(self) -> tuple[tuple[str, ...], ...]:
        return self.words, *self.alternatives


def folded(text: str) -> str:
    """The text without letter case, accents and optional vowel marks, and with ASCII digits."""
    if text.isascii():
        return text.lower()
    plain = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_VARIANTS)
    return unicodedata.normalize("NFC", _with_ascii_digits(plain))


def _with_ascii_digits(text: str) -> str:
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def without_digit_groups(text: str) -> str:
    """The text with digit separators removed: 1,250.75 becomes 1250.75."""
    return _GROUPED.sub(lambda number: re.sub(r"\D", "", number[0]), text)


def _folded(word: str) -> str:
    return word.lower()[:LONGEST_WORD] if word.isascii() else _folded_beyond_ascii(word[: LONGEST_WORD * 4])


@lru_cache(maxsize=16_384)
def _folded_beyond_ascii(word: str) -> str:
    # A few letters, such as ½, unfold to text with signs in it, which the databases would read as syntax.
    plain = "".join(each for each in folded(word) if each.isalnum() or not each.isascii())
    return _ARABIC_ARTICLE.sub("", plain)[:LONGEST_WORD] or word[:LONGEST_WORD]


def words_of(text: str) -> list[str]:
    """A text's words, without case or accents. Any punctuation separates two words, an underscore too."""
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """A text's words as one string, with one space or more between them. For ASCII, it is far quicker than a list."""
    if text.isascii():
        plain = text.encode().translate(_ASCII_FOLDED)
        if _TOO_LONG in plain.translate(_ASCII_SHAPE):
            plain = b" ".join(word[:LONGEST_WORD] for word in plain.split())
        return plain.strip().decode()
    return " ".join(map(_folded, _WORD.findall(text)))


def terms_of(query: str) -> list[Term]:
    """Parse a search query. Quotes make a phrase, and a star at the end a prefix. Nothing else is syntax."""
    found = ((quoted or bare, bool(star) or bare.endswith("*")) for quoted, star, bare in _TERM.findall(query))
    return list(dict.fromkeys(_term(text, is_prefix) for text, is_prefix in found if words_of(text)))


def _term(text: str, is_prefix: bool) -> Term:
    plain = without_digit_groups(_with_ascii_digits(text).replace("\u066c", ","))
    texts = (text, decoded(text), plain, *(_with_digit_groups(plain, breaks) for breaks in _GROUP_BREAKS))
    words, *alternatives = dict.fromkeys(filter(None, (tuple(words_of(each)) for each in texts)))
    return Term(words, is_prefix, tuple(alternatives))


def _with_digit_groups(text: str, breaks: re.Pattern[str]) -> str:
    return _UNGROUPED.sub(lambda number: breaks.sub(",", number[0]), text)


def has_terms(terms: Sequence[Term], text: str) -> bool:
    """Whether the text has every term, as the word index would find."""
    line = f" {' '.join(words_of(text))} "
    return all(
        any(f" {' '.join(words)}{'' if term.is_prefix else ' '}" in line for words in term.spellings) for term in terms
    )


def places_of(terms: Sequence[Term], text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each match, in the order of their ends."""
    spellings = [(words, term.is_prefix) for term in terms for words in term.spellings]
    longest = max((len(wanted) for wanted, _ in spellings), default=0)
    words: list[str] = []
    starts: list[int] = []
    for match in (_ASCII_WORD if text.isascii() else _WORD).finditer(text):
        words.append(_folded(match[0]))
        starts.append(match.start())
        del words[:-longest], starts[:-longest]
        for wanted, is_prefix in spellings:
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
