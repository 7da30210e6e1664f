"""Where two rollouts part."""

from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, When

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import shared_start
from evalhub.engine.rollouts.diff import Pair, Step, align, steps_of, unlisted_steps, word_changes
from evalhub.engine.rollouts.fork import EDITED
from runs.analysis.pairing import grading_method
from runs.models import Event, Grading, Rollout
from runs.results.lookup import find_grading
from runs.results.rollouts import find_rollout, pass_mark, rollout_fields, with_outcome, with_scores
from runs.results.transcripts import load_transcripts

MAX_CHARACTERS, LEAD = 20_000, 300
STEPS_BEFORE = 10


class Window(NamedTuple):
    """Some of a diff's steps: from `start`, or with none from where the first difference is among them."""

    start: int | None
    size: int


def counterpart(rollout: Any, grading: Grading | None) -> Any:
    """A rollout of the same scenario that went the other way: from its own run if there is one, or else the newest.

    A fork in which a person changed a step is never one, since its outcome is not the model's own.
    """
    if rollout.score is None:
        return None
    wanted = "failed" if rollout.score >= pass_mark(grading) else "passed"
    own = with_scores(Rollout.objects.filter(run=rollout.run_id, row=rollout.row_id, parent=None), grading)
    others = Rollout.objects.filter(row__key=rollout.row.key, parent=None, run__draft_of=None).exclude(
        run=rollout.run_id
    )
    edits = Event.objects.filter(rollout=OuterRef("pk"), body__contains=f'"{EDITED}":')
    others = others.exclude(Q(run__settings__contains='"fork":{') & Exists(edits))
    way = {f"run__grading__{name}": getattr(grading, name) for name in ("grader", "scorer", "rubric", "judge")}
    alike = others.filter(**way).order_by(Case(When(run__model=rollout.run.model, then=0), default=1), "-run", "sample")
    found = with_outcome(own, wanted, grading).order_by("sample").first()
    return found or with_outcome(with_scores(alike, None), wanted, None).first()


def grading_of_either(rollout_id: int, other_id: int | None, grading_id: int | None) -> Grading | None:
    theirs = find_rollout(other_id).run.gradings.filter(pk=grading_id).first() if other_id and grading_id else None
    return theirs or find_grading(find_rollout(rollout_id).run, grading_id)


def grading_used(rollout: Rollout, named: Grading | None) -> Grading | None:
    return named if named and named.run_id == rollout.run_id else rollout.run.grading


def diff_rollouts(
    rollout_id: int, other_id: int | None, grading_id: int | None = None, window: Window | None = None
) -> dict[str, Any]:
    """With no other given, it is compared with its `counterpart`. A `window` adds `start` and `length`."""
    grading = grading_of_either(rollout_id, other_id, grading_id)
    left = find_rollout(rollout_id, grading)
    if other_id is None:
        if (other := counterpart(left, grading)) is None:
            raise NotFoundError(f"No rollout of the same scenario as {rollout_id} went the other way. Name one.")
        other_id = other.pk
    right = find_rollout(other_id, grading)
    transcripts = load_transcripts([left.pk, right.pk])
    steps = [steps_of(transcripts[rollout.pk]) for rollout in (left, right)]
    pairs, warnings = align(*steps), []
    first = next((index for index, pair in enumerate(pairs) if not pair.is_same), None)
    if first is None and unlisted_steps(transcripts[left.pk]) != unlisted_steps(transcripts[right.pk]):
        warnings.append("They differ in their reasoning or in a sub-agent's steps, which are not listed here.")
    if left.row.key != right.row.key and left.row.scenario_id != right.row.scenario_id:
        warnings.append("These rollouts are of different scenarios.")
    ways = [grading_method(used) for each in (left, right) if (used := grading_used(each, grading))]
    if len(ways) == 2 and ways[0] != ways[1]:
        warnings.append("They were graded in different ways, so their scores may differ where they do not.")
    start = _start_of(window, first or 0, len(pairs)) if window else 0
    return {
        "left": rollout_fields(left),
        "right": rollout_fields(right),
        "first_difference": first,
        "first_different_action": next((index for index, pair in enumerate(pairs) if pair.differs_in_action), None),
        "steps": [_pair_fields(pair) for pair in (pairs[start : start + window.size] if window else pairs)],
        "warnings": warnings,
    } | ({"start": start, "length": len(pairs)} if window else {})


def _start_of(window: Window, first_difference: int, length: int) -> int:
    if window.start is not None:
        return min(window.start, max(length - 1, 0))
    is_in_view = length <= window.size or first_difference < window.size - STEPS_BEFORE
    return 0 if is_in_view else first_difference - STEPS_BEFORE


def _pair_fields(pair: Pair) -> dict[str, Any]:
    starts = {part: _excerpt_start(pair, part) for part in ("text", "result")}
    sides = [_step_fields(step, starts) for step in (pair.left, pair.right)]
    left, right = sides
    for part in ("text", "result"):
        if left and right and _differs(pair, part):
            changes = word_changes(left[part], right[part])
        else:
            changes = tuple([(side[part], False)] if side and side[part] else [] for side in sides)  # type: ignore[assignment]
        for side, pieces in zip(sides, changes, strict=True):
            if side:
                side[part] = [{"text": text, "changed": changed} for text, changed in pieces]
    status = "same" if pair.is_same else "changed" if left and right else "left_only" if left else "right_only"
    return {"status": status, "left": left, "right": right}


def _differs(pair: Pair, part: str) -> bool:
    compared = "content" if part == "text" else part
    return bool(pair.left and pair.right and getattr(pair.left, compared) != getattr(pair.right, compared))


def _excerpt_start(pair: Pair, part: str) -> int:
    """Of a long text, the stretch that is shown is the one with its first difference."""
    if not _differs(pair, part):
        return 0
    same = shared_start(getattr(pair.left, part), getattr(pair.right, part))
    return same - LEAD if same > MAX_CHARACTERS - LEAD else 0


def _step_fields(step: Step | None, starts: dict[str, int]) -> dict[str, Any] | None:
    if step is None:
        return None
    shown = {part: "…" * bool(at) + getattr(step, part)[at : at + MAX_CHARACTERS] for part, at in starts.items()}
    plain = {name: getattr(step, name) for name in ("seq", "label", "is_action", "is_error")}
    return plain | shown | {"is_cut": max(len(step.text), len(step.result)) > MAX_CHARACTERS}
