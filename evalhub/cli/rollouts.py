"""The commands that find rollouts, and print their events, their differences and their worlds."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from evalhub import display
from evalhub.cli.coding import SHOWS
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.commands import command_of, edit_of
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.events import Kind
from evalhub.engine.core.images import without_base64
from evalhub.engine.core.terminal import Screen
from evalhub.engine.core.text import as_text, shorten
from evalhub.operations.events import GetCallInput, GetEvent, ListEvents, StoredEvent
from evalhub.operations.inspection import (
    DiffPair,
    DiffRollouts,
    DiffStep,
    GetEventGraph,
    GetWorldState,
    GraphNode,
    RolloutDiff,
    TextPiece,
    WorldAction,
)
from evalhub.operations.rollouts import MAX_HITS, GetRollout, SearchHit, SearchRollouts


@flags_of(SearchRollouts, without=["q", "before"])
@click.argument("text", nargs=-1)
@click.option("--error/--no-error", default=None, help="Only rollouts in which a step failed, or none did.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
def search(limit: int, text: tuple[str, ...] = (), **filters: Any) -> None:
    """Find the rollouts with every word of TEXT in one step or note. "Quotes" make a phrase, and word* a prefix."""
    hits: list[SearchHit] = []
    while True:
        filters |= {"q": " ".join(text).strip(), "limit": min(limit - len(hits), MAX_HITS)}
        page = connect().call(SearchRollouts.parse(filters))
        hits += page.rollouts
        if not page.next_before or len(hits) >= limit:
            break
        filters["before"] = page.next_before
    say(*page.warnings)
    if page.next_before:
        say(f"These are the newest {limit}. Raise --limit for more.")
    result(page.model_copy(update={"rollouts": hits}), (lambda: _print_hits(hits)) if hits else "No rollout matches.")


def _score(hit: SearchHit) -> str:
    return display.figure(hit.score) + " (reference-free)" * hit.reference_free


def _text(hit: SearchHit) -> str:
    return f"Note: {hit.snippet}" if hit.kind == "note" else hit.snippet


def _print_hits(hits: list[SearchHit]) -> None:
    rows = ((hit.id, hit.event or "", hit.run, hit.scenario, _score(hit), _text(hit)) for hit in hits)
    print_table(("Rollout", "Event", "Run", "Scenario", "Score", "Text"), rows)


@flags_of(ListEvents, "rollout", only=["kind", "find"])
@click.argument("rollout", type=int)
@click.argument("event", type=click.IntRange(1, 2**31 - 1), required=False)
@click.option(
    "--show", type=click.Choice(list(SHOWS)), help="Print its shell commands, tests or changed files instead."
)
def events(rollout: int, event: int | None = None, show: str | None = None, **filters: Any) -> None:
    """List a rollout's events. With an EVENT's number, print all of that one, and of a model call its input."""
    if show:
        if event or any(filters.values()):
            raise click.UsageError("--show prints a whole rollout's, so give it no EVENT, --kind or --find.")
        SHOWS[show](rollout)
        return
    events = connect().call(ListEvents.parse({"rollout": rollout} | ({"seq": event} if event else filters)))
    if not events:
        connect().call(GetRollout(rollout=rollout))  # an error, if there is no such rollout
    if not event:
        headers = ("Event", "Actor", "Kind", "Took", "Tokens", "Text")
        result({"events": events}, lambda: print_table(headers, map(_event_cells, events)))
    elif events:
        _print_whole(connect().call(GetEvent(event=events[0].id)))
    else:
        raise NotFoundError(f"Rollout {rollout} has no event {event}.")


def _print_whole(event: StoredEvent) -> None:
    given = connect().call(GetCallInput(event=event.id)) if event.kind == Kind.MODEL_CALL else None
    whole = event.model_dump() | {"input": given and given.messages, "input_rebuilt": given and given.rebuilt}
    result(whole, without_base64(json.dumps(whole, indent=2, ensure_ascii=False)))


def _event_cells(event: StoredEvent) -> tuple[object, ...]:
    label = f"{event.name}: " if event.kind in (Kind.TOOL_CALL, Kind.SPAN) else ""
    text, remark, body = label + event.preview, "failed" * event.is_error, event.body or {}
    if command := command_of(event.name, body):
        text = f"$ {shorten(command.line, 70)} → {Screen((command.output or '')[:1000]).text}".removesuffix(" → ")
        remark = command.ending if command.has_failed else remark
    elif edit := edit_of(event.name, body):
        text = f"{edit.action} {edit.path} → {as_text(body.get('result'))}"
    elif thread := body.get("thread"):
        remark = display.thread_name(thread)
    kind = display.words(event.kind) + f" ({remark})" * bool(remark)
    figures = (display.seconds(event.duration_s), display.count(event.tokens.total))
    return event.seq, event.actor, kind, *figures, shorten(text, 120)


SIGNS = {"same": "=", "changed": "~", "left_only": "<", "right_only": ">"}
CONTEXT, LEAD = 10, 40
"""Equal steps that are listed beside a difference, and characters that are shown before one."""


@flags_of(DiffRollouts, "rollout", "other")
def diff(**fields: Any) -> None:
    """Align two rollouts, given by id. OTHER is by default one of the same scenario that went the other way."""
    found = connect().call(DiffRollouts.parse(fields))
    say(*found.warnings)
    result(found, lambda: _print_diff(found))


def _print_diff(found: RolloutDiff) -> None:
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


@flags_of(GetWorldState, "rollout")
@click.option("--changes", is_flag=True, help="Print what the whole rollout changed.")
@click.option("--grading", type=int, help=GetEventGraph.model_fields["grading"].description)
def world(changes: bool, grading: int | None = None, **fields: Any) -> None:
    """Print the event graph of a rollout in a world of apps, with what became of each event, or the apps' states."""
    request = GetWorldState.parse(fields)
    if not (request.event or changes or request.app):
        graph = connect().call(GetEventGraph.parse({"rollout": request.rollout, "grading": grading}))
        headers = ("Turn", "Kind", "What", "Outcome", "Time", "Window", "Why")
        result(graph, lambda: print_table(headers, map(_action_cells, [*graph.events, *graph.extra])))
        return
    state = connect().call(request)
    say(*state.warnings)
    rows = [
        ("/".join(each.path), shorten(as_text(each.before)), shorten(as_text(each.after))) for each in state.changes
    ]
    if request.app:
        result(state, json.dumps(state.apps[request.app], indent=1))
    else:
        result(state, (lambda: print_table(("Where", "Before", "After"), rows)) if rows else "Nothing changed.")


def _action_cells(each: WorldAction) -> list[object]:
    about = [each.turn, each.type] if isinstance(each, GraphNode) else ["", "agent"]
    times = [display.clock_time(each.time), display.time_window(each.window)]
    return [*about, each.name, display.words(each.status or ""), *times, each.reason]
