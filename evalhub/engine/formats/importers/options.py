"""Gives imported multiple-choice rows their options, so that a reply is graded as a choice among them.

The file's replies are already written, so a row whose options cannot be read is imported without them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from evalhub.engine.core.scenario import lists_options
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.answer_key import AnswerKey, points_at_options
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.choices import Choices, find_choices
from evalhub.engine.formats.importer import read_score
from evalhub.engine.formats.importers.records import SCORES, Entry, is_own_export
from evalhub.engine.formats.shape import without
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.traces.loose import as_list
from evalhub.engine.formats.values import is_blank

NO_SUCH_OPTION = "Some answers name none of their row's options, so those rows have no options here."
UNKNOWN_BASE = (
    "The answers could be options' positions counted from 0 or from 1, or their texts, so these rows have no target. "
    "To grade them here, write the answers as letters."
)


def with_options(entries: Iterable[Entry], notes: dict[str, None]) -> Iterator[Entry]:
    """The entries, each with its `choices` and `letter` filled in if it has options.

    Only the whole file can show how its answers count, so from the first row with options on, it is read ahead.
    """
    pairs = ((entry, _choices_in(entry)) for entry in _with_keys_told_from_scores(iter(entries)))
    for entry, choices in pairs:
        if choices:
            yield from _lettered(Spool(chain([(entry, choices)], pairs)), notes)
        else:
            yield entry


def _with_keys_told_from_scores(entries: Iterator[Entry]) -> Iterator[Entry]:
    """In rows with options and no target, "correct" is the right option, unless it is always a pass or a fail."""
    for entry in entries:
        if "correct" not in entry.fields or "target" in entry.columns or not _choices_in(_keyed_by_correct(entry)):
            yield entry
            continue
        rest = Spool(chain([entry], entries))
        is_key = any(read_score(each.fields.get("correct") or 0).value not in (0, 1) for each in rest)
        yield from map(_keyed_by_correct, rest) if is_key else rest


def _keyed_by_correct(entry: Entry) -> Entry:
    return replace(entry, fields=without(entry.fields, "correct") | {"correct_option": entry.fields.get("correct")})


def _choices_in(entry: Entry) -> Choices | None:
    fields, columns = entry.fields, entry.columns
    if is_own_export(fields):  # its target is a letter already
        entry.choices = list(map(as_text, as_list(structure_in(fields.get("choices")))))
        return None
    question = as_text(fields.get(columns.get("input", ""))).strip()
    values = without(fields, *SCORES, *(column for name, column in columns.items() if name != "target"))
    with suppress(ValueError):
        if not (found := find_choices(values, question, columns.get("target", ""))):
            return None
        if found.right:  # where options only mark the right one, the order that the model saw is not in the file
            return found if found.labels or lists_options(question, found.texts) else None
        return found if not is_blank(found.answer) and (not found.is_doubtful or points_at_options(found)) else None
    return None


def _lettered(pairs: Spool[tuple[Entry, Choices | None]], notes: dict[str, None]) -> Iterator[Entry]:
    key, unread = AnswerKey(), set()
    for index, (entry, choices) in enumerate(pairs):
        try:
            if choices:
                key.see(choices, entry.place)
        except ValueError:
            unread.add(index)
            notes[NO_SUCH_OPTION] = None
    try:
        # What follows "If" is a flag of suites, which an import does not have.
        notes |= {note.partition(" If they are")[0]: None for note in key.settle()}
    except ValueError:
        notes[UNKNOWN_BASE] = None
    for index, (entry, choices) in enumerate(pairs):
        if choices and index not in unread:
            entry.choices, entry.letter = choices.texts, None if UNKNOWN_BASE in notes else key.target(choices)
            entry.columns |= {"target": choices.key} if entry.letter else {}
        yield entry
