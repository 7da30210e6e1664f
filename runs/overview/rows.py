"""Groups runs into a table's rows: one for each system under each set of labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from evalhub.engine.core.ordering import natural_key
from runs.overview.entries import Entry, Labels, facets_in, label_facets
from runs.results.placement import NAME, Facets

_NUMBER = re.compile(r"(\d+(?:\.\d+)*)")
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
    return sorted(by_label, key=lambda row: natural_key(model_stem(facets_in(row.system)[NAME], row.labels)))


@lru_cache(maxsize=4096)
def model_stem(model: str, labels: Labels) -> str:
    """A model's name without the numbers that its labels hold: under step=2000, ckpt-002000 is ckpt-*."""
    parts = _NUMBER.split(model)
    for number in {found.lstrip("0") for _, value in labels for found in _NUMBER.findall(value)}:
        if places := [n for n in range(1, len(parts), 2) if parts[n].lstrip("0") == number]:
            parts[places[-1]] = "*"
    return "".join(parts)
