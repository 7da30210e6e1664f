"""Compares a reply's tool calls with the expected ones, in any order."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.messages import ToolCall
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.grading.answers import same_json, structured
from evalhub.engine.grading.grader import Grader, Result, failed, passed
from evalhub.engine.grading.matching import best_matching
from evalhub.engine.grading.reading.calls import written_calls
from evalhub.engine.grading.reading.reply import own_part

Arguments = dict[str, Any]
OPTIONAL = ""


@dataclass(frozen=True)
class Expected:
    name: str
    accepted: dict[str, list[Any]]
    """Each argument's accepted values."""
    lenient: bool
    """BFCL's conventions: "" makes an argument optional, objects nest the same way, and text is compared loosely."""

    def objection(self, given: Arguments) -> str:
        """What is wrong with these arguments, or ""."""
        if extra := given.keys() - self.accepted.keys():
            return f'"{min(extra)}" is not expected'
        for name, values in self.accepted.items():
            if name not in given:
                if not (self.lenient and OPTIONAL in values):
                    return f'"{name}" is missing'
            elif not any(self._matches(given[name], value) for value in values):
                wanted = " or ".join(_shown(value) for value in values if value != OPTIONAL) or "left out"
                return f'"{name}" is {_shown(given[name])}, not {wanted}'
        return ""

    def _matches(self, given: Any, value: Any) -> bool:
        if self.lenient and isinstance(given, str) and isinstance(value, str):
            return _loosely(given) == _loosely(value)
        if self.lenient and isinstance(given, list) and isinstance(value, list):
            return len(given) == len(value) and all(map(self._matches, given, value))
        if self.lenient and isinstance(given, dict) and isinstance(value, dict):
            nested = {key: item if isinstance(item, list) else [item] for key, item in value.items()}
            return not Expected(self.name, nested, lenient=True).objection(given)
        return same_json(given, value)


class FunctionCall(Grader):
    """The reply calls the target's tools with the target's arguments, in any order."""

    reads_answers = True

    def expect(self, row: Row) -> list[Expected]:
        target = structured(row.scenario.target)
        try:
            return [_expected(call) for call in (target if isinstance(target, list) else [target])]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError('should be a list of calls, like [{"name": "find", "arguments": {"id": 7}}]') from None

    def answer_in(self, transcript: Transcript) -> str | None:
        try:
            calls = [json.dumps([call.name, call.parse_arguments()], sort_keys=True) for call in _calls(transcript)]
        except ValueError:
            return None
        return "\n".join(sorted(calls)) or "no call"

    async def grade(self, expected: list[Expected], transcript: Transcript) -> Result:
        try:
            given = [(call.name, call.parse_arguments()) for call in _calls(transcript)]
        except ValueError as error:
            return failed("bad_format", f"Bad format: {error}.")
        if expected and not given:
            return failed("bad_format", "Bad format: the reply makes no tool call that can be read.")
        names, wanted = [name for name, _ in given], [call.name for call in expected]
        if Counter(names) != Counter(wanted):
            return failed("wrong_tool", f"Wrong tool: called {', '.join(names)}, not {', '.join(wanted) or 'none'}.")
        if unmatched := _unmatched(expected, given):
            call, arguments = unmatched
            return failed("wrong_parameter", f"Wrong parameter: in {call.name}, {call.objection(arguments)}.")
        return passed(f"Called {', '.join(names) or 'no tool'}, as expected.")


def _expected(call: dict[str, Any]) -> Expected:
    call = call["function"] if isinstance(call.get("function"), dict) and "name" in call["function"] else call
    if isinstance(call.get("name"), str):
        arguments = structured(call.get("arguments", call.get("parameters")) or {})
        return Expected(call["name"], {key: [value] for key, value in arguments.items()}, lenient=False)
    ((name, accepted),) = call.items()
    if not all(isinstance(values, list) for values in accepted.values()):
        raise ValueError(name)
    return Expected(name, accepted, lenient=True)


def _calls(transcript: Transcript) -> list[ToolCall]:
    return transcript.final_calls or written_calls(own_part(transcript.output, transcript.question))


def _unmatched(expected: list[Expected], given: list[tuple[str, Arguments]]) -> tuple[Expected, Arguments] | None:
    """An expected call that the best pairing leaves over, with the arguments of a spare call of its name."""
    fits = [
        [index for index, (name, arguments) in enumerate(given) if name == call.name and not call.objection(arguments)]
        for call in expected
    ]
    paired = best_matching(fits)
    if None not in paired:
        return None
    call = expected[paired.index(None)]
    spare = (arguments for index, (name, arguments) in enumerate(given) if name == call.name and index not in paired)
    return call, next(spare)


def _loosely(text: str) -> str:
    # Punctuation between digits is kept, or 1.5 would equal 15.
    return re.sub(r"\s|(?<!\d)[,./_*^]|[,./_*^-](?!\d)", "", text).casefold().replace("'", '"')


def _shown(value: Any) -> str:
    return shorten(f'"{value}"' if isinstance(value, str) else as_text(value) or "null", 80)
