"""A reply for the rollout page, with the words that were read as its answer marked."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe

from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.grading.checkers.final_answer import READ
from evalhub.engine.grading.reading.reply import plain
from frontend.markup import as_html
from runs.models import Verdict

MAX_RENDERED = 20_000
_CONTEXT = 60
_IN_VIEW = 200


class MarkedAnswer(NamedTuple):
    before: str
    words: str
    after: str
    html: SafeString | None
    """The whole reply, rendered. None if it is too long for that."""

    @property
    def excerpt(self) -> tuple[str, str] | None:
        """The text on either side of words that lie too far down the reply to be seen without scrolling."""
        if self.html and len(self.before) < _IN_VIEW and self.before.count("\n") < 4:
            return None
        return self.before[-_CONTEXT:].rpartition("\n")[2], self.after[:_CONTEXT].partition("\n")[0]


def marked_answer(content: str, verdicts: Iterable[Verdict]) -> MarkedAnswer | None:
    read: Any = next((each.details.get(READ) for each in verdicts if isinstance(each.details, dict)), None)
    if not isinstance(read, dict) or not isinstance(words := read.get("words"), str) or not words:
        return None
    # The grader read a copy with full-width and other variant characters replaced, and without the reasoning.
    copy = plain(content)
    copy = copy if len(copy) == len(content) else content
    expected = read["start"] if isinstance(read.get("start"), int) else 0
    expected += len(content) - len(split_thinking(content)[1])
    places = [at for at in (copy.rfind(words, 0, expected + len(words)), copy.find(words, expected)) if at >= 0]
    if not places:
        return None
    start = min(places, key=lambda at: abs(at - expected))
    end = start + len(words)
    html = mark_safe(as_html(content, (start, end))) if len(content) <= MAX_RENDERED else None
    return MarkedAnswer(content[:start], content[start:end], content[end:], html)
