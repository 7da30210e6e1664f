"""A model decides whether a rollout meets some criteria."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from evalhub.engine.core.errors import ContextOverflowError, ProviderError
from evalhub.engine.core.messages import Message
from evalhub.engine.grading import judge_prompt as prompts
from evalhub.engine.grading.asking import ATTEMPTS, Answer, Asker, Memory, all_of
from evalhub.engine.grading.evidence import Entry, Evidence
from evalhub.engine.grading.judge_prompt import Question
from evalhub.engine.grading.replies import VERDICT, Reading, read_many, read_one
from evalhub.engine.grading.rubric import word_for
from evalhub.engine.providers.provider import Request

CACHED_FROM = 2000
"""The length in characters from which evidence is shared. No provider caches a prompt much shorter."""
LEAST_CHANCE = 0.01
"""Below this for yes and no together, a judge was about to say something else."""
SMALLEST_PART, MAX_PARTS = 400, 64
IN_PARTS = "Some transcripts were too long for the judge, and were judged in parts. Their verdicts say so."
ONE_BY_ONE = "Some transcripts were too long to judge with all their criteria at once, so each had a call of its own."


@dataclass(frozen=True)
class Judge:
    asker: Asker
    is_binary: bool = False
    together: bool = False
    """One call for all the criteria that have the same evidence."""
    explains: bool = False
    """A local model writes its reason and verdict, and its probabilities are not read."""

    @property
    def weighs(self) -> bool:
        return self.asker.client.provider.weighs_choices and not (self.explains or self.together)

    async def decide(self, evidence: Evidence, questions: Sequence[Question], memory: Memory) -> list[Answer]:
        answers = {q: known for q in questions if (known := memory.known.get(self._key(evidence, q)))}
        missing = [question for question in questions if question not in answers]
        if self.together and missing:
            answers |= await self._together(evidence, missing, memory)
        elif missing:
            # A provider can reuse a prompt only once it has answered it, so one call goes ahead of the others.
            is_hosted = not self.asker.client.provider.in_process
            shared = is_hosted and len(missing) > 1 and len(evidence.text) >= CACHED_FROM
            first = [await self._whole(evidence, missing[0], memory, shared)] if shared else []
            rest = await all_of(self._whole(evidence, question, memory, shared) for question in missing[len(first) :])
            answers.update(zip(missing, first + rest, strict=True))
        return [answers[question] for question in questions]

    def _key(self, evidence: Evidence, question: Question) -> str:
        weighing = prompts.WEIGHING + prompts.YES_OR_NO
        told = weighing if self.weighs else prompts.instructions(self.is_binary, self.together)
        asked = question.unnumbered() if evidence.is_traced else question
        return self.asker.key(told, evidence.digest, asked, self.asker.limit_on(evidence.body))

    def _fill(self, answer: Answer, read: Reading | None, evidence: Evidence) -> Answer:
        if read:
            answer.value = float(math.floor(read.value)) if self.is_binary else read.value
            answer.reason = read.reason
            answer.events = evidence.cited(read.events)
        return answer

    async def _whole(self, evidence: Evidence, question: Question, memory: Memory, shared: bool = False) -> Answer:
        try:
            self.asker.check_length(evidence.body)
            answer = await self._one(evidence, question, shared)
        except ContextOverflowError as overflow:
            answer = await self._in_parts(evidence, question, memory, overflow)
        return memory.keep(self._key(evidence, question), answer)

    async def _one(self, evidence: Evidence, question: Question, shared: bool, cites: Evidence | None = None) -> Answer:
        if self.weighs:
            return await self._weigh(evidence, question)
        prompt = (prompts.instructions(self.is_binary), evidence.text, str(question))
        reader = partial(read_one, scale=VERDICT, planted=evidence.planted)
        schema = prompts.verdict_schema(self.asker.is_bounded, self.is_binary)
        read, answer = await self.asker.ask(prompt, schema, reader, shared, images=evidence.images)
        return self._fill(answer, read, cites or evidence)

    async def _weigh(self, evidence: Evidence, question: Question) -> Answer:
        """Read the judge's odds of yes and no. Offered "partly" too, small models say no to nearly everything."""
        asked = f"{evidence.text}\n\n{question}\n\n{prompts.YES_OR_NO}"
        messages, answer = [Message("system", prompts.WEIGHING), self.asker.message(asked, evidence.images)], Answer()
        try:
            reply = await self.asker.client.complete(Request(messages, self.asker.params, choices=["Yes", "No"]))
        except ContextOverflowError:
            raise
        except ProviderError as error:
            return Answer(reason=str(error))
        answer.charge(reply)
        yes, no = reply.chances
        if not yes + no >= LEAST_CHANCE:
            answer.reason = "The judge was unlikely to answer yes or no. Let it write its verdict (--judge-explains)."
            return answer
        answer.value, answer.confidence = float(yes > no), max(yes, no) / (yes + no)
        answer.reason = f"The judge's probability of yes is {yes / (yes + no):.0%}."
        return answer

    async def _together(self, evidence: Evidence, questions: list[Question], memory: Memory) -> dict[Question, Answer]:
        """Ask all questions in one call, and again those left out. A call's cost goes to the first that it answers."""
        answers: dict[Question, Answer] = {}
        reader = partial(read_many, name="verdicts", key="criterion", scale=VERDICT, planted=evidence.planted)
        failure = Answer(reason=f"The judge left this criterion out of its reply. Tried {ATTEMPTS} times.")
        item = prompts.verdict_schema(self.asker.is_bounded, self.is_binary, "criterion")
        for _ in range(ATTEMPTS):
            listed = "\n\n".join(f"Number {number}. {question}" for number, question in enumerate(questions, 1))
            prompt = (prompts.instructions(self.is_binary, is_several=True), evidence.text, listed)
            schema = prompts.list_schema("verdicts", item, self.asker.is_bounded * len(questions))
            try:
                self.asker.check_length(evidence.body)
                read, spent = await self.asker.ask(prompt, schema, reader, images=evidence.images)
            except ContextOverflowError:
                alone = await replace(self, together=False, explains=True).decide(evidence, questions, memory)
                alone[0].notes = [*alone[0].notes, ONE_BY_ONE]
                return answers | dict(zip(questions, alone, strict=True))
            if not read:
                failure = spent
                break
            for number, question in enumerate(questions, 1):
                if number in read:
                    answer, spent = self._fill(spent, read[number], evidence), Answer()
                    answers[question] = memory.keep(self._key(evidence, question), answer)
            if not (questions := [question for question in questions if question not in answers]):
                break
        return answers | {q: Answer(reason=failure.reason) if n else failure for n, q in enumerate(questions)}

    async def _in_parts(self, evidence: Evidence, question: Question, memory: Memory, cause: Exception) -> Answer:
        """Judge evidence that is too long in parts, which are halved until the judge can take them."""
        limit = min(len(evidence.body) * 2 // 3, self.asker.max_characters or len(evidence.body))
        while limit >= SMALLEST_PART and len(parts := evidence.split(limit)) <= MAX_PARTS:
            try:
                found = []
                for number, part in enumerate(parts, 1):
                    key = self._key(part, asked := question.within(prompts.PART.format(number, len(parts))))
                    found.append(memory.known.get(key) or memory.keep(key, await self._one(part, asked, False)))
                    if found[-1].value is None:
                        break
                answer = await self._merge(evidence, parts, found, question)
            except ContextOverflowError as overflow:
                limit, cause = limit // 2, overflow
                continue
            answer.absorb([*found, Answer(notes=[IN_PARTS])])
            answer.reason = f"Judged in {len(parts)} parts. {answer.reason}"
            return answer
        return Answer(reason=f"It is too long for the judge, even in parts. {cause}")

    async def _merge(self, whole: Evidence, parts: list[Evidence], found: list[Answer], question: Question) -> Answer:
        if found[-1].value is None:
            return Answer(reason=found[-1].reason)
        if self.weighs:  # it gives no reasons to weigh together, so the thing is present if any part shows it
            best = max(found, key=lambda answer: answer.value or 0)
            return Answer(best.value, f"Part {found.index(best) + 1} shows most. {best.reason}", [], best.confidence)
        findings = (
            Entry(
                part.entries[-1].seq,
                f"finding on part {number}, which ends at this event",
                f"{word_for(answer.value or 0)}, citing events {answer.events}. {answer.reason}",
            )
            for number, (part, answer) in enumerate(zip(parts, found, strict=True), 1)
        )
        summary = Evidence(tuple(findings), whole.reference, "findings")
        return await self._one(summary, question.within(prompts.MERGE), False, cites=whole)
