"""The steps of a strategy. Each step is a conversation of its own, and is stored as a child rollout."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, Any

from evalhub.engine.core.bodies import MessageBody
from evalhub.engine.core.events import AGENT, SCAFFOLD, SPOKEN, Event, Kind, Transcript, is_tool_call
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.core.quoted_images import with_images, with_marks
from evalhub.engine.core.text import dumps
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.strategy_prompts import filled, quoted

if TYPE_CHECKING:
    from evalhub.engine.rollouts.step_models import RowStepModels

ATTEMPT, RETRY, REVISION, DIVERGENCE, HINTED = ANSWERS = ("attempt", "retry", "revision", "divergence", "hinted")
"""The roles of steps that try the task, and are graded."""
SYNTHESIS, CRITERIA, REFLECTION = "synthesis", "criteria", "reflection"
SAMPLE_STRIDE = 1_000_000
"""Keeps the sample numbers of later steps apart from those of independent attempts, for seeds and the cache."""


@dataclass(slots=True, eq=False)
class Step:
    number: int
    role: str
    events: list[Event]
    stop_reason: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    """`after` has the steps that it saw, and `needed_from` the number of attempts from which it is paid for."""
    times: tuple[float | None, float | None] = (None, None)
    stored_as: int = 0
    """The id of the rollout that it was loaded from."""

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.events)

    @property
    def text(self) -> str:
        """The step's answer, in words or as tool calls."""
        transcript = self.transcript
        calls = [f'{{"name": {dumps(c.name)}, "arguments": {c.arguments or "{}"}}}' for c in transcript.final_calls]
        return "\n".join(filter(None, [transcript.output, *calls]))

    @property
    def has_acted(self) -> bool:
        return any(e.kind == Kind.WORLD or (is_tool_call(e) and e.body["result"] is not None) for e in self.events)

    @property
    def opening(self) -> list[Message]:
        told = takewhile(lambda event: event.actor != AGENT, self.events)
        return Transcript([event for event in told if event.actor != SCAFFOLD]).messages

    def as_answer_to(self, messages: Sequence[Message]) -> Transcript:
        """The transcript to grade: the original task and this answer, so no earlier answer or hint earns credit."""
        transcript = self.transcript
        if self.role == ATTEMPT or self.has_acted or not transcript.last_said:
            return transcript
        if len(transcript.turn_replies) > 1:
            return _with_opening(messages, transcript)
        return answer_transcript(messages, Message("assistant", transcript.output, transcript.final_calls))

    @property
    def story(self) -> str:
        """The step as a later prompt quotes it: its answer, or its whole trajectory if it used tools."""
        if not self.has_acted:
            return quoted("attempt", self.text)
        first = next((event.seq for event in self.events if event.actor == AGENT), 1)
        shown = (event for event in shown_events(self.transcript, "trajectory") if event.seq >= first)
        return quoted("attempt", Evidence.of(shown, has_images=False).body)


def answer_transcript(messages: Sequence[Message], answer: Message) -> Transcript:
    """An answer that was not a reply to these messages, laid out as one so that any grader can read it."""
    events: list[Event] = [Event(n, Kind.MESSAGE, m.role, {"message": m.to_dict()}) for n, m in enumerate(messages, 1)]
    events.append(Event(len(events) + 1, Kind.MESSAGE, AGENT, {"message": answer.to_dict(native=False)}, name="answer"))
    return Transcript(events)


def _with_opening(messages: Sequence[Message], dialogue: Transcript) -> Transcript:
    """A conversation of several turns, with these messages in place of those before the agent's first reply."""
    events = answer_transcript(messages, Message("assistant")).events[:-1]
    for event in dropwhile(lambda event: event.actor != AGENT, dialogue.events):
        is_inner = event.actor == SCAFFOLD or "request" in event.body
        if event.kind in SPOKEN and not event.is_aside and not is_inner and (message := event.message):
            body: MessageBody = {"message": message.to_dict(native=False)}
            events.append(Event(len(events) + 1, Kind.MESSAGE, event.actor, body, "answer" * (event.actor == AGENT)))
    return Transcript(events)


def _last_from_user(messages: list[Message]) -> int:
    return max((n for n, message in enumerate(messages) if message.role == "user"), default=len(messages) - 1)


def with_last_message(messages: list[Message], text: str) -> list[Message]:
    last = _last_from_user(messages)
    return [message.with_text(text) if n == last else message for n, message in enumerate(messages)]


