"""Rewards for a trainer's own completions, which no run has stored."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import Field

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.options import Options
from evalhub.engine.core.reasoning import split_thinking
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, clean
from evalhub.engine.formats.read_options import FOUND_FIELDS, NONE, ReadOptions
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.grading.asking import Memory
from evalhub.engine.grading.scorer import Scorer
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.training.shaping import Effort, Shaping

# The trainer wrote the prompt, so nothing is added to it, and its targets are not turned into our letters.
_AS_PROMPTED = ReadOptions(columns=dict.fromkeys(FOUND_FIELDS, NONE))


class Rewarded(NamedTuple):
    reward: float | None
    reason: str
    """Why the completion has its score, or has none."""


class _Counts(Options):
    tokens: int | None = Field(None, ge=0, le=10**9)
    thinking: int | None = Field(None, ge=0, le=10**9)


async def reward_for(
    item: Mapping[str, Any], scorer: Scorer, criteria: Sequence[Criterion] | None, shaping: Shaping
) -> Rewarded:
    """The reward of an item: a `prompt`, a `completion`, a suite row's columns, and `tokens` and `thinking` counts.

    With neither a grader nor `criteria`, it is graded by its own `rubric` column.
    """
    try:
        row = _row_of(json.dumps([_columns(item)], default=str))
        transcript, counts = _transcript(row, item.get("completion")), _counts(item, shaping)
        if grader := scorer.grader:
            if grader.needs_target and row.scenario.target is None:
                raise InputError('It has no target. Name its column "target", "answer" or "ground_truth".')
            grader.expect(row)
        if grader or criteria is not None:
            marked = await scorer.score(row, transcript, criteria or (), Memory())
        else:
            marked = await scorer.by_own_rubric(row, transcript)
    except InputError as error:
        return Rewarded(None, str(error))
    except ValueError as error:
        return Rewarded(None, f"The target or the completion {str(error).rstrip('.')}.")
    reward = shaping.reward([(1.0, marked.value)], Effort(counts.tokens, counts.thinking, Effort.of(transcript).turns))
    if reward is None:
        return Rewarded(None, marked.error or 'A penalty needs a count of its "tokens" or its "thinking".')
    return Rewarded(reward, " ".join(each.reason for each in marked.decisions if not each.turn))


def _counts(item: Mapping[str, Any], shaping: Shaping) -> _Counts:
    wanted = {"tokens": shaping.length_penalty, "thinking": shaping.thinking_penalty}
    return _Counts.parse({name: item[name] for name in wanted if wanted[name] and item.get(name) not in (None, "")})


def _columns(item: Mapping[str, Any]) -> dict[str, Any]:
    others = {name: value for name, value in item.items() if name not in ("prompt", "completion", "input")}
    return others | {"input": item.get("prompt")}


@lru_cache(256)
def _row_of(document: str) -> Row:
    return read_suite(Source("the item", document.encode()), _AS_PROMPTED).rows[0]


def _transcript(row: Row, completion: Any) -> Transcript:
    completion = as_text(completion) if isinstance(completion, int | float) else completion
    if not isinstance(completion, str | list):
        raise InputError('Its "completion" should be text, or a list of messages.')
    said = read_conversation(clean(completion), "assistant") if completion else [Message("assistant")]
    conversation = Conversation()
    for message in row.scenario.input:
        conversation.tell(message)
    conversation.follow(_parsed(said, row.scenario.tools))
    return Transcript(conversation.events)


def _parsed(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Message]:
    """The messages with their thinking and tool calls split off, for a trainer that leaves them in the text."""
    parsed = []
    for number, message in enumerate(messages):
        if message.role == "assistant":
            reasoning, text = split_thinking(message.content)
            text, calls = read_calls(text, f"call_{number}", tools) if tools else (text, [])
            message = message.with_text(
                text, reasoning=message.reasoning or reasoning, tool_calls=message.tool_calls or calls
            )
        parsed.append(message)
    return parsed
