"""What more attempts buy: a line for each strategy, and which is best at equal cost."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import fmean

from evalhub import display
from evalhub.engine.core.text import plural
from evalhub.engine.providers.spec import Params
from evalhub.engine.stats.flips import TIE, holm, sign_flip
from evalhub.engine.stats.paired import LEVEL, cluster_sums
from evalhub.operations.strategies import EqualCost, RankedStrategy, Scaling, SpendRange
from runs.analysis.curves import Line, Point, curves_of
from runs.analysis.pairing import Side
from runs.analysis.served_by import address_of

SAME_SPEND = 0.01
"""Two spends count as the same if they differ by at most this share."""


@dataclass(frozen=True)
class Mix:
    """A strategy that gives a random `share` of its rollouts the attempts of `upper`, and the rest `lower`'s."""

    lower: Point
    upper: Point
    share: float
    spent: float

    @property
    def attempts(self) -> float:
        attempts = round(self.lower.attempts + self.share * (self.upper.attempts - self.lower.attempts), 2)
        return int(attempts) if attempts == int(attempts) else attempts

    def scores(self, keys: list[str]) -> list[float]:
        """Each scenario's expected score."""
        pairs = ((fmean(self.lower.scores[key]), fmean(self.upper.scores[key])) for key in keys)
        return [low + self.share * (high - low) for low, high in pairs]


Spends = list[tuple[float, Point]]
"""A line's points with their mean spend, by their number of attempts."""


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
        names = (*Params.model_fields.keys() - {"logprobs"}, "system", "template", "agent")
        tasks = [run.suite_id, run.scenarios, side.summary.grader]
        base = json.dumps(
            [run.model, address_of(run), tasks, {name: settings.get(name) for name in names}], sort_keys=True
        )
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
        at_equal_cost=_at_equal_cost(list(lines.values()), spend),
    )


def _at_equal_cost(lines: list[Line], spend: float | None) -> EqualCost | None:
    """Rank the strategies that were measured at or around one spend. None if under two, or their spend is unknown."""
    points = [point for line in lines for point in line.options]
    measure = next((name for name in ("cost", "tokens") if all(point.each(name) for point in points)), None)
    if len(lines) < 2 or not measure:
        return None
    keys = sorted(set.intersection(*(set(point.scores) for point in points)))
    spends = {
        line.name: [(point.each(measure, keys or None) or 0.0, point) for point in line.options] for line in lines
    }
    budget = spend or _usual_budget(list(spends.values()))
    mixes = {name: mix for name, own in spends.items() if keys and budget and (mix := _mix_at(own, budget))}
    scores = {name: mix.scores(keys) for name, mix in mixes.items()} if len(mixes) > 1 else {}
    ranked = sorted(scores, key=lambda name: (-round(fmean(scores[name]), 12), mixes[name].attempts))
    p_values = _p_values(ranked, scores, [points[0].clusters[key] or None for key in keys])
    with_feedback = {line.name for line in lines if line.uses_feedback}
    left_out = [
        SpendRange(name=name, least=min(amount for amount, _ in own), most=max(amount for amount, _ in own))
        for name, own in spends.items()
        if name not in ranked
    ]

    def verdict(best: str, runner_up: str) -> str:
        first, second = (
            f"{name} with {mixes[name].attempts:g} ({display.percent(fmean(scores[name]))})"
            for name in (best, runner_up)
        )
        if fmean(scores[best]) - fmean(scores[runner_up]) <= TIE:
            return f"{first} and {second} are level."
        p_value = p_values[best, runner_up]
        is_real = "The difference is real" if p_value < LEVEL else "The difference may be chance"
        return f"{first} is best, ahead of {second}. {is_real} (p = {p_value:.2g})."

    if not keys:
        said = ["The strategies share no scored scenario, so there are not two to compare."]
    elif not budget:
        said = ["The strategies spent different amounts, so there are not two to compare."]
    else:
        outcome = verdict(*ranked[:2]) if ranked else "there are not two to compare."
        said = [f"At {_amount(budget, measure)} a rollout, {outcome}"]
    if ranked and ranked[0] in with_feedback:
        said.append(f"But {ranked[0]} uses the grader's feedback.")
        if len(blind := [name for name in ranked if name not in with_feedback]) > 1:
            said.append(f"Of those that do not, {verdict(*blind[:2])}")
    if keys and left_out:
        said.append(f"Not compared: {'; '.join(_spend_range(each, measure) for each in left_out)}.")
    return EqualCost(
        measure=measure,
        budget=budget,
        scenarios=len(keys),
        ranking=[
            RankedStrategy.of(
                mixes[name],
                name=name,
                uses_feedback=name in with_feedback,
                mean=fmean(scores[name]),
                p_value=p_values.get((ranked[0], name)),
                run=mixes[name].upper.run,
            )
            for name in ranked
        ],
        left_out=left_out,
        is_real=p_values[ranked[0], ranked[1]] < LEVEL if ranked else None,
        statement=" ".join(said),
    )


def _mix_at(spends: Spends, budget: float) -> Mix | None:
    """How a strategy spends a budget: at a point that costs that much, or as a mix of the two on either side."""
    # The last of the nearest, since a strategy that stops at a pass may spend no more on further attempts.
    amount, point = min(reversed(spends), key=lambda each: abs(each[0] - budget))
    if not math.isclose(amount, budget):
        for (less, lower), (more, upper) in pairwise(spends):
            if less < budget < more:
                return Mix(lower, upper, (budget - less) / (more - less), budget)
    return Mix(point, point, 0.0, amount) if math.isclose(amount, budget, rel_tol=SAME_SPEND) else None


def _usual_budget(everyone: list[Spends]) -> float | None:
    """The highest spend that the most strategies reach, other than one at which each is just a first attempt."""
    choices = []
    for budget in {amount for spends in everyone for amount, _ in spends}:
        mixes = [mix for spends in everyone if (mix := _mix_at(spends, budget))]
        if len(mixes) > 1 and any(round(mix.attempts) > 1 for mix in mixes):
            choices.append((len(mixes), budget))
    return max(choices)[1] if choices else None


def _p_values(
    ranked: list[str], scores: dict[str, list[float]], clusters: list[str | None]
) -> dict[tuple[str, str], float]:
    """The Holm-adjusted p-value of every two strategies, by their names with the better one first."""
    tests = {}
    for a, b in combinations(ranked, 2):
        differences = [x - y for x, y in zip(scores[a], scores[b], strict=True)]
        tests[a, b] = sign_flip(cluster_sums(differences, clusters) if len(set(clusters)) > 1 else differences).p_value
    return dict(zip(tests, holm(list(tests.values())), strict=True))


def _amount(spend: float, measure: str) -> str:
    return display.dollars(spend) if measure == "cost" else plural(round(spend), "token")


def _spend_range(line: SpendRange, measure: str) -> str:
    amounts = dict.fromkeys(_amount(end, measure) for end in (line.least, line.most))
    return f"{line.name}, which spent {' to '.join(amounts)}"
