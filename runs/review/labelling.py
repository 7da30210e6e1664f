"""Storing, listing and removing labels."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from django.db.models import QuerySet

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.grading.evidence import turns_of
from evalhub.engine.grading.rubric import CREDIT
from evalhub.operations.base import Rows
from evalhub.operations.labels import AddLabel, GetLabel, ListLabels, RemoveLabel, StoredLabel
from rubrics.models import Criterion
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.models import Grading, Sampling, Verdict, VerdictSource, VerdictStatus
from runs.results.labels import all_labels, judged
from runs.results.lookup import find_row
from runs.review.fingerprints import Fingerprinter

COMMAND_LINE = "command line"


def reviewer_of(caller: Caller, name: str = "") -> str:
    return name.strip() or (caller.user.username if caller.user else COMMAND_LINE)


def reviewable(grading: Grading | int | None) -> Grading:
    """The grading, or the one with this id, if a judge gave verdicts in it that people can label."""
    if isinstance(grading, int):
        grading = find_row(Grading.objects.filter(run__draft_of=None), grading)
    if grading is None or not grading.is_reviewable:
        raise ConflictError(
            f"Review needs a judge's verdicts on a rubric's criteria, and {grading or 'this run'} has none."
        )
    return grading


def add_labels(grading: Grading, requests: Sequence[tuple[str, AddLabel]], caller: Caller) -> list[Verdict]:
    """Store all of these labels or none. Each comes with its place in a file, for error messages, or "".

    A reviewer's new label replaces their old one, except that a random one and a non-random one are both kept.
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


def add_label(request: AddLabel, caller: Caller) -> StoredLabel:
    return _result(add_labels(reviewable(request.grading), [("", request)], caller)[0])


def _locate(grading: Grading, request: AddLabel) -> tuple[Criterion, int, bool]:
    """Find a label's criterion and turn, and say whether the label is stale."""
    if request.seen and (found := _locate_by_fingerprint(grading, request)):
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


def _locate_by_fingerprint(grading: Grading, request: AddLabel) -> tuple[Criterion, int, bool] | None:
    """Find the criterion and turn that the reviewer saw in a live trace, by the label's fingerprint.

    Late spans may have renumbered that turn, or changed it and taken its verdict away.
    """
    if not (rollout := grading.run.rollouts.filter(pk=request.rollout).select_related("row__scenario").first()):
        return None
    criteria = Criterion.objects.filter(version=grading.rubric_for(rollout.row.rubric_id))
    if not (criterion := criteria.filter(position=request.criterion).first()):
        return None
    shown = Fingerprinter.of(rollout)
    turns = [request.turn, *turns_of(shown.transcript)] if request.turn else [0]
    same = (turn for turn in turns if shown.fingerprint(grading, criterion, turn) == request.seen.lower())
    turn = next(same, None)
    return (criterion, request.turn, True) if turn is None else (criterion, turn, False)


def _store(grading: Grading, request: AddLabel, scored: int, caller: Caller) -> Verdict:
    criterion, turn, is_stale = _locate(grading, request)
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
    caller.require_own_or_admin(bool(is_own), action)


def remove_label(request: RemoveLabel, caller: Caller) -> None:
    label = find_label(request.label)
    _require_own(label, caller, "Removing this label")
    with stages.locked_run(label.grading.run_id) as run:
        label.delete()
        stages.results_changed(run)


def get_label(request: GetLabel, caller: Caller) -> StoredLabel:
    return _result(find_label(request.label))


def list_labels(request: ListLabels, caller: Caller) -> Rows[StoredLabel]:
    wanted = request.model_dump(include={"grading", "rollout", "reviewer", "stale"}, exclude_defaults=True)
    return Rows(_visible_labels().filter(**wanted, **{"grading__run": request.run} if request.run else {}), _result)


def find_label(id_: int) -> Verdict:
    if label := _visible_labels().filter(pk=id_).first():
        return label
    raise NotFoundError(f"There is no label {id_}.")


def _visible_labels() -> QuerySet[Verdict]:
    return all_labels().filter(grading__run__draft_of=None).select_related("criterion")


def _result(label: Verdict) -> StoredLabel:
    assert label.criterion
    place = {"grading": label.grading_id, "rollout": label.rollout_id, "criterion": label.criterion.position}
    given_at = datetime.fromtimestamp(label.labelled_at or 0, UTC)
    return StoredLabel.of(label, verdict=label.label, comment=label.reason, labelled_at=given_at, **place)
