"""Which suites are offered to users, and which runs are a suite's."""

from collections import Counter
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from runs.models import Run, Suite
from runs.models.trainings import HELD_OUT


def listed_suites() -> QuerySet[Suite]:
    """The suites that users added, newest first, for lists and menus.

    Those that EvalHub made for itself are left out: a protocol's selection, a fork's row, a model's task, an import's
    rows, a benchmark's examples, and what a training holds out.
    """
    are_examples = Exists(Suite.objects.filter(examples=OuterRef("pk")))
    are_held_out = Q(name__endswith=HELD_OUT, description__endswith="that training holds out.")
    return Suite.objects.filter(~are_examples, ~are_held_out, imported=False).order_by("-id")


def runs_of(suite: Suite) -> QuerySet[Run]:
    """The runs of a suite, with those whose protocol chose some of its rows."""
    return Run.objects.filter(Q(suite=suite) | Q(selected_from=suite))


def run_counts(ids: Collection[int]) -> Counter[int | None]:
    """How many runs `runs_of` has for each of these suites, by its id."""
    runs = Run.objects.filter(Q(suite__in=ids) | Q(selected_from__in=ids))
    return Counter(id_ for pair in runs.values_list("suite", "selected_from") for id_ in pair)
