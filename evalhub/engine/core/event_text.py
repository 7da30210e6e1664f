"""The text of an event that search and "Find in trace" look in.

A change to what `full_text` gives for a stored event needs a migration that empties the word index and queues every
event again.
"""

from itertools import chain
from typing import Any

import orjson

from evalhub.engine.core.bodies import Body
from evalhub.engine.core.escapes import decoded, unescaped
from evalhub.engine.core.events import Event, is_model_call, is_spoken, is_tool_call
from evalhub.engine.core.images import without_base64
from evalhub.engine.core.messages import MessageDict

_PLAIN = {"role", "content"}
_DETAILS = ("error", "refusal", "span_events", "attributes")


def full_text(event: Event) -> str:
    """All the text of an event that its page shows."""
    details = [event.body.get(name) for name in _DETAILS if name in event.body]
    if is_spoken(event):
        message, inputs = event.body["message"], event.body.get("input_messages", ()) if is_model_call(event) else ()
        if message.keys() == _PLAIN and type(message["content"]) is str and not details and not inputs:
            return searchable(message["content"])
        parts = [*_said(message), *details, *map(_said, inputs)]
    elif is_tool_call(event):
        parts = [event.name, event.body.get("arguments"), event.body.get("result"), *details]
    else:
        parts = [event.name, event.body.get("text"), *details, _reported(event.body) if event.kind == "span" else None]
    return "\n".join(_texts(parts))


def searchable(text: str) -> str:
    r"""The text, followed by a decoded copy of each line that has escapes, so that `one\ntwo` has the word "two"."""
    text = without_base64(text)
    if "\\" not in text and "\x1b" not in text:
        return text
    text = unescaped(text)
    lines = (line for line in text.split("\n") if "\\" in line or "\x1b" in line)
    return "\n".join([text, *(plain for line in lines if (plain := decoded(line)) != line)])


def _said(message: MessageDict) -> list[Any]:
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    return [message.get("content"), message.get("reasoning"), *([c["name"], c.get("arguments")] for c in calls)]


def _reported(body: Body) -> list[Any]:
    """The texts of a task's changed files and tests, without the names of their fields."""
    found: list[Any] = [list(file.values()) for file in body.get("changes", ())]
    if report := body.get("verification"):
        found += report.get("step"), report.get("guards"), report.get("output")
        found += (list(test.values()) for test in report.get("tests", ()))
    return found


def _texts(values: list[Any]) -> list[str]:
    waiting, texts = values[::-1], []
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            if each:
                texts.append(searchable(each) if len(each) > 100 or "\\" in each or "\x1b" in each else each)
        elif isinstance(each, dict):
            waiting += chain.from_iterable(zip(reversed(each.values()), reversed(each), strict=True))
        elif isinstance(each, list | tuple):
            waiting += reversed(each)
        elif each is not None:
            texts.append(str(each))  # a number or a truth value
    return texts


def text_of(kind: str, name: str, body: str) -> str:
    """The `full_text` of a stored event, from its columns."""
    try:
        return full_text(Event(0, kind, "", orjson.loads(body), name))
    except (AttributeError, LookupError, TypeError, ValueError):  # one odd body from a bundle must not stop the queue
        return body
