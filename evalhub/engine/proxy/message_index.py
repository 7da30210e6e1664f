"""Finds the event that already holds a message of an agent's request, so that each message is stored once."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import chain

from evalhub.engine.core.credentials import without_keys
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import digest, maybe_json

Key = bytes
"""A hash of what a message says, whichever wire format it came back in."""


def gist_of(reply: Message) -> Hashable:
    """What identifies a reply that an agent sends back with other arguments or without its reasoning."""
    return tuple(call.id for call in reply.tool_calls) or reply.content.strip()


class MessageIndex:
    def __init__(self) -> None:
        self.messages: dict[int, Message] = {}
        """The message of each event, by its number."""
        self._keys: dict[int, Key] = {}
        self._read: dict[Hashable, tuple[Key, Message]] = {}
        self._seqs: dict[Key, list[int]] = defaultdict(list)
        self._following: dict[tuple[int, Key], int] = {}

    def read(self, message: Message) -> tuple[Key, Message]:
        """A message's key, and the message with any API key of this process blanked out. Each is worked out once."""
        calls = [(call.id, call.name, call.arguments) for call in message.tool_calls]
        exact = (message.role, message.tool_call_id, message.is_error, *calls, None, *message.parts)
        if not (found := self._read.get(exact)):
            blanked = replace(message, parts=[without_keys(p) if isinstance(p, str) else p for p in message.parts])
            text = "".join(part if isinstance(part, str) else f"\0{part.digest}" for part in blanked.parts)
            called = [(id_, name, maybe_json(arguments or "{}")) for id_, name, arguments in calls]
            said = [message.role, message.tool_call_id, called, text.strip() if message.role == "assistant" else text]
            found = self._read[exact] = bytes.fromhex(digest(said)), blanked
        return found

    def add(self, seq: int, message: Message, after: int = 0) -> None:
        """Index an event's message. `after` is the event that it follows in its conversation."""
        self.messages[seq], self._keys[seq] = message, (key := self.read(message)[0])
        self._seqs[key].append(seq)
        self._following[after, key] = seq

    def find(self, key: Key, after: int, taken: set[int]) -> int | None:
        """The event with this message that best follows `after`, among those that the request has not used yet.

        Equal messages, such as a repeated "continue", are told apart by their places, which keeps ranges whole.
        """
        if (seq := self._following.get((after, key))) and seq not in taken:
            return seq
        seqs = self._seqs.get(key, [])
        later = bisect_right(seqs, after)
        found = next((seq for seq in chain(seqs[later:], reversed(seqs[:later])) if seq not in taken), None)
        if found:
            self._following[after, key] = found
        return found

    def digest_of(self, seqs: list[int], settings: str) -> str:
        """A hash of a request, which is the same when an agent that was started again makes it."""
        return hashlib.sha256(b"".join([*map(self._keys.__getitem__, seqs), settings.encode()])).hexdigest()[:32]
