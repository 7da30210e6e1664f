"""What more attempts buy: a line for each strategy, and which is best at equal cost."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Any

from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.steps import ATTEMPT
from evalhub.engine.stats.estimate import estimate
from evalhub.engine.stats.flips import TIE, holm
from evalhub.engine.stats.paired import LEVEL, paired
from runs import display
from runs.models import Grading, Run
from runs.queries.filters import MEASURES
from runs.queries.pairing import Side
from runs.queries.trials import trials_of


@dataclass
class Point:
    run: int
    attempts: int
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By the scenario's key."""
    clusters: dict[str, str] = field(default_factory=dict)
    spent: dict[str, list[float | None]] = field(default_factory=lambda: defaultdict(list))

    def each(self, measure: str) -> float | None:
        values = self.spent[measure]
        return None if None in values or not values else round(sum(filter(None, values)) / len(values), 12)

    def fields(self) -> dict[str, Any]:
        score = estimate(list(self.scores.values()), [self.clusters[key] or None for key in self.scores])
        each = {name: self.each(name) for name in MEASURES}
        return {
            "run": self.run,
            "attempts": self.attempts,
            "scenarios": len(self.scores),
            "score": asdict(score),
            "each": each,
        }


@dataclass
class Line:
    name: str
    model: str
    uses_feedback: bool
    points: dict[int, Point] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        points = [point.fields() for _, point in sorted(self.points.items())]
        return {"name": self.name, "model": self.model, "uses_feedback": self.uses_feedback, "points": points}


def curves_of(run: Run, grading: Grading | None) -> tuple[dict[int, Point], dict[int, Point]]:
    """By the number of attempts: the strategy's answer, and the best of its first independent attempts."""
    own: dict[int, Point] = {}
    best: dict[int, Point] = {}
    for trial in trials_of(run, grading):
        found: list[tuple[dict[int, Point], int, float, dict[str, float | None]]] = []
        for k in trial.facts.picks:
            if (move := trial.pick(k)) and move.mark.value is not None:
                found.append((own, k, move.mark.value, {name: trial.spent(k, name) for name in MEASURES}))
        attempts = trial.having(ATTEMPT)
        for k in range(1, len(attempts) + 1) if all(move.mark.value is not None for move in attempts) else ():
            columns = {name: [move.spent[name] for move in attempts[:k]] for name in MEASURES}
            spent = {name: None if None in each else sum(filter(None, each)) for name, each in columns.items()}
            found.append((best, k, max(move.mark.value or 0.0 for move in attempts[:k]), spent))
        for points, k, value, spent in found:
            point = points.get(k) or points.setdefault(k, Point(run.pk, k))
            point.scores[trial.key].append(value)
            point.clusters[trial.key] = trial.cluster
            for name, amount in spent.items():
                point.spent[name].append(amount)
    return own, best if len(best) > 1 else {}


def scaling(everyone: Sequence[Side], spend: float | None = None) -> dict[str, Any] | None:
    """None unless some run has a strategy. Runs that differ only in their number of attempts make one line."""
    usable = [(side, json.loads(side.run.settings)) for side in everyone if not side.run.source]
    usable = [(side, settings) for side, settings in usable if side.grading and not side.grading.is_reference_free]
    if not any(settings.get("attempts") for _, settings in usable):
        return None
    lines: dict[str, Line] = {}
    ceilings: dict[str, Line] = {}
    for side, settings in sorted(usable, key=lambda pair: (-(pair[1].get("attempts") or 1), pair[0].run.pk)):
        run, (own, best) = side.run, curves_of(side.run, side.grading)
        names = (*Params.model_fields.keys() - {"logprobs"}, "system", "template")
        base = json.dumps([run.model, {name: settings.get(name) for name in names}], sort_keys=True)
        way = json.dumps(
            [base, *map(settings.get, ("strategy", "strategy_options", "prompts", "helper"))], sort_keys=True
        )
        if own and settings["strategy"] != "guided":  # its hinted answers are reported apart, and it has no others
            line = Line(display.strategy_name(settings), run.model, bool(settings.get("uses_feedback")))
            line = lines.setdefault(way, line)
            line.points = own | line.points
        if best:
            ceilings.setdefault(base, Line("pass@k", run.model, True, best))
    for listed in (lines, ceilings):
        for line in [each for each in listed.values() if sum(other.name == each.name for other in listed.values()) > 1]:
            line.name += f" (run {line.points[min(line.points)].run})"
    return {
        "lines": [line.fields() for line in lines.values()],
        "ceilings": [line.fields() for line in ceilings.values()],
        "at_equal_cost": _at_equal_cost(list(lines.values()), spend),
    }


