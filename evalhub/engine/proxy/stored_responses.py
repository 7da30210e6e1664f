"""A rollout's earlier responses, which a later request may name by `previous_response_id` or by an item's id."""

from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message
from evalhub.engine.proxy.fields import Json, quoted

_WAY_OUT = "Only this rollout's own are kept, unless they were made with store: false."


class StoredResponses:
    """Each message is held once, however many of the conversations repeat it."""

    def __init__(self) -> None:
        self._conversations: dict[str, tuple[list[Message], list[Json]]] = {}
        self._items: dict[str, Json] = {}
        self._messages: dict[tuple[Any, ...], Message] = {}

    def add(self, response_id: str, sent: list[Message], output: list[Json]) -> None:
        self._conversations[response_id] = [self._messages.setdefault(_key(each), each) for each in sent], output
        self._items |= {item["id"]: item for item in output}

    def conversation(self, response_id: str) -> tuple[list[Message], list[Json]]:
        """The messages that a response was sent, without its `instructions`, and the items of its output."""
        if response_id not in self._conversations:
            raise InputError(f"There is no previous response with the id {quoted(response_id)}. {_WAY_OUT}")
        return self._conversations[response_id]

    def item(self, item_id: str) -> Json:
        if item_id not in self._items:
            raise InputError(f"There is no item with the id {quoted(item_id)}. {_WAY_OUT}")
        return self._items[item_id]


def _key(message: Message) -> tuple[Any, ...]:
    parts = [part if isinstance(part, str) else (part.source,) for part in message.parts]
    calls = [(call.id, call.name, call.arguments) for call in message.tool_calls]
    return message.role, message.tool_call_id, message.reasoning, *parts, *calls
