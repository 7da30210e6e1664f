import json
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import json_values, quoted, same_json, structured, visible
from evalhub.engine.grading.grader import Grader, Result, failed, passed
from evalhub.engine.grading.reading.reply import own_part


class JsonValue(Grader):
    """The JSON in the reply equals the target, whatever the order of its keys."""

    reads_answers = True

    class Settings(Options):
        extra_keys: bool = False
        """Allow keys that the target does not have."""

    def expect(self, row: Row) -> Any:
        return structured(row.scenario.target)

    def answer_in(self, transcript: Transcript) -> str | None:
        if not (values := list(json_values(_said(transcript)))):
            return None
        return json.dumps(max(reversed(values), key=lambda value: isinstance(value, dict)), sort_keys=True)

    async def alike(self, one: str, other: str) -> bool:
        return same_json(json.loads(one), json.loads(other))

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        reply = _said(transcript)
        try:
            values = [json.loads(reply.removeprefix("```json").strip("`"))]
        except (ValueError, RecursionError):
            # Prose has brackets of its own, as in "see [1]", so a value of the target's type is preferred.
            values = sorted(json_values(reply), key=lambda value: type(value) is type(expected))
        if not values:
            return failed("bad_format", "The reply holds no valid JSON.")
        if difference := self._difference(values[-1], expected, "$"):
            return failed("wrong_value", difference)
        return passed("The JSON equals the target.")

    def _difference(self, given: Any, expected: Any, path: str) -> str:
        if isinstance(given, dict) and isinstance(expected, dict):
            if missing := expected.keys() - given.keys():
                return f"{path}.{min(missing)} is missing."
            if (extra := given.keys() - expected.keys()) and not self.settings.extra_keys:
                return f"{path}.{min(extra)} is not in the target."
            parts = [(given[key], expected[key], f"{path}.{key}") for key in expected]
        elif isinstance(given, list) and isinstance(expected, list) and len(given) == len(expected):
            parts = [(given[index], item, f"{path}[{index}]") for index, item in enumerate(expected)]
        elif same_json(given, expected):
            return ""
        else:
            return f"{path} is {_shown(given)}, not {_shown(expected)}."
        return next(filter(None, (self._difference(*part) for part in parts)), "")


def _said(transcript: Transcript) -> str:
    return own_part(visible(transcript.output), transcript.question).strip()


def _shown(value: Any) -> str:
    return quoted(json.dumps(value, ensure_ascii=False))[1:-1]