def _at_equal_cost(lines: list[Line], spend: float | None) -> dict[str, Any] | None:
    """Each line's last point within the budget."""
    points = [point for line in lines for point in line.points.values()]
    measure = next((name for name in ("cost", "tokens") if all(point.each(name) for point in points)), None)
    if len(lines) < 2 or not measure:
        return None
    budget = spend or _usual_budget(lines, measure)
    within = {
        line.name: line.points[max(ks)]
        for line in lines
        if (ks := [k for k, point in line.points.items() if (point.each(measure) or 0) <= budget * (1 + 1e-9)])
    }
    keys = sorted(set.intersection(*(set(point.scores) for point in within.values()))) if within else []
    means = {name: [fmean(point.scores[key]) for key in keys] for name, point in within.items()}
    ranked = sorted(
        means if keys else (), key=lambda name: (-round(fmean(means[name]), 12), within[name].each(measure))
    )
    tests = {pair: _difference(within, means, keys, *pair) for pair in combinations(ranked, 2)}
    adjusted = dict(
        zip(tests, holm([test.clustered_p_value or test.p_value or 0.0 for test in tests.values()]), strict=True)
    )
    with_feedback = {line.name for line in lines if line.uses_feedback}
    amount = display.dollars(budget) if measure == "cost" else f"{display.count(round(budget))} tokens"

    def verdict(names: list[str]) -> str:
        best, runner_up = names[:2]
        test, p_value = tests[best, runner_up], adjusted[best, runner_up]
        scores = [f"{name} with {within[name].attempts} ({display.percent(fmean(means[name]))})" for name in names[:2]]
        if abs(test.difference or 0) <= TIE:
            return f"{scores[0]} and {scores[1]} are level."
        is_real = "The difference is real" if p_value < LEVEL else "The difference may be chance"
        return f"{scores[0]} is best, ahead of {scores[1]}. {is_real} (p = {p_value:.2g})."

    said = [
        f"At no more than {amount} a rollout, "
        + (verdict(ranked) if len(ranked) > 1 else "there are not two to compare.")
    ]
    if len(ranked) > 1 and ranked[0] in with_feedback:
        said.append(f"But {ranked[0]} uses the grader's feedback.")
        if len(blind := [name for name in ranked if name not in with_feedback]) > 1:
            said.append(f"Of those that do not, {verdict(blind)}")
    return {
        "measure": measure,
        "budget": budget,
        "scenarios": len(keys),
        "ranking": [
            {
                "name": name,
                "uses_feedback": name in with_feedback,
                "mean": fmean(means[name]),
                "p_value": adjusted.get((ranked[0], name)),
            }
            | {"run": within[name].run, "attempts": within[name].attempts, "spent": within[name].each(measure)}
            for name in ranked
        ],
        "is_real": adjusted[ranked[0], ranked[1]] < LEVEL if len(ranked) > 1 else None,
        "statement": " ".join(said),
    }


def _usual_budget(lines: list[Line], measure: str) -> float:
    """What the cheapest strategy spent in full, or more if another needs it to differ from a single attempt."""
    full = [line.points[max(line.points)].each(measure) or 0 for line in lines if max(line.points) > 1]
    needed = [min(full, default=0)]
    for line in lines:
        least = 3 if line.name.startswith("majority") else 2  # two votes are a tie, which the first attempt wins
        k = min((k for k in line.points if k >= least), default=max(line.points))
        needed.append(line.points[k].each(measure) or 0)
    return max(needed)


def _difference(within: dict[str, Point], means: dict[str, list[float]], keys: list[str], a: str, b: str) -> Any:
    clusters = [within[a].clusters[key] or None for key in keys]
    return paired(
        [x - y for x, y in zip(means[a], means[b], strict=True)], clusters if len(set(clusters)) > 1 else None
    )
