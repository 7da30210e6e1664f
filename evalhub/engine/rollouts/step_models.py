"""The models and graders that a strategy's steps use, for one row."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from evalhub.engine.core.bodies import ModelCallBody
from evalhub.engine.core.errors import ContextOverflowError, InputError
from evalhub.engine.core.events import AGENT, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Cost, add_usages
from evalhub.engine.grading.checkers.countdown import Countdown
from evalhub.engine.grading.checkers.text import Contains
from evalhub.engine.grading.decision import Marked
from evalhub.engine.grading.grader import Grader
from evalhub.engine.grading.voting import classes_of
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent, helper_params
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.steps import answer_transcript
from evalhub.engine.worlds.declared import DeclaredTools

NO_MODEL = "Beside your own agent, this strategy needs a model for its other steps. Name one (--helper-model)."
_EVERYWHERE = re.compile(r"(?i)[a-z]|yes|no|true|false")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
GradeFunction = Callable[[Row, Transcript], Awaitable[Marked]]


@dataclass
class RowStepModels:
    """What a strategy's steps call. Only this object knows the target, which only the writing of a hint may use."""

    row: Row
    new_agent: Callable[[Recorder, int], Agent]
    model: ModelClient | None
    """The run's model, or the helper model if the run has an outside agent."""
    helper: ModelClient | None
    params: Params
    voter: Grader | None = None
    grade: GradeFunction | None = None
    pass_mark: float = 1.0
    select: GradeFunction | None = None
    repeat: int = 0
    """How many earlier rows of the suite have this row's prompt."""

    async def act(self, messages: list[Message], recorder: Recorder, sample: int) -> str:
        """Have the agent try the task, in a fresh environment. Returns why it stopped."""
        return await self.new_agent(recorder, sample).run(messages)

    async def talk(self, prompt: Message, recorder: Recorder, sample: int, by_helper: bool, schema: Any = None) -> str:
        """Make one model call without tools, and return why it stopped."""
        if not self.model:
            raise InputError(NO_MODEL)
        model = self.helper if by_helper and self.helper else self.model
        params = helper_params(self.params, model.spec.is_same_model(self.model.spec))
        if schema and model.provider.in_process:  # hosted APIs refuse its limits, and their models need none
            params = params.model_copy(update={"json_schema": schema, "max_tokens": None})
        agent = Agent(model, params, DeclaredTools(Scenario([])), recorder, sample, repeat=self.repeat)
        return await agent.run([prompt])

    async def check(self, transcript: Transcript, recorder: Recorder) -> bool | None:
        """Whether the run's grader passes a transcript, or None if it cannot tell. A judge's spend is recorded."""
        assert self.grade
        value = await _grade_and_record(self.grade, self.row, transcript, recorder)
        return None if value is None else value >= self.pass_mark

    async def rate(self, transcript: Transcript, recorder: Recorder) -> float | None:
        """A transcript's score under the selection rubric, which is not shown the target."""
        assert self.select
        blind = replace(self.row, scenario=replace(self.row.scenario, target=None))
        return await _grade_and_record(self.select, blind, transcript, recorder)

    async def predict(self, messages: list[Message], answer: str, recorder: Recorder) -> float | None:
        """The mean log probability of an answer, after these messages. None if they are too long."""
        assert self.model
        try:
            reply = await self.model.complete(Request(messages, Params(), continuation=answer))
        except ContextOverflowError:
            return None
        for message in messages:
            recorder.add(Kind.MESSAGE, message.role, {"message": message.to_dict()})
        body: ModelCallBody = {"message": reply.message.to_dict(), "input": [[1, len(messages)]]}
        body["logprobs"], body["stop_reason"] = reply.logprobs, "given"
        measured = {"duration": reply.latency, "usage": reply.usage, "cost": reply.cost}
        recorder.add(Kind.MODEL_CALL, AGENT, body, name=self.model.spec.label, **measured)
        return fmean(logprob for _, logprob in reply.logprobs) if reply.logprobs else None

    async def classes(self, transcripts: Sequence[Transcript]) -> list[int | None]:
        """For each transcript, the index of the first with an equivalent answer, or None if it has no answer."""
        return await classes_of(transcripts, self.voter and self.voter.reader_for(self.row))

    async def gives_away(self, hint: str) -> bool:
        """Whether a hint has the target's text, or the run's grader would take it for a right answer."""
        said, target = answer_transcript([], Message("assistant", hint)), self.row.scenario.target
        texts = [as_text(each) for each in (target if isinstance(target, list) else [target])]
        # A letter or a "no" is in any sentence, so it counts only where it is given as the answer.
        plain = [text for text in texts if _EVERYWHERE.fullmatch(text)]
        if any(re.search(rf"(?i)(?:\A\W*|answer(?: is|:)\W*){text}(?:[.,!)]|\Z)", hint) for text in plain):
            return True
        # Countdown's target is the number to reach, which the task gives.
        telling = [] if isinstance(self.voter, Countdown) else [_THOUSANDS.sub("", t) for t in texts if t not in plain]
        without_commas = answer_transcript([], Message("assistant", _THOUSANDS.sub("", hint)))
        if (await Contains().grade(telling, without_commas)).value:
            return True
        return bool(self.voter and self.grade and await self.check(said, Recorder()))


async def _grade_and_record(mark: GradeFunction, row: Row, transcript: Transcript, recorder: Recorder) -> float | None:
    """Grade a transcript, and record any judge's calls as one event, since they are part of the strategy's cost."""
    marked = await mark(row, transcript)
    if paid := [each for each in marked.decisions if each.source == "model" and each.cost and not each.reused]:
        said = Message("assistant", "\n".join(decision.reason for decision in paid))
        usage, cost = add_usages(each.usage for each in paid), sum((each.cost or Cost() for each in paid), Cost())
        body: ModelCallBody = {"message": said.to_dict(), "input": [], "stop_reason": "stop"}
        seconds = sum(each.seconds for each in paid)
        recorder.add(Kind.MODEL_CALL, AGENT, body, name="judge", duration=seconds, usage=usage, cost=cost)
    return marked.value
