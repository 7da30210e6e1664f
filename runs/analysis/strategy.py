"""What a run's strategy did: its curve, and the figures that its paper reports."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import pairwise
from statistics import pvariance
from typing import Any

from evalhub.display import strategy_name
from evalhub.engine.core.errors import InputError
from evalhub.engine.rollouts.steps import ATTEMPT, DIVERGENCE, HINTED, REFLECTION, REVISION
from evalhub.engine.stats.estimate import estimate
from evalhub.operations.strategies import (
    DerivedRubrics,
    GetStrategyReport,
    MistakeChange,
    PartialHistory,
    Reflection,
    RolloutExample,
    StrategyFigure,
    StrategyReport,
)
from evalhub.operations.summaries import Score
from runs.analysis.curves import curves_of, in_order
from runs.analysis.step_trees import StepNode, StepTree, trees_of
from runs.jobs.caller import Caller
from runs.models import Run
from runs.results.coverage import score_part
from runs.results.lookup import run_and_grading
from runs.results.rollouts import pass_mark
from runs.results.transcripts import load_transcripts

SHOWN, EXAMPLES = 20, 8
FIGURES = {
    "departs": "Departs from the majority",
    "right_alone": "Right where every attempt was wrong",
    "first_try": "Passes on the first try",
    "second_try": "Passes within two tries",
    "recovered": "Passes on the second try, after failing the first",
    "corrected": "Steps that turned a fail into a pass",
    "spoiled": "Steps that turned a pass into a fail",
    "stuck": "Every attempt without a hint failed",
    "hinted": "Hinted attempts that pass",
    "solved_with_hint": "Solved by some hinted attempt, where a hint was given",
}


class FigureCounter:
    """Counts a strategy's figures, one rollout at a time."""

    def __init__(self, strategy: str, threshold: float, knows_right: bool) -> None:
        self.strategy, self.threshold, self.knows_right = strategy, threshold, knows_right
        self.shares: dict[str, dict[tuple[int, str], list[float]]] = defaultdict(lambda: defaultdict(list))
        self.examples: dict[str, dict[int, str]] = defaultdict(dict)
        self.before, self.after = Counter[str](), Counter[str]()
        self.reflections: list[tuple[StepTree, StepNode]] = []

    def passed(self, node: StepNode | None) -> bool | None:
        score = node.score.value if node and self.knows_right else None
        return None if score is None else score >= self.threshold

    def count(self, name: str, tree: StepTree, outcome: bool | None) -> None:
        if outcome is not None:
            self.shares[name][tree.row, tree.cluster].append(outcome)
        if outcome and len(self.examples[name]) < EXAMPLES:
            self.examples[name][tree.id] = tree.name

    def add(self, tree: StepTree) -> None:
        picks = [tree.pick(k) for k in sorted(tree.facts.picks)]
        passes = list(map(self.passed, picks))
        if self.strategy == "synthesis":
            self.count("departs", tree, tree.facts.departs)
            if all(self.passed(node) is False for node in tree.having(ATTEMPT)) and passes:
                self.count("right_alone", tree, passes[-1])
        elif self.strategy in ("retry", "reflect") and len(passes) > 1 and None not in passes:
            self.count("first_try", tree, passes[0])
            self.count("second_try", tree, passes[0] or passes[1])
            self.count("recovered", tree, None if passes[0] else passes[1])
            for mistakes, node in ((self.before, picks[0]), (self.after, picks[-1])):
                mistakes.update([node.score.mistake or "failed"] if node and not self.passed(node) else [])
            if passes[-1] and picks[-1] and len(self.reflections) < SHOWN:
                self.reflections += [(tree, n) for n in tree.having(REFLECTION) if n.number in picks[-1].facts.after]
        elif self.strategy == "iterate" and None not in passes:
            for old, new in pairwise(passes):
                self.count("corrected", tree, bool(new and not old))
                self.count("spoiled", tree, bool(old and not new))
        elif self.strategy == "guided":
            self.count("stuck", tree, tree.facts.stuck)
            hinted = [self.passed(node) for node in tree.having(HINTED)]
            for outcome in hinted:
                self.count("hinted", tree, outcome)
            self.count("solved_with_hint", tree, any(hinted) if hinted and None not in hinted else None)

    def figures(self) -> dict[str, StrategyFigure]:
        return {
            name: StrategyFigure(
                title=title,
                count=int(sum(map(sum, groups.values()))),
                of=sum(map(len, groups.values())),
                examples=[RolloutExample(rollout=id_, scenario=row) for id_, row in self.examples[name].items()],
                share=Score.of(estimate(list(groups.values()), [cluster or None for _, cluster in groups])),
            )
            for name, title in FIGURES.items()
            if (groups := self.shares.get(name))
        }


