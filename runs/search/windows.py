"""The passages that match, a window of rollouts at a time and newest first, so that a search can stop at a full page.

Neither index can list its matches in that order, and a common word has millions. But the newest passages then hold a
page of them, so those are read first, and the index is asked only where reading finds too little.
"""

from collections.abc import Generator, Iterator, Sequence

from django.db.models import QuerySet

from evalhub.engine.core.words import Term
from runs.models import Passage
from runs.search.dialects import word_index

READS = (500, 2000, 8000)
"""How many passages each window has at most."""
FEW = 2000
"""Up to this many matches, it costs less to sort the index's than to read passages for them."""


def windows(terms: Sequence[Term], least: int, below: int) -> Iterator[QuerySet[Passage]]:
    """The matching passages of the rollouts with ids from `least` and under `below`. No rollout is in two windows."""
    index = word_index()
    below = yield from _read(terms, least, below, while_found=True)
    if below <= least:
        return
    if len(ids := index.some(terms, FEW + 1)) <= FEW:
        found = Passage.objects.filter(pk__in=ids).values_list("id", "rollout")
        yield Passage.objects.filter(pk__in=[id_ for id_, rollout in found if least <= rollout < below])
        return
    below = yield from _read(terms, least, index.last_rollout(terms, below) + 1, while_found=False)
    if below > least:
        yield _between(least, below).filter(index.having(terms))


def _read(terms: Sequence[Term], least: int, below: int, while_found: bool) -> Generator[QuerySet[Passage], None, int]:
    """Yield windows by reading the newest passages. Returns the rollout id under which none was read."""
    for size in READS:
        if below <= least:
            break
        beyond = _between(least, below).order_by("-rollout").values_list("rollout", flat=True)[size : size + 1]
        start = beyond[0] + 1 if beyond else least
        ids = list(_between(start, below).filter(word_index().reading(terms)).values_list("id", flat=True))
        below = start
        if ids:
            yield Passage.objects.filter(pk__in=ids)
        elif while_found:
            break
    return below


def _between(least: int, below: int) -> QuerySet[Passage]:
    return Passage.objects.filter(rollout__gte=least, rollout__lt=below)
