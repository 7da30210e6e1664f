"""Finds the option that a reply picks in a multiple-choice question, by its letter or by its text."""

import re
from collections.abc import Mapping
from functools import cached_property
from string import ascii_uppercase

from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.mentions import asserted, offers_several
from evalhub.engine.grading.reading.number_forms import respelled, values_of
from evalhub.engine.grading.reading.numbers import Numbers
from evalhub.engine.grading.reading.prose import (
    DENIAL,
    REMARK,
    answering_clause,
    declines,
    is_statement,
    main_clauses,
    sentences,
)
from evalhub.engine.grading.reading.reader import AnswerKind
from evalhub.engine.grading.reading.reply import plain
from evalhub.engine.grading.reading.span import Reading, Span, unsettled
from evalhub.engine.grading.reading.tokens import phrase_of

_MARKUP = re.compile(
    r"\\(?:text\w*|math(?:rm|bf|sf|it)|boxed|mbox|left|right|[()\[\],;! ])|</?[a-z]{1,8}>|[*_`${}\"\u300c\u300d#]"
    r"|(?<![A-Za-z])'|'(?![a-z])|(?<=[(\[]) | (?=[)\]])"
)
_NOUN = rf"(?i:{words.OPTION_NOUNS}) ?"
_ALONE = re.compile(rf"(?:{_NOUN})?[(\[\u3010<]{{0,2}}([A-Za-z])[)\]\u3011>.:!,\u3002]*")
# "A" and "I" are also words, so before a lower-case word they count only in brackets, or before one of these.
_LINK = r"(?:is|because|since|as|or|and|but|which|due|based|for|with|seems|ist|est|oder|und|ou|et)\b"
_FREE = r"(?![A-Za-z\d\u00c0-\u024f]|[.'-][A-Za-z\d]|[+=\u00b0]| [=+])"
_BRACKETED = r"[(\[\u3010]{1,2}([A-Za-z])[)\]\u3011]{1,2}"
_BARE = rf"(?<![A-Za-z\d\u2220\u25b3\u00b0/.-])(?:([B-HJ-Z]){_FREE}|([AI]){_FREE}(?! (?!{_LINK})[a-z\d]))"
_QUOTED = r"['\"\u2018\u201c]([a-z])\.?['\"\u2019\u201d]"
_LEADING = re.compile(
    rf"(?:(?i:the|most likely|probably|likely|clearly|definitely|therefore|thus|indeed|a|la|l'|die|el),? )*?"
    rf"(?:(?:{_NOUN}:? ?)?(?:{_BRACKETED}|{_BARE}|([a-z])[).](?:\s|$))|{_NOUN}(?<= )([A-Za-z])(?![A-Za-z]))"
)
_NAMED = re.compile(rf"(?<![\w)])\(([A-Z])\)|(?<![\w(])([A-Z])\)|{_NOUN}\(?([A-Z])\)?(?![A-Za-z\d])")
_ANY = rf"(?:{_NOUN})?[(\[]?[A-Z](?![A-Za-z\d'])[)\]]?"
_HEDGE = re.compile(
    rf"[).]?(?:,? ?\(?(?:{words.OR}|{words.UNSPACED_OR}) ?{_ANY}(?! (?:bit|little|similar)\b)"
    rf"|(?:[,\u3001] ?| ?/ ?|,? (?:{words.AND}) |[\u548c\u3068]){_ANY}(?!\)? [a-z]| ?[=-])| [A-Z](?: [A-Z])*\W*$)"
)
_ANOTHER = re.compile(r"[^\n.]*?(?:\bor|[,;/]) (?:[Oo]ption )?(?:\([A-Z]\)|[A-Z]\))(?: (?!(?:is|was|are|and)\b)|\W*$)")
_REFUTED = re.compile(
    r"[).]? (?:is|was|would be|seems)(?: clearly| definitely| also)?"
    r"(?: wrong| incorrect| false| ruled out| not (?:correct|right|the|it)|n't (?:correct|right|the|it))"
)
_LABELLED = re.compile(
    rf"(?:[-\u2022] )?(?:{_NOUN})?[(\[]?([A-Z])(?:[)\].:\u3001]+|(?= [-\u2013\u2014] ))(?: (?!(?:is|was|are|and|or"
    rf"|seems|says|means|states|implies|would|does|has)\b)|(?=[^\x00-\x7f])|(?<=\u3001)|$)"
)
_RIGHT = (
    r"(?:correct|right|best|closest|most (?:likely|accurate|appropriate|suitable|plausible)|only (?:correct|valid))"
)
_PICK_FOLLOWS = re.compile(
    rf"(?:\b(?:conclusion|verdict|selection|choice|option|solution|result)[*_]{{0,2}} ?:"
    rf"|\b{_RIGHT}(?: \w+){{0,2}} (?:is|would be|seems to be)[*_]{{0,2}}:?"
    r"|\b(?:I|we)(?:'d|'ll|'m| would| will| should| must| am)? (?:choose|pick|select|go with|going with|opt for|say"
    r"|vote for)"
    r"|\b(?:corresponds? to|corresponding to|matches|matching|leaves|leaving)(?: us with)?|\bonly"
    r"|\bit(?:'s| is| must be| has to be| should be)|(?:\A|(?<=[.,] ))(?:so|thus|therefore|hence),?"
    r"|[\u9009\u9078]\u62e9?)\s*",
    re.IGNORECASE,
)
_WEAK_CUE = re.compile(r"(?i)so|thus|therefore|hence|it\b|leav|match|correspond|result|solution|only")
_PICK_PRECEDES = re.compile(
    rf"(?:{_BRACKETED}|{_BARE})[*_]{{0,2}}(?:[.:)]? [^.,;()\n]{{1,60}}?| \([^()\n]{{1,60}}\))??"
    rf"(?: (?:is|would be|must be|seems)(?: \w+ly| therefore| thus)? (?:the )?(?:{_RIGHT}"
    rf"|answer)\b(?! (?:in|that|about)\b)"
    r"| fits best| ist richtig| est correcte?| es correct[ao]|\u6b63\u786e|\u304c\u6b63\u89e3)"
)
_SHORT = 6
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_ORDINAL = re.compile(rf"(?i)(?:the )?({'|'.join(_ORDINALS)}) (?:option|choice)\b")