def settings_with_strategy(run: Run) -> dict[str, Any]:
    if run.source or not (settings := json.loads(run.settings)).get("attempts"):
        raise InputError(f"Run {run.pk} has no strategy: each of its rollouts is one attempt.")
    return dict(settings)


def strategy_report(request: GetStrategyReport, caller: Caller) -> StrategyReport:
    run, grading = run_and_grading(request)
    settings, knows_right = settings_with_strategy(run), bool(grading and not grading.is_reference_free)
    counter, steps, reused = FigureCounter(settings["strategy"], pass_mark(grading), knows_right), 0, 0
    drafts: list[str] = []
    for tree in trees_of(run, grading):
        counter.add(tree)
        steps += len(tree.nodes)
        reused += sum(node.facts.reused is not None for node in tree.nodes.values())
        drafts += filter(None, [tree.facts.rubric])
    own, best = curves_of(run, grading) if knows_right else ({}, {})
    figures, texts = counter.figures(), load_transcripts([node.id for _, node in counter.reflections])
    return StrategyReport(
        strategy=strategy_name(settings),
        attempts=settings["attempts"],
        uses_feedback=bool(settings.get("uses_feedback")),
        reference_free=bool(grading and grading.is_reference_free),
        steps=steps,
        reused=reused,
        points=in_order(own),
        ceiling=in_order(best),
        covers=next((score_part(run, len(p.scores), sum(map(len, p.scores.values()))) for p in own.values()), None),
        figures=figures,
        net_corrections=figures["corrected"].count - figures["spoiled"].count if "spoiled" in figures else None,
        mistakes=[
            MistakeChange(kind=kind, before=counter.before[kind], after=counter.after[kind])
            for kind in sorted(counter.before | counter.after)
        ],
        reflections=[
            Reflection(rollout=tree.id, scenario=tree.name, text=texts[node.id].output)
            for tree, node in counter.reflections
        ],
        buffer=buffer_of(trees_of(run, grading), SHOWN) if settings["strategy"] == "iterate" else [],
        drafts=DerivedRubrics(count=len(drafts), first=drafts[:SHOWN]),
    )


def buffer_of(trees: Iterable[StepTree], size: int) -> list[PartialHistory]:
    """The partial histories whose continuations' rewards vary most. One whose rewards are all equal teaches nothing."""
    return nlargest(size, (each for tree in trees for each in _histories(tree)), key=lambda each: each.variance)


def _histories(tree: StepTree) -> Iterator[PartialHistory]:
    later = tree.having(REVISION, DIVERGENCE)
    for k in sorted(tree.facts.picks):
        if history := tree.pick(k):
            group = [node for node in later if history.number in node.facts.after]
            if len(group) < 2:  # it was not branched, so the later steps stand in
                group = [node for node in later if node.facts.needed_from > k]
            rewards = [node.score.value for node in group if node.score.value is not None]
            if len(set(rewards)) > 1:
                yield PartialHistory.of(
                    history,
                    rollout=history.id,
                    scenario=tree.name,
                    step=k,
                    rewards=rewards,
                    variance=pvariance(rewards),
                )
