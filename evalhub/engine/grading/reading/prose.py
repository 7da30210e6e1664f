"""Sentences and clauses, and which of them state an answer in a reply that marks none."""

import re
from collections.abc import Callable, Sequence

from evalhub.engine.grading.reading import vocabulary as words
from evalhub.engine.grading.reading.span import Span

MAX_PROSE = 8_000
"""Characters at each end of a reply that are searched for an unmarked answer."""
_OPENERS = "It|The|This|That|These|They|He|She|We|I|So|But|However|Or|Wait|Actually|No|Option|People|Therefore|Thus|A"
_SENTENCE_END = re.compile(
    rf"""(?<=[.!?])(?<!\\!)(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|vs|Rs|Jr|ca)\.)(?<!\bMrs\.)(?<!\b(?:i\.e|e\.g)\.)
        (?<!\bapprox\.)(?<!\bMio\.)[ ]
    |(?<=\b[A-Z]\.)[ ](?=(?:{_OPENERS})\b(?!\.))|(?:(?<=[.!?]\*\*)|(?<=[.!?]["')]))[ ]|\n|(?<=[\u3002\u0964])""",
    re.VERBOSE,
)
_REASON = re.compile(r" \((?=[a-z]{2})| (?:because|since)\b|, (?:as|not|where|which|i\.e\.)(?!\w)")
CONCLUSION = re.compile(rf"\W{{0,6}}(?:(?:{words.CONCLUSIONS})\b|{words.UNSPACED_CONCLUSIONS})", re.IGNORECASE)
CONTRAST = re.compile(r"\W{0,6}(?:but|however|actually|in fact|in reality|instead|rather|no, |wait)", re.IGNORECASE)
DENIAL = re.compile(
    rf"\b(?:{words.DENIALS}|wrong|incorrect|ruled? out|eliminated?|no longer|anything but|except|other than"
    r"|distractor|trap|(?<!no )(?<!a )(?<!out )doubt|unlikely)\b|n't\b"
    rf"|{words.UNSPACED_DENIALS}",
    re.IGNORECASE,
)
REMARK = re.compile(
    r"\W{0,6}(?:(?:double[- ]?)?check(?:ed|ing)?|verif(?:y|ied|ication)|to (?:check|verify|confirm)|note|n\.?b\.?"
    r"|p\.?s\b"
    r"|let me know|(?:I )?hope|would you|do you|feel free|if you|sources?|references?|confidence|fun fact"
    r"|for reference)\b",
    re.IGNORECASE,
)
_DECLINES = re.compile(
    r"\b(?:i|we)(?:'m| am| really| honestly| simply| just){0,2} ?(?:do not|don't|cannot|can't|can not|could not"
    r"|couldn't"
    r"|not|unable to|not able to|won't|will not) (?:really )?(?:know|tell|say|sure|certain|determine|decide|answer|help"
    r"|provide|choose|pick|recall|remember|find|solve|have (?:enough|access|the|that|any))\b"
    r"|\b(?:no idea|no clue|not sure|unsure|unclear|uncertain|(?:no one|nobody) knows|hard to (?:say|tell)|it depends"
    r"|(?:cannot|can't|can not) be determined|impossible to (?:say|tell|determine|know)"
    r"|(?:not enough|insufficient) (?:information|data)"
    r"|none of (?:the above|these|them|the (?:\w+ )?(?:options|choices))"
    r"|not (?:listed|among|one of|an option|in the (?:options|choices))|weiß (?:es )?nicht|ne sais pas|no (?:lo )?sé"
    r"|не знаю)\b|不知道|无法确定|わかりません|分かりません|모르"
)
_HEARSAY = re.compile(
    r"\b(?:many|some|people|you|one|students)(?: \w+){0,3} (?:think|believe|assume|guess|say|expect|pick|choose)\b"
    r"|\b(?:often|commonly|sometimes|frequently|widely) (?:\w+ )?(?:mistak|confus|assum|thought|believ)"
    r"|\b(?:misconception|myth|tempt(?:ing|ed))\b"
    r"|\b(?:first|initially|originally) (?:i )?(?:thought|guessed|considered)\b"
    r"|\bat first\b|\bused to be\b|\A\W*(?:if|whether|suppose|let(?:'s| us| me))\b"
)
_ASIDE = (
    r"although|though|even though|while|whereas|unlike|despite|which|who|whose|where|because|since|as opposed to"
    r"|rather than|instead of|(?:and |but )?not|and never"
)
_CLAUSE_BREAK = re.compile(
    # In Russian, a dash stands for "is".
    rf";|(?<![\u0400-\u04ff] )\u2014|(?<![\u0400-\u04ff]) [-\u2013] |,? (?=(?:but|however|yet)\b)"
    rf"|, (?=(?:{_ASIDE}|so|with|it(?:'s| is)|and (?:it|its|the \w+ is))\b)"
    r"| (?=(?:although|though|whereas|because|rather than|instead of|as opposed to|and not|than)\b)"
)
_IS_ASIDE = re.compile(rf"\W*(?:{_ASIDE}|than|with|and its?)\b", re.IGNORECASE)
_LEADING_ASIDE = re.compile(r"\W*(?:although|though|even though|while|whereas|unlike|despite|since|not)\b[^,]*, ", re.I)
_IDENTIFIES = re.compile(r"\b(?:it|that|this)(?:'s| is| was| would be| must be)\b|\bis \W*[A-Z\d]")
FUNCTION_WORDS = frozenset(
    "a an the of in on at to for from by with as into about over under after before during and or but if so that this "
    "these those it its he she they his her their we you i is are was were be been being am has have had do does did "
    "will would should could can may might must what which who whom whose when where why how there here not "
    "also".split()
)


