"""Tasks that are the same, or share long passages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, digest
from evalhub.engine.grading.answers import visible

PASSAGE, PHRASE = 13, 4
"""Lengths in words. One shared passage is an overlap, as in OpenThoughts' decontamination."""
NEAR = 0.6
BOILERPLATE = 5
"""Words that more tasks of one suite share than this are its instructions, and show nothing."""
MAX_WORDS = 2000
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|[-+*/^<>=%]")


class Task(NamedTuple):
    key: str
    """A key that is the same for inputs that differ only in letter case, spacing and punctuation."""
    words: list[str]
    target: str
    images: frozenset[str] = frozenset()

    @classmethod
    def of(cls, row: Row) -> "Task":
        scenario = row.scenario
        said = [_TOKEN.findall(visible(each.content).casefold()) or [each.content] for each in scenario.input]
        said += [_TOKEN.findall(visible(each).casefold()) or [each] for each in scenario.choices]
        images = [image.digest for image in scenario.images]
        key = digest([[*said, *images], scenario.world, [tool.to_dict() for tool in scenario.tools]])
        # One errand is another task in another world.
        words = [] if scenario.world else _TOKEN.findall(visible(scenario.question).casefold())[-MAX_WORDS:]
        return cls(key, words, " ".join(as_text(scenario.target).casefold().split()), frozenset(images))

    def may_repeat(self, other: "Task") -> bool:
        """One question about other images is another task."""
        return not (self.images and other.images and self.images.isdisjoint(other.images))

    def runs(self, length: int) -> set[int]:
        return {hash(tuple(self.words[n : n + length])) for n in range(len(self.words) - length + 1)}


def _index(tasks: Sequence[Task], length: int) -> dict[int, list[int]]:
    index = defaultdict(list)
    for number, task in enumerate(tasks):
        for run in task.runs(length):
            index[run].append(number)
    return index


def duplicates(tasks: Sequence[Task]) -> Iterator[tuple[int, int, bool]]:
    """For each task that repeats an earlier one: its index, the earlier one's, and whether their words are equal."""
    firsts: dict[str, int] = {}
    index = _index(tasks, PHRASE)
    own = [{run for run in task.runs(PHRASE) if len(index[run]) <= BOILERPLATE} for task in tasks]
    for number, task in enumerate(tasks):
        if (first := firsts.setdefault(task.key, number)) != number:
            yield number, first, True
            continue
        for other, shared in Counter(n for run in own[number] for n in index[run] if n < number).most_common(3):
            if shared >= max(NEAR * len(own[number] | own[other]), 3) and _same_sum(task, tasks[other]):
                yield number, other, False
                break


def _same_sum(one: Task, other: Task) -> bool:
    """Whether two tasks have the same target and numbers. A template with other numbers makes another task."""
    numbers = [sorted(word for word in task.words if word[:1].isdigit()) for task in (one, other)]
    return one.target == other.target and numbers[0] == numbers[1] and one.may_repeat(other)


def overlaps(tasks: Sequence[Task], others: Sequence[Task], strict: bool = False) -> Iterator[tuple[int, int, bool]]:
    """For each task that is among `others` or shares a passage with one: both indexes, and whether they are equal.

    If it is `strict`, a passage counts however many of `tasks` have it.
    """
    same = {task.key: number for number, task in reversed(list(enumerate(others)))}
    ours, theirs = _index([] if strict else tasks, PASSAGE), _index(others, PASSAGE)
    for number, task in enumerate(tasks):
        telling = (run for run in task.runs(PASSAGE) if max(len(ours[run]), len(theirs.get(run, ()))) <= BOILERPLATE)
        if task.key in same:
            yield number, same[task.key], True
        elif shared := Counter(n for run in telling for n in theirs.get(run, ()) if task.may_repeat(others[n])):
            yield number, min(shared, key=lambda other: (-shared[other], other)), False
