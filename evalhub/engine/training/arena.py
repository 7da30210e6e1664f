"""One group's surroundings: the steps that a strategy would use, with the policy in training as the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from evalhub.engine.core.events import AGENT, Event, Kind, Transcript, is_model_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.decision import Marked
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Agent, Model
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.step_models import RowStepModels
from evalhub.engine.rollouts.steps import Step, Steps
from evalhub.engine.training.samples import Problem, Sample, Tokens
from evalhub.engine.training.settings import TrainingSettings
from evalhub.engine.training.shaping import Effort
from evalhub.engine.worlds.declared import DeclaredTools
from evalhub.engine.worlds.environment import environment_for

ANCHOR_TOKENS = 512


class Speaker(Model, Protocol):
    """The policy as the model of one conversation."""

    tokens: Tokens


@dataclass
class _PolicyStepModels(RowStepModels):
    """The models of a strategy's steps in training: the helper is the frozen anchor, and the policy says all else."""

    arena: "Arena" = field(kw_only=True)

    async def talk(self, prompt: Message, recorder: Recorder, sample: int, by_helper: bool, schema: Any = None) -> str:
        if by_helper:
            return await super().talk(prompt, recorder, sample, by_helper, schema)
        agent = Agent(self.arena.speaker(recorder), self.arena.params, DeclaredTools(Scenario([])), recorder, sample)
        return await agent.run([prompt])


class Arena:
    def __init__(
        self,
        problem: Problem,
        settings: TrainingSettings,
        policy: Callable[[], Speaker],
        anchor: ModelClient,
        step: int,
    ) -> None:
        """`policy` begins a conversation with the model in training."""
        self.problem, self.settings, self._policy, self._anchor = problem, settings, policy, anchor
        self._tokens: dict[int, Tokens] = {}
        self.params = settings.params.model_copy(update={"seed": (settings.seed + step) % 2**31})
        first, row = problem.parts[0], problem.row
        # A limit that suits short answers would cut the anchor off, and a hosted one may think at length first.
        frozen = Params(max_tokens=max(settings.max_tokens, ANCHOR_TOKENS) if anchor.provider.in_process else None)
        step_models = _PolicyStepModels(
            row, self._agent, anchor, anchor, frozen, first.grader, first.mark, first.pass_mark, arena=self
        )
        self.steps = Steps(
            build_messages(row, settings.system, settings.template), step_models, prompts=settings.prompts
        )

    def steps_in(self, role: str) -> list[Step]:
        """The steps with this role, in the order in which they were asked for."""
        return sorted((step for step in self.steps.all if step.role == role), key=lambda step: step.number)

    def speaker(self, recorder: Recorder) -> Speaker:
        speaker = self._policy()
        self._tokens[id(recorder.events)] = speaker.tokens  # a step keeps its recorder's list
        return speaker

    def _agent(self, recorder: Recorder, sample: int) -> Agent:
        settings, scenario = self.settings, self.problem.row.scenario
        given = (environment_for(scenario)(scenario), recorder, sample, settings.max_steps, settings, self._anchor)
        return Agent(self.speaker(recorder), self.params, *given)

    async def sample(self, trained: Step, answer: Step | None = None, rows: Sequence[Row] = ()) -> Sample:
        """One step's tokens, with the marks of the answer that it gave or led to. `rows` replace the parts' own."""
        parts, answer = self.problem.parts, answer or trained
        transcript = answer.as_answer_to(self.steps.messages)
        graded = [*rows, *[self.problem.row] * (len(parts) - len(rows))]
        marks = await all_of(part.mark(row, transcript) for part, row in zip(parts, graded, strict=True))
        events = trained.events if answer is trained else joined(trained.events, answer.events)
        if transcript.events is not answer.events or answer is not trained:
            _cite_the_answer(marks, events)
        sample = Sample(events, answer.stop_reason, self._tokens[id(trained.events)], marks)
        sample.turns = [e.seq for e in trained.events if e.kind == Kind.MODEL_CALL and e.actor == AGENT]
        sample.reward = self.reward(sample, marks[0].value)
        return sample

    def reward(self, sample: Sample, first: float | None, alone: bool = False) -> float | None:
        """A sample's reward, with `first` in place of the first part's score, or if it is `alone`, of all parts'."""
        if not sample.turns:  # its prompt left no room, so there is nothing to reward
            return None
        others = zip(self.problem.parts[1:], sample.marks[1:], strict=True)
        scores = [(1.0 if alone else self.problem.parts[0].weight, first)]
        scores += [] if alone else [(part.weight, mark.value) for part, mark in others]
        trained = [event for event in sample.events if event.seq in sample.turns]
        return self.settings.reward(scores, Effort.of(Transcript(trained)))


def joined(first: list[Event], second: list[Event]) -> list[Event]:
    """Two conversations as one rollout's events."""
    by = len(first)

    def moved(event: Event) -> Event:
        event = replace(event, seq=event.seq + by, parent=event.parent and event.parent + by)
        if is_model_call(event):
            event.body = {**event.body, "input": [[low + by, high + by] for low, high in event.body["input"]]}
        return event

    return [*first, *map(moved, second)]


def _cite_the_answer(marks: list[Marked], events: list[Event]) -> None:
    """Point the marks at the answer's event here. The grader read it under the plain task, with other numbers."""
    said = Transcript(events).last_said
    for decision in (decision for marked in marks for decision in marked.decisions):
        decision.events = [said.seq] if said and decision.events else []
