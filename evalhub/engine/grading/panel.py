"""A grading's judges, at the service of a program that decides most things by itself."""

from collections.abc import Sequence

from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.usage import add_usages
from evalhub.engine.grading.answer import Answer, Memory
from evalhub.engine.grading.asking import Asker, all_of
from evalhub.engine.grading.decision import Decision, by_panel, by_program
from evalhub.engine.grading.evidence import Evidence
from evalhub.engine.grading.grader import Grader
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import Question


class Panel:
    """For one rollout."""

    def __init__(self, askers: Sequence[Asker], memory: Memory, explains: bool = False) -> None:
        self._judges = {asker.client.spec.label: Judge(asker, is_binary=True, explains=explains) for asker in askers}
        self.memory = memory
        self._answers: dict[int, Answer] = {}

    async def ask(self, evidence: Evidence, question: Question) -> tuple[float | None, str]:
        panel = await all_of(judge.decide(evidence, [question], self.memory) for judge in self._judges.values())
        self._answers |= {id(answer): answer for [answer] in panel}  # one that is remembered was paid for once
        decision = by_panel({name: answer for name, [answer] in zip(self._judges, panel, strict=True)})
        return decision.value, decision.reason

    async def decide(self, grader: Grader, row: Row, transcript: Transcript) -> Decision:
        decision = await by_program(grader, row, transcript, self)
        if answers := list(self._answers.values()):
            spent = Answer()
            spent.absorb(answers)
            decision.source, decision.reused = "model", all(answer.reused for answer in answers)
            decision.usage, decision.cost, decision.notes = add_usages(spent.usages), spent.cost, spent.notes
            decision.seconds = spent.seconds
        return decision
