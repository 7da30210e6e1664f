"""Giving a regrading, an audit or a preview a budget of its own, and topping budgets up."""

from collections.abc import Iterable, Sequence

from runs.execution.endpoints import ChosenModel
from runs.models import Grading, SeparateBudget, Status


def new_budget(usd: float | None, judges: Iterable[ChosenModel]) -> SeparateBudget:
    """Call it in the transaction that gives the budget to its gradings."""
    _require_prices(usd, judges)
    SeparateBudget.objects.filter(gradings=None).delete()
    return SeparateBudget.objects.create(budget_usd=usd)


def audit_budget(usd: float | None, judges: Sequence[ChosenModel], earlier: Iterable[Grading]) -> SeparateBudget:
    """An audit that carries on unfinished passes keeps their budget, for which `usd` is a new total."""
    unfinished = [each.budget_id for each in earlier if each.budget_id and each.stage.status != Status.COMPLETED]
    if not unfinished:
        return new_budget(usd, judges)
    budget = SeparateBudget.objects.select_for_update(no_key=True).get(pk=max(unfinished))
    budget.budget_usd = usd or budget.budget_usd
    _require_prices(budget.budget_usd, judges)
    budget.save(update_fields=["budget_usd"])
    return budget


def _require_prices(usd: float | None, judges: Iterable[ChosenModel]) -> None:
    for judge in judges if usd is not None else ():
        judge.require_price("--judge-price, or evalhub model add --price")
