"""The `f1` grader: the overlap of a reply's answer with the target's words, as SQuAD and DROP measure it."""

import re
import string
from collections import Counter
from typing import Any, Literal

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.targets import UNANSWERABLE
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.checkers.final_answer import READ, either
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result
from evalhub.engine.grading.reading.reader import final_passage
from evalhub.engine.grading.reading.reply import plain, unformatted
from evalhub.engine.grading.reading.span import Span

Spans = list[str]
"""One answer. Most have one span, and "Who scored?" may have several."""
MAX_SPANS = 100
_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_NUMBER = re.compile(r"\d{1,30}(?:\.\d*)?|\.\d+")
_AROUND_NUMBER = re.compile(r"""[($"']*(\d[\d,]*(?:\.\d+)?|\.\d+)[%).,;:"']*""")
_ABSTAINS = re.compile(rf"(?i)(?<!not )\b{UNANSWERABLE}\b|\b(?:cannot|can't) be answered\b|\A\W*no answer\W*\Z")
_BULLET = r"[ \t]*(?:[-*\u2022]|\d{1,2}[.)]) +"
_LIST = re.compile(rf"(?:{_BULLET}.*(?:\n|\Z)){{2,}}")
_SEPARATORS = (re.compile(r"[;\n]"), re.compile(r"[;\n]|,? and |, "))


class F1(Grader):
    """The overlap of the reply's answer with the target's words, from 0 to 1, as SQuAD and DROP measure it."""

    reads_answers = True

    class Settings(Options):
        style: Literal["squad", "drop"] = "squad"
        """SQuAD counts words. DROP compares sets of words, needs the right number, and pairs an answer's spans."""

    def expect(self, row: Row) -> list[Spans]:
        target = row.scenario.target
        answers: list[Any] = [each if isinstance(each, list) else [each] for each in _listed(target)]
        if not all(answers) or any(
            isinstance(span, dict | list) or not as_text(span).strip() for spans in answers for span in spans
        ):
            raise ValueError("should be text, or a list of accepted answers, each a text or a list of its spans")
        return [[plain(as_text(span)) for span in spans] for spans in answers]

    def answer_in(self, transcript: Transcript) -> str | None:
        return " ".join(_squad_words(_answer(transcript)[1])) or None

    async def grade(self, expected: list[Spans], transcript: Transcript) -> Result:
        place, said = _answer(transcript)
        if not said:
            return Result(0.0, "The reply is empty.", NO_ANSWER, metrics={"exact_match": (0, 1)})
        said = UNANSWERABLE if _ABSTAINS.search(said) and [UNANSWERABLE] in expected else said
        compare = _drop if self.settings.style == "drop" else _squad
        pairs = [compare(said, spans) for spans in expected]
        f1, is_exact = max(f1 for f1, _ in pairs), any(is_same for _, is_same in pairs)
        f1 = float(is_exact) if [UNANSWERABLE] in expected and len(expected) == 1 else f1
        reason = f"The answer is {quoted(said)}."
        if f1 < 1:
            reason += f" Its F1 with {either([quoted('; '.join(spans)) for spans in expected])} is {f1:.2f}."
        mistake = "" if f1 == 1 else "partial_answer" if f1 else "wrong_answer"
        details = {READ: {"words": place.text[:400], "start": place.offset + place.start}}
        return Result(f1, reason, mistake, details=details, metrics={"exact_match": (is_exact, 1)})


def _listed(target: Any) -> list[Any]:
    return target if isinstance(target, list) and target else [target]


def _answer(transcript: Transcript) -> tuple[Span, str]:
    """Where the reply's answer is, and its text without formatting. A list that it opens has an item on each line."""
    place = final_passage(transcript.output, transcript.question).strip()
    line = place.whole.rfind("\n", 0, place.start) + 1
    opens_line = not re.search(r"\w", place.whole[line : place.start])
    if opens_line and (items := _LIST.match(place.whole, line)):
        place = Span(place.whole, line, max(items.end(), place.end), place.offset)
        return place, unformatted(re.sub(rf"(?m)^{_BULLET}", "", place.text))
    return place, unformatted(place.text)


def _squad_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split()


def _overlap(said: Counter[str], wanted: Counter[str]) -> float:
    size = said.total() + wanted.total()
    return 2 * (said & wanted).total() / size if size else 1.0


def _squad(said: str, spans: Spans) -> tuple[float, bool]:
    """F1 on the counts of words, and whether the words are the same."""
    words, wanted = _squad_words(said), _squad_words(" ".join(spans))
    return _overlap(Counter(words), Counter(wanted)), words == wanted


def _drop_words(text: str) -> tuple[str, ...]:
    words = []
    for token in re.split(r"[\s-]", text):
        # The authors' code takes the point out of "12.5%" or "12.5.", and reads 125.
        number = _AROUND_NUMBER.fullmatch(token)
        for word in [number[1].replace(",", "")] if number else _squad_words(token):
            words.append(str(float(word)) if _NUMBER.fullmatch(word) else word)
    return tuple(words)


def _drop(said: str, spans: Spans) -> tuple[float, bool]:
    """F1 and exact match, for the reply as one span or as the several that it lists, whichever is better."""
    wanted = list(map(_drop_words, spans))
    splits = [[said], *(separator.split(said, MAX_SPANS) for separator in _SEPARATORS)]
    readings = {tuple(_drop_words(span) for span in split if span.strip()) for split in splits} - {()}
    is_exact = any(sorted(each) == sorted(wanted) for each in readings)
    return max(round(_paired(each, wanted) / max(len(each), len(wanted)), 2) for each in readings), is_exact


def _paired(said: tuple[tuple[str, ...], ...], wanted: list[tuple[str, ...]]) -> float:
    """The spans' total F1, when they are paired in the best way."""
    table = [[_span_f1(set(one), set(other)) for one in said] for other in wanted]
    if min(len(said), len(wanted)) == 1:
        return max(map(max, table))
    from scipy.optimize import linear_sum_assignment  # slow to import

    return sum(table[row][column] for row, column in zip(*linear_sum_assignment(table, maximize=True), strict=True))


def _span_f1(said: set[str], wanted: set[str]) -> float:
    numbers = set(filter(_NUMBER.fullmatch, wanted))
    return 0.0 if numbers and not numbers & said else _overlap(Counter(said), Counter(wanted))