def task_text(messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    """A task as a prompt quotes it, with a mark for each image."""
    turns = [f"{each.role}: " * (len(messages) > 1) + with_marks(each.parts) for each in messages]
    listed = [dumps(replace(tool, result=None).to_dict()) for tool in tools]
    return "\n\n".join([*turns, *(["Its tools:", *listed] if listed else [])])


def draws_of(sample: int, samples: int, count: int) -> range:
    """The sample numbers, in a plain run, of a rollout's attempts. The first does not depend on their count."""
    return range(sample, samples * count + 1, samples)


@dataclass(eq=False)
class Steps:
    """Makes one rollout's steps. A step is numbered when its method is called, and not when it is awaited."""

    messages: list[Message]
    step_models: "RowStepModels"
    sample: int = 1
    prompts: Mapping[str, str] = field(default_factory=dict)
    finished: Mapping[int, Step] = field(default_factory=dict)
    """The steps that this rollout had finished before an interruption, by number."""
    reusable: Mapping[int, Step] | None = None
    """Another run's attempts, by their draw."""
    on_step: Callable[[Step], object] = bool
    samples: int = 1
    recorder_for: Callable[[int], Recorder] = lambda number: Recorder()
    all: list[Step] = field(default_factory=list)
    _count: int = 0

    def prompt(self, name: str, **values: str) -> str:
        """A filled-in prompt that takes the place of the user's last message."""
        return filled(name, self.prompts, task=self.messages[_last_from_user(self.messages)].content, **values)

    def prompt_alone(self, name: str, **values: str) -> str:
        """A filled-in prompt for a call that sees nothing else. Its task is the whole conversation, with the tools."""
        return filled(name, self.prompts, task=task_text(self.messages, self.step_models.row.scenario.tools), **values)

    def numbered(self, steps: Sequence[Step]) -> str:
        return "\n\n".join(f"Attempt {number}:\n{quoted('attempt', step.text)}" for number, step in enumerate(steps, 1))

    async def draw(self, count: int) -> list[Step]:
        """Make `count` independent attempts at the task."""
        draws = draws_of(self.sample, self.samples, count)
        return await all_of([self._drawn(draw, k) for k, draw in enumerate(draws, 1)])

    def _drawn(self, draw: int, needed_from: int) -> Awaitable[Step]:
        async def act(step: Step, recorder: Recorder) -> None:
            if known := self.reusable and self.reusable.get(draw):
                recorder.events, step.stop_reason = list(known.events), known.stop_reason
                step.facts["reused"] = known.stored_as
            else:
                step.stop_reason = await self.step_models.act(self.messages, recorder, draw)

        return self.make(ATTEMPT, (), needed_from, act, draw=draw)

    def again(self, role: str, after: Sequence[Step], needed_from: int, prompt: str | None = None) -> Awaitable[Step]:
        """Another try at the task. `prompt` stands in place of the user's last message."""
        messages = self.messages if prompt is None else with_last_message(self.messages, prompt)

        async def act(step: Step, recorder: Recorder) -> None:
            step.stop_reason = await self.step_models.act(messages, recorder, self.sample_for(step))

        return self.make(role, after, needed_from, act)

    def ask(
        self,
        role: str,
        after: Sequence[Step],
        needed_from: int,
        prompt: str,
        by_helper: bool = False,
        schema: Any = None,
    ) -> Awaitable[Step]:
        """A call that sees this prompt and nothing else. Where that quotes the task, it has the task's images."""
        asked = Message("user", parts=with_images(prompt, [image for each in self.messages for image in each.images]))

        async def talk(step: Step, recorder: Recorder) -> None:
            step.stop_reason = await self.step_models.talk(asked, recorder, self.sample_for(step), by_helper, schema)

        return self.make(role, after, needed_from, talk)

    def passes(self, attempt: Step) -> Awaitable[bool | None]:
        async def check(step: Step, recorder: Recorder) -> None:
            step.facts["passed"] = await self.step_models.check(attempt.as_answer_to(self.messages), recorder)

        async def outcome(made: Awaitable[Step]) -> bool | None:
            passed: bool | None = (await made).facts["passed"]
            return passed

        return outcome(self.make("check", [attempt], attempt.facts["needed_from"] + 1, check))

    def sample_for(self, step: Step) -> int:
        return SAMPLE_STRIDE * self.sample + step.number

    def make(
        self,
        role: str,
        after: Sequence[Step],
        needed_from: int,
        work: Callable[[Step, Recorder], Awaitable[None]],
        **facts: Any,
    ) -> Awaitable[Step]:
        """Make a step from `work`. One that records nothing, such as a check by a program, is free and not stored."""
        self._count += 1
        facts = {"after": [each.number for each in after], "needed_from": needed_from} | facts
        step = Step(self._count, role, [], facts=facts)

        async def made() -> Step:
            if known := self.finished.get(step.number):
                self.all.append(known)
                return known
            began, recorder = time.time(), self.recorder_for(step.number)
            await recorder.run(lambda: work(step, recorder))
            step.events, step.times = recorder.events, (recorder.first_began_at or began, time.time())
            if step.events:
                self.all.append(step)
                self.on_step(step)
            return step

        return made()
