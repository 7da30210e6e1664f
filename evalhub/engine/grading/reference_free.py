"""Graders for a suite with no targets. They grade a synthesis run's attempts by what its anchor wrote."""

from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.grading.grader import Grader, Judges, Result, failed, graders, passed
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.grading.voting import classes_of

FEWEST_CRITERIA = 5
WARNING = "These scores are reference-free: they show agreement with a model's synthesis, and not what is right."


class Synthesised(NamedTuple):
    """The anchor's answer and criteria, which stand in for the row's target."""

    answer: Transcript
    criteria: list[str]


class SynthesisAnswer(Grader):
    """Reference-free: the share of a synthesis run's attempts that give the synthesised answer."""

    needs_target = False
    reference_free = True

    class Settings(Options):
        read_as: str = ""
        """A grader, such as numeric or math, whose way of reading answers is used."""

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        super().__init__(settings)
        name = self.settings.read_as
        self._reader = graders.get(name)() if name and not graders.get(name).runs_code else None
        self.reads_answers = bool(self._reader and self._reader.reads_answers)

    def reader_for(self, row: Row) -> Grader | None:
        return self._reader and self._reader.reader_for(row)

    def expect(self, row: Row) -> tuple[Any, Grader | None]:
        return row.scenario.target, self.reader_for(replace(row, scenario=replace(row.scenario, target=None)))

    async def grade(self, expected: tuple[Synthesised, Grader | None], transcript: Transcript) -> Result:
        synthesis, reader = expected
        reference, own = await classes_of([synthesis.answer, transcript], reader)
        if reference is None:
            raise GradingError("The synthesis gives no answer to compare with.")
        if own == reference:
            return passed("It gives the synthesised answer.")
        shown = quoted(synthesis.answer.output[-120:])
        return failed("disagrees", f"It does not give the synthesised answer, {shown}.")

    async def aclose(self) -> None:
        if self._reader:
            await self._reader.aclose()


class SynthesisRubric(Grader):
    """Reference-free: the share of criteria, derived from the synthesis, that a judge finds in each attempt."""

    needs_target = False
    reference_free = True
    takes_judge = True

    async def grade(self, expected: Synthesised, transcript: Transcript) -> Result:
        raise GradingError("It needs a judge.")

    async def grade_with(self, expected: Synthesised, transcript: Transcript, judges: Judges | None) -> Result:
        if len(criteria := expected.criteria) < FEWEST_CRITERIA or not judges:
            raise GradingError(
                f"The anchor wrote {len(criteria)} criteria that can be read, and {FEWEST_CRITERIA} are needed."
            )
        evidence = Evidence.of(shown_events(transcript, "answer"))
        verdicts = await all_of(judges.ask(evidence, Question(criterion)) for criterion in criteria)
        if unread := [reason for value, reason in verdicts if value is None]:
            raise GradingError(unread[0])
        missed = [criterion for criterion, (value, _) in zip(criteria, verdicts, strict=True) if not value]
        reason = f"It meets {len(criteria) - len(missed)} of {len(criteria)} criteria."
        value = fmean(value or 0 for value, _ in verdicts)
        return Result(value, f"{reason} Not met: {' '.join(missed)}" if missed else reason)