def sentences(span: Span) -> list[Span]:
    return list(span.split(_SENTENCE_END))


def sentence_texts(text: str) -> list[str]:
    return [sentence.text for sentence in sentences(Span.of(text))]


def ends_of(reply: Span) -> list[Span]:
    """A reply's sentences, leaving out the middle of a very long one."""
    if len(reply) <= 2 * MAX_PROSE:
        return sentences(reply)
    return sentences(reply.part(0, MAX_PROSE))[:-1] + sentences(reply.part(len(reply) - MAX_PROSE))


def without_reason(sentence: str) -> str:
    """A sentence without the reason or remark that it ends with: "7" of "7, because 3 + 4 = 7"."""
    return _REASON.split(sentence, maxsplit=1)[0].rstrip(" ,.")


def declines(span: Span) -> bool:
    """Whether the span says that there is no answer, or that the writer does not know one."""
    return bool(_DECLINES.search(span.text.lower()))


def is_statement(span: Span) -> bool:
    """Whether the writer asserts the span: it is no question, supposition or report of what others think."""
    return not span.text.rstrip("*_\"')").endswith("?") and not _HEARSAY.search(span.text.lower())


def main_clauses(sentence: Span) -> list[Span]:
    """The clauses that a sentence asserts, without reasons, concessions, comparisons and hearsay."""
    if sentence.text.rstrip("*_\"')").endswith("?"):
        return []
    if aside := _LEADING_ASIDE.match(sentence.text):
        sentence = sentence.part(aside.end())
    clauses: list[Span] = []
    for clause in sentence.split(_CLAUSE_BREAK):
        if _IS_ASIDE.match(clause.text) and clause.start > sentence.start:
            # An aside between commas gives way to the rest of the main clause: "Paris, not Lyon, is the capital".
            resumed = re.search(r", (?=(?:is|was|are|were)\b)", clause.text)
            clauses += [clause.part(resumed.end())] if resumed and not clauses else []
        elif is_statement(clause):
            clauses.append(clause)
    return clauses


def content_words(text: str) -> set[str]:
    """A text's words but for function words, cut to five letters so that "invented" meets "inventor"."""
    return {word[:5] for word in re.findall(r"\w+", text.casefold()) if word not in FUNCTION_WORDS}


def answering_clause(
    said: Sequence[Span], question: str, is_label: Callable[[Span], object] = lambda clause: False
) -> Span | None:
    """The one clause of unmarked prose that gives its answer. The target plays no part in ranking them.

    `is_label` tells a clause that gives an answer such as "not spam" from one that only denies something.
    """
    asked = content_words(question[-500:])
    ranked: list[tuple[tuple[int, ...], Span]] = []
    is_after_denial = False
    for sentence in (each for each in said if not REMARK.match(each.text) and re.search(r"\w", each.text)):
        if sentence.text.rstrip("*_").endswith((":", "!")) and sentence is not said[-1] and _is_lead_in(sentence):
            continue
        clauses = main_clauses(sentence)
        for clause in clauses:
            if (DENIAL.search(clause.text) and not is_label(clause)) or declines(clause):
                is_after_denial = True
                continue
            concludes = bool(CONCLUSION.match(clause.text)) and sentence in said[-2:]
            is_bare = sentence in (said[0], said[-1]) and _is_bare(sentence)
            identifies = bool(_IDENTIFIES.search(clause.text))
            turns = bool(CONTRAST.match(clause.text)) or (is_after_denial and not ranked)
            overlap = len(asked & content_words(clause.text))
            describes = bool(re.search(r"\w (?:is|was) an? ", clause.text))
            corrects = turns and identifies
            ranked.append(((concludes, is_bare, overlap + corrects, corrects, not (overlap and describes)), clause))
        is_after_denial = is_after_denial or not clauses
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def _is_lead_in(sentence: Span) -> bool:
    text = sentence.text.rstrip("*_")
    return text.endswith(":") or bool(re.match(r"(?i)\W*(?:sure|certainly|of course|(?:great|good) question|ok)", text))


def _is_bare(sentence: Span) -> bool:
    """Whether a sentence is a line of a few words with no verb, as an answer that stands alone is."""
    text = sentence.text
    stands_alone = sentence.before(1).text in ("", "\n") and sentence.after(1).text in ("", "\n", "\r", " ")
    found = re.findall(r"\w+", text.casefold())
    is_item = bool(re.match(r"#|[-*\u2022] |\d+[.)] ", text))
    is_filler = bool(re.fullmatch(r"(?i)\W*(?:hmm+|well|ok(?:ay)?|sure|right|done|easy|thanks?|yes|no|wait)\W*", text))
    return stands_alone and len(found) <= 3 and not FUNCTION_WORDS & set(found[1:]) and not is_item and not is_filler
