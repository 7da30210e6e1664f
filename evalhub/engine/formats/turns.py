"""Reads a multi-turn row, whose input is a list of the user's messages."""

from typing import Any, TypeGuard

from evalhub.engine.core.scenario import TURNS
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.columns import LEAD_INS
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.values import is_blank, scalar_text
from evalhub.engine.worlds.turns import MAX_TURNS

AS_TURNS = '"{}" is a list of turns. Each is sent after the reply to the one before, and the last reply is the answer.'
AS_ONE_MESSAGE = '"{}" looks like a list, and is sent as one message. If it lists turns, name the column "turns".'
NOT_SENT = '"turns" is not sent, as "{}" is the input. To ask the turns one by one: --column input=turns.'


def with_first_turn(values: Values, assigned: dict[str, str], notes: dict[str, None]) -> tuple[Values, list[str]]:
    """The row with its first turn as its input, and its later turns. Any other row is returned as it is.

    A "turns" column becomes the input in `assigned`, if the row has no other.
    """
    column = assigned.get("input", "")
    if TURNS in values and column != TURNS and isinstance(listed := structure_in(values[TURNS]), list):
        if is_blank(values.get(column)) and TURNS not in assigned.values():
            values = {name: value for name, value in values.items() if name != column}
            column = assigned["input"] = TURNS
        elif _are_texts(listed) and len(listed) > 1:
            notes[NOT_SENT.format(column)] = None
    elif not column and isinstance(cell := values.get(TURNS), str) and values.keys().isdisjoint(LEAD_INS):
        found = f'is not a list: "{shorten(cell, 60)}"' if cell.strip() else "is empty"
        raise ValueError(f'"{TURNS}" {found}. Write it like ["First question", "Second question"]')
    given = values.get(column)
    if column == TURNS and isinstance(listed := structure_in(given), list):
        given = list(map(_text_of_turn, listed))
    if not _are_texts(given):
        if _are_texts(listed := structure_in(given)) and len(listed) > 1 and all(" " in each for each in listed):
            notes[AS_ONE_MESSAGE.format(column)] = None
        return values, []
    if len(given) > MAX_TURNS:
        raise ValueError(f'"{column}" has {len(given):,} turns, and the limit is {MAX_TURNS}. Split the row')
    if empty := next((number for number, turn in enumerate(given, 1) if is_blank(turn)), 0):
        raise ValueError(f'"{column}" has an empty turn ({empty}). Fill it in, or remove it')
    first, *later = map(scalar_text, given)
    if later:
        notes[AS_TURNS.format(column)] = None
    return values | {column: first}, later


def _are_texts(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and bool(value) and all(isinstance(each, str) for each in value)


def _text_of_turn(turn: Any) -> Any:
    """The text of a turn that is a number or a user's message. Anything else is returned as it is."""
    if isinstance(turn, dict) and turn.keys() <= {"role", "content"} and turn.get("role", "user") == "user":
        turn = turn.get("content")
    return turn if isinstance(turn, dict | list) else scalar_text(turn)
