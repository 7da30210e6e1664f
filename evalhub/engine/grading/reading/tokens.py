"""Text as comparable words, without case, accents, decoration or a leading article."""

import unicodedata
from typing import NamedTuple

import regex

from evalhub.engine.grading.reading import vocabulary as words

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts in which a word's end is not marked by a space. Each of their characters is a token."""
_TOKEN = regex.compile(
    rf"""(?P<skipped>\\(?:text\w*|math\w+|boxed|left|right|[()\[\],;! ])|</?[a-z]{{1,8}}>(?=.)|</[a-z]{{1,8}}>)
    |[{UNSPACED}]|(?:\p{{Lu}}\.){{2,}}|(?:(?<![\w)])-)?\d+(?:[.,:]\d+)*(?![\p{{L}}--[{UNSPACED}]])
    |[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+(?:'(?![dt][\u0131iu\u00fc]r\b)[\p{{L}}--[{UNSPACED}]]+)*
    |[+=<>%&@/\u00b0]|(?<=\w)[#\u266f\u266d]
    |(?<=\b\p{{Lu}}{{1,2}})-(?!\w)""",
    regex.VERBOSE | regex.V1,
)
_ARTICLES = frozenset("a an the der die das le la les el los las il".split())
_SAME = {word: str(number) for number, word in enumerate(words.SMALL_NUMBERS)} | {
    "&": "and",
    "st": "saint",
    "mt": "mount",
}
_SYMBOL_DECORATION = regex.compile(r"""\s|\\(?:text\w*|boxed)\{(.*)\}|\*\*|[`"'$]|(?<=.)\.$""")


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokens_of(text: str, case_sensitive: bool = False) -> list[Token]:
    found = (each for each in _TOKEN.finditer(text) if not each["skipped"])
    return [Token(_folded(each[0], case_sensitive), *each.span()) for each in found]


def _folded(word: str, case_sensitive: bool) -> str:
    if word[0].isdigit():
        word = regex.sub(r"(?<=\d),(?=\d{3}\b)", "", word)
    elif word.endswith("."):
        word = word.replace(".", "")
    if not word.isascii():
        # Only Latin accents go: in other scripts a mark makes another letter.
        word = regex.sub(r"(?<=\p{Latin})\p{Mn}+", "", unicodedata.normalize("NFKD", word))
    return word if case_sensitive else _SAME.get(word := word.casefold(), word)


def phrase_of(text: str, case_sensitive: bool = False) -> tuple[str, ...]:
    """A phrase's words, equal for two spellings of it. Text with no word, such as "] )", is compared sign by sign."""
    if not any(map(str.isalnum, regex.sub(r"\\(?:text\w*|boxed)", "", text))):
        signs = _SYMBOL_DECORATION.sub(r"\1", text.strip()).replace(" ", "")
        return (signs,) if signs else ()
    found = tokens_of(text, case_sensitive)
    has_article = len(found) > 1 and found[0].word.lower() in _ARTICLES and found[1].word[0].isalnum()
    return tuple(token.word for token in found[has_article and text[found[0].end] != "," :])
