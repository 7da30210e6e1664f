"""A text's sentences, words and language, as IFEval counts them.

Its authors use NLTK, whose models are a separate download. These rules follow that tokeniser, Markdown quirks included.
"""

import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

_SEPARATORS = r"""?!)";}\]*:@'({\["""
# A mark that may end a sentence, and the sign or word after it.
_POSSIBLE_END = re.compile(rf"(?P<mark>[.?!])(?=(?P<sign>[{_SEPARATORS}])|\s+(?P<next>\S{{1,20}}))")
_LAST_WORD = re.compile(rf"(?:(?!--)[^\s{_SEPARATORS}])*\Z")
_NUMBER = re.compile(r"-?[.,]?\d[\d,.-]*")
_CLOSERS = re.compile(r"""\s*["')\]}\u201d\u2019]*\s*""")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof sr jr st gen col maj lt adm sen messrs inc corp co ltd bros vs ave ft mg yr ok ill wash "
    "jan feb aug sep sept oct nov dec tues wed fri calif fla a.m p.m u.s u.s.a u.k u.n u.s.s.r d.c l.a n.y ph.d "
    "j.k c d e f g h k l m n p r s t v w".split()
)
_OPENERS = frozenset(
    "the this these there he it they i in if when while but yet so since thus though although however instead indeed "
    "moreover meanwhile nevertheless nonetheless similarly despite some many most both even among under nor".split()
)
"""After an abbreviation, one of these with a capital starts a new sentence."""
_COMMON = _OPENERS | frozenset("a an and as at by for from how my no on our she that to we what with you your".split())
_BETWEEN_WORDS = re.compile(
    r"""[\s;@#$%&?!*()\[\]{}<>"`\u00ab\u00bb\u2012-\u2015\u2018\u2019\u201c-\u201e]|[:,](?!\d)|--|\.\.+"""
    r"|(?i:(?=(?:n't|'[smd]|'ll|'re|'ve)\b)|(?<=\bcan)(?=not\b)|(?<=\b(?:gon|wan))(?=na\b)|(?<=\bgot)(?=ta\b))"
)
_loading = threading.Lock()


def count_sentences(text: str) -> int:
    """A line break alone ends no sentence, and the "1." of a list's item is a sentence."""
    ends = [found.end() for found in _POSSIBLE_END.finditer(text) if _ends_sentence(found)]
    return len(ends) + (not _CLOSERS.fullmatch(text, ends[-1]) if ends else bool(text.strip()))


def _ends_sentence(found: re.Match[str]) -> bool:
    text, following = found.string, found["sign"] or found["next"]
    # Of several marks in one run of characters, as in "Really?!", the last decides.
    later = _POSSIBLE_END.search(text, found.end(), found.end() + 40) if found["sign"] else None
    if later and not re.search(r"\s", text[found.end() : later.end()]):
        return False
    if found["mark"] != ".":
        return True
    before = _LAST_WORD.search(text, max(found.start() - 30, 0), found.start())
    word, next_word = before[0].lower().lstrip("`#&,") if before else "", re.split(r"\W", following)[0]
    if word.endswith(".") or following == "." or word in _ABBREVIATIONS or word.rpartition("-")[2] in _ABBREVIATIONS:
        return next_word[:1].isupper() and next_word.lower() in _OPENERS
    is_initial = len(word) == 1 and word.isalpha()
    if (is_initial or _NUMBER.fullmatch(word)) and (following[0].islower() or following in tuple(";:,.!?")):
        return False
    is_label = bool(re.search(r"(?:\A|\n)[ \t#*]*\w\Z", text[max(found.start() - 12, 0) : found.start()]))
    opens_name = is_initial and text[found.start() - 1].isupper() and not is_label
    return not (opens_name and following[0].isupper() and next_word.lower() not in _COMMON)


def count_capital_words(text: str) -> int:
    """Words in capitals. "WELL-KNOWN" is one, and "DON'T" is two."""
    return sum(word.isupper() for word in _BETWEEN_WORDS.split(text))


def is_in_language(text: str, code: str) -> bool:
    """Whether the text is in a language, such as "de". One with no letters passes, as it does for the authors."""
    from langdetect import LangDetectException

    with _loading:
        detector = _detectors().create()
    detector.append(text)
    try:
        return code in (found := detector.detect(), found.partition("-")[0])
    except LangDetectException:
        return True


@cache
def language_codes() -> frozenset[str]:
    from langdetect import PROFILES_DIRECTORY

    names = [path.name for path in Path(PROFILES_DIRECTORY).iterdir()]
    return frozenset(code for name in names for code in (name, name.partition("-")[0]))


@cache
def _detectors() -> Any:
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # it samples the text at random
    return factory
