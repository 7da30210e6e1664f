"""A plain row's output: one reply, a conversation, or a list that holds several samples."""

import re
from typing import Any

from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.traces.capture import NO_REPLY
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.loose import as_dict, dig
from evalhub.engine.formats.traces.messages import read_conversation
from evalhub.engine.formats.values import scalar_text

_LISTS = ("outputs", "responses", "completions", "predictions", "generations", "model_outputs")
OUTPUTS = (
    *("output", "response", "completion", "prediction", "model_output", "model_answer", "actual_output", "actual"),
    *("generated_text", "generated_answer", "generation", "model_response", "predicted_answer", *_LISTS),
)
"""The names of an output's column, in order of preference."""
_LISTED = re.compile(r"\[.*\]|(?:[^, ]+, ){2,}[^, ]+|\d+, \d+")
_TEXT_KEYS = ("text", "generated_text")


def samples_in(fields: dict[str, Any], column: str, target: Any) -> list[Any]:
    """Each sample's output. A list is several, unless it is a conversation or a structured reply, such as calls.

    A cell that spells a list may be what the model wrote, so it counts as one only under a plural name.
    """
    said = structure_in(fields.get(column)) if column in _LISTS else fields.get(column)
    if not isinstance(said, list) or "role" in as_dict(dig(said, 0)):
        return [said]
    if not said:
        return [said if fields.get("tools") or isinstance(target, list) else None]
    if column not in _LISTS and isinstance(target, str) and _LISTED.fullmatch(target) and "," not in str(said[0]):
        return [said]  # the task's answer is a list
    items = [_unwrapped(item) for item in said]
    if all(item is None or isinstance(item, str) or "role" in as_dict(dig(item, 0)) for item in items):
        return items
    are_scalars = not any(isinstance(item, dict | list) for item in items)
    return items if column in _LISTS or (are_scalars and not isinstance(target, list)) else [said]


def _unwrapped(item: Any) -> Any:
    """The reply in an API's choice, or in a pipeline's result."""
    if "role" in as_dict(message := dig(item, "message")):
        return [message]
    return next((text for key in _TEXT_KEYS if isinstance(text := dig(item, key), str) and "type" not in item), item)


def add_output(talk: Conversation, said: Any) -> None:
    """An empty text is an empty reply. A null, or the NaN that pandas writes for one, is a reply that is missing."""
    if said is None or said != said:
        talk.reply(Message("assistant"), {"not_captured": NO_REPLY})
    elif "role" in as_dict(dig(said, 0) or said):
        talk.follow(read_conversation(said, "assistant"))
    else:
        talk.reply(Message("assistant", as_text(said) if isinstance(said, dict | list) else scalar_text(said)))
