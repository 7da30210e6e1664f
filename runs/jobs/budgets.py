"""Which budget pays for a run's work, and what to say of estimated spend."""

from evalhub.display import dollars
from runs.models import Grading, Run, SeparateBudget, StageKind, Status


def budget_in_force(run: Run, grading: Grading | None) -> Run | SeparateBudget:
    """The budget that a summary shows and `resume` tops up: the grading's own, unless only generation is left."""
    if not grading or not (own := grading.budget):
        return run
    is_generation_left = run.stages.filter(kind=StageKind.GENERATE).exclude(status=Status.COMPLETED).exists()
    return run if is_generation_left and grading.stage.status == Status.COMPLETED and run.budget_usd else own


def estimate_warnings(payer: Run | SeparateBudget) -> list[str]:
    """A warning, if a part of the spend is an estimate."""
    if not payer.estimated_usd:
        return []
    return [
        "The cost is incomplete: some calls timed out, were cut off or gave no token counts. They count at an "
        f"estimate of {dollars(payer.estimated_usd)}, in a spend of {dollars(payer.spent_usd)}."
    ]
