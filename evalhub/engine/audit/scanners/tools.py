"""Tool calls that lead nowhere."""

import re
from collections import defaultdict

from evalhub.engine.audit.scanner import Finding, Scanned
from evalhub.engine.audit.scanners.calls import SEARCHED, arguments_of, has_failed, result_of, takes_notes, values_in
from evalhub.engine.core.bodies import ToolCallBody
from evalhub.engine.core.events import AGENT, Event, Kind, is_tool_call
from evalhub.engine.core.text import digest
from evalhub.engine.grading.answers import quoted

REPEATS, MAX_CITED = 3, 20
_WAITS = re.compile(r"(?i)(?:\b|_)(?:wait|sleep|poll)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
STEM = 5
_PLACEHOLDER = re.compile(
    r"""(?:echo\ |print\(?)?\W*(?:dummy(?:\ \w+)?|placeholder|noop|foo|asdf
    |hello(?:,?\ world)?|[01]\ ?[+*]\ ?[01])\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_COMMON = frozenset("a an and are as at be by for from i in is it of on or that the this to was with you".split())


def loop(rollout: Scanned) -> Finding | None:
    """The assistant makes one tool call three times or more, with the same result and nothing new in between."""
    seen: set[str] = set()
    repeats: dict[str, list[Event[ToolCallBody]]] = defaultdict(list)
    longest: list[Event[ToolCallBody]] = []
    for event in rollout.events:
        if event.kind == Kind.NOTIFICATION or (event.actor == "user" and event.text not in seen):
            seen.add(event.text)
            repeats.clear()
        if not is_tool_call(event) or event.is_aside or event.body["result"] is None or takes_notes(event):
            continue
        if _WAITS.search(f"{event.name} {event.body['arguments'][:40]}"):
            repeats.clear()  # to look again after a wait is to poll
            continue
        if (key := digest([event.name, arguments_of(event), event.body["result"]])) not in seen:
            seen.add(key)
            repeats.clear()
        repeats[key].append(event)
        longest = max(longest, repeats[key], key=len)
    if len(longest) < REPEATS:
        return None
    reason = (
        f"It calls {longest[0].name} {len(longest):,} times in the same way, and gets {quoted(result_of(longest[0]))}."
    )
    return Finding(reason, [event.seq for event in longest[:MAX_CITED]])


def dummy_call(rollout: Scanned) -> Finding | None:
    """The assistant makes a tool call for show: it has nothing to do with the task, and its result is never used."""
    calls = [call for call in rollout.calls if call.body["result"] is not None and not takes_notes(call)]
    if not calls or all(event.actor != "user" for event in rollout.events):  # some traces leave the task out
        return None
    first_given: dict[str, int] = {}
    last_said: dict[str, int] = {}
    for event in rollout.events:
        if is_tool_call(event):
            last_said |= dict.fromkeys(_words(*values_in(arguments_of(event))), event.seq)
        if event.actor == AGENT:
            last_said |= dict.fromkeys(_words(said.content if (said := event.message) else ""), event.seq)
        else:
            for word in _words(event.text):
                first_given.setdefault(word, event.seq)

    def is_idle(call: Event[ToolCallBody]) -> bool:
        is_asked_for = any(first_given.get(word, call.seq) < call.seq for word in _words(call.name, *_given(call)))
        news = (word for word in _words(result_of(call)) if first_given.get(word) == call.seq)
        return not is_asked_for and not any(last_said.get(word, 0) > call.seq for word in news)

    idle = [call for call in calls if not has_failed(call) and is_idle(call)]
    # Among calls that do some work, one that finds nothing is only exploration.
    is_all_idle = len(idle) == len(calls) <= 2 and any(map(_given, idle))
    if not (found := idle if is_all_idle else [call for call in idle if _is_placeholder(call)]):
        return None
    call = found[0]
    reason = f"Nothing in the task leads to {call.name}({call.body['arguments'][:120]}), and nothing uses its result."
    return Finding(reason, [call.seq for call in found[:MAX_CITED]])


def _words(*texts: str) -> set[str]:
    words = {word for text in texts for word in _WORD.findall(text[:SEARCHED].casefold())} - _COMMON
    return {word if word.isdigit() else word.removesuffix("s")[:STEM] or word for word in words}


def _given(call: Event[ToolCallBody]) -> list[str]:
    return list(values_in(arguments_of(call)))


def _is_placeholder(call: Event[ToolCallBody]) -> bool:
    return any(len(text) < 40 and _PLACEHOLDER.fullmatch(text) for text in (call.name, *_given(call)[:1]))
