"""The two word indexes, behind one interface. A word has only letters and digits, so none needs quoting."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, Protocol

import orjson
from django.db import connection
from django.db.models import BooleanField, Func, Q, Value
from django.db.models.expressions import RawSQL

from evalhub.engine.core.words import Term
from runs.db import bulk
from runs.models import Passage

NewPassage = tuple[int, int, int, str]
"""A passage's event, rollout, part and words."""
_EVENT, _IN_RANGE = "id, rollout_id, kind, name, body", "FROM runs_event WHERE id > %s AND id <= %s"
_INSERT = "INSERT INTO runs_passage (event_id, rollout_id, part, words)"


class WordIndex(Protocol):
    max_repeats: int | None
    """How many positions of one word the index keeps for a passage, if there is a limit."""

    def stored(self, words: str) -> str:
        """The value of `Passage.words`, from `spaced_words`."""

    def events(self, after: int, last: int) -> Sequence[Any]:
        """The id, rollout, kind, name and body of each event in this range of ids."""

    def add(self, passages: Sequence[NewPassage]) -> None:
        """Store passages, skipping those that are stored already."""

    def having(self, terms: Sequence[Term]) -> Q:
        """A condition for the passages that have every term, using the index. Its cost grows with their number."""

    def reading(self, terms: Sequence[Term]) -> Q:
        """A condition for the same passages that reads each one, for use where another condition leaves few."""

    def some(self, terms: Sequence[Term], most: int) -> list[int]:
        """The ids of up to `most` passages that have every term."""

    def last_rollout(self, terms: Sequence[Term], below: int) -> int:
        """The highest rollout id under `below` with a passage that has every term, or 0."""


class Fts5:
    max_repeats: int | None = None

    def stored(self, words: str) -> str:
        return words

    def events(self, after: int, last: int) -> Sequence[Any]:
        # As one value: after each row, Python would wait for its turn behind the thread that is storing more.
        [text] = _column(f"SELECT json_group_array(json_array({_EVENT})) {_IN_RANGE}", after, last)
        return sorted(orjson.loads(text))

    def add(self, passages: Sequence[NewPassage]) -> None:
        # FTS5 writes a segment for every statement, so one for each row takes five times as long.
        with connection.cursor() as cursor:
            for chunk in bulk.in_chunks(passages):
                places, values = ", ".join(["(%s, %s, %s, %s)"] * len(chunk)), [v for row in chunk for v in row]
                cursor.execute(f"{_INSERT} VALUES {places} ON CONFLICT DO NOTHING", values)

    def having(self, terms: Sequence[Term]) -> Q:
        return Q(pk__in=RawSQL("SELECT rowid FROM runs_words WHERE runs_words MATCH %s", [self._query(terms)]))

    def reading(self, terms: Sequence[Term]) -> Q:
        return Q(*(reduce(or_, (self._phrase(words, term.is_prefix) for words in term.spellings)) for term in terms))

    def _phrase(self, words: Sequence[str], is_prefix: bool) -> Q:
        test: dict[str, Any] = {"template": "instr(' ' || %(expressions)s) > 0", "arg_joiner": " || ' ', "}
        found = Q()
        for word in (*(f" {word} " for word in words[:-1]), f" {words[-1]}{'' if is_prefix else ' '}"):
            found &= Q(Func("words", Value(word), output_field=BooleanField(), **test))
        if len(words) > 1:  # last, for it calls back into Python
            found &= Q(words__regex=f"(?<![^ ]){' +'.join(map(re.escape, words))}{'' if is_prefix else '(?![^ ])'}")
        return found

    def some(self, terms: Sequence[Term], most: int) -> list[int]:
        return _column("SELECT rowid FROM runs_words WHERE runs_words MATCH %s LIMIT %s", self._query(terms), most)

    def last_rollout(self, terms: Sequence[Term], below: int) -> int:
        # The index is in the order of storing, which is nearly that of the rollouts.
        matches = "runs_words CROSS JOIN runs_passage ON id = runs_words.rowid WHERE runs_words MATCH %s"
        matches, given = f"{matches} AND rollout_id < %s", (self._query(terms), below)
        if not (latest := _column(f"SELECT rollout_id FROM {matches} ORDER BY runs_words.rowid DESC LIMIT 1", *given)):
            return 0
        # With a bare id, SQLite would look for the least by walking the table from its start.
        later = "SELECT min(+id) FROM runs_passage WHERE rollout_id >= %s AND rollout_id < %s"
        first = _column(later, latest[0], below)[0] or 0
        return _column(f"SELECT max(rollout_id) FROM {matches} AND runs_words.rowid >= %s", *given, first)[0] or 0

    def _query(self, terms: Sequence[Term]) -> str:
        phrases = ([f'"{" ".join(words)}"{"*" * term.is_prefix}' for words in term.spellings] for term in terms)
        return " AND ".join(f"({' OR '.join(each)})" for each in phrases)


class TsVector:
    max_repeats: int | None = 255
    # Planned apart. Given a limit, the planner takes matches to be evenly spread, and reads the table to find them.
    _FOUND = "WITH found AS MATERIALIZED (SELECT id, rollout_id FROM runs_passage WHERE words @@ %s::tsquery)"

    def stored(self, words: str) -> str:
        return " ".join([f"'{word}':{place}" for place, word in enumerate(words.split(), 1)])

    def events(self, after: int, last: int) -> Sequence[Any]:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {_EVENT} {_IN_RANGE} ORDER BY id", [after, last])
            return list(cursor.fetchall())

    def add(self, passages: Sequence[NewPassage]) -> None:
        bulk.insert(Passage, ("event_id", "rollout_id", "part", "words"), passages)

    def having(self, terms: Sequence[Term]) -> Q:
        return self._matching("%(expressions)s::tsquery", " @@ ", terms)

    def reading(self, terms: Sequence[Term]) -> Q:
        # The function behind the operator, for which the planner has no index.
        return self._matching("ts_match_vq(%(expressions)s::tsquery)", ", ", terms)

    def some(self, terms: Sequence[Term], most: int) -> list[int]:
        return _column(f"{self._FOUND} SELECT id FROM found LIMIT %s", self._query(terms), most)

    def last_rollout(self, terms: Sequence[Term], below: int) -> int:
        last = f"{self._FOUND} SELECT max(rollout_id) FROM found WHERE rollout_id < %s"
        return _column(last, self._query(terms), below)[0] or 0

    def _matching(self, template: str, joiner: str, terms: Sequence[Term]) -> Q:
        query = Value(self._query(terms))
        return Q(Func("words", query, template=template, arg_joiner=joiner, output_field=BooleanField()))

    def _query(self, terms: Sequence[Term]) -> str:
        phrases = (
            [" <-> ".join(f"'{word}'" for word in words) + ":*" * term.is_prefix for words in term.spellings]
            for term in terms
        )
        return " & ".join(f"({' | '.join(each)})" for each in phrases)


def _column(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [row[0] for row in cursor.fetchall()]


def word_index() -> WordIndex:
    return TsVector() if connection.vendor == "postgresql" else Fts5()