class Letters(AnswerKind):
    """A reading's value is a capital letter. `options` has each one's text by its letter, where they are known."""

    def __init__(self, options: Mapping[str, str], question: str = "") -> None:
        self._options, self._question = options, question

    @cached_property
    def _phrases(self) -> dict[str, tuple[str, ...]]:
        return {letter: phrase_of(plain(text)) for letter, text in self._options.items()}

    def is_literal(self, passage: Span) -> bool:
        text = _clean(passage)
        return bool(
            _ALONE.fullmatch(text) or (_LABELLED.match(text) and "\n" not in text) or self._by_whole_text(passage)
        )

    def in_marked(self, passage: Span) -> Reading | None:
        first, text = sentences(passage)[0], _clean(passage)
        if (alone := _ALONE.fullmatch(text)) and (alone[1].isupper() or self._is_option(alone[1])):
            return self._picked(alone[1], passage)
        if re.match(r"\([A-Z](?:(?:,| and| or|, and|, or|/) ?[A-Z])+\)", text):
            return unsettled(passage)
        if self._is_enumeration(passage):
            return None
        if found := self._by_whole_text(passage) or self._by_whole_text(first):
            return found
        if found := self._leading(passage):
            return found
        if found := self._committed([first]) or self._only_named(first):
            return found
        clause = next(iter(main_clauses(first)), None)
        return (self._by_place(clause) or self._closing(clause) or self._by_text(clause)) if clause else None

    def in_prose(self, said: list[Span]) -> Reading | None:
        said = [each for each in said if not REMARK.match(each.text)]
        if not said:
            return None
        # A long reply mentions letters and options all through its working, so only its two ends are believed.
        is_long = len(said) > _SHORT
        breaks_off = len(said) > 1 and len(said[-1].text.split()) > 5 and bool(re.search(r"[\w,:]$", said[-1].text))
        found = self._on_own_line(said[-1], said) or self._committed(said[-3:] if is_long else said)
        found = found or self._on_own_line(said[0], said) or (self._committed(said[:2]) if is_long else None)
        if found or declines(said[-1]):
            return found if found and not any(declines(each) for each in said if each.start > found.span.end) else None
        bold = [each.part(*at.span(1)) for each in said for at in re.finditer(r"\*\*([^*\n]+)\*\*", each.text)][-30:]
        picks = [pick for each in bold if (pick := self._leading(each)) and self._is_affirmed(each, said)]
        if len({pick.value for pick in picks}) == 1 and not (breaks_off and is_long):
            return picks[-1]
        if breaks_off:
            return None
        if named := [pick for each in (said[-1:] if is_long else said) if (pick := self._only_named(each))]:
            return named[-1] if len({pick.value for pick in named}) == 1 else None
        closing = [pick for each in said[-3:] for clause in main_clauses(each) if (pick := self._closing(clause))]
        if len({pick.value for pick in closing}) == 1:
            return closing[-1]
        clause = answering_clause(said[-1:] if is_long else said, re.split(r"\n\(?A[.)] ", self._question)[0])
        return None if not clause or _NAMED.search(clause.text) else self._by_place(clause) or self._by_text(clause)

    def _is_option(self, letter: str) -> bool:
        return not self._options or letter.upper() in self._options

    def _picked(self, letter: str, where: Span) -> Reading:
        return Reading(letter.upper(), where.narrowed_to(letter), letter.upper())

    def _leading(self, passage: Span) -> Reading | None:
        """The letter that a passage opens with."""
        text = _clean(passage)
        if not (found := _LEADING.match(text)) or not self._is_option(letter := _letter(found)):
            return None
        rest = text[found.end() :]
        if _REFUTED.match(rest):
            return None
        # An option may itself name others: "D. Both A and B".
        is_own_text = bool(self._options) and phrase_of(rest) == self._phrases[letter.upper()]
        if not is_own_text and (_HEDGE.match(rest) or _ANOTHER.match(rest)):
            return unsettled(passage)
        return self._picked(letter, passage)

    def _is_enumeration(self, line: Span) -> bool:
        """Whether the line is the first of the options, listed one below another."""
        following = _clean(line.after(300).strip())
        labels = _LABELLED.match(_clean(line)), _LABELLED.match(following)
        is_first = not line.before(300).text.rpartition("\n")[2].strip(" *-") or line.before(3).text == "A: "
        return is_first and all(labels) and [each[1] for each in labels if each] == ["A", "B"]

    def _on_own_line(self, sentence: Span, said: list[Span]) -> Reading | None:
        """A letter alone on its line, or with its option's text, where the reply does not go through the options."""
        start = sentence.whole.rfind("\n", 0, sentence.start) + 1
        line = Span(sentence.whole, start, sentence.end, sentence.offset)
        text = _clean(line)
        if alone := _ALONE.fullmatch(text):
            return self._picked(alone[1], line) if self._is_option(alone[1]) else None
        if re.fullmatch(r"[A-Z][.)]", _clean(sentence)) and self._is_option(_clean(sentence)[0]):
            return self._picked(_clean(sentence)[0], sentence)
        if not (label := _LABELLED.match(text)):
            return self._leading(line) if re.match(r"[A-Z](?:, [a-z]{2}| because| since| \()", text) else None
        lines = (found for each in said if (found := _LABELLED.match(_clean(each))) and each.start != line.start)
        others = [found[1] for found in lines]
        own = self._phrases.get(label[1])
        if len(said) > _SHORT and own and phrase_of(text[label.end() :])[: len(own)] != own:
            return None
        is_set_apart = line.text.startswith("**") and not any(each.text.startswith("**") for each in said[:-1])
        if set(others) - {label[1]} and not (sentence is said[-1] and (is_set_apart or label[1] in others)):
            return None
        return None if re.search(r"(?i)\b(?:wrong|incorrect)\b", text) and not self._options else self._leading(line)

    def _committed(self, said: list[Span]) -> Reading | None:
        """The last pick that is worded as one: "I choose B", "option (B) is correct"."""
        affirmed: list[Reading] = []
        for sentence in reversed(said):
            for cue in reversed(list(_PICK_FOLLOWS.finditer(sentence.text))[-5:]):
                lead, rest = sentence.part(0, cue.end()), sentence.part(cue.end())
                clause = re.split(r"[,;]| but ", lead.text)[-1] or lead.text
                if DENIAL.search(clause) or not is_statement(Span.of(clause)) or sentence.text.endswith("?"):
                    continue
                rest = rest or sentence.after(200).strip()
                if not affirmed and _is_pick(_clean(rest), cue[0]) and (found := self._leading(rest)):
                    return found
            for clause in main_clauses(sentence):
                for pick in _PICK_PRECEDES.finditer(clause.text):
                    before = clause.text[: pick.start()]
                    if re.search(rf"{_ANY}\W{{0,3}} (?:or|and|nor) (?:{_NOUN})?\W{{0,2}}$", before):
                        return unsettled(clause)
                    if not DENIAL.search(before + pick[0]) and self._is_option(_letter(pick)):
                        affirmed.append(self._picked(_letter(pick), clause.part(pick.start())))
            if affirmed and sentence is said[-1]:
                break
        return unsettled(affirmed[0].span) if len({each.value for each in affirmed}) > 1 else next(iter(affirmed), None)

    def _only_named(self, sentence: Span) -> Reading | None:
        """The one option that a sentence names as "(B)" or "option B", and does not rule out."""
        clauses = [each for each in main_clauses(sentence) if not DENIAL.search(each.text) and not declines(each)]
        named = [
            (letter, clause.part(found.start()))
            for clause in clauses
            for found in _NAMED.finditer(clause.text.replace("*", " "))
            if self._is_option(letter := _letter(found))
            and not re.match(r" (?:says|states|claims|suggests)\b", clause.text[found.end() :])
        ]
        if len({letter for letter, _ in named}) > 1 or (named and any(map(_offers_letters, clauses))):
            return unsettled(sentence)
        return self._picked(*named[0]) if named else None

    def _is_affirmed(self, place: Span, said: list[Span]) -> bool:
        sentence = next(each for each in said if each.start <= place.start <= each.end)
        clauses = (each for each in main_clauses(sentence) if each.start <= place.start <= each.end)
        return any(not DENIAL.search(each.text) and not _offers_letters(each) for each in clauses)

    def _by_whole_text(self, passage: Span) -> Reading | None:
        if not self._options or len(passage) > 2 * max(map(len, self._options.values())) + 20:
            return None
        phrase = phrase_of(passage.text)
        same = [letter for letter, own in self._phrases.items() if own == phrase]
        # Options may differ only in case, order of punctuation or brackets.
        exact = [each for each in same if plain(self._options[each]).strip(". ") == passage.text.strip(". *")]
        same = exact if len(same) > 1 else same
        is_letter = re.fullmatch(r"\W*([A-Z])\W*", passage.text)
        if len(same) != 1 or (is_letter and is_letter[1] in self._options):
            return None
        return Reading(same[0], passage.strip(" .*"), same[0])

    def _by_place(self, clause: Span) -> Reading | None:
        """An option that is named by its place, as in "the second option"."""
        found = list(_ORDINAL.finditer(clause.text))
        if len(found) != 1 or DENIAL.search(clause.text) or offers_several(clause):
            return None
        letter = ascii_uppercase[_ORDINALS.index(found[0][1].lower())]
        return Reading(letter, clause.part(*found[0].span()), letter) if letter in self._options else None

    def _by_text(self, clause: Span) -> Reading | None:
        """The one option whose text, or whose number, the clause asserts."""
        numbers = {letter: _number_in(text) for letter, text in self._options.items()}
        if sum(map(bool, numbers.values())) > 1:
            number = Numbers(self._question).in_prose([clause])
            values = set(number.value.values[:1]) if number and number.value else set()
            places = {letter: number.span for letter, own in numbers.items() if number and values & set(own)}
        else:
            found = {letter: asserted([phrase], clause, "") for letter, phrase in self._phrases.items()}
            places = {letter: place for letter, place in found.items() if place}
            widest = max(places.values(), key=len, default=clause)
            places = {k: v for k, v in places.items() if v == widest or not widest.start <= v.start < widest.end}
        if len(places) == 1:
            ((letter, place),) = places.items()
            return Reading(letter, place, letter)
        return None

    def _closing(self, clause: Span) -> Reading | None:
        """A letter that ends a clause as its complement, as in "The liquid one is B", or that is the whole clause."""
        named = "" if self._options else "|[Vv]itamin|[Tt]ype"
        letter = _BARE if self._options else rf"(?:{_BARE}|{_QUOTED})"
        last = re.search(rf"(?:\A|\b(?:is|be|{words.COPULAS}{named})(?: la| die)? )\W*{letter}\W*$", clause.text)
        if not last or DENIAL.search(clause.text) or offers_several(clause) or not self._is_option(_letter(last)):
            return None
        return self._picked(_letter(last), clause.part(last.start()))


