"""A grader or a rubric with its judges, ready to mark transcripts."""

from collections.abc import Sequence

from evalhub.engine.core.criteria import RATED, Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answer import Memory
from evalhub.engine.grading.asking import Asker
from evalhub.engine.grading.decision import Decision, Marked, by_program
from evalhub.engine.grading.extractor import with_extractor
from evalhub.engine.grading.grader import Grader
from evalhub.engine.grading.marking import RubricScorer
from evalhub.engine.grading.panel import Panel
from evalhub.engine.grading.rubric import needs_judge


class Scorer:
    def __init__(
        self,
        grader: Grader | None,
        askers: Sequence[Asker],
        rules: Rules,
        together: bool = False,
        explains: bool = False,
    ) -> None:
        self.grader, self.askers, self._together, self._explains = grader, askers, together, explains
        self.rubric_scorer = RubricScorer(askers, rules, together, explains)
        self._markers = {rules: self.rubric_scorer}

    async def score(self, row: Row, transcript: Transcript, criteria: Sequence[Criterion], memory: Memory) -> Marked:
        if missing := transcript.not_captured:
            return Marked.by(Decision(None, missing))
        if not self.grader:
            return await self.rubric_scorer.mark(criteria, row, transcript, memory)
        if self.askers and self.grader.takes_extractor:
            return Marked.by(await with_extractor(self.askers[0], self.grader, row, transcript, memory))
        decide = Panel(self.askers, memory, self._explains).decide if self.askers else by_program
        return Marked.by(await decide(self.grader, row, transcript))

    async def by_own_rubric(self, row: Row, transcript: Transcript) -> Marked:
        """For a row that no plan has checked."""
        if not row.rubric:
            raise InputError('It has no "rubric".')
        if not self.askers and (row.rules.scoring in RATED or needs_judge(row.rubric)):
            raise InputError("Its rubric needs a model to judge. Name one.")
        rubric_scorer = self._markers.setdefault(
            row.rules, RubricScorer(self.askers, row.rules, self._together, self._explains)
        )
        return await rubric_scorer.mark(row.rubric, row, transcript, Memory())

    async def aclose(self) -> None:
        for each in (self.grader, *self._markers.values(), *(asker.client for asker in self.askers)):
            if each:
                await each.aclose()
