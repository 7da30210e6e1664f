"""One rollout's advantage in its group, and that of each of its turns."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from django.db.models import Sum
from pydantic import BaseModel, ConfigDict, ValidationError

from evalhub.engine.core.errors import ConflictError
from evalhub.engine.training.advantages import Scale, advantages, turn_advantages
from evalhub.engine.training.turns import TurnVerdict, turn_rewards
from evalhub.operations.training import CreditQuery
from runs.models import Rollout
from runs.results.rollouts import verdicts_on
from runs.results.transcripts import load_transcripts
from runs.training.signal import Rewarder

MAX_CALLS = 5000
"""In a group whose turns are compared."""


class TurnCredit(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)
    event: int
    reward: float | None
    advantage: float


class Credit(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)
    reward: float | None
    advantage: float
    turns: list[TurnCredit]
    """Empty where no turn in the group has a reward of its own, so that all have the rollout's advantage."""
    trained: bool = False
    """These are what a training step used. Turns that are not listed were not trained on."""


def credit_of(rollout: Rollout, query: CreditQuery) -> dict[str, Any]:
    if not query.model_dump(exclude_defaults=True):
        with suppress(ValidationError):
            return Credit.model_validate(rollout.facts).model_dump() | {"trained": True}
    if rollout.parent_id:
        raise ConflictError(f"Rollout {rollout.pk} is a strategy's step. Rollout {rollout.parent_id} is the sample.")
    rewarder = Rewarder(rollout.run, query)
    members = rollout.run.rollouts.filter(row=rollout.row_id, parent=None)
    [group] = rewarder.groups(members)
    ids, rewards = [each.id for each in group], [each.reward for each in group]
    own = ids.index(rollout.pk)
    advantage = advantages(rewards, query.scale, rewarder.run_deviation(query))[own]
    found: dict[str, Any] = {"reward": rewards[own], "advantage": advantage, "turns": [], "trained": False}
    verdicts, counts = defaultdict(list), members.aggregate(tools=Sum("tool_calls"), replies=Sum("model_calls"))
    if sum(counts.values()) > MAX_CALLS:
        return found
    on_turns = verdicts_on(ids, *(each.pk for each in rewarder.weights)).filter(turn__gt=0, reviewer="")
    for id_, turn, weight, value in on_turns.values_list("rollout", "turn", "criterion__weight", "value"):
        verdicts[id_].append(TurnVerdict(turn, weight, value or 0.0))
        if value is None:
            rewards[ids.index(id_)] = None
    if not verdicts and not counts["tools"]:
        return found
    target, transcripts = rollout.row.as_value().scenario.target, load_transcripts(ids)
    by_turn = [turn_rewards(transcripts[id_], target, verdicts[id_], query) for id_ in ids]
    if any(reward is not None for each in by_turn for reward in each.values()):
        scale: Scale = "none" if query.scale == "none" else "group"
        values = turn_advantages(rewards, [list(each.values()) for each in by_turn], query.turn_weight, scale)[own]
        turns = zip(by_turn[own].items(), values, strict=True)
        found["turns"] = [{"event": seq, "reward": reward, "advantage": value} for (seq, reward), value in turns]
    return found