def _clean(span: Span) -> str:
    return _MARKUP.sub("", span.text[:600].replace("\\ ", " ")).strip()


def _letter(found: re.Match[str]) -> str:
    return next(group for group in found.groups() if group)


def _is_pick(text: str, cue: str) -> bool:
    """Whether a letter after a cue is a pick. After a weak one, such as "so", a variable, unit or subject is not."""
    if not _WEAK_CUE.match(cue):
        return True
    if re.match(rf"{_NOUN}|[(\[][A-Z][)\]]|[A-Z]\) ", text) and not re.match(rf"{_ANY} (?:is|means|says)\b", text):
        return True
    return bool(re.match(r"[A-Z](?:[.!\u3002]|,? (?:because|since|or|and)\b|, [a-z]| \([^)]*\)\W*$|\W*$)", text))


def _offers_letters(clause: Span) -> bool:
    link = rf"\W{{0,2}}(?:, ?| ?/ ?| (?:{words.OR}|and) )\W{{0,2}}"
    return bool(re.search(rf"{_ANY}{link}{_ANY}(?! [a-z]{{3}})", clause.text))


def _number_in(option: str) -> tuple[object, ...]:
    """The value of an option that is one number, with a unit at most."""
    found = re.fullmatch(r"(\S*\d)(?:%|\u00b0\w?| ?[^\W\d]{1,15}\.?)?", respelled(plain(option)).strip(" ."))
    return values_of(found[1]) if found else ()
