"""What a run's strategy did: its curve, and the figures that its paper reports."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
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
from runs.analysis.trials import Move, Trial, trials_of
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


class Report:
    """Counts a strategy's figures, one rollout at a time."""

    def __init__(self, strategy: str, mark: float, knows_right: bool) -> None:
        self.strategy, self.mark, self.knows_right = strategy, mark, knows_right
        self.shares: dict[str, dict[tuple[int, str], list[float]]] = defaultdict(lambda: defaultdict(list))
        self.examples: dict[str, dict[int, str]] = defaultdict(dict)
        self.before, self.after = Counter[str](), Counter[str]()
        self.reflections: list[tuple[Trial, Move]] = []

    def passed(self, move: Move | None) -> bool | None:
        return None if not self.knows_right or not move or move.mark.value is None else move.mark.value >= self.mark

    def count(self, name: str, trial: Trial, outcome: bool | None) -> None:
        if outcome is not None:
            self.shares[name][trial.row, trial.cluster].append(outcome)
        if outcome and len(self.examples[name]) < EXAMPLES:
            self.examples[name][trial.id] = trial.name

    def add(self, trial: Trial) -> None:
        picks = [trial.pick(k) for k in sorted(trial.facts.picks)]
        passes = list(map(self.passed, picks))
        if self.strategy == "synthesis":
            self.count("departs", trial, trial.facts.departs)
            if all(self.passed(move) is False for move in trial.having(ATTEMPT)) and passes:
                self.count("right_alone", trial, passes[-1])
        elif self.strategy in ("retry", "reflect") and len(passes) > 1 and None not in passes:
            self.count("first_try", trial, passes[0])
            self.count("second_try", trial, passes[0] or passes[1])
            self.count("recovered", trial, None if passes[0] else passes[1])
            for counter, move in ((self.before, picks[0]), (self.after, picks[-1])):
                counter.update([move.mark.mistake or "failed"] if move and not self.passed(move) else [])
            if passes[-1] and picks[-1] and len(self.reflections) < SHOWN:
                self.reflections += [(trial, m) for m in trial.having(REFLECTION) if m.number in picks[-1].facts.after]
        elif self.strategy == "iterate" and None not in passes:
            for old, new in zip(passes, passes[1:], strict=False):  # noqa: RUF007
                self.count("corrected", trial, bool(new and not old))
                self.count("spoiled", trial, bool(old and not new))
        elif self.strategy == "guided":
            self.count("stuck", trial, trial.facts.stuck)
            hinted = [self.passed(move) for move in trial.having(HINTED)]
            for outcome in hinted:
                self.count("hinted", trial, outcome)
            self.count("solved_with_hint", trial, any(hinted) if hinted and None not in hinted else None)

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
    report, steps, reused = Report(settings["strategy"], pass_mark(grading), knows_right), 0, 0
    drafts: list[str] = []
    for trial in trials_of(run, grading):
        report.add(trial)
        steps += len(trial.moves)
        reused += sum(move.facts.reused is not None for move in trial.moves.values())
        drafts += filter(None, [trial.facts.rubric])
    own, best = curves_of(run, grading) if knows_right else ({}, {})
    figures, texts = report.figures(), load_transcripts([move.id for _, move in report.reflections])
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
            MistakeChange(kind=kind, before=report.before[kind], after=report.after[kind])
            for kind in sorted(report.before | report.after)
        ],
        reflections=[Reflection(rollout=t.id, scenario=t.name, text=texts[m.id].output) for t, m in report.reflections],
        buffer=buffer_of(trials_of(run, grading), SHOWN) if settings["strategy"] == "iterate" else [],
        drafts=DerivedRubrics(count=len(drafts), first=drafts[:SHOWN]),
    )


def buffer_of(trials: Iterable[Trial], size: int) -> list[PartialHistory]:
    """The partial histories whose continuations' rewards vary most. One whose rewards are all equal teaches nothing."""
    return nlargest(size, (each for trial in trials for each in _histories(trial)), key=lambda each: each.variance)


def _histories(trial: Trial) -> Iterator[PartialHistory]:
    later = trial.having(REVISION, DIVERGENCE)
    for k in sorted(trial.facts.picks):
        if history := trial.pick(k):
            group = [move for move in later if history.number in move.facts.after]
            if len(group) < 2:  # it was not branched, so the later steps stand in
                group = [move for move in later if move.facts.needed_from > k]
            rewards = [move.mark.value for move in group if move.mark.value is not None]
            if len(set(rewards)) > 1:
                yield PartialHistory.of(
                    history,
                    rollout=history.id,
                    scenario=trial.name,
                    step=k,
                    rewards=rewards,
                    variance=pvariance(rewards),
                )
