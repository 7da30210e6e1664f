"""Whether a clause asserts a phrase, as opposed to denying it, listing it or holding it inside a longer name."""

import re
from collections.abc import Collection, Iterator

import regex

from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.prose import DENIAL, FUNCTION_WORDS, content_words
from evalhub.engine.grading.reading.span import Span
from evalhub.engine.grading.reading.tokens import UNSPACED, tokens_of

Phrase = tuple[str, ...]
_MAX_CLAUSE = 1_000
_OR = re.compile(rf"\b(?:{words.OR}|either|vs|versus)\b(?<!\bo)|(?<= )o(?= )|{words.UNSPACED_OR}")
_VERB = re.compile(
    rf"(?i)\b(?:is|are|was|were|be|has|have|had|{words.COPULAS}|[a-z]{{3,}}ed|wrote|won|says?|think)\b|'s\b"
)
_IRREGULAR_VERBS = frozenset(
    "wrote written won built made led took gave became began found sang drew held lies says seems makes means comes "
    "fits uses causes produces contains remains holds wins stands".split()
)
# With one of these before it, a name is another thing's: "New York" is not York.
_MODIFIERS = frozenset(
    "new old north south east west northern southern eastern western upper lower non anti ex pre post semi sub vice "
    "pseudo fake former equatorial papua great little".split()
)
_RELATIONS = re.compile(
    r"(?i)\b(?:near|like|unlike|beside|outside|without|against|besides|(?:similar|close|next|compared|related) to"
    r"|(?:north|south|east|west|son|daughter|wife|husband|father|mother|brother|sister|student|friend"
    r"|rival|contemporary|opposite|suburb) of"
    r"|(?:far|different|apart|away|miles|km) from|beats?|defeat(?:s|ed)|replace[sd]|succeeded|overtook|outranks)"
    r"(?: the| an?)? \W{0,3}$"
)
_GREATER = "larg|bigg|great|high|tall|long|old|heavi|fast|earli|hott|strong|farth|furth|bett|more|most"
_LESSER = "small|less|least|few|low|short|young|light|slow|lat|cold|weak|clos|near|cheap|wors"
_COMPARES = (
    rf"(?i)\b(?:(?P<greater>{_GREATER})|{_LESSER})(?:er|est|(?<=more)|(?<=most)|(?<=less)|(?<=least)|(?<=s)[et])\b"
)
# Words that name a thing's kind, and leave it the same thing: "Mount Everest", "the Pacific Ocean".
_KINDS = frozenset(
    "river ocean sea desert mountain mountains mount lake island islands planet gas element metal language empire "
    "dynasty color colour president king queen sir dr mr mrs ms emperor city indeed definitely certainly probably "
    "actually likely obviously clearly surely sure well yes ok okay simply just exactly about approximately too "
    "itself himself herself today now again instead only first most".split()
)
_KINDS_OF_NAMES = frozenset("river ocean sea desert mountain mountains lake island king queen emperor city".split())
"""Before a common noun they make another thing of it: a sea lion is no lion."""
_JOINS_UNSPACED = regex.compile(
    rf"[[{UNSPACED}]--[是为為在叫乃有的了市はがをでにのとも은는이가을를입예였다]]", regex.V1
)


def places_of(phrase: Phrase, clause: Span, case_sensitive: bool = False) -> Iterator[Span]:
    """Where the phrase stands in the clause, as whole words."""
    found = tokens_of(clause.text, case_sensitive)
    said = tuple(token.word for token in found)
    for index in (n for n, word in enumerate(said) if word == phrase[0] and said[n : n + len(phrase)] == phrase):
        yield clause.part(found[index].start, found[index + len(phrase) - 1].end)


def offers_several(clause: Span) -> bool:
    return bool(_OR.search(clause.text)) or bool(re.search(r"[^\W\d]\W?/\W?[^\W\d]", clause.text))


def asserted(phrases: Collection[Phrase], clause: Span, question: str, case_sensitive: bool = False) -> Span | None:
    """The place where the clause asserts one of these phrases, which all name the same answer."""
    clause = clause.part(0, _MAX_CLAUSE)
    places = [place for phrase in phrases if phrase for place in places_of(phrase, clause, case_sensitive)][:20]
    rest = clause.text
    for place in places:
        rest = rest[: place.start - clause.start] + "\0" * len(place) + rest[place.end - clause.start :]
    # "Holland, or the Netherlands" offers one answer twice, and "Paris (or Lyon)" offers two.
    rest = re.sub(r"(?<=\0)\W{0,3}(?:or|/) ?(?:the )?\W{0,2}(?=\0)", lambda same: "\0" * len(same[0]), rest)
    if not places or offers_several(Span.of(rest.replace("\0", "x"))):
        return None
    rest = re.sub(r"\([^()\0]*\)", lambda remark: "(" + " " * (len(remark[0]) - 2) + ")", rest)
    for place in places:
        before, after = rest[: place.start - clause.start].rstrip("\0"), rest[place.end - clause.start :].lstrip("\0")
        if (
            not _is_denied(before, after)
            and not _is_compared_the_other_way(after, question)
            and not _is_listed(before, after)
            and _is_whole(before, place.text, after, question)
        ):
            return place
    return None


