"""What differs between two versions of a rubric."""

from collections.abc import Sequence
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from evalhub.engine.core.criteria import Criterion, Rules
from evalhub.engine.core.text import as_text, shorten

REWORDED = 0.5
"""The least likeness, by words, at which a new criterion is taken for an old one reworded."""
MAX_COMPARED = 40_000


class Change(NamedTuple):
    change: str
    """added, removed, changed or moved."""
    number: int | None
    """The criterion's number, or None for the rubric's rules."""
    text: str
    fields: dict[str, list[Any]]
    """Each field that differs, as [old, new]."""


def likeness(left: str, right: str) -> float:
    return SequenceMatcher(None, left.casefold().split(), right.casefold().split(), autojunk=False).ratio()


def counterparts(before: Sequence[Criterion], after: Sequence[Criterion]) -> dict[int, int]:
    """Map each criterion's index in `after` to its index in `before`, matching equal texts and then similar ones."""
    free: dict[str, list[int]] = {}
    for index, criterion in enumerate(before):
        free.setdefault(criterion.text, []).append(index)
    pairs = {new: free[each.text].pop(0) for new, each in enumerate(after) if free.get(each.text)}
    olds, news = [old for left in free.values() for old in left], [i for i in range(len(after)) if i not in pairs]
    if len(olds) * len(news) <= MAX_COMPARED:
        ranked = sorted((-likeness(before[old].text, after[new].text), new, old) for old in olds for new in news)
        for unlikeness, new, old in ranked:
            if -unlikeness >= REWORDED and new not in pairs and old in olds:
                pairs[new] = old
                olds.remove(old)
    return dict(sorted(pairs.items()))


def successors(before: Sequence[Criterion], after: Sequence[Criterion]) -> dict[int, int]:
    """Match criteria as `counterparts` does. If equally many are left over on each side, pair those in order."""
    pairs = counterparts(before, after)
    olds, news = sorted(set(range(len(before))) - set(pairs.values())), [i for i in range(len(after)) if i not in pairs]
    return pairs | dict(zip(news, olds, strict=True)) if len(olds) == len(news) else pairs


def diff_criteria(before: Sequence[Criterion], after: Sequence[Criterion]) -> list[Change]:
    """The criteria that were added, changed or moved, in their new order, and then those that were removed."""
    pairs = counterparts(before, after)
    order = list(pairs.values())
    kept = SequenceMatcher(None, order, sorted(order), autojunk=False).get_matching_blocks()
    in_place = {old for start, _, size in kept for old in order[start : start + size]}
    changes = []
    for index, criterion in enumerate(after):
        fields = _differing(before[pairs[index]], criterion) if index in pairs else {}
        change = "changed" if fields else "moved" if index in pairs else "added"
        if index in pairs and pairs[index] not in in_place:
            fields["number"] = [pairs[index] + 1, index + 1]
        if fields or change == "added":
            changes.append(Change(change, index + 1, criterion.text, fields))
    removed = sorted(set(range(len(before))) - set(order))
    return changes + [Change("removed", i + 1, before[i].text, {}) for i in removed]


def diff_rules(before: Rules, after: Rules) -> list[Change]:
    fields = _differing(before, after)
    return [Change("changed", None, "The rules", fields)] if fields else []


def _differing(before: Criterion | Rules, after: Criterion | Rules) -> dict[str, list[Any]]:
    old, new = asdict(before), asdict(after)
    return {name: [old[name], new[name]] for name in old if old[name] != new[name]}


def in_words(change: Change) -> str:
    fields = (f"{name.replace('_', ' ')} {shown(old)} → {shown(new)}" for name, (old, new) in change.fields.items())
    what = f"{change.number}. {shorten(change.text, 120)}" if change.number else "the rules"
    return f"{change.change.capitalize()} {what}" + (f" ({'; '.join(fields)})" if change.fields else "")


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value in ("", (), {}, None) else shorten(as_text(value), 300)
