"""Tells an agent's main conversation from its side calls, its sub-agents and its compactions.

A request does not say which it is. That is read from how the calls follow one another, so it is sure only in
hindsight: the call that writes a title may come before any other.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalhub.engine.core.events import AGENT, SUB_AGENT

SAMPLE_CHARACTERS = 40
MAX_CALLS_SINCE_SUMMARY = 4


class Label(NamedTuple):
    thread: str
    actor: str


MAIN = Label("", AGENT)
SIDE = Label("side", f"{SUB_AGENT}side call")
COMPACTION = Label("compaction", f"{SUB_AGENT}compaction")
INTERRUPTED = Label("interrupted", f"{SUB_AGENT}interrupted")


@dataclass(slots=True, eq=False)
class Step:
    """A model call, with what is needed to place it in a conversation."""

    signature: Hashable
    """What stays the same in one conversation: its tools, or else its first message."""
    parent: "Step | None"
    """The call whose reply is the last one in its input."""
    label: Label
    began: int
    """The number of the last event before it."""
    has_tools: bool = False
    ends_with_result: bool = False
    opening: str = ""
    """The start of its first message."""
    has_prompt: bool = False
    """Its input has the scenario's own message, unchanged."""
    inputs: Sequence[int] = ()
    new_texts: list[str] = field(default_factory=list)
    """The messages that no earlier call was sent, other than tools' results."""
    seq: int = 0
    """The number of its event, once it is answered."""
    said: str = ""
    calls_tools: bool = False
    is_compaction: bool = False
    summarised: "Step | None" = None
    """The last call of the conversation that its input has only a summary of."""


def opening_of(text: str) -> str:
    return text[:SAMPLE_CHARACTERS]


def grown_from(text: str, earlier: Sequence[Step]) -> Step | None:
    """The call that a request's first message goes on from, for an agent that keeps its history in that message."""
    alike = (each for each in reversed(earlier) if each.opening and each.said and not each.has_tools)
    return next((each for each in alike if text.startswith(each.opening) and each.said in text), None)


def find_compaction(step: Step, earlier: Sequence[Step]) -> None:
    """Mark the call whose reply this one was given in the place of a conversation's history, if there is one."""
    for summary in reversed(earlier[-MAX_CALLS_SINCE_SUMMARY:]):
        if summary.calls_tools or summary.ends_with_result or not _carries(step, summary):
            continue
        before = (each for each in (summary.parent, *reversed(earlier)) if each and each.seq <= summary.began)
        last = next((each for each in before if each.signature == step.signature and not each.is_compaction), None)
        if last and (last.parent or last.calls_tools) and not {each.seq for each in _lineage(last)} <= {*step.inputs}:
            summary.is_compaction = True
            step.summarised = last if step.parent in (None, summary) else None
            return


def _carries(step: Step, summary: Step) -> bool:
    """Whether a call's input has another's reply. Agents cut its start or its end off, so samples of it are sought."""
    if not summary.said or summary.seq > step.began:
        return False
    if summary.seq in step.inputs:
        return summary.signature != step.signature and not summary.parent
    last = max(len(summary.said) - SAMPLE_CHARACTERS, 0)
    samples = {summary.said[at : at + SAMPLE_CHARACTERS] for at in (last // 2, last * 3 // 4, last * 9 // 10)}
    return any(sample in text for sample in samples for text in step.new_texts)


def _lineage(step: Step | None) -> Iterator[Step]:
    while step:
        yield step
        step = step.parent


def labels_of(steps: Sequence[Step], since: int, answer: str) -> dict[Step, Label]:
    """The label of each of `steps[since:]`, which are one turn's calls. `answer` is what the agent then handed in."""
    previous, depths, roots = _previous_steps(steps), dict[Step | None, int](), dict[Step | None, Step]()
    for step in steps:
        depths[step], roots[step] = depths.get(previous[step], 0) + 1, roots.get(previous[step], step)
    turn, trees = steps[since:], defaultdict[Step, list[Step]](list)
    for step in turn:
        if not step.is_compaction:
            trees[roots[step]].append(step)
    answer, main = answer.strip(), list[Step]()
    if trees:
        tree = max(trees.values(), key=lambda tree: _likeness_to_main(tree, answer))
        end: Step | None = max(
            tree,
            key=lambda s: (depths[s], _agreement(s, answer), s.signature == (previous[s] or s).signature, s.seq),
        )
        while end:
            main.append(end)
            end = previous[end]
    labels = {step: COMPACTION for step in turn if step.is_compaction}
    labels |= dict.fromkeys(_without_afterthoughts(main, answer), MAIN)
    return _with_asides(steps, {step: step.label for step in steps[:since]} | labels, previous, since)


def _previous_steps(steps: Sequence[Step]) -> dict[Step, Step | None]:
    """The call that each one follows. One that was sent no earlier reply follows a like call that nothing else does."""
    continued = {step.parent for step in steps if not step.is_compaction}
    alike = defaultdict[Hashable, list[Step]](list)
    previous = {}
    for step in steps:
        previous[step] = step.summarised or step.parent
        if not previous[step] and not step.is_compaction:
            last = next((each for each in reversed(alike[step.signature]) if each.seq <= step.began), None)
            previous[step] = None if last in continued else last
        if not step.is_compaction:
            alike[step.signature].append(step)
    return previous


def _agreement(step: Step, answer: str) -> int:
    """2 if a call's reply is the answer, 1 if either holds the other, and otherwise 0."""
    if not step.said or not answer:
        return 0
    return 2 if step.said == answer else int(step.said in answer or answer in step.said)


def _likeness_to_main(tree: list[Step], answer: str) -> tuple[int, ...]:
    """A sort key for a group of calls. The earlier of two conversations wins a tie: it may have started the other."""
    is_conversation = any(step.parent for step in tree)
    return (
        any(step.parent and step.parent.calls_tools for step in tree),
        max(_agreement(step, answer) for step in tree),
        is_conversation,
        any(step.has_tools for step in tree),
        0 if is_conversation else len(tree),
        any(step.has_prompt for step in tree),
        -tree[0].began,
    )


def _without_afterthoughts(main: list[Step], answer: str) -> list[Step]:
    """A conversation's calls, newest first, less any that came after the one that gave the answer and used no tool."""
    for number, step in enumerate(main):
        if step.calls_tools:
            break
        if _agreement(step, answer) == 2:
            return main[number:]
    return main


def _with_asides(
    steps: Sequence[Step], labels: dict[Step, Label], previous: dict[Step, Step | None], since: int
) -> dict[Step, Label]:
    """Label the calls that are left. Those that use tools in a conversation of their own are a sub-agent's."""
    groups: dict[Step | None, list[Step]] = {}
    for step in steps:
        if step not in labels:
            groups[step] = groups.get(previous[step], [])
            groups[step].append(step)
    count = len({step.label for step in steps[:since]} - {MAIN, SIDE, COMPACTION})
    for first, group in groups.items():
        if first is group[0]:
            is_agent = any(step.parent and step.parent.calls_tools and step.parent in groups for step in group)
            count += is_agent
            labels |= dict.fromkeys(group, Label("sub-agent", f"{SUB_AGENT}sub-agent {count}") if is_agent else SIDE)
    return {step: labels[step] for step in steps[since:]}
