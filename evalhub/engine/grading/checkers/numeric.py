import re
from fractions import Fraction
from typing import NamedTuple

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.checkers.final_answer import FinalAnswerGrader, either
from evalhub.engine.grading.grader import Result, failed, passed
from evalhub.engine.grading.reading.markers import marked_passages
from evalhub.engine.grading.reading.number_forms import respelled, values_of
from evalhub.engine.grading.reading.numbers import TERM, Numbers, currency_in, unit_in
from evalhub.engine.grading.reading.reader import Reply
from evalhub.engine.grading.reading.reply import plain
from evalhub.engine.grading.reading.span import Reading, Span


class Target(NamedTuple):
    shown: str
    value: Fraction
    suffix: str
    """What follows the number, such as its unit."""
    unit: str = ""


def number_target(text: str) -> Target | None:
    """The number in a target, or None unless the text is one number, with a unit at most."""
    if re.fullmatch(r"-?[0-9]{1,100}", text):
        return Target(text, Fraction(int(text)), "")
    written = re.sub(r"^\+", "", respelled(plain(text[:500])).strip())
    if not (term := TERM.match(written)) or not re.fullmatch(r"[^\d=]{0,30}", suffix := written[term.end() :]):
        return None
    values = values_of(term[0], decimal_commas=None)
    shown, unit = written if unit_in(suffix) else term[0], unit_in(suffix) or currency_in(text[:500])
    return Target(text.strip() if unit and not suffix else shown, values[0], suffix, unit) if values else None


class Numeric(FinalAnswerGrader):
    """The reply's final number equals the target."""

    nothing_found = "The reply gives no single number."

    class Settings(Options):
        tolerance: float | None = Field(None, ge=0)
        """The largest difference that still passes. By default, only rounding in the sixth place."""

    def expect(self, row: Row) -> list[Target]:
        return [_target(answer) for answer in alternatives(row.scenario.target)]

    def kind(self, expected: list[Target] | None, reply: Reply) -> Numbers:
        return Numbers(reply.question)

    def spelled(self, reading: Reading) -> str:
        values = reading.value.values
        return f"{values[0].numerator:x}/{values[0].denominator:x}" if values else reading.shown

    async def compare(self, expected: list[Target], reading: Reading) -> Result:
        number = reading.value
        for target in expected:
            if number.unit and target.unit not in ("", number.unit):
                continue
            # 0.25 is the target 25%. A reply's own 25% is read as both 25 and 0.25.
            is_share = target.suffix.startswith("%") and len(number.values) == 1
            for wanted in (target.value, target.value / 100) if is_share else (target.value,):
                gaps = (abs(value - wanted) for value in number.values)
                if wanted in number.values or any(gap <= self._tolerance(wanted) for gap in gaps):
                    return passed(f"The answer is {reading.shown}.")
        unit = f" {number.unit}" if number.unit and any(each.unit for each in expected) else ""
        shown = either([each.shown for each in expected])
        return failed("wrong_answer", f"The answer is {reading.shown}{unit}, not {shown}.")

    def _tolerance(self, target: Fraction) -> Fraction:
        if self.settings.tolerance is not None:
            return Fraction(str(self.settings.tolerance))
        return min(Fraction(1, 10**6), abs(target) / 10**5)


def _target(text: str) -> Target:
    """Read a target: one number, with a unit at most, or a worked solution that marks its answer."""
    if found := number_target(text):
        return found
    for marked in marked_passages(Span.of(text)):
        if found := number_target(marked.passage.text):
            return found
    raise ValueError("should be one number, written like 1234.5 or 1,234.5")
