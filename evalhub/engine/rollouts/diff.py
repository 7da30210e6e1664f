"""Two rollouts, aligned step by step."""

import json
import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from operator import attrgetter, itemgetter
from typing import NamedTuple

from evalhub.engine.core.events import JUDGE, Event, Kind, Transcript, is_tool_call
from evalhub.engine.core.messages import Message, parts_of
from evalhub.engine.core.task_reports import changes_in, verification_in
from evalhub.engine.core.text import shared_start
from evalhub.engine.rollouts.alignment import Match, matches

MAX_WORDS = 3000
"""The most words to align, which takes quadratic time. Past it, all between the shared ends is one change."""
_WORDS = re.compile(r"\s+|\w+|[^\w\s]")


class Step(NamedTuple):
    seq: int
    label: str
    """Who spoke, or the tool's name."""
    is_action: bool
    text: str
    """What was said, or a tool's arguments as they were written."""
    result: str
    is_error: bool
    content: str
    """What is compared of `text`. The order of an argument's keys and the spaces between them are no difference."""

    @property
    def key(self) -> Hashable:
        """The step's identity for alignment: what it did, without its result."""
        return self.label, self.is_action, self.content


@dataclass(frozen=True, slots=True)
class Pair:
    left: Step | None
    right: Step | None

    @property
    def is_same(self) -> bool:
        a, b = self.left, self.right
        return bool(a and b and (a.key, a.result, a.is_error) == (b.key, b.result, b.is_error))

    @property
    def differs_in_action(self) -> bool:
        """Whether one side called a tool that the other did not, or with other arguments."""
        left, right = (step.key if step and step.is_action else None for step in (self.left, self.right))
        return left != right


def steps_of(transcript: Transcript) -> list[Step]:
    """The steps of the agent's own conversation. A tool call comes from its event, or else from its reply."""
    run = transcript.calls
    ids, names = {event.body["id"] for event in run}, {event.name for event in run}
    own = (event for event in transcript.events if not event.is_aside or "verification" in event.body)
    return [step for event in own for step in _steps(event, ids, names)]


def _steps(event: Event, run_ids: set[str], run_names: set[str]) -> Iterator[Step]:
    if is_tool_call(event):
        result = Message("tool", parts=parts_of(event.body["result"], event.body)).marked_text
        yield _action(event.seq, event.name, event.body["arguments"], _with_error(result, event), event.is_error)
    elif event.kind == Kind.SPAN and (reported := list(_reported(event))):
        yield from reported
    elif event.kind == Kind.ERROR or (event.kind == Kind.SPAN and event.is_error):
        yield Step(event.seq, "error", False, event.text, "", True, event.text)
    elif message := event.message:
        text = message.marked_text
        error = _with_error(text, event).removeprefix(text).strip()
        if text or error:
            yield Step(event.seq, message.role, False, text, error, event.is_error, text)
        for call in message.tool_calls:
            if not (call.id in run_ids if call.id else call.name in run_names):
                yield _action(event.seq, call.name, call.arguments, "", False)


def _reported(event: Event) -> Iterator[Step]:
    """A task's changed files and its tests' results. What the tests printed is left out, since it has times in it."""
    if changes := changes_in(event):
        files = sorted(changes.files, key=attrgetter("path"))
        text = "\n".join(
            filter(None, (part for each in files for part in (each.heading, each.diff.removesuffix("\n"))))
        )
        yield Step(event.seq, "changes", False, changes.summary, text, False, changes.summary)
    if report := verification_in(event):
        tests = (f"{test.status} {test.name}" for test in sorted(report.tests, key=attrgetter("name")))
        text = "\n".join([*report.guards, *tests])
        yield Step(event.seq, "tests", False, report.heading, text, report.has_failures, report.heading)


def _with_error(text: str, event: Event) -> str:
    error = event.body.get("error")
    return f"{text}\n{error}".lstrip("\n") if error and error not in text else text


def _action(seq: int, name: str, arguments: str, result: str, is_error: bool) -> Step:
    try:
        content = repr(json.loads(arguments, parse_float=_exact, object_pairs_hook=_by_key))
    except (ValueError, RecursionError):
        content = arguments
    return Step(seq, name, True, arguments, result, is_error, content)


