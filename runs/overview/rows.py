"""Groups runs into a table's rows: one for each system under each set of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from evalhub.engine.core.ordering import natural_key
from runs.overview.entries import Entry, Labels, facets_in, label_facets
from runs.results.placement import NAME, Facets

_NUMBER = re.compile(r"(\d+(?:\.\d+)*)")
_MOST_PLACES = 4
_Variant = tuple[str, Labels]
"""A run's `variant`, and its incidental labels."""


@dataclass
class Row:
    system: str
    labels: Labels
    variants: list[_Variant]
    cells: dict[str, list[Entry]] = field(default_factory=dict)
    """Its runs by column, newest first."""
    is_split: bool = False
    """Another row has its system and labels, so its variant is a part of what it is."""

    @property
    def facets(self) -> Facets:
        first, *others = (facets_in(text) | label_facets(labels) for text, labels in self.variants)
        shared = {name: each for name, each in first.items() if all(other.get(name) == each for other in others)}
        shared |= {"variants": "settings by suite"} if others else {}
        return facets_in(self.system) | label_facets(self.labels) | (shared if self.is_split else {})


def rows_of(entries: Sequence[Entry]) -> list[Row]:
    """The rows of these runs, which come newest first. The row with the newest run is first."""
    groups = defaultdict[tuple[str, Labels, str], dict[str, list[Entry]]](dict)
    for entry in entries:
        groups[entry.system, entry.labels, entry.variant].setdefault(entry.column, []).append(entry)
    incidental = _incidental_keys(groups)
    variants = defaultdict[tuple[str, Labels], dict[_Variant, dict[str, list[Entry]]]](dict)
    for (system, labels, variant), cells in groups.items():
        rest = tuple(each for each in labels if each[0] in incidental) if incidental else ()
        kept = tuple(each for each in labels if each not in rest) if rest else labels
        variants[system, kept][variant, rest] = cells
    return [row for (system, labels), own in variants.items() for row in _packed(system, labels, own)]


def _incidental_keys(groups: dict[tuple[str, Labels, str], dict[str, list[Entry]]]) -> set[str]:
    """The labels that describe one run, such as a job's number, where others tell the checkpoints apart.

    No value of theirs is on two suites, while another label has several values, of which some are.
    """
    columns = defaultdict[tuple[str, str], set[str]](set)
    for (_, labels, _), cells in groups.items():
        for label in labels:
            columns[label].update(cells)
    widths = defaultdict[str, list[int]](list)
    for (key, _), own in columns.items():
        widths[key].append(len(own))
    has_checkpoints = any(sum(width > 1 for width in own) > 1 for own in widths.values())
    return {key for key, own in widths.items() if max(own) == 1} if has_checkpoints else set()


def _packed(system: str, labels: Labels, variants: dict[_Variant, dict[str, list[Entry]]]) -> list[Row]:
    """One row for variants that never meet on a suite, as token limits that are set by suite. Others get their own."""
    main, others = Row(system, labels, []), []
    for variant in sorted(variants, key=lambda each: len(variants[each]))[::-1]:  # the widest, and then the oldest
        if main.cells.keys().isdisjoint(variants[variant]):
            main.variants.append(variant)
            main.cells |= variants[variant]
        else:
            others.append(Row(system, labels, [variant], variants[variant], is_split=True))
    main.is_split = bool(others)
    return [main, *others]


def in_reading_order(rows: list[Row]) -> list[Row]:
    """The rows by model, and then by their settings. Of checkpoints, the latest comes first."""
    by_name = sorted(rows, key=lambda row: [natural_key(each) for each in row.facets.values()])
    by_label = sorted(by_name, key=lambda row: [(key, natural_key(value)) for key, value in row.labels], reverse=True)
    stems = model_stems((facets_in(row.system)[NAME], row.labels) for row in rows)
    return sorted(by_label, key=lambda row: natural_key(stems[facets_in(row.system)[NAME]]))


def model_stems(uses: Iterable[tuple[str, Labels]]) -> dict[str, str]:
    """Each model's name without the numbers that follow its labels: under step=2000, ckpt-002000 is ckpt-*.

    A number follows a label if all of the model's labelled runs have it, and other models differ in just that place.
    So llama-3-8b keeps its name at epoch=3.
    """
    held: dict[str, set[str]] = {}
    for model, labels in sorted(set(uses), key=lambda use: not use[1]):
        numbers = {found.lstrip("0") for _, value in labels for found in _NUMBER.findall(value)}
        if labels or model not in held:
            held[model] = held.get(model, numbers) & numbers
    choices = {model: _stems(model, numbers) for model, numbers in held.items()}
    counts = Counter(stem for own in choices.values() for stem in own)
    return {model: max(own, key=counts.__getitem__) for model, own in choices.items()}


def _stems(model: str, numbers: set[str]) -> list[str]:
    """A name, and then that name with a star for each choice among the last places where it has these numbers."""
    parts = _NUMBER.split(model)
    places = [n for n in range(1, len(parts), 2) if parts[n].lstrip("0") in numbers][-_MOST_PLACES:]
    choices = (chosen for size in range(len(places) + 1) for chosen in combinations(places, size))
    return ["".join("*" if n in chosen else part for n, part in enumerate(parts)) for chosen in choices]
