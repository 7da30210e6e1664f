"""Storing and removing labels."""

import time
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.core.options import Options
from evalhub.engine.grading.evidence import turns_of
from evalhub.engine.grading.rubric import CREDIT
from evalhub.operations.base import Id
from rubrics.models import Criterion
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Grading, Sampling, Verdict, VerdictSource, VerdictStatus
from runs.results.labels import all_labels, judged
from runs.review.seen import Shown

COMMAND_LINE = "command line"


class NewLabel(Options):
    grading: Id
    rollout: Id
    criterion: int = Field(ge=1, lt=2**31)
    """Its number in the rubric."""
    turn: int = Field(0, ge=0, lt=2**31)
    """For a criterion about each turn, the event that opens the turn."""
    verdict: Literal["met", "partial", "not_met", "skipped"]
    sampling: Literal["random", "disagreement", "chosen"] = "chosen"
    """How it came to be labelled. Say "random" only of a random sample: it then corrects the score."""
    reviewer: str = Field("", max_length=150)
    """By default your own name."""
    comment: str = Field("", max_length=5000)
    seen: str = Field("", max_length=40)
    """For a live trace, the queue item's `seen`. If the trace has changed since, the label is stored as stale."""


def reviewer_of(caller: Caller, name: str = "") -> str:
    return name.strip() or (caller.user.username if caller.user else COMMAND_LINE)


def reviewable(grading: Grading | int | None) -> Grading:
    if isinstance(grading, int):
        if not (found := Grading.objects.filter(pk=grading, run__draft_of=None).first()):
            raise NotFoundError(f"There is no grading {grading}.")
        grading = found
    if grading is None or not grading.is_reviewable:
        raise ConflictError(
            f"Review needs a judge's verdicts on a rubric's criteria, and {grading or 'this run'} has none."
        )
    return grading


def add_labels(grading: Grading, requests: Sequence[tuple[str, NewLabel]], caller: Caller) -> list[Verdict]:
    """All or none. Each comes with its place in a file, or "".

    A reviewer's new label replaces their old one, except that a blind, random one is kept beside a second thought.
    """
    caller.require(Role.RESEARCHER, "Labelling")
    with stages.locked_run(grading.run_id) as run:
        stored, scored = [], grading.scores.exclude(value=None).count()
        for place, request in requests:
            try:
                stored.append(_store(grading, request, scored, caller))
            except InputError as error:
                raise type(error)(f"{place}: {error}") if place else error from None
        stages.results_changed(run)
    return stored


def add_label(request: NewLabel, caller: Caller) -> Verdict:
    return add_labels(reviewable(request.grading), [("", request)], caller)[0]


def _labelled(grading: Grading, request: NewLabel) -> tuple[Criterion, int, bool]:
    """The label's criterion and turn, and whether it is stale."""
    if request.seen and (found := _as_seen(grading, request)):
        return found
    verdicts = judged(grading, request.rollout).filter(criterion__position=request.criterion)
    if not (verdict := verdicts.filter(turn=request.turn).select_related("criterion").first()):
        turns = ", ".join(map(str, verdicts.order_by("turn").values_list("turn", flat=True)))
        raise NotFoundError(
            f"The judge gave no verdict on criterion {request.criterion} of rollout {request.rollout}"
            + (f" at turn {request.turn}. Its turns: {turns}." if turns else f" in grading {grading.pk}.")
        )
    assert verdict.criterion
    return verdict.criterion, request.turn, False


def _as_seen(grading: Grading, request: NewLabel) -> tuple[Criterion, int, bool] | None:
    """Late spans may have renumbered the turn that the reviewer saw, or changed it and taken its verdict away."""
    if not (rollout := grading.run.rollouts.filter(pk=request.rollout).select_related("row__scenario").first()):
        return None
    criteria = Criterion.objects.filter(version=grading.rubric_id or rollout.row.rubric_id or 0)
    if not (criterion := criteria.filter(position=request.criterion).first()):
        return None
    shown = Shown.of(rollout)
    turns = [request.turn, *turns_of(shown.transcript)] if request.turn else [0]
    same = (turn for turn in turns if shown.fingerprint(grading, criterion, turn) == request.seen.lower())
    turn = next(same, None)
    return (criterion, request.turn, True) if turn is None else (criterion, turn, False)


def _store(grading: Grading, request: NewLabel, scored: int, caller: Caller) -> Verdict:
    criterion, turn, is_stale = _labelled(grading, request)
    if request.verdict == "partial" and grading.rules.is_binary:
        raise InputError("This rubric is binary, so a label is met or not_met.")
    about = {"rollout_id": request.rollout, "turn": turn, "reviewer": reviewer_of(caller, request.reviewer)}
    same = all_labels().filter(criterion__identity=criterion.identity, stale=is_stale, **about)
    same = (same.filter if request.sampling == Sampling.RANDOM else same.exclude)(sampling=Sampling.RANDOM)
    label = same.first() or Verdict(source=VerdictSource.PERSON, created_by=caller.user, stale=is_stale, **about)
    _require_own(label, caller, f"Replacing a label that somebody else gave as {label.reviewer}")
    label.grading, label.criterion, label.labelled_at = grading, criterion, time.time()
    label.value, label.label, label.reason = CREDIT.get(request.verdict), request.verdict, request.comment.strip()
    label.status = VerdictStatus.ERROR if label.value is None else VerdictStatus.OK
    label.sampling, label.drawn_from = request.sampling, label.drawn_from or scored
    label.save()
    return label


def _require_own(label: Verdict, caller: Caller, action: str) -> None:
    is_own = caller.user and (label.created_by_id == caller.user.pk or label.reviewer == caller.user.username)
    caller.require(Role.RESEARCHER if is_own else Role.ADMIN, action)


def remove_label(label_id: int, caller: Caller) -> Verdict:
    if not (label := all_labels().filter(pk=label_id).select_related("grading", "criterion").first()):
        raise NotFoundError(f"There is no label {label_id}.")
    _require_own(label, caller, "Removing this label")
    with stages.locked_run(label.grading.run_id) as run:
        Verdict.objects.filter(pk=label_id).delete()
        stages.results_changed(run)
    return label