def _exact(number: str) -> Fraction | str:
    """A JSON number as an exact value. One with a huge exponent stays text, since it would be slow to expand."""
    return number if re.search(r"[eE][-+]?\d{4}", number) else Fraction(number)


def _by_key(pairs: list[tuple[str, object]]) -> tuple[tuple[str, object], ...]:
    """An object's items in one order, with those whose key is repeated."""
    return tuple(sorted(pairs, key=itemgetter(0)))


def unlisted_steps(transcript: Transcript) -> list[Hashable]:
    """What was said outside of `steps_of`: the agent's reasoning, and its sub-agents' steps."""
    said = ((event, event.message) for event in transcript.events if not event.actor.startswith(JUDGE))
    return [
        (message.reasoning, event.text if event.is_aside else "")
        for event, message in said
        if message and (message.reasoning or event.is_aside)
    ]


def align(left: Sequence[Step], right: Sequence[Step]) -> list[Pair]:
    """Pairs the steps, so that the first pair that differs is the first step that does, and likewise for tool calls.

    Steps face each other for as long as they agree, and then tool calls do. After that, equal steps anchor it.
    """
    start = shared_start([step.key for step in left], [step.key for step in right])
    a, b = ([index for index in range(start, len(side)) if side[index].is_action] for side in (left, right))
    calls = shared_start([left[index].key for index in a], [right[index].key for index in b])
    anchors = [*((index, index) for index in range(start)), *zip(a[:calls], b[:calls], strict=True)]
    return list(_around(anchors, left, right, _by_content))


Aligner = Callable[[Sequence[Step], Sequence[Step]], Iterator[Pair]]


def _around(anchors: Iterable[Match], left: Sequence[Step], right: Sequence[Step], rest: Aligner) -> Iterator[Pair]:
    """Pairs the steps at each anchor, and leaves those between anchors to `rest`."""
    i = j = 0
    for a, b in anchors:
        if a > i or b > j:
            yield from rest(left[i:a], right[j:b])
        yield Pair(left[a], right[b])
        i, j = a + 1, b + 1
    yield from rest(left[i:], right[j:])


def _by_content(left: Sequence[Step], right: Sequence[Step]) -> Iterator[Pair]:
    return _around(matches([step.key for step in left], [step.key for step in right]), left, right, _by_tool)


def _by_tool(left: Sequence[Step], right: Sequence[Step]) -> Iterator[Pair]:
    a, b = ([step.label if step.is_action else object() for step in side] for side in (left, right))
    return _around(matches(a, b), left, right, _by_speaker)


def _by_speaker(left: Sequence[Step], right: Sequence[Step]) -> Iterator[Pair]:
    """Pair steps by speaker from the start, where two conversations that have just diverged are most alike."""
    a, b = deque(left), deque(right)
    while a or b:
        if a and b and a[0][1:3] == b[0][1:3]:
            yield Pair(a.popleft(), b.popleft())
        elif a and (not b or a[0].is_action or (not b[0].is_action and len(a) > len(b))):
            yield Pair(a.popleft(), None)
        else:
            yield Pair(None, b.popleft())


Pieces = list[tuple[str, bool]]


def word_changes(left: str, right: str) -> tuple[Pieces, Pieces]:
    """Each text as pieces that join up to it, with whether the other lacks that piece."""
    a, b = _WORDS.findall(left), _WORDS.findall(right)
    start = shared_start(a, b)
    end = shared_start(a[start:][::-1], b[start:][::-1])
    middles = (a[start : len(a) - end], b[start : len(b) - end])
    blocks = [(0, 0, start)]
    if max(map(len, middles)) <= MAX_WORDS:
        # Spaces and small words would match anywhere, and shred the texts.
        found = SequenceMatcher(str.isspace, *middles).get_matching_blocks()
        blocks += [(start + i, start + j, n) for i, j, n in found if len("".join(middles[0][i : i + n]).strip()) > 3]
    blocks.append((len(a) - end, len(b) - end, end))
    return _pieces(a, [(i, n) for i, _, n in blocks]), _pieces(b, [(j, n) for _, j, n in blocks])


def _pieces(words: list[str], kept: list[tuple[int, int]]) -> Pieces:
    pieces, at = [], 0
    for start, length in kept:
        pieces += [("".join(words[at:start]), True), ("".join(words[start : start + length]), False)]
        at = start + length
    return [piece for piece in pieces if piece[0]]
