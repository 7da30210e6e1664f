"""A run's rewards and advantages, group by group. It reads no event."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet

from evalhub.engine.core.errors import ConflictError
from evalhub.engine.training.advantages import advantages, deviation, teaches
from evalhub.engine.training.shaping import Effort
from evalhub.operations.training import (
    GROUP_KINDS,
    CreditQuery,
    GetSignal,
    GroupMember,
    RewardGrading,
    RewardQuery,
    SampleGroup,
    Signal,
)
from runs.jobs.caller import Caller
from runs.models import Grading, Rollout, Run, Score
from runs.results.lookup import find_grading, find_run
from runs.results.rollouts import marks_in, pass_mark

REWARD = "reward"
"""The name of the scores that a training step was trained on."""


@dataclass(slots=True)
class RolloutReward:
    """A rollout with its score and its reward."""

    id: int
    row: int
    scenario: str
    sample: int
    tokens: int | None
    score: float | None
    reward: float | None
    passed: bool


class Rewarder:
    """Works out the rewards of a run's rollouts from their stored scores, as a query weights and penalises them."""

    def __init__(self, run: Run, query: RewardQuery) -> None:
        self.run, self.query = run, query
        if not (grading := find_grading(run, query.grading)) or grading.purpose:
            raise ConflictError(f"Run {run.pk} has no grading to take rewards from, other than an audit's. Grade it.")
        self.grading: Grading = grading
        self.weights = {find_grading(run, id_) or grading: w for id_, w in query.read_weights(query.weights).items()}
        if not self.weights:
            trained = None if query.grading else run.gradings.filter(scorer=REWARD, run__training__isnull=False).first()
            self.weights = {trained or grading: 1.0}

    def groups(self, rollouts: QuerySet[Rollout] | None = None) -> Iterator[list[RolloutReward]]:
        """Each scenario's rollouts with their rewards, in suite order."""
        rollouts = (self.run.rollouts.all() if rollouts is None else rollouts).filter(parent=None)
        gradings = list(dict.fromkeys([self.grading, *self.weights]))
        for n, grading in enumerate(gradings):
            own = FilteredRelation("scores", condition=Q(scores__grading=grading.pk))
            rollouts = rollouts.alias(**{f"under{n}": own}).annotate(**{f"score{n}": F(f"under{n}__value")})
        columns = ("id", "row", "row__name", "sample", "output_tokens", "reasoning_tokens", "model_calls")
        scores = (f"score{n}" for n in range(len(gradings)))
        found = rollouts.order_by("row__position", "sample").values_list(*columns, *scores)
        for _, group in groupby(found.iterator(2000), lambda values: values[1]):
            yield [
                self.rewarded(values[:4], Effort(*values[4:7]), dict(zip(gradings, values[7:], strict=True)))
                for values in group
            ]

    def first_tries(self, groups: list[list[RolloutReward]]) -> list[list[RolloutReward]]:
        """The groups with each rollout of a strategy replaced by its first attempt, which has its own score."""
        ids = [each.id for group in groups for each in group]
        if not (firsts := {step.parent_id: step for step in Rollout.objects.filter(parent__in=ids, step=1)}):
            return groups
        gradings = {each.pk: each for each in (self.grading, *self.weights)}
        scores: dict[int, dict[Any, float | None]] = defaultdict(lambda: dict.fromkeys(gradings.values()))
        for score in Score.objects.filter(grading__in=gradings, rollout__in=firsts):
            if mark := marks_in(score.steps).get(1):
                scores[score.rollout_id][gradings[score.grading_id]] = mark.value

        def first(whole: RolloutReward) -> RolloutReward:
            if not (step := firsts.get(whole.id)):
                return whole
            effort = Effort(step.output_tokens, step.reasoning_tokens, step.model_calls)
            return self.rewarded((step.pk, whole.row, whole.scenario, whole.sample), effort, scores[whole.id])

        return [list(map(first, group)) for group in groups]

    def rewarded(self, about: tuple[int, int, str, int], effort: Effort, scores: dict[Grading, Any]) -> RolloutReward:
        score = scores[self.grading]
        reward = self.query.reward(((weight, scores[each]) for each, weight in self.weights.items()), effort)
        passed = score is not None and score >= pass_mark(self.grading)
        return RolloutReward(*about, effort.tokens, score, reward, passed)

    def run_deviation(self, query: CreditQuery) -> float:
        return deviation(each.reward for group in self.groups() for each in group) if query.scale == "batch" else 0.0


def kind_of(group: list[RolloutReward]) -> str:
    scored = [each for each in group if each.reward is not None]
    if len(scored) < 2:
        return "too_few"
    if teaches([each.reward for each in scored]):
        return "teaches"
    if all(each.passed for each in scored):
        return "all_pass"
    return "all_equal" if any(each.passed for each in scored) else "all_fail"


def signal_report(request: GetSignal, caller: Caller) -> Signal:
    rewarder = Rewarder(find_run(request.run), request)
    kinds, listed, unscored, matched = Counter[str](), [], 0, 0
    spread = rewarder.run_deviation(request)
    for group in rewarder.groups():
        kinds[kind := kind_of(group)] += 1
        unscored += sum(each.reward is None for each in group)
        if request.kind in (None, kind):
            if request.offset <= matched < request.offset + request.limit:
                listed.append(_group(group, kind, advantages([e.reward for e in group], request.scale, spread)))
            matched += 1
    return Signal(
        run=request.run,
        grading=rewarder.grading.pk,
        reward=[RewardGrading(grading=each.pk, name=str(each), weight=w) for each, w in rewarder.weights.items()],
        scenarios=kinds.total(),
        kinds={kind: kinds[kind] for kind in GROUP_KINDS},
        unscored=unscored,
        count=matched,
        groups=listed,
    )


def _group(group: list[RolloutReward], kind: str, own: list[float]) -> SampleGroup:
    known = [each.reward for each in group if each.reward is not None]
    return SampleGroup(
        scenario=group[0].scenario,
        kind=kind,
        mean=sum(known) / len(known) if known else None,
        deviation=deviation(known) if len(known) > 1 else None,
        rollouts=[GroupMember.of(each, advantage=advantage) for each, advantage in zip(group, own, strict=True)],
    )
