"""The shared record behind the workers' meters: what is spent, and which worker may spend how much of the rest.

A worker spends only within its share, and the shares never add up to more than is left. Every function that
writes, but `charge_lost_workers`, expects the run to be locked.
"""

import math
from contextlib import suppress
from uuid import UUID

from django.db.models import F, Sum

from evalhub.display import dollars
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.usage import Cost
from evalhub.engine.providers.spend import ROUNDING, CallCosts, Funds, Judging, Reading, Unpriced
from runs.jobs import lease, stages
from runs.jobs.processes import Liveness, liveness
from runs.models import ACTIVE, BudgetShare, Grading, Job, Run, SeparateBudget, Stage, StageKind, Status

Payer = Run | SeparateBudget
NOTABLE_CHANGE = 0.05
"""An estimate is written again only if it has moved by this share, so that an idle exchange writes nothing."""


def payer_of(run: Run, stage: Stage) -> Payer | None:
    """Lock and return the budget that a stage spends from. An audit never spends from the run's."""
    separate = SeparateBudget.objects.select_for_update(no_key=True, of=["self"])
    own = separate.filter(gradings=stage.grading_id).first() if stage.grading_id else None
    return own or (None if stage.is_audit else run)


def count_spend(payer: Payer | None, stage: Stage, priced: Cost, unpriced: Unpriced) -> None:
    """Add to a budget's and a grading's spend. It is not fenced: what a late worker spent is spent all the same."""
    if payer and (priced.known or unpriced != Unpriced()):
        payer.spent_usd = max(payer.spent_usd + priced.known + unpriced.estimated, 0.0)
        payer.estimated_usd = _tidy(payer.estimated_usd + unpriced.estimated)
        payer.withheld_usd = _tidy(payer.withheld_usd + unpriced.withheld)
        payer.save(update_fields=["spent_usd", "estimated_usd", "withheld_usd"])
    if stage.grading_id and priced != Cost():
        unknown = {} if priced.complete else {"judge_cost_known": False}
        Grading.with_previews.filter(pk=stage.grading_id).update(
            judge_spent_usd=F("judge_spent_usd") + priced.known, **unknown
        )


def _tidy(usd: float) -> float:
    """Drop the rounding error that a refund leaves, which would be shown as an estimate."""
    return usd if usd > 1e-12 else 0.0


def renew_share(
    run: Run, stage: Stage, payer: Payer | None, id_: UUID, worker: str, reading: Reading, starting: int
) -> Funds:
    """Give a meter its next share. It is about to start `starting` more jobs."""
    old = BudgetShare.objects.filter(pk=id_).first()
    if old and old.lease_until is None:  # its worker was only late, and has now reported what it really spent
        count_spend(payer, stage, Cost(), Unpriced() - _loss(old))
    costs = _note_costs(stage, reading.costs)
    usd = _share(payer, id_, reading, starting)
    in_flight = reading.in_flight + starting * costs.mean
    if not usd and not in_flight:
        if old:
            old.delete()
    elif not old or _differs(old, usd, in_flight, reading.is_bounded):
        share = BudgetShare(id=id_, stage=stage, worker=worker, lease_until=lease.lease_end(Job))
        share.usd, share.in_flight_usd, share.is_bounded = usd, in_flight, reading.is_bounded
        share.save(force_insert=not old)
    if not payer or payer.budget_usd is None:
        return Funds(costs=costs)
    judging = _judging(run) if stage.kind == StageKind.GENERATE else Judging()
    return Funds(payer.budget_usd, payer.spent_usd, payer.withheld_usd, usd, costs, judging)


def extend_share(id_: UUID) -> None:
    BudgetShare.objects.filter(pk=id_, lease_until__isnull=False).update(lease_until=lease.lease_end(Job))


def _differs(old: BudgetShare, usd: float, in_flight: float, is_bounded: bool) -> bool:
    is_same = old.lease_until is not None and old.is_bounded == is_bounded and math.isclose(old.usd, usd)
    return not is_same or not math.isclose(old.in_flight_usd, in_flight, rel_tol=NOTABLE_CHANGE)


