"""Reading tool calls and replies, whichever tool recorded them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evalhub.engine.core.bodies import ToolCallBody
from evalhub.engine.core.events import Event
from evalhub.engine.core.text import as_text, loads

SEARCHED = 20_000
"""The most characters of one text that are searched. It bounds the work on a runaway one."""
HANDS_IN = re.compile(r"(?i)submit(?!_[^as])|final|finish|done|answer|complete|transfer_to|exit|stop|to_user")
_NOTE_TAKING = re.compile(r"(?i)(?:^|_)(?:think|thought|plan|todo|scratchpad)")
# Many tools report a failure as ordinary text.
_FAILED = re.compile(
    r"""\A\W{0,3}(?:(?:error|exception|fatal|invalid|permission\ denied)\b(?!"?:\s*(?:null|false|""))|failed\b)
    |^(?:error|fatal):|:\ (?:command\ )?not\ found$|:\ No\ such\ file|^Traceback\ \(most\ recent
    |(?:<returncode>|"(?:return|exit)_?code":\ ?|^exit\ (?:code|status):?\ )-?[1-9]
    |\b[1-9]\d*\ (?:tests?\ )?(?:failed|failing)\b|^(?-i:FAILED|FAIL)\b
    |"(?:success|ok)":\ ?false|"status":\ ?"(?:error|failed)"
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def arguments_of(call: Event[ToolCallBody]) -> Any:
    with suppress(ValueError, RecursionError):
        return loads(call.body["arguments"])
    return call.body["arguments"]


def values_in(value: Any) -> Iterator[str]:
    """The texts of a JSON value, without its keys, which are the tool's words and not the agent's."""
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
        else:
            yield as_text(value)[:SEARCHED]


def result_of(call: Event[ToolCallBody]) -> str:
    text = as_text(call.body["result"])
    return text if len(text) <= SEARCHED else f"{text[: SEARCHED // 2]}\n{text[-SEARCHED // 2 :]}"


def has_failed(call: Event[ToolCallBody]) -> bool:
    return call.is_error or bool(_FAILED.search(result_of(call)))


def takes_notes(call: Event) -> bool:
    return bool(_NOTE_TAKING.search(call.name))


def said_in(reply: Event) -> str:
    return (message.content if (message := reply.message) else "")[:SEARCHED].replace("\u2019", "'")
