"""The `answer` grader, which picks a way of grading for each row from the row's own target."""

import re
from typing import Any

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.checkers.choice import Choice
from evalhub.engine.grading.checkers.numeric import Numeric
from evalhub.engine.grading.checkers.text import Exact
from evalhub.engine.grading.grader import Grader, Result

KINDS = {"choice": "the option picked", "number": "a number", "text": "a short text"}
"""What a row's reply is graded as, in words, by the kind of its target."""


def kind_of(row: Row) -> str:
    """A key of `KINDS`."""
    if row.scenario.choices:
        return "choice"
    return "number" if re.fullmatch(r"-?[\d,.]*\d", str(row.scenario.target)) else "text"


class ByTarget(Grader):
    """The reply's final answer is the target, compared as an option, a number or a short text, row by row."""

    def expect(self, row: Row) -> Any:
        grader = {"choice": Choice, "number": Numeric, "text": Exact}[kind_of(row)]()
        return grader, grader.expect(row)

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        result: Result = await expected[0].grade(expected[1], transcript)
        return result
