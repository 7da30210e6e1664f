"""Carries verdicts, labels, notes and links over the rebuild of live traces. The run must be locked.

What rests on an unchanged part of a trace moves to its events' new numbers. Of the rest, a verdict is deleted, to be
judged again, and a label is marked stale.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from django.db.models import F, Max, Q, TextField, Value
from django.db.models.functions import Concat

from evalhub.engine.core.text import dumps
from evalhub.engine.formats.otel.matching import match_events
from rubrics.models import Criterion
from runs.db import bulk
from runs.db.columns import EVENT_COLUMNS
from runs.jobs.recovery import release_jobs
from runs.models import Event, Grading, Job, JudgeAnswer, Note, Rollout, Run, Scenario, Score, Trace, Verdict
from runs.results.links import renumbering_line
from runs.results.transcripts import load_transcripts
from runs.review.fingerprints import Fingerprinter
from runs.transfer.imports.writer import Prepared

SET_ASIDE = 2**30
"""Added to turns while they are renumbered, since a unique constraint is checked a row at a time."""
_OUTLINE = ("kind", "name", "started_at", "preview")
_outline_of = itemgetter(*(EVENT_COLUMNS.index(name) - 1 for name in _OUTLINE))


@dataclass
class Change:
    """A rollout before and after a rebuild. `moves` maps its events' old numbers to their new ones."""

    before: Fingerprinter
    after: Fingerprinter
    moves: dict[int, int]

    @property
    def is_renumbered(self) -> bool:
        return any(self.moves.get(event.seq) != event.seq for event in self.before.transcript.events)

    def moved(self, seqs: Iterable[int]) -> list[int]:
        return sorted(self.moves[seq] for seq in seqs if seq in self.moves)

    def affects(self, grading: Grading, criterion: Criterion | None = None, turn: int = 0) -> bool:
        if turn and turn not in self.moves:
            return True
        now = self.after.fingerprint(grading, criterion, self.moves.get(turn, 0))
        return self.before.fingerprint(grading, criterion, turn) != now


@contextmanager
def carrying_over(run: Run, replacements: Mapping[int, Prepared]) -> Iterator[None]:
    """Carry everything over a block that gives these rollouts their new events, and may change their rows."""
    gradings = Grading.with_previews.filter(run=run, scorer="").in_bulk()
    if not (rollout_ids := list(replacements) if gradings else _not_only_extended(replacements)):
        yield
        return
    transcripts, rows = load_transcripts(rollout_ids), _rows_of(rollout_ids)
    targets = _targets({scenario for _, scenario in rows.values()})
    events = Event.objects.filter(rollout__in=rollout_ids).values_list("rollout")
    editions = dict(events.annotate(Max("id")))
    yield
    rebuilt, new_rows = load_transcripts(rollout_ids), _rows_of(rollout_ids)
    targets |= _targets({scenario for _, scenario in new_rows.values()} - targets.keys())
    changes = {}
    for id_, old in transcripts.items():
        (row, scenario), (new_row, new_scenario) = rows[id_], new_rows[id_]
        was, now = targets[scenario], targets[new_scenario]
        moves = match_events(old.events, rebuilt[id_].events)
        changes[id_] = change = Change(Fingerprinter(old, was), Fingerprinter(rebuilt[id_], now), moves)
        if change.is_renumbered:
            _renumber(id_, editions[id_], change)
        if row == new_row and was != now:  # the scenario's other samples were graded against the old target too
            others = Rollout.objects.filter(run=run, row=row).exclude(pk__in=rollout_ids).values_list("id", flat=True)
            for other, same in load_transcripts(list(others)).items():
                unmoved = {event.seq: event.seq for event in same.events}
                changes[other] = Change(Fingerprinter(same, was), Fingerprinter(same, now), unmoved)
    if gradings:
        _carry_verdicts(gradings, changes)
        _restart_jobs(run, gradings, changes)