def _is_denied(before: str, after: str) -> bool:
    is_aside = before.count("(") > before.count(")") and re.search(r"\((?![\W\0]*$)[^()]*$", before)
    return bool(
        is_aside
        or DENIAL.search(before)
        or DENIAL.search(re.split(r"[,:;]", after)[0])
        or re.search(r"(?i)\bno \W{0,2}$", before)
        or re.match(r"(?i)\W{0,3}\?|\W{0,3}[:=]\W{0,4}(?:no|false|absent)\W*$", after)
        or _RELATIONS.search(before)
        or re.match(r"\W{0,3} (?:lost to|(?:was|were) (?:beaten|defeated|replaced) by)\b", after) is not None
        or (re.search(r"\bof (?:the )?$", before) and re.match(r" (?:is|was) \W{0,2}[A-Z\d]", after))
    )


def _is_compared_the_other_way(after: str, question: str) -> bool:
    """Whether the clause reverses the question's comparison, as "Venus is smaller" does for "Which is larger?"."""
    if not re.match(r"\W{0,3} (?:is|was|are|were) ", after) or not (said := re.search(_COMPARES, after[:30])):
        return False
    asked = {bool(found["greater"]) for found in re.finditer(_COMPARES, question[-300:])}
    is_in_question = said[0].lower()[:4] in question[-300:].lower()
    return said.end() == len(after.rstrip(" .*")) and not is_in_question and asked == {not said["greater"]}


def _is_listed(before: str, after: str) -> bool:
    item = r"\W{0,3}(?:the |an? )?\W{0,2}(?!(?:it|its|is|was|has|that|this|he|she|they|which|so|then|I|\w+ed)\b)\w"
    if re.match(rf"\W{{0,3}} (?:{words.AND}) {item}|[\W_]{{0,2}}[\u3001\u548c\u3068]\w", after):
        return True
    if re.search(rf"\w\W{{0,3}} (?:{words.AND}) (?:the |an? )?\W{{0,2}}$|\w[\u3001\u548c]$", before):
        return True
    # One item after a comma may only say where a place is: "Paris, France".
    if re.match(
        r"\W{0,2}, \W{0,2}\w+(?: \w+)?\W{0,2}(?:,| and) (?!(?:which|is|was|where|on|in|a|the)\b)\W{0,2}\w", after
    ):
        return True
    if (last := re.fullmatch(r"\W{0,2}, \W{0,2}([a-z\d]\w*)\W*", after)) and not _is_plain(last[1]):
        return True
    earlier = re.search(r"(\w+)\W{0,2}, \W{0,2}$", before)
    return bool(earlier and not _VERB.search(before + after) and earlier[1].lower() not in _KINDS | {"so", "hmm"})


def _is_whole(before: str, place: str, after: str, question: str) -> bool:
    """Whether the words on either side leave it the thing that it is alone."""
    if re.search(r"\w[-\u2013]$|[^\W_]_$", before) or re.match(r"[-\u2013]\w|_[^\W_]|[+#]", after):
        return False
    if regex.match(rf"[{UNSPACED}]", place):
        return not _JOINS_UNSPACED.match(before[-1:]) and not _JOINS_UNSPACED.match(after[:1])
    if not any(map(str.isalnum, place)):
        return False
    has_verb = bool(_VERB.search(before + " " + after))
    is_sentence = has_verb or len(content_words(before + after) & content_words(question)) > 1
    is_name = place[0].isupper()
    if previous := re.search(r"([^\W_]+) [*_\"']{0,3}$", before):
        word, is_emphasised = previous[1], not before.endswith(" ")
        if word.lower() in _MODIFIERS or (word.lower() in _KINDS_OF_NAMES and place.islower()):
            return False
        is_given_name = is_name and word[0].isupper() and " " not in place
        if not (is_sentence or is_emphasised or is_given_name or _is_plain(word)):
            return False
    if following := re.match(r" ([^\W_]+)", after):
        word = following[1]
        if word.lower() in _KINDS:
            return word != "City"
        if word[0].isupper() or word[0].isdigit():
            return (word == "I" and not is_name) or (word == "I" and bool(re.match(r" I(?:'| [a-z]{3})", after)))
        is_asked = is_sentence and word[:5] in content_words(question)
        is_verb = word.endswith("ed") or word in _IRREGULAR_VERBS or is_asked
        # A capital may only start the sentence: "Sodium chloride", "Carbon monoxide is".
        is_compound = not before.strip(" *_\"'") and re.match(r"\W*$| (?:is|was)\b", after[following.end() :])
        return _is_plain(word) or is_verb or (is_name and not is_compound) or bool(re.fullmatch(words.COPULAS, word))
    return True


def _is_plain(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS or word.lower() in _KINDS
