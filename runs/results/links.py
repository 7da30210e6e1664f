"""Links to events that stay true when late spans renumber a live trace.

Such a link has an *edition* beside the event's number: the id of any event that the rollout had when the link was made.
Every rebuild gives all the events new, higher ids.
"""

import json
from collections.abc import Mapping

from evalhub.engine.core.text import dumps
from runs.models import Rollout, Trace
from runs.results.transcripts import events_of


def edition_of(rollout: Rollout) -> int:
    """A number that changes when a rollout's events are replaced: by a restart, or by a live trace's new spans."""
    return events_of(rollout).values_list("id", flat=True).first() or 0


def event_query(rollout: Rollout, seq: int) -> str:
    """The part of a rollout's query string that selects an event."""
    return f"event={seq}{edition_query(rollout)}"


def edition_query(rollout: Rollout) -> str:
    """The edition as it follows an event's number in a query string. Only a live trace's links have one."""
    return f"&edition={edition_of(rollout)}" if rollout.run.is_live else ""


def renumbering_line(last_event_id: int, moves: Mapping[int, int]) -> str:
    """One line of `Trace.renumberings`: the last id of the old edition, and ranges as [first, last, shift]."""
    ranges: list[list[int]] = []
    for old, new in sorted(moves.items()):
        if ranges and ranges[-1][1:] == [old - 1, new - old]:
            ranges[-1][1] = old
        else:
            ranges.append([old, old, new - old])
    return dumps([last_event_id, ranges]) + "\n"


def present_seq(rollout_id: int, seq: int, edition: int | None) -> int | None:
    """The number that an event of an earlier edition has now, or None if it is gone."""
    if edition is None:
        return seq
    lines = Trace.objects.filter(rollout=rollout_id).values_list("renumberings", flat=True).first() or ""
    for last_event_id, ranges in map(json.loads, lines.splitlines()):
        if edition <= last_event_id:
            if (shift := next((by for first, last, by in ranges if first <= seq <= last), None)) is None:
                return None
            seq += shift
    return seq


def compare_url(run_ids: list[int]) -> str:
    return "/compare/?" + "&".join(f"run={run_id}" for run_id in run_ids)


def overview_url(run_ids: list[int]) -> str:
    return "/overview/?" + "&".join(f"run={run_id}" for run_id in run_ids)