def _not_only_extended(replacements: Mapping[int, Prepared]) -> list[int]:
    """The rollouts whose stored events change. Most spans only append, which shows without reading a body."""
    changed = set()
    stored = Event.objects.filter(rollout__in=list(replacements)).values_list("rollout", "seq", *_OUTLINE)
    for rollout, seq, *outline in stored:
        events = replacements[rollout].events
        if seq > len(events) or _outline_of(events[seq - 1]) != tuple(outline):
            changed.add(rollout)
    return list(changed)


def _rows_of(rollout_ids: Collection[int]) -> dict[int, tuple[int, int]]:
    """Each rollout's row and scenario."""
    found = Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row", "row__scenario")
    return {id_: (row, scenario) for id_, row, scenario in found}


def _targets(scenario_ids: Collection[int]) -> dict[int, Any]:
    bodies = Scenario.objects.filter(pk__in=scenario_ids).values_list("id", "body")
    return {id_: json.loads(body).get("target") for id_, body in bodies}


def _renumber(rollout_id: int, edition: int, change: Change) -> None:
    """Move links, notes and the citations in judges' stored answers. A note whose event is gone is on the rollout."""
    line = Value(renumbering_line(edition, change.moves))
    Trace.objects.filter(rollout=rollout_id).update(renumberings=Concat("renumberings", line, output_field=TextField()))
    notes = Note.objects.filter(rollout=rollout_id, seq__isnull=False).values_list("id", "seq")
    bulk.update(Note, ("seq",), [(change.moves.get(seq or 0), id_) for id_, seq in notes])
    answers = []
    for id_, text in JudgeAnswer.objects.filter(rollout=rollout_id).values_list("id", "body"):
        body = json.loads(text)
        body["said"]["events"] = change.moved(body["said"]["events"])
        answers.append((dumps(body), id_))
    bulk.update(JudgeAnswer, ("body",), answers)


def _carry_verdicts(gradings: dict[int, Grading], changes: dict[int, Change]) -> None:
    """Renumber the verdicts that still hold, and delete the others. A score stays only if all its verdicts do."""
    own = Q(grading__in=gradings, rollout__in=changes)
    outdated, moved = [], []
    stands: dict[tuple[int, int], bool] = defaultdict(lambda: True)
    for verdict in Verdict.objects.filter(own).select_related("criterion"):
        change = changes[verdict.rollout_id]
        is_affected = change.affects(gradings[verdict.grading_id], verdict.criterion, verdict.turn)
        if not verdict.reviewer:
            stands[verdict.grading_id, verdict.rollout_id] &= not is_affected
        if is_affected and not verdict.reviewer:
            outdated.append(verdict.pk)
        elif is_affected or change.is_renumbered:
            votes = [vote | {"events": change.moved(vote.get("events", ()))} for vote in verdict.votes]
            turn, cited = change.moves.get(verdict.turn, 0), change.moved(verdict.events)
            moved.append((turn, dumps(cited), dumps(votes), verdict.stale or is_affected, verdict.pk))
    for chunk in bulk.in_chunks(outdated):
        Verdict.objects.filter(pk__in=chunk).delete()
    for chunk in bulk.in_chunks(id_ for *_, id_ in moved):
        Verdict.objects.filter(pk__in=chunk).update(turn=F("turn") + SET_ASIDE)
    bulk.update(Verdict, ("turn", "events", "votes", "stale"), moved)
    for id_, grading, rollout in Score.objects.filter(own).values_list("id", "grading", "rollout"):
        has_verdicts = (grading, rollout) in stands
        if not stands[grading, rollout] if has_verdicts else changes[rollout].affects(gradings[grading]):
            Score.objects.filter(pk=id_).delete()


def _restart_jobs(run: Run, gradings: dict[int, Grading], changes: dict[int, Change]) -> None:
    """Take back the jobs that are grading an outdated transcript, so that their verdicts are not stored."""
    for job in Job.objects.filter(rollout__in=changes).exclude(worker="").select_related("stage"):
        change, grading = changes[job.rollout_id], gradings.get(job.stage.grading_id or 0)
        if grading and (change.is_renumbered or change.affects(grading)):
            release_jobs(run, job.stage, Job.objects.filter(pk=job.pk))
