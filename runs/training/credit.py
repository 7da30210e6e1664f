"""One rollout's advantage in its group, and that of each of its turns."""

from collections import defaultdict
from contextlib import suppress

from django.db.models import Sum
from pydantic import ValidationError

from evalhub.engine.core.errors import ConflictError
from evalhub.engine.training.advantages import Scale, advantages, turn_advantages
from evalhub.engine.training.turns import TurnVerdict, turn_rewards
from evalhub.operations.training import Credit, CreditQuery, GetCredit, TurnCredit
from runs.jobs.caller import Caller
from runs.models import Rollout
from runs.results.rollouts import find_rollout, verdicts_on
from runs.results.transcripts import load_transcripts
from runs.training.signal import Rewarder

MAX_CALLS = 5000
"""The most model and tool calls in a group whose turns are compared."""


def get_credit(request: GetCredit, caller: Caller) -> Credit:
    return credit_of(find_rollout(request.rollout), request.part(CreditQuery))


def credit_of(rollout: Rollout, query: CreditQuery) -> Credit:
    """A rollout's advantages. Where the query sets nothing, a training step's are those that it was trained on."""
    if not query.model_dump(exclude_defaults=True):
        with suppress(ValidationError):
            return Credit.model_validate(rollout.facts).model_copy(update={"trained": True})
    if rollout.parent_id:
        raise ConflictError(f"Rollout {rollout.pk} is a strategy's step. Rollout {rollout.parent_id} is the sample.")
    rewarder = Rewarder(rollout.run, query)
    members = rollout.run.rollouts.filter(row=rollout.row_id, parent=None)
    [group] = rewarder.groups(members)
    ids, rewards = [each.id for each in group], [each.reward for each in group]
    own = ids.index(rollout.pk)
    advantage = advantages(rewards, query.scale, rewarder.run_deviation(query))[own]
    found = Credit(reward=rewards[own], advantage=advantage, turns=[])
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
        found.turns = [TurnCredit(event=seq, reward=reward, advantage=value) for (seq, reward), value in turns]
    return found
