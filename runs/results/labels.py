"""Reading labels.

A label belongs to a rollout and a criterion's identity, so it serves every grading that asks the same question.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import Q, QuerySet

from runs.models import Grading, Purpose, Sampling, Verdict, VerdictSource
from runs.results.rollouts import verdicts_on

SKIPPED = "skipped"
_FALLIBLE = Q(source=VerdictSource.MODEL) | Q(grading__purpose=Purpose.SCAN, reviewer="")


class Item(NamedTuple):
    """One question that a judge and a reviewer are both asked: a criterion, on a rollout or on one of its turns."""

    rollout: int
    identity: str
    turn: int


ITEM_COLUMNS = ("rollout", "criterion__identity", "turn")


def item_of(verdict: Verdict) -> Item:
    assert verdict.criterion
    return Item(verdict.rollout_id, verdict.criterion.identity, verdict.turn)


class Label(NamedTuple):
    reviewer: str
    word: str
    value: float
    is_random: bool


Labels = dict[Item, list[Label]]


def all_labels() -> QuerySet[Verdict]:
    return Verdict.objects.filter(reviewer__gt="")


def labels_of(run_ids: Collection[int], stale: bool = False) -> QuerySet[Verdict]:
    """The labels on these runs that count. With `stale`, those given before their live trace changed."""
    return all_labels().filter(grading__in=Grading.objects.filter(run__in=run_ids).values("id"), stale=stale)


def fallible_verdicts() -> QuerySet[Verdict]:
    """The verdicts that may be wrong: judges' and scanners'. Any other program is taken to be right."""
    return Verdict.objects.filter(_FALLIBLE)


def judged(grading: Grading, rollout_id: int | None = None) -> QuerySet[Verdict]:
    """A grading's verdicts that can be reviewed, optionally for one rollout only."""
    own = Verdict.objects.filter(grading=grading) if rollout_id is None else verdicts_on([rollout_id], grading.pk)
    return own.filter(_FALLIBLE, criterion__isnull=False, value__isnull=False)


def latest_labels(run_ids: Collection[int], only_random: bool = False) -> Labels:
    """Each reviewer's latest label on each item of these runs, without skips."""
    latest: dict[Item, dict[str, Label]] = defaultdict(dict)
    stored = labels_of(run_ids).exclude(value=None).filter(**{"sampling": Sampling.RANDOM} if only_random else {})
    rows = stored.order_by("labelled_at").values_list(*ITEM_COLUMNS, "reviewer", "label", "value", "sampling")
    for rollout, identity, turn, reviewer, word, value, sampling in rows:
        latest[Item(rollout, identity, turn)][reviewer] = Label(reviewer, word, value, sampling == Sampling.RANDOM)
    return {item: list(labels.values()) for item, labels in latest.items()}


def label_under(grading: Grading, label: Label) -> Label:
    """A label as it counts under a grading. A binary one reads partial as not met, as it does from a judge."""
    is_cut = grading.rules.is_binary and label.value < 1
    return label._replace(word="not_met", value=0.0) if is_cut else label


def paired_with(gradings: Collection[Grading], labels: Labels) -> Iterator[tuple[Item, str, Label]]:
    """Each label with its item and the judge's verdict. Reviewers count one by one, and not as a majority."""
    by_id = {grading.pk: grading for grading in gradings}
    labelled = labels_of([grading.run_id for grading in gradings]).values("rollout")
    verdicts = fallible_verdicts().filter(grading__in=by_id, rollout__in=labelled).exclude(value=None)
    for grading, said, *key in verdicts.order_by("id").values_list("grading", "label", *ITEM_COLUMNS):
        item = Item(*key)
        if said == "partial" and by_id[grading].rules.is_binary:
            continue  # an evenly split panel, which no label could agree with
        yield from ((item, said, label_under(by_id[grading], label)) for label in labels.get(item, ()))
