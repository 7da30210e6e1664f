"""What more attempts buy: a line for each strategy, and which is best at equal cost."""

import json
from collections.abc import Sequence

from evalhub import display
from evalhub.engine.providers.spec import Params
from evalhub.operations.strategies import Scaling
from runs.analysis.curves import Line, curves_of
from runs.analysis.equal_cost import at_equal_cost
from runs.analysis.pairing import Side


def scaling(everyone: Sequence[Side], spend: float | None = None) -> Scaling | None:
    """The runs' curves, if any has a strategy. Runs that differ only in their number of attempts make one line."""
    usable = [(side, json.loads(side.run.settings)) for side in everyone if not side.run.source]
    usable = [(side, settings) for side, settings in usable if side.grading and not side.grading.is_reference_free]
    if not any(settings.get("attempts") for _, settings in usable):
        return None
    lines: dict[str, Line] = {}
    ceilings: dict[str, Line] = {}
    for side, settings in sorted(usable, key=lambda pair: (-(pair[1].get("attempts") or 1), pair[0].run.pk)):
        run, (own, best) = side.run, curves_of(side.run, side.grading)
        names = (*Params.model_fields.keys() - {"logprobs"}, "system", "template")
        tasks = [run.suite_id, run.scenarios, side.summary.grader]
        base = json.dumps([run.model, tasks, {name: settings.get(name) for name in names}], sort_keys=True)
        way = json.dumps(
            [base, *map(settings.get, ("strategy", "strategy_options", "prompts", "helper"))], sort_keys=True
        )
        if own and settings["strategy"] != "guided":  # its hinted answers are reported apart, and it has no others
            name, uses_feedback = display.strategy_name(settings), bool(settings.get("uses_feedback"))
            line = lines.setdefault(way, Line(name, run.model, uses_feedback, first=best.get(1)))
            line.points = own | line.points
        if best:
            ceilings.setdefault(base, Line("pass@k", run.model, True, best))
    for listed in (lines, ceilings):
        for line in [each for each in listed.values() if sum(other.name == each.name for other in listed.values()) > 1]:
            line.name += f" (run {line.points[min(line.points)].run})"
    return Scaling(
        lines=[line.result() for line in lines.values()],
        ceilings=[line.result() for line in ceilings.values()],
        at_equal_cost=at_equal_cost(list(lines.values()), spend),
    )
