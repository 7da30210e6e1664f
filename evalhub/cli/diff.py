from collections.abc import Iterator
from itertools import groupby
from typing import Any

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import shorten
from evalhub.operations.inspection import DiffPair, DiffRollouts, DiffStep, RolloutDiff, TextPiece

SIGNS = {"same": "=", "changed": "~", "left_only": "<", "right_only": ">"}
CONTEXT, LEAD = 10, 40
"""Equal steps that are listed beside a difference, and characters that are shown before one."""


@flags_of(DiffRollouts, "rollout", "other")
def command(**fields: Any) -> None:
    """Align two rollouts, given by id. OTHER is by default one of the same scenario that went the other way."""
    found = connect().call(DiffRollouts.parse(fields))
    for warning in found.warnings:
        say(warning)
    result(found, lambda: _print(found))


def _print(found: RolloutDiff) -> None:
    marks = {found.first_different_action: "first different call", found.first_difference: "first difference"}
    sides = (f"Rollout {side.id}, score {display.figure(side.score)}" for side in (found.left, found.right))
    print_table(("", *sides, ""), _rows(found.steps, marks))


def _rows(steps: list[DiffPair], marks: dict[int | None, str]) -> Iterator[tuple[str, str, str, str]]:
    """The table's rows. A long run of equal steps is given by its two ends."""
    for is_same, group in groupby(enumerate(steps), lambda each: each[1].status == "same"):
        run = list(group)
        hidden = len(run) - 2 * CONTEXT if is_same and len(run) > 4 * CONTEXT else 0
        for place, (index, pair) in enumerate(run[:CONTEXT] + run[-CONTEXT:] if hidden else run):
            if hidden and place == CONTEXT:
                yield "=", f"({hidden:,} more steps are the same)", "", ""
            yield SIGNS[pair.status], _line(pair.left), _line(pair.right), marks.get(index, "")


def _line(step: DiffStep | None) -> str:
    """A step's text, or its result where only that differs, from just before the first difference."""
    if not step:
        return ""
    is_result = _first_change(step.text) is None and _first_change(step.result) is not None
    pieces = step.result if is_result else step.text
    start = max((_first_change(pieces) or 0) - LEAD, 0)
    text = "…" * bool(start) + "".join(piece.text for piece in pieces)[start:]
    return shorten(f"{step.label}{' →' if is_result else ':'} {text}", 80)


def _first_change(pieces: list[TextPiece]) -> int | None:
    changed = next((index for index, piece in enumerate(pieces) if piece.changed), None)
    return None if changed is None else sum(len(piece.text) for piece in pieces[:changed])