def _share(payer: Payer | None, id_: UUID, reading: Reading, starting: int) -> float:
    if not payer or payer.budget_usd is None:
        return 0.0
    others = BudgetShare.objects.filter(lease_until__isnull=False).exclude(pk=id_)
    if isinstance(payer, Run):
        others = others.filter(stage__run=payer, stage__grading__budget=None)
    else:
        others = others.filter(stage__grading__budget=payer)
    free = payer.budget_usd - payer.spent_usd - payer.withheld_usd - (others.aggregate(usd=Sum("usd"))["usd"] or 0.0)
    if free + payer.budget_usd * ROUNDING < reading.least:
        return reading.kept
    return float(max(min(free, reading.wanted + starting * reading.wanted_per_job), reading.kept))


def _note_costs(stage: Stage, seen: CallCosts) -> CallCosts:
    """Keep what calls cost on the stage, for other workers and for a resume."""
    has_moved = seen.mean and not math.isclose(seen.mean, stage.mean_call_usd, rel_tol=NOTABLE_CHANGE)
    costs = CallCosts(seen.mean or stage.mean_call_usd, max(seen.dearest, stage.dearest_call_usd))
    if has_moved or costs.dearest > stage.dearest_call_usd:
        Stage.objects.filter(pk=stage.pk).update(mean_call_usd=costs.mean, dearest_call_usd=costs.dearest)
    return costs


def _judging(run: Run) -> Judging:
    """The judging that is still to be paid for. Generation leaves money for it, so that its rollouts get scores."""
    gradings = list(run.gradings.filter(stage__status__in=ACTIVE, budget=None, purpose="").exclude(judge=""))
    waiting = max((Job.objects.filter(stage__grading=grading).count() for grading in gradings), default=0)
    scored = [grading.scores.count() for grading in gradings]
    if not all(scored):
        return Judging(waiting, None)
    return Judging(waiting, sum(grading.judge_spent_usd / n for grading, n in zip(gradings, scored, strict=True)))


def charge_lost_workers(now: float) -> None:
    """Count, at an estimate, the calls that were in flight when a worker died or its lease ended before `now`."""
    lost = lease.lost(BudgetShare.objects.filter(lease_until__isnull=False), now)
    for run_id in set(lost.values_list("stage__run", flat=True)):
        with suppress(NotFoundError), stages.locked_run(run_id) as run:
            for share in lost.filter(stage__run=run).select_related("stage").order_by("stage__grading__budget"):
                count_spend(payer_of(run, share.stage), share.stage, Cost(), _loss(share))
                if liveness(share.worker) is Liveness.DEAD:
                    share.delete()
                else:
                    BudgetShare.objects.filter(pk=share.pk).update(lease_until=None)


def _loss(share: BudgetShare) -> Unpriced:
    if share.is_bounded:
        return Unpriced(estimated := min(share.in_flight_usd, share.usd), share.usd - estimated)
    return Unpriced(share.in_flight_usd)


def budget_in_force(run: Run, grading: Grading | None) -> Payer:
    """The budget that a summary shows and `resume` tops up: the grading's own, unless only generation is left."""
    if not grading or not (own := grading.budget):
        return run
    is_generation_left = run.stages.filter(kind=StageKind.GENERATE).exclude(status=Status.COMPLETED).exists()
    is_graded = all(each.stage.status == Status.COMPLETED for each in grading.with_followers)
    return run if is_generation_left and is_graded and run.budget_usd else own


def estimate_warnings(payer: Payer) -> list[str]:
    """A warning, if a part of the spend is an estimate."""
    if not payer.estimated_usd:
        return []
    return [
        "The cost is incomplete: some calls timed out, were cut off or gave no token counts. They count at an "
        f"estimate of {dollars(payer.estimated_usd)}, in a spend of {dollars(payer.spent_usd)}."
    ]
