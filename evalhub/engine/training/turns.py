"""Rewards for single turns: from rules on their tool calls, and from a rubric's criteria about each turn."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from evalhub.engine.core.bodies import ToolCallBody
from evalhub.engine.core.events import AGENT, SPOKEN, Event, Transcript, is_tool_call
from evalhub.engine.core.options import Options
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.checkers.text import Contains
from evalhub.engine.training.shaping import Weight


class TurnRules(Options):
    tool_reward: Weight = 0.2
    """For a turn, times the share of its tool calls that ran."""
    found_reward: Weight = 0.5
    """For the first turn with a tool result that holds the target."""
    rubric_reward: Weight = 1.0
    """For a turn, times its score on the criteria that are about each turn."""
    turn_weight: Weight = 1.0
    """The weight of the turns' advantages, beside the outcome's."""


class TurnVerdict(NamedTuple):
    turn: int
    """The event that opens the turn."""
    weight: float
    credit: float


def turn_rewards(
    transcript: Transcript, target: Any, verdicts: Iterable[TurnVerdict], rules: TurnRules
) -> dict[int, float | None]:
    """Each turn's reward, by the event that opens it. None for one that ran no tool and has no verdict."""
    answers: list[str] = []
    with suppress(ValueError):
        answers = alternatives(target)
    judged = defaultdict(list)
    for verdict in verdicts:
        judged[verdict.turn].append(verdict)
    rewards: dict[int, float | None] = {}
    for turn, calls in _calls_by_turn(transcript).items():
        parts = []
        if calls and (rules.tool_reward or rules.found_reward):
            results = [call.body["result"] or "" for call in calls if not call.is_error]
            parts.append(rules.tool_reward * len(results) / len(calls))
            if answers and any(Contains().found_in(answers, result) for result in results):
                parts.append(rules.found_reward)
                answers = []
        if (own := judged[turn]) and rules.rubric_reward:
            most = sum(max(each.weight, 0) for each in own) or sum(abs(each.weight) for each in own) or 1
            parts.append(rules.rubric_reward * sum(each.weight * each.credit for each in own) / most)
        rewards[turn] = sum(parts) if parts else None
    return rewards


def _calls_by_turn(transcript: Transcript) -> dict[int, list[Event[ToolCallBody]]]:
    """Each turn's tool calls that ran. An answer that is only handed in after the last reply is no turn."""
    turns: dict[int, list[Event[ToolCallBody]]] = {}
    calls: list[Event[ToolCallBody]] = []
    for event in transcript.events:
        if event.actor == AGENT and event.kind in SPOKEN and not (turns and event.name == "answer"):
            calls = turns[event.seq] = []
        elif is_tool_call(event) and not event.is_aside and event.body["result"] is not None:
            calls.append(event)
    return turns
