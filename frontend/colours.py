"""One colour a model, on every page. Colours are dealt in order of first use, so the first models never share one."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Min

from evalhub.accounts.scope import unscoped
from runs.models import Run

COLOURS = 7
_dealt: dict[str, int] = {}


def distinct_series(models: Iterable[str]) -> dict[str, int]:
    """A colour for each model on one chart. Of two that were dealt the same one, the second takes a free one."""
    usual = {model: series(model) for model in sorted(set(models))}
    free, chosen = [colour for colour in range(COLOURS) if colour not in usual.values()], dict[str, int]()
    for model, colour in usual.items():
        chosen[model] = free.pop(0) if free and colour in chosen.values() else colour
    return chosen


def served_series(served: Iterable[tuple[str, str | None]]) -> dict[tuple[str, str | None], int]:
    """A colour for each model and endpoint on one chart. A model's further endpoints take the least used colours."""
    pairs = list(dict.fromkeys(served))
    usual, chosen = distinct_series(model for model, _ in pairs), dict[tuple[str, str | None], int]()
    used, seen = Counter(usual.values()), set[str]()
    for model, endpoint in sorted(pairs, key=str):
        colour = min(range(COLOURS), key=lambda each: (each == usual[model], used[each]))
        chosen[model, endpoint] = colour if model in seen else usual[model]
        used[colour] += model in seen
        seen.add(model)
    return chosen


def series(model: str) -> int:
    if model not in _dealt:
        with unscoped():  # colours are kept for the whole process, so they are dealt alike for every project
            runs = Run.objects.all()
        in_order = runs.values_list("model").annotate(first=Min("id")).order_by("first")
        _dealt.update((name, place % COLOURS) for place, (name, _) in enumerate(in_order))
    return _dealt.get(model, 0)
