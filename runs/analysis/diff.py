"""Aligns two rollouts step by step, to show where they part."""

from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, When

from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import shared_start
from evalhub.engine.rollouts.diff import Pair, Step, align, steps_of, unlisted_steps, word_changes
from evalhub.engine.rollouts.fork import EDITED
from evalhub.operations.inspection import DiffPair, DiffRollouts, DiffStep, RolloutDiff, TextPiece
from runs.analysis.pairing import grading_method
from runs.jobs.caller import Caller
from runs.models import Event, Grading, Rollout
from runs.results.lookup import find_grading
from runs.results.rollouts import find_rollout, pass_mark, rollout_summary, with_outcome, with_scores
from runs.results.transcripts import load_transcripts

MAX_CHARACTERS, LEAD = 20_000, 300


class Alignment(NamedTuple):
    """Two rollouts with their steps in pairs. Words are compared only in the pairs that `diff` is asked for."""

    left: Any
    right: Any
    gradings: list[Grading | None]
    """The grading under which each is scored."""
    pairs: list[Pair]
    warnings: list[str]

    @property
    def first_difference(self) -> int | None:
        return next((index for index, pair in enumerate(self.pairs) if not pair.is_same), None)

    def diff(self, start: int = 0, stop: int | None = None) -> RolloutDiff:
        return RolloutDiff.of(
            self,
            left=rollout_summary(self.left),
            right=rollout_summary(self.right),
            first_different_action=next((n for n, pair in enumerate(self.pairs) if pair.differs_in_action), None),
            steps=list(map(_diff_pair, self.pairs[start:stop])),
        )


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


def diff_rollouts(request: DiffRollouts, caller: Caller) -> RolloutDiff:
    return align_rollouts(request.rollout, request.other, request.grading).diff()


def align_rollouts(rollout_id: int, other_id: int | None, grading_id: int | None) -> Alignment:
    """Align a rollout with another, by default its `counterpart`. The grading may be of either's run."""
    theirs = find_rollout(other_id).run.gradings.filter(pk=grading_id).first() if other_id and grading_id else None
    grading = theirs or find_grading(find_rollout(rollout_id).run, grading_id)
    left = find_rollout(rollout_id, grading)
    if other_id is None:
        if (other := counterpart(left, grading)) is None:
            raise NotFoundError(f"No rollout of the same scenario as {rollout_id} went the other way. Name one.")
        other_id = other.pk
    right = find_rollout(other_id, grading)
    transcripts = load_transcripts([left.pk, right.pk])
    steps = [steps_of(transcripts[rollout.pk]) for rollout in (left, right)]
    pairs, warnings = align(*steps), []
    is_same = all(pair.is_same for pair in pairs)
    if is_same and unlisted_steps(transcripts[left.pk]) != unlisted_steps(transcripts[right.pk]):
        warnings.append("They differ in their reasoning or in a sub-agent's steps, which are not listed here.")
    if left.row.key != right.row.key and left.row.scenario_id != right.row.scenario_id:
        warnings.append("These rollouts are of different scenarios.")
    gradings = [grading if grading and grading.run_id == each.run_id else each.run.grading for each in (left, right)]
    ways = [grading_method(used) for used in gradings if used]
    if len(ways) == 2 and ways[0] != ways[1]:
        warnings.append("They were graded in different ways, so their scores may differ where they do not.")
    return Alignment(left, right, gradings, pairs, warnings)


def _diff_pair(pair: Pair) -> DiffPair:
    left, right = map(_diff_step, (pair.left, pair.right), _pieces(pair, "text"), _pieces(pair, "result"))
    return DiffPair(
        status="same" if pair.is_same else "changed" if left and right else "left_only" if left else "right_only",
        left=left,
        right=right,
    )


def _diff_step(step: Step | None, text: list[TextPiece], result: list[TextPiece]) -> DiffStep | None:
    if step is None:
        return None
    return DiffStep.of(step, text=text, result=result, is_cut=max(len(step.text), len(step.result)) > MAX_CHARACTERS)


def _pieces(pair: Pair, part: str) -> list[list[TextPiece]]:
    """Each step's "text" or "result", in pieces that differ or do not. A long one is cut at its first difference."""
    texts = [getattr(step, part) if step else "" for step in (pair.left, pair.right)]
    compared = "content" if part == "text" else part
    if pair.left and pair.right and getattr(pair.left, compared) != getattr(pair.right, compared):
        same = shared_start(*texts)
        start = same - LEAD if same > MAX_CHARACTERS - LEAD else 0
        sides = list(word_changes(*("…" * bool(start) + text[start : start + MAX_CHARACTERS] for text in texts)))
    else:
        sides = [[(text[:MAX_CHARACTERS], False)] if text else [] for text in texts]
    return [[TextPiece(text=text, changed=changed) for text, changed in side] for side in sides]
