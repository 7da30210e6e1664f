"""A grader or a rubric with its judges, ready to mark transcripts."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from evalhub.engine.core.criteria import RATED, Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.usage import add_usages
from evalhub.engine.grading.asking import Answer, Asker, Memory, all_of
from evalhub.engine.grading.decision import Decision, Marked, by_panel, by_program
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.extractor import with_extractor
from evalhub.engine.grading.grader import UNFINISHED, Grader
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.grading.marking import RubricScorer
from evalhub.engine.grading.rubric import needs_judge
from evalhub.engine.sandboxes.options import BackendName


class Scorer:
    def __init__(
        self,
        grader: Grader | None,
        askers: Sequence[Asker],
        rules: Rules,
        together: bool = False,
        explains: bool = False,
        sandbox: BackendName | None = None,
    ) -> None:
        self.grader, self.askers = grader, askers
        self.rubric_scorer = RubricScorer(askers, rules, together, explains, sandbox)
        if grader and grader.uses_sandbox:
            grader.sandbox = sandbox

    async def score(self, row: Row, transcript: Transcript, criteria: Sequence[Criterion], memory: Memory) -> Marked:
        if (missing := transcript.not_captured) and not (self.grader and self.grader.reads_likelihoods):
            return Marked.by(Decision(None, missing))
        if row.scenario.later_turns and not (self.grader and self.grader.grades_each_turn):
            answered, asked = len(transcript.turn_replies), len(row.scenario.later_turns) + 1
            if answered < asked:  # or the reply to an earlier turn would be graded as the last
                reason = f"The conversation ended with {answered} of its {asked} turns answered."
                return Marked.by(Decision(0.0, reason, UNFINISHED))
        if not self.grader:
            return await self.rubric_scorer.mark(criteria, row, transcript, memory)
        if self.askers and self.grader.takes_extractor:
            return Marked.by(await with_extractor(self.askers[0], self.grader, row, transcript, memory))
        decide = Panel(self.askers, memory, self.rubric_scorer.explains).decide if self.askers else by_program
        return Marked.by(await decide(self.grader, row, transcript))

    async def by_own_rubric(self, row: Row, transcript: Transcript) -> Marked:
        """Grade by the row's own rubric, which no plan has checked."""
        if not row.rubric:
            raise InputError('It has no "rubric".')
        if not self.askers and (row.rules.scoring in RATED or needs_judge(row.rubric)):
            raise InputError("Its rubric needs a model to judge. Name one.")
        return await replace(self.rubric_scorer, rules=row.rules).mark(row.rubric, row, transcript, Memory())

    async def aclose(self) -> None:
        for each in (self.grader, self.rubric_scorer, *(asker.client for asker in self.askers)):
            if each:
                await each.aclose()


class Panel:
    """A grading's judges for one rollout, at the service of a program that decides most things by itself."""

    def __init__(self, askers: Sequence[Asker], memory: Memory, explains: bool = False) -> None:
        self._judges = {asker.client.spec.label: Judge(asker, is_binary=True, explains=explains) for asker in askers}
        self.memory = memory
        self._answers: dict[int, Answer] = {}

    async def ask(self, evidence: Evidence, question: Question) -> tuple[float | None, str]:
        panel = await all_of(judge.decide(evidence, [question], self.memory) for judge in self._judges.values())
        self._answers |= {id(answer): answer for [answer] in panel}  # one that is remembered was paid for once
        decision = by_panel({name: answer for name, [answer] in zip(self._judges, panel, strict=True)})
        return decision.value, decision.reason

    async def poll(self, ask: Callable[[Asker, Memory], Awaitable[Answer]]) -> dict[str, Answer]:
        answers = await all_of(ask(judge.asker, self.memory) for judge in self._judges.values())
        self._answers |= {id(answer): answer for answer in answers}
        return dict(zip(self._judges, answers, strict=True))

    async def decide(self, grader: Grader, row: Row, transcript: Transcript) -> Decision:
        decision = await by_program(grader, row, transcript, self)
        if answers := list(self._answers.values()):
            spent = Answer()
            spent.absorb(answers)
            decision.source, decision.reused = "model", all(answer.reused for answer in answers)
            decision.usage, decision.cost, decision.notes = add_usages(spent.usages), spent.cost, spent.notes
            decision.seconds = spent.seconds
        return decision
