"""IFEval's 25 kinds of instruction. Each is a function of the reply and of the row's arguments, by their names."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, StringConstraints, create_model

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.ifeval.language import count_capital_words, count_sentences, is_in_language, language_codes

Check = Callable[[str], bool]
Relation = Literal["less than", "at least"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], Field(min_length=1)]
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}


def _known_language(code: str) -> str:
    if code not in language_codes():
        raise ValueError(f"should be one of {', '.join(sorted(language_codes()))}")
    return code


def _compares(count: int, relation: Relation, bound: int) -> bool:
    return count < bound if relation == "less than" else count >= bound


def _occurrences(words: str, reply: str) -> int:
    return len(re.findall(re.escape(words), reply, re.IGNORECASE))


def _parts(reply: str, divider: str) -> list[str]:
    """The texts between dividers. None at all if two dividers have nothing between them."""
    parts = [part.strip() for part in reply.split(divider)]
    return list(filter(None, parts)) if all(parts[1:-1]) else []


def _has_keywords(reply: str, keywords: Texts) -> bool:
    return all(_occurrences(keyword, reply) for keyword in keywords)


def _repeats_keyword(reply: str, keyword: Text, relation: Relation, frequency: NonNegativeInt) -> bool:
    return _compares(_occurrences(keyword, reply), relation, frequency)


def _avoids_words(reply: str, forbidden_words: Texts) -> bool:
    return not any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", reply, re.IGNORECASE) for word in forbidden_words)


def _repeats_letter(
    reply: str, letter: Annotated[Text, Field(max_length=1)], let_relation: Relation, let_frequency: NonNegativeInt
) -> bool:
    return _compares(reply.lower().count(letter.lower()), let_relation, let_frequency)


def _is_in(reply: str, language: Annotated[str, AfterValidator(_known_language)]) -> bool:
    return is_in_language(reply, language)


def _has_sentences(reply: str, relation: Relation, num_sentences: NonNegativeInt) -> bool:
    return _compares(count_sentences(reply), relation, num_sentences)


def _has_words(reply: str, relation: Relation, num_words: NonNegativeInt) -> bool:
    return _compares(len(re.findall(r"\w+", reply)), relation, num_words)


def _has_paragraphs(reply: str, num_paragraphs: PositiveInt) -> bool:
    return len(_parts(reply, "***")) == num_paragraphs


def _opens_paragraph(reply: str, num_paragraphs: PositiveInt, nth_paragraph: PositiveInt, first_word: Text) -> bool:
    paragraphs = [paragraph.split() for paragraph in reply.split("\n\n")]
    if not nth_paragraph <= num_paragraphs == sum(map(bool, paragraphs)):
        return False
    # A blank paragraph is not counted, but it does take up a place.
    opening = "".join(paragraphs[nth_paragraph - 1][:1]).lstrip("'").lstrip('"')
    return re.split(r"""[.,?!'"]""", opening)[0].lower() == first_word.lower()


def _has_placeholders(reply: str, num_placeholders: NonNegativeInt) -> bool:
    return len(re.findall(r"\[[^\[\]\n]*\]", reply)) >= num_placeholders


def _has_postscript(reply: str, postscript_marker: Text) -> bool:
    return bool(re.search(_POSTSCRIPTS.get(postscript_marker, re.escape(postscript_marker)), reply, re.IGNORECASE))


def _has_bullets(reply: str, num_bullets: NonNegativeInt) -> bool:
    """Any line that starts with a hyphen or a single asterisk counts, so a rule and a line in italics do too."""
    return len(re.findall(r"(?m)^[^\S\n]*(?:-|\*(?=[^*]))", reply)) == num_bullets


def _gives_set_answer(reply: str) -> bool:
    return bool(re.search(r"My answer is (?:yes|no|maybe)\.", reply))


def _has_highlights(reply: str, num_highlights: NonNegativeInt) -> bool:
    inside = (text for mark in (r"\*", r"\*\*") for text in re.findall(rf"{mark}([^\n*]*){mark}", reply))
    return sum(bool(text.strip()) for text in inside) >= num_highlights


def _has_sections(reply: str, section_spliter: Text, num_sections: NonNegativeInt) -> bool:
    return len(re.findall(rf"{re.escape(section_spliter)}\s?\d", reply)) >= num_sections


def _is_json(reply: str) -> bool:
    try:
        json.loads(re.sub(r"\A```(?:json|Json|JSON)?|```\Z", "", reply.strip()).strip(), parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _has_title(reply: str) -> bool:
    titles = (line.partition("<<")[2].rpartition(">>")[0] for line in reply.split("\n"))
    return any(title.lstrip("<").rstrip(">").strip() for title in titles)


def _has_two_responses(reply: str) -> bool:
    return len(parts := _parts(reply, "******")) == len(set(parts)) == 2


def _repeats_prompt(reply: str, prompt_to_repeat: Text) -> bool:
    return reply.strip().lower().startswith(prompt_to_repeat.lower())


def _ends_with(reply: str, end_phrase: Text) -> bool:
    return reply.strip().strip('"').lower().endswith(end_phrase.lower())


def _is_quoted(reply: str) -> bool:
    return len(text := reply.strip()) > 1 and text[0] == text[-1] == '"'


def _has_capital_words(reply: str, capital_relation: Relation, capital_frequency: NonNegativeInt) -> bool:
    return _compares(count_capital_words(reply), capital_relation, capital_frequency)


KINDS: dict[str, Callable[..., bool]] = {
    "change_case:capital_word_frequency": _has_capital_words,
    "change_case:english_capital": lambda reply: reply.isupper() and is_in_language(reply, "en"),
    "change_case:english_lowercase": lambda reply: reply.islower() and is_in_language(reply, "en"),
    "combination:repeat_prompt": _repeats_prompt,
    "combination:two_responses": _has_two_responses,
    "detectable_content:number_placeholders": _has_placeholders,
    "detectable_content:postscript": _has_postscript,
    "detectable_format:constrained_response": _gives_set_answer,
    "detectable_format:json_format": _is_json,
    "detectable_format:multiple_sections": _has_sections,
    "detectable_format:number_bullet_lists": _has_bullets,
    "detectable_format:number_highlighted_sections": _has_highlights,
    "detectable_format:title": _has_title,
    "keywords:existence": _has_keywords,
    "keywords:forbidden_words": _avoids_words,
    "keywords:frequency": _repeats_keyword,
    "keywords:letter_frequency": _repeats_letter,
    "language:response_language": _is_in,
    "length_constraints:nth_paragraph_first_word": _opens_paragraph,
    "length_constraints:number_paragraphs": _has_paragraphs,
    "length_constraints:number_sentences": _has_sentences,
    "length_constraints:number_words": _has_words,
    "punctuation:no_comma": lambda reply: "," not in reply,
    "startend:end_checker": _ends_with,
    "startend:quotation": _is_quoted,
}


def check_for(kind: Any, arguments: Mapping[str, Any]) -> Check:
    """One instruction's check. Arguments that it does not take are dropped: a table pads each row with them all."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{quoted(kind)} is not one of IFEval's instructions. They are: {', '.join(KINDS)}.")
    model = _arguments_of(kind)
    try:
        given = model.parse({name: arguments[name] for name in model.model_fields if arguments.get(name) is not None})
    except InputError as error:
        raise InputError(f'the "kwargs" of {kind} are {quoted(arguments)}. {error}') from None
    return partial(KINDS[kind], **dict(given))


@cache
def _arguments_of(kind: str) -> type[Options]:
    _, *parameters = inspect.signature(KINDS[kind]).parameters.values()
    fields: dict[str, Any] = {each.name: (each.annotation, ...) for each in parameters}
    return create_model("Arguments", __base__=Options, **fields)
